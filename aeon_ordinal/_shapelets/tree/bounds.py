"""The best that each candidate could do, given only its rough distances.

Rounding can swap cases only within a *run*: neighbours in the sorted order that lie
closer than the error. A cut between runs is certain. A cut inside one is bounded as in
Ye and Keogh's entropy pruning, by placing the run's cases in the most favourable way.
"""

from typing import NamedTuple

import numpy as np

from aeon_ordinal._compile import kernel
from aeon_ordinal._lanes import WIDTH, full, if_less, load, store
from aeon_ordinal._shapelets.tree.impurity import GAP_DECIMALS, Impurity
from aeon_ordinal._workers import Workers

_ROUNDING = 2.0**-24  # of float32
_TINY = 2.0**-60  # keeps keys positive and clear of subnormal numbers
_MOST_LOOSE = 7  # classes whose placings are worth trying one by one


class Bounds(NamedTuple):
    """Each field is indexed (block, length - shortest, lane).

    Candidates that cannot win are left with the impurity of the unsplit node.
    """

    impurity: np.ndarray  # no cut leaves less
    gap: np.ndarray  # no cut that leaves as little has a wider gap
    certain: np.ndarray  # the impurity of the best certain cut


class _Scratch(NamedTuple):
    keys: np.ndarray  # (case + 1, lane) shortfalls, with a tag in their lowest bits
    bits: np.ndarray  # the same memory, as integers
    lefts: np.ndarray  # (case + 1, lane) impurities, with this many cases near
    cursors: np.ndarray  # (group + 1, lane) places in the tables, by_size last
    longest_runs: np.ndarray
    near: np.ndarray  # by group
    loose: np.ndarray  # by class, padded to a power of two


def bound(
    shortfalls: np.ndarray,
    shortest: int,
    rooms: np.ndarray,
    impurity: Impurity,
    to_beat: int,
    workers: Workers,
) -> Bounds:
    """Bound the splits of a sweep's candidates, where they might reach ``to_beat``."""
    shape, unsplit = shortfalls.shape[1:], impurity.unsplit
    out = Bounds(np.full(shape, unsplit), np.zeros(shape), np.full(shape, unsplit))
    n_classes, n_groupings = impurity.groups.shape
    tags = (2 * impurity.labels + impurity.is_original).astype(np.int32)
    n_groups = len(impurity.by_group)

    def run(part: range) -> None:
        keys = np.full((len(tags) + 1, WIDTH), 4, np.float32)
        scratch = _Scratch(
            keys,
            keys.view(np.int32),
            lefts=np.full(keys.shape, unsplit),
            cursors=np.empty((n_groups + 1, WIDTH), np.uint64),
            longest_runs=np.empty(WIDTH, np.float32),
            near=np.empty(n_groups, np.int64),
            loose=np.zeros(1 << (n_classes - 1).bit_length(), np.int64),
        )
        _bound(
            shortfalls, part.start, part.stop, shortest, rooms, tags, impurity,
            to_beat, scratch, out,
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
    tags: np.ndarray,
    impurity: Impurity,
    to_beat: int,
    scratch: _Scratch,
    out: Bounds,
) -> None:
    groups, by_size, weights = impurity.groups, impurity.by_size, impurity.weights
    keys, bits, lefts, cursors, longest_runs, near, loose = scratch
    n, n_blocks, n_lengths = shortfalls.shape[:3]
    fewest, most, unsplit = impurity.fewest, impurity.most, lefts[0, 0]
    # No one case changes the impurity by more.
    steepest = weights.max() * (by_size[0] - by_size[1])
    mask = 2 * len(loose) - 1
    blur = 1 - 4 * (mask + 1) * _ROUNDING  # tags move two keys this much, in ratio
    for row in range(first_row, last_row):
        block, k = row // n_lengths, row % n_lengths
        length = shortest + k
        if length > rooms[block, 0]:
            continue
        for case in range(n):
            rough = load(shortfalls, (case * n_blocks * n_lengths + row) * WIDTH)
            store(keys, case * WIDTH, if_less(rough, _TINY, _TINY, rough))
            tag = tags[case]
            for lane in range(WIDTH):
                bits[case, lane] = bits[case, lane] & ~mask | tag
        _sort_lanes(keys, n)
        _score_cuts(bits, mask, impurity, cursors, lefts)
        error = (length + 16) * _ROUNDING
        _measure_runs(keys, blur, error, longest_runs)

        for lane in range(WIDTH):
            if length > rooms[block, lane]:
                break
            if lefts[n, lane] - int(longest_runs[lane]) * steepest > to_beat:
                continue
            for group in range(len(near)):
                near[group] = 0
            certain, hope, widest, run, originals = unsplit, unsplit, 0.0, 0, 0
            size = 0
            for i in range(n):
                tag = bits[i, lane] & mask
                originals += tag & 1
                size += weights[tag >> 1]
                for grouping in range(groups.shape[1]):
                    near[groups[tag >> 1, grouping]] += weights[tag >> 1]
                left = lefts[i + 1, lane] if i + 1 < n else unsplit
                key, following = keys[i, lane], keys[i + 1, lane]
                ends_run = following * blur - key > 2 * error
                floor = left - run * steepest
                if floor <= to_beat and ends_run:
                    if fewest <= originals <= most and left <= to_beat:
                        certain = to_beat = left
                        gap = _widest_gap(key * blur, following / blur, error, length)
                        if left < hope or (left == hope and gap > widest):
                            hope, widest = left, gap
                    if run:
                        for j in range(i - run, i + 1):
                            label = (bits[j, lane] & mask) >> 1
                            loose[label] += weights[label]
                        left = max(floor, best_placing(impurity, near, size, loose))
                        for label in range(len(loose)):
                            loose[label] = 0
                        low = keys[i - run, lane] * blur
                        gap = _widest_gap(low, key / blur, error, length)
                        if left < hope or (left == hope and gap > widest):
                            hope, widest = left, gap
                run = 0 if ends_run else run + 1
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
def _score_cuts(
    bits: np.ndarray,
    mask: int,
    impurity: Impurity,
    cursors: np.ndarray,
    lefts: np.ndarray,
) -> None:
    """Fill ``lefts``, ending with the least of each lane.

    The lanes take turns, so that no count is read just after it is written.
    """
    groups, by_size, weights = impurity.groups, impurity.by_size, impurity.weights
    n, last, by_group = len(bits) - 1, len(cursors) - 1, impurity.by_group.ravel()
    for lane in range(WIDTH):
        cursors[last, lane] = 0
        for group in range(last):
            cursors[group, lane] = group * len(by_size)
    for lane in range(WIDTH):
        lefts[n, lane] = lefts[0, lane]
    for i in range(n - 1):
        if len(by_size) == n + 1:  # without weights, all lanes take the same step
            step = by_size[i + 1] - by_size[i]
            for lane in range(WIDTH):
                lefts[i + 1, lane] = lefts[i, lane] + step
        else:
            for lane in range(WIDTH):
                size = cursors[last, lane]
                grown = size + np.uint64(weights[(bits[i, lane] & mask) >> 1])
                cursors[last, lane] = grown
                lefts[i + 1, lane] = lefts[i, lane] + by_size[grown] - by_size[size]
        for grouping in range(groups.shape[1]):
            for lane in range(WIDTH):
                label = np.uint64((bits[i, lane] & mask) >> 1)
                cursor = np.uint64(groups[label, grouping]), lane
                place = cursors[cursor]
                cursors[cursor] = moved = place + np.uint64(weights[label])
                lefts[i + 1, lane] += by_group[moved] - by_group[place]
        for lane in range(WIDTH):
            lefts[n, lane] = min(lefts[n, lane], lefts[i + 1, lane])


@kernel
def _measure_runs(
    keys: np.ndarray, blur: float, error: float, longest: np.ndarray
) -> None:
    """Count the steps in each lane's longest run."""
    run = most = full(0)
    for at in range(0, keys.size - 2 * WIDTH, WIDTH):
        gap = load(keys, at + WIDTH) * blur - load(keys, at)
        run = if_less(2 * error, gap, 0, run + 1)
        most = if_less(most, run, run, most)
    store(longest, 0, most)


@kernel
def _widest_gap(low: float, high: float, error: float, length: int) -> float:
    gap = np.sqrt(high + error) - np.sqrt(max(low - error, 0.0))
    return gap * np.sqrt(2 * length) + 10.0**-GAP_DECIMALS


@kernel
def best_placing(
    impurity: Impurity, near: np.ndarray, size: int, loose: np.ndarray
) -> int:
    """Bound the impurity if any ``loose`` cases, counted by class, may turn out far.

    The near side weighs ``size``, counted by group in ``near``. Impurity is concave
    in the counts, so at its least each class crosses whole or not at all. A Gray code
    visits every such choice, and its full cycle restores the arguments.
    """
    n_loose = 0
    for label in range(len(loose)):
        n_loose += loose[label] > 0
    if n_loose > _MOST_LOOSE:
        return 0
    lowest = 2**62
    for step in range(1, (1 << n_loose) + 1):
        code, label = step | 1 << (n_loose - 1), 0
        while loose[label] == 0 or code & 1 == 0:
            code >>= loose[label] != 0
            label += 1
        for grouping in range(impurity.groups.shape[1]):
            near[impurity.groups[label, grouping]] -= loose[label]
        size, loose[label] = size - loose[label], -loose[label]
        left = impurity.by_size[size]
        for group in range(len(near)):
            left += impurity.by_group[group, near[group]]
        lowest = min(lowest, left)
    return lowest
