"""The forks of a class tree, and decisions from the probabilities of its nodes."""

from collections import defaultdict
from typing import Any

import numpy as np

from aeon_ordinal.labels import LabelTree

Fork = dict[str, Any]

_DIGITS = 12  # rounding keeps an exact tie from being settled by the order of a sum


def find_forks(tree: LabelTree, places: np.ndarray) -> list[Fork]:
    """List, from the top down, the nodes at which the classes at ``places`` part.

    A fork has its ``node`` (-1 for the root), the ``classes`` at or below it, and the
    branch that each takes. A class on the node itself is a branch of its own.
    """
    ways: dict[int, dict[int, int]] = defaultdict(dict)
    for column, node in enumerate(places.tolist()):
        ways[node][column] = node
        while node >= 0:
            parent = int(tree.parents[node])
            ways[parent][column], node = node, parent
    forks = []
    for node, way in sorted(ways.items()):
        codes = {child: code for code, child in enumerate(dict.fromkeys(way.values()))}
        if len(codes) > 1:
            branches = np.array([codes[child] for child in way.values()])
            forks.append(
                {"node": node, "classes": np.array([*way]), "branches": branches}
            )
    return forks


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
