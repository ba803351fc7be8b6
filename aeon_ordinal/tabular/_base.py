"""What the ordinal classifiers of tables do with their labels."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import column_or_1d

from aeon_ordinal._saving import CarriesFormat
from aeon_ordinal._table import check_weights
from aeon_ordinal._typing import ClassWeight, Cost, Labels, Order, TableLike
from aeon_ordinal.labels import OrdinalScale
from aeon_ordinal.labels._targets import (
    case_weights,
    check_grades,
    check_labels,
    dense_ranks,
)
from aeon_ordinal.learners._calibration import Calibration, ordinal_terms
from aeon_ordinal.metrics._accuracy import score_accuracy


class BaseOrdinalHead(CarriesFormat, ClassifierMixin, BaseEstimator, ABC):
    """Calibrates scores for "above grade k", and decides by ``cost``."""

    order: Order
    cost: Cost
    class_weight: ClassWeight
    _calibration: Calibration

    def predict_proba(self, X: TableLike) -> np.ndarray:
        """Return the probability of each of ``classes_``."""
        rising = self._calibration.probabilities(ordinal_terms(self._scores(X)))
        return rising[:, dense_ranks(OrdinalScale(self.order_), self.classes_)]

    def predict(self, X: TableLike) -> np.ndarray:
        """Return the label with the least expected cost."""
        proba = self.predict_proba(X)
        return OrdinalScale(self.order_).decide(proba, self.classes_, self.cost)

    def score(
        self, X: TableLike, y: Labels, sample_weight: np.ndarray | None = None
    ) -> float:
        """Return the accuracy. Unlike scikit-learn's, it takes any kind of grade."""
        return score_accuracy(self, X, y, sample_weight)

    @abstractmethod
    def _scores(self, X: TableLike) -> np.ndarray:
        """Return the (case, k) scores."""

    def _fit_labels(
        self, y: Labels, n_cases: int, sample_weight: ArrayLike | None = None
    ) -> tuple[np.ndarray | slice, np.ndarray, np.ndarray]:
        """Record the grades. Return the cases that count, their ranks and weights."""
        if y is None or np.ndim(np.asarray(y)) != 1:
            column = column_or_1d(y, warn=True)
            y = y if hasattr(y, "columns") else column
        scale, labels = check_grades(y, self.order, n_cases)
        scale.cost_matrix(self.cost)
        given = check_weights(sample_weight, n_cases)
        kept = slice(None) if given.all() else given > 0
        labels, _ = check_labels(labels[kept], len(given[kept]), scale.ranks)
        self.order_, self.classes_ = scale.grades, np.unique(labels)
        weights = given[kept] * case_weights(self.class_weight, scale, labels)
        return kept, dense_ranks(scale, labels), weights / weights.mean()
