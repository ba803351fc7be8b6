"""Extremely randomised trees that minimise the squared error of the targets.

For grades that is the ranked probability score. In a tree of classes, an error then
costs more the farther apart the two classes are.

A node tries one random threshold on each of many features, 16 neighbouring columns
at a time, so the table's columns must come shuffled. This is several times faster
than scikit-learn's trees on wide tables, and the model is plain arrays.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from aeon_ordinal._compile import kernel
from aeon_ordinal._lanes import (
    WIDTH,
    below,
    counting,
    full,
    if_less,
    least,
    load,
    store,
)
from aeon_ordinal.learners._task import Task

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
    # A node holds the fraction of its weight in each target. Most are 0, and left out.
    offsets: np.ndarray  # where each node's entries begin
    targets: np.ndarray
    fractions: np.ndarray
    n_targets: int

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Put the trees of several forests in one."""
        names = "sizes", "links", "thresholds", "targets", "fractions"
        fields = {n: np.concatenate([vars(part)[n] for part in parts]) for n in names}
        counts = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
        offsets = counts.cumsum(dtype=np.uint32)
        return cls(**fields, offsets=offsets, n_targets=parts[0].n_targets)

    @property
    def values(self) -> csr_array:
        """The (node, target) fractions."""
        entries = self.fractions, self.targets, self.offsets
        return csr_array(entries, (len(self.links), self.n_targets))

    @property
    def columns(self) -> np.ndarray:
        """The columns that any tree tests."""
        return np.unique(self.links[self.links[:, 1] > 0, 0])

    def predict(self, table: np.ndarray, cases: np.ndarray | None = None) -> np.ndarray:
        """Return the mean, over the trees, of the leaves that each case reaches."""
        cases = np.arange(len(table)) if cases is None else cases
        out = np.zeros((len(cases), self.n_targets))
        leaves = self.offsets, self.targets, self.fractions
        _predict(self.sizes, self.links, self.thresholds, *leaves, table, cases, out)
        return out / len(self.sizes)

    def attribute(
        self, table: np.ndarray, contrast: np.ndarray, credits: np.ndarray
    ) -> float:
        """Add each column's part of ``scores @ contrast`` to credits; give the rest.

        Each step down a tree is credited to the column that decided it.
        """
        roots = np.cumsum(self.sizes) - self.sizes
        totals = self.values @ (contrast / len(roots))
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
    # With each group of columns in one piece, a node's reads stay close together.
    groups = table.reshape(len(table), -1, WIDTH).transpose(1, 0, 2)
    sample = (
        groups[np.arange(len(groups))[:, None], cases],
        task.codes[cases],
        task.ranges,
        task.weights[cases].astype(np.float32),
    )
    noise = rng.random(_NOISE + WIDTH, np.float32)
    trees, gains = [], np.zeros(table.shape[1])
    for seed in rng.integers(2**62, size=n_trees).tolist():
        links, thresholds = (
            np.zeros((len(cases), 2), np.int32),
            np.zeros(len(cases), "f"),
        )
        offsets, room = (
            np.zeros(len(cases) + 1, np.uint32),
            len(cases) * len(task.ranges),
        )
        targets, fractions = np.empty(room, np.uint32), np.empty(room, np.float32)
        nodes = links, thresholds, offsets, targets, fractions
        size = _grow(*sample, noise, seed, gains, *nodes)
        used = slice(offsets[size])
        trees.append(
            Forest(
                np.array([size]), links[:size], thresholds[:size], offsets[: size + 1],
                targets[used].copy(), fractions[used].copy(), len(task.ranges),
            )
        )  # fmt: skip
    return Forest.join(trees), gains


@kernel
def _predict(
    sizes: np.ndarray,
    links: np.ndarray,
    thresholds: np.ndarray,
    offsets: np.ndarray,
    targets: np.ndarray,
    fractions: np.ndarray,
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
            for i in range(offsets[nodes[row]], offsets[nodes[row] + np.uint64(1)]):
                out[row, targets[i]] += fractions[i]
        root += size


@kernel
def _scramble(state: int) -> int:
    state = (state ^ state >> 31) * 0x2545F4914F6CDD1D + 1
    return state ^ state >> 29


@kernel
def _grow(
    table: np.ndarray,  # (group of columns, case, lane)
    codes: np.ndarray,
    ranges: np.ndarray,
    weights: np.ndarray,
    noise: np.ndarray,
    seed: int,
    gains: np.ndarray,
    links: np.ndarray,
    thresholds: np.ndarray,
    offsets: np.ndarray,
    targets: np.ndarray,
    fractions: np.ndarray,
) -> int:
    """Grow one tree, breadth first, and return its size.

    A row of ``nodes`` is a range of ``cases``, which stay sorted by class within it,
    and the node's own seed, so that a change in one branch reaches no other. The cases
    of one class are a run, so a target is a range of runs.
    """
    n_classes, cases = ranges.max() + 1, np.arange(len(codes))
    spare, ends = np.empty(len(cases), np.int64), np.empty(n_classes, np.int64)
    runs_before = np.empty(n_classes + 1, np.int64)  # for each class
    running = np.zeros(n_classes + 1)  # a node's weight before each run
    on_left = np.zeros((n_classes + 1) * WIDTH, np.float32)  # and left of each cut
    mixed = np.empty((len(ranges), 2), np.int64)  # the targets that a node can split
    nodes = np.empty((len(cases), 3), np.int64)
    nodes[0, 0], nodes[0, 1], nodes[0, 2] = 0, len(cases), seed
    node, n_nodes, n_entries = -1, 1, 0
    while node + 1 < n_nodes:
        node += 1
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

        best, feature = np.float32(np.inf), -1
        for _ in range(min(_BLOCKS, len(table) // 2 + 1)):
            seed = _scramble(seed)
            group = (seed >> 12 & 0xFFFFFFF) * len(table) >> 28
            origin = group * len(codes) * WIDTH
            low = high = load(table, origin + cases[last - 1] * WIDTH)
            for i in range(first, last - 1, 1 + (last - first) // _RANGED_ON):
                x = load(table, origin + cases[np.uint64(i)] * WIDTH)
                low, high = if_less(x, low, x, low), if_less(high, x, x, high)
            cut = low + (high - low) * load(noise, seed & (_NOISE - 1))

            count = left = left_squares = right_squares = full(0)
            i = first
            for run in range(n_runs):
                for j in range(i, ends[run]):
                    case = cases[np.uint64(j)]
                    x = load(table, origin + case * WIDTH)
                    count = if_less(x, cut, count + 1, count)
                    left = if_less(x, cut, left + weights[np.uint64(case)], left)
                i = ends[run]
                store(on_left, (run + 1) * WIDTH, left)
            # The squared sums of each target's weight, on either side.
            for i in range(n_mixed):
                start, stop = mixed[i, 0], mixed[i, 1]
                own = load(on_left, stop * WIDTH) - load(on_left, start * WIDTH)
                right = running[stop] - running[start] - own
                left_squares = left_squares + own * own
                right_squares = right_squares + right * right
            rest = weight - left
            rest = if_less(rest, _FAINT * weight, _FAINT * weight, rest)
            loss = 0 - left_squares / left - right_squares / rest
            loss = if_less(
                count, _LEAF, np.inf, if_less(last - first - _LEAF, count, np.inf, loss)
            )
            if below(loss, best):
                best = least(loss)
                lane = least(if_less(best, loss, WIDTH, counting()))
                feature = group * WIDTH + int(lane)
                elsewhere = (counting() - lane) * (counting() - lane)
                thresholds[node] = least(if_less(0, elsewhere, np.inf, cut))
        if feature < 0:
            continue

        gains[feature] -= best + squares / weight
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
