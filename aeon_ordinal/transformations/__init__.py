"""Transformers for collections of series."""

from aeon_ordinal.transformations._cd_cover import CDCoverShapeletTransform
from aeon_ordinal.transformations._channel_pair_features import ChannelPairFeatures
from aeon_ordinal.transformations._features import BaseFeatures
from aeon_ordinal.transformations._fuzzy_rough import FuzzyRoughSelector
from aeon_ordinal.transformations._fuzzy_rough_channels import FuzzyRoughChannelSelector
from aeon_ordinal.transformations._mixed_channel_features import MixedChannelFeatures
from aeon_ordinal.transformations._sax import SAX
from aeon_ordinal.transformations._shapelet import Shapelet
from aeon_ordinal.transformations._shapelet_features import ShapeletFeatures
from aeon_ordinal.transformations._span_features import SpanFeatures
from aeon_ordinal.transformations._spectrum_features import SpectrumFeatures
from aeon_ordinal.transformations._trep import TRepTransformer
from aeon_ordinal.transformations._value_features import ValueFeatures

__all__ = [
    "SAX",
    "BaseFeatures",
    "CDCoverShapeletTransform",
    "ChannelPairFeatures",
    "FuzzyRoughChannelSelector",
    "FuzzyRoughSelector",
    "MixedChannelFeatures",
    "Shapelet",
    "ShapeletFeatures",
    "SpanFeatures",
    "SpectrumFeatures",
    "TRepTransformer",
    "ValueFeatures",
]
