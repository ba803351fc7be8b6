"""Symbolic aggregate approximation."""

from string import ascii_letters

import numpy as np
from scipy.special import ndtri

from aeon_ordinal._compile import inner, kernel
from aeon_ordinal._packed import Packed
from aeon_ordinal._shapelets.distance import FLAT

MAX_ALPHABET = 255
_FILL_GAP = 1e6  # a fill value is this many times the size of any reading
_LETTERS = np.array([*ascii_letters, *map(chr, range(0x100, 0x200))])


def window_means(series: Packed, window: int, normalise: bool = True) -> Packed:
    """Average consecutive windows. A flat series, z-normalised, is all NaN."""
    lengths = -(-series.lengths // window)
    out = np.empty(lengths.sum() * series.n_channels)
    _window_means(series.values, series.offsets, int(window), normalise, out)
    return Packed.of(out, lengths, series.n_channels)


def gaussian_levels(probabilities: np.ndarray, n_channels: int) -> np.ndarray:
    """Return the standard normal's quantiles, once for each channel."""
    return np.tile(ndtri(probabilities), (n_channels, 1))


def observed_levels(probabilities: np.ndarray, means: Packed) -> np.ndarray:
    """Return the quantiles of each channel's window means."""
    channels = (means.channel(c).values for c in range(means.n_channels))
    return np.array(
        [
            np.quantile(np.sort(np.where(np.isnan(x), 0, x)), probabilities)
            for x in channels
        ]
    )


def symbolise(means: Packed, breakpoints: np.ndarray) -> Packed:
    """Count the breakpoints at or below each mean. NaN gets the middle symbol."""
    out = np.zeros(len(means.values), np.uint8)
    _symbolise(means.values, means.offsets, np.array(breakpoints, order="C"), out)
    return Packed.of(out, means.lengths, means.n_channels)


def spell(symbols: np.ndarray) -> str:
    """Write symbols as letters, from ``a``."""
    return _LETTERS[symbols].tobytes().decode("utf-32")


@kernel
def _window_means(
    values: np.ndarray,
    offsets: np.ndarray,
    window: int,
    normalise: bool,
    out: np.ndarray,
) -> None:
    filled = 0
    for row in range(len(offsets) - 1):
        x = values[offsets[row] : offsets[row + 1]]
        readings = _without_fill_values(x)
        m, n, anchor = len(x), len(readings), readings[0]
        centre, gain = -anchor, 1.0
        if normalise:
            centre = variance = 0.0
            for t in range(n):
                centre += readings[t] - anchor
            centre /= n
            for t in range(n):
                variance += (readings[t] - anchor - centre) ** 2
            flat = variance <= n * (FLAT * anchor) ** 2
            gain = np.nan if flat else np.sqrt(n / variance)
        for start in range(0, m, window):
            size, rise = min(window, m - start), 0.0
            for t in range(size):
                rise += x[np.uint64(start + t)] - anchor
            out[np.uint64(filled)] = (rise / size - centre) * gain
            filled += 1


@inner
def _without_fill_values(x: np.ndarray) -> np.ndarray:
    """Drop a minority of values that dwarf all the others."""
    top = 0.0
    for value in x:
        top = max(top, abs(value))
    cut, below, count = top / _FILL_GAP**0.5, 0.0, 0
    for value in x:
        below = max(below, abs(value) if abs(value) < cut else 0.0)
        count += abs(value) < cut
    if not (0 < below < top / _FILL_GAP and 2 * count > len(x)):
        return x
    return x[np.abs(x) < cut]


@kernel
def _symbolise(
    means: np.ndarray, offsets: np.ndarray, breakpoints: np.ndarray, out: np.ndarray
) -> None:
    n_channels, n_cuts = breakpoints.shape
    for row in range(len(offsets) - 1):
        x = means[offsets[row] : offsets[row + 1]]
        symbols = out[offsets[row] : offsets[row + 1]]
        flat = np.isnan(x[0])
        for k in range(n_cuts):
            cut = breakpoints[row % n_channels, k]
            below_middle = flat and k < (n_cuts + 1) // 2
            for t in range(len(x)):
                symbols[t] += (x[t] >= cut) | below_middle
