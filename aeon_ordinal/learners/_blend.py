"""The weights with which the learners' scores are averaged."""

import numpy as np
from scipy.optimize import nnls

_EVENNESS = 0.3  # the pull towards equal weights, times the best learner's error


def above(ranks: np.ndarray) -> np.ndarray:
    """Return the (case, k) targets "above grade k"."""
    return (ranks[:, None] > np.arange(ranks.max())).astype(float)


def fit_blend(
    scores: np.ndarray, targets: np.ndarray, case_weights: np.ndarray
) -> np.ndarray:
    """Weigh the learners by least squares on their (learner, case, k) scores.

    The weights are not negative, and sum to 1.
    """
    n_learners, root = len(scores), np.sqrt(case_weights)[:, None]
    errors = ((scores - targets) * root).reshape(n_learners, -1)
    # For weights that sum to 1, the blend's error is the blend of the errors. Solving
    # with their sum drawn towards 1, and rescaling, gives that constrained optimum.
    pull = np.sqrt(_EVENNESS * (errors**2).sum(axis=1).min() + 1e-3)
    design = np.vstack([errors.T, pull * np.eye(n_learners), np.ones(n_learners)])
    weights = nnls(design, np.eye(1, len(design), len(design) - 1)[0])[0]
    return weights / weights.sum()


def blend(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (scores * weights[:, None, None]).sum(axis=0)
