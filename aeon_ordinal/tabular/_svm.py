"""The three support vector heads of the CD-Cover paper."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted, validate_data

from aeon_ordinal._extras import import_extra
from aeon_ordinal._params import check_choice
from aeon_ordinal._saving import CarriesFormat
from aeon_ordinal.labels._targets import check_grades
from aeon_ordinal.learners._folds import make_folds

_CONSTRAINTS = {"svorex": "explicit", "svorim": "implicit"}
_GRID = (1e-3, 1e-2, 1e-1, 1.0, 1e1, 1e2, 1e3)


def make_svm(
    kind: str = "svc",
    order: Any = None,
    grid: Sequence[float] = _GRID,
    n_jobs: int = 1,
) -> TunedSVM:
    """Make an RBF support vector classifier, tuned by 5-fold accuracy.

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

    Examples
    --------
    >>> X, y = [[0], [1], [2], [5], [6], [7]], [1, 1, 1, 2, 2, 2]
    >>> make_svm("svc", grid=[1, 10]).fit(X, y).predict([[1], [6]])
    array([1, 2])
    """
    _solver(kind)
    return TunedSVM(kind, order, grid, n_jobs)


class TunedSVM(CarriesFormat, ClassifierMixin, BaseEstimator):
    """What :func:`make_svm` returns. ``svm_`` is the best model, fitted on ranks."""

    def __init__(
        self, kind: str, order: Any, grid: Sequence[float], n_jobs: int
    ) -> None:
        self.kind = kind
        self.order = order
        self.grid = grid
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        X = validate_data(self, X, dtype=np.float64)
        scale, labels = check_grades(y, self.order, len(X))
        self.order_, self.classes_ = scale.grades, np.unique(labels)
        _, first, ranks = np.unique(scale.ranks(labels), True, True)
        self._rising = labels[first]
        self._scaler = StandardScaler().fit(X)
        table = self._scaler.transform(X)

        folds = make_folds(ranks)
        folds[np.bincount(ranks)[ranks] == 1] = -1  # a grade's only case always trains
        svm = _solver(self.kind)
        if folds.max() >= 0:
            grid = {"C": list(self.grid), "gamma": np.divide(self.grid, X.shape[1])}
            search = GridSearchCV(
                svm, grid, cv=PredefinedSplit(folds), n_jobs=self.n_jobs, refit=False
            )
            svm.set_params(**search.fit(table, ranks).best_params_)
        self.svm_ = svm.fit(table, ranks)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return self._rising[self.svm_.predict(self._scaler.transform(X))]


def _solver(kind: str) -> Any:
    check_choice(kind, "kind", ("svc", *_CONSTRAINTS))
    if kind == "svc":
        return SVC()
    return import_extra("skordinal.classifiers").SVOR(constraints=_CONSTRAINTS[kind])
