"""Time series classification for labels that have an order or form a tree."""

from importlib import import_module
from typing import TYPE_CHECKING

from aeon_ordinal._discovery import all_estimators

if TYPE_CHECKING:
    from aeon_ordinal.labels import LabelTree, OrdinalScale

__version__ = "0.2.0"
__all__ = ["LabelTree", "OrdinalScale", "__version__", "all_estimators"]


def __getattr__(name: str) -> type:
    """Import the labels on first use, as pandas takes long to load."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("aeon_ordinal.labels"), name)
