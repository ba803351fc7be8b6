"""Readings for a dead sensor, from those that still work."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from aeon_ordinal._packed import Packed

_SAMPLED_VALUES = 2**18
_SHRINKAGE = 0.01


@dataclass(frozen=True, eq=False)
class ChannelImputer:
    """Regresses a channel's level, and its movement about that, on the others'."""

    means: np.ndarray
    spreads: np.ndarray
    between: np.ndarray  # the covariance of the cases' levels, in units of the spreads
    within: np.ndarray  # the same for the movement about them

    @classmethod
    def fit(cls, series: Packed, low: np.ndarray, high: np.ndarray) -> Self:
        """Fit one to series that may hold NaN, ignoring readings beyond the bounds."""
        n_cases = max(64, _SAMPLED_VALUES // (64 * series.n_channels))
        cases = np.random.default_rng(0).permutation(series.n_cases)[:n_cases]
        times = (
            np.linspace(0, series.lengths[cases] - 1, 64, axis=1).round().astype(int)
        )
        starts = series.starts(cases[:, None], np.arange(series.n_channels))
        points = series.values[starts[:, None] + times[:, :, None]]
        known = (points >= low) & (points <= high)
        means = _mean(points, known, (0, 1))
        spreads = np.sqrt(_mean((points - means) ** 2, known, (0, 1)))
        scores = (points - means) / np.where(spreads > 0, spreads, np.inf)
        levels = _mean(scores, known, 1)
        moves = np.vstack(np.where(known, scores - levels[:, None], 0))
        between, within = (rows.T @ rows / len(rows) for rows in (levels, moves))
        return cls(means, spreads, between, within)

    def fill(self, case: np.ndarray, dead: np.ndarray) -> None:
        """Overwrite the ``dead`` channels of a (channel, time) case."""
        spreads = np.where(self.spreads > 0, self.spreads, np.inf)
        scores = ((case.T - self.means) / spreads)[:, ~dead]
        levels = scores.mean(axis=0)
        guess = levels @ _slopes(self.between, dead)
        guess = guess + (scores - levels) @ _slopes(self.within, dead)
        case[dead] = (self.means[dead] + self.spreads[dead] * guess).T

    def unexplained(self, dead: np.ndarray) -> np.ndarray:
        """For a (case, channel) mask, the fraction of the variance that a fill misses."""
        patterns, kinds = np.unique(dead, axis=0, return_inverse=True)
        missed = np.zeros(patterns.shape)
        for row, own in zip(missed, patterns, strict=True):
            for matrix in self.between, self.within:
                explained = (matrix[~own][:, own] * _slopes(matrix, own)).sum(axis=0)
                row[own] += matrix.diagonal()[own] - explained
        return missed[kinds]


def _mean(
    values: np.ndarray, known: np.ndarray, axis: int | tuple[int, int]
) -> np.ndarray:
    return values.sum(axis, where=known) / known.sum(axis).clip(1)


def _slopes(covariance: np.ndarray, dead: np.ndarray) -> np.ndarray:
    """Return the (live, dead) coefficients of the regression."""
    own = covariance[~dead]
    return np.linalg.solve(own[:, ~dead] + _SHRINKAGE * np.eye(len(own)), own[:, dead])
