"""A classifier joined to the layout of its table."""

import warnings
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Self, cast

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from aeon_ordinal._params import check_count
from aeon_ordinal._recoding import note_grades
from aeon_ordinal._saving import CarriesFormat
from aeon_ordinal._typing import Order, Step
from aeon_ordinal.classification import OrdinalShapeletClassifier
from aeon_ordinal.classification._decisions import check_coverage
from aeon_ordinal.classification._static import StaticFeatures
from aeon_ordinal.datasets._cases import Columns, listed
from aeon_ordinal.datasets._columns import NO_READING, find
from aeon_ordinal.datasets._long import LongTable
from aeon_ordinal.datasets._tables import cut_recordings
from aeon_ordinal.datasets._windows import NoWindowsError, Span, Windows, window_ids
from aeon_ordinal.labels import OrdinalScale
from aeon_ordinal.logs._answers import answer, blank
from aeon_ordinal.logs._sample import Sample
from aeon_ordinal.logs._validation import Validation, hold_out

if TYPE_CHECKING:
    from xarray import DataArray


class LogGrader(CarriesFormat, BaseEstimator):
    """Grade a raw table that has a row for each case and time.

    It keeps the channels, the step and the format of times that it finds in training,
    so a new table may have its columns in another order, further columns, or only one
    case.

    Parameters
    ----------
    case, time, label : column names
        As in :func:`~aeon_ordinal.datasets.make_windows`. A new table needs no label.
    order : sequence, optional
        The grades, lowest first. Words need it, unless they are an ordered Categorical.
    length : int or duration, optional
        The length of a window. Without it, each case is graded once, as a whole.
    channels, group, static, step, stride, max_gap, hold
        As in ``make_windows``. The last three need ``length``.
    time_format : str, optional
        How the dates are written, such as ``"%d/%m/%Y"``. By default it is found from
        the whole column.
    monotone : bool, default=False
        Whether a case's grade may never fall, as with wear.
    coverage : float, default=0.9
        The fraction of true grades that the intervals should hold.
    classifier : OrdinalShapeletClassifier, optional
        One with your own seed, costs or number of threads. It is copied.

    Attributes
    ----------
    classifier_ : OrdinalShapeletClassifier
        The fitted classifier.
    channels_ : list of column names
        The columns that it reads.
    step_ : number, str or "ignore"
        The time between readings, at which new tables are read.
    time_format_ : str or None
        How the times were written. A new table is read so, if that fits all its times.

    Examples
    --------
    >>> from aeon_ordinal.datasets import make_sensor_log
    >>> log = make_sensor_log(5, random_state=0)
    >>> grader = LogGrader("engine", "cycle", "state", length=30).fit(log)
    >>> grader.predict(log).columns[:6].tolist()
    ['engine', 'cycle', 'grade', 'lowest', 'highest', 'p_healthy']
    """

    def __init__(
        self,
        case: Columns,
        time: Hashable,
        label: Hashable,
        *,
        order: Order = None,
        length: Span | None = None,
        channels: Sequence[Hashable] | None = None,
        group: Columns | None = None,
        static: Columns | None = None,
        step: Step = None,
        stride: Span | None = None,
        max_gap: Span | None = None,
        hold: Span | None = None,
        time_format: str | None = None,
        monotone: bool = False,
        coverage: float = 0.9,
        classifier: OrdinalShapeletClassifier | None = None,
    ) -> None:
        self.case = case
        self.time = time
        self.label = label
        self.order = order
        self.length = length
        self.channels = channels
        self.group = group
        self.static = static
        self.step = step
        self.stride = stride
        self.max_gap = max_gap
        self.hold = hold
        self.time_format = time_format
        self.monotone = monotone
        self.coverage = coverage
        self.classifier = classifier

    def fit(self, frame: pd.DataFrame | Sample) -> Self:
        """Learn from a table that has the column of labels, or from a sample of one."""
        classifier, sample = self._training_cases(frame)
        self.classifier_ = sample.teach(classifier)
        self.channels_, self.time_format_ = sample.channels, sample.time_format
        self.step_ = classifier.metadata_.get("step", "ignore")
        *self._case, self._time = sample.ids.names
        self._static = sample.static
        return self

    def validate(self, frame: pd.DataFrame | Sample, n_folds: int = 3) -> Validation:
        """Grade each group with a model that never saw it. The grader is unchanged.

        The groups are dealt to ``n_folds`` folds, and a model is fitted without each.
        Progress is shown if the classifier is ``verbose``.
        """
        n_folds = check_count(n_folds, "n_folds", least=2)
        classifier, sample = self._training_cases(frame)
        return hold_out(classifier, sample, n_folds, self.monotone, self.coverage)

    def predict(
        self,
        frame: pd.DataFrame,
        monotone: bool | None = None,
        coverage: float | None = None,
    ) -> pd.DataFrame:
        """Grade each window by its case's past, or each whole case.

        Every case has a row at its last time. Where no window ends there, as in a case
        that is too short, the row is flagged and has no grade.

        Parameters
        ----------
        frame : DataFrame
            Whole cases, with their rows in any order.
        monotone, coverage : optional
            To use in place of the grader's own.

        Returns
        -------
        DataFrame in order of case and time
            The columns of ``case`` and ``time``; the ``grade``; the ``lowest`` and
            ``highest`` plausible grades; ``p_`` and each grade's name, with its
            probability; whether the readings are ``unusual``, and the ``reason``.
        """
        options = self._options(monotone, coverage)
        table = LongTable(
            frame, self._case, self._time, None, self.channels_, None, self.static,
            self.time_format_,
        )  # fmt: skip
        table.frame = self._with_statics(table.frame, self._categories())
        return self._grade(table, *options)

    def _options(
        self, monotone: bool | None, coverage: float | None
    ) -> tuple[bool, float]:
        check_is_fitted(self)
        return (
            self.monotone if monotone is None else monotone,
            check_coverage(self.coverage if coverage is None else coverage),
        )

    def _grade(self, table: LongTable, monotone: bool, coverage: float) -> pd.DataFrame:
        parts, lasts = [], _last_rows(table)
        if cases := self._new_cases(table):
            X, ids = cases
            parts.append(answer(self.classifier_, X, monotone, coverage).set_axis(ids))
            lasts = lasts[~lasts.isin(ids)]
        reason = "no readings"
        if self.length is not None:
            reason = f"too few recent readings for a window of length {self.length}"
        parts.append(blank(self.classifier_.order_, len(lasts), reason).set_axis(lasts))
        rows = pd.concat([part for part in parts if len(part)])
        rows = rows.iloc[_cases_of(table, rows.index).argsort(kind="stable")]
        return rows.reset_index(names=[*self._case, self._time])

    def _sample(self, frame: pd.DataFrame) -> Sample:
        """Cut all the training cases from a table."""
        self._unfitted()  # so that bad settings waste no work
        table = LongTable(
            frame, self.case, self.time, self.label, self.channels, self.group,
            self.static, self.time_format, strict=True,
        )  # fmt: skip
        table.frame = self._with_statics(table.frame)
        X, y, ids, remarks = self._cut(table, self.label, self.step, self.hold)
        for remark in remarks:
            warnings.warn(remark, stacklevel=4)
        left_out = table.ids[~np.isin(range(len(table.ids)), _cases_of(table, ids))]
        return Sample(
            X, y, ids, left_out.tolist(), table.channels,
            [find(table.frame, name) for name in column_names(self.static)],
            table.rows.format or self.time_format,
        )  # fmt: skip

    def _unfitted(self) -> OrdinalShapeletClassifier:
        """Check the settings, and return the classifier to copy."""
        check_coverage(self.coverage)
        for name in ("stride", "max_gap", "hold") if self.length is None else ():
            if getattr(self, name) is not None:
                raise ValueError(f"{name}= is for windows, so it needs length=.")
        classifier = self.classifier or OrdinalShapeletClassifier()
        if not (
            isinstance(classifier, OrdinalShapeletClassifier)
            and classifier.estimator is None
        ):
            raise TypeError(
                "classifier must be an OrdinalShapeletClassifier with the default "
                f"head, which gives the intervals; got {classifier!r}."
            )
        return classifier

    def _training_cases(
        self, frame: pd.DataFrame | Sample
    ) -> tuple[OrdinalShapeletClassifier, Sample]:
        """Return an unfitted classifier, and what it learns."""
        classifier = self._unfitted()
        sample = frame if isinstance(frame, Sample) else self._sample(frame)
        order = classifier.order if self.order is None else self.order
        scale = OrdinalScale.from_labels(sample.y, order)
        scale._require_direction("A timeline")
        taken = [*blank(scale.grades, 0, ""), "true"]
        if clash := [name for name in sample.ids.names if name in taken]:
            raise ValueError(
                f"The answers have a column {clash[0]!r} of their own. Rename yours."
            )
        classifier = clone(classifier).set_params(order=scale.grades.tolist())
        X, y = note_grades(sample.X, sample.y), scale.grades[scale.ranks(sample.y)]
        return classifier, replace(sample, X=X, y=y)

    def _categories(self) -> list[Hashable]:
        """The static columns that held categories in training."""
        view = self.classifier_.views_[-1]
        known = view.categories_ if isinstance(view, StaticFeatures) else {}
        return [name for name in column_names(self.static) if known.get(str(name))]

    def _with_statics(
        self, frame: pd.DataFrame, categories: Sequence[Hashable] = ()
    ) -> pd.DataFrame:
        """Blank the static values that say none, and keep categories as such."""
        frame = frame.astype({find(frame, name): "category" for name in categories})
        for name in column_names(self.static):
            # A server's CSV reader takes these words for missing, so all roads must.
            column = frame[find(frame, name)]
            if column.dtype.kind not in "biuf":
                is_blank = column.astype(str).str.lower().isin(NO_READING)
                frame[column.name] = column.mask(is_blank)
        return frame

    def _new_cases(self, table: LongTable) -> tuple[DataArray, pd.MultiIndex] | None:
        """Return the cases that can be graded, if there are any."""
        kinds = "numbers", "dates or durations"
        trained = kinds[isinstance(self.step_, str)]
        found = kinds[table.rows.times.dtype.kind in "mM"]
        if self.step_ != "ignore" and found != trained:
            raise ValueError(
                f"The column {self._time!r} holds {found}, but in training it held "
                f"{trained}. Write the times as they were written then."
            )
        try:
            X, _, ids, _ = self._cut(table, None, self.step_, None)
        except NoWindowsError:
            return None
        has_readings = X.notnull().any(["channel", "time"]).values
        return (X[has_readings], ids[has_readings]) if has_readings.any() else None

    def _windows(
        self, table: LongTable, label: Hashable, step: Step, hold: Span | None
    ) -> Windows:
        assert self.length is not None
        return Windows(table, label, self.length, self.stride, self.max_gap, hold, step)

    def _cut(
        self,
        table: LongTable,
        label: Hashable,
        step: Step,
        hold: Span | None,
        chosen: np.ndarray | slice = slice(None),
    ) -> tuple[DataArray, np.ndarray, pd.MultiIndex, list[str]]:
        """Return the chosen series; all the labels and ids; and any remarks."""
        if table.groups is None:
            table.groups = table.ids.to_numpy()
        if self.length is None:
            X, y = cut_recordings(table, label, self.static, step)
            X, ids, remarks = cast("DataArray", X)[chosen], _last_rows(table), []
        else:
            windows = self._windows(table, label, step, hold)
            X, y, remarks = windows.cut(self.static, chosen), windows.y, windows.remarks
            ids = window_ids(table.rows, windows.lasts)
        return X, cast(np.ndarray, y), ids, remarks


def column_names(columns: Columns | None) -> list[Hashable]:
    return [] if columns is None else listed(columns)


def _last_rows(table: LongTable) -> pd.MultiIndex:
    return window_ids(table.rows, np.bincount(table.codes).cumsum() - 1)


def _cases_of(table: LongTable, ids: pd.Index) -> np.ndarray:
    return table.ids.get_indexer(ids.droplevel(-1))
