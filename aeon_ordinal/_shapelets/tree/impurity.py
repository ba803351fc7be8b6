"""The entropy that a split leaves, and the best threshold on known distances.

A criterion sorts the classes into groups in one or more ways, and sums the entropies
of these groupings. Entropies are whole numbers, so that equal gains tie exactly.
"""

from functools import cache
from typing import NamedTuple, Self

import numpy as np

_BIT = 2**32
_LEAST_GAP = 1e-9  # distances that lie closer differ only by rounding
GAP_DECIMALS = 5  # gaps that agree this far are equally wide


def each_class(n_classes: int) -> np.ndarray:
    """One grouping, with a group for each class: plain entropy."""
    return np.arange(n_classes)[:, None].copy()


def each_boundary(ranks: np.ndarray) -> np.ndarray:
    """A grouping into lower and higher grades at each step of the scale."""
    steps = np.arange(ranks.min(), ranks.max())
    return 2 * np.arange(len(steps)) + (ranks[:, None] > steps)


class Impurity(NamedTuple):
    """Tables whose entries add up to the entropy left by a split, over all cases."""

    groups: np.ndarray  # (class, grouping)
    by_group: np.ndarray  # (group, its cases on the near side)
    by_size: np.ndarray  # (cases on the near side)
    labels: np.ndarray
    is_original: np.ndarray  # copies count towards entropy, but fill no leaf
    fewest: int  # originals on the near side
    most: int

    @classmethod
    def of(
        cls,
        originals: np.ndarray,
        groups: np.ndarray,
        min_leaf: int = 1,
        n_copies: int = 0,
    ) -> Self:
        """Tabulate for cases with these labels, followed by copies of them all."""
        labels, n = np.tile(originals, 1 + n_copies), len(originals)
        counts = np.arange(len(labels) + 1)
        plogp = counts * _logarithms(len(labels).bit_length())[counts]
        sizes = np.bincount(groups[labels].ravel(), minlength=groups.max() + 1)
        by_group = -plogp - plogp[np.maximum(sizes[:, None] - counts, 0)]
        by_size = groups.shape[1] * (plogp + plogp[::-1])
        return cls(
            groups, by_group, by_size, labels, counts[1:] <= n, min_leaf, n - min_leaf
        )

    @property
    def unsplit(self) -> int:
        return int(self.by_group[:, 0].sum() + self.by_size[0])

    def gain(self, near: np.ndarray) -> float:
        """The bits for each case that a split gains, as a mean over the groupings."""
        n_groups, n_groupings = len(self.by_group), self.groups.shape[1]
        counts = np.bincount(self.groups[self.labels[near]].ravel(), None, n_groups)
        left = self.by_group[range(n_groups), counts].sum() + self.by_size[near.sum()]
        return (self.unsplit - left) / (_BIT * len(near) * n_groupings)

    def best_cuts(
        self, distances: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For (shapelet, case) distances: the least impurity, its gap and threshold."""
        rising = np.argsort(distances, axis=1)
        distances = np.take_along_axis(distances, rising, axis=1)
        left = np.tile(self.by_size[1:-1], (len(distances), 1))
        for group, table in enumerate(self.by_group):
            members = (self.groups == group).any(axis=1)[self.labels]
            left += table[np.cumsum(members[rising[:, :-1]], axis=1)]
        gaps, sizes = (
            np.diff(distances),
            self.is_original[rising[:, :-1]].cumsum(axis=1),
        )
        allowed = (self.fewest <= sizes) & (sizes <= self.most) & (gaps > _LEAST_GAP)
        left[~allowed] = self.unsplit
        rounded = gaps.round(GAP_DECIMALS)
        is_least = left == left.min(axis=1, keepdims=True)
        cuts = np.arange(len(left)), np.where(is_least, rounded, -1).argmax(axis=1)
        return left[cuts], rounded[cuts], distances[cuts] + gaps[cuts] / 2


@cache
def _logarithms(n_bits: int) -> np.ndarray:
    """Built from those of primes, so that log(ab) is exactly log(a) + log(b)."""
    logs = np.zeros(2**n_bits, np.int64)
    for number in range(2, len(logs)):
        power = len(logs) if logs[number] else number
        while power < len(logs):
            logs[power::power] += round(np.log2(number) * _BIT)
            power *= number
    return logs
