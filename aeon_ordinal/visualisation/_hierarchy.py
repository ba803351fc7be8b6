"""A tree of classes, with the cases or the probability at each node."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_consistent_length

from aeon_ordinal._hierarchy.parents import node_proba
from aeon_ordinal._params import check_count
from aeon_ordinal._typing import Hierarchy, OneSeries
from aeon_ordinal.classification import HierarchicalClassifier
from aeon_ordinal.labels import LabelTree
from aeon_ordinal.visualisation._canvas import (
    BLUE,
    GREY,
    INK,
    PALE,
    PLAIN,
    Axes,
    Panels,
    panels,
    set_title,
)
from aeon_ordinal.visualisation._models import shorten

_MOST_ROWS, _LONGEST_NAME = 300, 40
_ROW, _INDENT, _CHARACTER, _BARS = 0.24, 0.25, 0.085, 3.6  # inches


def plot_hierarchy(
    hierarchy: Hierarchy | HierarchicalClassifier,
    y: ArrayLike | None = None,
    y_pred: ArrayLike | None = None,
    *,
    case: OneSeries | None = None,
    max_depth: int | None = None,
    ax: Panels = None,
) -> np.ndarray:
    """Draw a tree of classes as an outline, with a bar for each node and all below it.

    Parameters
    ----------
    hierarchy : LabelTree, dict, str or fitted HierarchicalClassifier
        The tree. A separator needs the paths ``y``.
    y : array-like of shape (n_cases,), optional
        Labels to count.
    y_pred : array-like of shape (n_cases,), optional
        Predictions. A node's bar then shows how many of its cases were placed in it.
    case : array-like, optional
        One series or table row, whose probabilities to show in place of counts.
    max_depth : int, optional
        The deepest level to draw. At most 300 nodes are drawn.
    ax : Axes or sequence of Axes, optional
        Axes to divide, or one for each panel. By default, a new figure.

    Returns
    -------
    ndarray of Axes
        The outline, then the bars if there are any.

    Examples
    --------
    >>> outline, bars = plot_hierarchy("/", ["ok", "ill/mild", "ill/severe"])
    >>> [text.get_text() for text in outline.texts]
    ['ill', 'mild', 'severe', 'ok']
    """
    model = hierarchy if isinstance(hierarchy, HierarchicalClassifier) else None
    if case is not None and (model is None or y is not None):
        raise ValueError("case needs a fitted HierarchicalClassifier, and no y.")
    if y is None and (y_pred is not None or isinstance(hierarchy, str | None)):
        raise ValueError("y_pred, and a separator or None, need the labels y.")
    labels = [labels for labels in (y, y_pred) if labels is not None]
    check_consistent_length(*labels)
    if model is not None:
        model._check_is_fitted()
        hierarchy, labels = model.hierarchy, [*labels, model.classes_]
    pooled = [label for part in labels for label in np.asarray(part, object).ravel()]
    tree = LabelTree.from_labels(pooled, hierarchy)

    deepest = len(tree) if max_depth is None else check_count(max_depth, "max_depth")
    shown = np.flatnonzero(tree.depths <= deepest)
    if len(shown) > _MOST_ROWS:
        raise ValueError(
            f"{len(shown)} nodes are too many to draw; the most is {_MOST_ROWS}. Set a "
            "lower max_depth."
        )
    names = [_name(node, hierarchy) for node in tree.nodes[shown].tolist()]
    lengths = np.array([len(name) for name in names])
    width = (_INDENT * tree.depths[shown] + _CHARACTER * lengths).max() + 0.4
    widths = [width] if y is None and case is None else [width, _BARS]
    axes = panels(ax, [_ROW * len(shown) + 0.6], widths)[0]
    _draw_outline(axes[0], tree, shown, names, width)
    if model is not None and case is not None:
        _draw_proba(axes[1], _case_proba(model, case)[shown])
    elif y is not None:
        _draw_counts(axes[1], tree, shown, y, y_pred)
    for panel in axes:
        panel.set(ylim=(len(shown) - 0.4, -0.8), yticks=[])
    return axes


def _name(node: Hashable, hierarchy: object) -> str:
    name = str(node).rpartition(hierarchy)[2] if isinstance(hierarchy, str) else node
    return shorten(name, _LONGEST_NAME)


def _case_proba(model: HierarchicalClassifier, case: OneSeries) -> np.ndarray:
    if isinstance(case, pd.Series) and hasattr(model, "feature_names_in_"):
        return model.predict_node_proba(case.to_frame().T)[0]  # its names are checked
    return model.predict_node_proba([np.asarray(case)])[0]


def _draw_outline(
    ax: Axes, tree: LabelTree, shown: np.ndarray, names: list[str], width: float
) -> None:
    rows, x = np.arange(len(shown)), _INDENT * tree.depths[shown]
    parents = tree.parents[shown]
    above = np.where(parents < 0, -0.7, np.searchsorted(shown, parents))
    ax.vlines(x - _INDENT, above, rows, color=GREY, linewidth=1)
    ax.hlines(rows, x - _INDENT, x, color=GREY, linewidth=1)
    is_parent = np.isin(shown, tree.parents)
    faces = np.where(is_parent, INK, "white")
    ax.scatter(x, rows, 20, faces, edgecolors=INK, linewidths=0.8, zorder=3)
    for row, name in enumerate(names):
        weight = "bold" if is_parent[row] else "normal"
        ax.text(x[row] + 0.09, row, name, va="center", size=9, weight=weight, **PLAIN)
    ax.set_xlim(-0.05, width)
    ax.set_axis_off()


def _draw_proba(ax: Axes, mass: np.ndarray) -> None:
    bars = ax.barh(range(len(mass)), mass, 0.7, color=BLUE)
    ax.bar_label(bars, fmt="%.2f", padding=3, size=8)
    ax.set(xlim=(0, 1.15), xticks=[0, 0.5, 1])
    set_title(ax, "Probability, with all below")


def _draw_counts(
    ax: Axes, tree: LabelTree, shown: np.ndarray, y: ArrayLike, y_pred: ArrayLike | None
) -> None:
    def totals(places: np.ndarray) -> np.ndarray:
        counts = np.bincount(places[places >= 0], minlength=len(tree))
        frequencies = counts / len(places)
        mass = node_proba(tree, np.arange(len(tree)), frequencies[None])[0, shown]
        return (mass * len(places)).round().astype(int)

    true, rows = tree.index(y), range(len(shown))
    counts = totals(true)
    bars = ax.barh(rows, counts, 0.7, color=BLUE if y_pred is None else PALE)
    texts = [str(count) for count in counts]
    if y_pred is not None:
        placed = totals(tree.common_ancestor(true, tree.index(y_pred)))
        ax.barh(rows, placed, 0.7, color=BLUE)
        texts = [f"{part} of {text}" for part, text in zip(placed, texts, strict=True)]
    ax.bar_label(bars, texts, padding=3, size=8)
    ax.set_xlim(0, 1.35 * counts.max())
    ax.locator_params(axis="x", integer=True, nbins=5)
    which = ", with all below" if y_pred is None else " placed in their own branch"
    set_title(ax, f"Cases{which}")
