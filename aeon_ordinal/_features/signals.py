"""Series derived from a series. Each keeps its length, so times stay comparable."""

import numpy as np

from aeon_ordinal._compile import kernel
from aeon_ordinal._packed import Packed

RESOLUTION = 1e-5  # in standard units, float32 features that differ by less are equal
_FEWEST_POINTS = 256  # that are left of a long series
_STRIDE_CASES, _LOST = 64, 0.003


def find_units(series: Packed) -> np.ndarray:
    """Return a typical level and a typical range for each channel, by medians."""
    low = np.minimum.reduceat(series.values, series.offsets[:-1])
    high = np.maximum.reduceat(series.values, series.offsets[:-1])
    levels = ((low + high) / 2).reshape(series.n_cases, -1).T
    ranges = (high - low).reshape(series.n_cases, -1).T
    units = []
    for level, extent in zip(levels, ranges, strict=True):
        moving = extent[extent > 1e-14 * np.abs(level)]
        unit = np.median(moving) if len(moving) else np.ptp(level) or 1.0
        units.append((np.median(level), unit))
    return np.array(units).T


def to_units(series: Packed, units: np.ndarray) -> Packed:
    """Free each channel from its offset and its unit of measurement."""
    out = np.empty(len(series.values))
    _standardise(series.values, series.offsets, np.ascontiguousarray(units), out)
    return series.like(out)


def derive(series: Packed, order: int, width: int) -> Packed:
    """Take moving means of ``width`` points (order 0), or slopes over ``width`` steps.

    Order 2 is the slope of the slope. Windows are centred, and stay inside a series.
    """
    if (order, width) == (0, 1):
        return series
    for _ in range(max(1, order)):
        out = np.empty(len(series.values))
        _slide(series.values, series.offsets, bool(order), int(width), out)
        series = series.like(out)
    return series


def find_stride(series: Packed) -> int:
    """Return how many neighbouring readings of a long, smooth series say the same.

    Their means must keep nearly all of the variance, in every channel.
    """
    stride, length = (
        int(np.median(series.lengths)) // _FEWEST_POINTS,
        series.lengths.min(),
    )
    if stride < 2 or length < stride:
        return 1
    cases = np.random.default_rng(0).permutation(series.n_cases)[:_STRIDE_CASES]
    firsts = series.starts(cases[:, None], np.arange(series.n_channels))
    values = series.values[firsts[..., None] + np.arange(length)]
    variance = values.var(axis=2)
    while stride > 1:
        runs = values[..., : length // stride * stride].reshape(
            *firsts.shape, -1, stride
        )
        if (runs.var(axis=3).mean(axis=2) <= _LOST * variance).all():
            break
        stride //= 2
    return stride


def name_signal(order: int, width: int) -> str:
    return ("smoothed " if width > 1 else "") + (
        "values",
        "slope",
        "second derivative",
    )[order]


@kernel
def _standardise(
    values: np.ndarray, offsets: np.ndarray, units: np.ndarray, out: np.ndarray
) -> None:
    for row in range(len(offsets) - 1):
        level, unit = units[0, row % units.shape[1]], units[1, row % units.shape[1]]
        for t in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            # The bound keeps a wild value at prediction time within float32.
            out[t] = min(max((values[t] - level) / unit, -1e15), 1e15)


@kernel
def _slide(
    values: np.ndarray, offsets: np.ndarray, slope: bool, width: int, out: np.ndarray
) -> None:
    for row in range(len(offsets) - 1):
        first, length = offsets[row], offsets[row + 1] - offsets[row]
        size = min(width + slope, length)
        # Each whole window goes to its middle, and the ends take the nearest of those.
        start, middle, n_windows = (
            np.uint64(first),
            first + size // 2,
            length - size + 1,
        )
        at, far = np.uint64(middle), np.uint64(first + size - 1)
        if slope:
            gain = 1 / max(1, size - 1)
            for t in range(np.uint64(n_windows)):
                out[at + t] = (values[far + t] - values[start + t]) * gain
        else:
            running, left = 0.0, np.inf
            for t in range(np.uint64(n_windows)):
                running += values[far + t] - left
                if not abs(left) <= 1e6 * abs(running) < np.inf:  # a huge value left
                    running = 0.0
                    for j in range(np.uint64(size)):
                        running += values[start + t + j]
                out[at + t], left = running * (1 / size), values[start + t]
        for i in range(first, middle):
            out[i] = out[middle]
        for i in range(middle + n_windows, first + length):
            out[i] = out[middle + n_windows - 1]
