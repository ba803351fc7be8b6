"""Classes that form a tree."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from aeon_ordinal._typing import Hierarchy
from aeon_ordinal.labels._scale import _factorise, value_of

type Links = dict[Hashable, Hashable]  # {child: parent}


class LabelTree:
    """A hierarchy of classes. It may be ragged, and any node may be a label.

    Parameters
    ----------
    hierarchy : dict or pandas Series
        ``{child: parent}``, where a top-level class has the parent ``None``. The
        root is no class. A number matches its text, so the node ``1`` also stands
        for the labels ``1.0`` and ``"1"``.

    Attributes
    ----------
    nodes : ndarray of shape (n_nodes,)
        The classes, each followed by all those below it.
    parents : ndarray of shape (n_nodes,)
        The place in ``nodes`` of each node's parent; -1 at the top level.

    Examples
    --------
    >>> tree = LabelTree({"ok": None, "ill": None, "mild": "ill", "severe": "ill"})
    >>> tree.index(["severe", "ok"])
    array([3, 0])
    >>> LabelTree.from_labels(["ok", "ill/mild"], "/")
    LabelTree({'ill': None, 'ill/mild': 'ill', 'ok': None})
    """

    nodes: np.ndarray
    parents: np.ndarray

    def __init__(self, hierarchy: Hierarchy) -> None:
        if isinstance(hierarchy, LabelTree):
            hierarchy = hierarchy.to_dict()
        parent_of = _read_links(hierarchy)
        nodes = _depth_first(parent_of)
        places = {None: -1} | {node: place for place, node in enumerate(nodes)}
        # NumPy would turn numbers among words into text.
        is_uniform = {type(node) for node in nodes} in ({str}, {int}, {float})
        self.nodes = np.array(nodes) if is_uniform else np.fromiter(nodes, object)
        self.parents = np.array([places[parent_of[node]] for node in nodes], np.intp)

    @classmethod
    def from_labels(cls, y: ArrayLike, hierarchy: Hierarchy = None) -> Self:
        """Find the tree of the labels ``y``, and check that it holds them all.

        ``hierarchy`` is a ``LabelTree``, a dict ``{child: parent}``, the separator of
        labels that are paths, or ``None`` for flat classes.
        """
        labels = _read_labels(y)[1]
        if hierarchy is None:
            labels.sort(key=lambda label: (isinstance(label, str), label))
            hierarchy = dict.fromkeys(labels)
        elif isinstance(hierarchy, str):
            hierarchy = _path_links(labels, hierarchy)
        tree = cls(hierarchy)
        tree.index(labels)
        return tree

    def index(self, y: ArrayLike) -> np.ndarray:
        """Return the place of each label in ``nodes``."""
        codes, labels = _read_labels(y)
        exact = {node: place for place, node in enumerate(self.nodes.tolist())}
        places = [exact.get(label) for label in labels]
        if None in places:
            # Text never matches other text: "1.10" and "1.1" are two sections.
            spelt = {value_of(node): place for node, place in exact.items()}
            places = [
                exact.get(label, exact.get(value_of(label), spelt.get(label)))
                for label in labels
            ]
        if None in places:
            raise ValueError(_outside_message(labels, places, list(exact)))
        return np.array(places, np.intp)[codes]

    @property
    def depths(self) -> np.ndarray:
        """The number of edges from the root to each node; 1 at the top level."""
        depths = [0] * (len(self) + 1)  # the last is the root's
        for node, parent in enumerate(self.parents.tolist()):
            depths[node] = depths[parent] + 1
        return np.array(depths[:-1])

    @property
    def is_ancestor(self) -> np.ndarray:
        """A matrix that is true at ``[a, b]`` if node a is b, or is above b."""
        above = np.eye(len(self), dtype=bool)
        for node in np.flatnonzero(self.parents >= 0):
            above[node] |= above[self.parents[node]]
        return above.T

    def common_ancestor(self, a: ArrayLike, b: ArrayLike) -> np.ndarray:
        """Return the deepest place at or above both places a and b; -1 for the root."""
        a, b = np.broadcast_arrays(a, b)
        # A node comes after its ancestors, so the later of two is the one to climb.
        while (apart := a != b).any():
            a, b = np.minimum(a, b), np.maximum(a, b)
            b = np.where(apart, self.parents[b], b)
        return a

    def to_dict(self) -> Links:
        """Return the tree as ``{child: parent}``."""
        names = [*self.nodes.tolist(), None]
        return {names[node]: names[parent] for node, parent in enumerate(self.parents)}

    def __len__(self) -> int:
        return len(self.nodes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LabelTree) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return f"LabelTree({self.to_dict()})"


def _read_labels(y: ArrayLike) -> tuple[np.ndarray, list]:
    shape: tuple = getattr(y, "shape", ())
    if len(shape) == 2 and shape[1] > 1:
        raise ValueError(
            f"Pass one label for each case; got labels of shape {shape}. If the "
            "columns are levels, join each row into a path such as 'ill/mild', and "
            "set hierarchy='/'."
        )
    return _factorise(y)


def _read_links(hierarchy: Hierarchy) -> Links:
    """Check that each node has one parent, which is a node too."""
    if isinstance(hierarchy, str):
        raise ValueError(
            f"A separator needs paths: call LabelTree.from_labels(y, {hierarchy!r})."
        )
    if not isinstance(hierarchy, dict | pd.Series) or len(hierarchy) == 0:
        raise ValueError(
            "hierarchy must be a LabelTree, a dict {child: parent} or a separator "
            f"such as '/', and not empty; got {hierarchy!r}."
        )
    parent_of: Links = {}
    for child, parent in hierarchy.items():
        if not isinstance(parent, Hashable) or isinstance(parent, tuple | frozenset):
            raise ValueError(
                f"The node {child!r} must have one parent, but has {parent!r}. Give "
                "the hierarchy as {child: parent}."
            )
        child, parent = _plain(child), _plain(parent)
        if child is None:
            raise ValueError("A node is None or NaN. Only a parent may be None.")
        if parent_of.setdefault(child, parent) != parent:
            raise ValueError(
                f"The node {child!r} has two parents, {parent_of[child]!r} and "
                f"{parent!r}. Name it differently under each, as paths do."
            )
    for child, parent in parent_of.items():
        if parent is not None and parent not in parent_of:
            raise ValueError(
                f"The parent {parent!r} of {child!r} is not a node. Add {parent!r}: "
                "None if it is a top-level class; if it is the root, write None for it."
            )
    return parent_of


def _plain(node: Hashable) -> Hashable:
    if pd.isna(node):
        return None
    return node.item() if isinstance(node, np.generic) else node


def _depth_first(parent_of: Links) -> list:
    children = defaultdict(list)
    for child, parent in reversed(parent_of.items()):
        children[parent].append(child)
    nodes, waiting = [], children[None]
    while waiting:
        nodes.append(waiting.pop())
        waiting += children[nodes[-1]]
    if len(nodes) < len(parent_of):
        reached = set(nodes)
        node = next(node for node in parent_of if node not in reached)
        while node not in reached:  # climb until the path meets itself
            reached.add(node)
            node = parent_of[node]
        raise ValueError(
            f"The hierarchy has a cycle: {node!r} is its own ancestor. A top-level "
            "class has the parent None."
        )
    return nodes


def _path_links(labels: list, separator: str) -> Links:
    if not separator:
        raise ValueError("A separator cannot be empty. For flat classes, pass None.")
    links = {}
    for label in labels:
        if not isinstance(label, str):
            raise ValueError(
                f"With hierarchy={separator!r} labels must be text, but one is "
                f"{label!r}. " + _codes_hint(labels)
            )
        if "" in label.removeprefix(separator).split(separator):
            raise ValueError(
                f"The path {label!r} has an empty step. End a path at its last class."
            )
        path = label
        while path:
            parent = path.rpartition(separator)[0]
            links[path], path = parent or None, parent
    return dict(sorted(links.items()))


def _outside_message(labels: list, places: list, nodes: list) -> str:
    unknown = [label for label, at in zip(labels, places, strict=True) if at is None]
    return (
        f"The labels {unknown[:12]} are not in the hierarchy, whose nodes are "
        f"{nodes[:12]}{' and more' * (len(nodes) > 12)}. Add them, or correct their "
        "spelling. " + _codes_hint(labels)
    ).strip()


def _codes_hint(labels: list) -> str:
    are_codes = 0 in labels and all(type(label) is int for label in labels)
    return CODES_HINT if are_codes else ""


CODES_HINT = (
    "cross_val_predict(method='predict_proba') and VotingClassifier recode labels to "
    "0..K-1 in sorted order, which hides their places in the tree. There, key the "
    "hierarchy by those codes, or call fit_predict_proba."
)
