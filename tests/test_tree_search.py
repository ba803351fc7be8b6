"""The tree's fast search against brute force."""

from collections import Counter
from itertools import pairwise, product
from math import log2

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from oracles import profile, ragged, rngs
from scipy.stats import entropy

from aeon_ordinal._lanes import WIDTH
from aeon_ordinal._series import pack
from aeon_ordinal._shapelets.distance import Shapelets
from aeon_ordinal._shapelets.tree.bounds import _sort_lanes, best_placing
from aeon_ordinal._shapelets.tree.impurity import Impurity, each_boundary, each_class
from aeon_ordinal._shapelets.tree.margin import SOFTNESS, SoftEntropy
from aeon_ordinal._shapelets.tree.matching import nearest, stretched
from aeon_ordinal._shapelets.tree.split import SplitSearch
from aeon_ordinal._shapelets.tree.structure import Rules
from aeon_ordinal._shapelets.tree.sweep import Sweep
from aeon_ordinal._workers import Workers
from aeon_ordinal.classification import ShapeletTreeClassifier

FLAVOURS = {
    "walks": lambda x, rng: x,
    "ties": lambda x, rng: (x / 2).round(),
    "near ties": lambda x, rng: (x / 2).round() + rng.normal(0, 1e-4, x.shape),
    "smooth": lambda x, rng: np.sin(np.arange(x.shape[1]) / 9) + x / 1000,
    "offset": lambda x, rng: x.round(1) * 1e-3 + 1e6,
}
flavours = st.sampled_from(list(FLAVOURS))


def draw(rng, flavour, n_cases, n_channels, shortest, longest):
    walks = ragged(rng, n_cases - 1, n_channels, shortest, longest)
    walks += ragged(rng, 1, n_channels, longest, longest)
    return [FLAVOURS[flavour](x, rng) for x in walks]


def distance(shapelet, series, circular):
    if circular:
        series = np.resize(series, len(series) + len(shapelet) - 1)
    return profile(shapelet, series, normalise=True).min()


def gain(near, y, ordinal):
    def bits(labels):
        counts = Counter(labels.tolist()).values()
        return sum(count * log2(len(labels) / count) for count in counts) / len(y)

    targets = [y > k for k in range(y.min(), y.max())] if ordinal else [y]
    return np.mean([bits(t) - bits(t[near]) - bits(t[~near]) for t in targets])


def best_cut(distances, y, ordinal, min_leaf):
    """The greatest (gain, gap) over thresholds."""
    rising = np.sort(distances)
    cuts = [
        (round(gain(distances <= low, y, ordinal), 9), high - low)
        for size, (low, high) in enumerate(pairwise(rising), 1)
        if high - low > 1e-9 and min(size, len(y) - size) >= min_leaf
    ]
    return max(cuts, default=(0, 0))


def subsequences(X, shortest, longest):
    for case, x in enumerate(X):
        for channel, length in product(range(len(x)), range(shortest, longest + 1)):
            for start in range(x.shape[1] - length + 1):
                yield case, channel, start, length


@settings(max_examples=25)
@given(rngs, st.integers(2, 5), st.sampled_from(["walks", "ties"]), st.data())
def test_the_root_is_the_best_of_all_subsequences(rng, n_classes, flavour, data):
    circular, ordinal = data.draw(st.tuples(st.booleans(), st.booleans()))
    X, y = draw(rng, flavour, 7, 1, 3, 7), rng.permutation(7) % n_classes
    min_leaf = data.draw(st.integers(1, 3))
    best = max(
        best_cut(
            np.array([distance(X[c][0, s : s + n], x[0], circular) for x in X]),
            y,
            ordinal,
            min_leaf,
        )
        for c, _, s, n in subsequences(X, 3, 7)
    )
    tree = ShapeletTreeClassifier(
        "exact",
        "ordinal" if ordinal else "entropy",
        min_samples_leaf=min_leaf,
        circular=circular,
        order=range(n_classes) if ordinal else None,
    ).fit(X, y)
    if best[0] == 0:
        assert tree.shapelets_ == []
        return
    margins = np.abs(tree.distances(X)[:, 0] - tree.tree_["threshold"][0])
    assert tree.shapelets_[0].score == pytest.approx(best[0], abs=1e-8)
    assert 2 * margins.min() == pytest.approx(best[1], abs=2e-5)


@given(rngs, st.integers(2, 10), flavours, st.booleans(), st.booleans())
def test_pruning_never_changes_the_split(rng, n_classes, flavour, circular, ordinal):
    n, shortest = rng.integers(n_classes, 25), rng.integers(1, 9)
    longest = shortest + rng.integers(0, 25)
    X = draw(rng, flavour, n, rng.integers(1, 3), 1, longest + rng.integers(0, 12))
    y = rng.permutation(n) % n_classes
    groups = each_boundary(np.arange(n_classes)) if ordinal else each_class(n_classes)
    rules = Rules(
        groups,
        shortest,
        longest,
        rng.choice([1, 1, 3]),
        circular,
        [(), (0.9, 1.1)][rng.integers(2)],
        [None, rng.integers(1, 9, n_classes)][rng.integers(2)],
    )
    pruned, brute = (SplitSearch(pack(X), y, rules) for _ in range(2))
    pruned.run(Workers(rng.integers(1, 3)))
    counts = brute.rooms - shortest + 1
    lengths = np.concatenate([shortest + np.arange(count) for count in counts])
    brute.settle(np.repeat(np.arange(len(counts)), counts), lengths)
    assert pruned.best[:-1] == brute.best[:-1]


@settings(max_examples=60)
@given(rngs, flavours, st.booleans())
def test_fuzzy_rough_distances_stay_within_their_stated_error(rng, flavour, circular):
    m, shortest = rng.integers(20, 300), rng.integers(1, 5)
    series = pack(draw(rng, flavour, 4, 1, 1, m))
    starts, cases = np.arange(WIDTH)[None], np.full((1, WIDTH), 3)
    rough = Sweep.of(series, shortest, m, circular).shortfalls(
        0, cases, starts, m - starts, Workers()
    )
    lane = rng.integers(WIDTH)
    lengths = np.arange(shortest, m - lane + 1)
    same = np.ones_like(lengths)
    shapelets = Shapelets.cut(series, 3 * same, 0 * same, lane * same, lengths)
    exact = nearest(series, shapelets, circular, Workers())[0] ** 2 / (2 * lengths)
    errors = np.abs(rough[:, 0, : len(lengths), lane] - exact)
    assert (errors <= (lengths + 16) * 2.0**-24).all()


@settings(max_examples=50)
@given(rngs, st.integers(2, 5), st.booleans())
def test_the_best_placing_is_the_best_of_all_placings(rng, n_classes, ordinal):
    y = rng.permutation(12) % n_classes
    groups = each_boundary(np.arange(n_classes)) if ordinal else each_class(n_classes)
    impurity = Impurity.of(y, groups, 1)
    n_near, n_loose = rng.integers(0, 6), rng.integers(1, 6)
    placings = [
        np.r_[[True] * n_near, sides, [False] * (12 - n_near - n_loose)].astype(bool)
        for sides in product([True, False], repeat=n_loose)
    ]
    size = n_near + n_loose
    near = np.bincount(groups[y[:size]].ravel(), minlength=len(impurity.by_group))
    loose = np.bincount(y[n_near:size], minlength=n_classes)
    least = best_placing(impurity, near, size, loose)
    best = max(gain(p, y, ordinal) for p in placings if p.any())
    bits = (impurity.unsplit - least) / 2**32 / 12 / groups.shape[1]
    assert bits == pytest.approx(best, abs=1e-8)


@given(rngs, st.integers(1, 200))
def test_lanes_are_sorted(rng, n):
    keys = rng.integers(0, 50, (n, WIDTH)).astype(np.float32)
    expected = np.sort(keys, axis=0)
    _sort_lanes(keys, n)
    assert_array_equal(keys, expected)


@given(rngs, st.integers(1, 12))
def test_a_closed_outline_matches_across_its_end(rng, length):
    X = ragged(rng, 3, 1, 1, 15)
    values = rng.normal(size=length)
    shapelet = Shapelets(values, *np.array([[length], [0], [1]]))
    found, starts = (a[:, 0] for a in nearest(pack(X), shapelet, True, Workers()))
    assert_allclose(found, [distance(values, x[0], True) for x in X], atol=1e-5)
    assert (starts < pack(X).lengths).all()


@given(rngs, st.booleans())
def test_stretched_copies_are_linear_interpolations(rng, circular):
    X = ragged(rng, 3, 2, 1, 30)
    copies = stretched(pack(X), (0.8, 1.3), circular).unpack()
    for copy, (factor, x) in zip(copies, product((1, 0.8, 1.3), X), strict=True):
        m = x.shape[1]
        times = np.linspace(0, m - 1 + circular, round(m * factor), not circular)
        assert_allclose(copy, [np.interp(times, range(m), row, period=m) for row in x])


@given(rngs, st.integers(2, 5), st.booleans())
def test_the_soft_gain_follows_its_formula(rng, n_classes, ordinal):
    y, weights = rng.permutation(12) % n_classes, rng.uniform(0.1, 1, 12)
    groups = each_boundary(np.arange(n_classes)) if ordinal else each_class(n_classes)
    distances, threshold = rng.uniform(0, 3, 12), rng.uniform(0, 3)
    spread = np.sqrt(np.cov(distances, aweights=weights, ddof=0))
    margins = (threshold - distances) / (SOFTNESS * spread)
    near = (1 + margins / np.hypot(1, margins)) / 2

    def bits(target, shares):
        masses = np.bincount(target, weights * shares) / weights.sum()
        return masses.sum() * entropy(masses, base=2)

    expected = [bits(t, 1) - bits(t, near) - bits(t, 1 - near) for t in groups[y].T]
    found = SoftEntropy.of(groups[y], weights).gains(
        distances[:, None].astype("f4"), np.array([[threshold]], "f4")
    )
    assert found.item() == pytest.approx(np.mean(expected), abs=1e-5)


@given(rngs, st.integers(1, 4), st.integers(1, 9), st.booleans())
def test_slope_distances_are_those_between_changes(rng, lag, extra, circular):
    X, values = ragged(rng, 3, 2, 13, 25), rng.normal(size=lag + extra)
    shapelet = Shapelets(values, *np.array([[len(values)], [1], [1]]))
    found = nearest(pack(X), shapelet, circular, Workers(), "slope", lag)[0][:, 0]
    for x, distance in zip(X, found, strict=True):
        row = np.resize(x[1], x.shape[1] + circular * (len(values) - 1))
        slopes = ((a[lag:] - a[:-lag]) / lag for a in (values, row))
        assert distance == pytest.approx(profile(*slopes, False).min(), abs=1e-4)
