"""Labels and probabilities, laid out on one scale."""

from collections.abc import Callable
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_consistent_length

from aeon_ordinal._typing import Order
from aeon_ordinal.labels import OrdinalScale
from aeon_ordinal.labels._scale import declared_order, value_of


def common_scale(*labels: ArrayLike, order: Order = None) -> OrdinalScale:
    """Return ``order``, else a Categorical's order, else that of all the labels."""
    if order is not None:
        return OrdinalScale(order)
    for y in labels:
        if declared_order(y) is not None:
            return OrdinalScale.from_labels(y)
    pooled = np.concatenate([np.asarray(y, dtype=object).ravel() for y in labels])
    return OrdinalScale.from_labels(pooled)


def model_scale(y_true: ArrayLike, grades: ArrayLike) -> OrdinalScale:
    """Return a model's grades, and any true ones that carry on past their ends.

    A new grade elsewhere would change the steps in some batches and not in others.
    """
    try:
        return OrdinalScale.from_labels(y_true, grades)
    except ValueError:
        wider = common_scale(y_true, grades)
        is_sure = declared_order(y_true) is not None
        steps = np.diff(wider.ranks(grades))
        if (steps > 0).all() and (is_sure or (_step(wider) and (steps == 1).all())):
            return wider
        raise


def _step(scale: OrdinalScale) -> float | None:
    """The gap between grades that are evenly spaced numbers."""
    values = [value_of(grade) for grade in scale.grades.tolist()]
    if not all(isinstance(value, Real) for value in values):
        return None
    gaps = np.diff(np.array(values, float))
    return gaps[0] if np.allclose(gaps, gaps[0]) else None


def paired_ranks(
    y_true: ArrayLike, y_pred: ArrayLike, order: Order, counts_steps: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """Return the true and the predicted ranks."""
    _check_cases(y_true, y_pred)
    if order is None and adds_fractions(y_true, y_pred):
        raise ValueError(
            "y_pred has fractions, which are not grades. Round them first."
        )
    scale = common_scale(y_true, y_pred, order=order)
    ranks = scale.ranks(y_true), scale.ranks(y_pred)
    is_given = any(
        given is not None for given in (order, *map(declared_order, (y_true, y_pred)))
    )
    if counts_steps and not is_given and len(scale) > 1 and _step(scale) != 1:
        raise ValueError(
            f"The labels {scale.grades[:12].tolist()} are not consecutive whole "
            "numbers, so there may be grades between them. List all the grades in "
            "order=, lowest first, as in order=model.order_ or order=range(10)."
        )
    return ranks


def ranked_proba(
    y_true: ArrayLike, y_proba: ArrayLike, order: Order, classes: ArrayLike | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the true ranks, and probabilities with a column for every rank."""
    _check_cases(y_true, y_proba)
    proba = check_array(y_proba, dtype=float, input_name="y_proba")
    if (proba < 0).any() or not np.allclose(proba.sum(axis=1), 1, atol=1e-4):
        raise ValueError("Each row of y_proba must be non-negative and sum to 1.")
    if isinstance(y_proba, pd.DataFrame) and classes is None:
        is_named = not isinstance(y_proba.columns, pd.RangeIndex)
        if is_named and y_proba.columns.isin(np.ravel(y_true)).any():
            classes = y_proba.columns
    if classes is None:
        scale = common_scale(y_true, order=order)
        true = scale.ranks(y_true)
        # The columns are sorted as labels of y_true's type would be: "10" before "9".
        as_text = isinstance(np.ravel(y_true)[0], str)
        key: Callable = str if as_text else value_of
        classes = np.array(sorted(scale.grades, key=key))
    else:
        if order is None and declared_order(y_true) is None:
            order = model_scale(y_true, common_scale(classes).grades)
        scale = common_scale(y_true, order=order)
        true = scale.ranks(y_true)
    columns = scale.ranks(classes)
    if not len(set(columns)) == len(columns) == proba.shape[1]:
        raise ValueError(
            f"y_proba has {proba.shape[1]} columns, but the classes are "
            f"{np.asarray(classes).tolist()}. Name each column once, as in "
            "classes=model.classes_."
        )
    full = np.zeros((len(proba), len(scale)))
    full[:, columns] = proba / proba.sum(axis=1, keepdims=True)
    return true, full


def adds_fractions(y_true: ArrayLike, y_pred: ArrayLike) -> bool:
    """Whether the labels are whole numbers, and the predictions are not."""
    return _is_whole(y_true) and not _is_whole(y_pred, otherwise=True)


def _is_whole(y: ArrayLike, otherwise: bool = False) -> bool:
    """Whether numbers have no fractions. Other labels give ``otherwise``."""
    values = np.asarray(y)
    are_numbers = values.ndim == 1 and values.dtype.kind in "iuf"
    return not (values % 1 > 0).any() if are_numbers else otherwise


def _check_cases(y_true: ArrayLike, predictions: ArrayLike) -> None:
    check_consistent_length(y_true, predictions)
    if np.size(y_true) == 0:
        raise ValueError("y_true is empty: there is no case to score.")
