"""The structure of labels."""

from aeon_ordinal.labels._scale import OrdinalScale
from aeon_ordinal.labels._tree import LabelTree

__all__ = ["LabelTree", "OrdinalScale"]
