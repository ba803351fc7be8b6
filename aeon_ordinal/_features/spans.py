"""Statistics of spans of time, computed for 16 cases at once."""

import numpy as np

from aeon_ordinal._compile import inner, kernel
from aeon_ordinal._features.signals import derive, find_units, to_units
from aeon_ordinal._lanes import WIDTH, full, if_less, load, root, store
from aeon_ordinal._packed import Packed

MOMENTS = ("mean", "spread", "trend")


def dyadic_spans(
    grid: int, depth: int, n_channels: int, most_quantiles: int
) -> np.ndarray:
    """List each channel's whole, its overlapping halves, its quarters and so on."""
    spans = []
    for level in range(min(depth, max(1, grid.bit_length() - 1))):
        size = -(-grid // 2**level)
        n_quantiles = min(most_quantiles, 1 + size // 4 * 2) if size >= 4 else 0
        starts = np.linspace(0, grid - size, 2 * 2**level - 1).round().astype(int)
        spans += [(start, size, n_quantiles) for start in starts]
    channels = np.arange(n_channels).repeat(len(spans))
    return np.column_stack([channels, np.tile(spans, (n_channels, 1))])


def count_columns(n_quantiles: np.ndarray) -> np.ndarray:
    """A span has its moments and quantiles or, if it has no quantiles, only a mean."""
    return np.where(n_quantiles > 0, len(MOMENTS) + n_quantiles, 1)


def span_statistics(series: Packed, grid: int, spans: np.ndarray) -> np.ndarray:
    """Return a (case, column) table for rows of channel, start, size and quantiles.

    Each case is first read at ``grid`` evenly spaced points. Every other quantile is
    given relative to the mean.
    """
    out = np.empty((series.n_cases, count_columns(spans[:, 3]).sum()), np.float32)
    points, ordered = np.empty((2, grid * WIDTH), np.float32)
    block = np.empty((out.shape[1], WIDTH), np.float32)
    _span_statistics(series, np.ascontiguousarray(spans), points, ordered, block, out)
    return out


def sketch(series: Packed) -> np.ndarray:
    """Return a small table in which series that are alike have rows that are alike."""
    series, grid = to_units(series, find_units(series)), int(series.lengths.max())
    tables = []
    for order, depth in (0, 3), (1, 1):
        spans = dyadic_spans(grid, depth, series.n_channels, 3)
        tables.append(span_statistics(derive(series, order, 1), grid, spans))
    return np.hstack(tables)


@kernel
def _span_statistics(
    series: Packed,
    spans: np.ndarray,
    points: np.ndarray,
    ordered: np.ndarray,
    found: np.ndarray,
    out: np.ndarray,
) -> None:
    values, offsets, n_channels = series
    grid, last_case = len(points) // WIDTH, len(out) - 1
    for block in range(last_case // WIDTH + 1):
        channel, at = -1, 0
        for span in range(len(spans)):
            start, size, n_quantiles = spans[span, 1], spans[span, 2], spans[span, 3]
            if spans[span, 0] != channel:
                channel = spans[span, 0]
                for lane in range(WIDTH):
                    row = min(block * WIDTH + lane, last_case) * n_channels + channel
                    first, length = offsets[row], offsets[row + 1] - offsets[row]
                    for t in range(grid):
                        near = (
                            t if length == grid else length * (2 * t + 1) // (2 * grid)
                        )
                        points[np.uint64(t * WIDTH + lane)] = values[
                            np.uint64(first + near)
                        ]

            # Sums about the first point stay exact on a flat span.
            anchor, total = load(points, start * WIDTH), full(0)
            for t in range(start, start + size):
                total = total + (load(points, t * WIDTH) - anchor)
            mean = anchor + total / size
            store(found, at, mean)
            at += WIDTH
            if not n_quantiles:
                continue
            squares = trend = full(0)
            for t in range(size):
                gap = load(points, (start + t) * WIDTH) - mean
                squares, trend = squares + gap * gap, trend + gap * (2 * t + 1 - size)
                store(ordered, t * WIDTH, gap)
            store(found, at, root(squares / size))
            store(found, at + WIDTH, trend / (size * (size - 1)))
            at += 2 * WIDTH
            _sort(ordered, size)
            for q in range(n_quantiles):
                place = int(np.rint(q * ((size - 1) / (n_quantiles - 1))))
                store(found, at, load(ordered, place * WIDTH) + mean * (1 - q % 2))
                at += WIDTH
        for begin in range(0, len(found), 256):  # so that what is read stays in cache
            for lane in range(min(WIDTH, len(out) - block * WIDTH)):
                for j in range(
                    np.uint64(begin), np.uint64(min(begin + 256, len(found)))
                ):
                    out[block * WIDTH + lane, j] = found[j, lane]


@inner
def _sort(lanes: np.ndarray, size: int) -> None:
    """Sort each lane by Batcher's merge exchange, whose steps ignore the values."""
    top = 1
    while 2 * top < size:
        top *= 2
    bit = top
    while bit:
        merged, first, gap = 2 * top, 0, bit
        while merged > bit:
            i = first
            while i + gap < size:
                a, b = load(lanes, i * WIDTH), load(lanes, (i + gap) * WIDTH)
                store(lanes, i * WIDTH, if_less(a, b, a, b))
                store(lanes, (i + gap) * WIDTH, if_less(b, a, a, b))
                i = ((i | bit) + 1) & ~bit | first  # the next with the same bit
            merged //= 2
            first, gap = bit, merged - bit
        bit //= 2
