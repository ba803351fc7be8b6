"""Checks of parameters, labels and tables that the estimators share."""

from collections.abc import Callable, Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from aeon.utils.validation import check_n_jobs
from sklearn.base import is_classifier
from sklearn.utils import check_consistent_length, check_random_state, check_scalar
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import validate_data

from aeon_ordinal._workers import Workers
from aeon_ordinal.labels import LabelTree, OrdinalScale
from aeon_ordinal.labels._scale import value_of


def check_count(value: Any, name: str, least: int = 1, most: int | None = None) -> int:
    return int(check_scalar(value, name, Integral, min_val=least, max_val=most))


def check_choice(value: Any, name: str, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {list(choices)}; got {value!r}.")


def check_classifier(estimator: Any) -> None:
    is_instance = hasattr(estimator, "fit") and not isinstance(estimator, type)
    if not (is_instance and is_classifier(estimator)):
        raise TypeError(
            f"estimator must be a scikit-learn classifier; got {estimator!r}."
        )


def draw_seed(random_state: Any) -> int:
    return int(check_random_state(random_state).randint(2**31 - 1))


def params_named(estimator: Any, name: str) -> dict[str, Any]:
    """The parameters of this name, in an estimator or in any part of it."""
    params = estimator.get_params()
    return {key: params[key] for key in params if key.split("__")[-1] == name}


def workers_of(estimator: Any) -> Workers:
    """The threads and the progress that an estimator's parameters ask for."""
    verbose = getattr(estimator, "verbose", False)
    return Workers(check_n_jobs(estimator.n_jobs), bool(verbose))


def clean(model: Any, X: Any) -> np.ndarray | list[np.ndarray]:
    """Return new cases as a fitted model sees them, with their gaps filled."""
    model._check_is_fitted()
    cases = model._preprocess_collection(X, store_metadata=False)
    model._check_shape(cases)
    return cases


def stack_cases(X: Any) -> Any:
    """Make a list of series a 3D array, and masked values NaN. Leave all else."""
    if np.ma.isMaskedArray(X):
        return np.ma.filled(X.astype(np.float64), np.nan)
    if not (isinstance(X, list) and len(X) and np.ndim(X[0]) == 2):
        return X
    for number, case in enumerate(X):
        if np.shape(case) != np.shape(X[0]):
            raise ValueError(
                f"X must be a table, but case 0 has shape {np.shape(X[0])} and case "
                f"{number} has {np.shape(case)}. Make features from the series first."
            )
    return np.stack(X)


def check_table(
    estimator: Any, X: Any, fitting: bool, largest: float, allow_nan: bool
) -> np.ndarray:
    """Return cases as rows of floats, and record or check their columns."""
    table = validate_data(
        estimator, X, reset=fitting, dtype=["f8", "f4"], ensure_all_finite=False
    )
    if -largest <= float(table.min()) <= float(table.max()) <= largest:
        return table
    bad = np.abs(table, dtype=float) > largest
    if not allow_nan:
        bad |= np.isnan(table)
    if bad.any():
        case, column = np.unravel_index(bad.argmax(), bad.shape)
        names = getattr(estimator, "feature_names_in_", range(table.shape[1]))
        cure = (
            "Mark a missing one with NaN."
            if allow_nan
            else "Fill in NaN first: see SimpleImputer, or replace_nans in Catch22."
        )
        raise ValueError(
            f"Case {case} holds {table[case, column]} in column {names[column]!r}, but "
            f"values must be finite and within ±{largest}. {cure}"
        )
    return table


def check_label_count(n_labels: int, n_cases: int) -> None:
    if n_labels != n_cases:
        raise ValueError(f"X has {n_cases} cases, but y has {n_labels} labels.")


def check_same_kind(label: Any, predicted: Any) -> None:
    """Refuse to compare numbers with text, which would never be equal."""
    if isinstance(label, str) != isinstance(predicted, str):
        raise ValueError(
            f"The true labels are like {label!r}, but the predicted ones are like "
            f"{predicted!r}. Give both as numbers, or both as text."
        )


def check_grades(y: Any, order: Any, n_cases: int) -> tuple[OrdinalScale, np.ndarray]:
    """Return the scale of training labels, and the labels as a plain array."""
    scale = OrdinalScale.from_labels(y, order)
    labels, distinct = check_labels(y, n_cases, scale.ranks)
    if order is None:
        _check_discrete(len(distinct), n_cases, "order")
    return scale, labels


def check_nominal(y: Any, n_cases: int) -> np.ndarray:
    """Return training labels that need no order, as a plain array."""
    labels, distinct = check_labels(y, n_cases, LabelTree.from_labels(y).index)
    if all(isinstance(value_of(label), Real) for label in distinct):
        _check_discrete(len(distinct), n_cases, "order")
    return labels


def check_labels(y: Any, n_cases: int, places: Callable) -> tuple[np.ndarray, list]:
    """Return training labels as a plain array, and the distinct ones.

    ``places`` finds labels on their scale or in their tree.
    """
    labels = np.asarray(y).ravel()
    check_label_count(len(labels), n_cases)
    distinct = pd.unique(labels).tolist()
    if len(distinct) < 2:
        raise ValueError(
            f"y holds only one class, {distinct[0]!r}; at least two are needed."
        )
    _check_one_type(distinct)
    if len(set(places(distinct))) < len(distinct):
        raise ValueError(
            f"The labels {distinct[:12]} spell one class in two ways. Use one spelling."
        )
    return labels, distinct


def check_flat_classes(distinct: list, n_cases: int) -> None:
    """With no hierarchy to vouch for the labels, refuse what cannot be classes."""
    _check_one_type(distinct)
    fractions = sum(isinstance(label, float) and label % 1 > 0 for label in distinct)
    _check_discrete(fractions, n_cases, "hierarchy")


def _check_one_type(distinct: list) -> None:
    if len({isinstance(label, str) for label in distinct}) > 1:
        raise ValueError(
            f"The labels {distinct[:12]} mix numbers and text. Give them all one type."
        )


def _check_discrete(n_values: int, n_cases: int, parameter: str) -> None:
    if n_values > max(20, n_cases / 2):
        raise ValueError(
            f"y looks continuous: it has {n_values} values in {n_cases} cases. Cut it "
            f"into classes, as pandas.qcut does, or list them in {parameter}=."
        )


def case_weights(class_weight: Any, scale: OrdinalScale, y: np.ndarray) -> np.ndarray:
    """Return a weight for each case, with a mean of 1."""
    if isinstance(class_weight, dict):
        by_rank = np.ones(len(scale))
        by_rank[scale.ranks(list(class_weight))] = list(class_weight.values())
        weights = by_rank[scale.ranks(y)]
    else:
        weights = compute_sample_weight(class_weight, scale.ranks(y))
    if not (np.isfinite(weights) & (weights > 0)).all():
        raise ValueError(
            f"class_weight must be positive and finite; got {class_weight}. To ignore "
            "a grade, leave its cases out."
        )
    return weights / weights.mean()


def share_right(model: Any, X: Any, y: Any, weights: Any = None) -> float:
    """Accuracy, for labels that scikit-learn would call continuous or unknown too."""
    predicted, labels = model.predict(X), np.ravel(y)
    check_consistent_length(predicted, labels)
    # A model that backs off may predict words among numbered classes.
    check_same_kind(labels[0], model.classes_[0])
    return float(np.average(predicted == labels, weights=weights))


def dense_ranks(scale: OrdinalScale, y: np.ndarray) -> np.ndarray:
    """Number the grades that occur in ``y`` from 0, lowest first."""
    return np.unique(scale.ranks(y), return_inverse=True)[1]


def deal_folds(ranks: np.ndarray, n_folds: int) -> np.ndarray:
    """Deal each grade's cases round the folds. It suits grades of any size."""
    return np.argsort(ranks, kind="stable").argsort() % n_folds
