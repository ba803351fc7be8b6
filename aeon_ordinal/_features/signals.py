"""Series derived from a series. Each keeps its length, so times stay comparable."""

import numpy as np

from aeon_ordinal._compile import kernel
from aeon_ordinal._packed import Packed

RESOLUTION = 1e-5  # in standard units, float32 features that differ by less are equal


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
    sizes = np.diff(series.offsets)
    level, unit = (np.tile(row, series.n_cases).repeat(sizes) for row in units)
    # The bound keeps a wild value at prediction time within float32.
    values = ((series.values - level) / unit).clip(-1e15, 1e15)
    return Packed.of(values, series.lengths, series.n_channels)


def derive(series: Packed, order: int, width: int) -> Packed:
    """Take moving means of ``width`` points (order 0), or slopes over ``width`` steps.

    Order 2 is the slope of the slope. Windows are centred, and stay inside a series.
    """
    if (order, width) == (0, 1):
        return series
    for _ in range(max(1, order)):
        out = np.empty(len(series.values))
        _slide(series.values, series.offsets, bool(order), int(width), out)
        series = Packed.of(out, series.lengths, series.n_channels)
    return series


def name_signal(order: int, width: int) -> str:
    return ("smoothed " if width > 1 else "") + (
        "values",
        "slope",
        "second derivative",
    )[order]


@kernel
def _slide(
    values: np.ndarray, offsets: np.ndarray, slope: bool, width: int, out: np.ndarray
) -> None:
    for row in range(len(offsets) - 1):
        first, last = offsets[row], offsets[row + 1]
        size = min(width + slope, last - first)
        start, running = first, 0.0
        for t in range(first, first + size):
            running += values[t]
        for t in range(first, last):
            if start < t - size // 2 and start + size < last:
                running += values[start + size] - values[start]
                start += 1
                if abs(values[start - 1]) > 1e6 * abs(running) and not slope:
                    running = values[start : start + size].sum()  # a huge value left
            if slope:
                out[t] = (values[start + size - 1] - values[start]) / max(1, size - 1)
            else:
                out[t] = running / size
