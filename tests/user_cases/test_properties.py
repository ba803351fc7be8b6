"""What holds for every estimator of collections, whatever the data's shape."""

import pickle

import numpy as np
from estimators import SERIES, each, fit, flat, output
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from oracles import ragged
from sklearn.base import is_classifier


@st.composite
def problems(draw):
    """A few cases of any lengths and units, with ties, flat stretches and gaps."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    n_cases, n_channels = draw(st.integers(4, 14)), draw(st.integers(1, 3))
    shortest = draw(st.integers(3, 20))
    X = ragged(rng, n_cases, n_channels, shortest, shortest + draw(st.integers(0, 15)))
    digits, unit = draw(st.sampled_from([0, 9])), draw(st.sampled_from([1e-6, 1, 1e6]))
    X = [case.round(digits) * unit for case in X]
    for case in X[: draw(st.integers(0, n_cases))]:
        case[rng.integers(n_channels), : rng.integers(3)] = np.nan
    return X, np.arange(n_cases) % draw(st.integers(2, 4)), rng


@each(SERIES)
@settings(max_examples=12)
@given(problems())
def test_output_is_finite_repeatable_and_follows_its_case(cls, problem):
    X, y, rng = problem
    before = pickle.dumps(X)
    model = fit(cls, X, y)
    rows = output(model, X)
    assert np.isfinite(np.concatenate(rows)).all()
    if is_classifier(model):
        assert np.min(rows) >= 0
        assert_allclose(np.sum(rows, axis=1), 1)
        assert set(model.predict(X)) <= set(y)
    for same in fit(cls, X, y), pickle.loads(pickle.dumps(model)):
        assert_array_equal(flat(same, X), np.concatenate(rows))
    picks = rng.integers(len(X), size=5)
    padded = [np.pad(X[i], [(0, 0), (0, i)], constant_values=np.nan) for i in picks]
    wanted = np.concatenate([rows[i] for i in picks])
    assert_allclose(flat(model, padded), wanted, atol=1e-6)
    assert pickle.dumps(X) == before
