"""Features of how channels move together."""

from itertools import combinations, combinations_with_replacement, product

import numpy as np
import pandas as pd

from aeon_ordinal._features.signals import RESOLUTION, derive, find_units, to_units
from aeon_ordinal._series import pack
from aeon_ordinal._typing import Collection
from aeon_ordinal.transformations._features import BaseFeatures

_LARGEST_SET = 32  # pairs grow with the square of the channels


class ChannelPairFeatures(BaseFeatures):
    """Describe a series by the correlations between its channels.

    Each pair of channels gives its correlation, also at a few lags, and its entry in
    the matrix logarithm of the covariance. The covariance's log eigenvalues follow. All
    are taken from the values and from their slopes.

    Attributes
    ----------
    units_ : ndarray of shape (2, n_channels)
        The level and the range by which each channel is standardised.
    sets_ : list of ndarray
        The channels that are paired with each other: up to 32 neighbours in a set.
    lags_ : list of int
        The time steps by which one channel of a pair is delayed.

    Examples
    --------
    >>> X = np.array([[[1.0, 2, 4, 3], [8, 6, 2, 4]]])
    >>> pairs = ChannelPairFeatures().fit(X)
    >>> pairs.get_feature_names_out()[0], round(float(pairs.transform(X)[0, 0]), 3)
    ('channel_pairs0: correlation of the values with channel 1', -1.0)
    """

    family = "channel_pairs"
    resolution = RESOLUTION
    min_channels = 2

    def describe_features(self) -> pd.DataFrame:
        """Describe each column, and give a pair's second channel as ``partner``."""
        self._check_is_fitted()
        rows: list[tuple] = []
        for signal, own in product(("values", "slopes"), self.sets_):
            kinds = {f"correlation of the {signal}": list(combinations(own, 2))}
            for lag in self.lags_:
                kinds[f"lag-{lag} correlation of the {signal}"] = list(
                    product(own, own)
                )
            kinds[f"log covariance of the {signal}"] = list(
                combinations_with_replacement(own, 2)
            )
            for measure, pairs in kinds.items():
                rows += [(a, b, f"{measure} with channel {b}") for a, b in pairs]
            rows += [(-1, -1, f"variance of the {signal} along a main axis")] * len(own)
        table = pd.DataFrame(rows, columns=["channel", "partner", "measure"])
        alone = table["channel"] == table["partner"]
        lagged = table["measure"].str.startswith("lag")
        kind = np.select(
            [~alone, lagged], ["correlation", "frequency band"], "variability"
        )
        return table.assign(start=0.0, stop=1.0, kind=kind)

    def _fit(self, X: Collection, y: object = None) -> None:
        self.units_ = find_units(pack(X))
        channels = np.arange(len(X[0]))
        self.sets_ = np.array_split(channels, -(-len(channels) // _LARGEST_SET))
        self.lags_ = [1, 4]

    def _transform(self, X: Collection, y: object = None) -> np.ndarray:
        series = to_units(pack(X), self.units_)
        tables = []
        for order, own in product((0, 1), self.sets_):
            signal = derive(series, order, 1).by_length()
            cases, rows = zip(
                *((c, self._pair(x[:, own])) for c, x in signal), strict=True
            )
            tables.append(np.vstack(rows)[np.concatenate(cases).argsort()])
        return np.hstack(tables, dtype=np.float32)

    def _pair(self, values: np.ndarray) -> np.ndarray:
        n_cases, n_channels, length = values.shape
        gaps = np.ascontiguousarray(values) / np.sqrt(length)
        gaps -= gaps.mean(axis=2, keepdims=True)
        covariance = gaps @ gaps.mT
        spreads = np.sqrt(covariance.diagonal(0, 1, 2))[:, :, None] + RESOLUTION
        scales = spreads * spreads.mT
        lagged = [
            gaps[:, :, lag:] @ gaps[:, :, :-lag].mT / scales for lag in self.lags_
        ]
        variances, axes = np.linalg.eigh(covariance)
        floor = 1e-4 * variances.mean(axis=1, keepdims=True) + RESOLUTION**2
        logs = np.log(variances.clip(0) + floor)
        return np.hstack(
            [
                (covariance / scales)[:, *np.triu_indices(n_channels, 1)],
                *(matrix.reshape(n_cases, -1) for matrix in lagged),
                ((axes * logs[:, None]) @ axes.mT)[:, *np.triu_indices(n_channels)],
                logs,
            ]
        )
