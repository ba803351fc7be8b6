"""The axes, colours and marks that the plots share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from aeon_ordinal._extras import import_extra
from aeon_ordinal.classification._terms import Clock

if TYPE_CHECKING:  # matplotlib is imported only when a plot is drawn
    from matplotlib import axes as _axes
    from matplotlib.cm import ScalarMappable

type Axes = _axes.Axes
type Panels = Axes | Sequence[Axes] | np.ndarray | None
type Style = dict[str, Any]  # matplotlib's keywords, each of its own type

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE = "#0072B2", "#D55E00"
_NOMINAL = (BLUE, "#E69F00", "#009E73", "#CC79A7", "#56B4E9", ORANGE, "#F0E442")
INK, GREY, PALE = "#222222", "#8C8C8C", "#E4E4E4"


PLAIN: Style = {"parse_math": False, "usetex": False}  # a label may hold $ or _


def class_colours(n_classes: int, ordered: bool) -> list:
    """Give grades a ramp from light to dark, and nominal classes a hue each."""
    if not ordered and n_classes <= len(_NOMINAL):
        return list(_NOMINAL[:n_classes])
    maps = import_extra("matplotlib").colormaps
    if ordered:
        return list(maps["viridis"](np.linspace(0.85, 0.05, n_classes)))
    paired = maps["tab20"].colors  # each hue is followed by its own tint
    hues = [*paired[::2], *paired[1::2], *maps["tab20b"].colors]
    return [hues[i % len(hues)] for i in range(n_classes)]


def one_panel(ax: Panels, size: tuple[float, float]) -> Axes:
    """Return ``ax``, or the axes of a new figure of ``size`` inches."""
    if ax is None:
        plt = import_extra("matplotlib.pyplot")
        ax = plt.figure(figsize=size, layout="constrained").add_subplot()
    elif not isinstance(ax, import_extra("matplotlib.axes").Axes):
        raise TypeError(f"ax must be one matplotlib Axes; got {type(ax).__name__}.")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def panels(ax: Panels, heights: Sequence[float], widths: Sequence[float]) -> np.ndarray:
    """Return a grid of axes: those given, or a division of ``ax`` or a new figure."""
    shape = len(heights), len(widths)
    given = np.array(ax, object)
    if given.ndim == 0:
        frame = one_panel(ax, (sum(widths), sum(heights) + 0.4))
        if (place := frame.get_subplotspec()) is None:
            raise ValueError("ax must be a subplot to be divided into panels.")
        grid = place.subgridspec(*shape, height_ratios=heights, width_ratios=widths)
        given = np.array(
            [frame.figure.add_subplot(grid[at]) for at in np.ndindex(shape)]
        )
        frame.remove()
    if given.size != np.prod(shape):
        raise ValueError(
            f"This plot has {shape[0]} x {shape[1]} panels, but ax holds "
            f"{given.size}. Pass that many axes, or one to be divided."
        )
    return np.array([one_panel(each, (0, 0)) for each in given.flat]).reshape(shape)


def set_title(ax: Axes, title: str) -> None:
    ax.set_title(title, loc="left", fontsize="medium", **PLAIN)


def add_legend(ax: Axes, *entries: Sequence) -> None:
    """Put a legend in one row, at the right of a panel's title."""
    legend = ax.legend(
        *entries,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        borderaxespad=0,
        ncols=3,
        frameon=False,
    )
    for text in legend.get_texts():
        text.set(**PLAIN)


def add_key(ax: Axes, shade: ScalarMappable, label: str) -> None:
    """Put a colour bar at the right of a panel."""
    key = ax.figure.colorbar(shade, cax=ax.inset_axes((1.015, 0, 0.018, 1)))
    key.set_label(label)
    key.ax.spines[:].set_visible(False)


def label_time(axes: Sequence[Axes] | np.ndarray, clock: Clock) -> None:
    """Tick a column of panels at times that exist, and name the lowest one's axis."""
    for ax in axes:
        ax.locator_params(axis="x", integer=clock.step % 1 == 0)
    axes[-1].set_xlabel(clock.label, **PLAIN)


def draw_stretch(
    ax: Axes, series: np.ndarray, times: np.ndarray, clock: Clock, **style: Any
) -> None:
    """Draw a series in grey, and pick out some of its times."""
    ax.plot(clock.at(np.arange(len(series))), series, color=GREY, linewidth=1)
    ax.plot(*wrap(times, series[times % len(series)], len(series), clock), **style)
    ax.margins(x=0.01, y=0.1)


def wrap(
    times: np.ndarray, values: np.ndarray, period: int, clock: Clock
) -> np.ndarray:
    """Return a line's x and y, broken where it runs round the end of an outline."""
    breaks = np.flatnonzero(np.diff(times % period) < 0) + 1
    line = np.array([clock.at(times % period), values], float)
    return np.insert(line, breaks, np.nan, axis=1)
