"""The bounds within which each channel stayed in training."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from aeon_ordinal._packed import Packed

FAULTS = ("mostly missing", "stuck", "out of range")
_MOSTLY, _NEARLY_ALWAYS = 0.5, 0.9
_RARE = 0.01  # of the training cases may be faulty themselves
_COMMON = 0.1  # a channel that is wholly flat more often is meant to be
_UNBOUNDED = 1e101
_MARGIN, _FARTHEST = 0.25, 10.0  # times a channel's usual range


@dataclass(frozen=True, eq=False)
class Envelope:
    """For each channel, the limits beyond which a case is unlike any in training."""

    missing: np.ndarray  # the fraction of readings that are absent
    stuck: np.ndarray  # the fraction of readings that repeat the one before
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def fit(cls, series: Packed) -> Self:
        """Find the limits of series that hold NaN where a reading is missing."""
        missing, stuck, lows, highs = _profile(series)
        never = (missing == 1).all(axis=0)
        lows[:, never] = highs[:, never] = 0
        least, most = np.nanmin(lows, axis=0), np.nanmax(highs, axis=0)
        low, high = np.nanquantile(lows, _RARE, 0), np.nanquantile(highs, 1 - _RARE, 0)
        usual = np.where(high > low, high - low, most - least)
        usual = np.where(never, _UNBOUNDED, np.maximum(usual, 1e-3 * np.abs(high)))
        return cls(
            _limit(missing, _MOSTLY),
            _limit(stuck, _NEARLY_ALWAYS),
            np.maximum(least - _MARGIN * usual, low - _FARTHEST * usual),
            np.minimum(most + _MARGIN * usual, high + _FARTHEST * usual),
        )

    def faults(self, series: Packed) -> np.ndarray:
        """Mark each (case, channel, fault), in the order of ``FAULTS``."""
        missing, stuck, lows, highs = _profile(series)
        was_read = self.high < _MARGIN * _UNBOUNDED  # else no answer rests on it
        absent = (missing > self.missing) | ((missing == 1) & was_read)
        outside = (lows < self.low) | (highs > self.high)
        return np.stack(
            [absent, stuck > self.stuck, outside],
            axis=2,
        )


def _limit(fractions: np.ndarray, least: float) -> np.ndarray:
    """The fraction of each channel's readings that few training cases exceed."""
    most = np.where((fractions == 1).mean(axis=0) > _COMMON, 1, np.nextafter(1, 0))
    return np.quantile(fractions, 1 - _RARE, axis=0).clip(least, most)


def _profile(series: Packed) -> list[np.ndarray]:
    """Return (case, channel) fractions missing and repeated, minima and maxima."""
    values, starts, sizes = series.values, series.offsets[:-1], np.diff(series.offsets)
    is_gap = np.isnan(values)
    known = values[~is_gap]
    n_known = sizes - np.add.reduceat(is_gap, starts, dtype=int)
    ends = n_known.cumsum()
    repeats = np.r_[0, 0, np.cumsum(known[1:] == known[:-1])]
    n_repeats = repeats[ends] - repeats[np.minimum(ends - n_known + 1, ends)]
    columns = [
        1 - n_known / sizes,
        n_repeats / np.maximum(n_known - 1, 1),
        np.fmin.reduceat(values, starts),
        np.fmax.reduceat(values, starts),
    ]
    return [column.reshape(series.n_cases, -1) for column in columns]
