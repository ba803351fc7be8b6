"""Features of the power spectrum."""

from itertools import pairwise, product

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from aeon_ordinal._compile import kernel
from aeon_ordinal._features.signals import RESOLUTION, find_units, to_units
from aeon_ordinal._series import pack
from aeon_ordinal._typing import Collection
from aeon_ordinal.transformations._features import BaseFeatures

_LONGEST_SEGMENT = 4096
_MOST_BANDS, _BANDS_IN_ALL = 128, 1000  # at the finest, for a channel and for all
_SUMMARIES = (
    "power",
    "peak frequency",
    "peak frequency of the slope",
    "mean frequency",
    "mean frequency of the peaks",
    "spectral entropy",
)


class SpectrumFeatures(BaseFeatures):
    """Describe a series by its power at each frequency.

    Each band of frequencies gives its log power, absolute and relative to the whole.
    The peak, the mean, the entropy and quantiles of the spectrum follow, and then
    autocorrelations. All are taken from each channel, from its envelope, and from the
    sum of the channels' spectra. Frequencies are in cycles for each time step.

    Attributes
    ----------
    units_ : ndarray of shape (2, n_channels)
        The level and the range by which each channel is standardised.
    n_fft_ : int
        The length of the transform. A shorter case is padded, and a longer one gives
        the mean of its segments' spectra.
    bands_ : ndarray of shape (n_bands, 2)
        The first frequency bin of each band, and the bin after its last.
    quantiles_, lags_ : ndarray
        The fractions of the power whose frequencies are given, and the lags.

    Examples
    --------
    >>> X = np.sin(2 * np.pi * np.arange(64) * [[[0.125]], [[0.25]]])
    >>> spectrum = SpectrumFeatures().fit(X)
    >>> peak = spectrum.describe_features()["measure"] == "peak frequency"
    >>> spectrum.transform(X)[:, peak].ravel().tolist()
    [0.125, 0.25]
    """

    family = "spectrum"
    resolution = RESOLUTION

    def describe_features(self) -> pd.DataFrame:
        self._check_is_fitted()
        edges = ((self.bands_ - 0.5) / self.n_fft_).clip(0, 0.5)
        bands = [
            f"power at {low:.3g} to {high:.3g} cycles a step" for low, high in edges
        ]
        measures = [
            *bands,
            *(f"relative {band}" for band in bands),
            *_SUMMARIES,
            *(
                f"frequency below which {q:.0%} of the power lies"
                for q in self.quantiles_
            ),
            *(f"autocorrelation at lag {lag}" for lag in self.lags_),
        ]
        n_channels = self.units_.shape[1]
        channels = [*range(n_channels), -1] if n_channels > 1 else [0]
        rows = [
            (channel, 0.0, 1.0, measure + signal)
            for signal, channel, measure in product(
                ("", ", in the envelope"), channels, measures
            )
        ]
        table = pd.DataFrame(rows, columns=["channel", "start", "stop", "measure"])
        # The frequencies of an envelope are not the channel's own.
        limits = np.full((2, len(channels), len(measures), 2), np.nan)
        limits[0, :, : 2 * len(edges)] = np.tile(edges, (2, 1))
        table[["low", "high"]] = limits.reshape(-1, 2)
        is_total = table["measure"].isin(["power", "power, in the envelope"])
        is_drift = table["high"] < 2 / self.n_fft_  # at most one cycle in a case
        table.loc[is_drift, ["low", "high"]] = np.nan
        kinds = [is_total, is_drift], ["variability", "trend"], "frequency band"
        return table.assign(kind=np.select(*kinds))

    def _fit(self, X: Collection, y: object = None) -> None:
        series = pack(X)
        typical = int(np.median(series.lengths))
        longest = min(series.lengths.max(), 2 * typical, _LONGEST_SEGMENT)
        self.units_ = find_units(series)
        self.n_fft_ = 2 * fft.next_fast_len(int(longest + 1) // 2, real=True)
        n_bins = self.n_fft_ // 2 + 1
        finest = min(_MOST_BANDS, max(8, _BANDS_IN_ALL // (series.n_channels + 1)))
        bands = set()
        for count in 2 ** np.arange(1, np.log2(min(finest, 1.5 * n_bins)) + 1e-9):
            bands |= set(pairwise(_whole(np.linspace(0, n_bins, int(count) + 1))))
        widening = [0, *_whole(np.geomspace(1, n_bins, 24))]
        bands |= {*pairwise(widening), *zip(widening, widening[2:], strict=False)}
        self.bands_ = np.array(sorted(bands))
        self.quantiles_ = np.array([0.1, 0.25, 0.5, 0.75, 0.9])
        self.lags_ = _whole(np.geomspace(1, self.n_fft_ // 2, 20))

    def _transform(self, X: Collection, y: object = None) -> np.ndarray:
        series = to_units(pack(X), self.units_)
        shape = series.n_cases, 2, series.n_channels, self.n_fft_ // 2 + 1
        power = np.empty(shape, np.float32)
        for cases, values in series.by_length():
            gaps = values - values.mean(axis=2, keepdims=True)
            power[cases, 0] = self._power(gaps)
            envelope = np.abs(gaps)
            power[cases, 1] = self._power(envelope - envelope.mean(2, keepdims=True))
        if series.n_channels > 1:
            power = np.concatenate([power, power.sum(axis=2, keepdims=True)], axis=2)
        return self._summarise(power.reshape(-1, shape[-1])).reshape(len(X), -1)

    def _power(self, gaps: np.ndarray) -> np.ndarray:
        """Average the spectra of tapered segments that cover the series."""
        length = gaps.shape[2]
        size = min(length, self.n_fft_)
        starts = _whole(np.linspace(0, length - size, -(-length // size)))
        # The bound keeps a wild value's power within float32.
        segments = gaps.astype(np.float32).clip(-1e9, 1e9)[:, :, None]
        if size < length:
            segments = sliding_window_view(segments[:, :, 0], size, 2)[:, :, starts]
        taper = np.sin(np.pi * (np.arange(size, dtype=np.float32) + 0.5) / size)
        waves = fft.rfft(segments * taper, self.n_fft_)
        return (waves.real**2 + waves.imag**2).sum(axis=2) / (size * len(starts)) + 1e-9

    def _summarise(self, power: np.ndarray) -> np.ndarray:
        n_bands, n_lags = len(self.bands_), len(self.lags_)
        width = 2 * n_bands + len(_SUMMARIES) + len(self.quantiles_) + n_lags
        table, density = np.empty((len(power), width), np.float32), np.empty_like(power)
        _summarise(power, self.bands_, self.quantiles_, density, table)
        logs, relative, rest = np.split(table, [n_bands, 2 * n_bands], axis=1)
        np.log(logs, out=logs)
        np.log(rest[:, 0], out=rest[:, 0])
        np.subtract(logs, rest[:, :1], out=relative)
        rest[:, 5] = -np.einsum("rf,rf->r", density, np.log(density + 1e-30))
        correlations = fft.irfft(density, self.n_fft_)[:, self.lags_]
        rest[:, -n_lags:] = correlations * (self.n_fft_ / 2)
        return table


@kernel
def _summarise(
    power: np.ndarray,
    bands: np.ndarray,
    quantiles: np.ndarray,
    density: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill in the densities, and the columns that need no log and no transform."""
    n_bins, at = power.shape[1], 2 * len(bands)
    running, step = np.zeros(n_bins + 1), 0.5 / (n_bins - 1)
    for row in range(len(power)):
        peak = slope_peak = 0
        total = highest = steepest = moment = squares = square_moment = 0.0
        for f in range(n_bins):
            value = np.float64(power[row, f])
            running[f + 1] = total = total + value
            peak, highest = f if value > highest else peak, max(highest, value)
            slope = value * f * f
            slope_peak, steepest = (
                f if slope > steepest else slope_peak,
                max(steepest, slope),
            )
            moment, squares = moment + value * f, squares + value * value
            square_moment += value * value * f
        for f in range(n_bins):
            density[row, f] = power[row, f] * (1 / total)
        for band in range(len(bands)):
            low, high = np.uint64(bands[band, 0]), np.uint64(bands[band, 1])
            out[row, band] = running[high] - running[low] + 1e-9
        means = moment / total, square_moment / squares
        out[row, at] = total
        for j, place in enumerate((1.0 * peak, 1.0 * slope_peak, means[0], means[1])):
            out[row, at + 1 + j] = place * step
        for q in range(len(quantiles)):
            n_below = 0
            for f in range(n_bins):
                n_below += running[f + 1] < quantiles[q] * total
            out[row, at + 6 + q] = n_below * step


def _whole(values: np.ndarray) -> np.ndarray:
    return np.unique(values.round().astype(int))
