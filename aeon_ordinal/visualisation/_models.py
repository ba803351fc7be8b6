"""What the plots read from fitted models."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from aeon.base import BaseAeonEstimator
from numpy.typing import ArrayLike

from aeon_ordinal._params import check_count
from aeon_ordinal.classification import ShapeletTreeClassifier
from aeon_ordinal.labels import OrdinalScale
from aeon_ordinal.labels._targets import check_label_count
from aeon_ordinal.visualisation._canvas import class_colours


def check_model(model: BaseAeonEstimator, *kinds: type[BaseAeonEstimator]) -> None:
    if not isinstance(model, kinds):
        names = " or ".join(kind.__name__ for kind in kinds)
        raise TypeError(f"Expected a fitted {names}; got {type(model).__name__}.")
    model._check_is_fitted()


def check_shapelet(number: int, n_shapelets: int) -> int:
    if check_count(number, "shapelet", 0) >= n_shapelets:
        raise ValueError(
            f"There is no shapelet {number}: the model has {n_shapelets}, from 0."
        )
    return int(number)


def shorten(name: object, most: int) -> str:
    """Put a name on one line of at most ``most`` characters."""
    text = " ".join(str(name).splitlines())
    return text if len(text) <= most else f"{text[: most - 1]}…"


class Classes:
    """A model's classes as they are drawn: by grade, or sorted if they are nominal."""

    def __init__(self, model: BaseAeonEstimator) -> None:
        self.ordered = hasattr(model, "order_")
        self.scale = OrdinalScale(model.order_ if self.ordered else model.classes_)
        self.names = [str(label) for label in self.scale.grades]
        self.noun = "Grade" if self.ordered else "Class"

    @property
    def colours(self) -> list:
        return class_colours(len(self.names), self.ordered)

    def ranks(self, y: ArrayLike, n_cases: int) -> np.ndarray:
        ranks = self.scale.ranks(y)
        check_label_count(len(ranks), n_cases)
        return ranks


class Node(NamedTuple):
    """A node of a tree, whose ``counts`` follow :class:`Classes`."""

    number: int
    parent: int  # -1 at the root
    near: bool  # whether it is its parent's left child
    depth: int
    shapelet: int  # -1 at a leaf
    threshold: float
    counts: np.ndarray
    prediction: str
    is_end: bool  # a leaf, or a split at which the depth runs out


def walk_tree(model: ShapeletTreeClassifier, max_depth: int | None) -> Iterator[Node]:
    """Yield each node before its children, the near one first."""
    check_model(model, ShapeletTreeClassifier)
    if max_depth is not None:
        check_count(max_depth, "max_depth", 0)
    tree, scale = model.tree_, Classes(model).scale
    counts = np.zeros((len(tree["counts"]), len(scale)), int)
    counts[:, scale.ranks(model.classes_)] = tree["counts"]
    stack = [(0, -1, True, 0)]
    while stack:
        number, _, _, depth = place = stack.pop()
        shapelet, threshold = int(tree["shapelet"][number]), tree["threshold"][number]
        label = str(model.classes_[tree["prediction"][number]])
        is_end = shapelet < 0 or depth == max_depth
        yield Node(*place, shapelet, threshold, counts[number], label, is_end)
        if not is_end:
            stack.append((int(tree["right"][number]), number, False, depth + 1))
            stack.append((int(tree["left"][number]), number, True, depth + 1))
