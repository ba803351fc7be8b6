"""Classifiers for collections of series."""

from aeon_ordinal.classification._grade_explanation import GradeExplanation
from aeon_ordinal.classification._hierarchical import HierarchicalClassifier
from aeon_ordinal.classification._ordinal_shapelet import OrdinalShapeletClassifier
from aeon_ordinal.classification._path_explanation import (
    BranchExplanation,
    PathExplanation,
)
from aeon_ordinal.classification._shapelet_tree import ShapeletTreeClassifier
from aeon_ordinal.classification._tree_explanation import TreeExplanation, TreeShapelet

__all__ = [
    "BranchExplanation",
    "GradeExplanation",
    "HierarchicalClassifier",
    "OrdinalShapeletClassifier",
    "PathExplanation",
    "ShapeletTreeClassifier",
    "TreeExplanation",
    "TreeShapelet",
]
