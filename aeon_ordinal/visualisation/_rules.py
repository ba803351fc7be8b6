"""A shapelet tree as text."""

from aeon_ordinal._params import check_count
from aeon_ordinal._shapelets.tree.matching import KINDS
from aeon_ordinal.classification import ShapeletTreeClassifier
from aeon_ordinal.classification._terms import Terms
from aeon_ordinal.visualisation._models import Classes, Node, walk_tree

_INDENT = "    "


def export_text(
    tree: ShapeletTreeClassifier, *, max_depth: int | None = None, digits: int = 4
) -> str:
    """Write a shapelet tree as rules. This needs no matplotlib.

    A rule names its kind of distance, unless that is the z-normalised one. Each
    prediction is followed by the training cases of each class that reach it.

    Parameters
    ----------
    tree : ShapeletTreeClassifier
        A fitted tree.
    max_depth : int, optional
        The most tests to show on any path.
    digits : int, default=4
        The significant digits of thresholds.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.array([[0, 0, 1, 0], [0, 1, 0, 0], [0, 1, 2, 3], [1, 2, 3, 4]])
    >>> y = ["peak", "peak", "ramp", "ramp"]
    >>> tree = ShapeletTreeClassifier("exact").fit(X, y)
    >>> print(export_text(tree))  # doctest: +ELLIPSIS
    if distance to shapelet 0 <= ...:  # case ..., channel 0, t = ...
        predict ...
    else:
        predict ...
    """
    check_count(digits, "digits")
    nodes = list(walk_tree(tree, max_depth))
    names, shapelets, lines = Classes(tree).names, tree.shapelets_, []
    channels = Terms.of(tree).channels
    for node in nodes:
        if not node.near:
            lines.append(f"{_INDENT * (node.depth - 1)}else:")
        if node.is_end:
            rule = _outcome(node, names)
        else:
            s = shapelets[node.shapelet]
            rule = (
                f"if {KINDS[s.kind]} to shapelet {node.shapelet} <= "
                f"{node.threshold:.{digits}g}:  # case {s.case}, "
                f"{channels[s.channel]}, t = {s.start}..{s.start + s.length - 1}"
            )
        lines.append(_INDENT * node.depth + rule)
    return "\n".join(lines)


def _outcome(node: Node, names: list[str]) -> str:
    action = f"predict {node.prediction}" if node.shapelet < 0 else "more splits"
    counts = zip(names, node.counts, strict=True)
    return f"{action}  # " + ", ".join(f"{name}: {n}" for name, n in counts if n)
