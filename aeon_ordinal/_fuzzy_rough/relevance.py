"""How much each number in a table bears on the class.

The dependency cannot tell: it rewards any distance between classes, and noise makes
a dependable distance.
"""

import numpy as np
from scipy.special import betaincinv

_CHANCE = 0.01  # that a number unrelated to the class gets any weight
_LEAST_WEIGHT = 1e-3  # not 0, so that a weight can be undone


def explained_variance(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The share of each number's variance that lies between the classes."""
    sizes = np.bincount(codes)
    centred = table - table.mean(axis=0)
    sums = np.add.reduceat(
        centred[codes.argsort(kind="stable")], sizes.cumsum() - sizes
    )
    between, whole = (sums**2 / sizes[:, None, None]).sum(axis=0), (centred**2).sum(0)
    return between / np.where(whole > 0, whole, 1)


def relevance(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The share of variance that the classes explain beyond chance; the best has 1."""
    n_classes = codes.max() + 1
    if not 1 < n_classes < len(codes):
        return np.ones(table.shape[1:])
    chance = betaincinv((n_classes - 1) / 2, (len(codes) - n_classes) / 2, 1 - _CHANCE)
    beyond = explained_variance(table, codes) - chance
    if beyond.max() <= 0:
        return np.ones(table.shape[1:])
    return np.maximum(beyond / beyond.max(), _LEAST_WEIGHT)
