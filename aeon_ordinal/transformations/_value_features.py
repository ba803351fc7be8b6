"""The readings themselves, as features."""

from itertools import pairwise

import numpy as np
import pandas as pd

from aeon_ordinal._compile import kernel
from aeon_ordinal._features.signals import RESOLUTION, find_units, to_units
from aeon_ordinal._series import pack
from aeon_ordinal._typing import Collection
from aeon_ordinal.transformations._features import BaseFeatures

_MOST_READINGS, _READINGS_IN_ALL = 128, 2048  # for a channel, and for all of them


class ValueFeatures(BaseFeatures):
    """Describe a series by its readings, and by their means over a few bins.

    The readings and the bins scale with a case's length. The last readings, which often
    say most about a grade, are counted from its end.

    Attributes
    ----------
    units_ : ndarray of shape (2, n_channels)
        The level and the range by which each channel is standardised.
    length_ : int
        The typical length of a training case.
    spans_ : ndarray of shape (n_spans, 2)
        Where each mean starts and stops, in a case of that length.
    tails_ : ndarray of shape (n_tails, 2)
        The same for the last readings, counted back from a case's end.

    Examples
    --------
    >>> values = ValueFeatures().fit(np.arange(20.0).reshape(2, 1, 10))
    >>> values.describe_features()["measure"].unique().tolist()
    ['reading', 'mean', 'last reading', 'mean of the last readings']
    """

    family = "values"
    resolution = RESOLUTION

    def describe_features(self) -> pd.DataFrame:
        self._check_is_fitted()
        ends = np.vstack([self.spans_, self.length_ - self.tails_]).clip(0)
        table = pd.DataFrame(ends / self.length_, columns=["start", "stop"])
        table["measure"] = [
            *np.where(np.diff(self.spans_)[:, 0] == 1, "reading", "mean"),
            *np.where(
                self.tails_[:, 0] == 1, "last reading", "mean of the last readings"
            ),
        ]
        channels = pd.DataFrame({"channel": range(self.units_.shape[1])})
        return channels.merge(table, how="cross").assign(kind="level")

    def _fit(self, X: Collection, y: object = None) -> None:
        series = pack(X)
        self.units_ = find_units(series)
        self.length_ = length = int(np.median(series.lengths))
        count = np.clip(_READINGS_IN_ALL // series.n_channels, 16, _MOST_READINGS)
        spans = {(t, t + 1) for t in np.linspace(0, length - 1, count).round()}
        for n_bins in 1, 2, 4, 8, 16:
            spans |= set(
                pairwise(np.unique(np.linspace(0, length, n_bins + 1).round()))
            )
        self.spans_ = np.array(sorted(spans), int)
        self.tails_ = np.array([(1, 0), (2, 0), (4, 0), (8, 0)])

    def _transform(self, X: Collection, y: object = None) -> np.ndarray:
        series = to_units(pack(X), self.units_)
        shape = len(X) * series.n_channels, len(self.spans_) + len(self.tails_)
        table = np.empty(shape, np.float32)
        places = self.spans_, self.length_, self.tails_
        _means(series.values, series.offsets, *places, table)
        return table.reshape(len(X), -1)


@kernel
def _means(
    values: np.ndarray,
    offsets: np.ndarray,
    spans: np.ndarray,
    typical: int,
    tails: np.ndarray,
    out: np.ndarray,
) -> None:
    ends, length = np.empty((out.shape[1], 2), np.int64), 0
    for row in range(len(out)):
        if offsets[row + 1] - offsets[row] != length:
            length = offsets[row + 1] - offsets[row]
            for j in range(len(ends)):
                for side in range(2):
                    if j < len(spans):
                        ends[j, side] = spans[j, side] * length // typical
                    else:
                        ends[j, side] = max(0, length - tails[j - len(spans), side])
        for j in range(len(ends)):
            size, total = max(1, ends[j, 1] - ends[j, 0]), 0.0
            for t in range(size):
                total += values[np.uint64(offsets[row] + ends[j, 0] + t)]
            out[row, j] = total / size
