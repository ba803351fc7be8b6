"""Users' series, checked, cleaned and packed in one place."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from aeon.utils.validation.collection import get_type, is_equal_length
from pandas.api.types import is_numeric_dtype

from aeon_ordinal._compile import kernel
from aeon_ordinal._frames import (
    as_pandas,
    check_case_order,
    check_columns,
    check_rows,
    is_long,
    split_frame,
)
from aeon_ordinal._labelled import is_labelled, values_of
from aeon_ordinal._layout import Layout, conform, layout_of, share_channels
from aeon_ordinal._packed import Packed, spans
from aeon_ordinal._protocols import FollowsScikitLearn
from aeon_ordinal._typing import Collection, Labels, SeriesLike
from aeon_ordinal.learners import ChannelImputer

_LAYOUT = (
    "Pass an array of shape (n_cases, n_channels, n_timepoints), or a list with an "
    "array of shape (n_channels, n_timepoints) for each case."
)
LARGEST = 1e100  # sums of squares stay finite


class CleansSeries(FollowsScikitLearn):
    """Hands an aeon estimator's ``_fit``, ``_predict`` and so on finite float64 series.

    It replaces aeon's own preparation, which reorders the cases of a MultiIndex
    frame, lets infinities through, and takes longer than some of our transforms.
    Channel names and a step are kept in ``metadata_``, and new series held to them.
    """

    _tags = {
        "capability:missing_values": True,
        "capability:multivariate": True,
        "capability:unequal_length": True,
        "X_inner_type": ["np-list", "numpy3D"],
    }
    metadata_: dict[str, Any]
    _check_is_fitted: Callable[[], None]

    def _preprocess_collection(
        self, X: SeriesLike, store_metadata: bool = True
    ) -> Collection:
        cases, layout = self._read(X, store_metadata)
        cases, has_missing = self._clean(X, cases, store_metadata)
        if store_metadata:
            _check_axes(cases)
            unequal = not is_equal_length(cases)
            self.metadata_ = {
                "multivariate": len(cases[0]) > 1,
                "missing_values": has_missing,
                "unequal_length": unequal,
                "n_cases": len(cases),
                "n_channels": len(cases[0]),
                "n_timepoints": None if unequal else cases[0].shape[1],
                **layout,
            }
        return cases

    def _read(self, X: SeriesLike, fitting: bool) -> tuple[Collection, Layout]:
        """Return the cases with their gaps, and their channels in the model's order."""
        cases, layout = as_cases(X), layout_of(X)
        return cases if fitting else conform(cases, layout, self.metadata_), layout

    def _clean(
        self, X: SeriesLike, cases: Collection, fitting: bool
    ) -> tuple[Collection, bool]:
        return clean_cases(cases)

    def _fit_setup(self, X: SeriesLike, y: Labels) -> tuple[Collection, np.ndarray]:
        """Only here does a classifier see both X and y as the user gave them."""
        check_case_order(X, y)
        return super()._fit_setup(X, y)  # type: ignore[misc]

    def _check_shape(self, X: Collection) -> None:
        expected = self.metadata_["n_channels"]
        if len(X[0]) != expected:
            raise ValueError(
                f"X has {len(X[0])} channel(s), but the model was fitted on "
                f"{expected}. {_LAYOUT}"
            )


def clean(model: CleansSeries, X: SeriesLike) -> Collection:
    """Return new cases as a fitted model sees them, with their gaps filled."""
    model._check_is_fitted()
    cases = model._preprocess_collection(X, store_metadata=False)
    model._check_shape(cases)
    return cases


def clean_cases(
    cases: Collection, imputer: ChannelImputer | None = None
) -> tuple[Collection, bool]:
    """Return the cases with their gaps filled, and whether they had any.

    A channel with no reading in a case is refused, unless there is an imputer.
    """
    series = pack(cases)
    low, high = series.values.min(), series.values.max()
    if low >= -LARGEST and high <= LARGEST:  # false for NaN
        return cases, False
    check_size(series)
    series = without_padding(series)
    values, starts = series.values.copy(), series.offsets[:-1]
    dead = np.logical_and.reduceat(np.isnan(values), starts).reshape(len(cases), -1)
    values[starts[dead.ravel()]] = 0
    _bridge(values, series.offsets)
    cases = series.like(values).unpack()
    for case in np.flatnonzero(dead.any(axis=1)):
        if dead[case].all():
            raise ValueError(f"Case {case} is all NaN. Drop it.")
        if imputer is None:
            raise ValueError(
                f"Case {case} is all NaN in channel {dead[case].argmax()}. Drop the "
                "case, or fill that channel."
            )
        imputer.fill(cases[case], dead[case])
    return cases, True


def without_padding(series: Packed) -> Packed:
    """Cut each case after the last time at which any of its channels has a reading."""
    if not np.isnan(series.values[series.offsets[1:] - 1]).any():
        return series
    starts = series.offsets[:-1]
    ends = np.ones(len(starts), int)
    _find_ends(series.values, series.offsets, ends)
    ends = ends.reshape(series.n_cases, -1).max(axis=1)
    if (ends == series.lengths).all():
        return series
    points = spans(starts, ends.repeat(series.n_channels))
    return Packed.of(series.values[points], ends, series.n_channels)


def _check_axes(cases: Collection) -> None:
    """Refuse training data whose last axis cannot be time."""
    if all(case.shape[1] == 1 for case in cases):
        raise ValueError(
            f"Each case of X would be {len(cases[0])} channel(s) of one point. If time "
            f"is the middle axis, pass X.transpose(0, 2, 1). {_LAYOUT}"
        )
    if isinstance(cases, np.ndarray) and cases.shape[1] == 1:
        check_rows(cases[:, 0])


def check_size(series: Packed) -> None:
    if (too_large := np.abs(series.values) > LARGEST).any():
        point = too_large.argmax()
        row = np.searchsorted(series.offsets, point, side="right") - 1
        case, channel = divmod(row, series.n_channels)
        raise ValueError(
            f"Case {case} holds {series.values[point]} (channel {channel}, time "
            f"{point - series.offsets[row]}). Values must be finite and within "
            f"±{LARGEST}; mark a missing one with NaN."
        )


def as_cases(X: SeriesLike) -> Collection:
    """Turn any of aeon's collection types into a 3D array or a list of 2D arrays."""
    X = values_of(X) if is_labelled(X) else as_pandas(X)
    X = list(map(_count_booleans, X)) if isinstance(X, list) else _count_booleans(X)
    if isinstance(X, list | np.ndarray | pd.DataFrame) and len(X) == 0:
        raise ValueError(f"X has no cases. {_LAYOUT}")
    if isinstance(X, list) and all(isinstance(case, np.ndarray) for case in X):
        X = [case if case.ndim == 2 else np.atleast_2d(case) for case in X]
    if isinstance(X, pd.DataFrame) and all(map(is_numeric_dtype, X.dtypes)):
        X = X.astype(np.float64)  # aeon refuses pandas' nullable numbers
        if is_long(X):
            return split_frame(X)
    try:
        get_type(X)
    except (TypeError, AttributeError) as error:
        raise TypeError(
            f"X is not a collection of series ({error}). {_LAYOUT}"
        ) from None
    if isinstance(X, list):
        if isinstance(X[0], pd.DataFrame):
            check_columns(X[0].columns)
            if share_channels(X):
                X = [case.reindex(X[0].index) for case in X]
        return [_floats(case) for case in X]
    if isinstance(X, pd.DataFrame):
        check_columns(X.columns)
    if X.ndim == 2 and X.shape[1] == 1:
        raise ValueError(
            f"X of shape {X.shape} would be {len(X)} cases of one point each. {_LAYOUT}"
        )
    return _floats(X) if X.ndim == 3 else _floats(X)[:, None]


def _count_booleans[T](values: T) -> T | np.ndarray:
    """Make booleans ones and zeros, since aeon takes only numbers."""
    if isinstance(values, np.ndarray) and values.dtype == bool:
        return _floats(values)
    return values


def _floats(values: np.ndarray | pd.DataFrame) -> np.ndarray:
    if isinstance(values, pd.DataFrame):
        values = values.to_numpy(np.float64, na_value=np.nan)
    if np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    values = np.asarray(values, np.float64, "C")
    return values if values.flags.aligned else values.copy()


def pack(cases: Collection) -> Packed:
    """Lay float64 cases end to end. A 3D array is not copied."""
    if isinstance(cases, np.ndarray):
        shapes = np.broadcast_to(cases.shape[1:], (len(cases), 2))
        values = cases.ravel()
    else:
        shapes = np.array([case.shape for case in cases])
        values = np.concatenate(cases, axis=None)
    if (wrong := (shapes[:, 0] != shapes[0, 0]) | (shapes == 0).any(axis=1)).any():
        raise ValueError(
            f"Case {wrong.argmax()} has shape {cases[wrong.argmax()].shape}, but every "
            f"case needs the same channels and at least one point. {_LAYOUT}"
        )
    return Packed.of(values, shapes[:, 1], shapes[0, 0])


def as_series(series: SeriesLike) -> np.ndarray:
    """Return one series as a checked (channel, time) array, with its gaps."""
    values = np.atleast_2d(_floats(series))
    if values.ndim != 2 or not values.size:
        raise ValueError(
            f"Pass one series, of shape (n_channels, n_timepoints); got {values.shape}."
        )
    check_size(pack(values[None]))
    return values


def hold_gaps(series: SeriesLike) -> np.ndarray:
    """Bridge a (channel, time) series' gaps from the past alone. Leading NaN stay."""
    return pd.DataFrame(as_series(series).T).ffill().to_numpy().T


@kernel
def _bridge(values: np.ndarray, offsets: np.ndarray) -> None:
    """Fill gaps with straight lines, and the ends with the nearest reading."""
    for row in range(len(offsets) - 1):
        x, known = values[offsets[row] : offsets[row + 1]], -1
        for t in range(len(x)):
            if np.isnan(x[t]):
                continue
            for gap in range(known + 1, t):
                slope = 0.0 if known < 0 else (x[t] - x[known]) / (t - known)
                x[gap] = x[t] if known < 0 else x[known] + slope * (gap - known)
            known = t
        for gap in range(known + 1, len(x)):
            x[gap] = x[known]


@kernel
def _find_ends(values: np.ndarray, offsets: np.ndarray, ends: np.ndarray) -> None:
    """Count each series' points up to its last reading, but at least one."""
    for row in range(len(ends)):
        end = offsets[row + 1] - offsets[row]
        while end > 1 and np.isnan(values[offsets[row] + end - 1]):
            end -= 1
        ends[row] = end
