import pytest
from aeon.classification import BaseClassifier
from aeon.testing.estimator_checking import parametrize_with_checks
from sklearn.utils import estimator_checks

from aeon_ordinal import all_estimators
from aeon_ordinal.tabular import (
    OrdinalRidgeClassifier,
    OrdinalStackingClassifier,
    TunedSVM,
)
from aeon_ordinal.transformations import SAX


@parametrize_with_checks(all_estimators(include_sklearn=False, return_names=False))
def test_aeon_checks(check):
    check()


def cannot_apply(estimator):
    reasons = {"check_classifiers_classes": "three bare words have no order"}
    if "random_state" in estimator.get_params():
        reasons["check_sample_weight_equivalence_on_dense_data"] = "trees are random"
    return reasons


@estimator_checks.parametrize_with_checks(
    [
        OrdinalRidgeClassifier(cost="zero_one"),
        OrdinalStackingClassifier(cost="zero_one"),
        TunedSVM(grid=[1, 10]),
    ],
    expected_failed_checks=cannot_apply,
    xfail_strict=True,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_all_estimators_takes_aeons_filters():
    def names(**filters):
        return [name for name, _ in all_estimators(**filters)]

    transformers = [
        "CDCoverShapeletTransform",
        "ChannelPairFeatures",
        "FuzzyRoughChannelSelector",
        "FuzzyRoughSelector",
        "MixedChannelFeatures",
        "SAX",
        "ShapeletFeatures",
        "SpanFeatures",
        "SpectrumFeatures",
        "TRepTransformer",
        "ValueFeatures",
    ]
    assert names(type_filter="transformer") == transformers
    others = [BaseClassifier, "forecaster", "anomaly-detector"]
    assert names(exclude_types=others, include_sklearn=False) == transformers
    assert ("OrdinalRidgeClassifier", OrdinalRidgeClassifier) in all_estimators()
    assert all_estimators(tag_filter={"algorithm_type": "dictionary"}) == [("SAX", SAX)]
    assert "SAX" not in names(exclude_tags={"algorithm_type": "dictionary"})
    with pytest.raises(ValueError, match="type_filter"):
        all_estimators("grader")
    assert "SAX" in names(tag_filter={"X_inner_type": ["numpy3D", "numpy2D"]})
    for tags in {"colour": "red"}, {"algorithm_type": "magic"}:
        with pytest.raises(ValueError, match="exclude_tags"):
            all_estimators(exclude_tags=tags)
