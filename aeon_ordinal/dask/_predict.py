"""Grades for a partitioned log."""

from copy import copy
from typing import TYPE_CHECKING

import pandas as pd
from sklearn.utils.validation import check_is_fitted

from aeon_ordinal.dask._shuffle import once, select, survey, whole_cases
from aeon_ordinal.dask._survey import Survey
from aeon_ordinal.logs import LogGrader
from aeon_ordinal.logs._answers import blank

if TYPE_CHECKING:
    from dask.dataframe import DataFrame


def predict(
    model: LogGrader,
    frame: DataFrame,
    monotone: bool | None = None,
    coverage: float | None = None,
) -> DataFrame:
    """Grade a partitioned log, lazily, as the model's ``predict`` grades a table.

    Parameters
    ----------
    model : LogGrader
        A fitted grader.
    frame : dask.dataframe.DataFrame
        A row for each case and time, in any order and in any partitions. Each case
        must fit in a worker's memory.
    monotone, coverage : optional
        To use in place of the model's own.

    Returns
    -------
    dask.dataframe.DataFrame
        The rows of ``model.predict(frame.compute())``, in the same order. Each
        partition holds whole cases, and numbers its rows from 0.
    """
    if isinstance(model, LogGrader):
        check_is_fitted(model)
    frame, roles = select(model, frame, training=False)
    options = model._options(monotone, coverage)
    model = copy(model)
    model.classifier_ = copy(model.classifier_)
    model.classifier_.n_jobs, model.classifier_.verbose = 1, False  # Dask has threads
    kinds = [frame.dtypes[name] for name in roles.case]
    kinds = [k.categories.dtype if k == "category" else k for k in kinds]
    keys = [pd.Index([], kind) for kind in (*kinds, frame.dtypes[roles.time])]
    surveyed = survey(model, frame, roles)
    return whole_cases(frame, roles, surveyed).map_partitions(
        _grade, once(model), surveyed, *options, meta=_no_rows(model, keys),
        enforce_metadata=False, clear_divisions=True, transform_divisions=False,
    )  # fmt: skip


def _grade(
    part: pd.DataFrame,
    model: LogGrader,
    surveyed: Survey,
    monotone: bool,
    coverage: float,
) -> pd.DataFrame:
    if len(part):
        return model._grade(surveyed.table(part), monotone, coverage)
    ids = surveyed.ids[:0]
    keys = [*map(ids.get_level_values, range(ids.nlevels)), surveyed.no_times]
    return _no_rows(model, keys)


def _no_rows(model: LogGrader, keys: list[pd.Index]) -> pd.DataFrame:
    columns = dict(zip([*model._case, model._time], keys, strict=True))
    return pd.DataFrame(columns).join(blank(model.classifier_.order_, 0, ""))
