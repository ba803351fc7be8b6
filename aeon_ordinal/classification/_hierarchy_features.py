"""How the hierarchical classifier makes and selects its features."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from aeon_ordinal._labelled import statics_of
from aeon_ordinal._params import workers_of
from aeon_ordinal._typing import Collection, Seed, SeriesLike
from aeon_ordinal.classification import _hierarchy_input as inputs
from aeon_ordinal.classification._cases import annotate, static_values, take_cases
from aeon_ordinal.classification._static import StaticFeatures
from aeon_ordinal.classification._table_columns import TableColumns
from aeon_ordinal.classification._viewing import (
    BaseViewClassifier,
    for_codes,
    scale_blocks,
)
from aeon_ordinal.classification._views import View, map_batches, overfits
from aeon_ordinal.labels import LabelTree
from aeon_ordinal.learners import Block, Scaling
from aeon_ordinal.transformations import ShapeletFeatures


class BaseHierarchyFeatures(BaseViewClassifier):
    """Adds to the views a transformer or a table's columns, and a selector."""

    transformer: View | str | None
    selector: BaseEstimator | None
    random_state: Seed
    hierarchy_: LabelTree
    _codes: np.ndarray  # the number of each class, for the learners
    _steps: list[Scaling | BaseEstimator]  # from the views' table to the models'

    @property
    def transformer_(self) -> View:
        if self.transformer in (None, "passthrough"):
            raise AttributeError("No transformer was given. See views_.")
        return self.views_[0]

    def _preprocess_collection(
        self, X: SeriesLike, store_metadata: bool = True
    ) -> Collection:
        if self.transformer != "passthrough":
            return super()._preprocess_collection(X, store_metadata)
        # Columns are not times, so no gap is bridged and no padding is dropped.
        cases, layout = inputs.check_columns(self, X, store_metadata)
        if store_metadata:
            self.metadata_ = {"n_cases": len(cases), "n_channels": cases.shape[1]}
            self.metadata_ |= layout
            self._envelope = self._imputer = None
        return annotate(cases, statics_of(X))

    def _sketch(self, X: Collection) -> np.ndarray:
        if self.transformer == "passthrough":
            return np.reshape(X, (len(X), -1))
        return super()._sketch(X)

    def _given(self, seed: int) -> int | None:
        """The seed for a user's parts, which keep their own if we were given none."""
        return None if self.random_state is None else seed

    def _fit_blocks(self, X: Collection, y: np.ndarray, seed: int) -> list[Block]:
        """Fit the features for the default head."""
        if self.selector is None:
            self._steps = []
            return list(self._view_blocks(X, y, seed))

        def block(table: np.ndarray) -> Block:
            return Block(
                np.arange(table.shape[1]), lambda drawn: table[:, drawn].copy()
            )

        def refit(train: np.ndarray) -> Block:
            twin = self.clone()
            twin.hierarchy_, twin.metadata_ = self.hierarchy_, self.metadata_
            twin.classes_, twin._codes = self.classes_, self._codes
            twin._fit_table(take_cases(X, train), y[train], seed)
            return block(twin._select(twin._view_table(X)))

        selected = block(self._fit_table(X, y, seed))
        is_bold = any(map(overfits, [self.selector_, *self.views_]))
        return [selected._replace(refit=refit) if is_bold else selected]

    def _fit_table(self, X: Collection, y: np.ndarray, seed: int) -> np.ndarray:
        """Fit the features as one table, for a user's selector or estimator."""
        blocks = self._view_blocks(X, y, seed)
        if self.transformer is None:
            scaling, table = scale_blocks(blocks, len(y), seed)
            self._steps = [scaling]
        else:
            table = np.hstack([b.read(np.arange(len(b.columns))) for b in blocks])
            self._steps = []
        if self.selector is None:
            return table
        selector = inputs.copy_part(self.selector, self._given(seed), self.hierarchy_)
        self.selector_ = selector.fit(table, y)
        self._steps.append(self.selector_)
        return _apply(self.selector_, table)

    def _view_blocks(self, X: Collection, y: np.ndarray, seed: int) -> Iterator[Block]:
        if self.transformer is None:
            self.views_ = self._make_views(len(X[0]), seed)
        else:
            if self.transformer == "passthrough":
                names = list(getattr(self, "feature_names_in_", []))
                first = TableColumns(names or None)
            else:
                given = self.transformer, self._given(seed), self.hierarchy_
                first = inputs.copy_part(*given)
            self.views_ = [first, *(for_codes(v, seed) for v in self._own_views())]
        if not static_values(X).empty:
            self.views_.append(StaticFeatures())
        codes = self._codes[np.searchsorted(self.classes_, y)]
        # With labels, dilated shapelets would favour channels that rise with the codes.
        labels = [None if _is_dilated(view) else codes for view in self.views_]
        if self.transformer is not None:
            labels[0] = y
        return self._fit_views(X, labels)

    def _view_table(self, X: Collection) -> np.ndarray:
        def rows(batch: slice) -> np.ndarray:
            return self._table(take_cases(X, batch))

        return np.vstack(map_batches(rows, self.views_, X, workers_of(self)))

    def _select(self, table: np.ndarray) -> np.ndarray:
        for step in self._steps:
            table = _apply(step, table)
        return table

    def _to_views(self, credits: np.ndarray) -> np.ndarray:
        """Move a value for each of the models' columns to the views' column it was."""
        width = sum(self._widths)
        columns = np.arange(width)
        for step in self._steps:
            kept = step.columns if isinstance(step, Scaling) else step.get_support()
            columns = columns[kept]
        rows = credits[:, : len(columns)]  # an empty selection still had one column
        return np.stack([np.bincount(columns, row, width) for row in rows])

    def _why_unexplained(self) -> str | None:
        if hasattr(self, "selector_") and not hasattr(self.selector_, "get_support"):
            return (
                f"{type(self.selector_).__name__} does not say which columns it kept. "
                "Fit with a selector that has get_support to get explanations."
            )
        return super()._why_unexplained()

    def _is_table(self) -> bool:
        return self.transformer == "passthrough" and self.metadata_["n_channels"] == 1

    def _channels(self) -> tuple[str, ...]:
        return () if self._is_table() else super()._channels()

    def _as_shown(
        self, X: SeriesLike, cases: Collection
    ) -> tuple[Collection, pd.DataFrame]:
        if self.transformer != "passthrough":
            return super()._as_shown(X, cases)
        values, statics = np.asarray(cases), static_values(cases)
        if not self._is_table():
            return values, statics
        names = self.views_[0].describe_features()["static"]
        columns = pd.DataFrame(values[:, 0], columns=names)
        return values[:, :0], columns.join(statics.reset_index(drop=True))


def _is_dilated(view: View) -> bool:
    return type(view) is ShapeletFeatures and view.search == "dilated"


def _apply(step: Scaling | BaseEstimator, table: np.ndarray) -> np.ndarray:
    table = np.asarray(step.transform(table))
    if not table.shape[1]:  # nothing was selected, so the priors are all there is
        return np.zeros((len(table), 1), np.float32)
    return table
