"""Statistics of spans of time."""

import numpy as np
import pandas as pd

from aeon_ordinal._features.signals import (
    RESOLUTION,
    derive,
    find_stride,
    find_units,
    name_signal,
    to_units,
)
from aeon_ordinal._features.spans import (
    MOMENTS,
    count_columns,
    dyadic_spans,
    span_statistics,
)
from aeon_ordinal._params import check_count
from aeon_ordinal._series import pack
from aeon_ordinal._typing import Collection
from aeon_ordinal.learners._blocks import most_columns
from aeon_ordinal.transformations._features import BaseFeatures

_QUANTILES = 9
# What a mean and a trend tell of the values, of the slope and of the second derivative.
_MEANINGS = "level", "trend", "shape", "shape"


class SpanFeatures(BaseFeatures):
    """Describe a series, its halves, its quarters and so on by simple statistics.

    Each span of time gives its mean, spread, trend and quantiles. They are taken from
    the series, its moving means, its slope and its second derivative. Spans scale with
    a case's length, which is the first feature.

    Parameters
    ----------
    max_features : int, optional
        About the most columns to make; beyond it, spans are sampled. By default 3,072,
        or as many as give the training table 2²² cells if that is more.

    Attributes
    ----------
    units_ : ndarray of shape (2, n_channels)
        The level and the range by which each channel is standardised.
    grid_ : int
        The number of evenly spaced points at which every case is read.
    signals_ : ndarray of shape (n_signals, 2)
        For each derived series, the order of its derivative and its smoothing width.
    spans_ : list of ndarray
        For each signal, rows of a span's channel, start, size and number of quantiles.

    References
    ----------
    The quantiles of halved spans follow Dempster, Schmidt and Webb, "QUANT: a
    minimalist interval method for time series classification", 2024.

    Examples
    --------
    >>> spans = SpanFeatures().fit(np.random.default_rng(0).normal(size=(5, 1, 40)))
    >>> spans.describe_features().loc[[13]]
        channel  start  stop             measure   kind
    13        0    0.0   0.5  mean of the values  level
    """

    _tags = {"algorithm_type": "interval"}
    family = "spans"
    resolution = RESOLUTION

    def __init__(self, max_features: int | None = None) -> None:
        self.max_features = max_features
        super().__init__()

    def describe_features(self) -> pd.DataFrame:
        self._check_is_fitted()
        rows = [(-1, 0.0, 1.0, "length", "other")]
        for signal, spans in zip(self.signals_, self.spans_, strict=True):
            names = [
                f"{s} of the {name_signal(*signal)}" for s in (*MOMENTS, "quantiles")
            ]
            mean, trend = _MEANINGS[signal[0] : signal[0] + 2]
            # Every other quantile is relative to the mean.
            quantiles = ["variability" if signal[0] else "level", "variability"]
            kinds = [mean, "variability", trend, *quantiles * _QUANTILES]
            for channel, start, size, n_quantiles in spans.tolist():
                ends = start / self.grid_, (start + size) / self.grid_
                own = (
                    names[:-1] + n_quantiles * names[-1:] if n_quantiles else names[:1]
                )
                rows += [
                    (channel, *ends, *both) for both in zip(own, kinds, strict=False)
                ]
        columns = ["channel", "start", "stop", "measure", "kind"]
        return pd.DataFrame(rows, columns=columns)

    def channel_weights(self, features: pd.DataFrame) -> np.ndarray:
        """Give the length to no channel."""
        return np.zeros((len(features), 1))

    def _fit(self, X: Collection, y: object = None) -> None:
        series = pack(X)
        typical = int(np.median(series.lengths))
        wide = max(3, typical // 16)
        signals = [  # order, width, and the number of sizes of span
            (0, 1, 6),
            (0, max(2, wide // 3), 3),
            (0, wide, 3),
            (1, 1, 4),
            (1, 5, 6),
            (1, wide, 4),
            (2, 1, 4),
        ]
        self.units_ = find_units(series)
        self.grid_ = int(min(series.lengths.max(), 4 * typical)) // find_stride(series)
        self.signals_ = np.array(signals)[:, :2]
        spans = [
            dyadic_spans(self.grid_, depth, series.n_channels, _QUANTILES)
            for *_, depth in signals
        ]
        most = most_columns(series.n_cases)
        if self.max_features is not None:
            most = check_count(self.max_features, "max_features")
        fraction = most / sum(count_columns(own[:, 3]).sum() for own in spans)
        rng = np.random.default_rng(0)
        self.spans_ = [own[rng.random(len(own)) < fraction] for own in spans]

    def _transform(self, X: Collection, y: object = None) -> np.ndarray:
        series = to_units(pack(X), self.units_)
        tables = [
            span_statistics(derive(series, *signal), self.grid_, spans)
            for signal, spans in zip(self.signals_, self.spans_, strict=True)
            if len(spans)
        ]
        return np.hstack([series.lengths[:, None], *tables], dtype=np.float32)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> list[dict]:
        return [{}, {"max_features": 50}]
