"""A table with a row for each case and time, and the part that each column plays."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from aeon_ordinal._labelled import label
from aeon_ordinal._layout import Gap, coordinates, make_layout
from aeon_ordinal._typing import Collection
from aeon_ordinal.datasets._cases import (
    Columns,
    find_cases,
    find_groups,
    listed,
    remaining,
)
from aeon_ordinal.datasets._columns import find, tidy
from aeon_ordinal.datasets._rows import Rows

if TYPE_CHECKING:
    from xarray import DataArray


class LongTable:
    """What ``from_long`` and ``make_windows`` both read from their arguments."""

    def __init__(
        self,
        frame: pd.DataFrame,
        case: Columns,
        time: Hashable,
        label: Hashable | None,
        channels: Sequence[Hashable] | None,
        group: Columns | None,
        static: Columns | None,
        time_format: str | None = None,
        strict: bool = False,
    ) -> None:
        keys = [*listed(case), *listed(group), time, label, *listed(static)]
        self.frame = frame = tidy(frame, [*keys, *listed(channels)])
        self.codes, self.ids = find_cases(frame, case)
        self.groups = find_groups(frame, group, self.codes, self.ids)
        self.channels = find_channels(frame, channels, keys)
        self.pivot_hint = (
            " If each row holds one channel's reading, first call frame.pivot(index="
            f"{[find(frame, key) for key in dict.fromkeys(keys) if key is not None]}, "
            "columns=<the column of channel names>, values=<that of readings>)."
        )
        self.rows = Rows(
            frame[find(frame, time)], self.codes, self.ids, time_format, strict
        )

    def label(
        self,
        X: Collection,
        step: Gap | None,
        lasts: np.ndarray,
        static: dict[Hashable, object],
    ) -> DataArray:
        """Label series that end at the sorted rows ``lasts``."""
        cases = self.rows.cases[lasts]
        coords = coordinates(make_layout(self.channels, step)) | static
        coords["recording"] = "case", self.ids.to_numpy()[cases]
        coords["end"] = "case", self.rows.times[lasts]
        if self.groups is not None:
            coords["group"] = "case", self.groups[cases]
        return label(X, coords).assign_attrs(time_name=str(self.rows.column.name))


def find_channels(
    frame: pd.DataFrame, channels: Sequence[Hashable] | None, keys: list[Hashable]
) -> list[Hashable]:
    if channels is None:
        channels = remaining(frame, keys)
    if not (found := [find(frame, name) for name in listed(channels)]):
        raise ValueError("The table has no column left to be a channel.")
    return found
