"""Classifiers for collections of series."""

from aeon_ordinal.classification._ordinal_shapelet import OrdinalShapeletClassifier

__all__ = ["OrdinalShapeletClassifier"]
