"""What is decided from a whole log, such as its date format and its type of id.

Each partition gives its witnesses: the few rows that bear on any such decision. The
rules for pandas tables then decide on all the witnesses as they would on the whole log.
Each partition is read with the witnesses before it, so that all are read alike.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from aeon_ordinal.datasets._cases import find_cases, find_groups
from aeon_ordinal.datasets._columns import (
    find,
    names,
    readings,
    require_filled,
    telling_cells,
    tidy,
)
from aeon_ordinal.datasets._long import LongTable, find_channels
from aeon_ordinal.datasets._static import static_values
from aeon_ordinal.datasets._times import (
    NUMBER,
    check_clock,
    clock_cycle,
    read_times,
    telling_times,
)
from aeon_ordinal.logs import LogGrader
from aeon_ordinal.logs._grader import column_names

# Columns of our own, which travel with the rows.
COUNT, PART, ROW, WRITTEN = (
    f"aeon_ordinal {n}" for n in ("count", "part", "row", "at")
)


@dataclass(frozen=True)
class Roles:
    """The part that each of a log's columns plays."""

    case: list[Hashable]
    time: Hashable
    channels: list[Hashable]
    static: list[Hashable]
    group: list[Hashable]
    label: Hashable | None
    time_format: str | None
    categories: list[Hashable]  # the static columns that are known to hold them

    @classmethod
    def of(cls, grader: LogGrader, head: pd.DataFrame, training: bool) -> Self:
        """Find a grader's columns, given a table with no rows."""

        def found(columns: Iterable[Hashable]) -> list[Hashable]:
            return [find(head, name) for name in columns]

        case, time = found(column_names(grader.case)), find(head, grader.time)
        static = found(column_names(grader.static))
        if not training:
            return cls(
                case, time, found(grader.channels_), static, [], None,
                grader.time_format_, grader._categories(),
            )  # fmt: skip
        group, label = found(column_names(grader.group)), find(head, grader.label)
        keys = [*case, time, *static, *group, label]
        channels = find_channels(head, grader.channels, keys)
        return cls(case, time, channels, static, group, label, grader.time_format, [])

    @property
    def keys(self) -> list[Hashable]:
        label = column_names(self.label)
        return [*self.case, self.time, *self.static, *self.group, *label]

    @property
    def columns(self) -> list[Hashable]:
        return list(dict.fromkeys([*self.keys, *self.channels]))


def find_witnesses(part: pd.DataFrame, roles: Roles) -> pd.DataFrame:
    """Keep the telling rows. Each case's first holds the count of its rows."""
    if part.empty:
        return part.assign(**{COUNT: 0})
    keys = list(dict.fromkeys([*roles.case, *roles.group]))
    codes = part.groupby(keys, sort=False, dropna=False).ngroup().to_numpy()
    firsts, counts = np.unique(codes, return_index=True)[1], np.zeros(len(part), int)
    counts[firsts] = np.bincount(codes, part.get(COUNT))
    rows = np.unique(np.concatenate([firsts, *_telling_rows(part, roles)]))
    return part.iloc[rows].assign(**{COUNT: counts[rows]})


def _telling_rows(part: pd.DataFrame, roles: Roles) -> Iterator[np.ndarray]:
    for name in roles.columns:
        column = part[name]
        yield telling_cells(column)
        may_be_names = name in roles.static and column.dtype.kind not in "biuf"
        if name == roles.label or may_be_names:
            yield np.flatnonzero(~column.duplicated())
    times = part[roles.time]
    if times.dtype.kind == "O":
        times = times.astype(str).str.strip().replace("", np.nan)
    yield telling_times(times, roles.time_format)


class Survey:
    """How to read any partition of one log, and where each of its cases is to go."""

    def __init__(
        self, found: list[pd.DataFrame], grader: LogGrader, roles: Roles, n_parts: int
    ) -> None:
        self.grader, rows = grader, concat(found)
        frame = _tidy(rows[roles.columns], roles)[0]
        times = require_filled(frame[roles.time])
        form = read_times(times, roles.time_format, roles.label is not None)[1]
        channels = [name for name in roles.channels if name in frame]
        self.roles = replace(roles, channels=channels, time_format=form)
        self.cycle = clock_cycle(times)
        rows = find_witnesses(rows, self.roles)
        self.witnesses = rows[roles.columns].reset_index(drop=True)
        frame, kept = _tidy(rows[roles.columns], roles)
        codes, self.ids = find_cases(frame, roles.case)
        find_groups(frame, roles.group or None, codes, self.ids)
        self.head = self._typed(frame).iloc[:0]
        self.no_times = pd.Index(times)[:0]
        # Runs of cases with about as many rows, so that the cases keep their order.
        sizes = np.bincount(codes, rows[COUNT].to_numpy()[kept])
        middles = (sizes.cumsum() - sizes / 2) / sizes.sum()
        self.parts = (middles * n_parts).astype(int)

    def read(self, part: pd.DataFrame, number: int) -> pd.DataFrame:
        """Give a partition's rows their final types, and say where they are to go."""
        frame, kept = _tidy(concat([self.witnesses, part]), self.roles)
        parts = self.parts[find_cases(frame, self.roles.case)[0]]
        frame = self._typed(frame).assign(**{ROW: (number << 40) + kept, PART: parts})
        return frame[kept >= len(self.witnesses)]

    def table(self, part: pd.DataFrame) -> LongTable:
        """Make a table of rows that have been read, and hold whole cases."""
        roles, part = self.roles, part.sort_values(ROW).reset_index(drop=True)
        written = part[WRITTEN].rename(roles.time)
        table = LongTable(
            part[roles.columns], roles.case, roles.time, roles.label, roles.channels,
            roles.group or None, roles.static, NUMBER,
        )  # fmt: skip
        check_clock(written, part[roles.time].to_numpy(), table.codes, self.cycle)
        table.rows.column = written
        # Here the ids might all be whole numbers, where others in the log are not.
        table.ids = table.rows.ids = self.ids[self.ids.get_indexer(table.ids)]
        return table

    def _typed(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Leave no column whose meaning a later step would have to infer."""
        roles = self.roles
        frame = self.grader._with_statics(frame, roles.categories)[roles.columns]
        written = require_filled(frame[roles.time])
        for name in roles.channels:
            if name not in roles.keys:
                frame[name] = readings(frame[name])
        for name in roles.static:
            values = static_values(frame[name])
            frame[name] = (
                values if values.dtype.kind == "f" else values.astype("category")
            )
        if roles.label is not None:
            frame[roles.label] = names(frame[roles.label]).astype("category")
        frame[roles.time] = read_times(written, roles.time_format, True)[0]
        frame[WRITTEN] = written
        return frame


def _tidy(frame: pd.DataFrame, roles: Roles) -> tuple[pd.DataFrame, np.ndarray]:
    """Tidy a table, and give the places of the rows that are left."""
    left = tidy(frame.reset_index(drop=True), roles.keys)
    return left.set_axis(frame.index[left.index]), left.index.to_numpy()


def concat(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """Join partitions, and their categories. Empty ones have no say in the types."""
    parts = [part for part in parts if len(part)] or parts[:1]
    joined = pd.concat(parts)
    for name in joined:
        columns = [part[name] for part in parts]
        if joined[name].dtype != "category" and all(
            column.dtype == "category" for column in columns
        ):
            joined[name] = joined[name].astype("category")
    return joined
