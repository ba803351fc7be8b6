"""Cleaned series that remember the frame or labelled series they came from.

aeon's ``fit`` and ``transform`` are final, and pass on only what cleaning returns. So
this is how a transformer sees its cases' ids and groups, without storing them.
"""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from aeon_ordinal._frames import check_case_order
from aeon_ordinal._labelled import is_labelled, label
from aeon_ordinal._layout import coordinates, layout_of, mark_grades
from aeon_ordinal._series import CleansSeries
from aeon_ordinal._typing import Collection, Labels, SeriesLike

if TYPE_CHECKING:
    from xarray import DataArray


class _Sourced(list[np.ndarray]):
    source: pd.DataFrame | DataArray


def with_source(cases: Collection, X: SeriesLike) -> Collection:
    """Let cleaned cases remember ``X``, if it says more than their values."""
    if isinstance(X, pd.DataFrame) or is_labelled(X):
        cases = _Sourced(cases)
        cases.source = X
    return cases


class KeepsSource(CleansSeries):
    """For the transformers that return series, or that learn from labels."""

    def _preprocess_collection(
        self, X: SeriesLike, store_metadata: bool = True
    ) -> Collection:
        return with_source(super()._preprocess_collection(X, store_metadata), X)

    def _label_like(
        self,
        X: Collection,
        out: Collection,
        channels: list[int] | slice | None,
        stride: int = 1,
    ) -> Collection | DataArray:
        """Label output series if their input ``X`` was labelled.

        ``channels`` are the model's channels that they stand for, if any, and
        ``stride`` is the number of input points for each of theirs.
        """
        grades = self.metadata_.get("grades")
        if not (isinstance(X, _Sourced) and is_labelled(source := X.source)):
            return mark_grades(out, grades)
        layout = layout_of(source)
        if self.metadata_.get("by_name") and layout.get("by_name"):
            layout["channels"] = self.metadata_["channels"]  # as they were matched
        coords = coordinates(layout)
        if (names := coords.pop("channel", None)) and channels is not None:
            coords["channel"] = np.array(names)[channels]
        if "step" in coords:
            coords["step"] = np.asarray(coords["step"]) * stride
        by_case = source.isel(channel=0, time=0, drop=True).coords.variables
        return mark_grades(label(out, {**by_case, **coords}), grades)


def check_source_order(X: Collection, y: Labels | None) -> None:
    """As ``check_case_order``, for the cases that ``with_source`` has returned."""
    if isinstance(X, _Sourced):
        check_case_order(X.source, y)
