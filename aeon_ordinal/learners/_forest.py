"""Extremely randomised trees that minimise the ranked probability score.

A node tries one random threshold on each of many features, 16 neighbouring columns
at a time, so the table's columns must come shuffled. This is several times faster
than scikit-learn's trees on wide tables, and the model is four plain arrays.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from aeon_ordinal._compile import kernel
from aeon_ordinal._lanes import WIDTH, below, counting, full, if_less, least, load

_MOST_CASES = 6000  # for the trees of one call, which bounds their time and size
_BLOCKS = 32  # groups of WIDTH features tried at a node, or half the table
_LEAF = 2
_RANGED_ON = 32  # cases of a node, within whose range thresholds are drawn
_NOISE = 4096
_FAINT = 1e-5  # a smaller part of a node's weight is lost in float32's rounding


@dataclass(frozen=True, eq=False)
class Forest:
    """The nodes of some trees. A tree's nodes are together, its root first."""

    sizes: np.ndarray  # nodes in each tree
    links: np.ndarray  # a node's column, and the step to its left child; 0 at a leaf
    thresholds: np.ndarray  # values below it go left, others to the node after that
    values: np.ndarray  # (node, k): the fraction of its cases' weight above grade k

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Put the trees of several forests in one."""
        fields = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, fields))

    @property
    def columns(self) -> np.ndarray:
        """The columns that any tree tests."""
        return np.unique(self.links[self.links[:, 1] > 0, 0])

    def predict(self, table: np.ndarray, cases: np.ndarray | None = None) -> np.ndarray:
        """Return the mean, over the trees, of the leaves that each case reaches."""
        cases = np.arange(len(table)) if cases is None else cases
        out = np.zeros((len(cases), self.values.shape[1]))
        _predict(
            self.sizes, self.links, self.thresholds, self.values, table, cases, out
        )
        return out / len(self.sizes)

    def attribute(self, table: np.ndarray, weight: float, credits: np.ndarray) -> float:
        """Add each column's part of the summed scores to ``credits``; give the rest.

        Each step down a tree is credited to the column that decided it.
        """
        roots = np.cumsum(self.sizes) - self.sizes
        totals = self.values.sum(axis=1, dtype=float) * (weight / len(roots))
        nodes = np.tile(roots, len(table))
        rows = np.arange(0, table.size, table.shape[1]).repeat(len(roots))
        while (inner := self.links[nodes, 1] > 0).any():
            nodes, rows = nodes[inner], rows[inner]
            cells = rows + self.links[nodes, 0]
            right = table.take(cells) >= self.thresholds[nodes]
            children = nodes + self.links[nodes, 1] + right
            np.add.at(credits.ravel(), cells, totals[children] - totals[nodes])
            nodes = children
        return totals[roots].sum()

    def moved(self, columns: np.ndarray) -> Self:
        """The same model, for a table that holds column i at ``columns[i]``."""
        links = self.links.copy()
        links[:, 0] = columns[links[:, 0]]
        return replace(self, links=links)


def shuffle_columns(width: int, most: int, rng: np.random.Generator) -> np.ndarray:
    """Draw up to ``most`` columns, and repeat some to fill the last lanes."""
    kept = rng.permutation(width)[:most]
    return np.resize(kept, -(-len(kept) // WIDTH) * WIDTH)


def grow_forest(
    table: np.ndarray,
    ranks: np.ndarray,
    weights: np.ndarray,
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
    cases = cases[np.argsort(ranks[cases], kind="stable")]
    # With each group of columns in one piece, a node's reads stay close together.
    groups = table.reshape(len(table), -1, WIDTH).transpose(1, 0, 2)
    sample = (
        groups[np.arange(len(groups))[:, None], cases],
        ranks[cases],
        weights[cases].astype(np.float32),
    )
    room = n_trees * len(cases)
    links, thresholds = np.zeros((room, 2), np.int32), np.zeros(room, np.float32)
    values = np.empty((room, ranks.max()), np.float32)
    noise = rng.random(_NOISE + WIDTH, np.float32)
    ends, gains = [0], np.zeros(table.shape[1])
    for seed in rng.integers(2**62, size=n_trees).tolist():
        root = ends[-1]
        tree = links[root:], thresholds[root:], values[root:]
        ends.append(root + _grow(*sample, noise, seed, gains, *tree))
    used = slice(ends[-1])
    return Forest(np.diff(ends), links[used], thresholds[used], values[used]), gains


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
    """Move all cases down a tree a step at a time, so that their reads overlap."""
    nodes, moving = np.empty(len(cases), np.uint64), np.empty(len(cases), np.uint64)
    root = 0
    for size in sizes:
        for row in range(len(cases)):
            nodes[row], moving[row] = root, row
        n_moving = len(cases) if size > 1 else 0
        while n_moving:
            n_left = 0
            for i in range(n_moving):
                at = moving[i]
                node = nodes[at]
                x = table[np.uint64(cases[at]), np.uint64(links[node, 0])]
                nodes[at] = node = node + np.uint64(
                    links[node, 1] + (x >= thresholds[node])
                )
                moving[np.uint64(n_left)] = at
                n_left += links[node, 1] > 0
            n_moving = n_left
        for row in range(len(cases)):
            for k in range(out.shape[1]):
                out[row, k] += values[nodes[row], k]
        root += size


@kernel
def _scramble(state: int) -> int:
    state = (state ^ state >> 31) * 0x2545F4914F6CDD1D + 1
    return state ^ state >> 29


@kernel
def _grow(
    table: np.ndarray,  # (group of columns, case, lane)
    ranks: np.ndarray,
    weights: np.ndarray,
    noise: np.ndarray,
    seed: int,
    gains: np.ndarray,
    links: np.ndarray,
    thresholds: np.ndarray,
    values: np.ndarray,
) -> int:
    """Grow one tree, breadth first, and return its size.

    A row of ``nodes`` is a range of ``cases``, which stay sorted by rank within it,
    and the node's own seed, so that a change in one branch reaches no other.
    """
    n_grades, cases = values.shape[1] + 1, np.arange(len(ranks))
    ends, spare = np.empty(n_grades, np.int64), np.empty(len(cases), np.int64)
    running = np.empty(n_grades)  # a node's weight at or below each grade
    nodes = np.empty((len(cases), 3), np.int64)
    nodes[0, 0], nodes[0, 1], nodes[0, 2] = 0, len(cases), seed
    node, n_nodes = -1, 1
    while node + 1 < n_nodes:
        node += 1
        first, last, seed = nodes[node, 0], nodes[node, 1], nodes[node, 2]
        i, weight = first, 0.0
        for k in range(n_grades):
            while i < last and ranks[cases[i]] == k:
                i, weight = i + 1, weight + weights[cases[i]]
            ends[k], running[k] = i, weight
        for k in range(n_grades - 1):
            values[node, k] = 1 - running[k] / weight
        if last - first < 2 * _LEAF or ranks[cases[first]] == ranks[cases[last - 1]]:
            continue

        best, feature = np.float32(0), -1
        for _ in range(min(_BLOCKS, len(table) // 2 + 1)):
            seed = _scramble(seed)
            group = (seed >> 12 & 0xFFFFFFF) * len(table) >> 28
            origin = group * len(ranks) * WIDTH
            low = high = load(table, origin + cases[last - 1] * WIDTH)
            for i in range(first, last - 1, 1 + (last - first) // _RANGED_ON):
                x = load(table, origin + cases[np.uint64(i)] * WIDTH)
                low, high = if_less(x, low, x, low), if_less(high, x, x, high)
            cut = low + (high - low) * load(noise, seed & (_NOISE - 1))

            # Squared sums of the weight at or below each grade, on either side.
            count = left = left_squares = right_squares = full(0)
            i = first
            for k in range(n_grades):
                for j in range(i, ends[k]):
                    case = cases[np.uint64(j)]
                    x = load(table, origin + case * WIDTH)
                    count = if_less(x, cut, count + 1, count)
                    left = if_less(x, cut, left + weights[np.uint64(case)], left)
                i, right = ends[k], running[k] - left
                left_squares = left_squares + left * left
                right_squares = right_squares + right * right
            rest = weight - left
            rest = if_less(rest, _FAINT * weight, _FAINT * weight, rest)
            loss = 0 - left_squares / left - right_squares / rest
            loss = if_less(
                count, _LEAF, 0, if_less(last - first - _LEAF, count, 0, loss)
            )
            if below(loss, best):
                best = least(loss)
                lane = least(if_less(best, loss, WIDTH, counting()))
                feature = group * WIDTH + int(lane)
                elsewhere = (counting() - lane) * (counting() - lane)
                thresholds[node] = least(if_less(0, elsewhere, np.inf, cut))
        if feature < 0:
            continue

        gains[feature] -= best
        for k in range(n_grades):
            gains[feature] -= running[k] ** 2 / weight
        middle, n_right = first, 0
        for i in range(first, last):
            if table[feature // WIDTH, cases[i], feature % WIDTH] < thresholds[node]:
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
