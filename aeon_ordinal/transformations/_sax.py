"""Symbolic aggregate approximation."""

import numpy as np
from aeon.transformations.collection import BaseCollectionTransformer
from numpy.typing import ArrayLike

from aeon_ordinal._labelled import is_labelled
from aeon_ordinal._packed import Packed
from aeon_ordinal._params import check_choice, check_count
from aeon_ordinal._series import clean, pack
from aeon_ordinal._shapelets import sax
from aeon_ordinal._sourced import KeepsSource
from aeon_ordinal._typing import Collection, Labels, Params, SeriesLike


class SAX(KeepsSource, BaseCollectionTransformer):
    """Turn each series into a shorter series of symbols, 0 to ``alphabet_size - 1``.

    Each channel of each case is z-normalised and averaged over consecutive windows,
    and each mean is replaced by the number of its bin. A flat series gets the middle
    symbol, ``alphabet_size // 2``. Fill values, which are over a million times the size
    of all the other values, are left out of the mean and the standard deviation.

    Parameters
    ----------
    window : int, default=1
        Time points for each symbol. The last window may be shorter.
    alphabet_size : int, default=10
        The number of symbols, from 2 to 255.
    breakpoints : {"gaussian", "quantile"}, default="gaussian"
        Make the bins equally likely under a standard normal, or equally full in each
        channel of the training data.

    Attributes
    ----------
    breakpoints_ : ndarray of shape (n_channels, alphabet_size - 1)
        The bins' edges. A mean on an edge goes to the upper bin.
    centres_ : ndarray of shape (n_channels, alphabet_size)
        The bins' medians.

    References
    ----------
    Lin, Keogh, Wei and Lonardi, "Experiencing SAX: a novel symbolic representation of
    time series", Data Mining and Knowledge Discovery 15, 2007.

    Examples
    --------
    >>> X = np.array([[[0, 1, 2, 3, 4, 5, 6, 7]]])
    >>> sax = SAX(window=2, alphabet_size=4).fit(X)
    >>> sax.transform(X)
    array([[[0, 1, 2, 3]]], dtype=int32)
    >>> sax.words(X)
    [['abcd']]
    """

    _tags = {"algorithm_type": "dictionary", "removes_missing_values": True}

    def __init__(
        self, window: int = 1, alphabet_size: int = 10, breakpoints: str = "gaussian"
    ) -> None:
        self.window = window
        self.alphabet_size = alphabet_size
        self.breakpoints = breakpoints
        super().__init__()

    def words(self, X: SeriesLike) -> list[list[str]]:
        """Return the word of each channel of each case, with ``a`` for symbol 0."""
        symbols = self._symbolise(clean(self, X)).unpack(np.int32)
        return [[sax.spell(row) for row in case] for case in symbols]

    def reconstruct(
        self, Xt: SeriesLike, length: ArrayLike | None = None
    ) -> Collection:
        """Draw z-normalised series from symbols, each as its bin's median.

        ``length`` gives the original length, for all cases or for each. Without it,
        every last window is taken to be full.
        """
        cases = [self._check_symbols(case) for case in Xt]
        lengths = np.broadcast_to(np.array(length, object), len(cases))
        series = [
            np.take_along_axis(self.centres_, case, 1).repeat(self._widths(case, n), 1)
            for case, n in zip(cases, lengths, strict=True)
        ]
        return np.array(series) if len({x.shape for x in series}) == 1 else series

    def mindist(self, a: ArrayLike, b: ArrayLike, length: int | None = None) -> float:
        """Bound from below the Euclidean distance of two z-normalised cases.

        ``a`` and ``b`` are their symbols, and ``length`` is their length in time
        points. Without it, the last window counts as one point, so the bound holds.
        """
        a, b = self._check_symbols(a), self._check_symbols(b)
        if a.shape != b.shape:
            raise ValueError(
                f"MINDIST needs equal shapes; got {a.shape} and {b.shape}."
            )
        edges = np.pad(self.breakpoints_, ((0, 0), (1, 1)), constant_values=np.inf)
        edges[:, 0] = -np.inf
        low, high = edges[:, :-1].copy(), edges[:, 1:].copy()
        # A flat series lies at 0, which quantile breakpoints may put in another bin.
        middle = self.alphabet_size // 2
        low[:, middle] = np.minimum(low[:, middle], 0)
        high[:, middle] = np.maximum(high[:, middle], 0)
        rows = np.arange(len(a))[:, None]
        gaps = np.maximum(low[rows, a] - high[rows, b], low[rows, b] - high[rows, a])
        least = (a.shape[1] - 1) * self.window + 1
        widths = self._widths(a, least if length is None else length)
        return float(np.sqrt((widths * np.maximum(gaps, 0) ** 2).sum()))

    def _fit(self, X: Collection, y: Labels | None = None) -> None:
        check_count(self.window, "window")
        size = check_count(self.alphabet_size, "alphabet_size", 2, sax.MAX_ALPHABET)
        check_choice(self.breakpoints, "breakpoints", ("gaussian", "quantile"))
        probabilities = np.arange(1, 2 * size) / (2 * size)
        if self.breakpoints == "gaussian":
            levels = sax.gaussian_levels(probabilities, len(X[0]))
        else:
            levels = sax.observed_levels(
                probabilities, sax.window_means(pack(X), self.window)
            )
        self.centres_, self.breakpoints_ = levels[:, ::2].copy(), levels[:, 1::2].copy()

    def _transform(self, X: Collection, y: Labels | None = None) -> SeriesLike:
        symbols = self._symbolise(X).unpack(np.int32)
        return self._label_like(X, symbols, slice(None), self.window)

    def _symbolise(self, X: Collection) -> Packed:
        return sax.symbolise(sax.window_means(pack(X), self.window), self.breakpoints_)

    def _check_symbols(self, case: ArrayLike) -> np.ndarray:
        self._check_is_fitted()
        symbols = np.atleast_2d(case)
        if is_labelled(case):  # it may be padded
            symbols = symbols[:, ~np.isnan(symbols).all(axis=0)]
        if (
            symbols.shape[:-1] != self.centres_.shape[:1]
            or not np.isin(symbols, range(self.alphabet_size)).all()
        ):
            raise ValueError(
                f"A case must be a ({len(self.centres_)}, n_windows) array of symbols "
                f"from 0 to {self.alphabet_size - 1}, as transform returns."
            )
        return symbols.astype(np.intp)

    def _widths(self, symbols: np.ndarray, length: int | None) -> np.ndarray:
        widths = np.full(symbols.shape[1], self.window)
        if length is not None:
            if -(-length // self.window) != len(widths):
                raise ValueError(
                    f"length={length} does not make {len(widths)} windows of "
                    f"{self.window} points."
                )
            widths[-1] -= widths.sum() - length
        return widths

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> list[Params]:
        return [{}, {"window": 3, "breakpoints": "quantile"}]
