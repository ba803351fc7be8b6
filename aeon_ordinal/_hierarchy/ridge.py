"""The default local model: ridge regression, calibrated on its held-out scores."""

from functools import partial

import numpy as np
from scipy.special import softmax

from aeon_ordinal._learners.ridge import fit_ridge

Model = dict[str, np.ndarray]

_RIDGE_SIDE = 2048  # a ridge's time is cubic in the smaller side of its table
_USUAL = np.array([4.0, 1.0])  # the weights of the scores and of the log priors
_PULL = np.diag([0.05, 1.0])  # towards those, which matters when cases are few
_TALL = 4  # cases for each column
_MOST_STEPS = 50
_FARTHEST = 1e3  # standard deviations


def fit_scaling(table: np.ndarray) -> Model:
    """Find each column's mean, and the inverse of its standard deviation."""
    known = ~np.isnan(table)
    counts = known.sum(axis=0).clip(1)
    centre = table.sum(axis=0, where=known, dtype=float) / counts
    gaps = np.subtract(table, centre, where=known, out=np.zeros(table.shape))
    spread = np.sqrt(np.einsum("cf,cf->f", gaps, gaps) / counts)
    moves = spread > 4 * np.finfo(table.dtype).eps * np.abs(centre)
    return {"centre": centre, "gain": 1 / np.where(moves, spread, np.inf)}


def standardise(scaling: Model, table: np.ndarray) -> np.ndarray:
    """Scale the columns. A missing value becomes its column's mean."""
    table = table - scaling["centre"]
    table *= scaling["gain"]
    table[np.isnan(table)] = 0
    return table.clip(-_FARTHEST, _FARTHEST, out=table).astype(np.float32)


def fit_local_ridge(table: np.ndarray, codes: np.ndarray) -> Model:
    """Return the weights of a softmax over the classes 0..K-1.

    On a table that is both tall and wide, it is the mean of several ridges, each on
    some of the columns.
    """
    counts = np.bincount(codes)
    targets, priors = np.eye(len(counts))[codes], counts / len(codes)
    n_parts = -(-table.shape[1] // _RIDGE_SIDE) if min(table.shape) > _RIDGE_SIDE else 1
    coef = np.empty((len(counts), table.shape[1]))
    intercept, held_out = -priors, -priors
    for part in range(n_parts):
        ridge, scores = fit_ridge(table[:, part::n_parts], targets, np.ones(len(codes)))
        coef[:, part::n_parts] = ridge.coef / n_parts
        intercept = intercept + ridge.intercept / n_parts
        held_out = held_out + scores / n_parts
    # Held out, a class's only case is bound to be wrong, which says nothing of others.
    fair = counts[codes] > 1
    calibrate = partial(_calibrate, codes=codes[fair], log_priors=np.log(priors))
    (slope, trust), loss = calibrate(held_out[fair])
    if len(counts) > 2 and len(table) >= _TALL * table.shape[1]:
        fitted = table @ coef.T.astype(table.dtype) + intercept
        mixing, offsets = _discriminant(fitted, targets)
        weights, mixed_loss = calibrate(held_out[fair] @ mixing + offsets)
        if mixed_loss < loss:  # it is not, where many classes are rare
            slope, trust = weights
            coef, intercept = mixing.T @ coef, intercept @ mixing + offsets
    return {
        "coef": (slope * coef).astype(np.float32),
        "intercept": slope * intercept + trust * np.log(priors),
    }


def local_ridge_proba(model: Model, table: np.ndarray) -> np.ndarray:
    # Unlike BLAS, einsum sums a row the same way whatever rows come with it.
    scores = np.einsum("cf,kf->ck", np.ascontiguousarray(table), model["coef"])
    return softmax(scores + model["intercept"], axis=1)


def _discriminant(
    scores: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Map scores to those of linear discriminant analysis, on the ridge's scale.

    With few columns, regression alone never picks a class that lies between others.
    """
    means = targets.T @ scores / targets.sum(axis=0)[:, None]
    gaps = scores - targets @ means
    within = gaps.T @ gaps / len(gaps) + 1e-4 * np.eye(len(means)) / len(means)
    mixing = np.linalg.solve(within, means.T) / _USUAL[0]
    return mixing, -np.diag(means @ mixing) / 2


def _calibrate(
    scores: np.ndarray, codes: np.ndarray, log_priors: np.ndarray
) -> tuple[np.ndarray, float]:
    """Return the best weights of scores and log priors, and their log loss."""
    terms = np.stack(np.broadcast_arrays(scores.T, log_priors[:, None]))
    truth = terms[:, codes, np.arange(len(codes))].sum(axis=1)

    def expand(weights: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the loss at ``weights``, and Newton's step from there."""
        logits = weights[0] * terms[0] + weights[1] * terms[1]
        top = logits.max(axis=0)
        odds = np.exp(logits - top)
        total, pull = odds.sum(axis=0), _PULL @ (weights - _USUAL)
        weighted = terms * (odds / total)
        means = weighted.sum(axis=1)
        loss = (top + np.log(total)).sum() - weights @ truth
        curve = weighted.reshape(2, -1) @ terms.reshape(2, -1).T - means @ means.T
        curve += _PULL
        step = np.linalg.solve(curve, truth - means.sum(axis=1) - pull)
        # Leaving a case out tilts its scores away from its own class. Where features
        # say nothing, a negative slope would learn that tilt; at 0 the priors remain.
        if (excess := weights[0] + step[0]) < 0:
            step -= excess * np.array([1, -curve[0, 1] / curve[1, 1]])
        return loss + pull @ (weights - _USUAL) / 2, step

    weights, (loss, step) = _USUAL, expand(_USUAL)
    for _ in range(_MOST_STEPS):
        if np.abs(step).max() < 1e-2:
            return weights + step, loss
        if (trial := expand(weights + step))[0] < loss:
            weights, (loss, step) = weights + step, trial
        else:
            step = step / 2
    return weights, loss
