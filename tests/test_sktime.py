import pickle

import numpy as np
import pandas as pd
import pytest
from estimators import SERIES, each, fit, make
from numpy.testing import assert_array_equal
from oracles import bumps
from sklearn.base import is_classifier
from sklearn.metrics import make_scorer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sktime.classification.model_selection import TSCGridSearchCV
from sktime.datatypes import convert_to
from sktime.utils.estimator_checks import check_estimator

from aeon_ordinal import all_estimators
from aeon_ordinal import sktime as ours
from aeon_ordinal.metrics import mean_absolute_error
from aeon_ordinal.tabular import OrdinalRidgeClassifier

GRADES = ["none", "mild", "moderate", "severe"]
X, RANKS = bumps(n_channels=2)
WORDS = np.array(GRADES)[RANKS]
IDS = [f"r{i}" for i in range(len(X))]
FRAME = pd.concat([pd.DataFrame(case.T) for case in X], keys=IDS, names=["id", "t"])


def test_every_collection_estimator_is_offered():
    wanted = all_estimators(["classifier", "transformer"])
    assert sorted(ours.__all__) == [name for name, _ in wanted]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ours.__all__)
def test_sktime_checks(name):
    results = check_estimator(getattr(ours, name), verbose=False)
    assert len(results) > 20
    assert {check: fault for check, fault in results.items() if fault != "PASSED"} == {}


@each(SERIES)
@pytest.mark.parametrize("kind", ["numpy3D", "pd-multiindex", "df-list", "nested_univ"])
def test_each_container_gives_aeons_result(cls, kind):
    data = FRAME if kind == "pd-multiindex" else convert_to(X, kind)
    model = getattr(ours, cls.__name__)(**make(cls).get_params()).fit(data, RANKS)
    model, native = pickle.loads(pickle.dumps(model)), fit(cls, X, RANKS)
    if is_classifier(native):
        assert_array_equal(model.predict_proba(data), native.predict_proba(X))
        return
    found, wanted = model.transform(data), native.transform(X)
    if kind == "pd-multiindex":
        assert found.index.unique(0).tolist() == IDS
    if wanted.ndim == 3:
        found = (
            found.to_numpy().reshape(len(X), 40, -1).mT
            if data is FRAME
            else convert_to(found, "numpy3D")
        )
    assert_array_equal(found, wanted)


def test_a_categorical_keeps_its_order_and_the_model_explains():
    y = pd.Series(pd.Categorical(WORDS, GRADES, ordered=True))
    model = ours.OrdinalShapeletClassifier(random_state=0).fit(FRAME, y)
    assert model.order_.tolist() == GRADES
    why = model.explain(convert_to(X, "df-list"))
    assert [each.prediction for each in why] == model.predict(FRAME).tolist()
    assert len(model.rank_shapelets())


def test_pipelines_and_tuning_take_words():
    shapelets = ours.CDCoverShapeletTransform(
        10, "pearson", "random", 300, normalise=False, random_state=0, order=GRADES
    )
    head = OrdinalRidgeClassifier(GRADES)
    tree = ours.FuzzyRoughChannelSelector() * ours.ShapeletTreeClassifier(order=GRADES)
    for pipeline in (
        tree,
        shapelets * head,
        shapelets * ours.FuzzyRoughSelector() * make_pipeline(head),
    ):
        assert pipeline.fit(FRAME, WORDS).score(FRAME, WORDS) > 0.6
    grid = {"classifier__max_depth": [1, 3]}
    mae = make_scorer(mean_absolute_error, greater_is_better=False, order=GRADES)
    search = TSCGridSearchCV(tree, grid, mae, cv=KFold(2)).fit(X, WORDS)
    assert search.best_params_ == {"classifier__max_depth": 3}


def test_an_adapter_can_be_anothers_parameter():
    model = ours.OrdinalShapeletClassifier(features=(), views=[ours.SAX(4)])
    assert model.fit(X, RANKS).weights_.index[0] == ("SAX", "Ridge")
