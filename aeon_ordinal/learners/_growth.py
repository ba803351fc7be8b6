"""Randomised trees that minimise the squared error of the targets.

For grades that is the ranked probability score. In a tree of classes, an error then
costs more the farther apart the two classes are.

A node tries one cut on each of many columns: midway between two random cases of unlike
classes. It reads 32 neighbouring columns at once, as short integers, so the table's
columns must come shuffled. This is many times faster than scikit-learn's trees.
"""

from typing import NamedTuple

import numpy as np

from aeon_ordinal._compile import inner, kernel
from aeon_ordinal._lanes import (
    SHORTS,
    below,
    floats,
    if_less,
    least,
    load,
    load_wide,
    store,
    trailing_zeros,
)
from aeon_ordinal.learners._forest import Forest
from aeon_ordinal.learners._task import Task

_MOST_CASES = 6000  # for the trees of one call, which bounds their time and size
_GROUPS = 16  # of columns, tried at a node; or half of the table's
_TRIED_ON = 96  # about the most cases of a node on which its cuts are compared
_FEWEST_TRIED = 8  # of each class
_LEAF = 2
_LEVELS = 2**13  # in each unit of a scaled value; sums of two must fit a short integer
_FAINT = 1e-5  # a smaller part of a node's weight is lost in float32's rounding


class Quantised(NamedTuple):
    """A scaled table in which the cases of each group of columns lie together."""

    levels: np.ndarray  # (group, case, lane); the last group repeats the first columns
    width: int


def quantise(table: np.ndarray) -> Quantised:
    """Round down a table of values from -1 to 1."""
    n_cases, width = table.shape
    levels = np.empty((-(-width // SHORTS), n_cases, SHORTS), np.int16)
    _quantise(table, levels)
    return Quantised(levels, width)


def grow_forest(
    table: Quantised,
    task: Task,
    train: np.ndarray,
    n_trees: int,
    rng: np.random.Generator,
) -> tuple[Forest, np.ndarray]:
    """Grow trees on the cases that the mask ``train`` marks.

    Return them, and the squared error that each column's splits removed.
    """
    cases = np.flatnonzero(train)
    if len(cases) > _MOST_CASES:
        cases = np.sort(rng.choice(cases, _MOST_CASES, replace=False))
    cases = cases[np.argsort(task.codes[cases], kind="stable")]
    room, n_targets = n_trees * len(cases), len(task.ranges)
    links, thresholds = np.zeros((room, 2), np.int32), np.zeros(room, np.float32)
    offsets, roots = np.zeros(room + 1, np.uint32), np.empty(n_trees, int)
    # Few of these entries are ever written, and only those take memory.
    targets = np.empty(room * n_targets, np.uint32)
    fractions = np.empty(room * n_targets, np.float32)
    gains, seeds = np.zeros(table.width), rng.integers(2**62, size=n_trees)
    tried = min(_GROUPS, len(table.levels) // 2 + 2)
    size = _grow(
        table.levels, task.codes, task.ranges, task.weights, tried, cases, seeds,
        gains, roots, links, thresholds, offsets, targets, fractions,
    )  # fmt: skip
    entries = targets[: offsets[size]].copy(), fractions[: offsets[size]].copy()
    nodes = links[:size], thresholds[:size], offsets[: size + 1], *entries
    return Forest(np.diff(roots, append=size), *nodes, n_targets), gains


@kernel
def _quantise(table: np.ndarray, levels: np.ndarray) -> None:
    n_cases, width = table.shape
    row = np.empty(len(levels) * SHORTS, np.int16)
    for case in range(n_cases):
        for j in range(width):
            row[j] = np.int32(np.floor(table[case, j] * np.float32(_LEVELS)))
        for j in range(width, len(row)):
            row[j] = row[j - width]
        for group in range(len(levels)):
            store(levels, (group * n_cases + case) * SHORTS, load(row, group * SHORTS))


@inner
def _scramble(state: int) -> int:
    state = (state ^ state >> 31) * 0x2545F4914F6CDD1D + 1
    return state ^ state >> 29


@inner
def _below(state: int, shift: int, count: int) -> int:
    """A number below ``count``, from 20 of the state's bits."""
    return (state >> shift & 0xFFFFF) * count >> 20


@kernel
def _grow(
    levels: np.ndarray,
    codes: np.ndarray,
    ranges: np.ndarray,
    weights: np.ndarray,
    n_groups: int,
    training: np.ndarray,
    seeds: np.ndarray,
    gains: np.ndarray,
    roots: np.ndarray,
    links: np.ndarray,
    thresholds: np.ndarray,
    offsets: np.ndarray,
    targets: np.ndarray,
    fractions: np.ndarray,
) -> int:
    """Grow a tree for each seed, breadth first, and return the number of nodes.

    A row of ``nodes`` is a range of ``cases``, which stay sorted by class within it,
    and the node's own seed, so that a change in one branch reaches no other. The cases
    of one class are a run, so a target is a range of runs.
    """
    n_classes = 1
    for target in range(len(ranges)):
        n_classes = max(n_classes, ranges[target, 1] + 1)
    cases = np.empty(len(training), np.int64)
    spare, drawn = np.empty(len(cases), np.int64), np.empty(len(cases), np.int64)
    ends, drawn_ends = np.empty(n_classes, np.int64), np.empty(n_classes, np.int64)
    runs_before = np.empty(n_classes, np.int64)  # for each class
    running, each = np.zeros(n_classes + 1), np.zeros(n_classes)  # weights of the runs
    on_left = np.zeros((n_classes + 1) * SHORTS, np.float32)  # and left of each cut
    mixed = np.empty((len(ranges), 2), np.int64)  # the targets that a node can split
    nodes, cuts = np.empty((len(links), 3), np.int64), np.empty(SHORTS, np.int16)
    node, n_nodes, n_entries, tree = -1, 0, 0, 0
    while node + 1 < n_nodes or tree < len(seeds):
        node += 1
        if node == n_nodes:  # the last tree is whole, so begin the next
            for i in range(len(cases)):
                cases[i] = training[i]
            nodes[node, 0], nodes[node, 1], nodes[node, 2] = 0, len(cases), seeds[tree]
            roots[tree], tree, n_nodes = node, tree + 1, n_nodes + 1
        first, last, seed = nodes[node, 0], nodes[node, 1], nodes[node, 2]
        i, weight, n_runs = first, 0.0, 0
        for k in range(n_classes):
            runs_before[k] = n_runs
            if i < last and codes[cases[i]] == k:
                while i < last and codes[cases[i]] == k:
                    i, weight = i + 1, weight + weights[cases[i]]
                ends[n_runs], running[n_runs + 1] = i, weight
                n_runs += 1
        n_mixed, squares = 0, 0.0
        for target in range(len(ranges)):
            a, b = runs_before[ranges[target, 0]], runs_before[ranges[target, 1]]
            if a < b:
                targets[n_entries] = target
                fractions[n_entries] = (running[b] - running[a]) / weight
                n_entries += 1
                if b - a < n_runs:
                    mixed[n_mixed, 0], mixed[n_mixed, 1] = a, b
                    n_mixed += 1
                    squares += (running[b] - running[a]) ** 2
        offsets[node + 1] = n_entries
        if last - first < 2 * _LEAF or not n_mixed:
            continue

        # Draw from each run at even steps of its weight, so that all count alike.
        seed, n_drawn, start = _scramble(seed), 0, first
        for run in range(n_runs):
            size, i = ends[run] - start, start
            size = min(size, max(_FEWEST_TRIED, size * _TRIED_ON // (last - first)))
            each[run] = (running[run + 1] - running[run]) / size
            ahead = each[run] * (0.01 + _below(seed, 0, 980) / 1000)
            for _ in range(size):
                while ahead > weights[cases[i]] and i + 1 < ends[run]:
                    ahead, i = ahead - weights[cases[i]], i + 1
                drawn[n_drawn], n_drawn = cases[i] * SHORTS, n_drawn + 1
                ahead += each[run]
            start, drawn_ends[run] = ends[run], n_drawn

        best, column, cut = np.float32(np.inf), -1, 0
        for attempt in range(_GROUPS):
            if attempt >= n_groups and column >= 0:
                break
            seed = _scramble(seed)
            group, one = _below(seed, 0, len(levels)), _below(seed, 20, n_drawn)
            origin, run = group * len(codes) * SHORTS, 0
            while drawn_ends[run] <= one:
                run += 1
            n_unlike = n_drawn - drawn_ends[run] + (drawn_ends[run - 1] if run else 0)
            other = drawn_ends[run] + _below(seed, 40, n_unlike)
            other -= n_drawn * (other >= n_drawn)
            # A random bit picks the side of values that equal the cut, as most may do.
            sums = load(levels, origin + drawn[one]) + (seed >> 60 & 1)
            sums = sums + load(levels, origin + drawn[other])
            none = sums - sums
            count = left = left_squares = right_squares = floats(none)
            i = 0
            for run in range(n_runs):
                lower = none
                for j in range(i, drawn_ends[run]):
                    x = load(levels, origin + drawn[np.uint64(j)])
                    lower = if_less(x + x, sums, lower + 1, lower)
                i, count = drawn_ends[run], count + floats(lower)
                left = left + floats(lower) * each[run]
                store(on_left, (run + 1) * SHORTS, left)
            # The squared sums of each target's weight, on either side.
            for i in range(n_mixed):
                a, b = mixed[i, 0], mixed[i, 1]
                own = load_wide(on_left, b * SHORTS) - load_wide(on_left, a * SHORTS)
                right = running[b] - running[a] - own
                left_squares = left_squares + own * own
                right_squares = right_squares + right * right
            rest = weight - left
            rest = if_less(rest, _FAINT * weight, _FAINT * weight, rest)
            loss = 0 - left_squares / left - right_squares / rest
            loss = if_less(n_drawn - _LEAF, count, np.inf, loss)
            loss = if_less(count, _LEAF, np.inf, loss)
            if below(loss, best):
                best = least(loss)
                lane = trailing_zeros(below(if_less(best, loss, 1, 0), 1))
                store(cuts, 0, sums)
                column, cut = group * SHORTS + lane, (cuts[lane] + 1) >> 1
        if column < 0:
            continue

        middle, n_right = first, 0
        for i in range(first, last):
            case = cases[i]
            is_left = levels[column // SHORTS, case, column % SHORTS] < cut
            cases[middle] = spare[n_right] = case
            middle, n_right = middle + is_left, n_right + 1 - is_left
        for i in range(n_right):
            cases[middle + i] = spare[i]
        if min(middle - first, n_right) < _LEAF:  # a heavy case was drawn several times
            continue
        column %= len(gains)
        gains[column] -= best + squares / weight
        links[node, 0], links[node, 1] = column, n_nodes - node
        thresholds[node] = cut / _LEVELS
        for side in range(2):
            nodes[n_nodes, 0] = middle if side else first
            nodes[n_nodes, 1] = last if side else middle
            nodes[n_nodes, 2] = seed ^ (0x5851F42D4C957F2D * (side + 1))
            n_nodes += 1
    return n_nodes
