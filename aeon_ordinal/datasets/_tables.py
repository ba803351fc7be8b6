"""Collections of series from long and wide tables."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from aeon_ordinal._labelled import label as label_series
from aeon_ordinal._layout import Layout, coordinates, make_layout, mark
from aeon_ordinal._packed import Packed
from aeon_ordinal._typing import SeriesLike, Step
from aeon_ordinal.datasets._cases import (
    Columns,
    Loaded,
    as_labels,
    case_name,
    find_cases,
    find_groups,
    listed,
    one_each,
    remaining,
    result,
)
from aeon_ordinal.datasets._columns import find, names, readings, tidy
from aeon_ordinal.datasets._headers import check_header, split_headers
from aeon_ordinal.datasets._long import LongTable
from aeon_ordinal.datasets._rows import Rows
from aeon_ordinal.datasets._static import static_columns, static_coordinates


def from_long(
    frame: pd.DataFrame,
    case: Columns,
    time: Hashable,
    label: Hashable | None = None,
    channels: Sequence[Hashable] | None = None,
    *,
    group: Columns | None = None,
    static: Columns | None = None,
    step: Step = None,
    labelled: bool = False,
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
    static : column name or a list of them, optional
        Numbers or categories of which a case has one, such as its age. They may be
        on any of its rows, or missing.
    step : number, duration or "ignore", optional
        The time between readings, by default the usual one in the table. With
        ``"ignore"``, a case's rows count as evenly spaced.
    labelled : bool, default=False
        Whether to return labelled series even without ``group`` or ``static``.
    return_ids : bool, default=False
        Whether to return the cases' ids too.

    Returns
    -------
    X : ndarray of shape (n_cases, n_channels, n_timepoints), or list of 2D arrays
        A list if the lengths differ. With ``group``, ``static`` or ``labelled``,
        labelled series, as from :func:`with_metadata`, that also hold each case's id
        in ``recording`` and its last time in ``end``.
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
    table = LongTable(frame, case, time, label, channels, group, static)
    labelled = labelled or group is not None or static is not None
    X, labels = cut_recordings(table, label, static, step, labelled)
    return result(X, labels, table.ids if return_ids else None)


def cut_recordings(
    table: LongTable,
    label: Hashable | None,
    static: Columns | None,
    step: Step,
    labelled: bool = True,
) -> tuple[SeriesLike, np.ndarray | pd.Series | None]:
    """Return each case as one series, and any labels."""
    frame, codes, ids, rows = table.frame, table.codes, table.ids, table.rows
    labels = _labels(frame, label, codes, ids)
    places, lengths, gap = rows.place(step, table.pivot_hint)
    values = np.array([readings(frame[name]) for name in table.channels])
    flat = np.full(lengths.sum() * len(values), np.nan)
    grid = Packed.of(flat, lengths, len(values))
    flat[grid.starts(codes, np.arange(len(values))[:, None]) + places] = values
    if labelled:
        lasts = np.bincount(codes).cumsum() - 1
        X = table.label(grid.unpack(), gap, lasts, _static(frame, static, codes, ids))
        return X, labels
    return mark(grid.unpack(), make_layout(table.channels, gap)), labels


def from_wide(
    frame: pd.DataFrame,
    case: Columns | None = None,
    label: Hashable | None = None,
    columns: Sequence | None = None,
    *,
    group: Columns | None = None,
    static: Columns | None = None,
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
    group, static, step, return_ids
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
    keys = [*listed(case), *listed(group), *listed(static), label]
    frame = tidy(frame, keys)
    codes, ids = np.arange(len(frame)), frame.index
    if case is not None:
        codes, ids = find_cases(frame, case)
    if len(ids) < len(frame):
        raise ValueError(
            f"The case {case_name(ids, np.bincount(codes).argmax())} has two rows. "
            "For a table with a row for each time, use from_long."
        )
    labels = _labels(frame, label, codes, ids)
    if columns is None:
        if step is None:
            check_header(frame[remaining(frame, keys)])
        places, layout = _read_headers(remaining(frame, keys), step)
    else:
        table = np.array(columns, object, ndmin=2)
        if not table.size or any(isinstance(name, list) for name in table.flat):
            raise ValueError("columns must list as many names for each channel.")
        places = {find(frame, name): place for place, name in np.ndenumerate(table)}
        layout = Layout()
    X = np.full((len(frame), *np.max(list(places.values()), axis=0) + 1), np.nan)
    for name, (channel, place) in places.items():
        X[:, channel, place] = readings(frame[name])
    if group is None and static is None:
        return result(mark(X, layout), labels, ids if return_ids else None)
    coords = coordinates(layout) | _static(frame, static, codes, ids)
    if (groups := find_groups(frame, group, codes, ids)) is not None:
        coords["group"] = "case", groups
    return result(label_series(X, coords), labels, ids if return_ids else None)


def _labels(
    frame: pd.DataFrame, label: Hashable | None, codes: np.ndarray, ids: pd.Index
) -> np.ndarray | pd.Series | None:
    if label is None:
        return None
    column = names(frame[find(frame, label)])
    labels, by_case = one_each(column, codes, ids, "labels"), column.groupby(codes)
    if (lacking := (by_case.count() != 1) & (by_case.count() < by_case.size())).any():
        raise ValueError(
            f"The case {case_name(ids, lacking.argmax())} has missing labels in the "
            f"column {column.name!r}. Fill them in, or drop the case. pandas reads the "
            "words 'None' and 'NA' as missing unless it is given "
            "keep_default_na=False."
        )
    return as_labels(labels)


def _static(
    frame: pd.DataFrame, static: Columns | None, codes: np.ndarray, ids: pd.Index
) -> dict[Hashable, object]:
    columns = static_columns(frame, static)
    return static_coordinates(one_each(c, codes, ids, "values") for c in columns)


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
        places, _, gap = Rows(times.rename("names"), codes, ids).place(step)
    except ValueError as error:
        raise ValueError(f"{error} Or {in_order}") from None
    # With one channel, the t of t0, t1 is no name.
    layout = make_layout(ids.str.strip("_-. ") if len(ids) > 1 else None, gap)
    return dict(zip(columns, zip(codes, places, strict=True), strict=True)), layout
