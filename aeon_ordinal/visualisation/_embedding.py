"""A table of features in two dimensions, class by class."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.utils import check_array, check_consistent_length

from aeon_ordinal._typing import Order
from aeon_ordinal.labels import OrdinalScale
from aeon_ordinal.labels._scale import declared_order
from aeon_ordinal.visualisation._canvas import PLAIN, Axes, class_colours, one_panel

_MARKERS = "os^DvPX"


def plot_embedding(
    features: ArrayLike,
    y: ArrayLike,
    *,
    order: Order = None,
    projection: BaseEstimator | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each case as a dot, to show how well its features separate the classes.

    Parameters
    ----------
    features : array-like of shape (n_cases, n_features)
        A table, such as ``TRepTransformer`` returns.
    y : array-like of shape (n_cases,)
        The labels. They are nominal unless they are an ordered Categorical.
    order : sequence, optional
        The grades, lowest first, which then go from light to dark.
    projection : scikit-learn transformer, optional
        What to fit for the two dimensions, such as ``TSNE()``. By default, PCA.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = plot_embedding(np.eye(4), ["b", "a", "b", "a"])
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['a', 'b']
    """
    table = check_array(features, ensure_min_samples=2, ensure_min_features=2)
    check_consistent_length(table, y)
    order = declared_order(y) if order is None else order
    scale = OrdinalScale(np.unique(np.asarray(y)) if order is None else order)
    ranks, colours = scale.ranks(y), class_colours(len(scale), order is not None)
    projection = PCA(2, random_state=0) if projection is None else projection
    places = np.asarray(projection.fit_transform(table))[:, :2]
    ax = one_panel(ax, (6.5, 4.5))
    dots = [
        ax.scatter(
            places[ranks == rank, 0],
            places[ranks == rank, 1],
            s=28,
            color=colour,
            marker=_MARKERS[rank % len(_MARKERS)],
            edgecolors="white",
            linewidths=0.4,
        )
        for rank, colour in enumerate(colours)
    ]
    legend = ax.legend(
        dots,
        ["class"] * len(dots),  # a label that starts with _ would be left out
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        ncols=-(-len(dots) // 16),
    )
    for text, label in zip(legend.get_texts(), scale.grades, strict=True):
        text.set(text=str(label), **PLAIN)
    method = type(projection).__name__
    ax.set(xlabel=f"{method} 1", ylabel=f"{method} 2", xticks=[], yticks=[])
    return ax
