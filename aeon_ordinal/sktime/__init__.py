"""The collection transformers and classifiers, as sktime objects.

Each has the name, parameters and fitted attributes of the aeon estimator behind it.
They need the ``sktime`` extra.
"""

from aeon_ordinal import classification, transformations
from aeon_ordinal._extras import import_extra

import_extra("sktime")

from aeon_ordinal.sktime._adapters import adapt  # noqa: E402

CDCoverShapeletTransform = adapt(transformations.CDCoverShapeletTransform)
FuzzyRoughChannelSelector = adapt(transformations.FuzzyRoughChannelSelector)
FuzzyRoughSelector = adapt(transformations.FuzzyRoughSelector)
HierarchicalClassifier = adapt(classification.HierarchicalClassifier)
OrdinalShapeletClassifier = adapt(classification.OrdinalShapeletClassifier)
SAX = adapt(transformations.SAX)
ShapeletFeatures = adapt(transformations.ShapeletFeatures)
ShapeletTreeClassifier = adapt(classification.ShapeletTreeClassifier)
SpanFeatures = adapt(transformations.SpanFeatures)
TRepTransformer = adapt(transformations.TRepTransformer)

__all__ = [
    "SAX",
    "CDCoverShapeletTransform",
    "FuzzyRoughChannelSelector",
    "FuzzyRoughSelector",
    "HierarchicalClassifier",
    "OrdinalShapeletClassifier",
    "ShapeletFeatures",
    "ShapeletTreeClassifier",
    "SpanFeatures",
    "TRepTransformer",
]
