"""Grades over time, recording by recording."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from aeon_ordinal._extras import import_extra
from aeon_ordinal.labels import OrdinalScale
from aeon_ordinal.labels._targets import check_label_count
from aeon_ordinal.visualisation._canvas import (
    BLUE,
    INK,
    ORANGE,
    PLAIN,
    Axes,
    Panels,
    add_key,
    add_legend,
    panels,
    set_title,
)

_SHOWN = 4  # recordings, unless they are chosen


def plot_timeline(
    timeline: pd.DataFrame,
    y: ArrayLike | None = None,
    *,
    recordings: Sequence[Hashable] | None = None,
    ax: Panels = None,
) -> np.ndarray:
    """Draw each recording's grade over time, on top of the grades' probabilities.

    Parameters
    ----------
    timeline : DataFrame
        What ``predict_timeline`` returned.
    y : array-like, optional
        The true grade of each row.
    recordings : list, optional
        The recordings to draw. By default, the first four.
    ax : Axes or array of Axes, optional
        One to divide, or one for each recording. By default, a new figure.

    Returns
    -------
    ndarray of Axes
        A panel for each recording, from the top.

    Examples
    --------
    >>> grade = pd.Categorical(["ok", "worn"], ["ok", "worn"], ordered=True)
    >>> timeline = pd.DataFrame({"grade": grade, "ok": [0.9, 0.2], "worn": [0.1, 0.8]})
    >>> len(plot_timeline(timeline, ["ok", "ok"]))
    1
    """
    grade, proba = _read(timeline)
    grades = grade.cat.categories.tolist()
    ranks = grade.cat.codes.to_numpy()
    truth = None if y is None else OrdinalScale(grades).ranks(y)
    if truth is not None:
        check_label_count(len(truth), len(timeline))
    members, times, label = _split(timeline.index)
    chosen = _choose(list(members), recordings)
    height = 0.75 + 0.2 * np.clip(len(grades), 4, 20)
    axes = panels(ax, [height] * len(chosen), [7.5])[:, 0]
    colours = import_extra("matplotlib.colors").LinearSegmentedColormap
    ramp = colours.from_list("", ["white", BLUE])
    for panel, recording in zip(axes, chosen, strict=True):
        rows = members[recording][np.argsort(times[members[recording]], kind="stable")]
        at, places = times[rows], np.arange(len(grades))
        shade = panel.pcolormesh(
            at, places, proba[rows].T, cmap=ramp, vmin=0, vmax=1, alpha=0.6
        )
        style = {"drawstyle": "steps-mid", "marker": "o" if len(rows) == 1 else ""}
        panel.plot(at, ranks[rows], color=ORANGE, lw=2.5, label="predicted", **style)
        if truth is not None:
            panel.plot(at, truth[rows], "--", color=INK, lw=1.2, label="true", **style)
        panel.set_yticks(places, list(map(str, grades)), **PLAIN)
        _format_times(panel, at)
        parts = recording if isinstance(recording, tuple) else (recording,)
        set_title(panel, ", ".join(map(str, parts)))
    add_key(axes[0], shade, "Probability")
    add_legend(axes[0])
    axes[-1].set_xlabel(label, **PLAIN)
    return axes


def _read(timeline: object) -> tuple[pd.Series, np.ndarray]:
    """Return the decisions and the probabilities."""
    if isinstance(timeline, pd.DataFrame) and len(timeline) and "grade" in timeline:
        # By position, since one of the grades may be called "grade" too.
        first = timeline.columns.tolist().index("grade")
        grade = timeline.iloc[:, first]
        rest = timeline.iloc[:, np.arange(timeline.shape[1]) != first]
        if grade.dtype == "category" and rest.columns.isin(grade.cat.categories).any():
            return grade, rest.reindex(columns=grade.cat.categories).to_numpy(float)
    raise TypeError(
        "Expected the DataFrame of model.predict_timeline(X), with its categorical "
        "column 'grade' and a column named by each grade; got "
        f"{type(timeline).__name__} without them."
    )


def _split(index: pd.Index) -> tuple[dict[Hashable, np.ndarray], np.ndarray, str]:
    """Return each recording's rows, each row's time, and a label for the times."""
    if index.nlevels == 1 and index.name not in ("recording", "group"):
        owners, times = pd.Index([""] * len(index)), index
    elif index.nlevels == 1:
        owners = index
        times = pd.Index(pd.Series(index).groupby(index.factorize()[0]).cumcount())
    else:
        owners, times = index.droplevel(-1), index.get_level_values(-1)
    codes, names = owners.factorize()
    members = {name: np.flatnonzero(codes == i) for i, name in enumerate(names)}
    label = {None: "Window", "end": "End of window"}.get(times.name, str(times.name))
    if isinstance(times, pd.TimedeltaIndex):
        times, label = times.total_seconds(), f"{label} (s)"
    elif isinstance(times, pd.DatetimeIndex):
        times = times.tz_localize(None)
    return members, times.to_numpy(), label


def _choose(known: list[Hashable], wanted: Sequence[Hashable] | None) -> list[Hashable]:
    if wanted is None:
        return known[:_SHOWN]
    is_one = not np.iterable(wanted) or isinstance(wanted, str)
    chosen: list[Hashable] = [wanted] if is_one else list(wanted)  # type: ignore[list-item]
    if not chosen or not set(chosen) <= set(known):
        raise ValueError(
            f"recordings must list some of the timeline's, such as {known[:_SHOWN]}; "
            f"got {wanted!r}."
        )
    return chosen


def _format_times(ax: Axes, times: np.ndarray) -> None:
    if times.dtype.kind == "M":
        dates = import_extra("matplotlib.dates")
        ax.xaxis.set_major_formatter(
            dates.ConciseDateFormatter(ax.xaxis.get_major_locator())
        )
