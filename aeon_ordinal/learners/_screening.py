"""Learners on the best columns of all the blocks together.

Where a few columns among thousands hold the class, the rest drown them. Each fold ranks
the columns without its own cases, so its scores stay honest.
"""

from typing import NamedTuple, Self

import numpy as np

from aeon_ordinal._workers import Workers
from aeon_ordinal.learners._blocks import Learner, count_trees
from aeon_ordinal.learners._forest import Forest
from aeon_ordinal.learners._growth import grow_forest, quantise
from aeon_ordinal.learners._kernel_ridge import KernelRidge, fit_kernel_ridge
from aeon_ordinal.learners._task import Task

_CANDIDATES, _FOR_KERNEL, _BEST = 768, 256, 96


class Shortlist(NamedTuple):
    """The columns that any fold's trees found most useful, of the blocks so far."""

    places: np.ndarray  # in the whole scaled table
    table: np.ndarray
    gains: np.ndarray  # (fold, column): the squared error that their splits removed

    @classmethod
    def of(cls, *parts: Self) -> Self:
        """Join some, and drop the columns that no fold would choose."""
        gains = np.hstack([part.gains for part in parts])
        kept = np.zeros(gains.shape[1], bool)
        for own in gains:
            kept[_top(own, _CANDIDATES)] = True
        masks = np.split(kept, np.cumsum([len(part.places) for part in parts])[:-1])
        fields = zip(*parts, strict=True)
        return cls(
            *(
                np.hstack([f.compress(m, -1) for f, m in zip(own, masks, strict=True)])
                for own in fields
            )
        )


def fit_screened(
    shortlist: Shortlist,
    task: Task,
    rng: np.random.Generator,
    workers: Workers,
) -> tuple[list[Learner], np.ndarray]:
    """Fit two forests and a kernel ridge. Give their out-of-fold scores too.

    The first forest ranks the shortlist afresh, as gains in different blocks do not
    compare well. The other two learners read the columns that it found best.
    """
    table, n_trees = shortlist.table, count_trees(len(task.codes))
    targets, weights, tests = task.targets, task.weights, task.tests

    def forest(
        gains: np.ndarray, most: int, train: np.ndarray, rng: np.random.Generator
    ) -> tuple[Forest, np.ndarray]:
        best = rng.permutation(_top(gains, most))
        own = quantise(table.take(best, axis=1))
        trees, gains = grow_forest(own, task, train, 3 * n_trees // 2, rng)
        return trees.moved(best), np.bincount(best, gains, table.shape[1])

    def kernel_ridge(
        gains: np.ndarray, train: np.ndarray, rng: np.random.Generator
    ) -> KernelRidge:
        best = np.sort(_top(gains, _FOR_KERNEL))
        own, relevance = table.take(best, axis=1)[train], gains[best].clip(0)
        given = own, targets[train], weights[train], relevance
        model = fit_kernel_ridge(*given, rng, is_trial=not train.all())
        return model.moved(best)

    def fit_fold(fold: int) -> tuple[Forest, Forest, np.ndarray, np.ndarray]:
        test, rng = tests[fold], rngs[fold]
        wide, gains = forest(shortlist.gains[fold], _CANDIDATES, ~test, rng)
        narrow, _ = forest(gains, _BEST, ~test, rng)
        learners: list[Learner] = [wide, narrow, kernel_ridge(gains, ~test, rng)]
        scores, held_out = np.zeros((len(learners), *targets.shape)), table[test]
        scores[:, test] = [learner.predict(held_out) for learner in learners]
        return wide, narrow, gains, scores

    rngs = rng.spawn(len(tests))
    fitted = workers.map(fit_fold, range(len(tests)), "Screening")
    wide, narrow, gains, scores = zip(*fitted, strict=True)
    final = kernel_ridge(np.sum(gains, axis=0), np.ones(len(table), bool), rng)
    learners: list[Learner] = [Forest.join(wide), Forest.join(narrow), final]
    return [learner.moved(shortlist.places) for learner in learners], np.sum(scores, 0)


def _top(gains: np.ndarray, most: int) -> np.ndarray:
    """The columns with the largest gains, in their own order."""
    # Most gains are 0, so only the others are sorted.
    useful, idle = np.flatnonzero(gains > 0), np.flatnonzero(gains <= 0)
    best = useful[np.argsort(-gains[useful], kind="stable")]
    return np.sort(np.r_[best, idle][:most])
