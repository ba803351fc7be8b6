"""scikit-learn's ``set_output``, for transformers of series."""

from collections.abc import Callable
from functools import wraps

import numpy as np
import pandas as pd
from sklearn import get_config

from aeon_ordinal._frames import is_long
from aeon_ordinal._labelled import groups_of
from aeon_ordinal._layout import mark_grades
from aeon_ordinal._sourced import KeepsSource
from aeon_ordinal._table import note_groups
from aeon_ordinal._typing import Collection

type _Transform = Callable[..., Collection | pd.DataFrame]


class MakesTable(KeepsSource):
    """Indexes the rows of a pandas output by case, and passes groups on in training.

    scikit-learn would copy the index of ``X``, which in a long frame has a row for
    each time. It leaves a frame's own index alone, so ``_transform`` makes the frame.
    """

    def __init_subclass__(cls, **kwargs: object) -> None:
        super().__init_subclass__(**kwargs)
        if "_transform" in vars(cls):
            cls._transform = _indexed(vars(cls)["_transform"])  # type: ignore[attr-defined]

    def _fit_transform(
        self, X: Collection, y: object = None
    ) -> Collection | pd.DataFrame:
        table = super()._fit_transform(X, y)  # type: ignore[misc]
        groups = groups_of(getattr(X, "source", None))
        is_table = isinstance(table, np.ndarray) and table.ndim == 2
        return note_groups(table, groups) if is_table and groups is not None else table


def _indexed(transform: _Transform) -> _Transform:
    @wraps(transform)
    def indexed(
        self: MakesTable, X: Collection, y: object = None
    ) -> Collection | pd.DataFrame:
        table, source = transform(self, X, y), getattr(X, "source", None)
        # With the note of the grades, a later step can refuse recoded labels.
        table = mark_grades(table, self.metadata_.get("grades"))
        if not (isinstance(source, pd.DataFrame) and is_long(source)):
            return table
        own = getattr(self, "_sklearn_output_config", {})
        wanted = own.get("transform", get_config()["transform_output"])
        if wanted == "pandas" and hasattr(self, "get_feature_names_out"):
            return pd.DataFrame(table, source.index.unique(0))
        return table

    return indexed
