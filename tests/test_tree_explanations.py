"""The tree's explanations are faithful to it."""

import pickle

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import z_normalise
from scipy.stats import entropy
from sklearn.exceptions import NotFittedError

from aeon_ordinal.classification import ShapeletTreeClassifier
from aeon_ordinal.visualisation import (
    export_text,
    plot_distances,
    plot_explanation,
    plot_tree,
)

PATTERNS = {
    "wave": 3 * np.sin(np.linspace(0, 2 * np.pi, 12)),
    "ramp": np.linspace(-3, 3, 12),
    "plain": np.zeros(12),
}


def planted(seed):
    """Noise, with each class's pattern somewhere in channel 1."""
    rng = np.random.default_rng(seed)
    X, starts = rng.normal(0, 0.3, (45, 2, 80)), rng.integers(10, 45, 45)
    y = np.resize(list(PATTERNS), 45)
    for x, label, start in zip(X, y, starts, strict=True):
        x[1, start : start + 12] += PATTERNS[label]
    return X, y, starts


X, Y, STARTS = planted(1)
MARKED = np.flatnonzero(Y != "plain")


@pytest.fixture(scope="module", params=["normalised", "raw", "slope"])
def tree(request):
    tree = ShapeletTreeClassifier(max_length=16, kinds=[request.param], random_state=0)
    return tree.fit(*planted(0)[:2])


def compared(values, shapelet):
    """What the distance of this shapelet's kind sees of some values."""
    if shapelet.kind == "slope":
        return (values[shapelet.lag :] - values[: -shapelet.lag]) / shapelet.lag
    return values if shapelet.kind == "raw" else z_normalise(values)


def top_match(explanation):
    frame = explanation.to_frame()
    return frame[frame["near"]].iloc[-1]


def test_a_path_replays_the_prediction(tree):
    nodes, shapelets = tree.tree_, tree.shapelets_
    outputs = tree.explain(X), X, tree.predict(X), tree.predict_proba(X)
    for explanation, x, label, proba in zip(*outputs, strict=True):
        node = 0
        for step in explanation.to_frame().itertuples():
            window = x[step.channel, step.start : step.start + step.length]
            s = shapelets[step.shapelet]
            gaps = compared(window, s) - compared(s.values, s)
            assert step.kind == s.kind
            assert step.distance == pytest.approx(np.linalg.norm(gaps))
            assert step.shapelet == nodes["shapelet"][node]
            assert step.threshold == nodes["threshold"][node]
            assert step.near == (step.distance <= step.threshold)
            node = nodes["left" if step.near else "right"][node]
        assert nodes["left"][node] == -1
        assert explanation.prediction == label
        assert explanation.probabilities == dict(zip(tree.classes_, proba, strict=True))
        assert_array_equal(explanation.series, x)
        assert str(explanation).startswith(f"Predicted '{label}'")


def test_the_top_match_lies_on_the_pattern_and_moves_with_it(tree):
    here, shifted = tree.explain(X), tree.explain(np.roll(X, 10, axis=2))
    for case in MARKED:
        match = top_match(here[case])
        assert match["channel"] == 1
        assert -match["length"] < match["start"] - STARTS[case] < 12
        assert top_match(shifted[case])["start"] == match["start"] + 10


def test_erasing_the_top_match_matters_more_than_erasing_at_random():
    tree = ShapeletTreeClassifier(max_length=16, random_state=0).fit(*planted(0)[:2])
    rng = np.random.default_rng(0)
    top, anywhere = X[MARKED], X[MARKED]
    for case, explanation in enumerate(tree.explain(X[MARKED])):
        channel, start, length = top_match(explanation)[["channel", "start", "length"]]
        noise, other = rng.normal(0, 0.3, length), rng.integers(80 - length)
        top[case, channel, start : start + length] = noise
        anywhere[case, channel, other : other + length] = noise
    before = tree.predict(X[MARKED])
    assert np.mean(tree.predict(top) != before) > 0.9
    assert np.mean(tree.predict(anywhere) != before) < 0.4


def test_importance_is_the_share_of_entropy_removed(tree):
    nodes, ranking = tree.tree_, tree.rank_shapelets()
    bits = nodes["counts"].sum(axis=1) * entropy(nodes["counts"], axis=1)
    removed = (bits - bits[nodes["left"]] - bits[nodes["right"]])[nodes["left"] >= 0]
    assert_allclose(ranking["importance"], removed[ranking["shapelet"]] / removed.sum())
    assert ranking["importance"].is_monotonic_decreasing
    for row in ranking.itertuples(index=False):
        s = tree.shapelets_[row.shapelet]
        assert row[1:5] == (s.case, s.channel, s.start, s.length)


def test_explanations_survive_saving(tree):
    assert repr(pickle.loads(pickle.dumps(tree)).explain(X)) == repr(tree.explain(X))


@pytest.mark.parametrize("method", ["explain", "distances"])
def test_input_is_checked_as_in_predict(tree, method):
    with pytest.raises(NotFittedError):
        getattr(ShapeletTreeClassifier(), method)(X)
    with pytest.raises(ValueError, match="1 channel"):
        getattr(tree, method)(X[:, :1])


def test_rules_and_plots_show_the_kind_of_distance(tree):
    root, why = tree.shapelets_[0], tree.explain(X[:1])[0]
    name = "distance" if root.kind == "normalised" else f"{root.kind} distance"
    assert export_text(tree).startswith(f"if {name} to shapelet 0")
    assert f"shapelet 0: {name}" in str(why)
    assert plot_distances(tree, X, Y).get_xlabel().startswith(name.capitalize())
    captions = [text.get_text() for text in plot_tree(tree).texts]
    assert (name in captions) == (root.kind != "normalised")
    panel = plot_explanation(why, tree=tree)[0]
    assert f"shapelet 0: {name}" in panel.get_title("left")
    match, drawn = (line.get_ydata() for line in panel.lines[1:])
    gaps = compared(match, root) - compared(drawn, root)
    assert np.linalg.norm(gaps) == pytest.approx(why.steps[0].distance)
    plt.close("all")
