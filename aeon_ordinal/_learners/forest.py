"""Extremely randomised trees that minimise the ranked probability score.

A node tries one random threshold on each of many features, 16 neighbouring columns
at a time, so the table's columns must come shuffled. This is several times faster
than scikit-learn's trees on wide tables, and the model is four plain arrays.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aeon_ordinal._compile import kernel
from aeon_ordinal._lanes import WIDTH, counting, full, if_less, least, load

FOLDS = 5  # a tree leaves out one case in this many
_MOST_CASES = 7500  # offered to one tree, which bounds its time and size
_BLOCKS = 32  # groups of WIDTH features tried at a node, or half the table
_LEAF = 2
_NOISE = 4096


class Trees(NamedTuple):
    """The nodes of some trees. A tree's nodes are together, its root first."""

    sizes: np.ndarray  # nodes in each tree
    links: np.ndarray  # a node's feature, and the step to its left child; 0 at a leaf
    thresholds: np.ndarray  # values below it go left, others to the node after that
    values: np.ndarray  # (node, k): the share of its cases above grade k


def grow_round(
    table: np.ndarray, ranks: np.ndarray, grade_weights: np.ndarray, seed: int
) -> tuple[Trees, np.ndarray]:
    """Grow a tree for each fold. Score each case by the tree that left it out."""
    rng = np.random.default_rng(seed)
    places = rng.permutation(len(ranks))
    room, n_targets = FOLDS * min(len(ranks), _MOST_CASES), len(grade_weights) - 1
    trees = Trees(
        sizes=np.empty(FOLDS, np.int64),
        links=np.zeros((room, 2), np.int32),
        thresholds=np.zeros(room, np.float32),
        values=np.empty((room, n_targets), np.float32),
    )
    held_out = np.zeros((len(ranks), n_targets))
    _grow_round(
        table, ranks, grade_weights, np.argsort(ranks, kind="stable"), places,
        rng.random(_NOISE + WIDTH, np.float32), int(rng.integers(2**62)),
        *trees, held_out,
    )  # fmt: skip
    used = trees.sizes.sum()
    return Trees(trees.sizes, *(field[:used] for field in trees[1:])), held_out


def join(parts: Sequence[Trees]) -> Trees:
    return Trees(*map(np.concatenate, zip(*parts, strict=True)))


def predict(trees: Trees, table: np.ndarray) -> np.ndarray:
    """Return the mean, over the trees, of the leaves that each case reaches."""
    out = np.zeros((len(table), trees.values.shape[1]))
    _predict(*trees, table, np.arange(len(table)), out)
    return out / len(trees.sizes)


def attribute(trees: Trees, table: np.ndarray) -> tuple[float, np.ndarray]:
    """Credit each step down a tree to the column that decided it.

    Return the roots' mean score, summed over k, and the (case, column) credits.
    """
    roots = np.cumsum(trees.sizes) - trees.sizes
    totals = trees.values.sum(axis=1, dtype=float) / len(roots)
    credits = np.zeros(table.size)
    nodes = np.tile(roots, len(table))
    rows = np.arange(0, table.size, table.shape[1]).repeat(len(roots))
    while (inner := trees.links[nodes, 1] > 0).any():
        nodes, rows = nodes[inner], rows[inner]
        cells = rows + trees.links[nodes, 0]
        right = table.take(cells) >= trees.thresholds[nodes]
        children = nodes + trees.links[nodes, 1] + right
        np.add.at(credits, cells, totals[children] - totals[nodes])
        nodes = children
    return totals[roots].sum(), credits.reshape(table.shape)


@kernel
def _predict(
    sizes: np.ndarray,
    links: np.ndarray,
    thresholds: np.ndarray,
    values: np.ndarray,
    table: np.ndarray,
    cases: np.ndarray,
    out: np.ndarray,
) -> None:
    root = 0
    for size in sizes:
        for case in cases:
            node = root
            while links[node, 1]:
                right = table[case, links[node, 0]] >= thresholds[node]
                node += links[node, 1] + right
            for k in range(out.shape[1]):
                out[case, k] += values[node, k]
        root += size


@kernel
def _scramble(state: int) -> int:
    state = (state ^ state >> 31) * 0x2545F4914F6CDD1D + 1
    return state ^ state >> 29


@kernel
def _grow_round(
    table: np.ndarray,
    ranks: np.ndarray,
    grade_weights: np.ndarray,
    by_rank: np.ndarray,
    places: np.ndarray,
    noise: np.ndarray,
    seed: int,
    sizes: np.ndarray,
    links: np.ndarray,
    thresholds: np.ndarray,
    values: np.ndarray,
    held_out: np.ndarray,
) -> None:
    n, root = len(ranks), np.int64(0)
    inside, outside = np.empty(n, np.int64), np.empty(n, np.int64)
    for fold in range(FOLDS):
        n_inside = n_outside = 0
        for case in by_rank:
            if places[case] % FOLDS == fold:
                outside[n_outside] = case
                n_outside += 1
            elif (places[case] + fold * _MOST_CASES) % n < _MOST_CASES:
                inside[n_inside] = case
                n_inside += 1
        tree = links[root:], thresholds[root:], values[root:]
        cases, seed = inside[:n_inside], _scramble(seed + 1)
        sizes[fold] = _grow(table, ranks, grade_weights, cases, noise, seed, *tree)
        _predict(sizes[fold : fold + 1], *tree, table, outside[:n_outside], held_out)
        root += sizes[fold]


@kernel
def _grow(
    table: np.ndarray,
    ranks: np.ndarray,
    grade_weights: np.ndarray,
    cases: np.ndarray,
    noise: np.ndarray,
    seed: int,
    links: np.ndarray,
    thresholds: np.ndarray,
    values: np.ndarray,
) -> int:
    """Grow one tree, breadth first, and return its size.

    A row of ``nodes`` is a range of ``cases``, which stay sorted by rank within it,
    and the node's own seed, so that a change in one branch reaches no other.
    """
    n_grades, width = len(grade_weights), table.shape[1]
    ends, spare = np.empty(n_grades, np.int64), np.empty(len(cases), np.int64)
    nodes = np.empty((len(cases), 3), np.int64)
    nodes[0, 0], nodes[0, 1], nodes[0, 2] = 0, len(cases), seed
    node, n_nodes = -1, 1
    while node + 1 < n_nodes:
        node += 1
        first, last, seed = nodes[node, 0], nodes[node, 1], nodes[node, 2]
        i, weight = first, 0.0
        for k in range(n_grades):
            while i < last and ranks[cases[i]] == k:
                i, weight = i + 1, weight + grade_weights[k]
            ends[k] = i
            if k < n_grades - 1:
                values[node, k] = weight
        for k in range(n_grades - 1):
            values[node, k] = max(0.0, 1 - values[node, k] / weight)
        if last - first < 2 * _LEAF or ranks[cases[first]] == ranks[cases[last - 1]]:
            continue

        best, feature = np.float32(0), -1
        for _ in range(min(_BLOCKS, width // (2 * WIDTH) + 1)):
            seed = _scramble(seed)
            column = (seed >> 12) % (width // WIDTH) * WIDTH
            low = high = load(table, cases[first] * width + column)
            for i in range(first + 1, last):
                x = load(table, cases[np.uint64(i)] * width + column)
                low, high = if_less(x, low, x, low), if_less(high, x, x, high)
            cut = low + (high - low) * load(noise, seed & (_NOISE - 1))

            # Squared sums of the weight at or below each grade, on either side.
            count = left = left_squares = right_squares = full(0)
            i, so_far = first, 0.0
            for k in range(n_grades):
                below = full(0)
                so_far += (ends[k] - i) * grade_weights[k]
                for j in range(i, ends[k]):
                    x = load(table, cases[np.uint64(j)] * width + column)
                    below = below + if_less(x, cut, 1, 0)
                i = ends[k]
                count, left = count + below, left + below * grade_weights[k]
                left_squares = left_squares + left * left
                right_squares = right_squares + (so_far - left) * (so_far - left)
            loss = 0 - left_squares / left - right_squares / (weight - left)
            loss = if_less(
                count, _LEAF, 0, if_less(last - first - _LEAF, count, 0, loss)
            )
            if least(loss) < best:
                best = least(loss)
                lane = least(if_less(best, loss, WIDTH, counting()))
                feature = column + int(lane)
                elsewhere = (counting() - lane) * (counting() - lane)
                thresholds[node] = least(if_less(0, elsewhere, np.inf, cut))
        if feature < 0:
            continue

        middle, n_right = first, 0
        for i in range(first, last):
            if table[cases[i], feature] < thresholds[node]:
                cases[middle] = cases[i]
                middle += 1
            else:
                spare[n_right] = cases[i]
                n_right += 1
        for i in range(n_right):
            cases[middle + i] = spare[i]
        links[node, 0], links[node, 1] = feature, n_nodes - node
        for side in range(2):
            nodes[n_nodes, 0] = middle if side else first
            nodes[n_nodes, 1] = last if side else middle
            nodes[n_nodes, 2] = seed ^ (0x5851F42D4C957F2D * (side + 1))
            n_nodes += 1
    return n_nodes
