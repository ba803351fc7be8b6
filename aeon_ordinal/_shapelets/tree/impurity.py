"""The entropy that a split leaves, and the best threshold on known distances.

A criterion sorts the classes into groups in one or more ways, and sums the entropies
of these groupings. Entropies are whole numbers, so that equal gains tie exactly.
"""

from functools import cache
from typing import NamedTuple, Self

import numpy as np

_BIT = 2**32
_LEAST_GAP = 1e-9  # distances that lie closer differ only by rounding
_HEAVIEST = 100  # the tables have an entry for each unit of weight
GAP_DECIMALS = 5  # gaps that agree this far are equally wide


def each_class(n_classes: int) -> np.ndarray:
    """One grouping, with a group for each class: plain entropy."""
    return np.arange(n_classes)[:, None].copy()


def each_boundary(ranks: np.ndarray) -> np.ndarray:
    """A grouping into lower and higher grades at each step of the scale."""
    steps = np.arange(ranks.min(), ranks.max())
    return 2 * np.arange(len(steps)) + (ranks[:, None] > steps)


def whole_weights(weights: np.ndarray) -> np.ndarray:
    """Round the classes' weights to small whole numbers in nearly the same ratios."""
    ratios = weights / weights.min()
    scaled = ratios * (_HEAVIEST // ratios.max() or _HEAVIEST / ratios.max())
    whole = scaled.round().clip(1).astype(int)
    return whole // np.gcd.reduce(whole)


class Impurity(NamedTuple):
    """Tables whose entries add up to the entropy left by a split, over all cases."""

    groups: np.ndarray  # (class, grouping)
    by_group: np.ndarray  # (group, its weight on the near side)
    by_size: np.ndarray  # (the weight on the near side)
    labels: np.ndarray
    is_original: np.ndarray  # copies count towards entropy, but fill no leaf
    fewest: int  # originals on the near side
    most: int
    weights: np.ndarray  # of a case of each class

    @classmethod
    def of(
        cls,
        originals: np.ndarray,
        groups: np.ndarray,
        min_leaf: int = 1,
        n_copies: int = 0,
        weights: np.ndarray | None = None,
    ) -> Self:
        """Tabulate for cases with these labels, followed by copies of them all."""
        labels, n = np.tile(originals, 1 + n_copies), len(originals)
        weights = np.ones(len(groups), int) if weights is None else weights
        total = int(weights[labels].sum())
        counts = np.arange(total + 1)
        plogp = counts * _logarithms(total.bit_length())[counts]
        sizes = _weigh_groups(groups, weights, labels)
        by_group = -plogp - plogp[np.maximum(sizes[:, None] - counts, 0)]
        by_size = groups.shape[1] * (plogp + plogp[::-1])
        is_original = np.arange(len(labels)) < n
        return cls(
            groups,
            by_group,
            by_size,
            labels,
            is_original,
            min_leaf,
            n - min_leaf,
            weights,
        )

    @property
    def unsplit(self) -> int:
        return int(self.by_group[:, 0].sum() + self.by_size[0])

    def gain(self, near: np.ndarray) -> float:
        """The bits for each case that a split gains, as a mean over the groupings."""
        n_groups, n_groupings = len(self.by_group), self.groups.shape[1]
        counts = _weigh_groups(self.groups, self.weights, self.labels[near])
        size, total = self.weights[self.labels[near]].sum(), len(self.by_size) - 1
        left = self.by_group[range(n_groups), counts].sum() + self.by_size[size]
        return (self.unsplit - left) / (_BIT * total * n_groupings)

    def best_cuts(
        self, distances: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For (shapelet, case) distances: the least impurity, its gap and threshold."""
        rising = np.argsort(distances, axis=1)
        distances = np.take_along_axis(distances, rising, axis=1)
        weights = self.weights[self.labels]
        left = self.by_size[np.cumsum(weights[rising[:, :-1]], axis=1)]
        for group, table in enumerate(self.by_group):
            members = weights * (self.groups == group).any(axis=1)[self.labels]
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


def _weigh_groups(
    groups: np.ndarray, weights: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """The weight of these cases in each group."""
    each = weights[labels].repeat(groups.shape[1])
    return np.bincount(groups[labels].ravel(), each, groups.max() + 1).astype(int)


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
