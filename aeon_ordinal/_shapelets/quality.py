"""Measures of a shapelet that are made from its distance to every case.

Each takes (shapelet, case) distances, the cases' ranks, and the rank of the case
that each shapelet came from.
"""

import numpy as np
from scipy.special import xlogy
from scipy.stats import rankdata


def information_gain(
    distances: np.ndarray, ranks: np.ndarray, own_ranks: np.ndarray
) -> np.ndarray:
    """The gain, in bits, of the best threshold on the distances."""
    n = len(ranks)
    counts = np.arange(n + 1)
    plogp = xlogy(counts, counts) / np.log(2)
    rising = np.argsort(distances, axis=1)
    sorted_ranks = ranks[rising[:, :-1]]
    sizes = np.bincount(ranks)
    # n times the entropy that is left after each split
    left = np.tile((plogp + plogp[::-1])[1:-1], (len(distances), 1))
    for rank, size in enumerate(sizes):
        both_sides = plogp[: size + 1] + plogp[size::-1]
        left -= both_sides[np.cumsum(sorted_ranks == rank, axis=1)]
    whole = plogp[n] - plogp[sizes].sum()
    splits = np.diff(np.take_along_axis(distances, rising, axis=1)) > 0
    return (whole - left.min(axis=1, where=splits, initial=whole)) / n


def pearson(
    distances: np.ndarray, ranks: np.ndarray, own_ranks: np.ndarray
) -> np.ndarray:
    """The absolute correlation of distance with the gap in rank."""
    return correlation(distances, _gaps(ranks)[own_ranks])


def spearman(
    distances: np.ndarray, ranks: np.ndarray, own_ranks: np.ndarray
) -> np.ndarray:
    """The absolute rank correlation of distance with the gap in rank."""
    gaps = rankdata(_gaps(ranks), axis=1)
    return correlation(rankdata(distances, axis=1), gaps[own_ranks])


def _gaps(ranks: np.ndarray) -> np.ndarray:
    return np.abs(np.arange(ranks.max() + 1)[:, None] - ranks)


def correlation(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The absolute correlation of each pair of rows; 0 if either is constant."""
    a, b = (x - x.mean(axis=1, keepdims=True) for x in (a, b))
    norms = np.linalg.norm(a, axis=1) * np.linalg.norm(b, axis=1)
    return np.abs((a * b).sum(axis=1)) / np.where(norms > 0, norms, np.inf)


BY_DISTANCE = {
    "information_gain": information_gain,
    "pearson": pearson,
    "spearman": spearman,
}
