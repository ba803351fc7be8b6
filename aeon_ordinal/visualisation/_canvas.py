"""The axes, colours and marks that the plots share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from aeon_ordinal._extras import import_extra

if TYPE_CHECKING:  # matplotlib is imported only when a plot is drawn
    from matplotlib import axes as _axes

type Axes = _axes.Axes
type Panels = Axes | Sequence[Axes] | np.ndarray | None
type Style = dict[str, Any]  # matplotlib's keywords, each of its own type

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE = "#0072B2", "#D55E00"
_NOMINAL = (BLUE, "#E69F00", "#009E73", "#CC79A7", "#56B4E9", ORANGE, "#F0E442")
INK, GREY, PALE = "#222222", "#8C8C8C", "#E4E4E4"


PLAIN: Style = {"parse_math": False, "usetex": False}  # a label may hold $ or _


def class_colours(n_classes: int, ordered: bool) -> list:
    """Give grades a ramp from light to dark, and a few nominal classes a hue each."""
    if not ordered and n_classes <= len(_NOMINAL):
        return list(_NOMINAL[:n_classes])
    ramp = import_extra("matplotlib").colormaps["viridis"]
    return list(ramp(np.linspace(0.85, 0.05, n_classes)))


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


def label_time(axes: Sequence[Axes] | np.ndarray) -> None:
    """Give a column of panels whole-numbered times, and name the lowest one's axis."""
    for ax in axes:
        ax.locator_params(axis="x", integer=True)
    axes[-1].set_xlabel("Time")


def draw_stretch(ax: Axes, series: np.ndarray, times: np.ndarray, **style: Any) -> None:
    """Draw a series in grey, and pick out some of its times."""
    ax.plot(series, color=GREY, linewidth=1)
    ax.plot(*wrap(times, series[times % len(series)], len(series)), **style)
    ax.margins(x=0.01, y=0.1)


def wrap(times: np.ndarray, values: np.ndarray, period: int) -> np.ndarray:
    """Return a line's x and y, broken where it runs round the end of an outline."""
    breaks = np.flatnonzero(np.diff(times % period) < 0) + 1
    return np.insert(np.array([times % period, values], float), breaks, np.nan, axis=1)
