"""One shapelet's distances, class by class."""

import numpy as np
from numpy.typing import ArrayLike

from aeon_ordinal._shapelets.tree.matching import KINDS
from aeon_ordinal._typing import SeriesLike
from aeon_ordinal.classification import ShapeletTreeClassifier
from aeon_ordinal.classification._terms import Terms
from aeon_ordinal.transformations import CDCoverShapeletTransform
from aeon_ordinal.visualisation._canvas import (
    INK,
    PALE,
    PLAIN,
    Axes,
    one_panel,
    set_title,
)
from aeon_ordinal.visualisation._models import Classes, check_model, check_shapelet

_GOLDEN = (5**0.5 - 1) / 2  # its multiples spread dots evenly, with no seed


def plot_distances(
    model: CDCoverShapeletTransform | ShapeletTreeClassifier,
    X: SeriesLike,
    y: ArrayLike,
    *,
    shapelet: int = 0,
    ax: Axes | None = None,
) -> Axes:
    """Draw each case's distance to a shapelet, in a row for each class.

    For a tree, a line marks the threshold, and cases that never reach the shapelet's
    node are pale.

    Parameters
    ----------
    model : CDCoverShapeletTransform or ShapeletTreeClassifier
        A fitted model.
    X, y : collection of series, and array-like
        Any cases and their labels.
    shapelet : int, default=0
        An index into ``shapelets_``.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> from aeon_ordinal.datasets import make_graded_series
    >>> X, y = make_graded_series(20, 30, random_state=0)
    >>> plot_distances(ShapeletTreeClassifier("exact").fit(X, y), X, y).get_xlabel()
    'Distance to shapelet 0'
    """
    check_model(model, CDCoverShapeletTransform, ShapeletTreeClassifier)
    shapelet = check_shapelet(shapelet, len(model.shapelets_))
    if isinstance(model, ShapeletTreeClassifier):
        distances = model.distances(X)[:, shapelet]
        paths = ([step.shapelet for step in why.steps] for why in model.explain(X))
        tested = np.array([shapelet in path for path in paths])
        thresholds = model.tree_["threshold"][model.tree_["shapelet"] == shapelet]
        name = KINDS[model.shapelets_[shapelet].kind].capitalize()
    else:
        distances = model.transform(X)[:, shapelet]
        tested, thresholds, name = np.ones(len(distances), bool), [], "Distance"
    classes = Classes(model)
    ranks, n_rows = classes.ranks(y, len(distances)), len(classes.names)
    ax = one_panel(ax, (6.5, 1 + min(0.5 * n_rows, 2 + 0.22 * n_rows)))
    offsets = np.lexsort((distances, ranks)).argsort() * _GOLDEN % 1 - 0.5
    heights = ranks + 0.55 * offsets
    colours = classes.colours
    ax.scatter(distances[~tested], heights[~tested], s=22, color=PALE, linewidths=0)
    ax.scatter(
        distances[tested],
        heights[tested],
        s=26,
        color=[colours[rank] for rank in ranks[tested]],
        edgecolors="white",
        linewidths=0.4,
    )
    for threshold in thresholds:
        ax.axvline(threshold, color=INK, linestyle="--", linewidth=1.2)
        note = "" if tested.all() else "; pale cases do not reach this node"
        set_title(ax, f"Threshold {threshold:.3g}{note}")
    ax.set_yticks(range(n_rows), classes.names, **PLAIN)
    label = f"{name} to shapelet {shapelet}"
    if model.metadata_["multivariate"]:
        label += f", in {Terms.of(model).channels[model.shapelets_[shapelet].channel]}"
    ax.set_xlabel(label, **PLAIN)
    ax.set_ylabel(classes.noun)
    ax.set_ylim(-0.6, n_rows - 0.4)
    return ax
