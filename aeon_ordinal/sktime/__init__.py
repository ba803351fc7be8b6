"""The collection transformers and classifiers, as sktime objects.

Each has the name, parameters and fitted attributes of the aeon estimator behind it.
They need the ``sktime`` extra.
"""

from aeon_ordinal import classification, transformations
from aeon_ordinal._extras import import_extra

import_extra("sktime")

from aeon_ordinal.sktime._adapters import adapt  # noqa: E402

CDCoverShapeletTransform = adapt(transformations.CDCoverShapeletTransform)
ChannelPairFeatures = adapt(transformations.ChannelPairFeatures)
FuzzyRoughChannelSelector = adapt(transformations.FuzzyRoughChannelSelector)
FuzzyRoughSelector = adapt(transformations.FuzzyRoughSelector)
HierarchicalClassifier = adapt(classification.HierarchicalClassifier)
MixedChannelFeatures = adapt(transformations.MixedChannelFeatures)
OrdinalShapeletClassifier = adapt(classification.OrdinalShapeletClassifier)
SAX = adapt(transformations.SAX)
ShapeletFeatures = adapt(transformations.ShapeletFeatures)
ShapeletTreeClassifier = adapt(classification.ShapeletTreeClassifier)
SpanFeatures = adapt(transformations.SpanFeatures)
SpectrumFeatures = adapt(transformations.SpectrumFeatures)
TRepTransformer = adapt(transformations.TRepTransformer)
ValueFeatures = adapt(transformations.ValueFeatures)

__all__ = [
    "SAX",
    "CDCoverShapeletTransform",
    "ChannelPairFeatures",
    "FuzzyRoughChannelSelector",
    "FuzzyRoughSelector",
    "HierarchicalClassifier",
    "MixedChannelFeatures",
    "OrdinalShapeletClassifier",
    "ShapeletFeatures",
    "ShapeletTreeClassifier",
    "SpanFeatures",
    "SpectrumFeatures",
    "TRepTransformer",
    "ValueFeatures",
]
