"""The course of a fuzzy-rough selection."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from aeon_ordinal.classification._terms import Terms
from aeon_ordinal.transformations import FuzzyRoughChannelSelector, FuzzyRoughSelector
from aeon_ordinal.visualisation._canvas import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE,
    PLAIN,
    Axes,
    Style,
    one_panel,
    set_title,
)
from aeon_ordinal.visualisation._models import check_model, shorten

_MOST_NAMED = 50  # steps
_LONGEST_NAME = 24


def plot_selection(
    selector: FuzzyRoughSelector | FuzzyRoughChannelSelector,
    *,
    names: Sequence | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the dependency after each feature was added or dropped, and its target.

    Where cases came in batches, pale lines part them. Up to 50 steps are named.

    Parameters
    ----------
    selector : FuzzyRoughSelector or FuzzyRoughChannelSelector
        A fitted selector.
    names : sequence, optional
        A name for each feature or channel. By default, their own names or numbers.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> selector = FuzzyRoughSelector().fit([[0, 5], [1, 5]], ["ok", "ill"])
    >>> plot_selection(selector).get_title("left")
    '1 of 2 features, from 2 cases'
    """
    check_model(selector, FuzzyRoughSelector, FuzzyRoughChannelSelector)
    noun = "feature" if isinstance(selector, FuzzyRoughSelector) else "channel"
    size = len(selector.get_support())
    if names is None and isinstance(selector, FuzzyRoughChannelSelector):
        names = Terms.of(selector).channels
    elif names is None:
        names = getattr(selector, "feature_names_in_", range(size))
    if len(names) != size:
        raise ValueError(f"Give {size} names, one for each {noun}; got {len(names)}.")
    steps = selector.steps_
    ax = one_panel(ax, (np.clip(3 + 0.15 * len(steps), 6.5, 9), 4.2))
    _draw_course(ax, selector, steps)
    for added, label, marker, colour in [
        (True, "Added", "o", BLUE),
        (False, "Dropped", "X", ORANGE),
    ]:
        if len(some := steps.loc[steps["added"] == added, "dependency"]):
            style: Style = {
                "color": colour,
                "ms": 6 if len(steps) <= _MOST_NAMED else 3,
            }
            ax.plot(some.index + 1, some, marker, label=label, mew=0, **style)
    if len(steps) <= _MOST_NAMED:
        texts = [shorten(name, _LONGEST_NAME) for name in names]
        labels = [texts[feature] for feature in steps["feature"]]
        angle = 45 if len(steps) <= _MOST_NAMED / 2 else 90
        slant: Style = {"rotation": angle, "ha": "right", "rotation_mode": "anchor"}
        slant["va"] = "center"
        ax.set_xticks(steps.index + 1, labels, size="small", **slant, **PLAIN)
        ax.set_xlabel(f"{noun.capitalize()} added or dropped")
    else:
        ax.set_xlabel("Step")
    ax.set(ylabel="Dependency", ylim=(0, 1.05 * ax.dataLim.ymax or 1))
    ax.legend(loc="lower right", framealpha=1, edgecolor=PALE)
    ax.set_xlim(0, len(steps) + 1)
    kept, seen = len(selector.selected_), selector.n_cases_seen_
    set_title(ax, f"{kept:,} of {size:,} {noun}s, from {seen:,} cases")
    return ax


def _draw_course(ax: Axes, selector: FuzzyRoughSelector, steps: pd.DataFrame) -> None:
    """Draw the two dependencies, on to their values now, and part the batches."""
    times = [*steps.index + 1, len(steps) + 0.5]
    ax.plot(times, [*steps["dependency"], selector.dependency_], color=GREY, lw=1)
    targets = [*steps["target"], selector.full_dependency_]
    ax.step(times, targets, "--", where="mid", color=INK, lw=1, label="With all")
    starts = np.flatnonzero(np.diff(steps["n_cases"])) + 1.5
    if len(starts):
        style: Style = {
            "color": PALE,
            "zorder": 0,
            "transform": ax.get_xaxis_transform(),
        }
        ax.vlines(starts, 0, 1, label="New cases", **style)
