"""Learners on each block of a table, and on its best columns, in one blend."""

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby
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
_HELD = 2**25  # cells of finished blocks, beyond which only their best columns are kept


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


class _Learned(NamedTuple):
    """What is kept of a block. Its columns are numbered as in its own scaled table."""

    scaling: Scaling
    width: int  # of the whole table before scaling, as far as this block
    learners: list[Learner]
    scores: np.ndarray
    sample: np.ndarray
    shortlist: Shortlist | None


def fit_stack(
    blocks: Iterable[Block], task: Task, rng: np.random.Generator, workers: Workers
) -> Stacked:
    """Learn from blocks that are computed in turn, so that few are in memory."""
    sampled = rng.permutation(len(task.codes))[:_SAMPLED]

    def learn(job: tuple[Block, np.random.Generator]) -> _Learned:
        block, rng = job
        scaling, table = scale_block(block, len(task.codes), rng)
        own, scores, gains = fit_learners(table, task, rng, workers, bool(block.refit))
        best = None
        if block.refit:  # it has seen every label, so it cannot be screened
            scores = nested_scores(block.refit, task, rng, workers)
        else:
            best = Shortlist(np.arange(table.shape[1]), table, gains)
        width = int(block.columns.max()) + 1
        return _Learned(scaling, width, own, scores, table[sampled], best)

    def learn_all() -> Generator[_Learned]:
        for is_threadsafe, run in groupby(blocks, lambda block: block.is_threadsafe):
            jobs = ((block, rng.spawn(1)[0]) for block in run)
            yield from workers.imap(
                learn, jobs, workers.n_jobs + 1 if is_threadsafe else 1
            )

    learners: list[Learner] = []
    scalings: list[Scaling] = []
    shortlist: list[Shortlist] = []
    held_out, samples, sources, width = [], [], [], 0
    with one_blas_thread(), closing(learn_all()) as learned:
        for scaling, end, own, scores, sample, best in learned:
            places = sum(len(s.columns) for s in scalings) + np.arange(sample.shape[1])
            if best is not None:
                shortlist.append(best._replace(places=places))
            if sum(part.table.size for part in shortlist) > _HELD:
                shortlist = [Shortlist.of(*shortlist)]
            learners += [learner.moved(places) for learner in own]
            width = max(width, end)
            sources += [len(scalings)] * len(own)
            scalings.append(scaling)
            held_out.append(scores)
            samples.append(sample)
            del best  # it holds the block's table
        if shortlist:
            shortlist = [Shortlist.of(*shortlist)]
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
