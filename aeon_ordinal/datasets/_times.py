"""Times as people write them, and their places in a series."""

import re
import warnings
from numbers import Real

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from pandas.tseries.api import guess_datetime_format

from aeon_ordinal._typing import Step
from aeon_ordinal.datasets._columns import cell

_CLOCK = r"\d+:\d\d:\d\d(?:\.\d+)?|-?\d+ days .*"
_ZONE = r":\d\d(?:\.\d+)?\s*(?:Z|UTC|[+-]\d\d(?::?\d\d)?)$"
_COMPACT_DATES = "%Y%m", "%Y%m%d", "%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S"
_HALF_DAY = np.timedelta64(12, "h")
_JITTER = 0.25  # of a step
_SPARSEST, _SLACK = 10, 100  # points for each reading, and points besides


def read_times(column: pd.Series) -> np.ndarray:
    """Return numbers, or timedeltas from the first time."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind not in "mM":
        codes, distinct = pd.factorize(column)
        rows = column.index[np.unique(codes, return_index=True)[1]]
        column = _parse(pd.Series(distinct, rows, name=column.name)).iloc[codes]
    return (column - column.min()).to_numpy()


def check_midnight(column: pd.Series, times: np.ndarray, cases: np.ndarray) -> None:
    """Refuse clock times that run into a new day, whose morning would sort first."""
    is_clock = re.fullmatch(r"\d+:[\d:.]+", str(column.iloc[0]))
    if not is_clock or times.max() >= 2 * _HALF_DAY:
        return
    rows = np.argsort(cases, kind="stable")
    falls = (np.diff(times[rows]) < -_HALF_DAY) & (np.diff(cases[rows]) == 0)
    if falls.any():
        raise ValueError(
            f"{cell(column.iloc[rows[1:]], falls)} seems to be after midnight. Give "
            "the times with their dates or, if they are of one day, sort them first."
        )


def _parse(column: pd.Series) -> pd.Series:
    if is_numeric_dtype(column):
        return _numbers(column)
    text = column.astype(str)
    numbers = pd.to_numeric(text, errors="coerce")
    if numbers.notna().mean() > 0.5:
        return _numbers(numbers, column)
    clock = text.str.replace(r"^(\d+:\d\d)$", r"\1:00", regex=True)
    if clock.str.fullmatch(_CLOCK).all():
        return pd.to_timedelta(clock)
    if text.str.fullmatch(r"\d{4}-?Q[1-4]").all():
        return text.astype("period[Q]").dt.to_timestamp()
    zoned = text.str.contains(_ZONE)
    if zoned.any() and not zoned.all():
        raise ValueError(f"{cell(text, ~zoned)} has no time zone, but other times do.")
    return _dates(text)


def _numbers(numbers: pd.Series, written: pd.Series | None = None) -> pd.Series:
    if (bad := ~np.isfinite(numbers.to_numpy(float))).any():
        written = numbers if written is None else written
        raise ValueError(f"{cell(written, bad)} is not a number, but other times are.")
    # As numbers, 20241231 and 20250101 would be thousands of steps apart.
    for form in _COMPACT_DATES:
        years = numbers / 10 ** len(form.removeprefix("%Y"))
        if years.between(1900, 2100).all() and not (numbers % 1).any():
            text = numbers.astype(np.int64).astype(str)
            dates = pd.to_datetime(text, format=form, errors="coerce")
            # The parser also takes fields of one digit, and a 60th second.
            if (dates.dt.strftime(form) == text).all():
                return dates
    return numbers.astype(np.int64 if numbers.dtype.kind in "iub" else float)


def _dates(text: pd.Series) -> pd.Series:
    """Read dates in the one way that suits them all."""

    def read(form: str) -> pd.Series:
        return pd.to_datetime(text, format=form, utc=True, errors="coerce")

    if (iso := read("ISO8601")).notna().all():
        return iso
    with warnings.catch_warnings(action="ignore"):  # pandas remarks on dayfirst
        forms = {
            guess_datetime_format(value, dayfirst and not value[:4].isdigit())
            for value in text.iloc[:: len(text) // 20 + 1]
            for dayfirst in (False, True)
        }
    forms |= {"%b %Y", "%B %Y"}  # which pandas does not guess
    tried = [iso, *map(read, sorted(filter(None, forms)))]
    best = min(tried, key=lambda dates: dates.isna().sum())
    cure = "Convert the column with pandas.to_datetime and a format=."
    if best.isna().any():
        raise ValueError(f"{cell(text, best.isna())} cannot be read as a time. {cure}")
    for dates in tried:
        if dates.notna().all() and (differ := dates != best).any():
            raise ValueError(
                f"{cell(text, differ)} could have the day or the month first. {cure}"
            )
    return best


def find_step(gaps: np.ndarray, step: Step) -> float | np.timedelta64 | None:
    """Return the time between readings, or None if they count as evenly spaced."""
    if not len(gaps) or (isinstance(step, str) and step == "ignore"):
        return None
    return _usual(gaps) if step is None else _given(step, gaps)


def too_sparse(lengths: np.ndarray, n_readings: np.ndarray) -> np.ndarray:
    return lengths > _SPARSEST * n_readings + _SLACK


def _usual(gaps: np.ndarray) -> float | np.timedelta64:
    """The median gap, or the least if that is common and the others are multiples."""
    ratios = gaps / gaps.min()
    if (abs(ratios - ratios.round()) < _JITTER).all() and np.mean(ratios < 1.5) > 0.1:
        return np.median(gaps[ratios < 1.5])
    return np.median(gaps)


def _given(step: Step, gaps: np.ndarray) -> float | np.timedelta64:
    are_dates = gaps.dtype.kind == "m"
    if isinstance(step, Real) and not isinstance(step, np.timedelta64):
        if not are_dates and 0 < float(step) < np.inf:
            return float(step)
    elif are_dates and pd.Timedelta(step) > pd.Timedelta(0):
        return pd.Timedelta(step).to_timedelta64()
    kind = "a duration such as '10ms'" if are_dates else "a number above 0"
    raise ValueError(f"For these times, step must be {kind} or 'ignore'; got {step!r}.")
