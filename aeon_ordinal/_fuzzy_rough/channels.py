"""Series of any length as a table whose features are channels."""

from dataclasses import dataclass, field

import numpy as np

from aeon_ordinal._compile import kernel
from aeon_ordinal._fuzzy_rough.reduct import Reduct
from aeon_ordinal._fuzzy_rough.relevance import relevance
from aeon_ordinal._packed import Packed

N_LAGS = 5  # 1/4, 1/8, 1/16 and 1/32 of a series' length, and one point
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
        return super().unit * len(self.span) ** 0.5 / self.weights

    def _append(self, batch: np.ndarray) -> bool:
        rescaled = super()._append(batch)
        inliers = self.cases.clip(*self.limits) - self.origin
        weights = relevance(inliers / super().unit, self.codes)
        if rescaled or np.abs(weights - self.weights).max() > _MOST_DRIFT:
            self.weights = weights
            return True
        return False


def describe(series: Packed, n_segments: int, n_lags: int) -> np.ndarray:
    """Describe each channel's segments, and then its shape wherever that lies."""
    found = _describe(series.values, series.offsets, n_segments, n_lags)
    return found.reshape(series.n_cases, series.n_channels, -1).swapaxes(1, 2)


@kernel
def _describe(
    values: np.ndarray, offsets: np.ndarray, n_segments: int, n_lags: int
) -> np.ndarray:
    found = np.empty((len(offsets) - 1, n_segments + n_lags + 1, 2))
    for row in range(len(found)):
        series = values[offsets[row] : offsets[row + 1]]
        for segment in range(n_segments):
            start = segment * len(series) // n_segments
            stop = max((segment + 1) * len(series) // n_segments, start + 1)
            found[row, segment] = _moments(series[start:stop])
        for scale in range(n_lags):
            lag = max(len(series) >> (scale + 2), 1) if scale < n_lags - 1 else 1
            found[row, n_segments + scale] = _changes(series, lag)
        found[row, -1] = series.min(), series.max()
    return found


@kernel
def _moments(series: np.ndarray) -> tuple[float, float]:
    """The mean and standard deviation, exact where the series is flat."""
    rise = squares = 0.0
    for value in series:
        rise += value - series[0]
        squares += (value - series[0]) ** 2
    mean = rise / len(series)
    return series[0] + mean, max(squares / len(series) - mean**2, 0) ** 0.5


@kernel
def _changes(series: np.ndarray, lag: int) -> tuple[float, float]:
    """The mean size of the changes over a lag, and whether the large ones are rises."""
    sizes = lean = 0.0
    for at in range(lag, len(series)):
        change = series[at] - series[at - lag]
        sizes += abs(change)
        lean += abs(change) * change
    return (sizes / (len(series) - lag), lean / sizes) if sizes else (0.0, 0.0)
