"""Shapelets over the series that they came from."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from aeon_ordinal._params import check_count
from aeon_ordinal._series import clean
from aeon_ordinal._typing import Collection, SeriesLike
from aeon_ordinal.classification import (
    OrdinalShapeletClassifier,
    ShapeletTreeClassifier,
)
from aeon_ordinal.classification._terms import Terms
from aeon_ordinal.transformations import CDCoverShapeletTransform
from aeon_ordinal.visualisation._canvas import (
    ORANGE,
    PALE,
    PLAIN,
    Axes,
    Panels,
    draw_stretch,
    label_time,
    panels,
    set_title,
)
from aeon_ordinal.visualisation._models import (
    Classes,
    check_model,
    check_shapelet,
)

_Model = CDCoverShapeletTransform | ShapeletTreeClassifier | OrdinalShapeletClassifier
_NOT_TRAINING_DATA = "X must be the training data, in the order that fit saw it"


def plot_shapelets(
    model: _Model,
    X: SeriesLike,
    y: ArrayLike | None = None,
    *,
    top: int = 4,
    shapelets: Sequence[int] | None = None,
    ax: Panels = None,
) -> np.ndarray:
    """Draw shapelets over the training series that they came from.

    Beside each is its coverage: the training cases of each grade that contain its SAX
    word. The ordinal classifier keeps no coverage, and shows importance instead.

    Parameters
    ----------
    model : CDCoverShapeletTransform, ShapeletTreeClassifier or \
OrdinalShapeletClassifier
        A fitted model.
    X : collection of series
        Its training data.
    y : array-like, optional
        The training labels, to name each series' grade and show each grade's size.
    top : int, default=4
        How many to draw: the first of ``shapelets_``, or the ordinal classifier's
        most important.
    shapelets : sequence of int, optional
        The numbers of the shapelets to draw instead.
    ax : Axes or array of Axes, optional
        One to divide, or one for each panel. By default, a new figure.

    Returns
    -------
    ndarray of Axes
        A row for each shapelet, with a second column if there is coverage.

    Examples
    --------
    >>> from aeon_ordinal.datasets import make_graded_series
    >>> X, y = make_graded_series(20, 30, random_state=0)
    >>> plot_shapelets(CDCoverShapeletTransform().fit(X, y), X, y, top=3).shape
    (3, 2)
    """
    check_model(model, *_Model.__args__)
    table = _choose(_tabulate(model), top, shapelets)
    cases, classes = clean(model, X), Classes(model)
    _check_source(cases, model.metadata_["n_cases"], table)
    ranks = None if y is None else classes.ranks(y, len(cases))
    if "coverage" in table:
        height, widths = max(1.4, 0.5 + 0.17 * len(classes.names)), [5.8, 2]
    else:
        height, widths = 1.4, [7.5]
    grid = panels(ax, [height] * len(table), widths)
    terms = Terms.of(model, X)
    clock = terms.clock(cases[0].shape[1])
    for axes, row in zip(grid, table.itertuples(), strict=True):
        source = f"case {row.case}"
        if ranks is not None:
            source += f" ({classes.noun.lower()} {classes.names[ranks[row.case]]})"
        axes[0].set_ylabel(terms.channels[row.channel], **PLAIN)
        set_title(axes[0], f"Shapelet {row.Index}, from {source}: {row.merit}")
        times = np.arange(row.start, row.start + row.length, row.dilation)
        # A dilated shapelet skips points, so mark the ones that it holds.
        style = {"marker": "o", "ms": 4, "lw": 1.2} if row.dilation > 1 else {"lw": 2.5}
        series = cases[row.case][row.channel]
        draw_stretch(axes[0], series, times, clock, color=ORANGE, **style)
        if len(axes) > 1:
            _draw_coverage(axes[1], row.coverage, classes, ranks)
    label_time(grid[:, 0], clock)
    return grid


def _tabulate(model: _Model) -> pd.DataFrame:
    """Return a row for each shapelet, best first, indexed by its number."""
    if isinstance(model, OrdinalShapeletClassifier):
        table = model.rank_shapelets().set_index("shapelet")
        merits = [
            f"{s.kind}, importance {s.importance:.1%}" for s in table.itertuples()
        ]
        return table.assign(merit=merits)
    records = model.shapelets_
    form = "gain {:.2f} bits" if hasattr(model, "tree_") else "score {:.2f}"
    table = pd.DataFrame(map(vars, records))
    return table.assign(dilation=1, merit=[form.format(s.score) for s in records])


def _choose(
    table: pd.DataFrame, top: int, numbers: Sequence[int] | None
) -> pd.DataFrame:
    if table.empty:
        raise ValueError(
            "The model has no shapelet to draw, as when a tree is one leaf or a "
            "classifier uses spans alone."
        )
    if numbers is None:
        return table.head(check_count(top, "top"))
    if np.ndim(numbers) != 1 or len(numbers) == 0:
        raise ValueError(f"shapelets must list at least one number; got {numbers!r}.")
    chosen = [check_shapelet(number, table.index.max() + 1) for number in numbers]
    if unused := sorted(set(chosen) - set(table.index)):
        raise ValueError(f"The model does not use the shapelets {unused}.")
    return table.loc[chosen]


def _check_source(cases: Collection, n_trained: int, table: pd.DataFrame) -> None:
    if len(cases) != n_trained:
        raise ValueError(
            f"{_NOT_TRAINING_DATA}: it has {len(cases)} cases, not {n_trained}."
        )
    for row in table.itertuples() if "values" in table else ():
        times = range(row.start, row.start + row.length)
        found = cases[row.case][row.channel].take(times, mode="wrap")
        if not np.allclose(found, row.values):
            raise ValueError(
                f"{_NOT_TRAINING_DATA}: case {row.case} lacks shapelet {row.Index}."
            )


def _draw_coverage(
    ax: Axes, coverage: tuple[int, ...], classes: Classes, ranks: np.ndarray | None
) -> None:
    places, sizes = range(len(coverage)), np.array(coverage)
    bars = ax.barh(places, coverage, color=classes.colours, zorder=2)
    counts = list(map(str, coverage))
    if ranks is not None:
        sizes = np.bincount(ranks, minlength=len(places))
        bars = ax.barh(places, sizes, color=PALE)
        counts = [f"{n}/{size}" for n, size in zip(coverage, sizes, strict=True)]
    ax.bar_label(bars, counts, fontsize="small", padding=3)
    ax.set_yticks(places, classes.names, fontsize="small", **PLAIN)
    ax.set(xticks=[], xlim=(0, 1.45 * max(1, sizes.max())))
    ax.tick_params(length=0)
    ax.spines["bottom"].set_visible(False)
    set_title(ax, "Cases with its word")
