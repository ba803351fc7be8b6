"""A block of columns, and the learners that are fitted on it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from aeon_ordinal._workers import Workers
from aeon_ordinal.learners._blend import above
from aeon_ordinal.learners._folds import held_out_masks
from aeon_ordinal.learners._forest import Forest, grow_forest, shuffle_columns
from aeon_ordinal.learners._ridge import Ridge, fit_ridge
from aeon_ordinal.learners._scaling import Scaling

type Learner = Ridge | Forest

_COLUMNS, _CELLS = 3072, 2**24  # a block's table may be this wide, or this large
_TASKS, _TREES = 4, 8  # for each fold, and in each task


class Block(NamedTuple):
    """Features of one kind, which are computed only when they are read."""

    columns: np.ndarray  # their places in the whole table
    read: Callable[[np.ndarray], np.ndarray]  # a new table, of these ones among them
    resolution: float = 0.0  # smaller differences are only rounding


def most_columns(n_cases: int) -> int:
    """The most columns of one block that are learned from."""
    return max(_COLUMNS, _CELLS // n_cases)


def scale_block(
    block: Block, n_cases: int, rng: np.random.Generator
) -> tuple[Scaling, np.ndarray]:
    """Draw columns from a block. Return their scaling, and their scaled table."""
    drawn = shuffle_columns(len(block.columns), most_columns(n_cases), rng)
    table = block.read(drawn)
    scaling = Scaling.fit(table, block.resolution)
    table = scaling.transform(table, table if table.dtype == np.float32 else None)
    return replace(scaling, columns=block.columns[drawn]), table


def fit_learners(
    table: np.ndarray,
    ranks: np.ndarray,
    weights: np.ndarray,
    folds: np.ndarray,
    rng: np.random.Generator,
    workers: Workers,
) -> tuple[list[Learner], np.ndarray]:
    """Fit a ridge and a forest, and give their (learner, case, k) out-of-fold scores.

    Each tree leaves out one fold, so the forest needs no second fit.
    """
    targets = above(ranks)

    def grow(test: np.ndarray, rng: np.random.Generator) -> tuple[Forest, np.ndarray]:
        forest, _ = grow_forest(table, ranks, weights, ~test, _TREES, rng)
        scores = np.zeros(targets.shape)
        scores[test] = forest.predict(table, np.flatnonzero(test)) / _TASKS
        return forest, scores

    tests = _TASKS * held_out_masks(folds)
    jobs: list = [partial(fit_ridge, table, targets, weights, folds, workers)]
    jobs += map(partial, [grow] * len(tests), tests, rng.spawn(len(tests)), strict=True)
    (ridge, by_ridge), *grown = workers.map(lambda job: job(), jobs, "Learning")
    forests, by_trees = zip(*grown, strict=True)
    return [ridge, Forest.join(forests)], np.stack([by_ridge, sum(by_trees)])
