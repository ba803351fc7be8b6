"""Time series classification for labels that have an order."""

from aeon_ordinal._discovery import all_estimators
from aeon_ordinal.labels import LabelTree, OrdinalScale

__version__ = "0.1.0"
__all__ = ["LabelTree", "OrdinalScale", "__version__", "all_estimators"]
