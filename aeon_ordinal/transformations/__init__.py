"""Transformers for collections of series."""

from aeon_ordinal.transformations._cd_cover import CDCoverShapeletTransform
from aeon_ordinal.transformations._features import BaseFeatures
from aeon_ordinal.transformations._fuzzy_rough import FuzzyRoughSelector
from aeon_ordinal.transformations._fuzzy_rough_channels import FuzzyRoughChannelSelector
from aeon_ordinal.transformations._sax import SAX
from aeon_ordinal.transformations._shapelet import Shapelet
from aeon_ordinal.transformations._shapelet_features import ShapeletFeatures
from aeon_ordinal.transformations._span_features import SpanFeatures
from aeon_ordinal.transformations._trep import TRepTransformer

__all__ = [
    "SAX",
    "BaseFeatures",
    "CDCoverShapeletTransform",
    "FuzzyRoughChannelSelector",
    "FuzzyRoughSelector",
    "Shapelet",
    "ShapeletFeatures",
    "SpanFeatures",
    "TRepTransformer",
]
