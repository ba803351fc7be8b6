"""The three support vector heads of the CD-Cover paper."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from aeon_ordinal._extras import import_extra
from aeon_ordinal._params import check_choice
from aeon_ordinal._series import LARGEST
from aeon_ordinal._table import check_table, stack_cases
from aeon_ordinal._typing import Labels, Order, Splits, TableLike
from aeon_ordinal.tabular._base import BaseTableClassifier
from aeon_ordinal.tabular._outliers import find_bounds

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


class TunedSVM(BaseTableClassifier):
    """An RBF support vector classifier, tuned by cross-validated accuracy.

    Parameters
    ----------
    kind : {"svc", "svorex", "svorim"}, default="svc"
        scikit-learn's one-against-one SVC, or skordinal's ordinal SVM with explicit or
        implicit constraints on its thresholds. Those two take only whole weights.
    order : sequence, optional
        The grades, lowest first. See :class:`~aeon_ordinal.OrdinalScale`.
    grid : sequence of float, default=0.001 to 1000 in powers of ten
        The values tried for C and for gamma. Features are standardised and gamma is
        divided by their number, so that one grid suits tables of any width.
    n_jobs : int, default=1
        Processes for the grid search.
    cv : int, splitter or list of splits, optional
        The folds to tune on, as in scikit-learn. Each case must be tested once, and
        copies of a row stay together. By default, five folds of whole groups or of
        stretches of rows.

    Attributes
    ----------
    classes_, order_ : ndarray
        The labels, sorted, and the grades, lowest first.
    bounds_ : ndarray of shape (2, n_features)
        The values to which each column is clipped. They are infinite unless the
        training column had outliers.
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
        cv: Splits = None,
    ) -> None:
        self.kind = kind
        self.order = order
        self.grid = grid
        self.n_jobs = n_jobs
        self.cv = cv

    def fit(
        self,
        X: TableLike,
        y: Labels,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from a (case, feature) table, holding each group out as a whole.

        A ``sample_weight`` of 2 counts as two copies of a case, and one of 0 as none.
        """
        table, groups = self._read_training(X, y, groups, sample_weight)
        table, ranks, weights, folds = self._fit_cases(
            table, y, groups, sample_weight, self.cv
        )
        self.bounds_ = find_bounds(table, ranks)
        table = table.clip(*self.bounds_)
        self._rising = self.classes_[self._scale().ranks(self.classes_).argsort()]
        self._scaler = StandardScaler().fit(table, sample_weight=weights)
        table = np.asarray(self._scaler.transform(table))

        numbers = folds.numbers  # a grade's only case always trains
        numbers[np.bincount(ranks)[ranks] == 1] = -1
        svm, extra = _solver(self.kind), {"sample_weight": weights}
        if not has_fit_parameter(svm, "sample_weight"):
            if (weights % 1).any():
                raise ValueError(
                    f"kind={self.kind!r} weighs a case by repeating it, so "
                    "sample_weight must hold whole numbers. Round it, or use 'svc'."
                )
            cases, extra = np.arange(len(table)).repeat(weights.astype(int)), {}
            table, ranks, numbers = table[cases], ranks[cases], numbers[cases]
        if numbers.max() >= 0:
            grid = {"C": list(self.grid), "gamma": np.divide(self.grid, table.shape[1])}
            search = GridSearchCV(
                svm, grid, cv=PredefinedSplit(numbers), n_jobs=self.n_jobs, refit=False
            )
            with config_context(enable_metadata_routing=False):
                svm.set_params(**search.fit(table, ranks, **extra).best_params_)
        self.svm_ = svm.fit(table, ranks, **extra)
        return self

    def predict(self, X: TableLike) -> np.ndarray:
        """Return each case's grade."""
        check_is_fitted(self)
        table = self._table(X, fitting=False).clip(*self.bounds_)
        return self._rising[
            self.svm_.predict(np.asarray(self._scaler.transform(table)))
        ]

    def _table(self, X: TableLike, fitting: bool) -> np.ndarray:
        table = check_table(self, stack_cases(X), fitting, LARGEST, allow_nan=False)
        return table.astype(np.float64, copy=False)


def _solver(kind: str) -> BaseEstimator:
    check_choice(kind, "kind", ("svc", *_CONSTRAINTS))
    if kind == "svc":
        return SVC()
    return import_extra("skordinal.classifiers").SVOR(constraints=_CONSTRAINTS[kind])
