"""A bounded sample of a partitioned log's windows, the same however it is split."""

import warnings
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from aeon_ordinal._extras import import_extra
from aeon_ordinal._labelled import label
from aeon_ordinal._typing import Step
from aeon_ordinal.classification._large import draw_sample
from aeon_ordinal.dask._pace import measure_pace, settle_pace
from aeon_ordinal.dask._shuffle import once, select, survey, whole_cases
from aeon_ordinal.dask._survey import Survey
from aeon_ordinal.datasets._cases import as_labels
from aeon_ordinal.datasets._windows import NoWindowsError, Span, some_cases
from aeon_ordinal.logs import LogGrader, Sample

if TYPE_CHECKING:
    from dask.dataframe import DataFrame
    from xarray import DataArray


class _Census(NamedTuple):
    """The windows of one partition."""

    codes: np.ndarray  # of each one's label
    cases: np.ndarray  # the numbers of the cases that have any
    fault: str = ""  # why there are none


def sample(model: LogGrader, frame: DataFrame) -> Sample:
    """Draw the windows that a grader is to learn from out of a partitioned log.

    They are those that its classifier would take from all the log's windows: about
    ``max_cases`` of them, in short runs, with every grade. Only they leave the workers.

    Parameters
    ----------
    model : LogGrader
        It need not be fitted. Its settings say how to cut the log.
    frame : dask.dataframe.DataFrame
        As for :func:`predict`, and with the column of labels.

    Returns
    -------
    Sample
        Pass it to the model's ``fit`` and ``validate`` in place of a table.
    """
    dask = import_extra("dask")
    frame, roles = select(model, frame, training=True)
    most = model._unfitted()._most_cases()
    surveyed: Survey = survey(model, frame, roles).compute()
    shared = once(surveyed)
    parts = whole_cases(frame, roles, shared).to_delayed()
    paces = dask.compute(*(dask.delayed(measure_pace)(p, shared) for p in parts))
    pace = settle_pace([one for one in paces if one], surveyed)
    censuses = dask.compute(*(dask.delayed(_count)(p, shared, *pace) for p in parts))
    codes = np.concatenate([census.codes for census in censuses])
    if not len(codes):
        raise NoWindowsError(max(census.fault for census in censuses))
    kept, weights = np.ones(len(codes), bool), None
    if most is not None and len(codes) > most:
        present = np.flatnonzero(np.bincount(codes))
        kept, stands_for = draw_sample(dense := np.searchsorted(present, codes), most)
        weights = stands_for[dense[kept]]
    masks = np.split(kept, np.cumsum([len(census.codes) for census in censuses])[:-1])
    cuts = [
        dask.delayed(_cut)(part, shared, *pace, np.flatnonzero(mask))
        for part, mask in zip(parts, masks, strict=True)
        if mask.any()
    ]
    series, ids = zip(*dask.compute(*cuts), strict=True)
    left_out = surveyed.ids.delete(np.concatenate([one.cases for one in censuses]))
    if len(left_out):
        warnings.warn(
            f"{some_cases(left_out)} left out, being without a window that has a "
            "label. See length=, max_gap= and hold=.",
            stacklevel=2,
        )
    labels = pd.Categorical.from_codes(codes[kept], dtype=_grades(surveyed))
    roles = surveyed.roles
    return Sample(
        _join(series), as_labels(pd.Series(labels)), ids[0].append(list(ids[1:])),
        left_out.tolist(), roles.channels, roles.static,
        roles.time_format or model.time_format, weights,
    )  # fmt: skip


def _grades(surveyed: Survey) -> pd.CategoricalDtype:
    return surveyed.head[surveyed.roles.label].dtype


def _count(
    part: pd.DataFrame, surveyed: Survey, step: Step, hold: Span | None
) -> _Census:
    none = np.empty(0, np.int8)
    if part.empty:
        return _Census(none, none)
    grader, table = surveyed.grader, surveyed.table(part)
    try:
        _, y, ids, _ = grader._cut(table, grader.label, step, hold, none)
    except NoWindowsError as error:
        return _Census(none, none, str(error))
    cases = surveyed.ids.get_indexer(ids.droplevel(-1).unique())
    return _Census(pd.Categorical(y, dtype=_grades(surveyed)).codes, cases)


def _cut(
    part: pd.DataFrame,
    surveyed: Survey,
    step: Step,
    hold: Span | None,
    chosen: np.ndarray,
) -> tuple[DataArray, pd.MultiIndex]:
    grader, table = surveyed.grader, surveyed.table(part)
    X, _, ids, _ = grader._cut(table, grader.label, step, hold, chosen)
    return X, ids[chosen]


def _join(parts: tuple[DataArray, ...]) -> DataArray:
    coords = {name: c for part in parts for name, c in part.coords.items()}
    joined = {
        name: ("case", np.concatenate([part[name].values for part in parts]))
        if coord.dims == ("case",)
        else coord.values
        for name, coord in coords.items()
    }
    cases = [case for part in parts for case in part.values]
    return label(cases, joined).assign_attrs(parts[0].attrs)
