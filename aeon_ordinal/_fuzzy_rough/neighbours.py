"""Kernels on each case's short, sorted list of near negatives.

``ids`` and ``near`` are the negatives and their distances on the chosen features. An
empty place has an infinite distance. A *tile* is a table of 16 candidate features.
"""

import numpy as np

from aeon_ordinal._compile import kernel
from aeon_ordinal._fuzzy_rough.screen import (
    ROWS,
    add_square,
    ceiling,
    distance,
    fill_panel,
    floors,
    inlined,
    lane_bits,
    smaller,
)
from aeon_ordinal._lanes import (
    WIDTH,
    Vector,
    below,
    load,
    repeat,
    store,
    trailing_zeros,
)

LISTED = 32


@kernel
def lengthen(column: np.ndarray, ids: np.ndarray, near: np.ndarray) -> None:
    """Add a feature, of shape (cases, width), to the listed distances."""
    for case in range(len(ids)):
        for place in range(LISTED):
            other = ids[case, place]
            length = near[case, place] + distance(column, case, other)
            _insert(ids, near, case, place, other, length)


@inlined
def _insert(
    ids: np.ndarray, near: np.ndarray, case: int, place: int, other: int, length: float
) -> None:
    """Overwrite a place on a list, and move the entry forward to where it belongs."""
    while place and near[case, place - 1] > length:
        ids[case, place], near[case, place] = (
            ids[case, place - 1],
            near[case, place - 1],
        )
        place -= 1
    ids[case, place], near[case, place] = other, length


@kernel
def relist(
    exact: np.ndarray,
    single: np.ndarray,
    codes: np.ndarray,
    negatives: np.ndarray,
    cases: np.ndarray,
    ids: np.ndarray,
    near: np.ndarray,
    beyond: np.ndarray,
) -> None:
    """Bring some cases' lists up to date, as far as ``beyond``, and lower that."""
    panel = np.zeros((exact.shape[1], WIDTH), np.float32)
    low, limits = np.empty((ROWS, WIDTH), np.float32), np.zeros(WIDTH, np.float32)
    listed = np.zeros(len(exact), np.int64)  # a bit for each lane that has the case
    for head in range(0, len(cases), WIDTH):
        group = cases[head : head + WIDTH]
        fill_panel(single, group, panel)
        seekers = lane_bits(negatives, codes[group])
        for lane, case in enumerate(group):
            limits[lane] = beyond[case] = min(beyond[case], near[case, -1])
            for other in ids[case]:
                listed[other] |= 1 << lane
        for row in range(0, len(exact), ROWS):
            floors(panel, single, row, low)
            for other in range(row, min(row + ROWS, len(exact))):
                close = below(load(low, (other - row) * WIDTH), load(limits, 0))
                close &= seekers[codes[other]] & ~listed[other]
                listed[other] = 0
                while close:
                    lane = trailing_zeros(close)
                    close &= close - 1
                    case = group[lane]
                    length = distance(exact, case, other)
                    if length < near[case, -1]:
                        _insert(ids, near, case, LISTED - 1, other, length)
                        limits[lane] = beyond[case] = min(beyond[case], near[case, -1])


@kernel
def settle(
    exact: np.ndarray,
    single: np.ndarray,
    codes: np.ndarray,
    negatives: np.ndarray,
    cases: np.ndarray,
    tile: np.ndarray,
    single_tile: np.ndarray,
    best: np.ndarray,
) -> None:
    """Lower ``best`` to some cases' least distances with each of a tile's features.

    ``single_tile`` has the tile's leading features, which are all that matter.
    """
    _, width, n_features = single_tile.shape
    flat = single_tile.reshape(len(tile), -1)
    panel = np.zeros((exact.shape[1], WIDTH), np.float32)
    extra = np.zeros((flat.shape[1], WIDTH), np.float32)
    low = np.empty((ROWS, WIDTH), np.float32)
    limits = np.zeros((WIDTH + 1, WIDTH), np.float32)
    for head in range(0, len(cases), WIDTH):
        group = cases[head : head + WIDTH]
        fill_panel(single, group, panel)
        fill_panel(flat, group, extra)
        seekers = lane_bits(negatives, codes[group])
        for lane, case in enumerate(group):
            _set_limits(limits, lane, best, case, n_features, width)
        for row in range(0, len(exact), ROWS):
            floors(panel, single, row, low)
            for other in range(row, min(row + ROWS, len(exact))):
                lanes = load(low, (other - row) * WIDTH)
                if not below(lanes, load(limits, WIDTH**2)) & seekers[codes[other]]:
                    continue
                close = 0
                for feature in range(n_features):
                    at = other * flat.shape[1] + feature
                    own = load(extra, feature * WIDTH)
                    sums = add_square(lanes, own, repeat(flat, at))
                    for part in range(n_features, flat.shape[1], n_features):
                        own = load(extra, (feature + part) * WIDTH)
                        sums = add_square(sums, own, repeat(flat, at + part))
                    close |= below(sums, load(limits, feature * WIDTH))
                close &= seekers[codes[other]]
                while close:
                    lane = trailing_zeros(close)
                    close &= close - 1
                    case = group[lane]
                    found = _with_tile(tile, case, other, distance(exact, case, other))
                    store(best, case * WIDTH, smaller(found, load(best, case * WIDTH)))
                    _set_limits(limits, lane, best, case, n_features, width)


@inlined
def _set_limits(
    limits: np.ndarray, lane: int, best: np.ndarray, case: int, count: int, width: int
) -> None:
    """The float32 distances that might beat a case's best; last, their greatest."""
    most = 0.0
    for feature in range(count):
        limit = best[case, feature]
        most = max(most, limit)
        limits[feature, lane] = ceiling(limit, width) if limit > 0 else 0
    limits[WIDTH, lane] = most


@inlined
def _with_tile(tile: np.ndarray, case: int, other: int, length: float) -> Vector:
    """A pair's distance with each of the tile's features added."""
    size = tile.shape[1] * WIDTH
    gaps = load(tile, case * size) - load(tile, other * size)
    sums = gaps * gaps + length
    for at in range(WIDTH, size, WIDTH):
        left, right = load(tile, case * size + at), load(tile, other * size + at)
        sums = add_square(sums, left, right)
    return sums


@kernel
def scan(
    tile: np.ndarray,
    cases: np.ndarray,
    ids: np.ndarray,
    near: np.ndarray,
    best: np.ndarray,
) -> None:
    """Set ``best`` to the least listed distances with each feature of a tile added."""
    for case in cases:
        lanes = _with_tile(tile, case, ids[case, 0], near[case, 0])
        for place in range(1, LISTED):
            if not below(0 - lanes, -near[case, place]):
                break
            other = _with_tile(tile, case, ids[case, place], near[case, place])
            lanes = smaller(lanes, other)
        store(best, case * WIDTH, lanes)
