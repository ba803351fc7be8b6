"""Transformers for collections of series."""

from aeon_ordinal.transformations._cd_cover import CDCoverShapeletTransform
from aeon_ordinal.transformations._sax import SAX
from aeon_ordinal.transformations._shapelet import Shapelet

__all__ = ["SAX", "CDCoverShapeletTransform", "Shapelet"]
