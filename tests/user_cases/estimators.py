"""Every estimator, behind one way to fit it and read its output."""

import numpy as np
import pytest
from sklearn.base import clone, is_classifier

from aeon_ordinal import all_estimators
from aeon_ordinal.classification import HierarchicalClassifier, ShapeletTreeClassifier
from aeon_ordinal.tabular import (
    OrdinalRidgeClassifier,
    OrdinalStackingClassifier,
    TunedSVM,
)
from aeon_ordinal.transformations import FuzzyRoughSelector, TRepTransformer

TABULAR = [
    FuzzyRoughSelector,
    OrdinalRidgeClassifier,
    OrdinalStackingClassifier,
    TunedSVM,
]
SERIES = [
    cls
    for _, cls in all_estimators(["classifier", "transformer"])
    if cls not in TABULAR
]
SELECTORS = [cls for _, cls in all_estimators() if hasattr(cls, "get_support")]
SUPERVISED = [  # a hierarchy's order is of siblings, and has tests of its own
    cls
    for _, cls in all_estimators()
    if "order" in cls().get_params() and cls is not HierarchicalClassifier
]
CLASSIFIERS = [cls for cls in SUPERVISED if is_classifier(cls())]
PROBABILISTIC = [cls for cls in CLASSIFIERS if hasattr(cls, "predict_proba")]
NOMINAL = [ShapeletTreeClassifier]  # these need to be told that classes are grades


def each(classes):
    return pytest.mark.parametrize("cls", classes, ids=lambda cls: cls.__name__)


def make(cls, **params):
    if cls is TRepTransformer:
        params = {"n_iterations": 1, "output_dims": 8, "hidden_dims": 4} | params
    if cls is TunedSVM:
        params = {"grid": [1, 10]} | params
    if "random_state" in cls().get_params():
        params.setdefault("random_state", 0)
    return clone(cls(**params))


def graded(cls, y, order):
    """The order to pass, so that numbers are grades to a nominal estimator too."""
    if cls in NOMINAL and order is None and not hasattr(y.dtype, "ordered"):
        return sorted(set(y.tolist()), key=float)
    return order


def form(cls, X):
    """The series as the estimator takes them."""
    return X.reshape(len(X), -1) if cls in TABULAR else X


def fit(cls, X, y, **params):
    return make(cls, **params).fit(form(cls, X), y)


def output(model, X):
    """A flat array for each case. Probabilities come lowest grade first."""
    X = form(type(model), X)
    if not is_classifier(model):
        return [case.ravel() for case in model.transform(X)]
    classes = model.classes_.tolist()
    order = getattr(model, "order_", model.classes_).tolist()
    rising = [classes.index(grade) for grade in order if grade in classes]
    if hasattr(model, "predict_proba"):
        return list(model.predict_proba(X)[:, rising])
    return list(1.0 * (model.predict(X)[:, None] == model.classes_[rising]))


def flat(model, X):
    return np.concatenate(output(model, X))
