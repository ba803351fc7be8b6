"""The stack and the calibration, for classes in a tree.

Every branch of the tree is a target, so the forests split first where the tree does. A
class's log odds then draw on its own score and on those of the branches above it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from aeon_ordinal._workers import Workers
from aeon_ordinal.learners._blend import blend
from aeon_ordinal.learners._blocks import Block
from aeon_ordinal.learners._calibration import Calibration, calibrate, fit_logistic
from aeon_ordinal.learners._folds import Folds
from aeon_ordinal.learners._stack import Stack, fit_stack
from aeon_ordinal.learners._task import Task

_USUAL_SLOPE = 4.0  # from scores to log odds, which matters for few cases
_EVEN = 0.25  # the part of the blend that is shared equally among the learners
_FLOOR = 0.2  # added to scores before their log is taken, times an even chance
_CONTRASTS = 4  # random mixtures of the targets, over which importance is averaged


@dataclass(frozen=True, eq=False)
class NominalStack:
    """Gives the probabilities of the classes 0..K-1, from scores for their branches."""

    stack: Stack
    ranges: np.ndarray  # the classes of each branch, as in a task
    calibration: Calibration
    importances: np.ndarray  # each column's mean absolute attribution

    def predict_proba(self, table: np.ndarray) -> np.ndarray:
        """Return the (case, class) probabilities."""
        terms = _terms(self.stack.predict(table), self.ranges)
        return self.calibration.probabilities(terms)


def fit_nominal(
    blocks: Iterable[Block],
    task: Task,
    folds: Folds,
    rng: np.random.Generator,
    workers: Workers,
) -> tuple[NominalStack, np.ndarray]:
    """Fit one, and give its out-of-fold probabilities. Each class must be a target."""
    stack, scores, sample = fit_stack(blocks, task, rng, workers)
    # A class that one fold holds is bound to be missed, which says nothing of others.
    spread = pd.Series(folds.numbers).groupby(task.codes).transform("nunique")
    fair = spread.to_numpy() > 1
    stack = replace(stack, weights=_fit_weights(scores, task, fair))
    terms = _terms(blend(scores, stack.weights), task.ranges)
    calibration = calibrate(
        terms,
        _terms(scores.mean(axis=0), task.ranges),
        task.codes,
        task.weights,
        folds._replace(honest=folds.honest & fair),
        _USUAL_SLOPE * np.eye(terms.shape[2])[0],
        fair,
    )
    moves = np.zeros(stack.width)
    for rows in np.array_split(sample, min(len(sample), _CONTRASTS)):
        moves += np.abs(
            stack.attribute(rows, rng.normal(size=len(task.ranges)))[1]
        ).sum(0)
    model = NominalStack(stack, task.ranges, calibration, moves / (moves.sum() or 1))
    return model, calibration.probabilities(terms)


def _fit_weights(scores: np.ndarray, task: Task, fair: np.ndarray) -> np.ndarray:
    """Weigh the learners by likelihood.

    Least squares would slight a ridge, whose scores rank many classes well but stay far
    from 0 and 1.
    """
    terms = np.moveaxis(scores[:, :, _own_targets(task.ranges)], 0, 2)
    even = np.full(len(scores), 1 / len(scores))
    fitted = fit_logistic(terms, task.codes, task.weights, _USUAL_SLOPE * even, fair)
    slopes = fitted.slopes + 1e-9
    return _EVEN * even + (1 - _EVEN) * slopes / slopes.sum()


def _own_targets(ranges: np.ndarray) -> np.ndarray:
    """The target that holds each class alone."""
    alone = np.flatnonzero(np.diff(ranges)[:, 0] == 1)
    return alone[ranges[alone, 0].argsort()]


def _terms(scores: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """Make (case, class, term) terms: a score and its log, own and summed above."""
    own = _own_targets(ranges)
    both = np.stack([scores, np.log(scores.clip(0) + _FLOOR / len(own))], axis=2)
    above = np.zeros((len(scores), len(own), 2))
    for target in np.setdiff1d(np.arange(len(ranges)), own):
        above[:, slice(*ranges[target])] += both[:, [target]]
    return np.concatenate([both[:, own], above], axis=2)
