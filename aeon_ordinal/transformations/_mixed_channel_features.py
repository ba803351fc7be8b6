"""Features of weighted sums of the channels."""

import numpy as np
import pandas as pd

from aeon_ordinal._features.signals import RESOLUTION, derive, find_units, to_units
from aeon_ordinal._packed import Packed
from aeon_ordinal._series import pack
from aeon_ordinal._typing import Collection
from aeon_ordinal.transformations._features import BaseFeatures
from aeon_ordinal.transformations._span_features import SpanFeatures

_SAMPLED_VALUES = 2**18
_MOST_FEATURES = 2048


class MixedChannelFeatures(BaseFeatures):
    """Describe a series by the spans of a few weighted sums of its channels.

    A weak change that many noisy channels share is clear in their sum. The weights are
    principal components: two of the smoothed channels, one of their slow movement
    within a case, and one of all their movement within it. The channels' norm is one
    more signal. No label is used.

    Attributes
    ----------
    units_ : ndarray of shape (2, n_channels)
        The level and the range by which each channel is standardised.
    weights_ : ndarray of shape (n_sums, n_channels)
        The weights of the standardised channels in each sum.
    spans_ : SpanFeatures
        What describes the sums and the norm.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(6, 5, 30))
    >>> MixedChannelFeatures().fit(X).weights_.shape
    (4, 5)
    """

    family = "mixed_channels"
    resolution = RESOLUTION
    min_channels = 2

    def describe_features(self) -> pd.DataFrame:
        """Describe each column, and give its row of ``weights_`` as ``mixture``.

        That is -1 for the norm and the length.
        """
        self._check_is_fitted()
        table = self.spans_.describe_features()
        is_sum = table["channel"].between(0, len(self.weights_) - 1)
        source = (" of mixture " + table["channel"].astype(str)).where(
            is_sum, " of the norm"
        )
        table["measure"] += source.where(table["channel"] >= 0, "")
        return table.assign(mixture=table["channel"].where(is_sum, -1), channel=-1)

    def channel_weights(self, features: pd.DataFrame) -> np.ndarray:
        """Give a sum its own weights, the norm equal ones, and the length none."""
        weights = np.vstack([self.weights_, np.ones(self.weights_.shape[1])])
        reads = (features["measure"] != "length").to_numpy()
        return weights[features["mixture"]] * reads[:, None]

    def _fit(self, X: Collection, y: object = None) -> None:
        series = pack(X)
        self.units_ = find_units(series)
        count = max(2, _SAMPLED_VALUES * len(X) // len(series.values))
        cases = np.random.default_rng(0).permutation(len(X))[:count]
        sample = to_units(series.take(cases), self.units_)
        smooth = derive(sample, 0, max(1, int(np.median(sample.lengths)) // 4))
        self.weights_ = np.vstack(
            [
                _components(smooth, within=False)[:2],
                _components(smooth, within=True)[:1],
                _components(sample, within=True)[:1],
            ]
        )
        self.spans_ = SpanFeatures(_MOST_FEATURES).fit(self._mix(sample))

    def _transform(self, X: Collection, y: object = None) -> np.ndarray:
        return self.spans_._transform(self._mix(to_units(pack(X), self.units_)))

    def _mix(self, series: Packed) -> Collection:
        mixed: dict[int, np.ndarray] = {}
        for cases, values in series.by_length():
            norm = np.sqrt(np.einsum("nct,nct->nt", values, values))[:, None]
            signals = np.hstack([self.weights_ @ values, norm])
            if len(cases) == series.n_cases:
                return signals
            mixed |= dict(zip(cases.tolist(), signals, strict=True))
        return [mixed[case] for case in range(series.n_cases)]


def _components(series: Packed, within: bool) -> np.ndarray:
    """Return the principal axes of the channels' correlations, the largest first."""
    points = np.hstack(
        [
            (values - within * values.mean(axis=2, keepdims=True))
            .swapaxes(0, 1)
            .reshape(series.n_channels, -1)
            for _, values in series.by_length()
        ]
    )
    points = points.clip(*np.quantile(points[:, ::7], [0.01, 0.99], 1, keepdims=True))
    points -= points.mean(axis=1, keepdims=True)
    spreads = points.std(axis=1)
    gains = 1 / np.where(spreads > RESOLUTION, spreads, np.inf)
    axes = np.linalg.eigh(points @ points.T * np.outer(gains, gains))[1].T[::-1]
    # An axis has no sign of its own. Uneven weights settle a tie between two channels.
    return axes * np.sign(axes @ np.linspace(2, 1, len(axes)))[:, None] * gains
