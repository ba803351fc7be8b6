"""The order of cases and times in pandas frames."""

import re

import narwhals as nw
import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype


def as_pandas[T](table: T) -> T | pd.DataFrame:
    """Turn another library's frame, such as polars', into pandas'. Leave all else."""
    if isinstance(table, pd.DataFrame) or not nw.dependencies.is_into_dataframe(table):
        return table
    # Their own to_pandas needs pyarrow.
    return pd.DataFrame(
        {
            column.name: pd.Categorical(column.to_list(), column.dtype.categories, True)
            if isinstance(column.dtype, nw.Enum)
            else column.to_numpy()
            for column in nw.from_native(table, eager_only=True).iter_columns()
        }
    )


def is_long(frame: pd.DataFrame) -> bool:
    """Whether a frame's rows are cases and times, and its columns are channels."""
    return frame.index.nlevels == 2 and frame.columns.nlevels == 1


def usual_step(index: pd.Index) -> float | pd.Timedelta | None:
    """The median gap in an index of times, or of cases and times, if it has one."""
    times = index.get_level_values(-1)
    if isinstance(times, pd.PeriodIndex):
        times = times.to_timestamp()
    if times.dtype.kind not in "iufmM":
        return None
    cases = index.codes[0] if index.nlevels > 1 else np.zeros(len(index))
    rows = times.argsort()
    step = pd.Series(times[rows]).groupby(cases[rows]).diff().median()
    return step if pd.notna(step) and step else None


def check_case_order(X: object, y: object, name: str = "y") -> None:
    """Refuse labels that are indexed by a frame's case ids, but in another order.

    Aligning them would be a guess: an index may also be left over from a shuffle.
    """
    if not (isinstance(X, pd.DataFrame) and isinstance(y, pd.Series | pd.DataFrame)):
        return
    ids = X.index.unique(0) if len(X) != len(y) else X.index
    given, wanted = y.index.tolist(), ids.tolist()
    if given != wanted and len(given) == len(wanted) and set(given) == set(wanted):
        raise ValueError(
            f"{name} is indexed by the ids of X's cases, but in another order: "
            f"{given[:5]} against {wanted[:5]}. To match them by id, pass "
            f"{name}.loc[X.index.unique(0)]; to match them by position, pass "
            f"{name}.values."
        )


def check_columns(columns: pd.Index) -> None:
    """Refuse columns that are no times, or are out of order, as t1, t10, t2 are."""
    if words := [c for c in columns if isinstance(c, str) and not re.search(r"\d", c)]:
        raise ValueError(
            f"Each column of X would be a time point, but {words[:6]} name no time. "
            "Read a table with ids, times or labels by datasets.from_long or "
            "from_wide. If these are readings in time order, pass X.to_numpy()."
        )
    parts = columns.astype(str).str.extract(r"^(\D*?)(-?\d+\.?\d*)$")
    times = parts[1].astype(float)
    if (
        parts[0].nunique(dropna=False) == 1
        and times.notna().all()
        and not (times.is_monotonic_increasing or times.is_monotonic_decreasing)
    ):
        raise ValueError(
            f"The columns of X, {columns[:12].tolist()}, are not in the order of "
            "their numbers. Put them in time order."
        )


def check_rows(table: np.ndarray) -> None:
    """Refuse rows that start with an id and a time which restarts with each new id."""
    new_id, step = np.diff(table[:, :2], axis=0).T
    restarts = new_id != 0
    if 0 < 4 * restarts.sum() < len(table) and ((step <= 0) == restarts).all():
        raise ValueError(
            "X seems to have a row for each case and time, with ids and times in its "
            "first two columns. Read it with datasets.from_long."
        )


def split_frame(frame: pd.DataFrame) -> list[np.ndarray]:
    """Take cases as they appear, since labels are matched to them by position."""
    codes, ids = pd.factorize(frame.index.get_level_values(0), use_na_sentinel=False)
    if (apart := np.diff(codes) < 0).any():
        raise ValueError(
            f"The rows of case {ids[codes[apart.argmax() + 1]]!r} are not together, so "
            "the order of the cases is unclear. Group the rows in the order of y."
        )
    if (twice := frame.index.duplicated()).any():
        raise ValueError(f"X has two rows for {frame.index[twice.argmax()]!r}.")
    level = frame.index.get_level_values(1)
    if not (is_numeric_dtype(level) or hasattr(level, "asi8")) or level.hasnans:
        raise ValueError(
            f"The times in X's index must be numbers or dates, with none missing; got "
            f"{level[:3].tolist()}. Convert them with pandas.to_numeric or to_datetime."
        )
    times = np.asarray(getattr(level, "asi8", level))
    rows = np.lexsort((times, codes))
    within = np.flatnonzero(np.diff(codes) == 0)
    steps = np.diff(times[rows])[within]
    if len(steps) and steps.max() > 1.5 * np.median(steps):
        raise ValueError(
            f"X skips time after {frame.index[rows[within[steps.argmax()]]]!r}. Add "
            "rows of NaN there, or number the rows if they count as evenly spaced."
        )
    values = frame.to_numpy(np.float64)[rows].T
    return np.split(values, np.flatnonzero(np.diff(codes)) + 1, axis=1)
