import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from aeon_ordinal._series import pack
from aeon_ordinal._shapelets.distance import Shapelets, distances, match
from aeon_ordinal._workers import Workers


def bank(values, channels=0, dilations=1):
    lengths = np.array([len(v) for v in values])
    same = np.zeros_like(lengths)
    return Shapelets(np.concatenate(values), lengths, same + channels, same + dilations)


@given(oracles.rngs, st.booleans(), st.booleans())
def test_matches_equal_brute_force(rng, normalise, stepped):
    X = oracles.ragged(rng, 3, 2, 1, 70)
    values = [x[0] for x in oracles.ragged(rng, 15, 1, 1, 20)]
    if stepped:  # flat stretches and ties
        X, values = [(x / 3).round() for x in X], [(v / 3).round() for v in values]
    channels, dilations = rng.integers(2, size=15), rng.choice([1, 1, 3], 15)
    radii = rng.uniform(0.5, 6, 15)
    shapelets = bank(values, channels, dilations)
    found = match(pack(X), shapelets, normalise, Workers(), radii)
    for case, s in np.ndindex(3, 15):
        series = X[case][channels[s]]
        profile = oracles.profile(values[s], series, normalise, dilations[s])
        distance, position, level, spread, share = found[case, s]
        window = oracles.windows(series, len(values[s]), dilations[s])[int(position)]
        assert_allclose(distance, profile[int(position)], atol=1e-9)
        assert_allclose(distance**2, profile.min() ** 2, rtol=1e-5, atol=1e-4)
        assert_allclose([level, spread], [window.mean(), window.std()], atol=1e-9)
        assert np.mean(profile < radii[s] - 1e-3) <= share + 1e-6
        assert np.mean(profile < radii[s] + 1e-3) >= share - 1e-6


@pytest.mark.parametrize("normalise", [True, False])
@pytest.mark.parametrize("before", [1e9, -1e12])
def test_a_quiet_stretch_after_huge_values(normalise, before):
    rng = np.random.default_rng(0)
    series = np.r_[
        before * rng.uniform(1, 2, 20), np.full(20, 0.1), rng.normal(size=40)
    ]
    values = [series[50:60], np.full(8, 0.1), rng.normal(size=12)]
    found = distances(pack(series[None, None]), bank(values), normalise, Workers())
    expected = [oracles.profile(v, series, normalise).min() for v in values]
    assert_allclose(found[0], expected, atol=1e-9)


@pytest.mark.parametrize("n_cases", [1, 3, 40])
def test_threads_change_nothing(n_cases):
    rng = np.random.default_rng(0)
    series = pack(rng.normal(size=(n_cases, 1, 5000)))
    shapelets = bank([x[0] for x in oracles.ragged(rng, 100, 1, 5, 300)])
    one, two = (match(series, shapelets, True, Workers(n)) for n in (1, 2))
    assert_array_equal(one, two)


@given(oracles.rngs, st.booleans())
def test_float32_matches_are_the_exact_ones_rounded(rng, normalise):
    series = pack(X := oracles.ragged(rng, 4, 1, 20, 70))
    values = [X[0][0, :9] + rng.normal(0, 10.0**-k, 9) for k in range(-1, 8)]
    given = series, bank(values), normalise, Workers(), rng.uniform(0.5, 6, 9)
    found = match(*given, [4, 0, 1], np.float32)
    assert_allclose(found, match(*given)[:, :, [4, 0, 1]], rtol=1e-3, atol=1e-12)
