"""Labelled series: a DataArray whose coordinates say what its cases are.

The dimensions are ``DIMS``, and short cases are padded with NaN. Every coordinate is
optional: ``channel`` names the channels, ``step`` is the time between readings, and
those along ``case``, such as ``group``, follow the cases through any indexing.
"""

import sys
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, TypeIs

import numpy as np

from aeon_ordinal._table import check_groups
from aeon_ordinal._typing import Collection

if TYPE_CHECKING:
    from xarray import DataArray

DIMS = "case", "channel", "time"


def is_labelled(X: object) -> TypeIs[DataArray]:
    # Whoever made a DataArray has imported xarray, so nobody else need wait for it.
    return isinstance(X, getattr(sys.modules.get("xarray"), "DataArray", ()))


def groups_of(X: object) -> np.ndarray | None:
    """Number each case's group, or return None if the series have no groups.

    Cleaned series are plain, so ask this of ``X`` as the user gave it, as a
    classifier's ``_fit_setup`` gets it.
    """
    if not is_labelled(X) or "group" not in X.coords:
        return None
    return check_groups(X["group"].values, X.sizes["case"])


def values_of(X: DataArray) -> np.ndarray:
    """Return the padded array of shape (case, channel, time)."""
    if set(X.dims) != set(DIMS):
        raise ValueError(
            f"Labelled series need the dimensions {DIMS}; got {X.dims}. Rename them, "
            "or for one case index with a list, as in X[[0]]."
        )
    return X.transpose(*DIMS).values


def label(cases: Collection, coords: Mapping[Hashable, object]) -> DataArray:
    """Pad cases to one length, and give them coordinates."""
    from xarray import DataArray

    if isinstance(cases, list):
        longest = max(case.shape[1] for case in cases)
        padded = np.full((len(cases), len(cases[0]), longest), np.nan)
        for row, case in zip(padded, cases, strict=True):
            row[:, : case.shape[1]] = case
        cases = padded
    return DataArray(cases, coords, DIMS)
