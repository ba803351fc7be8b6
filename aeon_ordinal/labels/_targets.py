"""Training labels: checked, ranked and weighted."""

from collections.abc import Callable
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from aeon_ordinal._typing import ClassWeight, Labels, Order
from aeon_ordinal.labels import LabelTree, OrdinalScale
from aeon_ordinal.labels._scale import value_of


def check_label_count(n_labels: int, n_cases: int) -> None:
    if n_labels != n_cases:
        raise ValueError(f"X has {n_cases} cases, but y has {n_labels} labels.")


def check_same_kind(label: object, predicted: object) -> None:
    """Refuse to compare numbers with text, which would never be equal."""
    if isinstance(label, str) != isinstance(predicted, str):
        raise ValueError(
            f"The true labels are like {label!r}, but the predicted ones are like "
            f"{predicted!r}. Give both as numbers, or both as text."
        )


def check_grades(
    y: Labels, order: Order, n_cases: int
) -> tuple[OrdinalScale, np.ndarray]:
    """Return the scale of training labels, and the labels as a plain array."""
    scale = OrdinalScale.from_labels(y, order)
    labels, distinct = check_labels(y, n_cases, scale.ranks)
    if order is None:
        _check_discrete(len(distinct), n_cases, "order")
    return scale, labels


def check_nominal(y: Labels, n_cases: int) -> np.ndarray:
    """Return training labels that need no order, as a plain array."""
    labels, distinct = check_labels(y, n_cases, LabelTree.from_labels(y).index)
    if all(isinstance(value_of(label), Real) for label in distinct):
        _check_discrete(len(distinct), n_cases, "order")
    return labels


def check_labels(y: Labels, n_cases: int, places: Callable) -> tuple[np.ndarray, list]:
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


def case_weights(
    class_weight: ClassWeight,
    places: Callable[[ArrayLike], np.ndarray],
    y: np.ndarray,
    given: np.ndarray | None = None,
) -> np.ndarray:
    """Return the weight of each case's class, with a mean of 1.

    ``places`` finds labels on their scale or in their tree. ``"balanced"`` evens out
    the classes' totals of the ``given`` weights.
    """
    codes = places(y)
    if class_weight is None:
        return np.ones(len(codes))
    if isinstance(class_weight, dict):
        by_place = dict(
            zip(places([*class_weight]), class_weight.values(), strict=True)
        )
        weights = np.array([by_place.get(code, 1) for code in codes], float)
    elif isinstance(class_weight, str) and class_weight == "balanced":
        weights = 1 / np.bincount(codes, given)[codes]
    else:
        raise ValueError(
            f"class_weight must be a dict, 'balanced' or None; got {class_weight!r}."
        )
    if not (np.isfinite(weights) & (weights > 0)).all():
        raise ValueError(
            f"class_weight must be positive and finite; got {class_weight}. To ignore "
            "a class, leave its cases out."
        )
    return weights / np.average(weights, weights=given)


def dense_ranks(scale: OrdinalScale, y: np.ndarray) -> np.ndarray:
    """Number the grades that occur in ``y`` from 0, lowest first."""
    return np.unique(scale.ranks(y), return_inverse=True)[1]
