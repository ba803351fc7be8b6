"""Labelled series: a DataArray whose coordinates say what its cases are.

The dimensions are ``DIMS``, and short cases are padded with NaN. Every coordinate is
optional: ``channel`` names the channels, ``step`` is the time between readings, and
those along ``case`` follow the cases through any indexing. They are the ``group``, the
``recording`` that a window was cut from, its ``end`` time, and the static values.
"""

import sys
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, TypeIs

import numpy as np
import pandas as pd

from aeon_ordinal._table import check_groups
from aeon_ordinal._typing import Collection
from aeon_ordinal.learners._timeline import Timeline

if TYPE_CHECKING:
    from xarray import DataArray

DIMS = "case", "channel", "time"
STATIC = "static_"  # begins the name of each static value's coordinate


def is_labelled(X: object) -> TypeIs[DataArray]:
    # Whoever made a DataArray has imported xarray, so nobody else need wait for it.
    return isinstance(X, getattr(sys.modules.get("xarray"), "DataArray", ()))


def groups_of(X: object) -> np.ndarray | None:
    """Number each case's group, or return None if the series have no groups.

    Cleaned series are plain, so ask this of ``X`` as the user gave it, as a
    classifier's ``_fit_setup`` gets it.
    """
    groups = _along_cases(X, "group")
    return None if groups is None else check_groups(groups, len(groups))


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


def statics_of(X: object) -> pd.DataFrame | None:
    """Return a column for each static value, or None if the series have none."""
    names = map(str, X.coords) if is_labelled(X) else ()
    columns = {
        name.removeprefix(STATIC): _along_cases(X, name)
        for name in names
        if name.startswith(STATIC)
    }
    return pd.DataFrame(columns) if columns else None


def index_of(X: object, *names: str) -> pd.Index | None:
    """Index the cases by those of these coordinates that they have."""
    levels = [
        pd.Index(values, name=name, tupleize_cols=False)
        for name in names
        if (values := _along_cases(X, name)) is not None
    ]
    if len(levels) > 1:
        return pd.MultiIndex.from_arrays(levels)
    return levels[0] if levels else None


def timeline_of(X: object, groups: np.ndarray | None, n_cases: int) -> Timeline:
    """Order cases by their recording, or else their group, and then by their end."""
    recordings = check_groups(_along_cases(X, "recording"), n_cases)
    if recordings is None:
        recordings = np.zeros(n_cases, int) if groups is None else groups
    ends, step = _along_cases(X, "end"), _along_cases(X, "step")
    order = np.lexsort([recordings] if ends is None else [ends, recordings])
    pauses = np.full(n_cases, np.nan)
    if ends is not None and step is not None:
        pauses[1:] = np.diff(ends[order]) / step[0]
    return Timeline(order, np.diff(recordings[order], prepend=-1) != 0, pauses)


def _along_cases(X: object, name: str) -> np.ndarray | None:
    """Return a coordinate's value for each case; xarray may hold one for them all."""
    if not is_labelled(X) or name not in X.coords:
        return None
    return np.broadcast_to(X[name].values, X.sizes["case"])
