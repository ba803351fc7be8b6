"""What a normal series' representations look like, and how far others depart."""

from typing import NamedTuple, TypedDict

import numpy as np
from sklearn.metrics import pairwise_distances_chunked

from aeon_ordinal.transformations._trep_past import fit_forward

_MOST_NEIGHBOURS = 8192
_SURPRISE_SHARE = 1 / 3  # of the mean score of a training step
_LEAST_SCALE = 1e-6  # about the rounding error of a representation


class Steps(NamedTuple):
    """A row for each step: its representation as it is, and with its value hidden."""

    seen: np.ndarray
    hidden: np.ndarray

    @property
    def moves(self) -> np.ndarray:
        return self.seen - self.hidden


class Reference(TypedDict):
    """The normal steps of a series, as read in one direction."""

    coef: np.ndarray  # of the ridge from a hidden representation to its move
    intercept: np.ndarray
    neighbours: np.ndarray  # representations in order of time, divided by spreads
    spreads: np.ndarray
    exclusion: int  # neighbours this close in time are one occurrence of a pattern
    weights: np.ndarray  # of surprise and novelty


def fit_reference(steps: Steps, exclusion: int, rng: np.random.Generator) -> Reference:
    """Learn from normal steps, and weigh the two terms for a mean score of 1."""
    ridge = fit_forward(steps.hidden, steps.moves)
    spreads = steps.seen.std(axis=0) + _LEAST_SCALE
    # An evenly spaced sample could miss some phases of a periodic series altogether.
    kept = np.sort(rng.permutation(len(steps.seen))[:_MOST_NEIGHBOURS])
    reference = Reference(
        coef=ridge.coef_.reshape(len(spreads), -1),
        intercept=ridge.intercept_,
        neighbours=(steps.seen[kept] / spreads).astype(np.float32),
        spreads=spreads,
        exclusion=exclusion,
        weights=np.array([_SURPRISE_SHARE, 1 - _SURPRISE_SHARE]),
    )
    sample = Steps(steps.seen[kept], steps.hidden[kept])
    reference["weights"] /= _terms(reference, sample).mean(axis=1) + _LEAST_SCALE
    return reference


def departures(reference: Reference, steps: Steps) -> np.ndarray:
    """Return how far each step is from normal."""
    return reference["weights"] @ _terms(reference, steps)


def _terms(reference: Reference, steps: Steps) -> np.ndarray:
    expected = steps.hidden @ reference["coef"].T + reference["intercept"]
    surprise = np.abs(steps.moves - expected).sum(axis=1)
    rows = steps.seen / reference["spreads"]
    novelty = second_match(rows, reference["neighbours"], reference["exclusion"])
    return np.array([surprise, novelty])


def second_match(
    rows: np.ndarray, neighbours: np.ndarray, exclusion: int
) -> np.ndarray:
    """Return each row's distance to its best match that is not beside its very best.

    So a pattern is normal only if it occurred twice, and a fault in the training series
    does not vouch for itself. Where there is no such match, the very best counts.
    """

    def reduce(distances: np.ndarray, start: int) -> np.ndarray:
        best, places = distances.min(axis=1), distances.argmin(axis=1)[:, None]
        beside = places + np.arange(-exclusion, exclusion + 1)
        np.put_along_axis(distances, beside.clip(0, len(neighbours) - 1), np.inf, 1)
        second = distances.min(axis=1)
        return np.where(np.isfinite(second), second, best)

    parts = pairwise_distances_chunked(
        rows, neighbours, reduce_func=reduce, working_memory=64
    )
    return np.concatenate(list(parts))
