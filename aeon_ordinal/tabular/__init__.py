"""scikit-learn classifiers that grade a table of features."""

from aeon_ordinal.tabular._ridge import OrdinalRidgeClassifier
from aeon_ordinal.tabular._stacking import OrdinalStackingClassifier
from aeon_ordinal.tabular._svm import TunedSVM, make_svm

__all__ = [
    "OrdinalRidgeClassifier",
    "OrdinalStackingClassifier",
    "TunedSVM",
    "make_svm",
]
