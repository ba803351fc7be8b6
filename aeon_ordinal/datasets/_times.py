"""Times as people write them, and their places in a series."""

import re
import warnings
from numbers import Real
from threading import Lock

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from pandas.tseries.api import guess_datetime_format

from aeon_ordinal._typing import Step
from aeon_ordinal.datasets._columns import cell

_CLOCK = r"\d+:\d\d:\d\d(?:\.\d+)?|-?\d+ days .*"
_TIME_OF_DAY = r"(?i)^(.+ )?(\d+):[\d:.]+( [ap]m)?$"
_ZONE = r":\d\d(?:\.\d+)?\s*(?:Z|UTC|[+-]\d\d(?::?\d\d)?)$"
_COMPACT_DATES = "%Y%m", "%Y%m%d", "%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S"
_SHORT_DATE = re.compile(r"\d\d?([-/. ])(?:\d\d?|[A-Za-z]+)\1\d\d(?![\d:])")
_UNGUESSED = {"%b %Y", "%B %Y", "%I:%M %p", "%I:%M:%S %p"}  # by pandas
NUMBER, _DURATION, _QUARTER, _ISO = "number", "duration", "quarter", "ISO8601"
_GUESSING = Lock()  # catch_warnings is not safe on threads
_JITTER = 0.25  # of a step
_SAMPLED = 500  # distinct times
_SPARSEST, _SLACK = 10, 100  # points for each reading, and points besides


def read_times(
    column: pd.Series, form: str | None = None, strict: bool = False
) -> tuple[np.ndarray, str | None]:
    """Return numbers, durations or dates, and the format in which they were written.

    ``form`` is used if it fits every time, as it must if ``strict``. Dates with a time
    zone are given in UTC.
    """
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind in "mM":
        form = None
    elif is_numeric_dtype(column):
        column, form = _parse(column, form, strict)
    else:
        codes, distinct = pd.factorize(column)
        rows = column.index[np.unique(codes, return_index=True)[1]]
        column, form = _parse(pd.Series(distinct, rows, name=column.name), form, strict)
        column = column.iloc[codes]
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_convert(None)
    return column.to_numpy(), form


def telling_times(column: pd.Series, form: str | None) -> np.ndarray:
    """Find a few rows from which the times' format is found as it is from them all.

    They are a sample, and a time against each format that the sample would allow.
    """
    rows = np.flatnonzero(column.notna() & ~column.duplicated())
    if column.dtype.kind in "mM" or len(rows) <= _SAMPLED:
        return rows[: 1 if column.dtype.kind in "mM" else None]
    times = column.iloc[rows].reset_index(drop=True)
    sample = times.iloc[:: len(times) // _SAMPLED + 1]
    found, forms = [*sample.index], {form or NUMBER, NUMBER, *_COMPACT_DATES}
    if not is_numeric_dtype(times):
        text = times.astype(str)
        forms = forms.union([_DURATION, _QUARTER, _ISO], *_candidates(text))
        kinds = _clock_parts(text).assign(zoned=text.str.contains(_ZONE))
        found += [*kinds.drop_duplicates().index]
    whole: list[pd.Series] = []
    for one in sorted(forms):
        if _read_as(sample, one).notna().all():
            if (read := _read_as(times, one)).isna().any():
                found.append(read.isna().idxmax())
            else:
                found += [read.idxmin(), read.idxmax()]
                found += [read.ne(o).idxmax() for o in whole if o.dtype == read.dtype]
                whole.append(read)
    return rows[found]


def clock_cycle(column: pd.Series) -> int | None:
    """Return the hours after which these times start again, if they ever do."""
    if column.dtype.kind in "mM" or not re.match(_TIME_OF_DAY, str(column.iloc[0])):
        return None
    parts = _clock_parts(column.drop_duplicates().astype(str))
    cycle = 12 if parts.hour.between(1, 12).all() and not parts.half.any() else 24
    never = parts.hour.max() > 24 or (parts.dated.any() and cycle == 24)
    return None if never else cycle


def _clock_parts(text: pd.Series) -> pd.DataFrame:
    parts = text.str.extract(_TIME_OF_DAY)
    hours = parts[1].astype(float).clip(upper=25)
    return pd.DataFrame(
        {"dated": parts[0].notna(), "hour": hours, "half": parts[2].notna()}
    )


def check_clock(
    column: pd.Series, times: np.ndarray, cases: np.ndarray, cycle: int | None
) -> None:
    """Refuse clock times that start again, whose later hours would sort first."""
    if cycle is None or times.dtype.kind not in "mM":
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


type _Read = tuple[pd.Series, str | None]  # times, and their format


def _parse(column: pd.Series, form: str | None, strict: bool) -> _Read:
    if not is_numeric_dtype(column):
        column = column.astype(str)
        zoned = column.str.contains(_ZONE)
        if zoned.any() and not zoned.all():
            raise ValueError(
                f"{cell(column, ~zoned)} has no time zone, but other times do."
            )
    if form is not None:
        if (times := _read_as(column, form)).notna().all():
            return times, form
        if strict:
            raise ValueError(
                f"{cell(column, times.isna())} does not fit time_format={form!r}."
            )
    if is_numeric_dtype(column) or _read_as(column, NUMBER).notna().mean() > 0.5:
        return _numbers(column)
    for form in _DURATION, _QUARTER:
        if (times := _read_as(column, form)).notna().all():
            return times, form
    return _dates(column)


def _read_as(column: pd.Series, form: str) -> pd.Series:
    """Read times in one format. Those that do not fit it are missing."""
    unread = pd.Series(np.nan, column.index)
    if form == NUMBER:
        numbers = pd.to_numeric(column, errors="coerce")
        if numbers.dtype.kind in "iub" and numbers.notna().all():
            return numbers.astype(np.int64)
        return numbers.astype(float).replace([np.inf, -np.inf], np.nan)
    if re.fullmatch("(%[YymdjHMS])+", form):  # digits alone, perhaps read as numbers
        numbers = _read_as(column, NUMBER)
        is_whole = (numbers % 1 == 0) & numbers.between(0, 1e15)
        text = numbers.where(is_whole, -1).astype(np.int64).astype(str)
        text = text.str.zfill(len(pd.Timestamp(0).strftime(form)))
        dates = pd.to_datetime(text, format=form, errors="coerce")
        # The parser also takes fields of one digit, and a 60th second.
        return dates.where(dates.dt.strftime(form) == text)
    if is_numeric_dtype(column):
        return unread
    text = column.astype(str)
    if form == _DURATION:
        clock = text.str.replace(r"^(\d+:\d\d)$", r"\1:00", regex=True)
        return pd.to_timedelta(clock.where(clock.str.fullmatch(_CLOCK)))
    if form == _QUARTER:
        quarters = text.where(text.str.fullmatch(r"\d{4}-?Q[1-4]"))
        return quarters.astype("period[Q]").dt.to_timestamp()
    return pd.to_datetime(text, format=form, utc=True, errors="coerce")


def _numbers(written: pd.Series) -> _Read:
    if (bad := (numbers := _read_as(written, NUMBER)).isna()).any():
        raise ValueError(f"{cell(written, bad)} is not a number, but other times are.")
    # As numbers, 20241231 and 20250101 would be thousands of steps apart.
    for form in _COMPACT_DATES:
        years = numbers / 10 ** len(form.removeprefix("%Y"))
        in_range = years.between(1900, 2100).all()
        if in_range and (dates := _read_as(numbers, form)).notna().all():
            return dates, form
    return numbers, NUMBER


def _dates(text: pd.Series) -> _Read:
    """Read dates in the one way that suits them all."""
    if (iso := _read_as(text, _ISO)).notna().all():
        return iso, _ISO
    forms, years_first = _candidates(text)
    tried = {_ISO: iso} | {form: _read_as(text, form) for form in sorted(forms)}
    best = min(tried.values(), key=lambda dates: dates.isna().sum())
    for form in sorted(years_first):
        dates = _read_as(text, form)
        if dates.notna().all() and best.isna().any():
            best = tried[form] = dates
        elif dates.notna().all() and _is_rival(dates, best):
            tried[form] = dates
    cure = (
        "Convert the column with pandas.to_datetime and a format=, or give a LogGrader "
        "time_format=."
    )
    if best.isna().any():
        raise ValueError(f"{cell(text, best.isna())} cannot be read as a time. {cure}")
    fitting = [form for form, dates in tried.items() if dates.notna().all()]
    for form in fitting:
        if (differ := tried[form] != best).any():
            raise ValueError(
                f"{cell(text, differ)} could have {'the year, ' * bool(years_first)}"
                f"the day or the month first. {cure}"
            )
    # Formats that agree here, as on 01/01/2024, may not on other dates.
    return best, fitting[0] if len(fitting) == 1 else None


def _candidates(text: pd.Series) -> tuple[set[str], set[str]]:
    """Guess the usual formats, and those that begin with a year of two digits."""
    sample = text.iloc[:: len(text) // 20 + 1].tolist()
    # pandas guesses only years of four digits.
    short = [found for value in sample if (found := _SHORT_DATE.match(value))]
    last = _guess([f"{m[0][:-2]}2000{m.string[m.end() :]}" for m in short])
    first = _guess([f"20{m.string}" for m in short])
    last, first = ({f.replace("%Y", "%y") for f in forms} for forms in (last, first))
    return _guess(sample) | _UNGUESSED | last, first


def _guess(dates: list[str]) -> set[str]:
    with _GUESSING, warnings.catch_warnings(action="ignore"):  # of dayfirst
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
    gap, as_usual = (d.sort_values().diff().median() for d in (dates, usual))
    in_order = dates.is_monotonic_increasing and not usual.is_monotonic_increasing
    return in_order or gap < as_usual / 2


def find_step(gaps: np.ndarray, step: Step) -> float | np.timedelta64 | None:
    """Return the time between readings, or None if they count as evenly spaced."""
    if not len(gaps) or (isinstance(step, str) and step == "ignore"):
        return None
    if step is None:
        return usual_gap(*np.unique(gaps, return_counts=True))
    return _given(step, gaps)


def too_sparse(lengths: np.ndarray, n_readings: np.ndarray) -> np.ndarray:
    return lengths > _SPARSEST * n_readings + _SLACK


def usual_gap(gaps: np.ndarray, counts: np.ndarray) -> float | np.timedelta64:
    """The median gap, or the least if that is common and the others are multiples.

    The gaps are distinct and rising, and each comes with the times that it occurs.
    """
    ratios = gaps / gaps[0]
    are_multiples = (abs(ratios - ratios.round()) < _JITTER).all()
    if are_multiples and counts[ratios < 1.5].sum() / counts.sum() > 0.1:
        counts = counts[ratios < 1.5]
    middles = [(counts.sum() - 1) // 2, counts.sum() // 2]
    return np.median(gaps[np.searchsorted(counts.cumsum(), middles, "right")])


def _given(step: Step, gaps: np.ndarray) -> float | np.timedelta64:
    are_dates = gaps.dtype.kind == "m"
    if isinstance(step, Real) and not isinstance(step, np.timedelta64):
        if not are_dates and 0 < float(step) < np.inf:
            return float(step)
    elif are_dates and pd.Timedelta(step) > pd.Timedelta(0):
        return pd.Timedelta(step).to_timedelta64()
    kind = "a duration such as '10ms'" if are_dates else "a number above 0"
    raise ValueError(f"For these times, step must be {kind} or 'ignore'; got {step!r}.")
