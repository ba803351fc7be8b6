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
_SHORT_DATE = re.compile(r"\d\d?([-/. ])(?:\d\d?|[A-Za-z]+)\1\d\d(?![\d:])")
_UNGUESSED = {"%b %Y", "%B %Y", "%I:%M %p", "%I:%M:%S %p"}  # by pandas
_JITTER = 0.25  # of a step
_SPARSEST, _SLACK = 10, 100  # points for each reading, and points besides


def read_times(column: pd.Series) -> np.ndarray:
    """Return numbers, durations or dates. Dates with a time zone are given in UTC."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if is_numeric_dtype(column):
        column = _numbers(column)
    elif column.dtype.kind not in "mM":
        codes, distinct = pd.factorize(column)
        rows = column.index[np.unique(codes, return_index=True)[1]]
        column = _parse(pd.Series(distinct, rows, name=column.name)).iloc[codes]
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_convert(None)
    return column.to_numpy()


def check_clock(column: pd.Series, times: np.ndarray, cases: np.ndarray) -> None:
    """Refuse clock times that start again, whose later hours would sort first."""
    clock = r"(?i)^(.+ )?(\d+):[\d:.]+( [ap]m)?$"
    if column.dtype.kind in "mM" or not re.match(clock, str(column.iloc[0])):
        return
    parts = column.drop_duplicates().astype(str).str.extract(clock)
    hours, has_dates = parts[1].astype(float), parts[0].notna().any()
    cycle = 12 if hours.between(1, 12).all() and parts[2].isna().all() else 24
    if hours.max() > 24 or (has_dates and cycle == 24):  # these never start again
        return
    rows = np.argsort(cases, kind="stable")
    moves = np.diff(times[rows]) / np.timedelta64(1, "h") * (np.diff(cases[rows]) == 0)
    unsorted = np.isin(cases[rows[1:]], cases[rows[1:]][moves < 0])
    if (jumps := unsorted & (cycle / 2 < abs(moves)) & (abs(moves) < cycle)).any():
        raise ValueError(
            f"{cell(column.iloc[rows[1:]], jumps)} seems to be after "
            f"{'noon' if cycle == 12 else 'midnight'}. Give the times with their dates "
            "on a 24-hour clock or, if they are so already, or of one day, sort them."
        )


def carries(earlier: np.ndarray, later: np.ndarray, skips: np.ndarray) -> np.ndarray:
    """Find the skips that may be a clock's or a calendar's, as from 959 to 1000.

    The last digits of such numbers stay low, and every carry out of them is a skip.
    """
    if earlier.dtype.kind not in "mM" and skips.any():
        quarters = [10] * bool(earlier.min() > 19_000 and later.max() < 21_000)
        for base in 1, *quarters, 100, 1000, 10_000:
            carry = earlier // base != later // base
            stay_low = (np.r_[earlier, later] % base < 0.595 * base).all()
            if stay_low and carry.any() and skips[carry].all():
                return carry
    return np.zeros_like(skips)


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
    sample = text.iloc[:: len(text) // 20 + 1].tolist()
    forms, years_first = _guess(sample) | _UNGUESSED, set()
    # pandas guesses only years of four digits.
    if short := [found for value in sample if (found := _SHORT_DATE.match(value))]:
        last = _guess([f"{m[0][:-2]}2000{m.string[m.end() :]}" for m in short])
        forms |= {form.replace("%Y", "%y") for form in last}
        first = _guess([f"20{m.string}" for m in short])
        years_first = {form.replace("%Y", "%y") for form in first}
    tried = [iso, *map(read, sorted(forms))]
    best = min(tried, key=lambda dates: dates.isna().sum())
    for dates in map(read, sorted(years_first)):
        if dates.notna().all() and best.isna().any():
            best = dates
        elif dates.notna().all() and _is_rival(dates, best):
            tried.append(dates)
    cure = "Convert the column with pandas.to_datetime and a format=."
    if best.isna().any():
        raise ValueError(f"{cell(text, best.isna())} cannot be read as a time. {cure}")
    for dates in tried:
        if dates.notna().all() and (differ := dates != best).any():
            raise ValueError(
                f"{cell(text, differ)} could have {'the year, ' * bool(short)}the day "
                f"or the month first. {cure}"
            )
    return best


def _guess(dates: list[str]) -> set[str]:
    with warnings.catch_warnings(action="ignore"):  # pandas remarks on dayfirst
        forms = {
            guess_datetime_format(date, dayfirst and not date[:4].isdigit())
            for date in dates
            for dayfirst in (False, True)
        }
    return set(filter(None, forms))


def _is_rival(dates: pd.Series, usual: pd.Series) -> bool:
    """Whether dates lie closer together than on their usual reading, or in order.

    Nearly any 25/12/24 could have its year first, so that it can is no evidence.
    """
    gap, usual_gap = (d.sort_values().diff().median() for d in (dates, usual))
    in_order = dates.is_monotonic_increasing and not usual.is_monotonic_increasing
    return in_order or gap < usual_gap / 2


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
