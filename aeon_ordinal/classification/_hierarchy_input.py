"""The hierarchical classifier's checks of its labels, tables and parts."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from aeon.base._base import _clone_estimator
from sklearn.base import is_classifier
from sklearn.utils.validation import validate_data

from aeon_ordinal.labels import LabelTree
from aeon_ordinal.labels._tree import CODES_HINT

_LARGEST = 1e100  # sums of squares stay finite


def check_classes(y: Any, hierarchy: Any, n_cases: int) -> tuple[LabelTree, np.ndarray]:
    """Return the tree of training labels, and the labels as a plain array."""
    tree = LabelTree.from_labels(y, hierarchy)
    labels = np.asarray(y).ravel()
    if len(labels) != n_cases:
        raise ValueError(f"X has {n_cases} cases, but y has {len(labels)} labels.")
    distinct = pd.unique(labels).tolist()
    if len(distinct) < 2:
        raise ValueError(f"y holds only one class, {distinct[0]!r}; two are needed.")
    places = tree.index(distinct)
    is_mixed = len({isinstance(label, str) for label in distinct}) > 1
    if is_mixed or len(set(places)) < len(places):
        raise ValueError(
            f"The labels {distinct[:12]} mix numbers and text, or spell one class in "
            "two ways. Give each class one spelling, of one type."
        )
    if hierarchy is None and labels.dtype.kind == "f" and (labels % 1).any():
        raise ValueError(
            f"y looks continuous: {distinct[:3]}. Give classes as text or whole "
            "numbers, or list them in hierarchy=."
        )
    if labels.dtype.kind == "i" and set(distinct) == set(range(len(distinct))):
        _warn_of_codes(tree, places)
    return tree, labels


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


def check_table(estimator: Any, X: Any, fitting: bool) -> np.ndarray:
    """Return cases as rows of features, in which NaN stays where it is."""
    if not isinstance(X, pd.DataFrame) and len(np.shape(X)) == 3:
        X = np.reshape(X, (len(X), -1))
    table = validate_data(
        estimator, X, reset=fitting, dtype=["f8", "f4"], ensure_all_finite=False
    )
    if (
        too_large := np.abs(table) > min(_LARGEST, float(np.finfo(table.dtype).max))
    ).any():
        case, column = np.argwhere(too_large)[0]
        raise ValueError(
            f"Case {case} holds {table[case, column]} in column {column}. Values must "
            f"be finite and within ±{_LARGEST}; mark a missing one with NaN."
        )
    return table


def check_features(output: Any, n_cases: int) -> np.ndarray:
    """Return a transformer's output as a table, with NaN for what is not finite."""
    if isinstance(output, list) and len({np.shape(case) for case in output}) > 1:
        raise ValueError(
            "transformer must give every case the same number of features. Use series "
            "of one length with it."
        )
    table = np.reshape(np.asarray(output), (n_cases, -1))
    return np.where(np.isfinite(table), table, np.float32(np.nan))


def check_parts(estimator: Any, transformer: Any, selector: Any) -> None:
    def has(part: Any, method: str) -> bool:
        return hasattr(part, method) and not isinstance(part, type)

    if estimator is not None and not (
        has(estimator, "fit") and is_classifier(estimator)
    ):
        raise TypeError(
            f"estimator must be a scikit-learn classifier; got {estimator!r}."
        )
    if transformer not in (None, "passthrough") and not has(transformer, "transform"):
        raise TypeError(
            "transformer must be an aeon transformer, or 'passthrough' for a table; "
            f"got {transformer!r}."
        )
    if selector is not None and not has(selector, "transform"):
        raise TypeError(f"selector must be a feature selector; got {selector!r}.")


def copy_part(part: Any, seed: int | None, tree: LabelTree) -> Any:
    """Copy a transformer or selector, and give it the tree if it has room for one."""
    copy = _clone_estimator(part, seed)
    empty = [
        name
        for name, value in copy.get_params().items()
        if name.split("__")[-1] == "hierarchy" and value is None
    ]
    return copy.set_params(**dict.fromkeys(empty, tree))
