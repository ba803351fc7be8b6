"""The channel and the time in each name of a wide table's columns."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

# A header's last number or clock time, with the text before and after it.
_LAST_NUMBER = r"^(.*?)((?:(?<![A-Za-z\d])(?:\d\d:)+)?\d+(?:\.\d+)?)(\D*)$"
_WORD = re.compile(r"\d+|[^\W\d_]+\d*")
_YEARS = {str(year) for year in range(1900, 2100)}


def split_headers(headers: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Return each header's channel and time, as text. Every header has a digit."""
    all_time = headers.str[:0], headers
    if headers.str.fullmatch(r"[-\d.:/ ]+").all():
        return all_time
    before, times, after = (p for _, p in headers.str.extract(_LAST_NUMBER).items())
    if all(dates := list(map(_iso_date, before + times))):
        names = map(str.removesuffix, before + times, dates, strict=True)
        return (pd.Series(names) + after).str.lower(), pd.Series(dates)
    channels = (before + after).str.lower()
    # In "Jan 2024" and "2024Q1", what looks like a channel is part of the time.
    if channels.nunique() > 1 and all(
        map(_is_part_of_date, channels, times, strict=True)
    ):
        return all_time
    if before.str.endswith("-").any() and not all(
        pd.to_numeric(own, errors="coerce").dropna().is_monotonic_increasing
        for _, own in times.groupby(channels)
    ):
        raise ValueError(
            f"In the names {headers[:6].tolist()}, '-' could be a minus sign. List the "
            "readings in time order in columns=."
        )
    return channels, times


def check_header(table: pd.DataFrame) -> None:
    """Refuse names that seem to be the readings of a file's first case.

    Those are unevenly spaced, and either in no order or like the values below them.
    """
    if table.shape[1] < 3 or not all(isinstance(name, str) for name in table):
        return
    # read_csv renames a second 0.5 to 0.5.1, and an empty name to Unnamed: 3.
    table = table.loc[:, ~table.columns.str.startswith("Unnamed: ")]
    text = table.columns.str.replace(r"^(-?\d+\.\d+)\.\d$", r"\1", regex=True)
    numbers = pd.to_numeric(text, errors="coerce")
    gaps = np.diff(np.sort(numbers))
    if not len(gaps) or numbers.hasnans or gaps.max() < 1.1 * gaps.min():
        return
    below = table.apply(pd.to_numeric, errors="coerce").astype(float)
    are_alike = np.mean(abs(numbers - below.mean()) <= 4 * below.std()) > 0.8
    in_order = any(
        names.is_monotonic_increasing or names.is_monotonic_decreasing
        for names in (numbers, text)
    )
    steps = gaps / (gaps.min() or np.nan)
    mostly_even = np.allclose(steps, steps.round()) and np.median(steps) < 1.5
    if are_alike or not (in_order or (mostly_even and len(gaps) > 9)):
        raise ValueError(
            f"The names {table.columns[:6].tolist()} seem to be readings. If the file "
            "has no header, give pandas.read_csv header=None. If they are times, give "
            "step=, or list the readings in time order in columns=."
        )


def _iso_date(text: str) -> str:
    """The ISO date with which a text ends, or "". A bare number is not one."""
    for word in _WORD.finditer(text):
        date = text[word.start() :]
        if word[0] in _YEARS and not date.replace(".", "", 1).isdigit():
            with suppress(ValueError):
                pd.to_datetime(date, format="ISO8601")
                return date
    return ""


def _is_part_of_date(name: str, time: str) -> bool:
    """Whether a name holds a year, or what pandas takes for a month or a quarter."""
    for word in _WORD.findall(name):
        if word in _YEARS:
            return True
        with suppress(ValueError):
            unit = pd.Period(f"2000-{word}").freqstr[0]
            # A number is a month only beside a year, and Q1_5 is a question's reading.
            if unit == "M" and (word.isalpha() or time in _YEARS):
                return True
            if unit == "Q" and len(time) > 1:
                return True
    return False
