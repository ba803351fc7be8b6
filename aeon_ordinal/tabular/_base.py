"""What the ordinal classifiers of tables do with their labels."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import column_or_1d

from aeon_ordinal._frames import check_case_order
from aeon_ordinal._layout import layout_of
from aeon_ordinal._recoding import check_codes
from aeon_ordinal._saving import CarriesFormat
from aeon_ordinal._table import check_groups, check_weights, noted_groups
from aeon_ordinal._typing import ClassWeight, Cost, Labels, Order, Splits, TableLike
from aeon_ordinal.labels import OrdinalScale
from aeon_ordinal.labels._targets import (
    case_weights,
    check_grades,
    check_labels,
    dense_ranks,
)
from aeon_ordinal.learners._calibration import Calibration, ordinal_terms
from aeon_ordinal.metrics._accuracy import score_accuracy
from aeon_ordinal.tabular._cases import Cases, merge_copies, number_folds


class BaseTableClassifier(CarriesFormat, ClassifierMixin, BaseEstimator, ABC):
    """Reads the grades, the weights and the groups of a table's cases."""

    order: Order
    # Groups that are routed to a splitter are no error here, and come only on request.
    __metadata_request__fit = {"groups": False}

    def score(
        self, X: TableLike, y: Labels, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return the accuracy. Unlike scikit-learn's, it takes any kind of grade."""
        return score_accuracy(self, X, y, sample_weight)

    @abstractmethod
    def _table(self, X: TableLike, fitting: bool) -> np.ndarray:
        """Return cases as rows of floats, and record or check their columns."""

    def _read_training(
        self,
        X: TableLike,
        y: Labels,
        groups: ArrayLike | None,
        sample_weight: ArrayLike | None,
    ) -> tuple[np.ndarray, ArrayLike | None]:
        """Check that the arguments of ``fit`` agree. Return the table and groups."""
        by_case = {"y": y, "groups": groups, "sample_weight": sample_weight}
        for name, values in by_case.items():
            check_case_order(X, values, name)
        table = self._table(X, fitting=True)
        check_codes(layout_of(X), y, self.order)
        return table, noted_groups(X) if groups is None else groups

    def _fit_cases(
        self,
        table: np.ndarray,
        y: Labels,
        groups: ArrayLike | None,
        sample_weight: ArrayLike | None,
        cv: Splits,
    ) -> Cases:
        """Record the grades. Return the distinct cases that count, and their folds."""
        kept, ranks, weights = self._fit_labels(y, len(table), sample_weight)
        groups = check_groups(groups, len(table))
        strata = self._scale().ranks(np.asarray(y).ravel())
        given = number_folds(cv, table, strata, groups)
        groups, given = (None if by is None else by[kept] for by in (groups, given))
        return merge_copies(table[kept], ranks, weights, groups, given)

    def _fit_labels(
        self, y: Labels, n_cases: int, sample_weight: ArrayLike | None = None
    ) -> tuple[np.ndarray | slice, np.ndarray, np.ndarray]:
        """Record the grades. Return the cases that count, their ranks and weights."""
        if y is None or np.ndim(np.asarray(y)) != 1:
            column = column_or_1d(y, warn=True)
            y = y if hasattr(y, "columns") else column
        scale, labels = check_grades(y, self.order, n_cases)
        given = check_weights(sample_weight, n_cases)
        kept = slice(None) if given.all() else given > 0
        labels, _ = check_labels(labels[kept], len(given[kept]), scale.ranks)
        self.order_, self.classes_ = scale.grades, np.unique(labels)
        self._is_guessed = scale.is_guessed
        return kept, dense_ranks(scale, labels), self._weigh(labels, given[kept])

    def _weigh(self, labels: np.ndarray, given: np.ndarray) -> np.ndarray:
        return given

    def _scale(self) -> OrdinalScale:
        return OrdinalScale._fitted(self.order_, self._is_guessed)


class BaseOrdinalHead(BaseTableClassifier):
    """Calibrates scores for "above grade k", and decides by ``cost``."""

    cost: Cost
    class_weight: ClassWeight
    _calibration: Calibration
    _most_grades = np.inf

    def predict_proba(self, X: TableLike) -> np.ndarray:
        """Return the probability of each of ``classes_``."""
        terms = ordinal_terms(self._scores(X))
        rising = self._calibration.probabilities(terms)
        return rising[:, dense_ranks(self._scale(), self.classes_)]

    def predict(self, X: TableLike) -> np.ndarray:
        """Return the label with the least expected cost."""
        proba = self.predict_proba(X)
        return self._scale().decide(proba, self.classes_, self.cost)

    @abstractmethod
    def _scores(self, X: TableLike) -> np.ndarray:
        """Return the (case, k) scores."""

    def _fit_labels(
        self, y: Labels, n_cases: int, sample_weight: ArrayLike | None = None
    ) -> tuple[np.ndarray | slice, np.ndarray, np.ndarray]:
        found = super()._fit_labels(y, n_cases, sample_weight)
        self._scale().cost_matrix(self.cost)
        if len(self.classes_) > self._most_grades:
            raise ValueError(
                f"y has {len(self.classes_)} grades, and the limit is "
                f"{self._most_grades}, as the forests grow with their number. "
                "Merge neighbouring grades, as pandas.qcut does, or use "
                "OrdinalRidgeClassifier, alone or as a series classifier's estimator=."
            )
        return found

    def _weigh(self, labels: np.ndarray, given: np.ndarray) -> np.ndarray:
        by_class = case_weights(self.class_weight, self._scale().ranks, labels, given)
        return given * by_class / given.mean()
