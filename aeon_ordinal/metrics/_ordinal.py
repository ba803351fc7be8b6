"""Metrics that count steps on an ordinal scale."""

import warnings

import numpy as np
from numpy.typing import ArrayLike
from sklearn import metrics
from sklearn.exceptions import UndefinedMetricWarning

from aeon_ordinal._table import check_weights
from aeon_ordinal._typing import Order
from aeon_ordinal.metrics._ranks import paired_ranks, ranked_proba


def mean_absolute_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    order: Order = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Return the mean number of grades by which predictions miss (MAE).

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n_cases,)
        The true and the predicted grades.
    order : sequence, optional
        All grades, lowest first. By default, the categories of an ordered
        Categorical. With neither, the labels must be consecutive whole numbers.
    sample_weight : array-like of shape (n_cases,), optional
        The weight of each case.

    Examples
    --------
    >>> mean_absolute_error([0, 3], [3, 0], order=[0, 1, 2, 3])
    3.0
    """
    true, predicted = paired_ranks(y_true, y_pred, order)
    return _mean(np.abs(true - predicted), sample_weight)


def average_mean_absolute_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    order: Order = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Return the mean, over the grades in ``y_true``, of each grade's MAE (AMAE).

    The parameters are those of :func:`mean_absolute_error`.

    Examples
    --------
    >>> average_mean_absolute_error([0, 0, 0, 2], [0, 0, 0, 1])
    0.5
    """
    return float(_error_by_grade(y_true, y_pred, order, sample_weight).mean())


def maximum_mean_absolute_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    order: Order = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Return the MAE of the true grade that is predicted worst (MMAE).

    The parameters are those of :func:`mean_absolute_error`.

    Examples
    --------
    >>> maximum_mean_absolute_error([0, 0, 0, 2], [0, 0, 0, 1])
    1.0
    """
    return float(_error_by_grade(y_true, y_pred, order, sample_weight).max())


def off_by_k_accuracy(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    k: int = 1,
    order: Order = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Return the share of predictions that miss by at most ``k`` grades.

    ``k=0`` is plain accuracy. The other parameters are those of
    :func:`mean_absolute_error`.

    Examples
    --------
    >>> off_by_k_accuracy(["low", "low"], ["mid", "high"], order=["low", "mid", "high"])
    0.5
    """
    if not isinstance(k, int | np.integer) or k < 0:
        raise ValueError(f"k must be a whole number of grades, 0 or more; got {k!r}.")
    true, predicted = paired_ranks(y_true, y_pred, order, counts_steps=k > 0)
    return _mean(np.abs(true - predicted) <= k, sample_weight)


def linear_kappa(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    order: Order = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Return Cohen's kappa, with each miss weighted by its size.

    The parameters are those of :func:`mean_absolute_error`. The result is NaN,
    with a warning, if all labels and predictions are one grade.

    Examples
    --------
    >>> round(linear_kappa([0, 1, 2], [0, 1, 1]), 3)
    0.571
    """
    return _kappa(y_true, y_pred, order, sample_weight, power=1)


def quadratic_kappa(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    order: Order = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Return :func:`linear_kappa` with each miss weighted by its square instead.

    Examples
    --------
    >>> round(quadratic_kappa([0, 1, 2], [0, 1, 1]), 3)
    0.667
    """
    return _kappa(y_true, y_pred, order, sample_weight, power=2)


def ranked_probability_score(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    order: Order = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Return the squared error of the cumulative probabilities (RPS).

    The error is summed over grades and averaged over cases, so predictions made
    with certainty score their MAE.

    Parameters
    ----------
    y_true : array-like of shape (n_cases,)
        The true grades.
    y_proba : array-like of shape (n_cases, n_classes)
        The output of ``predict_proba``.
    order, sample_weight : optional
        As for :func:`mean_absolute_error`.
    classes : array-like of shape (n_classes,), optional
        The grade of each column, such as ``model.classes_``. By default, the
        names of a DataFrame's columns, else all the grades *sorted*.

    Examples
    --------
    >>> ranked_probability_score([0], [[0.5, 0.0, 0.5]], order=[0, 1, 2])
    0.5
    """
    true, proba = ranked_proba(y_true, y_proba, order, classes)
    reached = true[:, None] <= np.arange(proba.shape[1])
    return _mean(np.square(proba.cumsum(axis=1) - reached).sum(axis=1), sample_weight)


def log_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    order: Order = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Return scikit-learn's log loss, allowing for grades with no case or column.

    The parameters are those of :func:`ranked_probability_score`.

    Examples
    --------
    >>> round(log_loss([0], [[0.5, 0.0, 0.5]], order=[0, 1, 2]), 3)
    0.693
    """
    true, proba = ranked_proba(y_true, y_proba, order, classes)
    labels, weights = np.arange(proba.shape[1]), check_weights(sample_weight, len(true))
    return float(metrics.log_loss(true, proba, labels=labels, sample_weight=weights))


def confidence_minus_accuracy(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    order: Order = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Return the mean top probability minus the accuracy of the likeliest grade.

    Above 0 the probabilities are too bold, and below 0 too timid. Of equally likely
    grades the lowest counts. The parameters are those of
    :func:`ranked_probability_score`.

    Examples
    --------
    >>> confidence_minus_accuracy([0, 1], [[0.75, 0.25], [0.75, 0.25]])
    0.25
    """
    true, proba = ranked_proba(y_true, y_proba, order, classes)
    return _mean(proba.max(axis=1) - (proba.argmax(axis=1) == true), sample_weight)


def _mean(values: np.ndarray, sample_weight: ArrayLike | None) -> float:
    return float(np.average(values, weights=check_weights(sample_weight, len(values))))


def _error_by_grade(
    y_true: ArrayLike, y_pred: ArrayLike, order: Order, sample_weight: ArrayLike | None
) -> np.ndarray:
    true, predicted = paired_ranks(y_true, y_pred, order)
    weights = check_weights(sample_weight, len(true))
    errors = np.bincount(true, weights * np.abs(true - predicted))
    totals = np.bincount(true, weights)
    return errors[totals > 0] / totals[totals > 0]


def _kappa(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    order: Order,
    sample_weight: ArrayLike | None,
    power: int,
) -> float:
    ranks = paired_ranks(y_true, y_pred, order)
    weights = check_weights(sample_weight, len(ranks[0]))
    grades = np.arange(np.max(ranks) + 1)
    true, predicted = (np.bincount(own, weights, len(grades)) for own in ranks)
    by_chance = true @ np.abs(grades[:, None] - grades) ** power @ predicted
    missed = weights @ np.abs(ranks[0] - ranks[1]) ** power
    if not by_chance:
        message = "Kappa is undefined, as all labels and predictions are one grade."
        warnings.warn(message, UndefinedMetricWarning, stacklevel=3)
        return np.nan
    return float(1 - weights.sum() * missed / by_chance)
