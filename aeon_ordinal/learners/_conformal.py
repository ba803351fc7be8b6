"""Intervals of grades, by conformal calibration on out-of-fold probabilities."""

import numpy as np

_KEPT_SCORES = 2000


def fit_conformity(proba: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Return how plausible the true grades were, sorted, or quantiles of that."""
    scores = np.sort(_plausibility(proba)[np.arange(len(ranks)), ranks])
    return scores[:: len(scores) // _KEPT_SCORES + 1].copy()


def intervals(proba: np.ndarray, conformity: np.ndarray, coverage: float) -> np.ndarray:
    """Return the lowest and the highest plausible rank of each case."""
    n_missed = int((1 - coverage) * (len(conformity) + 1) + 1e-9)
    inside = _plausibility(proba) >= np.append(0, conformity)[n_missed]
    lowest = inside.argmax(axis=1)
    return np.column_stack([lowest, lowest + inside.sum(axis=1) - 1])


def _plausibility(proba: np.ndarray) -> np.ndarray:
    """Each grade's probability, raised so that it falls away from the median."""
    peaked = proba.copy()
    peaked[np.arange(len(proba)), (proba.cumsum(axis=1) >= 0.5).argmax(axis=1)] = 1
    rising = np.maximum.accumulate(peaked, axis=1)
    return np.minimum(rising, np.maximum.accumulate(peaked[:, ::-1], axis=1)[:, ::-1])
