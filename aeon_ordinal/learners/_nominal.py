"""The ridge and the calibration, for classes that have no order."""

from dataclasses import replace

import numpy as np

from aeon_ordinal._workers import Workers
from aeon_ordinal.learners._calibration import fit_calibration
from aeon_ordinal.learners._ridge import Ridge, fit_ridge

_USUAL_SLOPE = 4.0  # from a ridge's scores to log odds, which matters for few cases
_TALL = 4  # cases for each column


def fit_nominal_ridge(table: np.ndarray, codes: np.ndarray, folds: np.ndarray) -> Ridge:
    """Return a model of the classes 0..K-1 whose scores are calibrated log odds."""
    counts, weights = np.bincount(codes), np.ones(len(codes))
    targets = np.eye(len(counts))[codes]
    ridge, held_out = fit_ridge(table, targets, weights, folds, Workers())
    mixings = [np.eye(len(counts))]
    if len(counts) > 2 and len(table) >= _TALL * table.shape[1]:
        mixings.append(_discriminant(ridge.predict(table), targets))
    terms = np.stack([held_out @ mixing for mixing in mixings], axis=2)
    usual = _USUAL_SLOPE * np.eye(len(mixings))[0]
    # Held out, a class's only case is bound to be wrong, which says nothing of others.
    calibration = fit_calibration(terms, codes, weights, usual, counts[codes] > 1)
    offsets, slopes = np.split(calibration, [len(counts)])
    mixing = np.tensordot(slopes, mixings, 1)
    coef = (mixing.T @ ridge.coef).astype(ridge.coef.dtype)
    return replace(ridge, coef=coef, intercept=ridge.intercept @ mixing + offsets)


def _discriminant(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Find the matrix that maps scores to those of linear discriminant analysis.

    With few columns, regression alone never picks a class that lies between others.
    """
    means = targets.T @ scores / targets.sum(axis=0)[:, None]
    gaps = scores - targets @ means
    within = gaps.T @ gaps / len(gaps) + 1e-4 * np.eye(len(means)) / len(means)
    return np.linalg.solve(within, (means - scores.mean(axis=0)).T) / _USUAL_SLOPE
