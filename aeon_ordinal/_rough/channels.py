"""Series of any length as a table whose features are channels."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import betaincinv

from aeon_ordinal._packed import Packed
from aeon_ordinal._rough.reduct import Reduct
from aeon_ordinal._workers import kernel

_CHANCE = 0.01  # that a number unrelated to the class gets any weight
_LEAST_WEIGHT = 1e-3  # not 0, so that a weight can be undone
_MOST_DRIFT = 0.2  # of a weight, before a new scale


@dataclass
class ChannelReduct(Reduct):
    """A reduct in which each number is weighted by its bearing on the class.

    The dependency rewards any distance between classes, and many numbers of pure noise
    make a dependable distance. Without weights, noisy channels would be chosen first.
    """

    weights: np.ndarray = field(default_factory=lambda: np.ones(1))

    @property
    def unit(self) -> np.ndarray:
        # A channel adds at most 1 to a distance, as a column does.
        return super().unit * len(self.origin) ** 0.5 / self.weights

    def _append(self, batch: np.ndarray) -> bool:
        rescaled = super()._append(batch)
        weights = relevance(self.table, self.codes)
        if rescaled or np.abs(weights - self.weights).max() > _MOST_DRIFT:
            self.table, self.weights = self.table * (weights / self.weights), weights
            return True
        return False


def relevance(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The share of variance that the classes explain beyond chance; the best has 1."""
    sizes = np.bincount(codes)
    if not 1 < len(sizes) < len(codes):
        return np.ones(table.shape[1:])
    centred = table - table.mean(axis=0)
    sums = np.add.reduceat(
        centred[codes.argsort(kind="stable")], sizes.cumsum() - sizes
    )
    between, whole = (sums**2 / sizes[:, None, None]).sum(axis=0), (centred**2).sum(0)
    chance = betaincinv(
        (len(sizes) - 1) / 2, (len(codes) - len(sizes)) / 2, 1 - _CHANCE
    )
    beyond = between / np.where(whole > 0, whole, 1) - chance
    if beyond.max() <= 0:
        return np.ones(table.shape[1:])
    return np.maximum(beyond / beyond.max(), _LEAST_WEIGHT)


def describe(series: Packed, n_segments: int) -> np.ndarray:
    """The mean, standard deviation and mean absolute step of each segment."""
    found = _describe(series.values, series.offsets, n_segments)
    return found.reshape(series.n_cases, series.n_channels, -1).swapaxes(1, 2)


@kernel
def _describe(values: np.ndarray, offsets: np.ndarray, n_segments: int) -> np.ndarray:
    found = np.empty((len(offsets) - 1, n_segments, 3))
    for row in range(len(found)):
        length = offsets[row + 1] - offsets[row]
        for segment in range(n_segments):
            start = offsets[row] + segment * length // n_segments
            stop = max(offsets[row] + (segment + 1) * length // n_segments, start + 1)
            # Sums from the first value lose nothing to a large offset.
            rise = squares = steps = 0.0
            for at in range(start + 1, stop):
                rise += values[at] - values[start]
                squares += (values[at] - values[start]) ** 2
                steps += abs(values[at] - values[at - 1])
            size = stop - start
            found[row, segment, 0] = values[start] + rise / size
            found[row, segment, 1] = max(squares / size - (rise / size) ** 2, 0) ** 0.5
            found[row, segment, 2] = steps / max(size - 1, 1)
    return found
