"""Siblings that are grades, and the explanations of a path."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.naive_bayes import GaussianNB

from aeon_ordinal.classification import (
    BranchExplanation,
    GradeExplanation,
    HierarchicalClassifier,
)
from aeon_ordinal.datasets import with_metadata
from aeon_ordinal.visualisation import plot_explanation

GRADES = ["slight", "mild", "bad", "severe", "dire"]
CHANNELS = ["heat", "flow", "hum", "idle"]


def faults(n_cases, seed, noise=1.0):
    """A fault raises heat, a valve's lowers flow, and hum rises with the grade."""
    rng = np.random.default_rng(seed)
    part, rank = rng.integers(3, size=n_cases), rng.integers(5, size=n_cases)
    levels = np.c_[6 * (part > 0), -6 * (part == 2), rank * (part > 0), 0 * part]
    labels = [
        "ok" if p == 0 else f"fault/{['pump', 'valve'][p - 1]}/{GRADES[r]}"
        for p, r in zip(part, rank, strict=True)
    ]
    return levels + rng.normal(0, noise, levels.shape), np.array(labels)


def on_table(estimator=None, **params):
    params = {"hierarchy": "/", "random_state": 0} | params
    return HierarchicalClassifier(estimator, transformer="passthrough", **params)


def rank(labels):
    return np.array([GRADES.index(p.split("/")[2]) if "/" in p else 0 for p in labels])


def test_the_order_of_siblings_lowers_the_error_in_grades():
    new, truth = faults(1500, 9)
    errors = [
        [
            np.abs(
                rank(model.fit(*faults(120, seed)).predict(new)) - rank(truth)
            ).mean()
            for model in (on_table(), on_table(order=GRADES))
        ]
        for seed in range(3)
    ]
    without, ordered = np.mean(errors, axis=0)
    assert ordered < 0.9 * without


@pytest.mark.parametrize("estimator", [None, GaussianNB()])
def test_the_default_decision_is_the_median_grade_of_the_likeliest_parent(estimator):
    X, y = faults(300, 0, noise=2.5)
    model = on_table(estimator, order=GRADES).fit(X, y)
    proba = pd.DataFrame(model.predict_proba(X), columns=model.classes_)
    assert_allclose(proba.sum(axis=1), 1)
    kinds = [["ok"], *([f"fault/{p}/{g}" for g in GRADES] for p in ("pump", "valve"))]
    expected = []
    for _, row in proba.iterrows():
        running = row[max(kinds, key=lambda kind: row[kind].sum())].cumsum()
        expected.append((running >= running.iloc[-1] / 2).idxmax())
    assert_array_equal(model.predict(X), expected)
    assert_array_equal(
        model.set_params(cost="zero_one").predict(X), proba.idxmax(axis=1)
    )


def test_whole_names_in_a_dict_give_the_same_order_as_last_steps():
    X, y = faults(100, 0)
    short = on_table(order=GRADES).fit(X, y)
    nodes = short.hierarchy_.nodes.tolist()
    pumps, valves = ([f"fault/{p}/{g}" for g in GRADES] for p in ("pump", "valve"))
    assert [node for node in nodes if node in pumps] == pumps
    links = on_table().fit(X, y).hierarchy_.to_dict()
    whole = on_table(hierarchy=links, order=[pumps, valves]).fit(X, y)
    assert_array_equal(whole.predict_proba(X), short.predict_proba(X))


def test_grades_may_be_absent_rare_or_unknown():
    X, y = faults(150, 0, noise=0.2)
    y[y == "fault/pump/bad"] = "fault/pump"
    keep = ~np.char.startswith(y, "fault/valve") | (y == "fault/valve/mild")
    keep[np.argmax(y == "fault/valve/dire")] = True
    model = on_table(order=GRADES)
    assert np.mean(model.fit_predict(X[keep], y[keep], cv_size=3) == y[keep]) > 0.8
    paths = {why.prediction: why for why in model.explain(X[keep])}
    graded = ["a grade of fault/pump", "fault/pump/dire"]
    for label, steps in ("fault/pump", ["fault/pump"]), ("fault/pump/dire", graded):
        taken = [branch.prediction for branch in paths[label].branches]
        assert taken == ["fault", "fault/pump", *steps]
    assert paths["fault/pump/dire"].branches[2].rival == "fault/pump"


@pytest.mark.parametrize(
    ("order", "message"),
    [
        (["slight", "mild", "bad", "sevre", "dire"], "leaves out .*pump/severe"),
        (["low", "high"], "no two of"),
        ([GRADES, GRADES[::-1]], "two orders"),
        ("mild", "a list of siblings"),
        ({*GRADES}, "a list of siblings"),
        ([GRADES, "mild"], "a list of siblings"),
    ],
)
def test_a_bad_order_is_named(order, message):
    with pytest.raises(ValueError, match=message):
        on_table(order=order).fit(*faults(100, 0))


@pytest.mark.parametrize("selector", [None, SelectKBest(k=100)])
def test_each_branch_names_the_channel_that_decides_it(selector):
    levels, y = faults(200, 0, noise=0.2)
    series = levels[..., None] + np.random.default_rng(0).normal(0, 0.3, (200, 4, 16))
    X, features = with_metadata(series, CHANNELS), ["values", "spans"]
    model = HierarchicalClassifier(
        hierarchy="/",
        selector=selector,
        order=GRADES,
        features=features,
        random_state=0,
    ).fit(X, y)
    if selector is not None:  # it may drop a channel, but never credits an idle one
        assert model.channel_importances_["idle"] == 0
        return
    why = model.explain(X[y == "fault/valve/dire"])[0]
    assert [type(branch) for branch in why.branches] == [
        *[BranchExplanation] * 2,
        GradeExplanation,
    ]
    assert [branch.rival for branch in why.branches[:2]] == ["ok", "fault/pump"]
    first = why.by_channel().groupby("branch", sort=False).head(1)
    assert first.index.get_level_values("channel").tolist() == CHANNELS[:3]
    assert (first["contribution"] > 0).all()
    assert "fault/valve rather than fault/pump" in repr(why)
    assert "flow is low" in repr(why)
    assert len(plot_explanation(why)) == 3
    assert "class fault/pump" in plot_explanation(why.branches[1])[0].get_title("left")


@pytest.mark.parametrize("selector", [None, SelectKBest(k=3)])
def test_a_table_is_explained_by_column_and_its_credits_add_up(selector):
    X, y = faults(200, 0, noise=0.5)
    frame = pd.DataFrame(X, columns=CHANNELS).iloc[:, ::-1]
    model = on_table(selector=selector).fit(frame, y)
    assert set(model.channel_importances_.nlargest(2).index) == {"heat", "flow"}
    paths = model.explain(frame)
    assert [why.prediction for why in paths] == model.predict(frame).tolist()
    scores = model.head_.stack.predict(model._select(frame.to_numpy()))
    tops = [why.branches[0] for why in paths]
    signs = np.array([1 if top.prediction == "fault" else -1 for top in tops])
    assert_allclose(
        [t.score for t in tops], signs * (scores @ np.r_[1, -1, [0] * 12]), atol=1e-4
    )
    table = tops[0].by_channel()
    assert_allclose(table["contribution"].sum(), tops[0].score - tops[0].base)
    assert table.loc["heat", "finding"] == f"heat is {X[0, 0]:.6g}"
    assert len(plot_explanation(tops[0])) == 1


@pytest.mark.parametrize(
    ("params", "message"),
    [({"estimator": GaussianNB()}, "default head"), ({"selector": PCA(2)}, "PCA does")],
)
def test_what_cannot_be_explained_says_why(params, message):
    X, y = faults(100, 0)
    with pytest.raises(ValueError, match=message):
        on_table(**params).fit(X, y).explain(X)


def test_a_parents_own_class_is_compared_with_all_its_grades():
    levels = {"ok": 0, "pump": 10, "pump/mild": 3, "pump/severe": 6}
    y = np.resize([*levels], 80)
    X = np.random.default_rng(0).normal(0, 0.1, (80, 1, 16))
    X += np.resize([*levels.values()], 80)[:, None, None]
    model = HierarchicalClassifier(
        hierarchy="/", order=["mild", "severe"], features=["values"], random_state=0
    )
    last = model.fit(X, y).explain(X[y == "pump"])[0].branches[-1]
    assert last.rival == "a grade of pump"
    usual = re.search(r"usually ([\d.]+) to ([\d.]*\d)", str(last)).groups()
    assert_allclose(np.array(usual, float), [3, 6], atol=0.3)
