"""Statistics of spans of time: the whole series, its halves, its quarters, and so on.

Spans are shares of a case's own length. They are read from the series, its moving
means and its slopes. The quantiles of dyadic spans follow Dempster, Schmidt and Webb,
"QUANT: a minimalist interval method for time series classification", 2024.
"""

import numpy as np

from aeon_ordinal._features.signals import derive
from aeon_ordinal._packed import Packed

_QUANTILES = 9


def plan(series: Packed) -> dict[str, np.ndarray]:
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
    grid = min(series.lengths.max(), 4 * typical)
    return {"signals": np.array(signals), "grid": np.array(grid)}


def describe(plan: dict[str, np.ndarray], series: Packed) -> np.ndarray:
    grid = int(plan["grid"])
    # Cases of other lengths are read at the nearest point.
    points = np.diff(series.offsets)[:, None] * (2 * np.arange(grid) + 1) // (2 * grid)
    points += series.offsets[:-1, None]
    columns = [series.lengths[:, None].astype(np.float32)]
    for order, width, depth in plan["signals"]:
        rows = derive(series, order, width).values.astype(np.float32)[points]
        for parts in 2 ** np.arange(min(depth, max(1, grid.bit_length() - 1))):
            size = -(-grid // parts)
            starts = np.linspace(0, grid - size, 2 * parts - 1).round().astype(int)
            windows = np.lib.stride_tricks.sliding_window_view(rows, size, axis=1)
            found = _statistics(np.ascontiguousarray(windows[:, starts]))
            columns += [column.reshape(series.n_cases, -1) for column in found]
    return np.hstack(columns)


def _statistics(windows: np.ndarray) -> list[np.ndarray]:
    """Give the mean; and from four points up, the spread, the slope and quantiles."""
    size = windows.shape[2]
    mean = np.einsum("rwt->rw", windows)[:, :, None] / size
    if size < 4:
        return [mean]
    windows -= mean
    spread = np.sqrt(np.einsum("rwt,rwt->rw", windows, windows) / size)
    ramp = np.linspace(-1, 1, size, dtype=np.float32) / size
    slope = np.einsum("rwt,t->rw", windows, ramp)
    windows.sort()
    picks = np.linspace(0, size - 1, min(_QUANTILES, 1 + size // 4 * 2)).round()
    quantiles = windows[:, :, picks.astype(int)]
    quantiles[:, :, ::2] += mean  # the others stay relative to the mean
    return [mean, spread, slope, quantiles]
