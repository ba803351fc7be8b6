"""Fuzzy-rough selection of the channels of series."""

from collections.abc import Hashable

import numpy as np
from aeon.transformations.collection.channel_selection.base import BaseChannelSelector

from aeon_ordinal._fuzzy_rough.channels import N_LAGS, ChannelReduct, describe
from aeon_ordinal._fuzzy_rough.reduct import Reduct
from aeon_ordinal._params import check_count
from aeon_ordinal._series import pack
from aeon_ordinal._sourced import KeepsSource
from aeon_ordinal._typing import Collection, Hierarchy, Labels, Params, SeriesLike, Tags
from aeon_ordinal.transformations._fuzzy_rough_base import BaseFuzzyRough


class FuzzyRoughChannelSelector(KeepsSource, BaseFuzzyRough, BaseChannelSelector):
    """Select the channels that keep each case apart from the classes it is not in.

    This is :class:`FuzzyRoughSelector` with whole channels as its features. A channel
    is described by the level and spread of a few segments, its changes over five lags,
    and its extremes. Each of those is scaled to [0, 1], and weighted by how much of
    its variance the classes explain, so that a channel of noise sets no cases apart.

    Parameters
    ----------
    strategy, hierarchy, sigma, epsilon, n_jobs, verbose
        As in :class:`FuzzyRoughSelector`.
    max_features : int, optional
        The most channels to select. At least one always is.
    n_segments : int, default=4
        The number of equal parts that a series is cut into, whatever its length.

    Attributes
    ----------
    channels_selected_ : list of int
        The channels that ``transform`` keeps, in rising order.
    selected_, gains_, steps_, dependency_, full_dependency_, sigma_, n_cases_seen_
        As in :class:`FuzzyRoughSelector`.

    Examples
    --------
    >>> X, y = np.zeros((6, 3, 20)), ["calm", "calm", "calm", "gust", "gust", "gust"]
    >>> X[3:, 1, ::2] = 1
    >>> selector = FuzzyRoughChannelSelector().fit(X, y)
    >>> selector.channels_selected_, selector.transform(X).shape
    ([1], (6, 1, 20))
    """

    # aeon demands a 3D array from a channel selector whose tag allows unequal lengths.
    _tags: Tags = {
        "capability:unequal_length": False,
        "removes_missing_values": True,
    }
    _core = ChannelReduct

    def __init__(
        self,
        strategy: str = "inclusive",
        hierarchy: Hierarchy = None,
        sigma: float | str = "auto",
        epsilon: float = 0.01,
        max_features: int | None = None,
        n_segments: int = 4,
        n_jobs: int = 1,
        verbose: bool = False,
    ) -> None:
        self.strategy = strategy
        self.hierarchy = hierarchy
        self.sigma = sigma
        self.epsilon = epsilon
        self.max_features = max_features
        self.n_segments = n_segments
        self.n_jobs = n_jobs
        self.verbose = verbose
        super().__init__()

    def get_support(self, indices: bool = False) -> np.ndarray:
        """A mask of the selected channels, or with ``indices`` their numbers."""
        selected = np.sort(self.selected_)
        mask = np.isin(np.arange(self.metadata_["n_channels"]), selected)
        return selected if indices else mask

    def _describe(self, X: Collection) -> np.ndarray:
        if not self.is_fitted:
            self._n_lags = N_LAGS
        n_segments = check_count(self.n_segments, "n_segments", most=1000)
        table = describe(pack(X), n_segments, self._n_lags)
        if self.is_fitted and table.shape[1] != self._reduct().cases.shape[1]:
            raise ValueError("n_segments has changed since the first batch. Call fit.")
        return table

    def _keep(self, classes: list[Hashable], reduct: Reduct) -> None:
        super()._keep(classes, reduct)
        self.channels_selected_ = sorted(reduct.selected)

    def _transform(self, X: Collection, y: Labels | None = None) -> SeriesLike:
        if isinstance(X, np.ndarray):
            return X[:, self.channels_selected_]
        kept = pack([case[self.channels_selected_] for case in X]).unpack()
        return self._label_like(X, kept, self.channels_selected_)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> list[Params]:
        return [{}, {"sigma": 0.2, "max_features": 1, "n_segments": 2}]
