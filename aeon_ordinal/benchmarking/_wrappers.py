"""Simple ways to make an ordinal peer of an order-blind estimator."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from aeon_ordinal._typing import Labels, SeriesLike


class MedianDecision(ClassifierMixin, BaseEstimator):
    """Predict the median of a classifier's probabilities. Labels must be ranks.

    Parameters
    ----------
    estimator : classifier
        An aeon or scikit-learn classifier with ``predict_proba``.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> MedianDecision(DummyClassifier()).fit([[0]] * 5, [0, 0, 1, 2, 2]).predict([[0]])
    array([1])
    """

    def __init__(self, estimator: BaseEstimator) -> None:
        self.estimator = estimator

    def fit(self, X: SeriesLike, y: Labels) -> Self:
        """Fit the classifier."""
        self.estimator_ = clone(self.estimator).fit(X, y)
        self.classes_ = self.estimator_.classes_
        return self

    def predict_proba(self, X: SeriesLike) -> np.ndarray:
        """Return the classifier's probabilities."""
        return self.estimator_.predict_proba(X)

    def predict(self, X: SeriesLike) -> np.ndarray:
        """Return the lowest rank whose cumulative probability reaches a half."""
        reached = self.predict_proba(X).cumsum(axis=1).round(12) >= 0.5
        return self.classes_[reached.argmax(axis=1)]


class RoundedRegressor(ClassifierMixin, BaseEstimator):
    """Regress on the labels, which must be ranks, and predict the nearest one.

    Parameters
    ----------
    estimator : regressor
        An aeon or scikit-learn regressor.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> model = RoundedRegressor(LinearRegression()).fit([[0], [1], [2]], [0, 1, 2])
    >>> model.predict([[0.8], [9]])
    array([1, 2])
    """

    def __init__(self, estimator: BaseEstimator) -> None:
        self.estimator = estimator

    def fit(self, X: SeriesLike, y: Labels) -> Self:
        """Fit the regressor."""
        self.classes_ = np.unique(y)
        self.estimator_ = clone(self.estimator).fit(X, np.asarray(y, dtype=float))
        return self

    def predict(self, X: SeriesLike) -> np.ndarray:
        """Return the rank nearest to the regressor's output."""
        gaps = np.abs(self.estimator_.predict(X)[:, None] - self.classes_)
        return self.classes_[gaps.argmin(axis=1)]
