"""Checks of parameters and labels that the estimators share."""

from collections.abc import Collection
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from aeon.utils.validation import check_n_jobs
from sklearn.utils import check_consistent_length, check_random_state, check_scalar
from sklearn.utils.class_weight import compute_sample_weight

from aeon_ordinal._workers import Workers
from aeon_ordinal.labels import OrdinalScale


def check_count(value: Any, name: str, least: int = 1, most: int | None = None) -> int:
    return int(check_scalar(value, name, Integral, min_val=least, max_val=most))


def check_choice(value: Any, name: str, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {list(choices)}; got {value!r}.")


def draw_seed(random_state: Any) -> int:
    return int(check_random_state(random_state).randint(2**31 - 1))


def workers_of(estimator: Any) -> Workers:
    """The threads and the progress that an estimator's parameters ask for."""
    verbose = getattr(estimator, "verbose", False)
    return Workers(check_n_jobs(estimator.n_jobs), bool(verbose))


def check_grades(y: Any, order: Any, n_cases: int) -> tuple[OrdinalScale, np.ndarray]:
    """Return the scale of training labels, and the labels as a plain array."""
    scale = OrdinalScale.from_labels(y, order)
    labels = np.asarray(y).ravel()
    if len(labels) != n_cases:
        raise ValueError(f"X has {n_cases} cases, but y has {len(labels)} labels.")
    distinct = pd.unique(labels).tolist()
    if len(distinct) < 2:
        raise ValueError(
            f"y holds only one class, {distinct[0]!r}; at least two grades are needed."
        )
    if len({isinstance(label, str) for label in distinct}) > 1 or len(distinct) > len(
        np.unique(scale.ranks(labels))
    ):
        raise ValueError(
            f"The labels {distinct[:12]} mix numbers and text, or spell one grade in "
            "two ways. Give each grade one spelling, of one type."
        )
    if order is None and len(distinct) > max(20, n_cases / 2):
        raise ValueError(
            f"y looks continuous: it has {len(distinct)} values in {n_cases} cases. "
            "Cut it into grades, as pandas.qcut does, or list the grades in order=."
        )
    return scale, labels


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


def share_right(predicted: np.ndarray, y: Any, weights: Any = None) -> float:
    """Accuracy, for labels that scikit-learn would call continuous or unknown too."""
    labels = np.ravel(y)
    check_consistent_length(predicted, labels)
    if isinstance(predicted[0], str) != isinstance(labels[0], str):
        raise ValueError(
            f"The classes are like {predicted[0]!r}, but y is like {labels[0]!r}. Give "
            "both as numbers, or both as text."
        )
    return float(np.average(predicted == labels, weights=weights))


def dense_ranks(scale: OrdinalScale, y: np.ndarray) -> np.ndarray:
    """Number the grades that occur in ``y`` from 0, lowest first."""
    return np.unique(scale.ranks(y), return_inverse=True)[1]


def deal_folds(ranks: np.ndarray, n_folds: int) -> np.ndarray:
    """Deal each grade's cases round the folds. It suits grades of any size."""
    return np.argsort(ranks, kind="stable").argsort() % n_folds
