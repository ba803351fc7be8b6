"""The three support vector heads of the CD-Cover paper."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted, column_or_1d

from aeon_ordinal._extras import import_extra
from aeon_ordinal._layout import layout_of
from aeon_ordinal._params import check_choice
from aeon_ordinal._recoding import check_codes
from aeon_ordinal._saving import CarriesFormat
from aeon_ordinal._series import LARGEST
from aeon_ordinal._table import check_groups, check_table, stack_cases
from aeon_ordinal._typing import Labels, Order, TableLike
from aeon_ordinal.labels._targets import check_grades
from aeon_ordinal.learners._folds import make_folds
from aeon_ordinal.metrics._accuracy import score_accuracy

_CONSTRAINTS = {"svorex": "explicit", "svorim": "implicit"}
_GRID = (1e-3, 1e-2, 1e-1, 1.0, 1e1, 1e2, 1e3)


def make_svm(
    kind: str = "svc",
    order: Order = None,
    grid: Sequence[float] = _GRID,
    n_jobs: int = 1,
) -> TunedSVM:
    """Make a :class:`TunedSVM`, and check at once that its solver is installed."""
    _solver(kind)
    return TunedSVM(kind, order, grid, n_jobs)


class TunedSVM(CarriesFormat, ClassifierMixin, BaseEstimator):
    """An RBF support vector classifier, tuned by 5-fold accuracy.

    Parameters
    ----------
    kind : {"svc", "svorex", "svorim"}, default="svc"
        scikit-learn's one-against-one SVC, or skordinal's ordinal SVM with explicit or
        implicit constraints on its thresholds.
    order : sequence, optional
        The grades, lowest first. See :class:`~aeon_ordinal.OrdinalScale`.
    grid : sequence of float, default=0.001 to 1000 in powers of ten
        The values tried for C and for gamma. Features are standardised and gamma is
        divided by their number, so that one grid suits tables of any width.
    n_jobs : int, default=1
        Processes for the grid search.

    Attributes
    ----------
    classes_, order_ : ndarray
        The labels, sorted, and the grades, lowest first.
    svm_ : estimator
        The best model, fitted on the grades' ranks.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [5], [6], [7]], [1, 1, 1, 2, 2, 2]
    >>> TunedSVM("svc", grid=[1, 10]).fit(X, y).predict([[1], [6]])
    array([1, 2])
    """

    def __init__(
        self,
        kind: str = "svc",
        order: Order = None,
        grid: Sequence[float] = _GRID,
        n_jobs: int = 1,
    ) -> None:
        self.kind = kind
        self.order = order
        self.grid = grid
        self.n_jobs = n_jobs

    def fit(self, X: TableLike, y: Labels, groups: ArrayLike | None = None) -> Self:
        table = self._table(X, fitting=True)
        check_codes(layout_of(X), y, self.order)
        if y is None or np.ndim(np.asarray(y)) != 1:
            column = column_or_1d(y, warn=True)
            y = y if hasattr(y, "columns") else column
        scale, labels = check_grades(y, self.order, len(table))
        self.order_, self.classes_ = scale.grades, np.unique(labels)
        _, first, ranks = np.unique(scale.ranks(labels), True, True)
        self._rising = labels[first]
        self._scaler = StandardScaler().fit(table)
        table = self._scaler.transform(table)

        folds = make_folds(table, ranks, check_groups(groups, len(table))).numbers
        folds[np.bincount(ranks)[ranks] == 1] = -1  # a grade's only case always trains
        svm = _solver(self.kind)
        if folds.max() >= 0:
            grid = {"C": list(self.grid), "gamma": np.divide(self.grid, table.shape[1])}
            search = GridSearchCV(
                svm, grid, cv=PredefinedSplit(folds), n_jobs=self.n_jobs, refit=False
            )
            svm.set_params(**search.fit(table, ranks).best_params_)
        self.svm_ = svm.fit(table, ranks)
        return self

    def predict(self, X: TableLike) -> np.ndarray:
        check_is_fitted(self)
        X = self._table(X, fitting=False)
        return self._rising[self.svm_.predict(self._scaler.transform(X))]

    def score(
        self, X: TableLike, y: Labels, sample_weight: np.ndarray | None = None
    ) -> float:
        """Return the accuracy. Unlike scikit-learn's, it takes any kind of grade."""
        return score_accuracy(self, X, y, sample_weight)

    def _table(self, X: TableLike, fitting: bool) -> np.ndarray:
        table = check_table(self, stack_cases(X), fitting, LARGEST, allow_nan=False)
        return table.astype(np.float64, copy=False)


def _solver(kind: str) -> BaseEstimator:
    check_choice(kind, "kind", ("svc", *_CONSTRAINTS))
    if kind == "svc":
        return SVC()
    return import_extra("skordinal.classifiers").SVOR(constraints=_CONSTRAINTS[kind])
