"""The distance from a shapelet to a series: the least over the series' windows.

For a shapelet ``s`` and a window ``x`` of L points, with ``z`` the z-normalised
shapelet and ``c = z . x / L``, the squared distance over L is

* z-normalised: ``var(z) + 1 - 2 c / std(x)``, or ``var(z)`` if ``x`` is flat;
* raw: ``var(s) + var(x) + (mean(s) - mean(x))**2 - 2 c std(s)``.

So one correlation serves both. As ``z`` sums to zero, ``z . x`` equals minus the
running sum of ``z`` times the steps of ``x``. Steps carry no offset, so float32 is
enough to find the best window, whose distance is then taken in float64. For a float32
result that is needed only where the match is close. A series
whose scales lie too far apart for float32, as with a fill value of 1e37, is searched
in float64 throughout.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from aeon_ordinal._compile import inner, kernel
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
    total,
)
from aeon_ordinal._packed import Packed, spans
from aeon_ordinal._workers import Workers

FLAT = 1e-14  # a spread below this share of the level is only rounding
TILE = 6  # shapelets correlated at once: 12 of AVX2's 16 registers hold their sums
_RANGE = 2.0**24  # what a series' range is scaled to
_FINEST = 1e-16  # on that scale, float32 cannot square a detail that is much smaller
_CLOSE = 2e-3  # of a shapelet's variance; float32 blurs a smaller squared distance
DISTANCE, POSITION, LEVEL, SPREAD, SHARE = range(5)
FIELDS = (
    "distance",
    "position",
    "level of the match",
    "spread of the match",
    "share of matching windows",
)


class Shapelets(NamedTuple):
    """Shapelets laid end to end, with an entry for each in the other arrays."""

    values: np.ndarray
    lengths: np.ndarray
    channels: np.ndarray
    dilations: np.ndarray  # a shapelet's points lie this many time points apart

    @classmethod
    def cut(
        cls,
        series: Packed,
        cases: np.ndarray,
        channels: np.ndarray,
        starts: np.ndarray,
        lengths: np.ndarray,
        dilations: np.ndarray | None = None,
    ) -> Self:
        """Copy shapelets out of series."""
        dilations = np.ones_like(lengths) if dilations is None else dilations
        points = spans(series.starts(cases, channels) + starts, lengths, dilations)
        return cls(series.values[points], lengths, channels, dilations)


class _Tiles(NamedTuple):
    """Shapelets sorted by channel, dilation and length, in tiles for the kernel."""

    bounds: np.ndarray  # where each tile begins among the sorted shapelets
    ids: np.ndarray
    offsets: np.ndarray
    lengths: np.ndarray
    channels: np.ndarray
    dilations: np.ndarray
    radii: np.ndarray
    means: np.ndarray
    spreads: np.ndarray
    shapes: np.ndarray  # z-normalised values
    tap_offsets: np.ndarray
    taps: np.ndarray  # for each tile, (longest - 1, TILE) weights on the steps


def distances(
    series: Packed, shapelets: Shapelets, normalise: bool, workers: Workers
) -> np.ndarray:
    """Return the (case, shapelet) Euclidean distances."""
    return match(series, shapelets, normalise, workers, fields=[DISTANCE])[:, :, 0]


def match(
    series: Packed,
    shapelets: Shapelets,
    normalise: bool,
    workers: Workers,
    radii: np.ndarray | None = None,
    fields: Sequence[int] = range(5),
    dtype: type = np.float64,
) -> np.ndarray:
    """Describe each shapelet's nearest window in each case.

    The result is indexed (case, shapelet, field). The fields are the window's
    DISTANCE, POSITION, LEVEL and SPREAD, and the SHARE of all windows that lie within
    the shapelet's radius. A series shorter than a shapelet holds its last value.
    """
    tiles = _tile(shapelets, radii)
    out: np.ndarray = np.empty((series.n_cases, len(tiles.ids), len(fields)), dtype)
    longest = max(series.lengths.max(), (tiles.lengths * tiles.dilations).max())
    reach = int(((tiles.lengths - 1) * tiles.dilations).max())
    size = (longest + reach + 3 * WIDTH) // WIDTH * WIDTH

    def run(task: tuple[range, range]) -> None:
        cases, block = task
        _match(
            series, cases.start, cases.stop, tiles, block.start, block.stop,
            normalise, _scratch(size), np.array(fields), out,
        )  # fmt: skip

    work = len(series.values) / series.n_channels * (tiles.lengths + 32.0).sum()
    parts = workers.split(series.n_cases, work)
    n_tiles = len(tiles.bounds) - 1
    blocks = Workers(1 + workers.n_jobs // (len(parts) + 1)).split(
        n_tiles, work / len(parts)
    )
    workers.map(run, [(p, block) for p in parts for block in blocks], "Matching")
    return out


def _tile(shapelets: Shapelets, radii: np.ndarray | None) -> _Tiles:
    lengths, channels, dilations = (np.asarray(a, np.int64) for a in shapelets[1:])
    ids = np.lexsort((lengths, dilations, channels))
    offsets = (np.cumsum(lengths) - lengths)[ids]
    lengths, channels, dilations = lengths[ids], channels[ids], dilations[ids]
    group = channels * (dilations.max() + 1) + dilations
    place = np.arange(len(ids)) - np.searchsorted(group, group)
    bounds = np.append(np.flatnonzero(place % TILE == 0), len(ids))
    tap_offsets = np.append(0, np.cumsum((lengths[bounds[1:] - 1] - 1) * TILE))
    tiles = _Tiles(
        bounds, ids, offsets, lengths, channels, dilations,
        radii=np.zeros(len(ids)) if radii is None else radii[ids],
        means=np.empty(len(ids)),
        spreads=np.empty(len(ids)),
        shapes=np.array(shapelets.values, np.float64),
        tap_offsets=tap_offsets,
        taps=np.zeros(tap_offsets[-1], np.float32),
    )  # fmt: skip
    _fill_tiles(tiles)
    return tiles


@kernel
def _fill_tiles(tiles: _Tiles) -> None:
    shapes = tiles.shapes
    for tile in range(len(tiles.bounds) - 1):
        for s in range(tiles.bounds[tile], tiles.bounds[tile + 1]):
            first, length = tiles.offsets[s], tiles.lengths[s]
            anchor, sum1, sum2 = shapes[first], 0.0, 0.0
            for j in range(first, first + length):
                shapes[j] -= anchor
                sum1 += shapes[j]
                sum2 += shapes[j] * shapes[j]
            rise, spread = _moments(anchor, sum1, sum2, 1 / length)
            tiles.means[s], tiles.spreads[s] = anchor + rise, spread
            tap, running = tiles.tap_offsets[tile] + s - tiles.bounds[tile], 0.0
            for j in range(length):
                z = (shapes[first + j] - rise) / spread if spread else 0.0
                shapes[first + j] = z
                running += z
                if j < length - 1:
                    tiles.taps[tap + j * TILE] = -2 * running / length


@inner
def _moments(
    anchor: float, sum1: float, sum2: float, per_point: float
) -> tuple[float, float]:
    """From sums about a window's first value: its mean above that, and its spread."""
    rise = sum1 * per_point
    variance = sum2 * per_point - rise * rise
    return rise, np.sqrt(variance) if variance > (FLAT * anchor) ** 2 else 0.0


class _Scratch(NamedTuple):
    """One series, and its windows of the current length."""

    x: np.ndarray
    sum1: np.ndarray
    sum2: np.ndarray
    means: np.ndarray
    profile: np.ndarray  # squared distances, in float64
    steps: np.ndarray
    base: np.ndarray  # the terms of the cost that do not depend on the shapelet
    gain: np.ndarray
    dots: np.ndarray  # 2c for each shapelet of the current tile


def _scratch(size: int) -> _Scratch:
    def aligned(count: int, dtype: type) -> np.ndarray:
        spare: np.ndarray = np.zeros(count + WIDTH, dtype)
        return spare[-spare.ctypes.data % 64 // spare.itemsize :][:count]

    return _Scratch(
        *aligned(5 * size, np.float64).reshape(5, -1),
        *aligned(3 * size, np.float32).reshape(3, -1),
        aligned(TILE * size, np.float32),
    )  # type: ignore[call-arg]


@kernel
def _match(
    series: Packed,
    first_case: int,
    last_case: int,
    tiles: _Tiles,
    first_tile: int,
    last_tile: int,
    normalise: bool,
    scratch: _Scratch,
    fields: np.ndarray,
    out: np.ndarray,
) -> None:
    x, sum1, sum2, means, _, steps, base, gain, dots = scratch
    bounds, ids, offsets, lengths, channels, dilations = tiles[:6]
    radii, levels, spreads, shapes, tap_offsets, taps = tiles[6:]
    spare = len(x) - WIDTH
    for case in range(first_case, last_case):
        channel = dilation = -1
        m, unit, is_wide, summed, n_windows, per_point = 0, 1.0, False, 0, 0, 1.0
        for tile in range(first_tile, last_tile):
            first, last = bounds[tile], bounds[tile + 1]
            if channels[first] != channel:
                channel, dilation = channels[first], -1
                row = case * series.n_channels + channel
                m, unit, is_wide = _read(series.values, series.offsets, row, x)
            if dilations[first] != dilation:
                dilation, summed = dilations[first], 0
                for p in range(0, spare - dilation, WIDTH):
                    step = load(x, p + dilation) - load(x, p)
                    store(steps, p, narrow(step * unit))
            _correlate(
                steps, max(1, m - (lengths[first] - 1) * dilation), dilation,
                taps, tap_offsets[tile], tap_offsets[tile + 1], dots,
            )  # fmt: skip

            for s in range(first, last):
                length, spread, level = lengths[s], spreads[s], levels[s]
                if length != summed:
                    n_windows = max(1, m - (length - 1) * dilation)
                    _grow(scratch, n_windows, dilation, summed, length, unit, normalise)
                    summed = length
                    per_point = 1 / length

                scale = 1.0 if normalise else unit
                own = (spread > 0) * 1.0 if normalise else spread * unit
                limit = (radii[s] * scale) ** 2 * per_point - own * own
                best, where, near = full(np.inf), full(0), full(0)
                block, dot_at = full(0), (s - first) * WIDTH
                for p in range(0, n_windows, WIDTH):
                    dot = load(dots, p * TILE + dot_at)
                    if normalise:
                        cost = load(base, p) - dot * load(gain, p)
                    else:
                        gap = narrow((load(means, p) - level) * unit)
                        cost = load(base, p) - dot * own + gap * gap
                    where = if_less(cost, best, block, where)
                    best = if_less(cost, best, cost, best)
                    near = near + if_less(cost, limit, 1, 0)
                    block = block + WIDTH
                lowest = least(best)
                p = int(least(if_less(lowest, best, np.inf, where + counting())))
                n_near: float = np.float64(total(near))
                if is_wide:
                    shape = shapes[offsets[s] : offsets[s] + length]
                    profile = _profile(
                        scratch, n_windows, dilation, shape, level, spread, normalise
                    )
                    p, n_near = _least_and_count(profile, radii[s] ** 2)

                rise, window_spread = _moments(x[p], sum1[p], sum2[p], per_point)
                squares = lowest + own * own
                is_clear = _CLOSE * own * own < squares < np.inf and not is_wide
                if out.itemsize == 4 and is_clear:
                    squares *= length / (scale * scale)
                else:
                    stretch, centre, shrink = spread, level - x[p], 1.0
                    if normalise:
                        stretch, centre = 1.0, rise
                        shrink = 1 / window_spread if window_spread else 0.0
                    squares = 0.0
                    for j in range(length):
                        point = x[np.uint64(p + j * dilation)] - x[p] - centre
                        target = shapes[np.uint64(offsets[s] + j)] * stretch
                        squares += (target - point * shrink) ** 2
                share = n_near / n_windows
                found = np.sqrt(squares), 1.0 * p, x[p] + rise, window_spread, share
                for k in range(len(fields)):
                    out[case, np.uint64(ids[s]), k] = found[np.uint64(fields[k])]


@inner
def _read(
    values: np.ndarray, offsets: np.ndarray, row: int, x: np.ndarray
) -> tuple[int, float, bool]:
    """Copy a series, holding its last value.

    Give its length, the factor that scales it, and whether it is too wide for float32.
    """
    start, m = offsets[row], offsets[row + 1] - offsets[row]
    low = high = value = values[start]
    finest = np.inf
    for t in range(m):
        before, value = value, values[start + t]
        x[t], low, high = value, min(low, value), max(high, value)
        detail = min(abs(value - before) or np.inf, abs(value) or np.inf)
        finest = min(finest, detail)
    for t in range(m, len(x)):
        x[t] = value
    unit = _RANGE / (high - low) if high > low else 1.0
    return m, unit, high > low and finest * unit < _FINEST


@inner
def _profile(
    scratch: _Scratch,
    n_windows: int,
    dilation: int,
    shape: np.ndarray,
    level: float,
    spread: float,
    normalise: bool,
) -> np.ndarray:
    """The squared distance of a shapelet from every window, in float64."""
    x, sum1, sum2, _, profile = scratch[:5]
    for p in range(0, n_windows, WIDTH):
        anchor = load(x, p)
        squares = anchor - anchor
        stretch, centre, shrink = spread, level - anchor, squares + 1
        if normalise:
            stretch, centre = 1.0, load(sum1, p) / len(shape)
            variance, noise = (
                load(sum2, p) / len(shape) - centre * centre,
                anchor * FLAT,
            )
            shrink = if_less(noise * noise, variance, 1 / root(variance), 0)
        for j in range(len(shape)):
            point = (load(x, p + j * dilation) - anchor - centre) * shrink
            gap = shape[j] * stretch - point
            squares = squares + gap * gap
        store(profile, p, squares)
    return profile[:n_windows]


@inner
def _least_and_count(profile: np.ndarray, limit: float) -> tuple[int, float]:
    """Where the least value lies, and how many are below a limit."""
    place, count = 0, 0.0
    for p in range(len(profile)):
        place = p if profile[p] < profile[place] else place
        count += profile[p] < limit
    return place, count


@inner
def _grow(
    scratch: _Scratch,
    n_windows: int,
    dilation: int,
    summed: int,
    length: int,
    unit: float,
    normalise: bool,
) -> None:
    """Lengthen every window from ``summed`` points to ``length``.

    Sums run about each window's own first value. Unlike running sums along the
    series, they stay exact on a quiet stretch that follows huge values.
    """
    x, sum1, sum2, means, _, _, base, gain, _ = scratch
    for p in range(0, n_windows, WIDTH):
        anchor = load(x, p)
        s1 = s2 = anchor - anchor
        if summed:
            s1, s2 = load(sum1, p), load(sum2, p)
        for j in range(summed, length):
            rise = load(x, p + j * dilation) - anchor
            s1, s2 = s1 + rise, s2 + rise * rise
        store(sum1, p, s1)
        store(sum2, p, s2)
        rise = s1 * (1 / length)
        variance = narrow((s2 * (1 / length) - rise * rise) * (unit * unit))
        if normalise:
            noise = narrow(anchor * (FLAT * unit))
            noise = noise * noise
            store(gain, p, if_less(noise, variance, 1 / root(variance), 0))
            variance = if_less(noise, variance, 1, 0)
        else:
            store(means, p, anchor + rise)
        store(base, p, if_less(counting(), n_windows - p, variance, np.inf))


@inner
def _correlate(
    steps: np.ndarray,
    n_windows: int,
    dilation: int,
    taps: np.ndarray,
    first_tap: int,
    last_tap: int,
    dots: np.ndarray,
) -> None:
    for p in range(0, n_windows, WIDTH):
        a = b = c = d = e = f = full(0)
        at, tap = p, first_tap
        while tap < last_tap:
            step = load(steps, at)
            a = a + step * repeat(taps, tap)
            b = b + step * repeat(taps, tap + 1)
            c = c + step * repeat(taps, tap + 2)
            d = d + step * repeat(taps, tap + 3)
            e = e + step * repeat(taps, tap + 4)
            f = f + step * repeat(taps, tap + 5)
            at, tap = at + dilation, tap + TILE
        store(dots, p * TILE, a)
        store(dots, p * TILE + WIDTH, b)
        store(dots, p * TILE + 2 * WIDTH, c)
        store(dots, p * TILE + 3 * WIDTH, d)
        store(dots, p * TILE + 4 * WIDTH, e)
        store(dots, p * TILE + 5 * WIDTH, f)
