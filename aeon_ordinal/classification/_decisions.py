"""Timelines and intervals of grades."""

from numbers import Real

import numpy as np
import pandas as pd

from aeon_ordinal._labelled import groups_of, index_of, timeline_of
from aeon_ordinal._series import clean
from aeon_ordinal._typing import Collection, SeriesLike
from aeon_ordinal.classification._base import BaseOrdinalClassifier
from aeon_ordinal.classification._sensors import BaseSensorClassifier
from aeon_ordinal.labels._targets import dense_ranks
from aeon_ordinal.learners import GradeFilter
from aeon_ordinal.learners._conformal import fit_conformity, intervals


def check_coverage(coverage: float) -> float:
    if not (isinstance(coverage, Real) and 0 < coverage < 1):
        raise ValueError(f"coverage must lie between 0 and 1; got {coverage!r}.")
    return coverage


class BaseGradingClassifier(BaseSensorClassifier, BaseOrdinalClassifier):
    """Learns timelines and intervals from its out-of-fold probabilities."""

    def predict_timeline(self, X: SeriesLike, monotone: bool = False) -> pd.DataFrame:
        """Grade each window in the light of its recording's past, never its future.

        The past is used only as far as it helped on the held-out training groups.

        Parameters
        ----------
        X : collection of series
            Windows, as ``make_windows`` gives them. Without recordings and times, each
            group is one timeline in row order; without groups, all of ``X`` is.
        monotone : bool, default=False
            Whether a grade may never fall, as with wear. It leaves the probabilities
            as they are.

        Returns
        -------
        DataFrame with a row for each window, in the order of ``X``
            The decision in ``grade``, then the probability of each grade, lowest first.
        """
        return self._timeline(X, self.predict_proba(X), monotone)

    def _timeline(
        self, X: SeriesLike, proba: np.ndarray, monotone: bool
    ) -> pd.DataFrame:
        places, timeline = self._places(), timeline_of(X, groups_of(X), len(proba))
        if self._filter is not None:
            proba = self._filter.revise(proba[:, places.argsort()], timeline)[:, places]
        table = self._answers(proba, index_of(X, "recording", "end"))
        if monotone:
            self._scale()._require_direction("monotone=True")
            grades = table.iloc[timeline.order, 0]
            highest = grades.cat.codes.groupby(timeline.first.cumsum()).cummax()
            codes = highest.to_numpy()[timeline.order.argsort()]
            table.isetitem(0, pd.Categorical.from_codes(codes, dtype=grades.dtype))
        return table

    def predict_interval(self, X: SeriesLike, coverage: float = 0.9) -> np.ndarray:
        """Return the lowest and the highest plausible grade of each case.

        The intervals are as wide as was needed to hold the true grade of this fraction
        of the held-out training cases. Each also holds the predicted grade.

        Returns
        -------
        ndarray of shape (n_cases, 2)
        """
        self._check_is_fitted()
        check_coverage(coverage)
        if self._conformity is None:
            raise ValueError(
                "predict_interval needs the default head's out-of-fold probabilities. "
                "Fit the model again, with estimator=None."
            )
        cases = clean(self, X)
        return self._interval(cases, self._predict_proba(cases), coverage)

    def _interval(
        self, cases: Collection, proba: np.ndarray, coverage: float
    ) -> np.ndarray:
        assert self._conformity is not None
        places = self._places()
        rising, doubt = proba[:, places.argsort()], self._lost(cases)
        lowest, highest = intervals(rising, self._conformity, coverage, doubt).T
        decided = places[np.searchsorted(self.classes_, self._decide(proba))]
        ends = np.minimum(lowest, decided), np.maximum(highest, decided)
        return self.classes_[places.argsort()][np.column_stack(ends)]

    def _fit_decisions(
        self,
        held_out: np.ndarray | None,
        honest: np.ndarray | None,
        y: np.ndarray,
        groups: np.ndarray | None,
    ) -> None:
        """Learn from any out-of-fold probabilities, which come lowest grade first."""
        self._fit_sharpness(held_out, y, groups)
        self._filter: GradeFilter | None = None
        self._conformity: np.ndarray | None = None
        if held_out is not None:
            ranks = dense_ranks(self._scale(), y)
            self._conformity = fit_conformity(held_out[honest], ranks[honest])
            if groups is not None:
                timeline = timeline_of(self._source, groups, len(y))
                self._filter = GradeFilter.fit(held_out, ranks, timeline)

    def _places(self) -> np.ndarray:
        """The rank of each of ``classes_`` among them."""
        return dense_ranks(self._scale(), self.classes_)
