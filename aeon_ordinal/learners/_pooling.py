"""One answer for a group, from the probabilities of its windows.

The mean of the windows' probabilities is too timid where they err independently, and
too bold where they err together. A sharpness, fitted out of fold, corrects it.
"""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit, logit, softmax

_PENALTY = 2.0  # on the squared log of the sharpness


def pool(
    proba: np.ndarray, groups: np.ndarray, sharpness: float, ordered: bool
) -> np.ndarray:
    """Return each group's chances of its median grade, or of its commonest class."""
    sizes = np.bincount(groups)[:, None]
    means = np.column_stack([np.bincount(groups, column) for column in proba.T]) / sizes
    power = 1 + (sharpness - 1) * (1 - 1 / sizes)  # one window needs no correction
    if not ordered:
        return softmax(power * np.log(means + 1e-300), axis=1)
    at_most = expit(power * logit(means.cumsum(axis=1)[:, :-1].clip(1e-12, 1 - 1e-12)))
    return np.diff(at_most, prepend=0, append=1)


def fit_sharpness(
    proba: np.ndarray, codes: np.ndarray, groups: np.ndarray, ordered: bool
) -> float:
    """Fit the sharpness to out-of-fold probabilities, by penalised likelihood."""
    counts = np.zeros((groups.max() + 1, proba.shape[1]))
    np.add.at(counts, (groups, codes), 1)
    if ordered:
        counts = 2 * counts.cumsum(axis=1) >= counts.sum(axis=1, keepdims=True)
    truth = np.arange(len(counts)), counts.argmax(axis=1)

    def loss(log: float) -> float:
        pooled = pool(proba, groups, np.exp(log), ordered)
        return _PENALTY * log**2 - np.log(pooled[truth] + 1e-12).sum()

    return float(
        np.exp(minimize_scalar(loss, bounds=(-1, 3), options={"xatol": 1e-3}).x)
    )
