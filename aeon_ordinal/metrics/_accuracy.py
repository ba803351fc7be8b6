"""The accuracy that the classifiers' ``score`` gives."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_consistent_length

from aeon_ordinal._frames import check_case_order
from aeon_ordinal._table import check_weights
from aeon_ordinal._typing import Labels, TableLike
from aeon_ordinal.labels._targets import check_same_kind


def score_accuracy(
    model: BaseEstimator, X: TableLike, y: Labels, weights: ArrayLike | None = None
) -> float:
    """Accuracy, for labels that scikit-learn would call continuous or unknown too."""
    check_case_order(X, y)
    check_case_order(X, weights, "sample_weight")
    predicted, labels = model.predict(X), np.ravel(y)
    check_consistent_length(predicted, labels)
    # A model that backs off may predict words among numbered classes.
    check_same_kind(labels[0], model.classes_[0])
    weights = check_weights(weights, len(labels))
    return float(np.average(predicted == labels, weights=weights))
