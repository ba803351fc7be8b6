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
    min_leaf: int

    @classmethod
    def of(cls, labels: np.ndarray, groups: np.ndarray, min_leaf: int) -> Self:
        counts = np.arange(len(labels) + 1)
        plogp = counts * _logarithms(len(labels).bit_length())[counts]
        sizes = np.bincount(groups[labels].ravel(), minlength=groups.max() + 1)
        by_group = -plogp - plogp[np.maximum(sizes[:, None] - counts, 0)]
        return cls(groups, by_group, groups.shape[1] * (plogp + plogp[::-1]), min_leaf)

    @property
    def unsplit(self) -> int:
        return int(self.by_group[:, 0].sum() + self.by_size[0])

    def gain(self, impurity: int) -> float:
        """The bits gained for each case, as a mean over the groupings."""
        shares = _BIT * (len(self.by_size) - 1) * self.groups.shape[1]
        return (self.unsplit - impurity) / shares

    def best_cuts(
        self, distances: np.ndarray, labels: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For (shapelet, case) distances: the least impurity, its gap and threshold."""
        rising = np.argsort(distances, axis=1)
        distances = np.take_along_axis(distances, rising, axis=1)
        left = np.tile(self.by_size[1:-1], (len(distances), 1))
        for group, table in enumerate(self.by_group):
            members = (self.groups == group).any(axis=1)[labels]
            left += table[np.cumsum(members[rising[:, :-1]], axis=1)]
        gaps, sizes = np.diff(distances), np.arange(1, len(labels))
        too_few = np.minimum(sizes, sizes[::-1]) < self.min_leaf
        left[too_few | (gaps <= _LEAST_GAP)] = self.unsplit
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
