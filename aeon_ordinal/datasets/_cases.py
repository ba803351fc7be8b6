"""The cases of a table: their ids, groups and labels, and what a loader returns."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import pandas as pd

from aeon_ordinal._recoding import note_grades
from aeon_ordinal._typing import SeriesLike
from aeon_ordinal.datasets._columns import find, names, require_filled

type Columns = Hashable | list[Hashable]
type _Extra = np.ndarray | pd.Series | pd.Index  # labels or ids
type Loaded = SeriesLike | tuple[SeriesLike, *tuple[_Extra, ...]]


def find_cases(frame: pd.DataFrame, case: Columns) -> tuple[np.ndarray, pd.Index]:
    keys = [names(require_filled(frame[find(frame, key)])) for key in listed(case)]
    index = pd.MultiIndex.from_arrays(keys) if len(keys) > 1 else pd.Index(keys[0])
    codes, ids = index.factorize()
    ids = pd.Index(ids.tolist(), tupleize_cols=len(keys) > 1)
    return codes, ids.set_names(index.names)


def find_groups(
    frame: pd.DataFrame,
    group: Columns | None,
    codes: np.ndarray,
    ids: pd.Index,
) -> np.ndarray | None:
    if group is None:
        return None
    rows, groups = find_cases(frame, group)
    by_case = pd.Series(rows).groupby(codes).first().to_numpy()
    if (other := rows != by_case[codes]).any():
        row = other.argmax()
        raise ValueError(
            f"The case {case_name(ids, codes[row])} is in both the groups "
            f"{case_name(groups, by_case[codes[row]])} and "
            f"{case_name(groups, rows[row])}. If each group numbers its own cases, "
            "list both columns in case=."
        )
    return groups.to_numpy()[by_case]


def remaining(frame: pd.DataFrame, keys: list[Hashable]) -> list[Hashable]:
    taken = {find(frame, key) for key in keys if key is not None}
    return [name for name in frame.columns if name not in taken]


def listed(columns: Hashable | Sequence[Hashable]) -> list[Hashable]:
    if isinstance(columns, Iterable) and pd.api.types.is_list_like(columns):
        return list(columns)
    return [columns]


def case_name(ids: pd.Index, case: int | np.integer) -> str:
    return repr(ids.tolist()[case])


def result(X: SeriesLike, y: _Extra | None, ids: pd.Index | None) -> Loaded:
    X = X if y is None else note_grades(X, y)
    given = [other for other in (y, ids) if other is not None]
    return (X, *given) if given else X


def one_each(
    column: pd.Series, codes: np.ndarray, ids: pd.Index, what: str
) -> pd.Series:
    """Return the one value that each case has on any of its rows."""
    by_case = column.groupby(codes)
    if (several := by_case.nunique() > 1).any():
        raise ValueError(
            f"The case {case_name(ids, several.argmax())} has the {what} "
            f"{column[codes == several.argmax()].dropna().unique().tolist()[:12]} in "
            f"the column {column.name!r}. Give each case one, or use make_windows "
            f"for {what} that change."
        )
    return by_case.first()


def as_labels(labels: pd.Series) -> np.ndarray | pd.Series:
    """Make an array of labels, unless that would lose their order."""
    if getattr(labels.dtype, "ordered", False):
        return labels.reset_index(drop=True)
    return np.array(labels.tolist())
