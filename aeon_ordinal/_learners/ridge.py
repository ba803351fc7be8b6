"""Ridge regression, tuned by exact leave-one-out error."""

from typing import NamedTuple

import numpy as np
from sklearn.utils import gen_batches

ALPHAS = np.logspace(-3, 2.5, 12)  # times the squared length of an average row
_CELLS = 2**22  # table cells handled at once


class Ridge(NamedTuple):
    coef: np.ndarray  # (target, feature)
    intercept: np.ndarray
    alpha: float


def above(ranks: np.ndarray) -> np.ndarray:
    """Return the (case, k) targets "above grade k"."""
    return (ranks[:, None] > np.arange(ranks.max())).astype(float)


def fit_ridge(
    table: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> tuple[Ridge, np.ndarray]:
    """Return the best ridge, and its leave-one-out scores.

    One eigendecomposition, on the table's smaller side, serves every penalty. Unlike
    scikit-learn's RidgeCV, it works on blocks of rows and never copies a tall table.
    """
    n, p = table.shape
    total = weights.sum()
    centre = (weights / total).astype(table.dtype) @ table
    prior = weights @ targets / total
    root = np.sqrt(weights)[:, None]
    goal = (targets - prior) * root
    blocks = list(gen_batches(n, n if n <= p else max(1, _CELLS // max(p, 1))))

    def rows(block: slice) -> np.ndarray:
        return (table[block] - centre) * root[block].astype(table.dtype)

    if n <= p:
        design = rows(blocks[0])
        spectrum, basis = np.linalg.eigh((design @ design.T).astype(float))
        projected = basis.T @ goal
    else:
        gram, moments = np.zeros((p, p)), np.zeros((p, goal.shape[1]))
        for block in blocks:
            design = rows(block)
            gram += design.T @ design
            moments += design.T @ goal[block]
        spectrum, basis = np.linalg.eigh(gram)
        projected = basis.T @ moments
    spectrum = spectrum.clip(0)
    alphas = ALPHAS * (spectrum.sum() / total or 1)
    inverse = 1 / (spectrum[:, None] + alphas)
    gain = inverse * spectrum[:, None] if n <= p else inverse
    solutions = (gain[:, :, None] * projected[:, None]).reshape(len(gain), -1)

    held_out = np.empty((n, len(alphas), goal.shape[1]))
    rotation = basis if n <= p else basis.astype(table.dtype)
    for block in blocks:
        axes = rotation if n <= p else (rows(block) @ rotation).astype(float)
        leverage = axes**2 @ gain + weights[block, None] / total
        fitted = (axes @ solutions).reshape(held_out[block].shape)
        errors = (goal[block, None] - fitted) / root[block, None]
        held_out[block] = (
            targets[block, None] - errors / (1 - leverage).clip(1e-9)[..., None]
        )
    losses = weights @ ((held_out.clip(0, 1) - targets[:, None]) ** 2).sum(axis=2)
    best = len(alphas) - 1 - losses[::-1].argmin()  # on a tie, the stronger penalty

    coef = basis @ (inverse[:, best, None] * projected)
    if n <= p:
        coef = design.T @ coef.astype(table.dtype)
    coef = coef.T.astype(float)
    return Ridge(coef, prior - coef @ centre, float(alphas[best])), held_out[:, best]
