"""Fuzzy-rough selection against the paper's formulas, written the slow way."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from aeon_ordinal import _workers
from aeon_ordinal._fuzzy_rough import pairs
from aeon_ordinal._fuzzy_rough.channels import N_LAGS, describe
from aeon_ordinal._series import pack
from aeon_ordinal.transformations import FuzzyRoughChannelSelector, FuzzyRoughSelector

TREE = {1: None, 2: None, 3: 1, 4: 1, 5: 2, 6: 2, 7: 6}
STRATEGIES = ["inclusive", "sibling", "exclusive"]
ROUNDING = 1e-14


def is_negative(own, other, strategy):
    if strategy == "sibling":
        return own != other and TREE[own] == TREE[other]
    while strategy == "inclusive" and other not in (own, None):
        other = TREE[other]
    return other != own


class Paper:
    """``gaps[f, a, b]`` is what feature f adds to the squared distance of a and b."""

    def __init__(self, gaps, y, strategy, sigma=0.2, epsilon=0.01):
        negatives = [[is_negative(a, b, strategy) for b in y] for a in y]
        self.gaps, self.barred = gaps, np.where(negatives, 0, np.inf)
        self.sigma, self.epsilon = sigma, epsilon
        self.target = self.dependency(range(len(gaps)))

    def dependency(self, features):
        distances = self.gaps[list(features)].sum(axis=0) + self.barred
        return np.mean(1 - np.exp(-distances.min(axis=1) / (2 * self.sigma**2)))

    def suffices(self, features):
        gap = self.target - self.dependency(features)
        return len(features) and gap <= self.epsilon + ROUNDING

    def grow(self, chosen=()):
        chosen = list(chosen)
        while not self.suffices(chosen):
            free = [
                f for f, gap in enumerate(self.gaps) if gap.any() and f not in chosen
            ]
            scores = np.array([self.dependency([*chosen, f]) for f in free])
            chosen += [free[np.argmax(scores >= max(scores) - ROUNDING)] if free else 0]
        return chosen

    def prune(self, chosen):
        for feature in chosen:
            rest = [other for other in chosen if other != feature]
            chosen = rest if self.suffices(rest) else chosen
        return chosen


def inliers(column):
    """All but the values that lie far beyond the middle nine tenths."""
    cut = -(-len(column) // 20) if len(column) >= 10 else 0
    low, high = np.sort(column)[[cut, -1 - cut]]
    margin = 1.5 * (high - low) or np.inf
    return column[(low - margin <= column) & (column <= high + margin)]


def unit(X):
    def scale(column):
        kept = inliers(column)
        return np.clip((column - kept.min()) / (np.ptp(kept) or 1), -2, 3)

    return np.apply_along_axis(scale, 0, X)


def gaps(scaled):
    return (scaled.T[:, :, None] - scaled.T[:, None]) ** 2


def table(seed, n_cases=90, n_features=20, kind="normal"):
    rng = np.random.default_rng(seed)
    y = rng.integers(1, 8, n_cases)
    X = rng.normal(size=(n_cases, n_features)) + rng.normal(size=(8, n_features))[y]
    shapes = {
        "normal": X,
        "skewed": np.exp(3 * X),
        "discrete": np.sign(X.round()),
        "repeated": X[rng.integers(n_cases, size=n_cases)][
            :, rng.permutation(n_features) // 2
        ],
        "sparse": X * (X > 2),
        "clustered": np.sign(X) + 1e-8 * X,  # beyond single precision
    }
    return shapes[kind], y


KINDS = st.sampled_from(
    ["normal", "skewed", "discrete", "repeated", "sparse", "clustered"]
)
TABLES = st.builds(
    table, st.integers(0, 999), st.integers(1, 130), st.integers(1, 40), KINDS
)


@pytest.mark.filterwarnings("ignore:Under strategy", "ignore:All the features")
@given(TABLES, st.sampled_from(STRATEGIES), st.sampled_from([0, 0.01, 0.1]))
def test_fit_finds_the_papers_reduct(data, strategy, epsilon):
    X, y = data
    selector = FuzzyRoughSelector(strategy, TREE, 0.2, epsilon).fit(X, y)
    paper = Paper(gaps(unit(X)), y, strategy, epsilon=epsilon)
    grown = paper.grow()
    assert selector.steps_.query("added")["feature"].tolist() == grown
    assert selector.selected_.tolist() == paper.prune(grown)
    assert_allclose(
        selector.dependency_, paper.dependency(selector.selected_), atol=1e-12
    )
    assert_allclose(selector.full_dependency_, paper.target, atol=1e-12)
    rises = np.diff([paper.dependency(grown[:k]) for k in range(len(grown) + 1)])
    expected = [rises[grown.index(feature)] for feature in selector.selected_]
    assert_allclose(selector.gains_, expected, atol=1e-12)


@pytest.mark.parametrize(
    ("shape", "kind"),
    [((600, 24), "skewed"), ((500, 20), "normal"), ((40, 600), "normal")],
)
def test_long_and_wide_tables(shape, kind):
    X, y = table(0, *shape, kind)
    paper = Paper(gaps(unit(X)), y, "inclusive")
    selector = FuzzyRoughSelector(hierarchy=TREE, sigma=0.2).fit(X, y)
    assert selector.selected_.tolist() == paper.prune(paper.grow())


@pytest.mark.parametrize(("n_sources", "width"), [(1, 260), (6, 260), (200, 600)])
def test_a_wide_table_is_shortlisted_and_near_copies_wait(n_sources, width):
    sources, y = table(0, 24, n_sources)
    noise = np.random.default_rng(0).normal(size=(24, width))
    X = sources[:, np.arange(width) % n_sources] + noise / 4
    ratios = stats.f_oneway(*(unit(X)[y == label] for label in set(y))).statistic
    shortlist = np.argsort(-ratios)[:500]
    selector = FuzzyRoughSelector(hierarchy=TREE).fit(X, y)
    paper = Paper(gaps(unit(X)), y, "inclusive", selector.sigma_)
    is_copy = abs(np.corrcoef(unit(X).T)) >= 0.9
    chosen, this_round = [], []
    while len(chosen) < 250 and not paper.suffices(chosen):
        free = np.setdiff1d(shortlist, chosen)
        if is_copy[this_round].any(axis=0)[free].all():
            this_round = []
        free = free[~is_copy[this_round].any(axis=0)[free]]
        distances = paper.gaps[chosen].sum(axis=0) + paper.barred + paper.gaps[free]
        similarities = np.exp(-distances.min(axis=2) / (2 * paper.sigma**2))
        best = free[similarities.mean(axis=1).argmin()]
        chosen, this_round = [*chosen, best], [*this_round, best]
    assert selector.steps_.query("added")["feature"].tolist() == chosen
    assert selector.selected_.tolist() == paper.prune(chosen)


@settings(max_examples=100)
@given(
    TABLES,
    st.sampled_from(STRATEGIES),
    st.sampled_from([0.2, "auto"]),
    st.lists(st.tuples(st.integers(1, 40), st.booleans()), min_size=1, max_size=6),
)
def test_each_batch_follows_the_incremental_algorithm(data, strategy, sigma, batches):
    X, y = data
    selector, chosen, end = FuzzyRoughSelector(strategy, TREE, sigma), [], 0
    for size, prune in batches:
        if end >= len(X):
            break
        selector.partial_fit(X[end : end + size], y[end : end + size], prune=prune)
        end += size
        scaled = np.clip((X[:end] - selector._reduct().origin) / selector.scale_, -2, 3)
        paper = Paper(gaps(scaled), y[:end], strategy, selector.sigma_)
        chosen = paper.prune(paper.grow(chosen)) if prune else paper.grow(chosen)
        assert selector.selected_.tolist() == chosen
        assert_allclose(selector.dependency_, paper.dependency(chosen), atol=1e-9)
        assert_allclose(selector.full_dependency_, paper.target, atol=1e-9)
    assert selector.prune().selected_.tolist() == paper.prune(chosen)
    assert_allclose(
        selector.dependency_, paper.dependency(selector.selected_), atol=1e-9
    )


@pytest.mark.parametrize(
    ("strategy", "own", "negatives"),
    [
        ("inclusive", 1, [2, 5, 6]),
        ("inclusive", 3, [1, 2, 4, 5, 6]),
        ("sibling", 3, [4]),
        ("exclusive", 1, [2, 3, 4, 5, 6]),
    ],
)
def test_the_papers_example_of_negatives(strategy, own, negatives):
    found = FuzzyRoughSelector(strategy, TREE)._negatives([1, 2, 3, 4, 5, 6])
    assert (np.flatnonzero(found[own - 1]) + 1).tolist() == negatives


def test_the_scale_is_kept_until_a_range_has_grown_greatly():
    X, y = table(0)
    selector = FuzzyRoughSelector().partial_fit(X, y)
    selector.partial_fit(1.5 * X, y)
    assert_array_equal(selector.scale_, np.ptp(X, axis=0))
    selector.partial_fit(10 * X, y)
    assert_array_equal(selector.scale_, np.ptp(np.vstack([X, 10 * X]), axis=0))


@pytest.mark.parametrize("prune", [True, False])
def test_old_cases_are_not_compared_while_the_selection_holds(prune, monkeypatch):
    noise, y = table(0, 300, 2)
    X = np.column_stack([y % 3, y // 3]) + noise / 100
    selector = FuzzyRoughSelector(sigma=0.05).partial_fit(X[:200], y[:200])
    starts, compare, before = [], pairs._compare, selector.steps_

    def spy(*args):
        starts.append(args[4])
        compare(*args)

    monkeypatch.setattr(pairs, "_compare", spy)
    monkeypatch.delattr("aeon_ordinal._fuzzy_rough.reduct.Greedy")
    selector.partial_fit(X[200:], y[200:], prune=prune).prune()
    assert selector.steps_.equals(before)
    assert min(starts) == 200


def test_threads_and_the_size_of_tasks_change_nothing(monkeypatch):
    def run(n_jobs):
        selector = FuzzyRoughSelector(hierarchy=TREE, n_jobs=n_jobs)
        return (
            selector.partial_fit(X[:200], y[:200]).partial_fit(X[200:], y[200:]).steps_
        )

    X, y = table(0, 400, 50, "discrete")
    expected = run(1)
    monkeypatch.setattr(_workers, "_LEAST_WORK", 1e3)
    assert run(2).equals(expected)


@settings(max_examples=40)
@given(
    st.integers(0, 99),
    st.integers(1, 20),
    st.integers(1, 5),
    st.sampled_from(STRATEGIES),
)
def test_channels_are_selected_as_whole_features(
    seed, n_channels, n_segments, strategy
):
    def summary(series):
        cuts = np.arange(1, n_segments) * len(series) // n_segments
        parts = np.split(series, cuts)
        lags = [max(len(series) // share, 1) for share in (4, 8, 16, 32)] + [1]
        changes = [series[lag:] - series[:-lag] for lag in lags]
        return [
            *((part.mean(), part.std()) for part in parts),
            *((abs(d).mean(), np.average(d, weights=abs(d))) for d in changes),
            (series.min(), series.max()),
        ]

    X, y = table(seed, 80, 20 * n_channels)
    X = [case.reshape(n_channels, 20)[:, : 11 + i % 9] for i, case in enumerate(X)]
    found = np.array([[np.ravel(summary(row)) for row in case] for case in X])
    df = len(set(y)) - 1, len(y) - len(set(y))
    tame = unit(found).clip(0, 1)
    ratios = stats.f_oneway(*(tame[y == label] for label in set(y))).statistic
    shares, chance = (f / (f + df[1] / df[0]) for f in (ratios, stats.f.isf(0.01, *df)))
    scaled = unit(found) * np.maximum((shares - chance) / np.max(shares - chance), 1e-3)
    by_channel = [gaps(channel).mean(axis=0) for channel in scaled.swapaxes(0, 1)]
    selector = FuzzyRoughChannelSelector(strategy, TREE, n_segments=n_segments).fit(
        X, y
    )
    paper = Paper(np.array(by_channel), y, strategy, selector.sigma_)
    assert selector.selected_.tolist() == paper.prune(paper.grow())
    assert_allclose(selector.dependency_, paper.dependency(selector.selected_))
    assert selector.channels_selected_ == sorted(selector.selected_)


@pytest.mark.parametrize("size", [1, 7, 30])
def test_channels_in_batches_keep_an_exact_dependency(size):
    X, y = table(0, 90, 48)
    X, selector = X.reshape(90, 4, 12), FuzzyRoughChannelSelector(hierarchy=TREE)
    found = describe(pack(X), selector.n_segments, N_LAGS)
    for end in range(size, 91, size):
        selector.partial_fit(X[end - size : end], y[end - size : end])
        reduct = selector._reduct()
        fences = (reduct.origin + reach * reduct.span for reach in (-2, 3))
        scaled = found[:end].clip(*fences) / reduct.unit
        by_channel = [gaps(channel.T).sum(axis=0) for channel in scaled.T]
        paper = Paper(np.array(by_channel), y[:end], "inclusive", selector.sigma_)
        assert_allclose(selector.dependency_, paper.dependency(selector.selected_))
        assert paper.suffices(selector.selected_)
