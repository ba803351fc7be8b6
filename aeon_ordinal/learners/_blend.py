"""The weights with which the learners' scores are averaged."""

import numpy as np
from scipy.linalg import cholesky
from scipy.optimize import nnls

_EVENNESS = 0.3  # the pull towards equal weights, times the best learner's error


def fit_blend(
    scores: np.ndarray, targets: np.ndarray, case_weights: np.ndarray
) -> np.ndarray:
    """Weigh the learners by least squares on their (learner, case, target) scores.

    The weights are not negative, and sum to 1.
    """
    n_learners, root = len(scores), np.sqrt(case_weights)[:, None]
    errors = ((scores - targets) * root).reshape(n_learners, -1)
    # For weights that sum to 1, the blend's error is the blend of the errors. Solving
    # with their sum drawn towards 1, and rescaling, gives that constrained optimum.
    products = errors @ errors.T
    pull = _EVENNESS * products.diagonal().min() + 1e-3
    design = cholesky(products + pull * np.eye(n_learners))
    design = np.vstack([design, np.ones(n_learners)])
    weights = nnls(design, np.eye(1, n_learners + 1, n_learners)[0])[0]
    return weights / weights.sum()


def blend(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (scores * weights[:, None, None]).sum(axis=0)
