from itertools import combinations, count

import numpy as np
import oracles
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import pearsonr, spearmanr

from aeon_ordinal._series import pack
from aeon_ordinal._shapelets import search, suffixes
from aeon_ordinal._shapelets.candidates import BloomFilter, Substrings
from aeon_ordinal._shapelets.cdcover import cd_cover
from aeon_ordinal._shapelets.distance import POSITION, Shapelets, match
from aeon_ordinal._shapelets.quality import BY_DISTANCE
from aeon_ordinal._shapelets.sax import spell
from aeon_ordinal._workers import Workers
from aeon_ordinal.transformations import SAX, CDCoverShapeletTransform

QUALITIES = ["cd_cover", *BY_DISTANCE]
MEASURES = {
    "information_gain": lambda d, ranks, own: oracles.information_gain(d, ranks),
    "pearson": lambda d, ranks, own: abs(pearsonr(d, abs(ranks - own))[0]),
    "spearman": lambda d, ranks, own: abs(spearmanr(d, abs(ranks - own))[0]),
}


def substrings(text, shortest, longest):
    ends = combinations(range(len(text) + 1), 2)
    return [text[a:b] for a, b in ends if shortest <= b - a <= longest]


def test_known_values():
    coverage = np.int32([(5, 0, 0, 0), (4, 1, 0, 0), (1, 1, 0, 0), (2, 0, 0, 2)])
    scores = cd_cover(coverage, np.array([5, 5, 2, 2]), 0.5)
    assert_allclose(scores, [1, 0.7644, 0.4444, 0.3], atol=5e-5)


@given(oracles.rngs, st.sampled_from(list(BY_DISTANCE)))
def test_distance_measures_equal_their_formulas(rng, quality):
    ranks = np.r_[0, 4, rng.integers(5, size=12)]
    table = np.c_[np.zeros(3), rng.integers(1, 6, (3, 13))]
    expected = [
        MEASURES[quality](d, ranks, r) for d, r in zip(table, ranks, strict=False)
    ]
    assert_allclose(BY_DISTANCE[quality](table, ranks, ranks[:3]), expected, atol=1e-12)


@given(oracles.rngs, st.integers(2, 5), st.integers(1, 4), st.integers(4, 99))
def test_suffix_walk_finds_the_coverage_of_every_word(rng, size, shortest, longest):
    X = oracles.ragged(rng, 7, 1, 1, 45)
    X[1], X[2] = X[0], np.zeros((1, 70))  # repeats that need several rounds to sort
    ranks, sax = rng.integers(3, size=7), SAX(1, size).fit(X)
    texts = [words[0] for words in sax.words(X)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(suffixes, "_PART", 10)
        batches = suffixes.visit_words(
            sax._symbolise(X), ranks, 3, shortest, longest, zip, Workers(2)
        )
    edges = [
        (texts[case][start : start + length], tuple(coverage))
        for batch in batches
        for case, start, length, coverage in batch
    ]
    found = dict(edges)
    assert len(found) == len(edges)
    words = {word for text in texts for word in substrings(text, shortest, longest)}
    assert found.keys() <= words
    for word in words:
        head = next(word[:n] for n in range(len(word), 0, -1) if word[:n] in found)
        assert found[head] == oracles.coverage(word, texts, ranks, 3)


@settings(max_examples=60)
@given(oracles.rngs, st.sampled_from(["exact", "random"]), st.integers(1, 3))
def test_both_searches_reach_the_brute_force_optimum(rng, how, window):
    n_cases, alpha = rng.choice([9, 70]), rng.uniform()
    X = oracles.ragged(rng, n_cases, 2, 4, 14)
    y = np.r_[0, 3, rng.choice([0, 1, 3], n_cases - 2)]
    transform = CDCoverShapeletTransform(
        8, search=how, n_candidates=10**6, alpha=alpha, window=window, alphabet_size=4,
        max_length=9, order=range(4), random_state=0,
    ).fit(X, y)  # fmt: skip
    texts = list(zip(*SAX(window, 4).fit(X).words(X), strict=True))

    def score(word, channel):
        coverage = oracles.coverage(word, texts[channel], y, 4)
        return oracles.cd_cover(coverage, np.bincount(y), alpha)

    words = {
        (word, channel)
        for channel in range(2)
        for text in texts[channel]
        for word in substrings(text, 3 / window, 9 / window)
    }
    shapelets = transform.shapelets_
    assert_allclose(shapelets[0].score, max(score(*word) for word in words))
    assert all(a.score >= b.score for a, b in combinations(shapelets, 2))
    for s in shapelets:
        assert 3 <= s.length <= 9
        assert s.word in texts[s.channel][s.case]
        assert s.coverage == oracles.coverage(s.word, texts[s.channel], y, 4)
        assert_allclose(s.score, score(s.word, s.channel))
        assert_array_equal(s.values, X[s.case][s.channel, s.start :][: s.length])


@pytest.mark.parametrize("normalise", [True, False])
@pytest.mark.parametrize("quality", BY_DISTANCE)
def test_exact_search_by_distance_reaches_the_optimum(quality, normalise):
    X, y = oracles.ragged(np.random.default_rng(1), 9, 1, 6, 10), np.arange(9) % 3
    transform = CDCoverShapeletTransform(3, quality, "exact", normalise=normalise)
    scores = [
        MEASURES[quality](
            np.array([oracles.profile(values, x[0], normalise).min() for x in X]),
            y,
            own,
        )
        for case, own in zip(X, y, strict=True)
        for values in substrings(case[0], 3, 10)
    ]
    assert_allclose(transform.fit(X, y).shapelets_[0].score, max(scores))
    assert transform.n_scored_ == len(scores)


@given(oracles.rngs, st.integers(1, 5), st.integers(5, 20))
def test_draws_visit_each_substring_once(rng, shortest, longest):
    X = oracles.ragged(rng, 3, 2, 1, 15) + oracles.ragged(rng, 1, 2, 5, 15)
    space = Substrings(pack(X), shortest, longest)
    batches = space.shuffled(space.count, 7, np.random.RandomState(rng.integers(99)))
    drawn = [draw for batch in batches for draw in zip(*batch[:4], strict=True)]
    assert sorted(drawn) == [
        (case, channel, start, end - start)
        for case, channel in np.ndindex(4, 2)
        for start, end in combinations(range(X[case].shape[1] + 1), 2)
        if shortest <= end - start <= longest
    ]


def test_the_bloom_filter_passes_each_word_once():
    X = np.random.default_rng(0).normal(size=(60, 2, 40))
    sax = SAX(1, 4).fit(X)._symbolise(X)
    space = Substrings(sax, 2, 12)
    draws = space[np.arange(space.count)]
    words = np.array(
        [
            str(channel)
            + spell(sax.values[sax.starts(case, channel) + start :][:length])
            for case, channel, start, length, _ in zip(*draws, strict=True)
        ]
    )
    passed = words[BloomFilter(space.count).add(sax, draws)]
    assert len(passed) == len(set(passed)) > 0.999 * len(set(words))


def test_random_search_equals_the_papers_loop():
    X, y = oracles.bumps()
    texts = [words[0] for words in SAX().fit(X).words(X)]
    space = Substrings(pack(X), 3, 8)
    (draws,) = space.shuffled(900, 900, np.random.RandomState(0))
    seen, pool, threshold = set(), [], 0.5
    for case, _, start, length, _ in zip(*draws, strict=True):
        word = texts[case][start : start + length]
        score = round(
            oracles.cd_cover(oracles.coverage(word, texts, y, 4), [8] * 4), 12
        )
        if word not in seen and score > threshold:
            pool.append((score, word, {(case, start + t) for t in range(length)}))
            pool.sort(key=lambda entry: -entry[0])
            if len(pool) > 20:
                pool.pop()
                threshold = pool[-1][0]
        seen.add(word)
    kept, taken = [], set()
    for _, word, points in pool:
        if not points & taken:
            kept.append(word)
            taken |= points
    transform = CDCoverShapeletTransform(
        10, search="random", n_candidates=900, max_length=8, random_state=0
    )
    assert [s.word for s in transform.fit(X, y).shapelets_] == kept[:10]


@pytest.mark.parametrize("how", ["exact", "random"])
@pytest.mark.parametrize("quality", QUALITIES)
def test_columns_are_distances_to_shapelets_that_do_not_overlap(quality, how):
    X, y = oracles.bumps(12, 2)
    transform = CDCoverShapeletTransform(6, quality, how, max_length=10, random_state=0)
    table = transform.fit_transform(X, y)
    expected = [
        [
            oracles.profile(s.values, x[s.channel], True).min()
            for s in transform.shapelets_
        ]
        for x in X
    ]
    assert_allclose(table, expected, atol=1e-4)
    points = [
        (s.case, s.channel, s.start + t)
        for s in transform.shapelets_
        for t in range(s.length)
    ]
    assert len(points) == len(set(points))


def test_a_planted_bump_is_found_and_its_match_moves_with_it():
    X, y = oracles.bumps()
    transform = CDCoverShapeletTransform(1, "pearson", min_length=8, max_length=8)
    (shapelet,) = transform.set_params(normalise=False).fit(X, y).shapelets_
    assert abs(shapelet.start - 12) < 4
    pair = np.stack([X[shapelet.case], np.roll(X[shapelet.case], 10)])
    found = match(pack(pair), Shapelets(**transform._bank), False, Workers())
    assert found[:, 0, POSITION].tolist() == [shapelet.start, shapelet.start + 10]


def test_a_time_limit_ends_the_search(monkeypatch):
    clock = count()  # a second passes with each batch
    monkeypatch.setattr(search, "perf_counter", lambda: next(clock))
    transform = CDCoverShapeletTransform(search="random", time_limit_in_minutes=2 / 60)
    transform.fit(*oracles.bumps(200))
    assert 2 * 1024 < transform.n_scored_ <= 3 * 1024


def test_a_long_limit_ends_when_the_candidates_run_out():
    X, y = oracles.bumps(4)
    transform = CDCoverShapeletTransform(search="random", time_limit_in_minutes=600)
    words = {w for (text,) in SAX().fit(X).words(X) for w in substrings(text, 3, 40)}
    assert 0.999 * len(words) <= transform.fit(X, y).n_scored_ <= len(words)


def test_the_search_follows_the_size():
    X, y = np.random.default_rng(0).normal(size=(200, 1, 500)), np.arange(200) % 4
    assert CDCoverShapeletTransform(5).fit(X, y).search_ == "exact"
    by_gain = CDCoverShapeletTransform(5, "information_gain", n_candidates=20)
    assert by_gain.fit(X, y).search_ == "random"
    with pytest.raises(ValueError, match="search='random'"):
        by_gain.set_params(search="exact").fit(X, y)


@pytest.mark.parametrize(
    "bad",
    [
        {"n_shapelets": 0},
        {"quality": "gini"},
        {"search": "all"},
        {"n_candidates": 0},
        {"alpha": np.nan},
        {"min_length": 41},
        {"max_length": 2},
        {"window": 4, "min_length": 5, "max_length": 7},
        {"time_limit_in_minutes": -1},
    ],
)
def test_bad_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        CDCoverShapeletTransform(**bad).fit(*oracles.bumps())
