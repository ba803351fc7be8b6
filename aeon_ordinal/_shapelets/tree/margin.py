"""Choosing a node's question from a pool, by its gain under a soft threshold.

Among thousands of candidates, many part a few dozen cases perfectly by chance. So a
case that lies close to the threshold counts partly on each side, and a split gains
most if it leaves a margin that is wide against the spread of the distances.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from aeon_ordinal._shapelets.tree.pool import Pool
from aeon_ordinal._shapelets.tree.structure import Question, Rules
from aeon_ordinal._workers import Workers

SOFTNESS = 0.5  # the width of a threshold, in standard deviations of the distances
_COARSE, _FINE = 8, 64  # thresholds that are tried for each candidate, and the chosen
_LEAST_RANGE = 1e-5  # distances that lie relatively closer differ only by rounding
_LEAST_MINORITY = 0.02  # of a class; it keeps a tree small however many the cases are
_MOST_OUTSIDERS = 32
_RIVALS, _RIVAL_GAIN = 0.01, 0.5  # the best share of a pool, if near the best gain
_BLOCK = 2**15  # distances that are scored at once, so that they stay in the cache


class SoftEntropy(NamedTuple):
    """The criterion, for cases that lie partly on each side of a threshold."""

    weights: np.ndarray  # of the cases, summing to 1
    members: np.ndarray  # (group, case) weights, with a last row for all the cases
    signs: np.ndarray  # by which each row's entropy term counts

    @classmethod
    def of(cls, groups: np.ndarray, weights: np.ndarray) -> Self:
        """Tabulate for cases in these (case, grouping) groups."""
        groups = groups[:, np.ptp(groups, axis=0) > 0]
        weights = (weights / weights.sum()).astype(np.float32)
        inside = [(groups == group).any(axis=1) for group in np.unique(groups)]
        signs = np.append(np.full(len(inside), -1 / groups.shape[1]), 1)
        members = np.vstack([inside * weights, weights])
        return cls(weights, members, signs.astype(np.float32))

    def standardise(self, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return (case, candidate) deviations from the mean, and their spread."""
        deviations = distances - self.weights @ distances
        return deviations, np.sqrt(self.weights @ deviations**2) + 1e-12

    def gains(self, distances: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        """Return the bits that each of the (threshold, candidate) thresholds gains."""
        width = SOFTNESS * self.standardise(distances)[1]
        sides = (thresholds / width)[:, None] - distances / width
        scales = np.square(sides)
        scales += 1
        sides /= np.sqrt(scales, out=scales)  # from -1, for far, to 1, for near
        totals = self.members.sum(axis=1, keepdims=True)
        near = (totals + self.members @ sides) / 2
        return self._bits(totals) - self._bits(near) - self._bits(totals - near)

    def _bits(self, masses: np.ndarray) -> np.ndarray:
        masses = np.maximum(masses, 1e-30)
        return self.signs @ (masses * np.log2(masses))


@dataclass
class MarginSearch:
    """Finds the questions of a tree that is grown on the ``training`` cases."""

    pool: Pool
    labels: np.ndarray
    training: np.ndarray
    rules: Rules
    rng: np.random.Generator
    workers: Workers

    def __call__(self, cases: np.ndarray) -> Question | None:
        """Return the question for the node that these cases reach, if it needs one."""
        counts, sizes = (
            np.bincount(self.labels[some], minlength=len(self.rules.groups))
            for some in (cases, self.training)
        )
        shares = counts / sizes.clip(1)
        if shares.sum() - shares.max() < _LEAST_MINORITY or not len(self.pool.kinds):
            return None
        rows, criterion = self._judges(cases, shares)
        distances = self.pool.distances[rows]
        size = max(1, _BLOCK // len(rows))

        def best_gains(first: int) -> np.ndarray:
            block = distances[:, first : first + size]
            return self._try(block, len(cases), criterion, _COARSE)[0].max(axis=0)

        blocks = range(0, distances.shape[1], size)
        gains = np.concatenate(self.workers.map(best_gains, blocks))
        if gains.max() <= 0:
            return None
        chosen = _most_typical(gains, distances, criterion)
        gains, cuts = self._try(distances[:, [chosen]], len(cases), criterion, _FINE)
        places, kind, lag, unit, _ = (field[..., chosen] for field in self.pool)
        case, channel, start, length = places.tolist()
        threshold = float(cuts.flat[gains.argmax()] * unit)
        return Question(case, channel, start, length, threshold, str(kind), int(lag))

    def _judges(
        self, cases: np.ndarray, shares: np.ndarray
    ) -> tuple[np.ndarray, SoftEntropy]:
        """The pool's rows that judge a split, the node's own first, and the criterion.

        A few stray cases say little of their class. So cases that went elsewhere in
        the tree have a say too, by the share of their class that reaches this node.
        """
        others = np.setdiff1d(self.training, cases, assume_unique=True)
        others = self.rng.permutation(others[shares[self.labels[others]] > 0])
        rows = np.append(cases, others[:_MOST_OUTSIDERS])
        labels = self.labels[rows]
        weights = np.append(np.ones(len(cases)), shares[labels[len(cases) :]] / 2)
        if self.rules.weights is not None:
            weights *= self.rules.weights[labels]
        copies = np.arange(1 + len(self.rules.stretches))
        groups = self.rules.groups[np.tile(labels, len(copies))]
        criterion = SoftEntropy.of(groups, np.tile(weights, len(copies)))
        return (rows + len(self.labels) * copies[:, None]).ravel(), criterion

    def _try(
        self, distances: np.ndarray, n_own: int, criterion: SoftEntropy, count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return gains, and their thresholds: even steps that fill both leaves."""
        own, fewest = distances[:n_own], self.rules.min_leaf
        if fewest > 1:
            own = np.sort(own, axis=0)[fewest - 1 : n_own - fewest + 1]
        low, high = own.min(axis=0), own.max(axis=0)
        steps = np.arange(1, count + 1, dtype=np.float32)[:, None] / (count + 1)
        thresholds = low + (high - low) * steps
        varies = high - low > _LEAST_RANGE * (1 + high)
        return np.where(varies, criterion.gains(distances, thresholds), 0), thresholds


def _most_typical(
    gains: np.ndarray, distances: np.ndarray, criterion: SoftEntropy
) -> int:
    """Of the best candidates, pick the one that correlates most with the others.

    The very best owes part of its gain to chance, which its rivals do not share.
    """
    rivals = np.argsort(-gains, kind="stable")[: 1 + int(_RIVALS * len(gains))]
    rivals = rivals[gains[rivals] >= _RIVAL_GAIN * gains.max()]
    deviations, spreads = criterion.standardise(distances[:, rivals])
    scores = deviations / spreads
    agreement = (((scores.T * criterion.weights) @ scores) ** 2).mean(axis=1)
    # Ties, as between two rivals, go to the greater gain and not to rounding.
    return int(rivals[np.argmax(agreement > agreement.max() - 1e-4)])
