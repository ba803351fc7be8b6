"""The rows of a long table in order of case and time, and their places in a series."""

from functools import cached_property

import numpy as np
import pandas as pd

from aeon_ordinal._layout import Gap
from aeon_ordinal._typing import Step
from aeon_ordinal.datasets._cases import case_name
from aeon_ordinal.datasets._columns import require_filled
from aeon_ordinal.datasets._times import (
    carries,
    check_clock,
    clock_cycle,
    find_step,
    read_times,
    too_sparse,
)


class Rows:
    """Sorted rows. ``order`` finds them in the table, and other arrays follow it."""

    def __init__(
        self,
        column: pd.Series,
        codes: np.ndarray,
        ids: pd.Index,
        form: str | None = None,
        strict: bool = False,
    ) -> None:
        times, self.format = read_times(require_filled(column), form, strict)
        check_clock(column, times, codes, clock_cycle(column))
        self.column, self.ids = column, ids
        self.order = np.lexsort((times, codes))
        self.cases, self.times = codes[self.order], times[self.order]

    @cached_property
    def opens(self) -> np.ndarray:
        """Whether each row is the first of its case and time."""
        return changes(self.cases) | changes(self.times)

    @cached_property
    def moments(self) -> np.ndarray:
        """Rising numbers, which the rows of one case and time share."""
        return self.opens.cumsum()

    def latest(self, known: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Find the last ``known`` row of each row's case up to its time, or -1."""
        at = np.searchsorted(self.moments[known], self.moments[rows], "right")
        found = np.r_[-1, known][at]
        return np.where(self.cases[found] == self.cases[rows], found, -1)

    def pairs(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pair each of some rows with the next of them, if that is of its case."""
        same = np.diff(self.cases[rows]) == 0
        return rows[:-1][same], rows[1:][same]

    def refuse(
        self, earlier: np.ndarray, later: np.ndarray, where: np.ndarray, fault: str
    ) -> None:
        """Raise an error that names the first pair of rows at fault, if any is."""
        if where.any():
            pair = [earlier[where.argmax()], later[where.argmax()]]
            first, second = self.column.iloc[self.order[pair]].tolist()
            raise ValueError(
                f"In the column {self.column.name!r}, "
                f"{case_name(self.ids, self.cases[pair[0]])} has the times {first} and "
                f"{second}, {fault}"
            )

    def check_distinct(self, earlier: np.ndarray, later: np.ndarray, hint: str) -> None:
        same = self.times[earlier] == self.times[later]
        self.refuse(
            earlier, later, same, f"which are the same. Keep one for each time.{hint}"
        )

    def gaps(self, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
        return self.times[later] - self.times[earlier]

    def check_digits(
        self, earlier: np.ndarray, later: np.ndarray, skips: np.ndarray
    ) -> None:
        """Refuse numbers whose skips look like those from 959 to 1000."""
        self.refuse(
            earlier,
            later,
            carries(self.times[earlier], self.times[later], skips),
            "which could be a clock's or a calendar's digits, as in hhmm or a year and "
            "its week. Convert them with pandas.to_datetime and a format=, or give "
            "step= if they are plain numbers.",
        )

    def place(
        self, step: Step, hint: str = ""
    ) -> tuple[np.ndarray, np.ndarray, Gap | None]:
        """Return each table row's place in its series, their lengths, and the step."""
        earlier, later = self.pairs(np.arange(len(self.order)))
        self.check_distinct(earlier, later, hint)
        gaps = self.gaps(earlier, later)
        steps, gap = np.zeros(len(self.order)), find_step(gaps, step)
        steps[later] = 1 if gap is None else np.rint(gaps / gap)
        cure = "Give step=, or step='ignore' to count the readings as evenly spaced."
        self.refuse(
            earlier, later, steps[later] == 0, f"less than half a step apart. {cure}"
        )
        counts, lengths = np.bincount(self.cases), np.bincount(self.cases, steps) + 1
        self.refuse(
            earlier,
            later,
            steps[later] * too_sparse(lengths, counts)[self.cases[later]],
            f"so far apart that most of the series would be gaps. {cure}",
        )
        if step is None:
            self.check_digits(earlier, later, steps[later] > 1)
        places, reached = np.empty_like(self.order), steps.astype(np.int64).cumsum()
        places[self.order] = reached - reached[counts.cumsum() - counts].repeat(counts)
        return places, lengths.astype(np.int64), gap


def changes(values: np.ndarray) -> np.ndarray:
    """Mark the first value, and each that differs from the one before."""
    marks = np.ones(len(values), bool)
    marks[1:] = values[1:] != values[:-1]
    return marks
