"""ShapeletTreeClassifier, as a user sees it."""

from functools import partial

import numpy as np
import oracles
import pandas as pd
import pytest
from aeon.datasets import load_classification
from numpy.testing import assert_allclose, assert_array_equal
from oracles import bumps, profile, ragged
from sklearn.metrics import log_loss

from aeon_ordinal._shapelets.sax import spell
from aeon_ordinal._shapelets.tree import growth, pool
from aeon_ordinal._shapelets.tree import structure as walking
from aeon_ordinal.classification import ShapeletTreeClassifier
from aeon_ordinal.datasets import with_metadata

Tree = partial(ShapeletTreeClassifier, random_state=0)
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
    tree = Tree("exact", "entropy", order=WORDS).fit(X, WORDS[Y])
    for s, found in zip(tree.shapelets_, tree.distances(X).T, strict=True):
        texts = [spell(oracles.sax(x[s.channel], 1, 10)) for x in X]
        assert_array_equal(s.values, X[s.case, s.channel, s.start :][: s.length])
        assert s.word == texts[s.case][s.start :][: s.length]
        assert s.coverage == oracles.coverage(s.word, texts, Y, 4)
        nearest = [profile(s.values, x[s.channel], True).min() for x in X]
        assert_allclose(found, nearest, atol=1e-4)
    gain = oracles.information_gain(tree.distances(X)[:, 0], Y)
    assert tree.shapelets_[0].score == pytest.approx(gain)


def test_the_exact_tree_needs_no_seed_and_ignores_threads():
    one, two = (Tree("exact", n_jobs=k, random_state=k).fit(X, Y) for k in (1, 2))
    assert structure(one) == structure(two)
    assert_array_equal(one.predict_proba(X), two.predict_proba(X))


def test_candidates_are_sampled_alike_on_any_number_of_threads():
    series, y = bumps(300, n_channels=2)
    one, two, other = (
        Tree("random", n_jobs=n_jobs, random_state=seed).fit(series, y)
        for n_jobs, seed in [(1, 0), (2, 0), (1, 1)]
    )
    assert structure(one) == structure(two) != structure(other)
    assert one.score(*bumps(100, n_channels=2, seed=1)) > 0.6


def test_a_wide_margin_beats_a_perfect_split_by_a_hair():
    y = np.arange(40) % 2
    series = np.zeros((40, 2, 8))
    series[:, 0] = np.linspace(0, 1, 40)[np.argsort(y, kind="stable").argsort(), None]
    series[:, 1] = np.r_[1, y[1:]][:, None]  # far apart, but for one case
    assert Tree(max_depth=1).fit(series, y).shapelets_[0].channel == 1


@pytest.mark.parametrize(
    ("kind", "signal", "nuisance"),
    [
        ("raw", "level", None),
        ("slope", "size", "level"),
        ("normalised", "shape", "all"),
    ],
)
def test_each_kind_of_distance_is_chosen_where_it_is_needed(kind, signal, nuisance):
    rng, y, t = np.random.default_rng(0), np.arange(140) % 2, np.arange(30)
    wave = np.sin(t * (1 + (signal == "shape") * y[:, None]) / 2)
    series = wave * (1 + (signal == "size") * y[:, None])
    series += (signal == "level") * y[:, None]
    if nuisance == "all":
        series *= 10 ** rng.uniform(-2, 2, (140, 1))
    if nuisance:
        series += rng.normal(0, 100, (140, 1))
    series += rng.normal(0, 0.02, series.shape) * series.std(axis=1, keepdims=True)
    tree = Tree().fit(series[:40], y[:40])
    assert [s.kind for s in tree.shapelets_] == [kind]
    assert tree.score(series[40:], y[40:]) == 1


def test_a_time_limit_stops_the_search_and_the_growth(monkeypatch):
    ticks = iter(range(10**6))
    for module in growth, pool:
        monkeypatch.setattr(module, "perf_counter", lambda: next(ticks))
    noise = np.random.default_rng(0).normal(size=(300, 1, 200))
    tree = Tree(time_limit_in_minutes=1, random_state=0).fit(noise, np.arange(300) % 3)
    assert tree.shapelets_
    assert 60 <= next(ticks) < 200


def test_a_long_limit_ends_with_the_candidates():
    limited = Tree(time_limit_in_minutes=600).fit(X, Y)
    assert structure(limited) == structure(Tree().fit(X, Y))


def test_prediction_matches_only_the_shapelets_on_a_path(monkeypatch):
    tree, matched, nearest = Tree().fit(X, Y), [], walking.nearest

    def count(series, shapelets, *settings):
        matched.append(series.n_cases * len(shapelets.lengths))
        return nearest(series, shapelets, *settings)

    steps = sum(len(descend(tree.tree_, row)) - 1 for row in tree.distances(X))
    monkeypatch.setattr(walking, "nearest", count)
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


@pytest.mark.parametrize("search", ["auto", "exact"])
@pytest.mark.parametrize("sizes", [(25, 25, 25, 25), (60, 20)])
def test_noise_gives_nearly_the_priors(search, sizes):
    rng, y = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes)
    priors, truth = np.array(sizes) / len(y), np.tile(y, 5)
    tree = Tree(search).fit(rng.normal(size=(len(y), 1, 16)), y)
    proba = tree.predict_proba(rng.normal(size=(len(truth), 1, 16)))
    assert np.abs(proba - priors).max() < 0.05
    assert log_loss(truth, proba) < -np.log(priors[truth]).mean() + 0.01


@pytest.mark.parametrize("search", ["auto", "exact"])
def test_confidence_follows_accuracy_where_labels_are_unreliable(search):
    rng = np.random.default_rng(0)
    series, y = bumps(1200)
    y = np.where(rng.random(1200) < 0.3, rng.integers(4, size=1200), y)
    series = series[:, :, 8:24]
    tree = Tree(search).fit(series[:200], y[:200])
    confidence = tree.predict_proba(series[200:]).max(axis=1).mean()
    assert confidence == pytest.approx(tree.score(series[200:], y[200:]), abs=0.08)


def test_repeats_of_a_subject_are_no_evidence():
    rng = np.random.default_rng(0)
    groups = rng.permutation(160) % 40
    series = rng.normal(size=(40, 1, 16))[groups] + rng.normal(0, 0.05, (160, 1, 16))
    tree = Tree("random").fit(with_metadata(series, groups=groups), groups % 4)
    assert tree.predict_proba(series).max() < 0.35


def test_splits_that_fit_only_noise_are_pruned():
    noise, y = np.random.default_rng(0).normal(size=(80, 1, 16)), np.arange(80) % 4 > 0
    assert Tree().fit(noise, y).shapelets_ == []


def test_a_tree_with_no_split_still_answers():
    tree = Tree().fit(SAME, np.arange(10) % 2)
    assert tree.shapelets_ == []
    assert tree.distances(SAME).shape == (10, 0)
    assert tree.rank_shapelets().empty
    explanation = tree.explain(SAME)[0]
    assert explanation.to_frame().shape == (0, 8)
    assert "no split" in str(explanation)


@pytest.mark.parametrize("search", ["auto", "exact"])
def test_rotation_does_not_matter_to_closed_outlines(search):
    rng = np.random.default_rng(0)
    (train, y), (test, truth) = (
        load_classification("ArrowHead", part) for part in ("train", "test")
    )
    train, test = train[:, :, ::3], test[:, :, ::3]

    def rotated(cases):
        return np.array([np.roll(x, rng.integers(x.size), axis=1) for x in cases])

    train, turned = rotated(train), rotated(test)
    seeds = range(5 if search == "auto" else 1)
    trees = [Tree(search, circular=True, random_state=s).fit(train, y) for s in seeds]
    tree = trees[0]
    assert_allclose(tree.distances(turned), tree.distances(test), atol=1e-4)
    assert_array_equal(tree.predict(turned), tree.predict(test))
    assert np.mean([tree.score(turned, truth) for tree in trees]) > 0.6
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
        ({"kinds": []}, "kinds"),
        ({"kinds": ["raw", "bent"]}, "kinds"),
        ({"search": "exact", "kinds": ["raw"]}, "kinds.*normalised"),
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
