"""The step of a partitioned log, and how long its labels hold."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from aeon_ordinal._typing import Step
from aeon_ordinal.dask._survey import Survey
from aeon_ordinal.datasets._columns import readings
from aeon_ordinal.datasets._rows import Rows
from aeon_ordinal.datasets._times import NUMBER, usual_gap
from aeon_ordinal.datasets._windows import (
    Span,
    are_of_whole_cases,
    check_skips,
    count_steps,
)

_PAIRS = 10_000  # from each partition, to tell a clock's digits from plain numbers


class Pace(NamedTuple):
    """What one partition of whole cases shows. Lists have an entry for each channel."""

    n_readings: list[int]
    gaps: list[pd.Series]  # how often each occurs
    pairs: pd.DataFrame  # distinct pairs of neighbouring times, by case
    labels_first: bool


def measure_pace(part: pd.DataFrame, surveyed: Survey) -> Pace | None:
    if part.empty:
        return None
    table = surveyed.table(part)
    frame, rows = table.frame, table.rows
    known = [~np.isnan(readings(frame[name]))[rows.order] for name in table.channels]
    if surveyed.grader.length is None:  # a recording has a place for every row
        known = [np.ones(len(frame), bool)]
    gaps = [
        pd.Series(rows.gaps(*rows.pairs(np.flatnonzero(has)))).value_counts()
        for has in known
    ]
    earlier, later = rows.pairs(np.flatnonzero(np.any(known, axis=0)))
    pairs = pd.DataFrame(
        {"earlier": rows.times[earlier], "later": rows.times[later]},
        surveyed.ids.get_indexer(table.ids)[rows.cases[earlier]],
    )
    return Pace(
        [has.sum() for has in known], gaps, pairs.drop_duplicates()[:_PAIRS],
        are_of_whole_cases(rows, frame[surveyed.roles.label]),
    )  # fmt: skip


def settle_pace(paces: list[Pace], surveyed: Survey) -> tuple[Step, Span | None]:
    """Return the step and the hold that the whole log would be given as one table."""
    grader = surveyed.grader
    step, hold = grader.step, grader.hold
    if hold is None and grader.length is not None:
        hold = np.inf if all(pace.labels_first for pace in paces) else 0
    densest = np.sum([pace.n_readings for pace in paces], axis=0).argmax()
    counts = pd.concat(pace.gaps[densest] for pace in paces).groupby(level=0).sum()
    counts = counts[counts.index.to_numpy().astype(bool)]  # refused when it is cut
    if step is not None or counts.empty:
        return step, hold
    gap, max_gap = usual_gap(counts.index.to_numpy(), counts.to_numpy()), np.inf
    if grader.length is not None:
        max_gap = count_steps(grader.length, grader.stride, grader.max_gap, gap)[2]
    pairs = pd.concat(pace.pairs for pace in paces)
    times = pd.Series(pairs.to_numpy().ravel(), name=surveyed.roles.time)
    rows = Rows(times, np.arange(len(times)) // 2, surveyed.ids[pairs.index], NUMBER)
    check_skips(rows, np.arange(len(times)), gap, max_gap)
    return gap, hold
