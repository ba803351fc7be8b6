import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from aeon_ordinal.transformations import SAX

kinds = st.sampled_from(["gaussian", "quantile"])


@given(oracles.rngs, st.integers(1, 7), st.integers(2, 255))
def test_symbols_equal_the_formula(rng, window, size):
    X = oracles.ragged(rng, 4, 2, 8, 40)
    for case, symbols in zip(X, SAX(window, size).fit_transform(X), strict=True):
        assert_array_equal(symbols, [oracles.sax(row, window, size) for row in case])


def test_quantile_bins_are_equally_full_in_each_channel():
    rng = np.random.default_rng(0)
    X = np.stack([rng.exponential(size=(50, 20)), rng.uniform(size=(50, 20))], axis=1)
    symbols = SAX(2, 5, "quantile").fit_transform(X)
    for channel in range(2):
        assert np.bincount(symbols[:, channel].ravel()).tolist() == [100] * 5


@pytest.mark.parametrize("breakpoints", ["gaussian", "quantile"])
@pytest.mark.parametrize("size", [4, 5])
def test_a_flat_series_gets_the_middle_symbol(breakpoints, size):
    X = np.random.default_rng(0).exponential(size=(9, 1, 12)) ** 3
    X[0], X[1, 0] = 1e9 + 0.1, [0.3, 0.1 + 0.2] * 6
    assert (SAX(3, size, breakpoints).fit_transform(X)[:2] == 2).all()


def test_the_last_point_counts():
    X = np.zeros((2, 1, 10))
    X[:, 0, -1] = 1, -1
    assert SAX(3, 4).fit(X).words(X) == [["bbbd"], ["ccca"]]


def test_gaps_keep_their_place():
    gapped = np.array([[[np.nan, 1, np.nan, np.nan, 4, 0]]])
    whole = np.array([[[1, 1, 2, 3, 4, 0]]])
    assert_array_equal(SAX().fit_transform(gapped), SAX().fit_transform(whole))


@given(oracles.rngs, st.integers(1, 5), st.integers(2, 30), kinds)
def test_mindist_is_a_lower_bound(rng, window, size, breakpoints):
    X = rng.exponential(size=(6, 2, 10)) ** rng.uniform(1, 4)
    X[0, 0] = 7
    sax = SAX(window, size, breakpoints).fit(X)
    symbols, z = sax.transform(X), np.apply_along_axis(oracles.z_normalise, 2, X)
    for other in range(6):
        pair = symbols[0], symbols[other]
        euclidean = np.linalg.norm(z[0] - z[other])
        assert sax.mindist(*pair) <= sax.mindist(*pair, 10) <= euclidean + 1e-9


def test_mindist_weighs_the_last_window_by_its_size():
    sax = SAX(3, 4).fit(np.zeros((1, 1, 5)))
    expected = np.sqrt(3 * (2 * 0.67449) ** 2 + 2 * 0.67449**2)
    assert_allclose(sax.mindist([0, 1], [3, 3], 5), expected, rtol=1e-5)
    assert sax.mindist([0, 1], [1, 2]) == 0


@pytest.mark.parametrize("breakpoints", ["gaussian", "quantile"])
def test_reconstruction_is_near_the_normalised_series(breakpoints):
    X = [np.sin(np.arange(m) / 9)[None] * 50 + 3 for m in (101, 140)]
    sax = SAX(2, 40, breakpoints).fit(X)
    for case, drawn in zip(
        X, sax.reconstruct(sax.transform(X), [101, 140]), strict=True
    ):
        assert_allclose(drawn[0], oracles.z_normalise(case[0]), atol=0.25)
    assert sax.reconstruct(sax.transform(X[:1])).shape == (1, 1, 102)


def test_bad_input():
    X = np.arange(8.0).reshape(1, 1, 8)
    for name, value in [("window", 0), ("alphabet_size", 256), ("breakpoints", "even")]:
        with pytest.raises(ValueError, match=name):
            SAX(**{name: value}).fit(X)
    sax = SAX(2, 4).fit(X)
    with pytest.raises(ValueError, match="symbols from 0 to 3"):
        sax.reconstruct([[[0, -1]]])
    with pytest.raises(ValueError, match="length=9"):
        sax.reconstruct(sax.transform(X), 9)
    with pytest.raises(ValueError, match="equal shapes"):
        sax.mindist([0, 1], [0, 1, 2])
