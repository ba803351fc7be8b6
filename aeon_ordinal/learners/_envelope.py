"""The bounds within which each channel stayed in training."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from aeon_ordinal._packed import Packed

FAULTS = ("mostly missing", "stuck", "out of range")
_MOSTLY, _NEARLY_ALWAYS = 0.5, 0.9
_RARE = 0.01  # of the training cases may be faulty themselves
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
        if (never := (missing == 1).all(axis=0)).any():
            raise ValueError(
                f"Channel {never.argmax()} is all NaN in every case. Drop it."
            )
        low, high = np.nanquantile(lows, _RARE, 0), np.nanquantile(highs, 1 - _RARE, 0)
        usual = np.maximum(high - low, 1e-3 * np.abs(high))
        return cls(
            np.quantile(missing, 1 - _RARE, axis=0).clip(_MOSTLY),
            np.quantile(stuck, 1 - _RARE, axis=0).clip(_NEARLY_ALWAYS),
            np.maximum(np.nanmin(lows, 0) - _MARGIN * usual, low - _FARTHEST * usual),
            np.minimum(np.nanmax(highs, 0) + _MARGIN * usual, high + _FARTHEST * usual),
        )

    def faults(self, series: Packed) -> np.ndarray:
        """Mark each (case, channel, fault), in the order of ``FAULTS``."""
        missing, stuck, lows, highs = _profile(series)
        absent = (missing > self.missing) | (missing == 1)
        outside = (lows < self.low) | (highs > self.high)
        return np.stack([absent, stuck > self.stuck, outside], axis=2)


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
