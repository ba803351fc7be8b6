"""ShapeletTreeClassifier, as a user sees it."""

import numpy as np
import oracles
import pandas as pd
import pytest
from aeon.datasets import load_classification
from numpy.testing import assert_allclose, assert_array_equal
from oracles import bumps, profile, ragged

from aeon_ordinal._shapelets.sax import spell
from aeon_ordinal._shapelets.tree import growth, split
from aeon_ordinal.classification import ShapeletTreeClassifier as Tree

X, Y = bumps(48, n_channels=2)
WORDS = np.array(["none", "mild", "moderate", "severe"])
SAME = np.ones((10, 1, 8))

pytestmark = pytest.mark.filterwarnings("error")


def structure(tree):
    places = [(s.case, s.channel, s.start, s.length) for s in tree.shapelets_]
    return places, tree.tree_["counts"].tolist()


def descend(nodes, distances):
    """The nodes on one case's path."""
    path = [0]
    while (s := nodes["shapelet"][node := path[-1]]) >= 0:
        side = "left" if distances[s] <= nodes["threshold"][node] else "right"
        path.append(nodes[side][node])
    return path


@pytest.mark.parametrize("search", ["auto", "exact", "random"])
def test_the_arrays_describe_the_training_cases(search):
    series = ragged(np.random.default_rng(0), 40, 2, 2, 30)
    y = WORDS[np.arange(40) % 3]
    tree = Tree(search, min_length=4, max_length=9, max_depth=3, min_samples_leaf=4)
    nodes = tree.fit(series, y).tree_
    paths = [descend(nodes, row) for row in tree.distances(series)]
    counts = np.zeros_like(nodes["counts"])
    for path, label in zip(paths, y, strict=True):
        counts[path, tree.classes_.tolist().index(label)] += 1
    assert_array_equal(counts, nodes["counts"])
    assert counts.sum(axis=1).min() >= 4
    assert max(map(len, paths)) == 4
    assert all(4 <= s.length <= 9 for s in tree.shapelets_)
    leaves = [path[-1] for path in paths]
    assert_array_equal(tree.predict(series), tree.classes_[nodes["prediction"][leaves]])


def test_records_are_those_of_the_transform():
    tree = Tree(criterion="entropy", order=WORDS).fit(X, WORDS[Y])
    for s, found in zip(tree.shapelets_, tree.distances(X).T, strict=True):
        texts = [spell(oracles.sax(x[s.channel], 1, 10)) for x in X]
        assert_array_equal(s.values, X[s.case, s.channel, s.start :][: s.length])
        assert s.word == texts[s.case][s.start :][: s.length]
        assert s.coverage == oracles.coverage(s.word, texts, Y, 4)
        nearest = [profile(s.values, x[s.channel], True).min() for x in X]
        assert_allclose(found, nearest, atol=1e-4)
    gain = oracles.information_gain(tree.distances(X)[:, 0], Y)
    assert tree.shapelets_[0].score == pytest.approx(gain)


def test_the_default_is_exact_on_small_data():
    expected = structure(Tree("exact").fit(X, Y))
    assert all(structure(Tree(random_state=k).fit(X, Y)) == expected for k in range(2))


def test_large_data_is_sampled_alike_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(growth, "_DEFAULT_SECONDS", 0.3)
    series, y = bumps(300, n_channels=2)
    one, two, other = (
        Tree(n_jobs=n_jobs, random_state=seed).fit(series, y)
        for n_jobs, seed in [(1, 0), (2, 0), (1, 1)]
    )
    assert structure(one) == structure(two) != structure(other)
    assert one.score(*bumps(100, n_channels=2, seed=1)) > 0.6


def test_refining_ends_at_a_local_best():
    tree = Tree("random", "entropy", max_depth=1, random_state=0).fit(*bumps(200))
    series, y = bumps(200)
    found = tree.shapelets_[0]
    for start in range(
        max(0, found.start - 8), min(found.start + 8, 40 - found.length)
    ):
        values = series[found.case, 0, start:][: found.length]
        distances = np.array([profile(values, x[0], True).min() for x in series])
        assert oracles.information_gain(distances, y) <= found.score + 1e-8


def test_a_time_limit_stops_the_search_and_the_growth(monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(split, "perf_counter", lambda: next(ticks))
    noise = np.random.default_rng(0).normal(size=(300, 1, 200))
    tree = Tree(time_limit_in_minutes=1, random_state=0).fit(noise, np.arange(300) % 3)
    assert tree.shapelets_
    assert 60 <= next(ticks) < 200


def test_a_long_limit_ends_with_the_candidates():
    limited = Tree(time_limit_in_minutes=600).fit(X, Y)
    assert structure(limited) == structure(Tree().fit(X, Y))


def test_prediction_matches_only_the_shapelets_on_a_path(monkeypatch):
    tree, matched, nearest = Tree().fit(X, Y), [], growth.nearest

    def count(series, shapelets, *settings):
        matched.append(series.n_cases * len(shapelets.lengths))
        return nearest(series, shapelets, *settings)

    steps = sum(len(descend(tree.tree_, row)) - 1 for row in tree.distances(X))
    monkeypatch.setattr(growth, "nearest", count)
    tree.predict(X)
    assert sum(matched) == steps < len(X) * len(tree.shapelets_)


def test_classes_are_nominal_without_an_order():
    numbers, words = Tree().fit(X, Y), Tree().fit(X, WORDS[Y])
    assert structure(numbers)[0] == structure(words)[0]
    assert not hasattr(numbers, "order_")
    graded = pd.Categorical.from_codes(Y, WORDS, ordered=True)
    for y in graded, pd.DataFrame({"grade": graded}):
        assert words.fit(X, y).order_.tolist() == WORDS.tolist()
    assert not hasattr(words.fit(X, graded.as_unordered()), "order_")
    assert_allclose(words.fit_predict_proba(X, WORDS[Y]).sum(axis=1), 1)


def test_an_order_keeps_near_grades_together():
    y, t = np.arange(40) % 4, np.arange(40)
    series = np.random.default_rng(0).normal(0, 0.1, (40, 2, 40))
    series[y % 2 == 0, 0] += np.sin(t)  # the clearer mark joins grades 0 and 2
    series[(y < 2) & (t > 1), 1] += np.sin(t)  # this one misses two cases
    for order, channel in (None, 0), (range(4), 1):
        assert Tree(order=order).fit(series, y).shapelets_[0].channel == channel


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, 0),
        ({"order": range(4)}, 1),
        ({"order": range(4), "cost": "zero_one"}, 0),
        ({"cost": (1 - np.eye(4)) * [[1], [1], [9], [1]]}, 2),
    ],
)
def test_leaves_decide_by_cost(settings, expected):
    tree = Tree(**settings).fit(SAME, np.repeat(range(4), [4, 2, 1, 3]))
    assert tree.predict(SAME[:1]) == expected


def test_a_leaf_counts_one_more_case_like_its_parent():
    tree = Tree(max_depth=1).fit(X, Y)
    counts = tree.tree_["counts"][1:]
    expected = (counts + 0.25) / (counts.sum(axis=1, keepdims=True) + 1)
    far = tree.distances(X)[:, 0] > tree.tree_["threshold"][0]
    assert_allclose(tree.predict_proba(X), expected[far.astype(int)])


def test_a_tree_with_no_split_still_answers():
    tree = Tree().fit(SAME, np.arange(10) % 2)
    assert tree.shapelets_ == []
    assert tree.distances(SAME).shape == (10, 0)
    assert tree.rank_shapelets().empty
    explanation = tree.explain(SAME)[0]
    assert explanation.to_frame().shape == (0, 7)
    assert "no split" in str(explanation)


def test_rotation_does_not_matter_to_closed_outlines():
    rng = np.random.default_rng(0)
    (train, y), (test, truth) = (
        load_classification("ArrowHead", part) for part in ("train", "test")
    )
    train, test = train[:, :, ::3], test[:, :, ::3]

    def rotated(cases):
        return np.array([np.roll(x, rng.integers(x.size), axis=1) for x in cases])

    tree = Tree(circular=True, random_state=0).fit(rotated(train), y)
    turned = rotated(test)
    assert_allclose(tree.distances(turned), tree.distances(test), atol=1e-4)
    assert_array_equal(tree.predict(turned), tree.predict(test))
    assert tree.score(turned, truth) > 0.6
    steps = pd.concat(explanation.to_frame() for explanation in tree.explain(turned))
    assert steps["start"].max() < 84 < (steps["start"] + steps["length"]).max()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"search": "best"}, "search must be one of"),
        ({"criterion": "gini"}, "criterion must be one of"),
        ({"criterion": "ordinal"}, "nominal.*order="),
        ({"cost": "absolute"}, "nominal.*order="),
        ({"cost": np.eye(3)}, "4 x 4"),
        ({"min_length": 41}, "longest series has 40"),
        ({"min_length": 0}, "min_length"),
        ({"max_length": 2}, "max_length"),
        ({"max_depth": 0}, "max_depth"),
        ({"min_samples_leaf": 0.5}, "min_samples_leaf"),
        ({"circular": "no"}, "circular"),
        ({"stretch": 1}, "stretch"),
        ({"stretch": np.nan}, "stretch"),
        ({"time_limit_in_minutes": -1}, "time_limit_in_minutes"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Tree(**settings).fit(X, Y)


def test_a_hopeless_exact_search_is_refused():
    with pytest.raises(ValueError, match="search='auto'"):
        Tree("exact").fit(np.zeros((100, 1, 3000)), np.arange(100) % 2)


def test_a_cost_matrix_suits_a_fold_that_lacks_a_class():
    series, y = bumps(7)
    plain, costly = (
        Tree(cost=cost, max_length=10).fit_predict_proba(series, y, cv_size=2)
        for cost in (None, 1 - np.eye(4))
    )
    assert_array_equal(costly, plain)


def test_nominal_labels_may_look_like_one_number():
    y = np.array(["1.1", "1.10", "1.2", "2"])[Y]
    assert_array_equal(Tree().fit(X, y).predict(X), y)
