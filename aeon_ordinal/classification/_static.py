"""Static values, such as a patient's age, as features."""

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from aeon_ordinal._typing import Collection, SeriesLike
from aeon_ordinal.classification._cases import static_values
from aeon_ordinal.labels._scale import value_of
from aeon_ordinal.learners import Scaling
from aeon_ordinal.transformations import BaseFeatures

_MOST_CATEGORIES = 32


class StaticFeatures(BaseFeatures):
    """The view that a classifier adds when its series have static values.

    A number is one column, and a category has a column for each of its commonest
    values. One more column says whether the value is missing.

    Attributes
    ----------
    categories_ : dict
        For each static value its categories, or None if it is a number.
    """

    family = "static"

    def describe_features(self) -> pd.DataFrame:
        rows = []
        for name, categories in self.categories_.items():
            own = (
                [name] if categories is None else [f"{name} = {c}" for c in categories]
            )
            rows += [(name, measure) for measure in (*own, f"{name} missing")]
        table = pd.DataFrame(rows, columns=["static", "measure"])
        return table.assign(channel=-1, start=0.0, stop=1.0)

    def _preprocess_collection(
        self, X: SeriesLike, store_metadata: bool = True
    ) -> Collection:
        assert isinstance(X, list | np.ndarray)  # the classifier has cleaned it
        if store_metadata:
            self.metadata_ = {"n_cases": len(X), "n_channels": len(X[0])}
        return X

    def _fit(self, X: Collection, y: object = None) -> None:
        self.categories_: dict[str, list[str] | None] = {}
        for name, column in static_values(X).items():
            is_number = is_numeric_dtype(column) and column.notna().any()
            commonest = _spelt(column).value_counts().index[:_MOST_CATEGORIES]
            self.categories_[name] = None if is_number else sorted(commonest)
        self._scaling = Scaling.fit(self._encode(X))

    def _transform(self, X: Collection, y: object = None) -> np.ndarray:
        return self._scaling.transform(self._encode(X))

    def _encode(self, X: Collection) -> np.ndarray:
        statics, columns = static_values(X), []
        if lacking := [name for name in self.categories_ if name not in statics]:
            raise ValueError(
                f"The model was fitted with the static values {lacking}, which X "
                "lacks. Read it with the same static=."
            )
        for name, categories in self.categories_.items():
            column = statics[name]
            if categories is None:
                columns.append(_numbers(column))
            else:
                columns += [_spelt(column) == category for category in categories]
            columns.append(column.isna())
        return np.column_stack(columns).astype(float)


def _numbers(column: pd.Series) -> np.ndarray:
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(float)
    if (bad := ~np.isfinite(numbers) & column.notna().to_numpy()).any():
        raise ValueError(
            f"The static value {column.name!r} must be a finite number, as in "
            f"training; got {column[bad].iloc[0]!r}."
        )
    return numbers


def _spelt(column: pd.Series) -> pd.Series:
    """Spell categories so that 1, 1.0 and "1" match, and so do "Male" and "male"."""

    def spell(category: object) -> str:
        value = value_of(category)
        return (
            f"{value:.15g}" if isinstance(value, int | float) else str(value).casefold()
        )

    return column.astype(object).map(
        {c: spell(c) for c in column.dropna().unique().tolist()}
    )
