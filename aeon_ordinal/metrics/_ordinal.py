"""Metrics that count steps on an ordinal scale."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn import metrics

from aeon_ordinal._typing import Order
from aeon_ordinal.metrics._ranks import paired_ranks, ranked_proba


def mean_absolute_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, order: Order = None
) -> float:
    """Return the mean number of grades by which predictions miss (MAE).

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n_cases,)
        The true and the predicted grades.
    order : sequence, optional
        All grades, lowest first. By default, the categories of an ordered
        Categorical, else the labels present, by numeric value.

    Examples
    --------
    >>> mean_absolute_error([0, 3], [3, 0], order=[0, 1, 2, 3])
    3.0
    """
    true, predicted = paired_ranks(y_true, y_pred, order)
    return float(np.abs(true - predicted).mean())


def average_mean_absolute_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, order: Order = None
) -> float:
    """Return the mean, over the grades in ``y_true``, of each grade's MAE (AMAE).

    The parameters are those of :func:`mean_absolute_error`.

    Examples
    --------
    >>> average_mean_absolute_error([0, 0, 0, 2], [0, 0, 0, 1])
    0.5
    """
    return float(_error_by_grade(y_true, y_pred, order).mean())


def maximum_mean_absolute_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, order: Order = None
) -> float:
    """Return the MAE of the true grade that is predicted worst (MMAE).

    The parameters are those of :func:`mean_absolute_error`.

    Examples
    --------
    >>> maximum_mean_absolute_error([0, 0, 0, 2], [0, 0, 0, 1])
    1.0
    """
    return float(_error_by_grade(y_true, y_pred, order).max())


def off_by_k_accuracy(
    y_true: ArrayLike, y_pred: ArrayLike, *, k: int = 1, order: Order = None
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
    true, predicted = paired_ranks(y_true, y_pred, order)
    return float((np.abs(true - predicted) <= k).mean())


def linear_kappa(y_true: ArrayLike, y_pred: ArrayLike, *, order: Order = None) -> float:
    """Return Cohen's kappa, with each miss weighted by its size.

    The parameters are those of :func:`mean_absolute_error`. The result is NaN,
    with a warning, if all labels and predictions are one grade.

    Examples
    --------
    >>> round(linear_kappa([0, 1, 2], [0, 1, 1]), 3)
    0.571
    """
    return _kappa(y_true, y_pred, order, "linear")


def quadratic_kappa(
    y_true: ArrayLike, y_pred: ArrayLike, *, order: Order = None
) -> float:
    """Return :func:`linear_kappa` with each miss weighted by its square instead.

    Examples
    --------
    >>> round(quadratic_kappa([0, 1, 2], [0, 1, 1]), 3)
    0.667
    """
    return _kappa(y_true, y_pred, order, "quadratic")


def ranked_probability_score(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    order: Order = None,
    classes: ArrayLike | None = None,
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
    order : sequence, optional
        As for :func:`mean_absolute_error`.
    classes : array-like of shape (n_classes,), optional
        The grade of each column, such as ``model.classes_``. By default, all the
        grades *sorted*, as scikit-learn sorts ``classes_``.

    Examples
    --------
    >>> ranked_probability_score([0], [[0.5, 0.0, 0.5]], order=[0, 1, 2])
    0.5
    """
    true, proba = ranked_proba(y_true, y_proba, order, classes)
    reached = true[:, None] <= np.arange(proba.shape[1])
    return float(np.square(proba.cumsum(axis=1) - reached).sum(axis=1).mean())


def log_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    order: Order = None,
    classes: ArrayLike | None = None,
) -> float:
    """Return scikit-learn's log loss, allowing for grades with no case or column.

    The parameters are those of :func:`ranked_probability_score`.

    Examples
    --------
    >>> round(log_loss([0], [[0.5, 0.0, 0.5]], order=[0, 1, 2]), 3)
    0.693
    """
    true, proba = ranked_proba(y_true, y_proba, order, classes)
    return float(metrics.log_loss(true, proba, labels=np.arange(proba.shape[1])))


def confidence_minus_accuracy(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    order: Order = None,
    classes: ArrayLike | None = None,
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
    return float(np.mean(proba.max(axis=1) - (proba.argmax(axis=1) == true)))


def _error_by_grade(y_true: ArrayLike, y_pred: ArrayLike, order: Order) -> np.ndarray:
    true, predicted = paired_ranks(y_true, y_pred, order)
    error = np.abs(true - predicted)
    return np.array([error[true == rank].mean() for rank in np.unique(true)])


def _kappa(y_true: ArrayLike, y_pred: ArrayLike, order: Order, weights: str) -> float:
    ranks = paired_ranks(y_true, y_pred, order)
    labels = np.arange(np.max(ranks) + 1)
    return float(metrics.cohen_kappa_score(*ranks, labels=labels, weights=weights))
