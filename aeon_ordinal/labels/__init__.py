"""The structure of labels."""

from aeon_ordinal.labels._scale import OrdinalScale

__all__ = ["OrdinalScale"]
