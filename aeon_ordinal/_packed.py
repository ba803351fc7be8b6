"""The one layout in which kernels see series."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np


class Packed(NamedTuple):
    """Series laid end to end. Row ``case * n_channels + channel`` is one series."""

    values: np.ndarray
    offsets: np.ndarray
    n_channels: int

    @classmethod
    def of(cls, values: np.ndarray, lengths: np.ndarray, n_channels: int) -> Self:
        """Wrap flat ``values``, given the length of each case."""
        # numba compiles read-only arrays apart from others, so make them all so.
        values = values.view()
        values.flags.writeable = False
        offsets = np.zeros(len(lengths) * n_channels + 1, np.int64)
        np.add.accumulate(np.repeat(lengths, n_channels), out=offsets[1:])
        return cls(values, offsets, int(n_channels))

    def like(self, values: np.ndarray) -> Self:
        """Wrap other values in the same layout."""
        values.flags.writeable = False
        return self._replace(values=values)

    @property
    def n_cases(self) -> int:
        return (len(self.offsets) - 1) // self.n_channels

    @property
    def lengths(self) -> np.ndarray:
        """The length of each case."""
        return self.offsets[1 :: self.n_channels] - self.offsets[: -1 : self.n_channels]

    def starts(self, cases: np.ndarray, channels: np.ndarray | int) -> np.ndarray:
        """Where the given series begin in ``values``."""
        return self.offsets[cases * self.n_channels + channels]

    def take(self, cases: np.ndarray) -> Self:
        """Keep some cases."""
        lengths = self.lengths[cases]
        if np.ptp(self.lengths) == 0:
            values = self.values.reshape(self.n_cases, -1)[cases].ravel()
            return self.of(values, lengths, self.n_channels)
        points = spans(self.starts(cases, 0), lengths * self.n_channels)
        return self.of(self.values[points], lengths, self.n_channels)

    def channel(self, channel: int) -> Self:
        """Keep one channel."""
        if self.n_channels == 1:
            return self
        if np.ptp(self.lengths) == 0:
            cases = self.values.reshape(self.n_cases, self.n_channels, -1)
            return self.of(cases[:, channel].ravel(), self.lengths, 1)
        points = spans(self.starts(np.arange(self.n_cases), channel), self.lengths)
        return self.of(self.values[points], self.lengths, 1)

    def by_length(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the cases of each length, and their (case, channel, time) values."""
        for length in (distinct := np.unique(self.lengths)):
            cases = np.flatnonzero(self.lengths == length)
            own = self if len(distinct) == 1 else self.take(cases)
            yield cases, own.values.reshape(len(cases), self.n_channels, length)

    def unpack(self, dtype: type = np.float64) -> np.ndarray | list[np.ndarray]:
        """Copy to a 3D array if the lengths are equal, else to a list of 2D arrays."""
        values: np.ndarray = self.values.astype(dtype)
        if np.ptp(self.lengths) == 0:
            return values.reshape(self.n_cases, self.n_channels, -1)
        cuts = pairwise(self.offsets[:: self.n_channels].tolist())
        return [values[a:b].reshape(self.n_channels, -1) for a, b in cuts]


def spans(
    starts: np.ndarray, lengths: np.ndarray, strides: np.ndarray | None = None
) -> np.ndarray:
    """Join the index ranges that have these starts, lengths and strides."""
    steps = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    if strides is not None:
        steps *= np.repeat(strides, lengths)
    return np.repeat(starts, lengths) + steps
