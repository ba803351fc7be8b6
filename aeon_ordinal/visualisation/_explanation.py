"""Why a case got its class."""

from textwrap import fill

import numpy as np
import pandas as pd

from aeon_ordinal._extras import import_extra
from aeon_ordinal._params import check_count
from aeon_ordinal._shapelets.tree.matching import KINDS
from aeon_ordinal.classification import (
    GradeExplanation,
    PathExplanation,
    ShapeletTreeClassifier,
    TreeExplanation,
)
from aeon_ordinal.classification._terms import Clock
from aeon_ordinal.visualisation._canvas import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE,
    PLAIN,
    Axes,
    Panels,
    add_key,
    add_legend,
    draw_stretch,
    label_time,
    panels,
    set_title,
    wrap,
)
from aeon_ordinal.visualisation._models import check_model, check_shapelet, shorten

_WIDTH = 7.5  # inches
_LINE = 78  # characters


def plot_explanation(
    explanation: GradeExplanation | PathExplanation | TreeExplanation,
    *,
    tree: ShapeletTreeClassifier | None = None,
    top: int = 6,
    max_channels: int = 4,
    ax: Panels = None,
) -> np.ndarray:
    """Draw why a case got its class.

    A tree's explanation has a panel for each test, with the best match picked out. The
    ordinal classifier's has the channels that mattered most, against the usual range of
    the lowest grade and over a strip of their saliency. Below them are bars that add up
    to the whole shift: by channel or, if there is only one, by kind of evidence. The
    hierarchical classifier's has such bars for each branch, and each of its
    ``branches`` can be drawn in full.

    Parameters
    ----------
    explanation : GradeExplanation, PathExplanation or TreeExplanation
        One item of a classifier's ``explain(X)``.
    tree : ShapeletTreeClassifier, optional
        The tree that gave the explanation, to lay each shapelet over its match.
    top : int, default=6
        The most bars to name. One more bar holds the rest.
    max_channels : int, default=4
        The most channels to draw for a grade: those that contributed most.
    ax : Axes or array of Axes, optional
        One to divide, or one for each panel. By default, a new figure.

    Returns
    -------
    ndarray of Axes
        The panels, from the top.

    Examples
    --------
    >>> from aeon_ordinal.datasets import make_graded_series
    >>> X, y = make_graded_series(20, 30, random_state=0)
    >>> tree = ShapeletTreeClassifier(max_depth=1).fit(X, y)
    >>> len(plot_explanation(tree.explain(X)[0], tree=tree))
    1
    """
    if isinstance(explanation, TreeExplanation):
        return _plot_path(explanation, tree, ax)
    if isinstance(explanation, PathExplanation):
        return _plot_branches(explanation.branches, check_count(top, "top"), ax)
    if isinstance(explanation, GradeExplanation):
        limits = check_count(top, "top"), check_count(max_channels, "max_channels")
        return _plot_grade(explanation, *limits, ax)
    raise TypeError(
        "Expected one case's explanation, such as model.explain(X)[0]; got "
        f"{type(explanation).__name__}."
    )


def _verdict(why: GradeExplanation | TreeExplanation) -> str:
    chance = why.probabilities[why.prediction]
    return f"Predicted {why.prediction}, with probability {chance:.2f}"


def _plot_path(
    why: TreeExplanation, tree: ShapeletTreeClassifier | None, ax: Panels
) -> np.ndarray:
    shapes = {} if tree is None else _shapes_on_path(why, tree)
    axes = panels(ax, [1.5] * max(1, len(why.steps)), [_WIDTH])[:, 0]
    n_timepoints = why.series.shape[1]
    clock = why._terms.clock(n_timepoints)
    for panel, step in zip(axes, why.steps, strict=False):
        series = why.series[step.channel]
        times = step.start + np.arange(min(step.length, n_timepoints))
        draw_stretch(
            panel, series, times, clock, color=BLUE if step.near else ORANGE, lw=2.5
        )
        # A shapelet longer than the series has no one place in it.
        if shapes and step.length <= n_timepoints:
            match = series[times % n_timepoints]
            shape = _rescale(shapes[step.shapelet], match, step.kind)
            panel.plot(
                *wrap(times, shape, n_timepoints, clock), "--", color=INK, lw=1.2
            )
        side, sign = ("Near", "≤") if step.near else ("Far from", ">")
        set_title(
            panel,
            f"{side} shapelet {step.shapelet}: {KINDS[step.kind]} "
            f"{step.distance:.3g} {sign} {step.threshold:.3g}",
        )
        panel.set_ylabel(why._terms.channels[step.channel], **PLAIN)
    if not why.steps:
        axes[0].plot(
            clock.at(np.arange(n_timepoints)), why.series.T, color=GREY, linewidth=1
        )
        set_title(axes[0], "The tree has no split")
    if shapes:
        lines = axes[0].lines[1:]
        add_legend(axes[0], lines, ["best match", "shapelet"][: len(lines)])
    set_title(axes[0], f"{_verdict(why)}\n{axes[0].get_title('left')}")
    label_time(axes, clock)
    return axes


def _shapes_on_path(
    why: TreeExplanation, tree: ShapeletTreeClassifier
) -> dict[int, np.ndarray]:
    check_model(tree, ShapeletTreeClassifier)
    shapelets, shapes = tree.shapelets_, {}
    for step in why.steps:
        shapelet = shapelets[check_shapelet(step.shapelet, len(shapelets))]
        if (shapelet.channel, shapelet.length) != (step.channel, step.length):
            raise ValueError("tree is not the one that gave this explanation.")
        shapes[step.shapelet] = shapelet.values
    return shapes


def _rescale(shape: np.ndarray, match: np.ndarray, kind: str) -> np.ndarray:
    """Give a shapelet the level and spread of its match, where the distance does."""
    if kind == "raw":
        return shape
    gain = match.std() / (shape.std() or 1) if kind == "normalised" else 1
    return match.mean() + gain * (shape - shape.mean())


def _plot_grade(
    why: GradeExplanation, top: int, max_channels: int, ax: Panels
) -> np.ndarray:
    saliency, ranked = why.saliency, why._ranked()
    n_channels, n_timepoints = saliency.shape
    shown = ranked[ranked.index < n_channels].head(max_channels)
    if shown.empty:  # a table's row has no readings to draw
        return _plot_branches([why], top, ax)
    pushes = _largest(why, top)
    heights = [max(1.35, 2.4 / len(shown))] * len(shown)
    axes = panels(ax, [*heights, 0.6 + 0.22 * len(pushes)], [_WIDTH])[:, 0]
    colours = import_extra("matplotlib.colors")
    shading = {
        "cmap": colours.LinearSegmentedColormap.from_list("", [BLUE, "white", ORANGE]),
        "norm": colours.CenteredNorm(halfrange=np.abs(saliency).max() or 1),
    }
    clock = why._terms.clock(n_timepoints)
    for panel, (channel, _, push) in zip(axes, shown.itertuples(), strict=False):
        _draw_channel(panel, why, channel, clock, ORANGE if push > 0 else BLUE)
        low, high = panel.get_ylim()
        floor = low - 0.1 * (high - low)
        extent = (*clock.at(np.array([-0.5, n_timepoints - 0.5])), floor, low)
        shade = panel.imshow(
            saliency[[channel]],
            extent=extent,
            aspect="auto",
            interpolation="nearest",
            **shading,
        )
        panel.set(xlim=extent[:2], ylim=(floor, high))
        panel.tick_params(labelbottom=panel is axes[-2])
    add_key(axes[0], shade, "Saliency")
    heading = _verdict(why)
    if why._band is not None:
        heading += f". The grey band is usual for {why._reference}"
    set_title(axes[0], f"{heading}\n\n{axes[0].get_title('left')}")
    label_time(axes[:-1], clock)
    _draw_contributions(axes[-1], pushes, why._unit)
    set_title(
        axes[-1],
        f"Score {why.score:.2f}: {why.base:.2f} for an average case, and "
        f"{why.score - why.base:+.2f} from these",
    )
    return axes


def _plot_branches(
    branches: list[GradeExplanation], top: int, ax: Panels
) -> np.ndarray:
    bars = [_largest(why, top) for why in branches]
    axes = panels(ax, [0.9 + 0.22 * len(pushes) for pushes in bars], [_WIDTH])[:, 0]
    for panel, why, pushes in zip(axes, branches, bars, strict=True):
        _draw_contributions(panel, pushes, why._unit)
        set_title(panel, _verdict(why))
    return axes


def _largest(why: GradeExplanation, top: int) -> pd.Series:
    """The largest contributions, and then the sum of the rest."""
    ranked = why._ranked()
    table = ranked.set_index("channel") if len(ranked) > 1 else why.by_kind()
    pushes = table["contribution"].head(top)
    if len(rest := table["contribution"].iloc[top:]):
        pushes = pd.concat([pushes, pd.Series({f"{len(rest)} more": rest.sum()})])
    return pushes


def _draw_channel(
    ax: Axes, why: GradeExplanation, channel: int, clock: Clock, colour: str
) -> None:
    series, finding = why.series[channel], why._finding(channel)
    if why._band is not None:
        low, high = why._band[:, channel]
        times = clock.at(np.linspace(0, len(series) - 1, len(low)))
        ax.fill_between(times, low, high, color=PALE, linewidth=0)
    stretch = np.arange(finding.start, finding.stop)
    draw_stretch(ax, series, stretch, clock, color=colour, lw=1.8)
    ax.ticklabel_format(useOffset=False)
    ax.set_ylabel(shorten(why._terms.channels[channel], 16), **PLAIN)
    set_title(ax, fill(finding.text, _LINE))


def _draw_contributions(ax: Axes, pushes: pd.Series, unit: str) -> None:
    places = range(len(pushes))
    bars = ax.barh(places, pushes, 0.7, color=np.where(pushes > 0, ORANGE, BLUE))
    ax.bar_label(bars, fmt="%+.2f", padding=3, fontsize="small")
    ax.set_yticks(places, [shorten(name, 24) for name in pushes.index], **PLAIN)
    ax.axvline(0, color=INK, linewidth=0.8)
    ax.use_sticky_edges = False
    ax.margins(x=0.12)
    ax.invert_yaxis()
    ax.set_xlabel(unit, **PLAIN)
