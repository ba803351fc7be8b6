"""A forest of decision trees, as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from aeon_ordinal._compile import kernel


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
        _attribute(roots, self.links, self.thresholds, totals, table, credits)
        return totals[roots].sum()

    def moved(self, columns: np.ndarray) -> Self:
        """The same model, for a table that holds column i at ``columns[i]``."""
        links = self.links.copy()
        links[:, 0] = columns[links[:, 0]]
        return replace(self, links=links)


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
def _attribute(
    roots: np.ndarray,
    links: np.ndarray,
    thresholds: np.ndarray,
    totals: np.ndarray,
    table: np.ndarray,
    credits: np.ndarray,
) -> None:
    for root in roots:
        for case in range(len(table)):
            node = root
            while links[node, 1]:
                column = links[node, 0]
                child = (
                    node + links[node, 1] + (table[case, column] >= thresholds[node])
                )
                credits[case, column] += totals[child] - totals[node]
                node = child
