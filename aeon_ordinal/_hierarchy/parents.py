"""The parents in a class tree, and decisions from the probabilities of its nodes."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NotRequired, TypedDict

import numpy as np
from sklearn.base import BaseEstimator

from aeon_ordinal.labels import LabelTree

_DIGITS = 12  # rounding keeps an exact tie from being settled by the order of a sum


class Parent(TypedDict):
    """A node at which classes part. A class on the node is a branch of its own."""

    node: int  # -1 for the root
    classes: np.ndarray  # those at or below it
    branches: np.ndarray  # the branch that each of them takes
    model: NotRequired[BaseEstimator]


def find_parents(
    tree: LabelTree, places: np.ndarray, graded: np.ndarray
) -> list[Parent]:
    """List, from the top down, the nodes at which the classes at ``places`` part.

    Branches are numbered in the tree's order only at the ``graded`` nodes. Elsewhere
    the order in which a user wrote the tree must change nothing.
    """
    ways: dict[int, dict[int, int]] = defaultdict(dict)
    for column, node in enumerate(places.tolist()):
        ways[node][column] = node
        while node >= 0:
            parent = int(tree.parents[node])
            ways[parent][column], node = node, parent
    parents = []
    for node, way in ways.items():
        children = list(dict.fromkeys(way.values()))
        children = sorted(children) if node in graded else children
        codes = {child: code for code, child in enumerate(children)}
        if len(codes) > 1:
            branches = np.array([codes[child] for child in way.values()])
            parents.append(
                Parent(node=node, classes=np.array([*way]), branches=branches)
            )
    return sorted(parents, key=lambda p: (-len(p["classes"]), p["classes"][0]))


def number_classes(parents: list[Parent]) -> np.ndarray:
    """Number the classes so that those of every branch are a range."""
    paths = np.zeros((len(parents), len(parents[0]["classes"])), int)
    for path, parent in zip(paths, parents, strict=True):
        path[parent["classes"]] = parent["branches"]
    return np.lexsort(paths[::-1]).argsort()


def local_task(
    parent: Parent, columns: np.ndarray, by_class: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Mask the cases below a parent, and number their branches or their classes."""
    below = np.isin(columns, parent["classes"])
    codes = np.searchsorted(parent["classes"], columns[below])
    is_finer = by_class and len(parent["classes"]) > parent["branches"].max() + 1
    return below, codes if is_finer else parent["branches"][codes]


def branch_ranges(parents: list[Parent], codes: np.ndarray) -> np.ndarray:
    """Return every branch as a range of the classes' numbers."""
    branches = (
        codes[parent["classes"][parent["branches"] == branch]]
        for parent in parents
        for branch in np.unique(parent["branches"])
    )
    return np.array([(own.min(), own.max() + 1) for own in branches])


def branch_nodes(tree: LabelTree, places: np.ndarray, parent: Parent) -> np.ndarray:
    """Return the child that each branch leads to, or the parent for its own class."""
    nodes = places[parent["classes"][np.unique(parent["branches"], True)[1]]]
    while (
        deep := (nodes != parent["node"]) & (tree.parents[nodes] != parent["node"])
    ).any():
        nodes = np.where(deep, tree.parents[nodes], nodes)
    return nodes


def local_proba(parent: Parent, table: np.ndarray) -> np.ndarray:
    """Return the probability that a parent's model gives to each of its branches."""
    if hasattr(model := parent["model"], "predict_proba"):
        proba = np.asarray(model.predict_proba(table), float)
    else:
        proba = np.eye(len(model.classes_))[model.predict(table)]
    if proba.shape[1] > parent["branches"].max() + 1:  # it has learnt the classes
        proba = _by_branch(parent, proba)
    totals = proba.sum(axis=1, keepdims=True)
    if not (np.isfinite(totals) & (totals > 0)).all():
        raise ValueError(
            f"{type(model).__name__} gave a case probabilities that are NaN or all 0."
        )
    return proba / totals


def branch_mass(parent: Parent, proba: np.ndarray) -> np.ndarray:
    """Sum the probabilities of all the classes by a parent's branches."""
    return _by_branch(parent, proba[:, parent["classes"]])


def _by_branch(parent: Parent, own: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(own), parent["branches"].max() + 1))
    np.add.at(sums.T, parent["branches"], own.T)
    return sums


def share(proba: np.ndarray, parent: Parent, chances: np.ndarray) -> None:
    """Share a parent's probability among its branches anew, in place."""
    classes, branches = parent["classes"], parent["branches"]
    mass = branch_mass(parent, proba)
    within = proba[:, classes] + np.finfo(float).tiny
    within /= _by_branch(parent, within)[:, branches]
    proba[:, classes] = (
        within * (chances * mass.sum(axis=1, keepdims=True))[:, branches]
    )


@contextmanager
def naming(tree: LabelTree, parent: Parent) -> Iterator[None]:
    """Say where a local model failed, as its own error knows only numbered branches."""
    try:
        yield
    except ValueError as error:
        node = [*map(repr, tree.nodes.tolist()), "the root"][parent["node"]]
        error.add_note(f"This is the local model at {node}, on the classes below it.")
        raise


def node_proba(tree: LabelTree, places: np.ndarray, proba: np.ndarray) -> np.ndarray:
    """Return the (case, node) probability of each node with all below it."""
    mass = np.zeros((len(tree), len(proba)))
    mass[places] = proba.T
    for node in np.flatnonzero(tree.parents >= 0)[::-1]:
        mass[tree.parents[node]] += mass[node]
    return mass.T.clip(0, 1)


def expected_errors(tree: LabelTree, mass: np.ndarray) -> np.ndarray:
    """Return the expected tree-induced error of each node, less that of the root."""
    # A step down brings what is below one edge nearer, and the rest one edge farther.
    errors = 1 - 2 * mass.T
    for node in np.flatnonzero(tree.parents >= 0):
        errors[node] += errors[tree.parents[node]]
    return errors.T.round(_DIGITS)


def back_off(
    tree: LabelTree, mass: np.ndarray, nodes: np.ndarray, confidence: float
) -> np.ndarray:
    """Raise each case's node until it is probable enough, but not to the root."""
    cases, is_sure = np.arange(len(nodes)), mass.round(_DIGITS) >= confidence
    while (unsure := (nodes >= 0) & ~is_sure[cases, nodes]).any():
        nodes = np.where(unsure, tree.parents[nodes], nodes)
    top = np.flatnonzero(tree.parents < 0)
    return np.where(nodes >= 0, nodes, top[mass[:, top].argmax(axis=1)])
