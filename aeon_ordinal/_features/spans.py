"""Statistics of spans of time: the whole series, its halves, its quarters, and so on.

Spans are shares of a case's own length. They are read from the series, its moving
means and its slopes. The quantiles of dyadic spans follow Dempster, Schmidt and Webb,
"QUANT: a minimalist interval method for time series classification", 2024.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from aeon_ordinal._features.signals import derive, name_signal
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
        for starts, size in _spans(grid, depth):
            windows = sliding_window_view(rows, size, axis=1)[:, starts]
            found = _statistics(np.ascontiguousarray(windows)).values()
            columns += [column.reshape(series.n_cases, -1) for column in found]
    return np.hstack(columns)


def label(plan: dict[str, np.ndarray], n_channels: int) -> pd.DataFrame:
    """Give each column's span, as shares of a case's length, and its statistic."""
    grid = int(plan["grid"])
    rows = [(-1, 0.0, 1.0, "length")]
    for order, width, depth in plan["signals"]:
        for starts, size in _spans(grid, depth):
            for name, column in _statistics(np.zeros((1, 1, size))).items():
                feature = f"{name} of the {name_signal(order, width)}"
                rows += [
                    (channel, start / grid, (start + size) / grid, feature)
                    for channel, start in product(range(n_channels), starts)
                    for _ in range(column.size)
                ]
    return pd.DataFrame(rows, columns=["channel", "opens", "closes", "feature"])


def _spans(grid: int, depth: int) -> Iterator[tuple[np.ndarray, int]]:
    """Yield the starts and the size of spans that overlap by half."""
    for parts in 2 ** np.arange(min(depth, max(1, grid.bit_length() - 1))):
        size = -(-grid // int(parts))
        yield np.linspace(0, grid - size, 2 * parts - 1).round().astype(int), size


def _statistics(windows: np.ndarray) -> dict[str, np.ndarray]:
    """Give the mean; and from four points up, the spread, the trend and quantiles."""
    size = windows.shape[2]
    mean = np.einsum("rwt->rw", windows)[:, :, None] / size
    if size < 4:
        return {"mean": mean}
    windows -= mean
    spread = np.sqrt(np.einsum("rwt,rwt->rw", windows, windows) / size)
    ramp = np.linspace(-1, 1, size, dtype=np.float32) / size
    trend = np.einsum("rwt,t->rw", windows, ramp)
    windows.sort()
    picks = np.linspace(0, size - 1, min(_QUANTILES, 1 + size // 4 * 2)).round()
    quantiles = windows[:, :, picks.astype(int)]
    quantiles[:, :, ::2] += mean  # the others stay relative to the mean
    return {"mean": mean, "spread": spread, "trend": trend, "quantiles": quantiles}
