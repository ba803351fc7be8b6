"""Labels and probabilities, laid out on one scale."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_consistent_length

from aeon_ordinal.labels import OrdinalScale


def common_scale(*labels: Any, order: Any = None) -> OrdinalScale:
    """Return ``order``, else a Categorical's order, else that of all the labels."""
    if order is not None:
        return OrdinalScale(order)
    for y in labels:
        column = y.squeeze(axis=1) if isinstance(y, pd.DataFrame) else y
        dtype = getattr(column, "dtype", None)
        if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
            return OrdinalScale.from_labels(y)
    pooled = np.concatenate([np.asarray(y, dtype=object).ravel() for y in labels])
    return OrdinalScale.from_labels(pooled)


def paired_ranks(
    y_true: ArrayLike, y_pred: ArrayLike, order: Any
) -> tuple[np.ndarray, np.ndarray]:
    """Return the true and the predicted ranks."""
    _check_cases(y_true, y_pred)
    scale = common_scale(y_true, y_pred, order=order)
    return scale.ranks(y_true), scale.ranks(y_pred)


def ranked_proba(
    y_true: ArrayLike, y_proba: ArrayLike, order: Any, classes: ArrayLike | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the true ranks, and probabilities with a column for every rank."""
    _check_cases(y_true, y_proba)
    proba = check_array(y_proba, dtype=float, input_name="y_proba")
    if (proba < 0).any() or not np.allclose(proba.sum(axis=1), 1, atol=1e-4):
        raise ValueError("Each row of y_proba must be non-negative and sum to 1.")
    if classes is None:
        scale = common_scale(y_true, order=order)
        true = scale.ranks(y_true)
        seen = np.unique(np.asarray(y_true))
        classes = seen if len(seen) == len(scale) else np.sort(scale.grades)
    else:
        scale = common_scale(y_true, classes, order=order)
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


def _check_cases(y_true: Any, predictions: Any) -> None:
    check_consistent_length(y_true, predictions)
    if len(y_true) == 0:
        raise ValueError("y_true is empty: there is no case to score.")
