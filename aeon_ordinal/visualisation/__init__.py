"""Pictures of shapelets, trees, explanations and errors, and trees as text."""

from aeon_ordinal.visualisation._confusion import plot_confusion_matrix
from aeon_ordinal.visualisation._distances import plot_distances
from aeon_ordinal.visualisation._embedding import plot_embedding
from aeon_ordinal.visualisation._explanation import plot_explanation
from aeon_ordinal.visualisation._hierarchy import plot_hierarchy
from aeon_ordinal.visualisation._rules import export_text
from aeon_ordinal.visualisation._sax import plot_sax
from aeon_ordinal.visualisation._selection import plot_selection
from aeon_ordinal.visualisation._shapelets import plot_shapelets
from aeon_ordinal.visualisation._timeline import plot_timeline
from aeon_ordinal.visualisation._tree import plot_tree

__all__ = [
    "export_text",
    "plot_confusion_matrix",
    "plot_distances",
    "plot_embedding",
    "plot_explanation",
    "plot_hierarchy",
    "plot_sax",
    "plot_selection",
    "plot_shapelets",
    "plot_timeline",
    "plot_tree",
]
