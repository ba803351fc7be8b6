"""Siblings in a class tree that are grades."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import cast

import numpy as np

from aeon_ordinal._hierarchy.parents import Parent, branch_mass, share
from aeon_ordinal._typing import Hierarchy, SiblingOrder
from aeon_ordinal.labels import LabelTree, OrdinalScale
from aeon_ordinal.labels._scale import value_of


def order_siblings(
    tree: LabelTree, order: SiblingOrder, hierarchy: Hierarchy
) -> tuple[LabelTree, np.ndarray]:
    """Return the tree with its grades in order, and the places of their parents."""
    links, children = tree.to_dict(), defaultdict(list)
    for child, parent in links.items():
        children[parent].append(child)

    def rank(child: Hashable, grades: list) -> int | None:
        names = [child]
        if isinstance(hierarchy, str):
            names.append(str(child).rpartition(hierarchy)[2])
        known = [value_of(grade) for grade in grades]
        return next((known.index(v) for v in map(value_of, names) if v in known), None)

    graded: dict[Hashable, list] = {}
    for grades in _read_order(order):
        matched = False
        for parent, siblings in children.items():
            ranks = {child: rank(child, grades) for child in siblings}
            listed = {child: at for child, at in ranks.items() if at is not None}
            if len(listed) < 2:
                continue
            if left_out := [child for child in siblings if child not in listed]:
                raise ValueError(
                    f"order must list all the siblings or none, but {grades} leaves "
                    f"out {left_out[:12]}. Add them, or give them another parent."
                )
            rising, matched = sorted(listed, key=listed.__getitem__), True
            if graded.setdefault(parent, rising) != rising:
                raise ValueError(f"order must not put {rising} in two orders.")
        if not matched:
            raise ValueError(
                f"order must list siblings, but no two of {grades} share a parent "
                f"among the nodes {[*links][:12]}."
            )
    if graded:
        children |= graded
        tree = LabelTree({c: p for p, own in children.items() for c in own})
    return tree, tree.parents[[tree.index(own)[0] for own in graded.values()]]


def _read_order(order: SiblingOrder) -> list[list]:
    def is_list(item: object) -> bool:
        return isinstance(item, Iterable) and not isinstance(item, str | set | dict)

    if order is None:
        return []
    items = list(order) if is_list(order) else []
    if not items or len({is_list(item) for item in items}) > 1:
        raise ValueError(
            "order must be a list of siblings, lowest first, or a list of such lists; "
            f"got {order!r}."
        )
    lists = cast(list[Iterable], items if is_list(items[0]) else [items])
    return [OrdinalScale(list(grades)).grades.tolist() for grades in lists]


def graded_parents(
    parents: list[Parent], nodes: np.ndarray, places: np.ndarray
) -> list[Parent]:
    """Keep the parents at these nodes, less any class on the node itself."""
    found = []
    for parent in parents:
        below = places[parent["classes"]] != parent["node"]
        grades, ranks = np.unique(parent["branches"][below], return_inverse=True)
        if parent["node"] in nodes and len(grades) > 1:
            classes = parent["classes"][below]
            found.append(Parent(node=parent["node"], classes=classes, branches=ranks))
    return found


def on_medians(proba: np.ndarray, parents: list[Parent]) -> np.ndarray:
    """Move all the probability of each parent's grades to the median one."""
    proba = proba.copy()
    for parent in parents:
        mass = branch_mass(parent, proba) + np.finfo(float).tiny
        ranks = np.arange(mass.shape[1])
        chances = mass / mass.sum(axis=1, keepdims=True)
        medians = OrdinalScale(ranks).decide(chances, ranks, "absolute")
        share(proba, parent, np.eye(len(ranks))[medians])
    return proba
