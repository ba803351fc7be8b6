"""Readings for a dead sensor, from those that still work."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from aeon_ordinal._packed import Packed

_SAMPLED_TIMES = 20_000
_SHRINKAGE = 0.01


@dataclass(frozen=True, eq=False)
class ChannelImputer:
    """Regresses channels on the others at the same time point."""

    means: np.ndarray
    spreads: np.ndarray
    correlation: np.ndarray

    @classmethod
    def fit(cls, series: Packed, low: np.ndarray, high: np.ndarray) -> Self:
        """Fit one to series that may hold NaN, ignoring readings beyond the bounds."""
        rng = np.random.default_rng(0)
        cases = rng.integers(
            series.n_cases, size=min(_SAMPLED_TIMES, series.lengths.sum())
        )
        starts = series.starts(cases[:, None], np.arange(series.n_channels))
        points = series.values[starts + rng.integers(series.lengths[cases])[:, None]]
        known = (points >= low) & (points <= high)
        counts = known.sum(axis=0).clip(1)
        middle = low / 2 + high / 2
        means = middle + (points - middle).sum(axis=0, where=known) / counts
        gaps = np.where(known, points - means, 0)
        spreads = np.sqrt((gaps**2).sum(axis=0) / counts)
        gaps /= np.where(spreads > 0, spreads, np.inf)
        return cls(means, spreads, gaps.T @ gaps / len(gaps))

    def fill(self, case: np.ndarray, dead: np.ndarray) -> None:
        """Overwrite the ``dead`` channels of a (channel, time) case."""
        live = ~dead & (self.spreads > 0)
        own = self.correlation[live]
        matrix = own[:, live] + _SHRINKAGE * np.eye(len(own))
        slopes = np.linalg.solve(matrix, own[:, dead]).T
        scores = (case[live] - self.means[live, None]) / self.spreads[live, None]
        case[dead] = self.means[dead, None] + self.spreads[dead, None] * (
            slopes @ scores
        )
