"""The ridge and the calibration, for classes that have no order."""

from dataclasses import replace

import numpy as np
import pandas as pd

from aeon_ordinal._workers import Workers
from aeon_ordinal.learners._calibration import fit_logistic, temper
from aeon_ordinal.learners._folds import Folds
from aeon_ordinal.learners._ridge import Ridge, fit_ridge

_USUAL_SLOPE = 4.0  # from a ridge's scores to log odds, which matters for few cases
_TALL = 4  # cases for each column


def score_classes(
    table: np.ndarray, codes: np.ndarray, tests: list[np.ndarray], weights: np.ndarray
) -> tuple[Ridge, np.ndarray]:
    """Fit a ridge for each of the classes 0..K-1. Give its out-of-fold scores too."""
    targets = np.eye(codes.max() + 1)[codes]
    return fit_ridge(table, targets, weights / weights.mean(), tests, Workers())


def fit_nominal_ridge(
    table: np.ndarray,
    codes: np.ndarray,
    folds: Folds,
    held_out: np.ndarray | None = None,
    weights: np.ndarray | None = None,
) -> tuple[Ridge, np.ndarray]:
    """Fit a model of the classes 0..K-1 whose scores are calibrated log odds.

    Return it, and the out-of-fold probabilities. If the table was fitted to the labels,
    ``held_out`` gives scores from tables that were not.
    """
    weights = np.ones(len(codes)) if weights is None else weights / weights.mean()
    counts = np.bincount(codes, weights)
    ridge, own_scores = score_classes(table, codes, folds.tests, weights)
    held_out = own_scores if held_out is None else held_out
    mixings = [np.eye(len(counts))]
    if len(counts) > 2 and len(table) >= _TALL * table.shape[1]:
        mixings.append(_discriminant(ridge.predict(table), np.eye(len(counts))[codes]))
    terms = np.stack([held_out @ mixing for mixing in mixings], axis=2)
    usual = _USUAL_SLOPE * np.eye(len(mixings))[0]
    # A class that one fold holds is bound to be missed, which says nothing of others.
    fair = pd.Series(folds.numbers).groupby(codes).transform("nunique").to_numpy() > 1
    fitted = fit_logistic(terms, codes, weights, usual, fair)
    calibration = temper(
        fitted,
        fitted.logits(terms),
        codes,
        weights,
        folds._replace(honest=folds.honest & fair),
    )
    mixing = np.tensordot(calibration.slopes, mixings, 1)
    coef = (mixing.T @ ridge.coef).astype(ridge.coef.dtype)
    intercept = ridge.intercept @ mixing + calibration.offsets
    return replace(ridge, coef=coef, intercept=intercept), calibration.probabilities(
        terms
    )


def _discriminant(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Find the matrix that maps scores to those of linear discriminant analysis.

    With few columns, regression alone never picks a class that lies between others.
    """
    means = targets.T @ scores / targets.sum(axis=0)[:, None]
    gaps = scores - targets @ means
    within = gaps.T @ gaps / len(gaps) + 1e-4 * np.eye(len(means)) / len(means)
    return np.linalg.solve(within, (means - scores.mean(axis=0)).T) / _USUAL_SLOPE
