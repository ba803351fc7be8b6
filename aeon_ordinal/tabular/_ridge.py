"""The ordinal ridge classifier."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from aeon_ordinal._learners.calibration import fit_calibration, probabilities
from aeon_ordinal._learners.ridge import above, fit_ridge
from aeon_ordinal._saving import CarriesFormat
from aeon_ordinal.labels import OrdinalScale
from aeon_ordinal.labels._targets import case_weights, check_grades, dense_ranks
from aeon_ordinal.metrics._accuracy import score_accuracy


class OrdinalRidgeClassifier(CarriesFormat, ClassifierMixin, BaseEstimator):
    """Ridge regression on the targets "above grade k", with calibrated probabilities.

    Features are standardised. The penalty is chosen by leave-one-out error, and the
    leave-one-out scores then calibrate the probabilities.

    Parameters
    ----------
    order : sequence, optional
        The grades, lowest first. See :class:`~aeon_ordinal.OrdinalScale`.
    cost : {"absolute", "squared", "zero_one"} or matrix, default="absolute"
        What ``predict`` minimises, in expectation. A matrix is indexed
        ``[true, predicted]``, in grade order.
    class_weight : dict or "balanced", optional
        Weights of the grades. Probabilities are those of the reweighted data.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted. The columns of ``predict_proba`` follow it.
    order_ : ndarray
        The grades, lowest first.
    coef_, intercept_ : ndarray of shape (n_classes - 1, n_features), (n_classes - 1,)
        For each class but the highest, in grade order, the score for "above it".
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
        order: Any = None,
        cost: str | ArrayLike = "absolute",
        class_weight: dict | str | None = None,
    ) -> None:
        self.order = order
        self.cost = cost
        self.class_weight = class_weight

    def fit(self, X: ArrayLike, y: Any) -> Self:
        """Learn from a (case, feature) table and its labels."""
        table = validate_data(self, X, dtype=np.float64)
        if y is None or np.ndim(np.asarray(y)) != 1:
            column = column_or_1d(y, warn=True)
            y = y if hasattr(y, "columns") else column
        scale, labels = check_grades(y, self.order, len(table))
        scale.cost_matrix(self.cost)
        self.order_, self.classes_ = scale.grades, np.unique(labels)
        ranks = dense_ranks(scale, labels)
        weights = case_weights(self.class_weight, scale, labels)

        scaler = StandardScaler().fit(table)
        ridge, held_out = fit_ridge(scaler.transform(table), above(ranks), weights)
        self.coef_, self.alpha_ = ridge.coef / scaler.scale_, ridge.alpha
        self.intercept_ = ridge.intercept - self.coef_ @ scaler.mean_
        self._calibration = fit_calibration(held_out, ranks, weights)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the probability of each of ``classes_``."""
        check_is_fitted(self)
        table = validate_data(self, X, dtype=np.float64, reset=False)
        rising = probabilities(
            table @ self.coef_.T + self.intercept_, self._calibration
        )
        return rising[:, dense_ranks(OrdinalScale(self.order_), self.classes_)]

    def score(self, X: ArrayLike, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy. Unlike scikit-learn's, it takes any kind of grade."""
        return score_accuracy(self, X, y, sample_weight)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the label with the least expected cost."""
        proba = self.predict_proba(X)
        return OrdinalScale(self.order_).decide(proba, self.classes_, self.cost)
