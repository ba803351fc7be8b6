"""The parents in a class tree, and decisions from the probabilities of its nodes."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NotRequired, TypedDict

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator

from aeon_ordinal.labels import LabelTree
from aeon_ordinal.learners import Ridge

_DIGITS = 12  # rounding keeps an exact tie from being settled by the order of a sum


class Parent(TypedDict):
    """A node at which classes part. A class on the node is a branch of its own."""

    node: int  # -1 for the root
    classes: np.ndarray  # those at or below it
    branches: np.ndarray  # the branch that each of them takes
    model: NotRequired[Ridge | BaseEstimator]


def find_parents(tree: LabelTree, places: np.ndarray) -> list[Parent]:
    """List, from the top down, the nodes at which the classes at ``places`` part."""
    ways: dict[int, dict[int, int]] = defaultdict(dict)
    for column, node in enumerate(places.tolist()):
        ways[node][column] = node
        while node >= 0:
            parent = int(tree.parents[node])
            ways[parent][column], node = node, parent
    parents = []
    for node, way in sorted(ways.items()):
        codes = {child: code for code, child in enumerate(dict.fromkeys(way.values()))}
        if len(codes) > 1:
            branches = np.array([codes[child] for child in way.values()])
            parents.append(
                Parent(node=node, classes=np.array([*way]), branches=branches)
            )
    return parents


def local_proba(parent: Parent, table: np.ndarray) -> np.ndarray:
    """Return the probabilities that a parent's model gives."""
    if isinstance(model := parent["model"], Ridge):
        return softmax(model.predict(table), axis=1)
    if hasattr(model, "predict_proba"):
        return np.asarray(model.predict_proba(table), float)
    return np.eye(len(model.classes_))[model.predict(table)]


def branch_proba(parent: Parent, proba: np.ndarray) -> np.ndarray:
    """From those, give each class below the parent the probability of its branch."""
    model, branches = parent["model"], parent["branches"]
    if proba.shape[1] > branches.max() + 1:  # it has learnt the classes themselves
        summed = np.zeros((len(proba), branches.max() + 1))
        np.add.at(summed.T, branches, proba.T)
        proba = summed
    totals = proba.sum(axis=1, keepdims=True)
    if not (np.isfinite(totals) & (totals > 0)).all():
        raise ValueError(
            f"{type(model).__name__} gave a case probabilities that are NaN or all 0."
        )
    return (proba / totals)[:, branches]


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
