"""The best that each candidate could do, given only its rough distances.

Rounding can swap cases only within a *run*: neighbours in the sorted order that lie
closer than the error. A cut between runs is certain. A cut inside one is bounded as in
Ye and Keogh's entropy pruning, by placing the run's cases in the most favourable way.
"""

from typing import NamedTuple

import numpy as np

from aeon_ordinal._lanes import WIDTH, if_less, load, store
from aeon_ordinal._shapelets.tree.impurity import GAP_DECIMALS, Impurity
from aeon_ordinal._workers import Workers, kernel

_UNIT = 2**22  # keys for a shortfall of 1; float32 holds whole numbers to 2**24
_ROUNDER = 1.5 * 2**23  # adding this to a float32 drops its fraction
_MOST_LOOSE = 7  # classes in a run whose placings are worth trying one by one


class Bounds(NamedTuple):
    """Each field is indexed (block, length - shortest, lane).

    Bounds hold for the candidates that can still win. The rest get the impurity of
    the unsplit node.
    """

    impurity: np.ndarray  # no cut leaves less
    gap: np.ndarray  # no cut that leaves as little has a wider gap
    certain: np.ndarray  # the impurity of the best certain cut


def bound(
    shortfalls: np.ndarray,
    shortest: int,
    rooms: np.ndarray,
    labels: np.ndarray,
    impurity: Impurity,
    to_beat: int,
    workers: Workers,
) -> Bounds:
    """Bound the splits of a sweep's candidates, where they might reach ``to_beat``."""
    shape, unsplit = shortfalls.shape[1:], impurity.unsplit
    out = Bounds(np.full(shape, unsplit), np.zeros(shape), np.full(shape, unsplit))
    n_groups, n_groupings = len(impurity.by_group), impurity.groups.shape[1]
    moves = np.diff(impurity.by_group, append=0)
    # No one case changes the impurity by more than this.
    steepest = int(impurity.by_size[0] - impurity.by_size[1])
    label_span = 1 << (len(impurity.groups) - 1).bit_length()

    def run(part: range) -> None:
        _bound(
            shortfalls, part.start, part.stop, shortest, rooms, labels, label_span,
            impurity, moves.ravel(), unsplit, steepest, to_beat,
            np.full((len(labels) + 1, WIDTH), 4 * _UNIT, np.float32),
            np.empty(n_groups, np.int64), np.zeros(label_span, np.int64), out,
        )  # fmt: skip

    work = 100.0 * shortfalls.size * (1 + n_groupings)
    workers.map(run, workers.split(shape[0] * shape[1], work))
    return out


@kernel
def _bound(
    shortfalls: np.ndarray,
    first_row: int,
    last_row: int,
    shortest: int,
    rooms: np.ndarray,
    labels: np.ndarray,
    label_span: int,
    impurity: Impurity,
    moves: np.ndarray,
    unsplit: int,
    steepest: int,
    to_beat: int,
    keys: np.ndarray,
    cursors: np.ndarray,
    loose: np.ndarray,
    out: Bounds,
) -> None:
    groups, _, by_size, min_leaf = impurity
    n, n_blocks, n_lengths = shortfalls.shape[:3]
    for row in range(first_row, last_row):
        block, k = row // n_lengths, row % n_lengths
        length = shortest + k
        if length > rooms[block, 0]:
            continue
        # A key is a rounded shortfall with the case's class in its lowest bits.
        for case in range(n):
            rough = load(shortfalls, (case * n_blocks * n_lengths + row) * WIDTH)
            whole = rough * (_UNIT / label_span) + _ROUNDER - _ROUNDER
            store(keys, case * WIDTH, whole * label_span + labels[case])
        _sort_lanes(keys, n)
        error = (length + 32) // 4 + 2 * label_span

        for lane in range(WIDTH):
            if length > rooms[block, lane]:
                break
            for group in range(len(cursors)):
                cursors[group] = group * (n + 1)
            running, certain, hope, widest = unsplit - by_size[0], unsplit, unsplit, 0.0
            first, following = 0, np.int64(keys[0, lane])
            for size in range(1, n + 1):
                key, following = following, np.int64(keys[np.uint64(size), lane])
                label = np.uint64(key & (label_span - 1))
                for grouping in range(groups.shape[1]):
                    group = np.uint64(groups[label, grouping])
                    running += moves[np.uint64(cursors[group])]
                    cursors[group] += 1
                left = running + by_size[np.uint64(size)]
                ends_run = following - key > 2 * error
                floor = left - (size - first - 1) * steepest
                if (floor <= to_beat) & ends_run:
                    if min_leaf <= size <= n - min_leaf and left <= to_beat:
                        certain = to_beat = left
                        gap = _widest_gap(key, following, error, length)
                        if left < hope or (left == hope and gap > widest):
                            hope, widest = left, gap
                    if size - first > 1:
                        for i in range(first, size):
                            loose[np.int64(keys[i, lane]) & (label_span - 1)] += 1
                        left = max(floor, _best_placing(impurity, cursors, loose, size))
                        low = np.int64(keys[first, lane])
                        gap = _widest_gap(low, key, error, length)
                        if left < hope or (left == hope and gap > widest):
                            hope, widest = left, gap
                first = size if ends_run else first
            if hope <= to_beat:
                out.impurity[block, k, lane], out.gap[block, k, lane] = hope, widest
                out.certain[block, k, lane] = certain


@kernel
def _sort_lanes(keys: np.ndarray, n: int) -> None:
    """Sort every lane at once, by Batcher's merge exchange."""
    top = 1
    while 2 * top < n:
        top *= 2
    bit = top
    while bit:
        span, first, stride = top, 0, bit
        while True:
            for start in range(first, n - stride, 2 * bit):
                for i in range(start, min(start + bit, n - stride)):
                    a, b = load(keys, i * WIDTH), load(keys, (i + stride) * WIDTH)
                    store(keys, i * WIDTH, if_less(a, b, a, b))
                    store(keys, (i + stride) * WIDTH, if_less(b, a, a, b))
            if span == bit:
                break
            span, first, stride = span // 2, bit, span - bit
        bit //= 2


@kernel
def _widest_gap(low: int, high: int, error: int, length: int) -> float:
    gap = np.sqrt(max(high + error, 0)) - np.sqrt(max(low - error, 0))
    return gap * np.sqrt(2 * length / _UNIT) + 10.0**-GAP_DECIMALS


@kernel
def _best_placing(
    impurity: Impurity, cursors: np.ndarray, loose: np.ndarray, size: int
) -> int:
    """The least impurity if any of the ``loose`` cases may cross to the far side.

    Impurity is concave in the counts, so each class crosses whole or not at all. A
    Gray code visits every such choice. ``loose`` is cleared.
    """
    groups, by_group, by_size, _ = impurity
    n_loose = 0
    for label in range(len(loose)):
        n_loose += loose[label] > 0
    lowest = 0
    if n_loose <= _MOST_LOOSE:
        lowest = 2**62
        for step in range(1, (1 << n_loose) + 1):
            # The last step completes the cycle, which restores the cursors.
            bits, label = step | 1 << (n_loose - 1), 0
            while loose[label] == 0 or bits & 1 == 0:
                bits >>= loose[label] != 0
                label += 1
            for grouping in range(groups.shape[1]):
                cursors[groups[label, grouping]] -= loose[label]
            size, loose[label] = size - loose[label], -loose[label]
            left = by_size[size]
            for group in range(len(cursors)):
                left += by_group[group, cursors[group] - group * len(by_size)]
            lowest = min(lowest, left)
    for label in range(len(loose)):
        loose[label] = 0
    return lowest
