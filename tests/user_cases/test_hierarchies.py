import numpy as np
import pandas as pd
import pytest
from estimators import each, fit, make
from numpy.testing import assert_allclose, assert_array_equal
from oracles import bumps

from aeon_ordinal import all_estimators
from aeon_ordinal.classification import HierarchicalClassifier
from aeon_ordinal.metrics import hierarchical_f_measure, tree_induced_error

TAKE_A_TREE = [cls for _, cls in all_estimators() if "hierarchy" in cls().get_params()]
X, Y = bumps(48)
NEW = bumps(48, seed=1)[0]


def trained(labels, hierarchy="/"):
    y = np.array(labels)[Y]
    return fit(HierarchicalClassifier, X, y, hierarchy=hierarchy), y


def test_a_shallow_leaf_gets_its_own_mass():
    model, y = trained(["ok", "ok", "ill/mild", "ill/severe"])
    proba = model.predict_proba(NEW)
    assert model.classes_.tolist() == ["ill/mild", "ill/severe", "ok"]
    assert_allclose(proba.sum(axis=1), 1)
    assert proba[y == "ok", 2].mean() > 0.9


def test_an_inner_node_is_a_class_and_gets_predicted():
    model, y = trained(["A", "A", "A/B", "A/C"])
    assert_array_equal(model.predict(NEW), y)
    assert_allclose(model.predict_node_proba(NEW, "A"), 1)


def test_one_name_under_two_parents_is_two_classes():
    model, y = trained(["pump/mild", "pump/mild", "valve/mild", "valve/mild"])
    assert model.classes_.tolist() == ["pump/mild", "valve/mild"]
    assert_array_equal(model.predict(NEW), y)
    assert hierarchical_f_measure(["pump/mild"], ["valve/mild"], hierarchy="/") == 0


BAD_TREES = pytest.mark.parametrize(
    ("hierarchy", "message"),
    [
        ({"a": None, "b": "c", "c": "c"}, "cycle: 'c'"),
        ({"a": "b", "b": "c", "c": "b"}, "cycle: 'b'"),
        ({"a": None, "c": None, "b": ["a", "c"]}, "'b' must have one parent"),
        (pd.Series([None, None, "a", "c"], [*"acbb"]), "'b' has two parents"),
        ({"a": None, "c": "a"}, r"\['b'\] are not in the hierarchy"),
    ],
)


@each(TAKE_A_TREE)
@BAD_TREES
def test_an_estimator_names_the_faulty_node(cls, hierarchy, message):
    with pytest.raises(ValueError, match=message):
        fit(cls, X, np.array([*"abab"])[Y], hierarchy=hierarchy)


@BAD_TREES
def test_a_metric_names_the_faulty_node(hierarchy, message):
    with pytest.raises(ValueError, match=message):
        tree_induced_error(["a"], ["b"], hierarchy=hierarchy)


def test_only_children_and_empty_nodes_change_nothing():
    expected = trained(["a/1", "a/2", "b", "c"])[0].predict_proba(NEW)
    links = {"top": None, "a": "top", "chain": "top", "empty": "a", "unused": None}
    model = trained([1, 2, 3, 4], links | {4: "top", 3: "chain", 2: "a", 1: "a"})[0]
    assert_array_equal(model.predict_proba(NEW), expected)
    mass = model.predict_node_proba(NEW, ["top", "empty", "unused"])
    assert_allclose(mass, [[1, 0, 0]] * len(NEW))


@pytest.mark.parametrize("form", [list, pd.Categorical, pd.Series, pd.DataFrame])
def test_labels_come_in_any_container(form):
    expected, y = trained(["a", "a/b", "a/c", "d"])
    model = fit(HierarchicalClassifier, X, form(y.tolist()), hierarchy="/")
    assert_array_equal(model.predict_proba(NEW), expected.predict_proba(NEW))
    assert model.score(X, form(y.tolist())) == 1


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (np.where(np.arange(48) == 5, np.nan, Y), "case 5 is missing"),
        (pd.Series(["2", *Y[1:]]), "mix numbers and text"),
        (Y * 0, "one class"),
        (Y[1:], "48 cases.*47 labels"),
        (X[:, 0, 0], "continuous"),
    ],
)
def test_bad_labels_are_named(y, message):
    with pytest.raises(ValueError, match=message):
        fit(HierarchicalClassifier, X, y)


@pytest.mark.parametrize("counts", [(20, 1, 20), (1, 1), (1, 1, 1), (2,) * 10])
def test_tiny_classes_give_a_usable_model(counts):
    codes = np.repeat(range(len(counts)), counts)
    series = bumps(len(codes))[0] + codes[:, None, None] * np.linspace(0, 9, 40)
    y = np.array([f"{code // 2}/{code}" for code in codes])
    model = make(HierarchicalClassifier, hierarchy="/")
    for proba in (
        model.fit_predict_proba(series, y, cv_size=2),
        model.predict_proba(series),
    ):
        assert (proba >= 0).all()
        assert_allclose(proba.sum(axis=1), 1)
    assert model.score(series, y) >= 0.6


@pytest.mark.parametrize("case", [np.zeros((1, 30)), X[0]], ids=["flat", "identical"])
def test_cases_that_say_nothing_give_the_priors(case):
    same, y = np.array([case] * 20), np.repeat(["a", "b/c", "b/d"], [10, 6, 4])
    model = fit(HierarchicalClassifier, same, y, hierarchy="/")
    assert_allclose(model.predict_proba(same), [[0.5, 0.3, 0.2]] * 20, atol=0.01)


def test_the_level_of_flat_series_is_learned():
    levels = Y + np.random.default_rng(0).uniform(0, 0.3, (2, 48))
    train, test = levels[:, :, None, None].repeat(25, axis=3)
    assert_array_equal(fit(HierarchicalClassifier, train, Y).predict(test), Y)
