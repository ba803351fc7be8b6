"""The one way in which tables are scaled for the learners."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from aeon_ordinal._compile import kernel

_SAMPLED_CASES, _SAMPLED_CELLS = 256, 2**19  # whichever is more


@dataclass(frozen=True, eq=False)
class Scaling:
    """Picks columns of a table, and scales them so that no outlier rules a learner.

    With ``z = (x - centre) * gain``, a value becomes ``z / (1 + softness * |z|)``,
    clipped to ``±limit``. A missing value becomes 0.
    """

    columns: np.ndarray
    centre: np.ndarray
    gain: np.ndarray
    softness: float = 1.0
    limit: float = 1.0

    @classmethod
    def fit(cls, table: np.ndarray, resolution: float = 0.0) -> Self:
        """Centre on the median, and divide by the range from the 10% to the 90% point.

        A column that moves by less than ``resolution`` holds only rounding.
        """
        size = max(_SAMPLED_CASES, _SAMPLED_CELLS // table.shape[1])
        rows = np.random.default_rng(0).permutation(len(table))[:size]
        sample = np.empty((table.shape[1], len(rows)), table.dtype)
        for first in range(0, len(rows), 16):  # few rows at a time stay in cache
            sample[:, first : first + 16] = table[rows[first : first + 16]].T
        sample.sort()  # NaN sorts last
        last = np.full((len(sample), 1), sample.shape[1] - 1)
        gappy = np.isnan(sample[:, -1])
        last[gappy] -= np.isnan(sample[gappy]).sum(axis=1, keepdims=True)
        picks = np.round(last * np.array([0, 0.1, 0.5, 0.9, 1])).astype(int)
        points = np.take_along_axis(sample, picks, 1).T.astype(float, order="C")
        least, low, centre, high, most = points
        noise = resolution + 8 * np.finfo(table.dtype).eps * np.abs(centre)
        spread = np.where(high - low > noise, high - low, most - least)
        gain = 1 / np.where(spread > noise, spread, np.inf)
        return cls(np.arange(len(gain)), centre.copy(), gain)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Put the outputs of several scalings side by side."""
        return replace(
            parts[0],
            columns=np.concatenate([part.columns for part in parts]),
            centre=np.concatenate([part.centre for part in parts]),
            gain=np.concatenate([part.gain for part in parts]),
        )

    def take(self, kept: np.ndarray) -> Self:
        """Keep some columns of the output."""
        return replace(
            self,
            columns=self.columns[kept],
            centre=self.centre[kept],
            gain=self.gain[kept],
        )

    def transform(self, table: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """Return the scaled columns, in float32."""
        if out is None:
            out = np.empty((len(table), len(self.columns)), np.float32)
        values = np.ascontiguousarray(table).view()
        values.flags.writeable = False  # so that the kernel compiles once
        _scale(
            values, self.columns, self.centre, self.gain, self.softness, self.limit, out
        )
        return out


@kernel
def _scale(
    table: np.ndarray,
    columns: np.ndarray,
    centre: np.ndarray,
    gain: np.ndarray,
    softness: float,
    limit: float,
    out: np.ndarray,
) -> None:
    row = np.empty(len(columns))
    for case in range(len(table)):
        for j in range(len(columns)):
            row[j] = table[case, np.uint64(columns[j])]
        for j in range(len(columns)):
            z = (row[j] - centre[j]) * gain[j]
            z /= 1 + softness * abs(z)
            out[case, j] = min(max(z, -limit), limit) if z == z else 0.0
