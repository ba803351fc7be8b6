"""Weights, costs, outliers and the scale of a score."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import bumps
from scipy.stats import entropy
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import ShuffleSplit
from sklearn.neighbors import KNeighborsClassifier

from aeon_ordinal import metrics
from aeon_ordinal.classification import (
    HierarchicalClassifier,
    OrdinalShapeletClassifier,
    ShapeletTreeClassifier,
)
from aeon_ordinal.metrics import get_scorer, get_scorer_names
from aeon_ordinal.tabular import (
    OrdinalRidgeClassifier,
    OrdinalStackingClassifier,
    TunedSVM,
)

RNG = np.random.default_rng(0)
Y = np.arange(120) % 4
TABLE, NEW = RNG.normal(size=(2, 120, 10))
for table in TABLE, NEW:
    table[:, 0] = Y + 0.15 * table[:, 0]
WEIGHTS = RNG.integers(0, 4, 120)
FLAT, UNEVEN = np.zeros((20, 1, 12)), np.repeat([0, 1, 2], [10, 6, 4])
LINEAR = [OrdinalRidgeClassifier(), TunedSVM(grid=[0.1, 10])]
DECIDING = [
    OrdinalRidgeClassifier(),
    OrdinalStackingClassifier(),
    OrdinalShapeletClassifier(features=["spans"]),
    ShapeletTreeClassifier(),
]


@pytest.mark.parametrize("model", DECIDING)
def test_a_lopsided_cost_needs_the_order_of_two_words(model):
    X, y = FLAT[:, 0], np.repeat(["low", "high"], [15, 5])
    model, cost = clone(model), [[0, 1], [20, 0]]
    assert set(model.set_params(cost=[[0, 2], [2, 0]]).fit(X, y).predict(X)) == {"low"}
    with pytest.raises(ValueError, match=r"higher grade.*order="):
        model.set_params(cost=cost).predict(X)
    with pytest.raises(ValueError, match=r"higher grade.*order="):
        model.fit(X, y)
    graded = pd.Series(pd.Categorical(y, ["low", "high"], ordered=True))
    assert set(model.fit(X, graded).predict(X)) == {"high"}
    assert set(model.set_params(order=["low", "high"]).fit(X, y).predict(X)) == {"high"}


def test_an_explanation_needs_the_order_of_two_words():
    X, y = bumps()
    model = clone(DECIDING[2]).fit(X, np.where(y > 1, "high", "low"))
    with pytest.raises(ValueError, match="order="):
        model.explain(X)


@pytest.mark.parametrize(
    "pair", [([0, 0], [0, 9]), ([1, 5], [5, 1]), (["none"], ["severe"])]
)
def test_a_metric_does_not_guess_the_steps(pair):
    for metric in metrics.off_by_k_accuracy, metrics.mean_absolute_error:
        with pytest.raises(ValueError, match="order="):
            metric(*pair)
    assert metrics.off_by_k_accuracy(*pair, k=0) <= 0.5


@pytest.mark.parametrize("model", [OrdinalRidgeClassifier(), DummyClassifier()])
def test_a_batch_does_not_move_a_models_grades(model):
    X, scorer = FLAT[:, 0], get_scorer("mae")
    model.fit(X, np.repeat([10, 20, 30], [16, 2, 2]))
    assert scorer(model, X[:1], [30]) == -2
    assert scorer(model, X[:2], [30, 40]) == -2.5
    for stray in 15, 60:
        with pytest.raises(ValueError, match="order"):
            scorer(model, X[:2], [30, stray])


def test_named_probability_columns_are_read_by_name():
    order = ["none", "mild", "severe"]
    proba = pd.DataFrame(np.eye(3), columns=order)
    assert metrics.ranked_probability_score(order, proba, order=order) == 0


@pytest.mark.parametrize(
    "name", [*get_scorer_names(), *get_scorer_names(hierarchical=True)]
)
def test_a_scores_weights_are_repeats(name):
    tree = {0: None, "ill": None, 1: "ill", 2: "ill", 3: "ill"}
    scorer = get_scorer(name, hierarchy=None if name in get_scorer_names() else tree)
    model, cases = KNeighborsClassifier().fit(TABLE, Y), np.arange(120).repeat(WEIGHTS)
    repeated = scorer(model, NEW[cases], Y[cases])
    assert scorer(model, NEW, Y, WEIGHTS) == pytest.approx(repeated)
    assert scorer(model, NEW, Y) != pytest.approx(repeated)


@pytest.mark.parametrize("model", [*LINEAR, TunedSVM("svorim", grid=[1])])
def test_a_fits_weights_are_repeats(model):
    y, cases = np.where(TABLE[:, 1] > 0.5, 3 - Y, Y), np.arange(120).repeat(WEIGHTS)
    weighted = clone(model).fit(TABLE, y, sample_weight=WEIGHTS).predict(NEW)
    assert_array_equal(weighted, model.fit(TABLE[cases], y[cases]).predict(NEW))
    assert (weighted != model.fit(TABLE, y).predict(NEW)).any()


def test_splits_must_test_each_case_once():
    with pytest.raises(ValueError, match="each case once"):
        OrdinalRidgeClassifier(cv=ShuffleSplit(random_state=0)).fit(TABLE, Y)


@pytest.mark.parametrize("model", LINEAR)
@pytest.mark.parametrize("error", [50, -1e9])
def test_an_outlier_blinds_no_head(model, error):
    spoilt = TABLE.copy()
    spoilt[1, 0] += error
    clean = model.fit(TABLE, Y).score(NEW, Y)
    assert model.fit(spoilt, Y).score(NEW, Y) >= clean - 0.05 > 0.8


def test_a_rare_grade_is_no_outlier():
    y = np.repeat([0, 1, 2], [114, 3, 3])
    X = TABLE[:, 1:2] + 30 * y[:, None]
    model = OrdinalRidgeClassifier().fit(X, y)
    assert np.isinf(model.bounds_).all()
    assert model.score(X, y) == 1


@pytest.mark.parametrize("model", [*LINEAR, OrdinalStackingClassifier()])
def test_a_tables_labels_in_another_order_are_refused(model):
    frame, y = pd.DataFrame(TABLE), pd.Series(Y)
    with pytest.raises(ValueError, match=r"y is indexed .* another order"):
        model.fit(frame, y[::-1])
    with pytest.raises(ValueError, match="groups is indexed"):
        model.fit(frame, y, groups=y[::-1])
    for score in type(model).score, get_scorer("mae"):
        with pytest.raises(ValueError, match="another order"):
            score(model.fit(frame, y), frame, y[::-1])


def test_too_many_grades_are_refused_before_any_view_is_fitted(monkeypatch):
    X, y = RNG.normal(size=(600, 12)), np.arange(600) % 200
    monkeypatch.setattr("aeon_ordinal.classification._viewing.fit_view", None)
    for model in OrdinalShapeletClassifier(), OrdinalStackingClassifier():
        with pytest.raises(ValueError, match="200 grades, and the limit is 64"):
            model.fit(X, y)


def test_a_trees_cost_changes_without_a_new_fit():
    tree = ShapeletTreeClassifier(order=range(3), cost="zero_one").fit(FLAT, UNEVEN)
    assert tree.predict(FLAT[:1]) == 0
    tree.set_params(cost="squared")
    assert tree.predict(FLAT[:1]) == tree.explain(FLAT[:1])[0].prediction == 1
    assert tree.tree_["prediction"].tolist() == [1]


@pytest.mark.parametrize(
    "model",
    [
        ShapeletTreeClassifier(),
        HierarchicalClassifier(transformer="passthrough"),
        HierarchicalClassifier(DummyClassifier(), transformer="passthrough"),
    ],
)
def test_class_weights_change_the_priors(model):
    for weights, mass in ("balanced", [1, 1, 1]), ({2: 6}, [10, 6, 24]):
        proba = model.set_params(class_weight=weights).fit(FLAT, UNEVEN).predict_proba
        assert_allclose(proba(FLAT[:1])[0], mass / np.sum(mass), atol=1e-3)


def test_a_node_that_is_no_label_weighs_the_classes_below_it():
    y = np.array(["ok", "ill/a", "ill/a/b"])[UNEVEN]
    model = HierarchicalClassifier(None, "/", "passthrough")
    model.set_params(class_weight={"ill": 2, "ill/a": 5}).fit(FLAT, y)
    assert_allclose(model.predict_proba(FLAT[:1])[0], np.array([30, 8, 10]) / 48, 1e-3)


def test_class_weights_choose_the_trees_split():
    X, y = bumps()
    weights = np.array([1, 1, 1, 20])
    tree = ShapeletTreeClassifier("exact", "entropy", max_length=8, max_depth=1)

    def gain():
        counts = tree.tree_["counts"] * weights
        bits = counts.sum(axis=1) * entropy(counts, base=2, axis=1)
        return (bits[0] - bits[1:].sum()) / counts[0].sum()

    tree.fit(X, y)
    unweighted = gain()
    tree.set_params(class_weight={3: 20}).fit(X, y)
    assert tree.shapelets_[0].score == pytest.approx(gain())
    assert gain() > unweighted
