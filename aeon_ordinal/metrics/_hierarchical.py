"""Metrics that measure mistakes on a tree of classes."""

import numpy as np
from numpy.typing import ArrayLike

from aeon_ordinal._params import check_choice
from aeon_ordinal._table import check_weights
from aeon_ordinal._typing import Hierarchy
from aeon_ordinal.labels import LabelTree
from aeon_ordinal.labels._targets import check_same_kind
from aeon_ordinal.metrics._ranks import _check_cases, adds_fractions


def hierarchical_precision(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    hierarchy: Hierarchy = None,
    average: str = "micro",
    sample_weight: ArrayLike | None = None,
) -> float:
    """Return the share of the predicted classes and their ancestors that are right.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n_cases,)
        The true and the predicted classes, at any depth.
    hierarchy : LabelTree, dict or str, optional
        The tree, ``{child: parent}``, or the separator of labels that are paths. By
        default the classes are flat. The root is not counted as an ancestor.
    average : {"micro", "samples"}, default="micro"
        Pool the counts of all cases, or average each case's own figure.
    sample_weight : array-like of shape (n_cases,), optional
        The weight of each case.

    Examples
    --------
    >>> hierarchical_precision(["ill/mild"], ["ill"], hierarchy="/")
    1.0
    """
    shared, _, predicted = _path_sizes(y_true, y_pred, hierarchy)
    return _share(shared, predicted, average, sample_weight)


def hierarchical_recall(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    hierarchy: Hierarchy = None,
    average: str = "micro",
    sample_weight: ArrayLike | None = None,
) -> float:
    """Return the share of the true classes and their ancestors that are predicted.

    The parameters are those of :func:`hierarchical_precision`.

    Examples
    --------
    >>> hierarchical_recall(["ill/mild"], ["ill"], hierarchy="/")
    0.5
    """
    shared, true, _ = _path_sizes(y_true, y_pred, hierarchy)
    return _share(shared, true, average, sample_weight)


def hierarchical_f_measure(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    hierarchy: Hierarchy = None,
    average: str = "micro",
    sample_weight: ArrayLike | None = None,
) -> float:
    """Return the harmonic mean of hierarchical precision and recall.

    The parameters are those of :func:`hierarchical_precision`.

    Examples
    --------
    >>> hierarchical_f_measure(["ill/mild"], ["ill/severe"], hierarchy="/")
    0.5
    """
    shared, true, predicted = _path_sizes(y_true, y_pred, hierarchy)
    return _share(2 * shared, true + predicted, average, sample_weight)


def tree_induced_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    hierarchy: Hierarchy = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Return the mean number of edges between the true and the predicted class (TIE).

    The parameters are those of :func:`hierarchical_precision`.

    Examples
    --------
    >>> tree_induced_error(["ill/mild"], ["ok"], hierarchy="/")
    3.0
    """
    shared, true, predicted = _path_sizes(y_true, y_pred, hierarchy)
    weights = check_weights(sample_weight, len(true))
    return float(np.average(true + predicted - 2 * shared, weights=weights))


def _path_sizes(
    y_true: ArrayLike, y_pred: ArrayLike, hierarchy: Hierarchy
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Count each case's nodes on both paths, on the true one and on the predicted."""
    _check_cases(y_true, y_pred)
    labels = [np.asarray(y, dtype=object).ravel() for y in (y_true, y_pred)]
    if hierarchy is None:  # any label would pass for a class
        check_same_kind(labels[0][0], labels[1][0])
        if adds_fractions(y_true, y_pred):
            raise ValueError(
                "y_pred has fractions, but y_true has none. Pass predicted classes, or "
                "list the classes in hierarchy=."
            )
    tree = LabelTree.from_labels(np.concatenate(labels), hierarchy)
    true, predicted = tree.index(y_true), tree.index(y_pred)
    depths = np.append(tree.depths, 0)  # the last is the root's
    return (
        depths[tree.common_ancestor(true, predicted)],
        depths[true],
        depths[predicted],
    )


def _share(
    part: np.ndarray, whole: np.ndarray, average: str, sample_weight: ArrayLike | None
) -> float:
    check_choice(average, "average", ("micro", "samples"))
    weights = check_weights(sample_weight, len(part))
    if average == "micro":
        return float(weights @ part / (weights @ whole))
    return float(np.average(part / whole, weights=weights))
