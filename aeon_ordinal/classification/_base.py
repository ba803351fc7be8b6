"""What every classifier of graded series does with its labels."""

from typing import Any

import numpy as np
from aeon.classification import BaseClassifier

from aeon_ordinal._checks import check_grades, deal_folds
from aeon_ordinal._series import CleansSeries, Collection
from aeon_ordinal.labels import OrdinalScale


class BaseOrdinalClassifier(CleansSeries, BaseClassifier):
    """Finds ``order_``, and decides by ``cost``. A subclass supplies probabilities."""

    order: Any
    cost: Any

    def _check_y(self, y: Any, n_cases: int, update_classes: bool = True) -> np.ndarray:
        if not update_classes:  # from score
            return np.asarray(y)
        # Only here is a Categorical's order still to be seen.
        scale, labels = check_grades(y, self.order, n_cases)
        scale.cost_matrix(self.cost)
        self.order_, self.classes_ = scale.grades, np.unique(labels)
        self.n_classes_ = len(self.classes_)
        return labels

    def _predict(self, X: Collection) -> np.ndarray:
        return self._decide(self._predict_proba(X))

    def _decide(self, proba: np.ndarray) -> np.ndarray:
        return OrdinalScale(self.order_).decide(proba, self.classes_, self.cost)

    def _fit_predict(self, X: Collection, y: np.ndarray, **kwargs: Any) -> np.ndarray:
        return self._decide(self._fit_predict_proba(X, y, **kwargs))

    def _fit_predict_proba(
        self, X: Collection, y: np.ndarray, **kwargs: Any
    ) -> np.ndarray:
        """Cross-validate on the labels themselves; aeon's way recodes them."""
        n_folds = self._get_folds(kwargs)
        if n_folds < 2:
            raise ValueError(f"cv_size must be at least 2; got {n_folds}.")
        folds = deal_folds(OrdinalScale(self.order_).ranks(y), n_folds)
        proba = np.zeros((len(y), self.n_classes_))
        for fold in np.unique(folds):
            test, train = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
            model = self.clone().set_params(order=self.order_)
            model.fit([X[case] for case in train], y[train])
            columns = np.searchsorted(self.classes_, model.classes_)
            proba[np.ix_(test, columns)] = model.predict_proba(
                [X[case] for case in test]
            )
        self._fit(X, y)
        return proba
