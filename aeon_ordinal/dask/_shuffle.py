"""The shuffle that brings each case's rows into one partition."""

from copy import copy
from typing import TYPE_CHECKING

import pandas as pd

from aeon_ordinal._extras import import_extra
from aeon_ordinal.dask._parquet import name_rows
from aeon_ordinal.dask._survey import (
    COUNT,
    PART,
    ROW,
    WRITTEN,
    Roles,
    Survey,
    find_witnesses,
)
from aeon_ordinal.logs import LogGrader

if TYPE_CHECKING:
    from dask.dataframe import DataFrame
    from dask.delayed import Delayed


def select(
    grader: LogGrader, frame: DataFrame, training: bool
) -> tuple[DataFrame, Roles]:
    """Keep the columns that a grader reads, of which the index may be one."""
    if not isinstance(grader, LogGrader):
        raise TypeError(
            "The model must be a LogGrader, such as joblib.load gives of the "
            f"model.joblib that fit wrote; got {type(grader).__name__}."
        )
    if not isinstance(frame, import_extra("dask.dataframe").DataFrame):
        raise TypeError(
            f"Pass a Dask DataFrame; got {type(frame).__name__}. A LogGrader's own "
            "methods take a pandas table."
        )
    named = [grader.case, grader.time, grader.label, grader.group, grader.static]
    index = frame.index.name
    if (
        index
        and index not in frame.columns
        and index in pd.Series(named).explode().array
    ):
        frame = frame.reset_index()
    roles = Roles.of(grader, pd.DataFrame(columns=frame.columns), training)
    return frame[roles.columns], roles


def survey(grader: LogGrader, frame: DataFrame, roles: Roles) -> Delayed:
    """Survey a log, lazily."""
    delayed = import_extra("dask").delayed
    meta = pd.DataFrame(columns=[*roles.columns, COUNT])
    found = frame.map_partitions(
        _witnesses, roles, meta=meta, enforce_metadata=False, clear_divisions=True
    )
    # The survey goes to every worker, and needs only the settings.
    settings = copy(grader).set_params(classifier=None)
    vars(settings).pop("classifier_", None)
    return delayed(Survey)(
        found.to_delayed(), once(settings), once(roles), frame.npartitions
    )


def whole_cases(frame: DataFrame, roles: Roles, surveyed: Delayed) -> DataFrame:
    """Read a log, and deal it into partitions that each hold a run of whole cases."""
    meta = pd.DataFrame(columns=[*roles.columns, WRITTEN]).assign(**{ROW: 0, PART: 0})
    read = frame.map_partitions(
        _read, surveyed, meta=meta, enforce_metadata=False, clear_divisions=True
    )
    return read.set_index(PART, divisions=list(range(frame.npartitions + 1)))


def once(value: object) -> Delayed:
    """Put a value in the graph once, however many tasks read it."""
    return import_extra("dask").delayed(value, traverse=False)


def _witnesses(part: pd.DataFrame, roles: Roles) -> pd.DataFrame:
    return name_rows(find_witnesses(part, roles))


def _read(
    part: pd.DataFrame, surveyed: Survey, partition_info: dict | None = None
) -> pd.DataFrame:
    assert partition_info is not None
    try:
        read = surveyed.read(part, partition_info["number"])
    except ValueError:  # naming every row is slow, so it is done only for the message
        read = surveyed.read(name_rows(part), partition_info["number"])
    return read.reindex(columns=[*part.columns, WRITTEN, ROW, PART])
