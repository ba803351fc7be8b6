"""Collections of series from long and wide tables."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import pandas as pd

from aeon_ordinal._labelled import label as label_series
from aeon_ordinal._layout import Gap, Layout, coordinates, make_layout, mark
from aeon_ordinal._packed import Packed
from aeon_ordinal._recoding import note_grades
from aeon_ordinal._typing import Collection, SeriesLike, Step
from aeon_ordinal.datasets._columns import find, names, readings, require_filled, tidy
from aeon_ordinal.datasets._headers import check_header, split_headers
from aeon_ordinal.datasets._times import (
    carries,
    check_clock,
    find_step,
    read_times,
    too_sparse,
)

type _Extra = np.ndarray | pd.Series | pd.Index  # labels or ids
type Loaded = SeriesLike | tuple[SeriesLike, *tuple[_Extra, ...]]


def from_long(
    frame: pd.DataFrame,
    case: Hashable | list[Hashable],
    time: Hashable,
    label: Hashable | None = None,
    channels: Sequence[Hashable] | None = None,
    *,
    group: Hashable | list[Hashable] | None = None,
    step: Step = None,
    return_ids: bool = False,
) -> Loaded:
    """Make a collection from a table with a row for each case and time.

    Cases come in the order in which they first appear. Each starts at its own first
    time, and a skipped reading becomes NaN.

    Parameters
    ----------
    frame : DataFrame, of pandas or polars
        Its rows may be in any order.
    case : column name, or a list of them
        What identifies a case.
    time : column name
        Numbers, dates or durations, also as text.
    label : column name, optional
        The grade or class, on all of a case's rows or on one.
    channels : list of column names, optional
        The readings. By default all other columns, in the table's order.
    group : column name or a list of them, optional
        The patient, machine or other source that a case belongs to.
    step : number, duration or "ignore", optional
        The time between readings, by default the usual one in the table. With
        ``"ignore"``, a case's rows count as evenly spaced.
    return_ids : bool, default=False
        Whether to return the cases' ids too.

    Returns
    -------
    X : ndarray of shape (n_cases, n_channels, n_timepoints), or list of 2D arrays
        A list if the lengths differ. With ``group``, labelled series, as from
        :func:`with_metadata`.
    y : ndarray, or a Series for an ordered Categorical
        Only if ``label`` is given.
    ids : pandas Index
        Only with ``return_ids``.

    Examples
    --------
    >>> frame = pd.DataFrame({"id": list("aaabb"), "t": [0, 1, 2, 2, 0]})
    >>> frame["grade"], frame["value"] = [1, 1, 1, 3, 3], [5, 6, 7, 9, 8]
    >>> X, y = from_long(frame, case="id", time="t", label="grade")
    >>> X[1], y
    (array([[ 8., nan,  9.]]), array([1, 3]))
    """
    keys = [*_listed(case), *_listed(group), time, label]
    frame = tidy(frame, [*keys, *_listed(channels)])
    codes, ids = _cases(frame, case)
    labels = _labels(frame, label, codes, ids)
    if channels is None:
        channels = _remaining(frame, keys)
    found = [find(frame, name) for name in _listed(channels)]
    if not found:
        raise ValueError("The table has no column left to be a channel.")
    pivot = (
        " If each row holds one channel's reading, first call frame.pivot(index="
        f"{[find(frame, key) for key in dict.fromkeys(keys) if key is not None]}, "
        "columns=<the column of channel names>, values=<that of readings>)."
    )
    places, lengths, gap = _place(frame[find(frame, time)], codes, ids, step, pivot)
    values = np.array([readings(frame[name]) for name in found])
    flat = np.full(lengths.sum() * len(values), np.nan)
    grid = Packed.of(flat, lengths, len(values))
    flat[grid.starts(codes, np.arange(len(values))[:, None]) + places] = values
    groups = _groups(frame, group, codes, ids)
    X = _described(grid.unpack(), make_layout(found, gap), groups)
    return _result(X, labels, ids if return_ids else None)


def from_wide(
    frame: pd.DataFrame,
    case: Hashable | list[Hashable] | None = None,
    label: Hashable | None = None,
    columns: Sequence | None = None,
    *,
    group: Hashable | list[Hashable] | None = None,
    step: Step = None,
    return_ids: bool = False,
) -> Loaded:
    """Make a collection from a table with a row for each case.

    Parameters
    ----------
    frame : DataFrame
        The other columns' names give their times: numbers, dates, or a number after
        a channel's name, as in ``t0, t1`` or ``x_0, y_0, x_1, y_1``.
    case : column name or a list of them, optional
        What identifies a case; by default the frame's index.
    label : column name, optional
        The grade or class.
    columns : list of column names, or a list of such lists, optional
        The readings in time order, or those of each channel, whatever their names.
    group, step, return_ids
        As in :func:`from_long`.

    Returns
    -------
    X, y, ids
        As from :func:`from_long`. An empty cell becomes NaN.

    Examples
    --------
    >>> frame = pd.DataFrame({"t10": [3], "t8": [1], "t9": [2], "grade": ["mild"]})
    >>> X, y = from_wide(frame, label="grade")
    >>> X.tolist(), y.tolist()
    ([[[1.0, 2.0, 3.0]]], ['mild'])
    """
    keys = [*_listed(case), *_listed(group), label]
    frame = tidy(frame, keys)
    codes, ids = np.arange(len(frame)), frame.index
    if case is not None:
        codes, ids = _cases(frame, case)
    if len(ids) < len(frame):
        raise ValueError(
            f"The case {_id(ids, np.bincount(codes).argmax())} has two rows. For a "
            "table with a row for each time, use from_long."
        )
    labels = _labels(frame, label, codes, ids)
    if columns is None:
        if step is None:
            check_header(frame[_remaining(frame, keys)])
        places, layout = _read_headers(_remaining(frame, keys), step)
    else:
        table = np.array(columns, object, ndmin=2)
        if not table.size or any(isinstance(name, list) for name in table.flat):
            raise ValueError("columns must list as many names for each channel.")
        places = {find(frame, name): place for place, name in np.ndenumerate(table)}
        layout = Layout()
    X = np.full((len(frame), *np.max(list(places.values()), axis=0) + 1), np.nan)
    for name, (channel, place) in places.items():
        X[:, channel, place] = readings(frame[name])
    groups = _groups(frame, group, codes, ids)
    return _result(_described(X, layout, groups), labels, ids if return_ids else None)


def _cases(
    frame: pd.DataFrame, case: Hashable | list[Hashable]
) -> tuple[np.ndarray, pd.Index]:
    keys = [names(require_filled(frame[find(frame, key)])) for key in _listed(case)]
    index = pd.MultiIndex.from_arrays(keys) if len(keys) > 1 else pd.Index(keys[0])
    codes, ids = index.factorize()
    ids = pd.Index(ids.tolist(), tupleize_cols=len(keys) > 1)
    return codes, ids.set_names(index.names)


def _groups(
    frame: pd.DataFrame,
    group: Hashable | list[Hashable] | None,
    codes: np.ndarray,
    ids: pd.Index,
) -> np.ndarray | None:
    if group is None:
        return None
    rows, groups = _cases(frame, group)
    by_case = rows[np.unique(codes, return_index=True)[1]]
    if (other := rows != by_case[codes]).any():
        row = other.argmax()
        raise ValueError(
            f"The case {_id(ids, codes[row])} is in both the groups "
            f"{_id(groups, by_case[codes[row]])} and {_id(groups, rows[row])}. If each "
            "group numbers its own cases, list both columns in case=."
        )
    return groups.to_numpy()[by_case]


def _labels(
    frame: pd.DataFrame, label: Hashable | None, codes: np.ndarray, ids: pd.Index
) -> np.ndarray | pd.Series | None:
    if label is None:
        return None
    column = names(frame[find(frame, label)])
    by_case = column.groupby(codes)
    if (several := by_case.nunique() > 1).any():
        raise ValueError(
            f"The case {_id(ids, several.argmax())} has the labels "
            f"{column[codes == several.argmax()].dropna().unique().tolist()} in the "
            f"column {column.name!r}. Give each case one."
        )
    if (lacking := (by_case.count() != 1) & (by_case.count() < by_case.size())).any():
        raise ValueError(
            f"The case {_id(ids, lacking.argmax())} has missing labels in the column "
            f"{column.name!r}. Fill them in, or drop the case. pandas reads the words "
            "'None' and 'NA' as missing unless it is given keep_default_na=False."
        )
    labels = by_case.first().reset_index(drop=True)
    if getattr(labels.dtype, "ordered", False):
        return labels
    return np.array(labels.tolist())


def _place(
    column: pd.Series, codes: np.ndarray, ids: pd.Index, step: Step, hint: str = ""
) -> tuple[np.ndarray, np.ndarray, Gap | None]:
    """Return each row's place in its case's series, their lengths, and the step."""
    times = read_times(require_filled(column))
    check_clock(column, times, codes)
    rows = np.lexsort((times, codes))
    follows = np.flatnonzero(np.diff(codes[rows]) == 0) + 1
    before, after = times[rows[follows - 1]], times[rows[follows]]
    gaps = after - before

    def refuse(where: np.ndarray, fault: str) -> None:
        if where.any():
            later = follows[where.argmax()]
            first, second = column.iloc[rows[later - 1 : later + 1]].tolist()
            raise ValueError(
                f"In the column {column.name!r}, {_id(ids, codes[rows[later]])} has "
                f"the times {first} and {second}, {fault}"
            )

    refuse(~gaps.astype(bool), f"which are the same. Keep one for each time.{hint}")
    steps, gap = np.zeros(len(rows)), find_step(gaps, step)
    steps[follows] = 1 if gap is None else np.rint(gaps / gap)
    cure = "Give step=, or step='ignore' to count the readings as evenly spaced."
    refuse(steps[follows] == 0, f"less than half a step apart. {cure}")
    counts, lengths = np.bincount(codes), np.bincount(codes[rows], steps) + 1
    in_sparse = steps[follows] * too_sparse(lengths, counts)[codes[rows[follows]]]
    refuse(in_sparse, f"so far apart that most of the series would be gaps. {cure}")
    if step is None:
        refuse(
            carries(before, after, steps[follows] > 1),
            "which could be a clock's or a calendar's digits, as in hhmm or a year and "
            "its week. Convert them with pandas.to_datetime and a format=, or give "
            "step= if they are plain numbers.",
        )
    places, reached = np.empty(len(rows), np.int64), steps.astype(np.int64).cumsum()
    places[rows] = reached - reached[counts.cumsum() - counts].repeat(counts)
    return places, lengths.astype(np.int64), gap


def _read_headers(
    columns: list[Hashable], step: Step
) -> tuple[dict[Hashable, tuple[int, int]], Layout]:
    """Read the channel and the place in time of each column from its name."""
    headers = pd.Series(columns, name="names", dtype=object).astype(str).str.strip()
    in_order = "list the readings in time order in columns=."
    cure = f"Drop it, give it as case= or label=, or {in_order}"
    if headers.empty:
        raise ValueError("The table has no column left to hold readings.")
    if (timeless := ~headers.str.contains(r"\d")).any():
        odd = headers[timeless].iloc[0]
        raise ValueError(f"The name of the column {odd!r} gives no time. {cure}")
    # read_csv renames a second 0, 1, 2 to 0.1, 1.1, 2.1, which look like times.
    block = headers.str.endswith(".1").argmax()
    if block > 1 and [*headers[:block] + ".1"] == [*headers[block : 2 * block]]:
        raise ValueError(
            f"The header seems to repeat, from {headers[block]!r} on. For each "
            f"channel, {in_order}"
        )
    channels, times = split_headers(headers)
    codes, ids = pd.factorize(channels)
    sets = times.groupby(codes).agg(frozenset)
    if sets.nunique() > 1:
        odd = headers[codes == sets.map(len).argmin()].iloc[0]
        raise ValueError(
            f"The column {odd!r} seems to be of a channel that lacks some of the "
            f"others' times. {cure}"
        )
    if len(ids) == len(headers) > 1:
        raise ValueError(
            f"The names {headers[:6].tolist()} would each be a channel of one point. "
            f"Rename them, or {in_order}"
        )
    try:
        places, _, gap = _place(times.rename("names"), codes, ids, step)
    except ValueError as error:
        raise ValueError(f"{error} Or {in_order}") from None
    # With one channel, the t of t0, t1 is no name.
    layout = make_layout(ids.str.strip("_-. ") if len(ids) > 1 else None, gap)
    return dict(zip(columns, zip(codes, places, strict=True), strict=True)), layout


def _remaining(frame: pd.DataFrame, keys: list[Hashable]) -> list[Hashable]:
    taken = {find(frame, key) for key in keys if key is not None}
    return [name for name in frame.columns if name not in taken]


def _listed(columns: Hashable | Sequence[Hashable]) -> list[Hashable]:
    if isinstance(columns, Iterable) and pd.api.types.is_list_like(columns):
        return list(columns)
    return [columns]


def _id(ids: pd.Index, case: int | np.integer) -> str:
    return repr(ids.tolist()[case])


def _described(X: Collection, layout: Layout, groups: np.ndarray | None) -> SeriesLike:
    if groups is None:
        return mark(X, layout)
    return label_series(X, coordinates(layout) | {"group": ("case", groups)})


def _result(X: SeriesLike, y: _Extra | None, ids: pd.Index | None) -> Loaded:
    X = X if y is None else note_grades(X, y)
    given = [other for other in (y, ids) if other is not None]
    return (X, *given) if given else X
