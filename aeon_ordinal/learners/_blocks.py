"""A block of columns, and the learners that are fitted on it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from aeon_ordinal._workers import Workers
from aeon_ordinal.learners._forest import Forest
from aeon_ordinal.learners._growth import grow_forest, quantise
from aeon_ordinal.learners._kernel_ridge import KernelRidge
from aeon_ordinal.learners._ridge import ALPHAS, UNTUNED, Ridge, fit_ridge
from aeon_ordinal.learners._scaling import Scaling
from aeon_ordinal.learners._task import Task

type Learner = Ridge | Forest | KernelRidge

_COLUMNS, _CELLS = 3072, 2**22  # a block's table may be this wide, or this large
_RIDGE_SIDE = 512
_MOST_TREES, _FEWEST_TREES, _TREE_CASES = 24, 8, 14_000  # for each fold


class Block(NamedTuple):
    """Features of one kind, which are computed only when they are read."""

    columns: np.ndarray  # their places in the whole table
    read: Callable[[np.ndarray], np.ndarray]  # a new table, of these sorted ones
    resolution: float = 0.0  # smaller differences are only rounding
    # For features that were fitted to the labels: those fitted on the masked cases.
    refit: Callable[[np.ndarray], Block] | None = None
    is_threadsafe: bool = False  # whether it may be read while another block is

    def take(self, cases: np.ndarray) -> Block:
        """Keep the cases of a mask."""

        def refit(train: np.ndarray) -> Block:
            assert self.refit is not None
            unseen = cases.copy()
            unseen[cases] = ~train
            return self.refit(~unseen).take(cases)

        return self._replace(
            read=lambda drawn: self.read(drawn)[cases],
            refit=None if self.refit is None else refit,
        )


def most_columns(n_cases: int) -> int:
    """The most columns of one block that are learned from."""
    return max(_COLUMNS, _CELLS // n_cases)


def scale_block(
    block: Block, n_cases: int, rng: np.random.Generator
) -> tuple[Scaling, np.ndarray]:
    """Draw columns from a block. Return their scaling, and their shuffled table."""
    drawn = np.sort(rng.permutation(len(block.columns))[: most_columns(n_cases)])
    table = block.read(drawn)
    scaling = Scaling.fit(table, block.resolution).take(rng.permutation(len(drawn)))
    table = scaling.transform(table, table if table.dtype == np.float32 else None)
    return replace(scaling, columns=block.columns[drawn[scaling.columns]]), table


def count_trees(n_cases: int) -> int:
    """The trees for each fold. Trees on more cases are slower, and vary less."""
    return int(np.clip(_TREE_CASES // n_cases, _FEWEST_TREES, _MOST_TREES))


def fit_learners(
    table: np.ndarray,
    task: Task,
    rng: np.random.Generator,
    workers: Workers,
    nested: bool = False,
) -> tuple[list[Learner], np.ndarray, np.ndarray]:
    """Fit a ridge and a forest on a scaled table.

    Return them, their (learner, case, target) out-of-fold scores, and the forest's
    (fold, column) gains. Each tree leaves out one fold, so it needs no second fit.
    """
    targets, weights, tests = task.targets, task.weights, task.tests
    # A ridge's time is cubic in its table's smaller side.
    some = table[:, :_RIDGE_SIDE] if len(table) > _RIDGE_SIDE else table
    levels, by_trees = quantise(table), np.zeros(targets.shape)

    def grow(test: np.ndarray, rng: np.random.Generator) -> tuple[Forest, np.ndarray]:
        forest, gains = grow_forest(levels, task, ~test, count_trees(len(table)), rng)
        by_trees[test] = forest.predict(table, np.flatnonzero(test))
        return forest, gains

    alphas = UNTUNED if nested else ALPHAS
    jobs: list = [partial(fit_ridge, some, targets, weights, tests, workers, alphas)]
    for test, own_rng in zip(tests, rng.spawn(len(tests)), strict=True):
        jobs.append(partial(grow, test, own_rng))
    (ridge, by_ridge), *grown = workers.map(lambda job: job(), jobs, "Learning")
    forests, gains = zip(*grown, strict=True)
    return (
        [ridge, Forest.join(forests)],
        np.stack([by_ridge, by_trees]),
        np.stack(gains),
    )


def nested_scores(
    refit: Callable[[np.ndarray], Block],
    task: Task,
    rng: np.random.Generator,
    workers: Workers,
) -> np.ndarray:
    """Score each fold on features that were fitted without its labels."""
    targets = task.targets
    scores = np.zeros((2, *targets.shape))
    for test in task.tests:
        if np.ptp(task.codes[~test]) == 0:  # with one class there is nothing to fit
            scores[:, test] = targets[~test][0]
            continue
        table = scale_block(refit(~test), len(targets), rng)[1]
        fold = task._replace(tests=[test])
        scores[:, test] = fit_learners(table, fold, rng, workers, True)[1][:, test]
    return scores
