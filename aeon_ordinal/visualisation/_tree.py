"""A shapelet tree, with a shapelet drawn at each split."""

import numpy as np

from aeon_ordinal._extras import import_extra
from aeon_ordinal._shapelets.tree.matching import KINDS
from aeon_ordinal.classification import ShapeletTreeClassifier, TreeShapelet
from aeon_ordinal.classification._terms import Terms
from aeon_ordinal.visualisation._canvas import GREY, INK, PLAIN, Axes, Style, one_panel
from aeon_ordinal.visualisation._models import Classes, Node, shorten, walk_tree

# Ends lie one unit apart, and so do levels. Sizes are in those units.
_INCHES = 1.4, 1.25
_CHARACTER_INCHES = 0.09
_HALF_WIDTH, _HALF_HEIGHT = 0.44, 0.31
_MARGIN, _HEADING = 0.06, 0.17
_LEGEND_ROWS = 12


def plot_tree(
    tree: ShapeletTreeClassifier,
    *,
    max_depth: int | None = 4,
    fontsize: float = 9,
    ax: Axes | None = None,
) -> Axes:
    """Draw a tree: a shapelet at each split, and training cases at each leaf.

    A case goes left if its distance to the shapelet is within the threshold. A box
    names its kind of distance, unless that is the z-normalised one.

    Parameters
    ----------
    tree : ShapeletTreeClassifier
        A fitted tree.
    max_depth : int or None, default=4
        The most tests to show on any path; None for all.
    fontsize : float, default=9
        The size of the text, in points.
    ax : Axes, optional
        Where to draw. By default, a new figure as large as the tree needs.

    Returns
    -------
    Axes

    Examples
    --------
    >>> from aeon_ordinal.datasets import make_graded_series
    >>> X, y = make_graded_series(20, 30, random_state=0)
    >>> ax = plot_tree(ShapeletTreeClassifier(order=[0, 1, 2, 3]).fit(X, y))
    """
    nodes = {node.number: node for node in walk_tree(tree, max_depth)}
    classes, shapelets, across = Classes(tree), tree.shapelets_, _lay_out(nodes)
    channels = Terms.of(tree).channels
    width = max(across.values()) + 1
    height = max(node.depth for node in nodes.values()) + 0.7
    columns = -(-len(classes.names) // _LEGEND_ROWS)
    name_inches = _CHARACTER_INCHES * max(map(len, classes.names))
    wide = max(_INCHES[0], name_inches + 0.3) * width + columns * (name_inches + 0.8)
    tall = max(_INCHES[1] * height, 0.5 + 0.2 * len(classes.names) / columns)
    ax = one_panel(ax, (wide, tall))
    text: Style = {"fontsize": fontsize, "ha": "center", "va": "center", **PLAIN}
    for node in nodes.values():
        x, y = across[node.number], -node.depth
        if node.parent >= 0:
            sign = "≤" if node.near else ">"
            test = f"{sign} {nodes[node.parent].threshold:.3g}"
            _draw_branch(ax, across[node.parent], x, y, test, text)
        _draw_box(ax, x, y, filled=node.shapelet >= 0)
        if node.is_end:
            _draw_counts(ax, x, y, node.counts, classes.colours)
            ax.text(x, y - _HALF_HEIGHT + 0.08, f"n = {node.counts.sum()}", **text)
            heading = node.prediction if node.shapelet < 0 else "more splits"
        else:
            shapelet = shapelets[node.shapelet]
            _draw_shapelet(ax, x, y, shapelet)
            if shapelet.kind != "normalised":
                ax.text(x, y - _HALF_HEIGHT + 0.07, KINDS[shapelet.kind], **text)
            heading = f"shapelet {node.shapelet}"
            if tree.metadata_["multivariate"]:
                heading = f"{node.shapelet}: {shorten(channels[shapelet.channel], 13)}"
        weight = "bold" if node.shapelet < 0 else "normal"
        ax.text(x, y + _HALF_HEIGHT - 0.1, heading, weight=weight, **text)
    ax.set(xlim=(-0.5, width - 0.5), ylim=(0.35 - height, 0.35))
    ax.set_axis_off()
    _draw_legend(ax, classes, ncols=columns, fontsize=fontsize, title_fontsize=fontsize)
    return ax


def _lay_out(nodes: dict[int, Node]) -> dict[int, float]:
    """Space the ends evenly, and put each split midway between its children."""
    ends = [number for number, node in nodes.items() if node.is_end]
    across = dict.fromkeys(nodes, 0.0) | {n: float(x) for x, n in enumerate(ends)}
    for node in reversed(nodes.values()):
        if node.parent >= 0:
            across[node.parent] += across[node.number] / 2
    return across


def _draw_branch(
    ax: Axes, origin: float, x: float, y: float, test: str, text: Style
) -> None:
    top, elbow, foot = y + 1 - _HALF_HEIGHT, y + 0.6, y + _HALF_HEIGHT
    ax.plot([origin, origin, x, x], [top, elbow, elbow, foot], color=GREY, lw=1)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    ax.text(x, (elbow + foot) / 2, test, bbox=backing, **text)


def _draw_box(ax: Axes, x: float, y: float, filled: bool) -> None:
    box = import_extra("matplotlib.patches").FancyBboxPatch(
        (x - _HALF_WIDTH, y - _HALF_HEIGHT),
        2 * _HALF_WIDTH,
        2 * _HALF_HEIGHT,
        boxstyle="round,pad=0,rounding_size=0.05",
        facecolor="#F1F4F7" if filled else "white",
        edgecolor=GREY,
    )
    ax.add_patch(box)


def _draw_shapelet(ax: Axes, x: float, y: float, shapelet: TreeShapelet) -> None:
    values, reach = shapelet.values, _HALF_WIDTH - _MARGIN
    heights = (values - (values.min() + values.max()) / 2) / (np.ptp(values) or 1)
    caption = 0 if shapelet.kind == "normalised" else 0.09
    room = 2 * (_HALF_HEIGHT - _MARGIN) - _HEADING + 0.02 - caption
    times = np.linspace(x - reach, x + reach, len(values))
    ax.plot(
        times, y - (_HEADING - caption) / 2 + room * heights, color=INK, linewidth=1.4
    )


def _draw_counts(
    ax: Axes, x: float, y: float, counts: np.ndarray, colours: list
) -> None:
    reach = _HALF_WIDTH - _MARGIN
    step, floor = 2 * reach / len(counts), y - _HALF_HEIGHT + _HEADING
    centres = x - reach + step * (np.arange(len(counts)) + 0.5)
    heights = (2 * (_HALF_HEIGHT - _HEADING) - 0.02) * counts / counts.max()
    ax.bar(centres, heights, 0.85 * step, floor, color=colours)
    ax.hlines(floor, x - reach, x + reach, color=GREY, linewidth=0.6)


def _draw_legend(ax: Axes, classes: Classes, **style: float) -> None:
    patch = import_extra("matplotlib.patches").Patch
    legend = ax.legend(
        [patch(color=colour) for colour in classes.colours],
        ["-"] * len(classes.names),  # a legend may drop names that begin with _
        title=classes.noun,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        handlelength=1,
        **style,
    )
    for text, name in zip(legend.get_texts(), classes.names, strict=True):
        text.set(text=name, **PLAIN)
