"""aeon's and scikit-learn's composites work with our scorers and words as grades."""

import numpy as np
import pandas as pd
import pytest
from aeon.classification import DummyClassifier
from aeon.classification.compose import ClassifierChannelEnsemble, ClassifierEnsemble
from aeon.pipeline import make_pipeline as aeon_pipeline
from aeon.transformations.collection import Normalizer
from aeon.transformations.collection.interval_based import QUANTTransformer
from oracles import bumps
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from aeon_ordinal.classification import (
    OrdinalShapeletClassifier,
    ShapeletTreeClassifier,
)
from aeon_ordinal.metrics import get_scorer
from aeon_ordinal.tabular import OrdinalRidgeClassifier, OrdinalStackingClassifier
from aeon_ordinal.transformations import (
    CDCoverShapeletTransform,
    ShapeletFeatures,
    SpanFeatures,
)

GRADES = ["none", "mild", "moderate", "severe"]
X, RANKS = bumps(n_channels=2)
WORDS = np.array(GRADES)[RANKS]
TRAIN, TEST = np.split(np.argsort(np.random.default_rng(0).random(len(X))), [24])
BLEND = OrdinalShapeletClassifier(GRADES, features=["spans"], random_state=0)
TREE = ShapeletTreeClassifier(order=GRADES)
SHAPELETS = CDCoverShapeletTransform(order=GRADES)
HEAD = OrdinalRidgeClassifier(GRADES)
STACK = OrdinalStackingClassifier(GRADES, random_state=0)
COMPOSITES = {
    "aeon pipeline": aeon_pipeline(Normalizer(), BLEND),
    "aeon pipeline, any head": aeon_pipeline(SHAPELETS, LogisticRegression()),
    "ensemble": ClassifierEnsemble([BLEND, TREE, DummyClassifier()], random_state=0),
    "channel ensemble": ClassifierChannelEnsemble([TREE, BLEND], [[0], [1]]),
    "pipeline": make_pipeline(SHAPELETS, HEAD),
    "spans, stacked": make_pipeline(SpanFeatures(), STACK),
    "QUANT, stacked": make_pipeline(QUANTTransformer(), STACK),
    "shapelets, stacked": aeon_pipeline(ShapeletFeatures(order=GRADES), STACK),
    "calibration": CalibratedClassifierCV(BLEND, cv=2),
    "search": GridSearchCV(
        aeon_pipeline(SHAPELETS, HEAD),
        {"classifier__cost": ["absolute", "squared"]},
        scoring=get_scorer("mae"),
        cv=2,
        error_score="raise",
    ),
}


def mae_in_one_fold(model, cases, y):
    """Return the scorer's error, and the same counted by hand."""
    result = cross_validate(
        model,
        cases,
        y,
        scoring={name: get_scorer(name) for name in ("mae", "rps")},
        cv=[(TRAIN, TEST)],
        return_estimator=True,
        error_score="raise",
    )
    assert result["test_rps"][0] < 0
    predicted = result["estimator"][0].predict([cases[case] for case in TEST])
    ranks = [GRADES.index(grade) for grade in predicted]
    return -result["test_mae"][0], abs(ranks - RANKS[TEST]).mean()


@pytest.mark.parametrize("name", COMPOSITES)
def test_a_composite_is_scored_on_the_order_of_its_parts(name):
    found, wanted = mae_in_one_fold(COMPOSITES[name], X, WORDS)
    assert found == pytest.approx(wanted)
    assert found < 1


def test_a_pipeline_takes_unequal_lengths_and_a_categoricals_order():
    cases = [case[:, : 36 + number % 5] for number, case in enumerate(X)]
    y = pd.Series(pd.Categorical(WORDS, GRADES, ordered=True))
    model = make_pipeline(CDCoverShapeletTransform(), OrdinalRidgeClassifier())
    assert mae_in_one_fold(model, cases, y) == pytest.approx(
        mae_in_one_fold(COMPOSITES["pipeline"], cases, WORDS)
    )


def test_an_absent_grade_keeps_its_place_in_a_mixed_ensemble():
    ends = np.isin(RANKS, [0, 3])
    members = [clone(TREE).set_params(order=range(4)), DummyClassifier()]
    model = ClassifierEnsemble(members).fit(X[ends], RANKS[ends])
    assert get_scorer("mae")(model, X[ends], 3 - RANKS[ends]) == -3


def test_another_librarys_order_is_not_taken_for_grades():
    model = make_pipeline(PolynomialFeatures(1, order="F"), LogisticRegression())
    table = np.eye(4)[RANKS]
    assert get_scorer("mae")(model.fit(table, RANKS), table, 3 - RANKS) == -2
