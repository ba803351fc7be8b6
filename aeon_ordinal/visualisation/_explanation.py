"""Why a case got its class."""

import numpy as np
import pandas as pd

from aeon_ordinal._extras import import_extra
from aeon_ordinal._params import check_count
from aeon_ordinal.classification import (
    GradeExplanation,
    ShapeletTreeClassifier,
    TreeExplanation,
)
from aeon_ordinal.classification._grade_explanation import name_part
from aeon_ordinal.visualisation._canvas import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PLAIN,
    Axes,
    Panels,
    draw_stretch,
    label_time,
    panels,
    set_title,
    wrap,
)
from aeon_ordinal.visualisation._models import check_model, check_shapelet

_WIDTH = 7.5  # inches


def plot_explanation(
    explanation: GradeExplanation | TreeExplanation,
    *,
    tree: ShapeletTreeClassifier | None = None,
    top: int = 6,
    max_channels: int = 4,
    ax: Panels = None,
) -> np.ndarray:
    """Draw why a case got its class.

    A tree's explanation has a panel for each test, with the best match picked out. The
    ordinal classifier's has the series over its saliency, and below it the largest
    contributions, each across the times that it covers.

    Parameters
    ----------
    explanation : GradeExplanation or TreeExplanation
        One item of a classifier's ``explain(X)``.
    tree : ShapeletTreeClassifier, optional
        The tree that gave the explanation, to lay each shapelet over its match.
    top : int, default=6
        The number of contributions to a grade to list.
    max_channels : int, default=4
        The most channels to draw for a grade: those with the most saliency.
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
    n_channels, n_timepoints = why.series.shape
    for panel, step in zip(axes, why.steps, strict=False):
        series = why.series[step.channel]
        times = step.start + np.arange(min(step.length, n_timepoints))
        draw_stretch(panel, series, times, color=BLUE if step.near else ORANGE, lw=2.5)
        # A shapelet longer than the series has no one place in it.
        if shapes and step.length <= n_timepoints:
            shape = _rescale(shapes[step.shapelet], series[times % n_timepoints])
            panel.plot(*wrap(times, shape, n_timepoints), "--", color=INK, lw=1.2)
        side, sign = ("Near", "≤") if step.near else ("Far from", ">")
        set_title(
            panel,
            f"{side} shapelet {step.shapelet}: distance {step.distance:.3g} {sign} "
            f"{step.threshold:.3g}",
        )
        if n_channels > 1:
            panel.set_ylabel(f"Channel {step.channel}")
    if not why.steps:
        axes[0].plot(why.series.T, color=GREY, linewidth=1)
        set_title(axes[0], "The tree has no split")
    if shapes:
        axes[0].legend(
            axes[0].lines[1:],
            ["best match", "shapelet"][: len(axes[0].lines) - 1],
            loc="lower right",
            bbox_to_anchor=(1, 1),
            borderaxespad=0,
            ncols=2,
            frameon=False,
        )
    set_title(axes[0], f"{_verdict(why)}\n{axes[0].get_title('left')}")
    label_time(axes)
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


def _rescale(shape: np.ndarray, match: np.ndarray) -> np.ndarray:
    """Give a shapelet the level and spread of its match, as the distance does."""
    return match.mean() + match.std() * (shape - shape.mean()) / (shape.std() or 1)


def _plot_grade(
    why: GradeExplanation, top: int, max_channels: int, ax: Panels
) -> np.ndarray:
    saliency, table = why.saliency, why.to_frame()
    n_channels, n_timepoints = saliency.shape
    salient = np.argsort(-np.abs(saliency).sum(axis=1), kind="stable")[:max_channels]
    heights = [max(1.1, 2.2 / len(salient))] * len(salient)
    axes = panels(ax, [*heights, 0.7 + 0.32 * len(table[:top])], [_WIDTH])[:, 0]
    colours = import_extra("matplotlib.colors")
    shading = {
        "cmap": colours.LinearSegmentedColormap.from_list("", [BLUE, "white", ORANGE]),
        "norm": colours.CenteredNorm(halfrange=np.abs(saliency).max() or 1),
    }
    ends = -0.5, n_timepoints - 0.5
    for panel, channel in zip(axes, np.sort(salient), strict=False):
        panel.plot(why.series[channel], color=INK, linewidth=1.2)
        limits = panel.get_ylim()
        shade = panel.imshow(
            saliency[[channel]],
            extent=(*ends, *limits),
            aspect="auto",
            interpolation="nearest",
            alpha=0.7,
            **shading,
        )
        panel.tick_params(labelbottom=False)
        panel.sharex(axes[-1])
        if n_channels > 1:
            panel.set_ylabel(f"Channel {channel}")
    key = axes[0].figure.colorbar(shade, cax=axes[0].inset_axes((1.015, 0, 0.018, 1)))
    key.set_label("Saliency")
    key.outline.set_visible(False)
    some = f" ({len(salient)} of {n_channels} channels)" * (len(salient) < n_channels)
    set_title(axes[0], _verdict(why) + some)
    _draw_contributions(axes[-1], table[:top], why.series.shape)
    shown = table["contribution"][:top].sum()
    set_title(
        axes[-1],
        f"Score {why.score:.2f}: {why.base:.2f} as the base, {shown:+.2f} from these, "
        f"{why.score - why.base - shown:+.2f} from {len(table[top:]):,} others",
    )
    axes[-1].set_xlim(ends)
    label_time(axes)
    return axes


def _draw_contributions(ax: Axes, table: pd.DataFrame, shape: tuple[int, ...]) -> None:
    (n_channels, n_timepoints), pushes = shape, table["contribution"]
    colours = np.where(pushes > 0, ORANGE, BLUE)
    ax.barh(table.index, table["length"], 0.26, table["start"] - 0.5, color=colours)
    for row in table.itertuples():
        what = name_part(row)
        if n_channels > 1 and row.channel >= 0:
            what += f", channel {row.channel}"
        # Write towards the side with more room.
        early = 2 * row.start + row.length <= n_timepoints
        ax.annotate(
            f"{what}: {row.feature}",
            (row.start + (0 if early else row.length) - 0.5, row.Index),
            xytext=(2 if early else -2, 5),
            textcoords="offset points",
            ha="left" if early else "right",
            fontsize="small",
            annotation_clip=False,
            **PLAIN,
        )
    ax.set_yticks(table.index, [f"{push:+.3f}" for push in pushes])
    ax.set(ylim=(len(table) - 0.55, -0.8), ylabel="Contribution")
