"""The ordinal ridge classifier."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from aeon_ordinal._typing import ClassWeight, Cost, Labels, Order, Splits, TableLike
from aeon_ordinal._workers import Workers
from aeon_ordinal.learners._calibration import calibrate_grades
from aeon_ordinal.learners._ridge import fit_ridge
from aeon_ordinal.learners._task import Task
from aeon_ordinal.tabular._base import BaseOrdinalHead
from aeon_ordinal.tabular._outliers import find_bounds


class OrdinalRidgeClassifier(BaseOrdinalHead):
    """Ridge regression on the targets "above grade k", with calibrated probabilities.

    Outliers are clipped, and features standardised. The penalty is chosen by
    cross-validation, and the out-of-fold scores then calibrate the probabilities.

    Parameters
    ----------
    order : sequence, optional
        The grades, lowest first. See :class:`~aeon_ordinal.OrdinalScale`.
    cost : {"absolute", "squared", "zero_one"} or matrix, default="absolute"
        What ``predict`` minimises, in expectation. A matrix is indexed
        ``[true, predicted]``, in grade order.
    class_weight : dict or "balanced", optional
        Weights of the grades. Probabilities are those of the reweighted data.
    cv : int, splitter or list of splits, optional
        The folds to tune on, as in scikit-learn. Each case must be tested once, and
        copies of a row stay together. By default, five folds of whole groups or of
        stretches of rows.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted. The columns of ``predict_proba`` follow it.
    order_ : ndarray
        The grades, lowest first.
    coef_, intercept_ : ndarray of shape (n_classes - 1, n_features), (n_classes - 1,)
        For each class but the highest, in grade order, the score for "above it",
        in the units of ``X``.
    bounds_ : ndarray of shape (2, n_features)
        The values to which each column is clipped. They are infinite unless the
        training column had outliers.
    alpha_ : float
        The chosen penalty.

    Examples
    --------
    >>> X = [[0], [1], [2], [5], [6], [7], [10], [11], [12]]
    >>> y = ["low"] * 3 + ["mid"] * 3 + ["high"] * 3
    >>> model = OrdinalRidgeClassifier(order=["low", "mid", "high"]).fit(X, y)
    >>> model.predict([[1], [6], [11]]).tolist()
    ['low', 'mid', 'high']
    """

    def __init__(
        self,
        order: Order = None,
        cost: Cost = "absolute",
        class_weight: ClassWeight = None,
        cv: Splits = None,
    ) -> None:
        self.order = order
        self.cost = cost
        self.class_weight = class_weight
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
        weights /= weights.mean()
        scaler = StandardScaler().set_output(transform="default")
        table = scaler.fit_transform(table, sample_weight=weights)
        targets = Task.of_grades(ranks, weights, folds.tests).targets
        ridge, held_out = fit_ridge(table, targets, weights, folds.tests, Workers())
        self.coef_, self.alpha_ = ridge.coef / scaler.scale_, ridge.alpha
        self.intercept_ = ridge.intercept - self.coef_ @ scaler.mean_
        self._calibration = calibrate_grades(held_out, ranks, weights, folds)
        return self

    def _table(self, X: TableLike, fitting: bool) -> np.ndarray:
        return validate_data(self, X, dtype=np.float64, reset=fitting)

    def _scores(self, X: TableLike) -> np.ndarray:
        check_is_fitted(self)
        table = self._table(X, fitting=False)
        return table.clip(*self.bounds_) @ self.coef_.T + self.intercept_
