"""scikit-learn classifiers that grade a table of features."""

from aeon_ordinal.tabular._ridge import OrdinalRidgeClassifier
from aeon_ordinal.tabular._stacking import OrdinalStackingClassifier
from aeon_ordinal.tabular._svm import make_svm

__all__ = ["OrdinalRidgeClassifier", "OrdinalStackingClassifier", "make_svm"]
