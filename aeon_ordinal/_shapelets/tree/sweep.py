"""Rough distances from shapelets of every length, at one multiply-add for each.

When a window grows, let its *surprise* be the new point's gap from the mean so far,
times ``sqrt(k / (k + 1))`` for ``k`` earlier points. The covariance of two windows is
the running sum of the products of their surprises. No term carries an offset, so in
float32 a correlation ``r`` of L points is good to about L roundings. The z-normalised
distance is ``sqrt(2 L (1 - r))``.

A *stem* is a place where shapelets start. Each lane follows one stem as it grows.
"""

from typing import NamedTuple, Self

import numpy as np

from aeon_ordinal._compile import kernel
from aeon_ordinal._lanes import (
    WIDTH,
    counting,
    full,
    if_less,
    least,
    load,
    narrow,
    repeat,
    root,
    store,
)
from aeon_ordinal._packed import Packed
from aeon_ordinal._shapelets.distance import FLAT
from aeon_ordinal._shapelets.tree.matching import extend
from aeon_ordinal._workers import Workers

_FAINTEST = 1e-32  # float32 cannot hold sums of squares that are much smaller
_RANGE_BITS = 48  # nor much larger than those of values this size
_GAP_BITS = 32  # beside a value this much larger, float32 sees another as 0


class Sweep(NamedTuple):
    """A node's series, scaled and lengthened so that every window can be read."""

    series: Packed
    lengths: np.ndarray
    shortest: int
    circular: bool

    @classmethod
    def of(cls, series: Packed, shortest: int, longest: int, circular: bool) -> Self:
        padded = extend(series, longest + WIDTH, circular)
        values, rows = _close_gaps(padded), padded.offsets[:-1]
        high, low = (f.reduceat(values, rows) for f in (np.maximum, np.minimum))
        # A power of two brings each range to one size with no rounding.
        powers = _RANGE_BITS - np.frexp(high - low)[1]
        values = np.ldexp(values, np.repeat(powers, np.diff(padded.offsets)))
        scaled = Packed.of(values, padded.lengths, series.n_channels)
        return cls(scaled, series.lengths, shortest, circular)

    def shortfalls(
        self,
        channel: int,
        cases: np.ndarray,
        starts: np.ndarray,
        rooms: np.ndarray,
        workers: Workers,
    ) -> np.ndarray:
        """Return the least ``1 - r``, indexed (case, block, length - shortest, lane).

        The arguments are (block, lane) stems. Entries past a stem's room, the most
        points that it can grow to, mean nothing.
        """
        reaches = rooms.max(axis=1)
        firsts = self.series.starts(cases, channel) + starts
        stems = self.series.values[firsts[:, None] + np.arange(reaches.max())[:, None]]
        n_cases, n_lengths = len(self.lengths), reaches.max() - self.shortest + 1
        out = np.empty((n_cases, len(stems), n_lengths, WIDTH), np.float32)
        own = np.empty((2, *stems.shape), np.float32)
        for block, reach in enumerate(reaches):
            _unfold(_frozen(stems[block].ravel()), 0, WIDTH, reach, *own[:, block])

        def run(part: range) -> None:
            scratch = np.empty((3, *stems.shape[1:]), np.float32)
            rows = self.series.starts(np.array(part), channel)
            _sweep(
                self.series.values, rows, self.lengths[part.start : part.stop],
                self.circular, self.shortest, reaches, own[0], own[1],
                scratch[0], scratch[1], scratch[2], out[part.start : part.stop],
            )  # fmt: skip

        work = 3.0 * WIDTH * reaches.sum() * self.lengths.sum()
        workers.map(run, workers.split(n_cases, work))
        return out


def _close_gaps(series: Packed) -> np.ndarray:
    """Shrink values that dwarf the rest of their series, as a fill value does.

    They dwarf it still, so no window changes its shape, but all now fit in float32.
    """
    values, rows = series.values.copy(), series.offsets[:-1]
    sizes = np.abs(values)
    least_sizes = np.minimum.reduceat(np.where(sizes > 0, sizes, np.inf), rows)
    is_wide = np.maximum.reduceat(sizes, rows) > least_sizes * 2.0**_GAP_BITS
    for row in np.flatnonzero(is_wide):
        x = values[series.offsets[row] : series.offsets[row + 1]]
        bits, places = np.unique(np.frexp(x[x != 0])[1], return_inverse=True)
        excess = np.maximum(np.diff(bits, prepend=bits[0]) - _GAP_BITS, 0).cumsum()
        x[x != 0] = np.ldexp(x[x != 0], -excess[places])
    return values


def _frozen(values: np.ndarray) -> np.ndarray:
    """Match the type of packed values, so that the kernel compiles once."""
    values.flags.writeable = False
    return values


@kernel
def _unfold(
    x: np.ndarray,
    first: int,
    stride: int | np.int64,
    reach: int,
    surprises: np.ndarray,
    scales: np.ndarray,
) -> None:
    """Grow a window in each lane. Its scale is 1 / its norm, or 0 if it is flat."""
    anchor = load(x, first)
    mean = squares = anchor - anchor
    noise = narrow(anchor * FLAT)
    for k in range(reach):
        share = 1 / (k + 1)
        gap = load(x, first + k * stride) - anchor - mean
        surprise = gap * np.sqrt(k * share)
        mean, squares = mean + gap * share, squares + surprise * surprise
        floor, norm = noise * noise * (k + 1) + _FAINTEST, narrow(squares)
        store(surprises, k * WIDTH, narrow(surprise))
        store(scales, k * WIDTH, if_less(floor, norm, 1 / root(norm), 0))


@kernel
def _sweep(
    x: np.ndarray,
    rows: np.ndarray,
    lengths: np.ndarray,
    circular: bool,
    shortest: int,
    reaches: np.ndarray,
    own_surprises: np.ndarray,
    own_scales: np.ndarray,
    surprises: np.ndarray,
    scales: np.ndarray,
    least_scales: np.ndarray,
    out: np.ndarray,
) -> None:
    n_blocks, longest = own_scales.shape[:2]
    skipped = shortest - 1
    for case in range(len(rows)):
        m, best = lengths[case], out[case]
        for k in range(skipped, longest):
            store(least_scales, k * WIDTH, full(1))
        for block in range(n_blocks):
            for k in range(reaches[block] - skipped):
                store(best[block], k * WIDTH, full(-np.inf))

        n_windows = m if circular else max(1, m - skipped)
        for p in range(0, n_windows, WIDTH):
            # The first window always counts: a short series holds its last value.
            reach = longest if circular or p == 0 else min(longest, m - p)
            _unfold(x, rows[case] + p, np.int64(1), reach, surprises, scales)
            for k in range(skipped, reach):
                count = (m if circular else max(1, m - k)) - p
                scale = if_less(counting(), count, load(scales, k * WIDTH), np.nan)
                so_far = load(least_scales, k * WIDTH)
                store(scales, k * WIDTH, scale)
                store(least_scales, k * WIDTH, if_less(scale, so_far, scale, so_far))
            for block in range(n_blocks):
                for lane in range(0, min(WIDTH, n_windows - p), 4):
                    room = reach if circular or p + lane == 0 else m - p - lane
                    _grow_four(
                        own_surprises[block], surprises, scales, lane, skipped,
                        min(room, reaches[block]), best[block],
                    )  # fmt: skip

        for k in range(skipped, longest):
            # A flat window lies as far from a shapelet as one with r = 1/2 does.
            has_flat = least(load(least_scales, k * WIDTH)) == 0
            most, if_flat = (0.5, 0.0) if has_flat else (2.0, 0.5)
            for block in range(n_blocks):
                if k < reaches[block]:
                    scale = load(own_scales, (block * longest + k) * WIDTH)
                    at = (block * best.shape[1] + k - skipped) * WIDTH
                    shortfall = 1 - load(best, at) * scale
                    shortfall = if_less(shortfall, most, shortfall, most)
                    store(best, at, if_less(0, scale, shortfall, if_flat))


@kernel
def _grow_four(
    own: np.ndarray,
    surprises: np.ndarray,
    scales: np.ndarray,
    lane: int,
    skipped: int,
    reach: int,
    best: np.ndarray,
) -> None:
    """Grow four windows against a block of stems. A NaN scale never wins."""
    a = b = c = d = full(0)
    for k in range(reach):
        stem, at = load(own, k * WIDTH), k * WIDTH + lane
        a = a + stem * repeat(surprises, at)
        b = b + stem * repeat(surprises, at + 1)
        c = c + stem * repeat(surprises, at + 2)
        d = d + stem * repeat(surprises, at + 3)
        if k >= skipped:
            top = load(best, (k - skipped) * WIDTH)
            fit = a * repeat(scales, at)
            top = if_less(top, fit, fit, top)
            fit = b * repeat(scales, at + 1)
            top = if_less(top, fit, fit, top)
            fit = c * repeat(scales, at + 2)
            top = if_less(top, fit, fit, top)
            fit = d * repeat(scales, at + 3)
            store(best, (k - skipped) * WIDTH, if_less(top, fit, fit, top))
