"""Windows cut from a log, each of which knows nothing of what follows it."""

import warnings
from collections.abc import Hashable, Sequence
from datetime import timedelta
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from aeon_ordinal._layout import Gap
from aeon_ordinal._typing import Step
from aeon_ordinal.datasets._cases import Columns, Loaded, as_labels, result
from aeon_ordinal.datasets._columns import find, names, readings
from aeon_ordinal.datasets._grid import Grid
from aeon_ordinal.datasets._long import LongTable
from aeon_ordinal.datasets._rows import Rows, changes
from aeon_ordinal.datasets._static import static_columns, static_coordinates
from aeon_ordinal.datasets._times import find_step

if TYPE_CHECKING:
    from xarray import DataArray

type Span = float | str | timedelta | np.timedelta64  # steps, or a duration


class NoWindowsError(ValueError):
    """A sound table from which no window can be cut."""


def make_windows(
    frame: pd.DataFrame,
    case: Columns,
    time: Hashable,
    label: Hashable | None = None,
    channels: Sequence[Hashable] | None = None,
    *,
    length: Span,
    stride: Span | None = None,
    max_gap: Span | None = None,
    hold: Span | None = None,
    group: Columns | None = None,
    static: Columns | None = None,
    step: Step = None,
    return_ids: bool = False,
) -> Loaded:
    """Cut a log into windows, each with the grade at its end.

    A window holds nothing from after its end, and never crosses a case or a long gap.
    Windows are counted from a case's start, and one more ends at its last reading.
    A case that gives no window is named in a warning.

    Parameters
    ----------
    frame, case, time, channels
        As in :func:`from_long`. Channels may be read at different rates and times.
    label : column name, optional
        The grade at each row's time. It may change, and be on only some rows.
    length : int or duration
        The number of steps in a window, or a duration such as ``"10min"``.
    stride : int or duration, optional
        How far apart the windows end; by default a quarter of the length.
    max_gap : int or duration, optional
        The most steps in a row that a window may have with no reading at all; by
        default a quarter of the length.
    hold : int or duration, optional
        How long a label stays true after its row, if no other follows. With
        ``math.inf``, until the next. By default windows end only at labelled rows,
        unless all the labels are on first rows, and so are of whole cases.
    group : column name or a list of them, optional
        The patient or machine that a case belongs to; by default the case itself.
    static : column name or a list of them, optional
        Numbers or categories, such as age. A window has the latest up to its end.
    step : number, duration or "ignore", optional
        The time between a window's points; by default the usual time between the
        readings of the channel that has most. Readings within a step are averaged.
    return_ids : bool, default=False
        Whether to return each window's case and end too.

    Returns
    -------
    X : xarray.DataArray with the dimensions (case, channel, time)
        Labelled series, in order of case and time. ``recording`` holds the case that
        each was cut from, and ``end`` the time of its last reading.
    y : ndarray, or a Series for an ordered Categorical
        Only if ``label`` is given.
    ids : pandas MultiIndex
        Only with ``return_ids``.

    Examples
    --------
    >>> log = pd.DataFrame({"id": "a", "t": range(7), "heat": range(10, 17)})
    >>> log["grade"] = [0, 0, 0, 0, 1, 1, 2]
    >>> X, y = make_windows(log, "id", "t", "grade", length=4, stride=2)
    >>> X.end.values, y, X.values[-1]
    (array([3, 5, 6]), array([0, 1, 2]), array([[13., 14., 15., 16.]]))
    """
    table = LongTable(frame, case, time, label, channels, group, static)
    if group is None:
        table.groups = table.ids.to_numpy()
    windows = Windows(table, label, length, stride, max_gap, hold, step)
    for remark in windows.remarks:
        warnings.warn(remark, stacklevel=2)
    ids = window_ids(table.rows, windows.lasts) if return_ids else None
    return result(windows.cut(static), windows.y, ids)


class Windows:
    """A table's windows, found but not yet cut, so that a few of them can be.

    ``lasts`` has each one's last sorted row and ``y`` any labels. ``remarks`` name the
    cases that lack windows.
    """

    def __init__(
        self,
        table: LongTable,
        label: Hashable | None,
        length: Span,
        stride: Span | None,
        max_gap: Span | None,
        hold: Span | None,
        step: Step,
    ) -> None:
        frame, rows = table.frame, table.rows
        self.table, self.values = table, [readings(frame[c]) for c in table.channels]
        live, gap = _survey(table, self.values, step)
        length, stride, max_gap = count_steps(length, stride, max_gap, gap)
        if step is None and gap is not None:
            check_skips(rows, live, gap, max_gap)
        grid = Grid(rows, live, gap, max_gap)
        ends = grid.full(length)
        self.remarks: list[str] = []
        fault = (
            f"too short for a window of {length} steps with no gap of over "
            f"{max_gap:g}. Lower length=, or raise max_gap=."
        )
        reached = self._report(np.arange(len(table.ids)), grid.lasts[ends], fault)
        self.y: np.ndarray | pd.Series | None = None
        if label is None:
            self._report_stale(grid, ends, reached)
            ends = grid.thin(ends, length, stride)
        else:
            labels = names(frame[find(frame, label)])
            ends = _graded(
                grid, ends, labels, None if hold is None else _steps(hold, "hold", gap)
            )
            fault = (
                f"without a label in the column {labels.name!r} at the end of any "
                "window. If a label stays true after its row, say for how long with "
                "hold=, which may be math.inf."
            )
            self._report(reached, grid.lasts[ends], fault)
            ends = grid.thin(ends, length, stride)
            self.y = as_labels(_latest(rows, labels, grid.lasts[ends]))
        self.grid, self.ends, self.lasts = grid, ends, grid.lasts[ends]
        self.length, self.step = length, gap

    def cut(
        self, static: Columns | None, chosen: np.ndarray | slice = slice(None)
    ) -> DataArray:
        table, lasts = self.table, self.lasts[chosen]
        statics = static_columns(table.frame, static)
        coords = static_coordinates(_latest(table.rows, c, lasts) for c in statics)
        X = self.grid.cut(self.values, self.ends[chosen], self.length)
        return table.label(X, self.step, lasts, coords)

    def _report(self, cases: np.ndarray, lasts: np.ndarray, fault: str) -> np.ndarray:
        """Return the cases that have any of these rows, and name the others."""
        if not lasts.size:
            raise NoWindowsError(f"Every case is {fault}")
        rows = self.table.rows
        has = np.bincount(rows.cases[lasts], minlength=len(rows.ids))[cases] > 0
        if not has.all():
            self.remarks.append(
                f"{some_cases(rows.ids[cases[~has]])} left out, being {fault}"
            )
        return cases[has]

    def _report_stale(self, grid: Grid, ends: np.ndarray, reached: np.ndarray) -> None:
        """Name the cases whose last window would pass for their present state."""
        cases = grid.rows.cases[grid.lasts]
        finals = np.searchsorted(cases, reached, "right") - 1
        if (stale := ~np.isin(finals, ends, kind="table")).any():
            self.remarks.append(
                f"{some_cases(grid.rows.ids[reached[stale]])} without a window at the "
                "latest readings, since too few of them follow a long gap. Raise "
                "max_gap= to cross it."
            )


def count_steps(
    length: Span, stride: Span | None, max_gap: Span | None, step: Gap | None
) -> tuple[int, int, float]:
    """Give a window's length, stride and longest gap as numbers of steps."""
    length = int(_steps(length, "length", step, least=2))
    quarter = max(length // 4, 1)
    stride = quarter if stride is None else int(_steps(stride, "stride", step, least=1))
    max_gap = quarter if max_gap is None else _steps(max_gap, "max_gap", step)
    return length, stride, max_gap


def _survey(
    table: LongTable, values: list[np.ndarray], step: Step
) -> tuple[np.ndarray, Gap | None]:
    """Return the sorted rows that have any reading, and the step."""
    rows = table.rows
    known = [~np.isnan(column)[rows.order] for column in values]
    if not rows.opens.all():  # rows may share a time, if they hold different channels
        for has in known:
            rows.check_distinct(*rows.pairs(np.flatnonzero(has)), table.pivot_hint)
    live = np.flatnonzero(np.any(known, axis=0))
    # With a step given, no case's windows may depend on the other cases' channels.
    paced = np.flatnonzero(max(known, key=np.count_nonzero)) if step is None else live
    gaps = rows.gaps(*rows.pairs(paced))
    if not gaps.size:
        raise NoWindowsError(
            "Every case is too short for a window, with one reading or none in the "
            f"channels {table.channels}."
        )
    return live, find_step(gaps, step)


def check_skips(rows: Rows, live: np.ndarray, step: Gap, max_gap: float) -> None:
    """Check the skips that a window may cross. A longer one can distort nothing."""
    pairs = rows.pairs(live)
    skipped = np.rint(rows.gaps(*pairs) / step) - 1
    rows.check_digits(*pairs, (skipped > 0) & (skipped <= max_gap))


def _steps(span: Span, name: str, step: Gap | None, least: int = 0) -> float:
    """Count the steps in a span. Only one that may be nil may also be endless."""
    if isinstance(span, Real) and not isinstance(span, np.timedelta64):
        steps = float(span)
    elif not isinstance(span, str | timedelta | np.timedelta64):
        steps = np.nan
    elif isinstance(step, np.timedelta64 | pd.Timedelta):
        steps = np.rint(pd.Timedelta(span) / step)
    else:
        raise ValueError(
            f"{name}={span!r} is a duration, which needs a step between dates or "
            f"durations. Give {name} as a number of steps, or convert the times with "
            "pandas.to_timedelta."
        )
    if not (steps >= least and (steps.is_integer() or (steps == np.inf and not least))):
        raise ValueError(
            f"{name} must be a whole number of steps, at least {least}, or a duration "
            f"as long; got {span!r}, with a step of {step}."
        )
    return steps


def _graded(
    grid: Grid, ends: np.ndarray, labels: pd.Series, hold: float | None
) -> np.ndarray:
    """Keep the cells at which the grade is known."""
    rows = grid.rows
    known = np.flatnonzero(labels.notna().to_numpy()[rows.order])
    if not rows.opens.all():
        earlier, later = rows.pairs(known)
        codes = pd.factorize(labels)[0][rows.order]
        clash = (rows.times[earlier] == rows.times[later]) & (
            codes[earlier] != codes[later]
        )
        rows.refuse(
            earlier, later, clash, f"with two labels in {labels.name!r}. Keep one."
        )
    if hold is None:
        hold = np.inf if are_of_whole_cases(rows, labels) else 0
    found = rows.latest(known, grid.lasts[ends])
    ends, found = ends[found >= 0], found[found >= 0]
    # A label on a row with no reading, such as an inspection's, goes with the next.
    cells = np.searchsorted(rows.moments[grid.lasts], rows.moments[found])
    return ends[grid.places[ends] - grid.places[cells] <= hold]


def are_of_whole_cases(rows: Rows, labels: pd.Series) -> bool:
    """Whether all the labels are on their cases' first rows."""
    known = np.flatnonzero(labels.notna().to_numpy()[rows.order])
    firsts = rows.moments[changes(rows.cases)]
    return bool((rows.moments[known] == firsts[rows.cases[known]]).all())


def _latest(rows: Rows, column: pd.Series, lasts: np.ndarray) -> pd.Series:
    """Return a column's latest value up to each of some sorted rows."""
    found = rows.latest(np.flatnonzero(column.notna().to_numpy()[rows.order]), lasts)
    return column.iloc[rows.order[found]].reset_index(drop=True).where(found >= 0)


def window_ids(rows: Rows, lasts: np.ndarray) -> pd.MultiIndex:
    cases = rows.ids[rows.cases[lasts]]
    levels = [cases.get_level_values(level) for level in range(cases.nlevels)]
    return pd.MultiIndex.from_arrays([*levels, rows.column.iloc[rows.order[lasts]]])


def some_cases(ids: pd.Index) -> str:
    shown = ", ".join(map(repr, ids[:10].tolist()))
    if len(ids) == 1:
        return f"The case {shown} is"
    return f"{len(ids)} cases ({shown}{', ...' * (len(ids) > 10)}) are"
