"""The hierarchical classifier's checks of its labels, features and parts."""

import warnings

import numpy as np
import pandas as pd
from aeon.base import BaseCollectionEstimator
from aeon.transformations.collection.channel_selection.base import BaseChannelSelector
from sklearn.base import BaseEstimator

from aeon_ordinal._labelled import is_labelled, values_of
from aeon_ordinal._layout import Layout, conform, layout_of
from aeon_ordinal._params import check_classifier, clone_seeded, params_named
from aeon_ordinal._series import LARGEST
from aeon_ordinal._table import check_table, stack_cases
from aeon_ordinal._typing import ClassWeight, Hierarchy, Labels, SeriesLike
from aeon_ordinal.labels import LabelTree
from aeon_ordinal.labels._targets import case_weights, check_flat_classes, check_labels
from aeon_ordinal.labels._tree import CODES_HINT


def check_classes(
    y: Labels, hierarchy: Hierarchy, n_cases: int
) -> tuple[LabelTree, np.ndarray]:
    """Return the tree of training labels, and the labels as a plain array."""
    tree = LabelTree.from_labels(y, hierarchy)
    labels, distinct = check_labels(y, n_cases, tree.index)
    if hierarchy is None:
        check_flat_classes(distinct, n_cases)
    if labels.dtype.kind == "i" and set(distinct) == set(range(len(distinct))):
        _warn_of_codes(tree, tree.index(distinct))
    return tree, labels


def class_weights(
    class_weight: ClassWeight, tree: LabelTree, y: np.ndarray
) -> np.ndarray:
    """Weigh each case. A node that is no label passes its weight down."""
    if isinstance(class_weight, dict):
        given = dict(
            zip(tree.index([*class_weight]), class_weight.values(), strict=True)
        )
        labels, passed, class_weight = set(tree.index(y)), {-1: 1.0}, {}
        for node, name in enumerate(tree.nodes.tolist()):
            inherited = passed[tree.parents[node]]
            class_weight[name] = given.get(node, inherited)
            passed[node] = inherited if node in labels else class_weight[name]
    return case_weights(class_weight, tree.index, y)


def _warn_of_codes(tree: LabelTree, places: np.ndarray) -> None:
    """Labels recoded to 0..K-1 may all be nodes, but leave higher leaves empty."""
    empty = np.setdiff1d(np.arange(len(tree)), np.append(tree.parents, places))
    if higher := [leaf for leaf in tree.nodes[empty].tolist() if type(leaf) is int]:
        warnings.warn(
            f"The labels are exactly 0..{len(places) - 1}, and the leaves "
            f"{higher[:12]} have no case. If they have not been recoded, all is well. "
            + CODES_HINT,
            stacklevel=2,
        )


def check_columns(
    estimator: BaseEstimator, X: SeriesLike, fitting: bool
) -> tuple[np.ndarray, Layout]:
    """Return a table as one channel, or series as they are. NaN stays where it is."""
    layout = Layout() if isinstance(X, pd.DataFrame) else layout_of(X)
    X, n_channels = values_of(X) if is_labelled(X) else stack_cases(X), 1
    if np.ndim(X) == 3:
        X = X if fitting else conform(np.asarray(X), layout, estimator.metadata_)
        X, n_channels = np.reshape(X, (len(X), -1)), np.shape(X)[1]
    table = check_table(estimator, X, fitting, LARGEST, allow_nan=True)
    return table.reshape(len(table), n_channels, -1), layout


def check_parts(estimator: object, transformer: object, selector: object) -> None:
    def has(part: object, method: str) -> bool:
        return hasattr(part, method) and not isinstance(part, type)

    if estimator is not None:
        check_classifier(estimator)
    if transformer not in (None, "passthrough") and not has(transformer, "transform"):
        raise TypeError(
            "transformer must be an aeon transformer, or 'passthrough' for a table; "
            f"got {transformer!r}."
        )
    if selector is not None and not has(selector, "transform"):
        raise TypeError(f"selector must be a feature selector; got {selector!r}.")
    if isinstance(selector, BaseChannelSelector):
        raise TypeError(
            f"selector must choose among features, but {type(selector).__name__} "
            "chooses channels. Put it before this classifier in a pipeline."
        )
    if estimator is not None:
        _check_local_model(estimator, transformer)


def _check_local_model(estimator: object, transformer: object) -> None:
    """Refuse a model that would misread the features or the labels it is given."""
    if transformer is None and isinstance(estimator, BaseCollectionEstimator):
        raise TypeError(
            f"estimator must take a table, but {type(estimator).__name__} would read "
            "the default features as a series. To give it series of one channel and "
            "one length, set transformer='passthrough'."
        )
    if any(
        isinstance(v, dict) for v in params_named(estimator, "class_weight").values()
    ):
        raise ValueError(
            "estimator must not have a dict as its class_weight: a local model sees "
            "numbered branches, not the labels. Give the dict to "
            "HierarchicalClassifier's own class_weight, or use 'balanced'."
        )


def copy_part(part: BaseEstimator, seed: int | None, tree: LabelTree) -> BaseEstimator:
    """Copy a transformer or selector, and give it the tree if it has room for one."""
    copy = clone_seeded(part, seed)
    empty = [
        key for key, value in params_named(copy, "hierarchy").items() if value is None
    ]
    copy.set_params(**dict.fromkeys(empty, tree))  # a frozen one returns None
    return copy
