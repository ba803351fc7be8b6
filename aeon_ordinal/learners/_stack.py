"""Learners on each block of a table, and on its best columns, in one blend."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from aeon_ordinal._workers import Workers, one_blas_thread
from aeon_ordinal.learners._blend import blend
from aeon_ordinal.learners._blocks import (
    Block,
    Learner,
    fit_learners,
    nested_scores,
    scale_block,
)
from aeon_ordinal.learners._scaling import Scaling
from aeon_ordinal.learners._screening import Shortlist, fit_screened
from aeon_ordinal.learners._task import Task

_SAMPLED = 32  # training cases over which attributions are averaged


@dataclass(frozen=True, eq=False)
class Stack:
    """A weighted mean of learners, which gives a score for each target."""

    scaling: Scaling  # picks and scales the columns that the learners read
    learners: list[Learner]
    weights: np.ndarray  # they sum to 1
    sources: np.ndarray  # the block that each learner reads; -1 for the best of all
    width: int  # of the table before scaling
    n_targets: int

    def weighted(self, weights: np.ndarray) -> Self:
        """Give the learners these weights, and drop those that get none."""
        kept = np.flatnonzero(weights)
        learners = [self.learners[i] for i in kept]
        return replace(
            self, learners=learners, weights=weights[kept], sources=self.sources[kept]
        )

    def predict(self, table: np.ndarray) -> np.ndarray:
        """Return (case, target) scores."""
        scaled = self.scaling.transform(table)
        scores = [learner.predict(scaled) for learner in self.learners]
        return blend(np.stack(scores), self.weights)

    def attribute(
        self, scaled: np.ndarray, contrast: np.ndarray
    ) -> tuple[float, np.ndarray]:
        """Split ``scores @ contrast`` into a base and a credit for each column.

        It takes the scaled table, and credits the columns of the table before scaling.
        """
        credits = np.zeros(scaled.shape)
        base = sum(
            learner.attribute(scaled, weight * contrast, credits)
            for learner, weight in zip(self.learners, self.weights, strict=True)
        )
        moved = np.empty((len(credits), self.width))
        for row, own in zip(moved, credits, strict=True):
            row[:] = np.bincount(self.scaling.columns, own, self.width)
        return base, moved


class Stacked(NamedTuple):
    """A stack whose weights are still equal, and what only its fitting can tell."""

    stack: Stack
    held_out: np.ndarray  # (learner, case, target) out-of-fold scores
    sample: np.ndarray  # some rows of the scaled table


def fit_stack(
    blocks: Iterable[Block], task: Task, rng: np.random.Generator, workers: Workers
) -> Stacked:
    """Learn from blocks that are computed in turn, so that one is in memory."""
    learners: list[Learner] = []
    scalings: list[Scaling] = []
    shortlist: list[Shortlist] = []  # one at most
    held_out, samples, sources, width = [], [], [], 0
    sampled = rng.permutation(len(task.codes))[:_SAMPLED]
    with one_blas_thread():
        for block in blocks:
            scaling, table = scale_block(block, len(task.codes), rng)
            own, scores, gains = fit_learners(
                table, task, rng, workers, bool(block.refit)
            )
            places = sum(len(s.columns) for s in scalings) + np.arange(table.shape[1])
            if block.refit:  # it has seen every label, so it cannot be screened
                scores = nested_scores(block.refit, task, rng, workers)
            else:
                shortlist = [Shortlist.of(*shortlist, Shortlist(places, table, gains))]
            learners += [learner.moved(places) for learner in own]
            width = max(width, int(block.columns.max()) + 1)
            sources += [len(scalings)] * len(own)
            scalings.append(scaling)
            held_out.append(scores)
            samples.append(table[sampled])
            del table
        if shortlist:
            own, scores = fit_screened(shortlist[0], task, rng, workers)
            learners += own
            sources += [-1] * len(own)
            held_out.append(scores)
    scores = np.concatenate(held_out)
    even = np.full(len(learners), 1 / len(learners))
    stack = Stack(
        Scaling.join(scalings),
        learners,
        even,
        np.array(sources),
        width,
        len(task.ranges),
    )
    return Stacked(stack, scores, np.hstack(samples))
