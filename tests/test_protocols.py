"""scikit-learn's metadata routing, pandas output and frozen estimators."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import bumps
from sklearn import config_context
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_validate
from sklearn.pipeline import make_pipeline

from aeon_ordinal import all_estimators
from aeon_ordinal.classification import (
    HierarchicalClassifier,
    OrdinalShapeletClassifier,
    ShapeletTreeClassifier,
)
from aeon_ordinal.datasets import with_metadata
from aeon_ordinal.metrics import get_scorer, mean_absolute_error
from aeon_ordinal.tabular import (
    OrdinalRidgeClassifier,
    OrdinalStackingClassifier,
    TunedSVM,
)
from aeon_ordinal.transformations import (
    CDCoverShapeletTransform,
    FuzzyRoughChannelSelector,
    FuzzyRoughSelector,
    ShapeletFeatures,
    SpanFeatures,
    TRepTransformer,
    ValueFeatures,
)

X, Y = bumps(n_channels=2)
GROUPS, WEIGHTS = np.arange(32) // 4, np.arange(32) % 3 + 1.0
IDS = [f"case{n}" for n in range(32)]
LONG = pd.concat([pd.DataFrame(case.T, columns=["a", "b"]) for case in X], keys=IDS)
SMALL = {"n_iterations": 1, "output_dims": 8, "hidden_dims": 4, "random_state": 0}
MODELS = [
    OrdinalShapeletClassifier(random_state=0),
    ShapeletTreeClassifier(random_state=0, max_depth=2),
    HierarchicalClassifier(
        transformer=SpanFeatures(), selector=SelectKBest(k=5), random_state=0
    ),
    make_pipeline(FuzzyRoughChannelSelector(), ValueFeatures(), TunedSVM(grid=[1])),
    make_pipeline(ValueFeatures(), FuzzyRoughSelector(), OrdinalRidgeClassifier()),
]


def test_every_estimator_answers_a_router():
    for _, cls in all_estimators():
        assert not cls().get_metadata_routing().consumes("fit", ["groups"])


@pytest.mark.parametrize("model", MODELS)
def test_routing_and_pandas_output_change_no_score(model):
    args = {"cv": GroupKFold(2), "error_score": "raise"}
    args["scoring"] = {"mae": get_scorer("mae"), "own": lambda m, X, y: m.score(X, y)}
    plain = cross_validate(model, X, Y, groups=GROUPS, **args)
    with config_context(enable_metadata_routing=True, transform_output="pandas"):
        routed = cross_validate(model, X, Y, params={"groups": GROUPS}, **args)
    for key in "test_mae", "test_own":
        assert_allclose(routed[key], plain[key])


@pytest.mark.parametrize(
    "head",
    [OrdinalRidgeClassifier(), OrdinalStackingClassifier(random_state=0), TunedSVM()],
)
def test_groups_and_weights_are_routed_through_a_pipeline(head):
    train, test = next(GroupKFold(2).split(X, Y, GROUPS))
    table = ValueFeatures().fit(X[train]).transform(X)
    head.fit(table[train], Y[train], GROUPS[train], WEIGHTS[train])
    predicted = head.predict(table[test])
    with config_context(enable_metadata_routing=True):
        head.set_fit_request(groups=True, sample_weight=True)
        result = cross_validate(
            make_pipeline(ValueFeatures(), head),
            X,
            Y,
            cv=GroupKFold(2),
            scoring=get_scorer("mae").set_score_request(sample_weight=True),
            params={"groups": GROUPS, "sample_weight": WEIGHTS},
            error_score="raise",
        )
    error = mean_absolute_error(Y[test], predicted, sample_weight=WEIGHTS[test])
    assert result["test_score"][0] == pytest.approx(-error)


def test_a_search_without_routing_weighs_its_scores():
    scoring = {name: get_scorer(name) for name in ("mae", "rps")}
    table, (train, test) = X[:, 0], next(KFold(2).split(X))
    model = OrdinalRidgeClassifier()
    search = GridSearchCV(model, {}, scoring=scoring, refit=False, cv=[(train, test)])
    found = search.fit(table, Y, sample_weight=WEIGHTS).cv_results_["mean_test_rps"]
    model.fit(table[train], Y[train], sample_weight=WEIGHTS[train])
    assert_allclose(found, scoring["rps"](model, table[test], Y[test], WEIGHTS[test]))


@pytest.mark.parametrize(
    "step",
    [
        CDCoverShapeletTransform(5),
        ShapeletFeatures(random_state=0),
        SpanFeatures(),
        TRepTransformer(**SMALL),
        TRepTransformer(**SMALL, pooling="windows"),
    ],
)
def test_a_pipeline_gives_a_frame_with_a_row_for_each_case(step):
    table = step.fit_transform(X, Y)
    pipeline = make_pipeline(step).set_output(transform="pandas")
    for series, index in (X, range(32)), (LONG, IDS):
        for frame in pipeline.fit_transform(series, Y), pipeline.transform(series):
            assert_allclose(frame, table)
            assert_array_equal(frame.index, index)
            assert_array_equal(frame.columns, pipeline.get_feature_names_out())


def test_series_stay_series_under_pandas_output():
    steps = FuzzyRoughChannelSelector(), TRepTransformer(**SMALL, pooling="steps")
    pipeline = make_pipeline(*steps).set_output(transform="pandas")
    assert pipeline.fit_transform(X, Y).shape == (32, 8, 40)


@pytest.mark.parametrize("view", [TRepTransformer(**SMALL), ShapeletFeatures()])
def test_a_frozen_view_is_used_as_it_is(view, monkeypatch):
    frozen = FrozenEstimator(view.fit(X[:12], Y[:12]))
    selector = FrozenEstimator(SelectKBest(k=3).fit(view.transform(X), Y))
    for cls in type(view), SelectKBest:
        monkeypatch.setattr(cls, "fit", None)
    monkeypatch.setattr(HierarchicalClassifier, "clone", None)  # no nested folds
    HierarchicalClassifier(transformer=frozen, selector=selector).fit(X, Y).predict(X)
    model = OrdinalShapeletClassifier(features=(), views=[frozen], random_state=0)
    assert model.fit(X, Y).views_ == [frozen]
    assert len(model.explain(X[:2])) == 2
    assert model.rank_shapelets().empty == isinstance(view, TRepTransformer)


def test_a_frozen_view_is_not_given_its_channels_in_another_order():
    named = with_metadata(np.tile(X[:, :1], (2, 1)), ["heat", "load"])
    frozen = FrozenEstimator(SpanFeatures().fit(named))
    for model in (
        OrdinalShapeletClassifier(features=(), views=[frozen]),
        HierarchicalClassifier(transformer=frozen),
    ):
        model.fit(named, Y)
        with pytest.raises(ValueError, match=r"channels=\['heat', 'load'\]"):
            model.fit(named[:, ::-1], Y)
