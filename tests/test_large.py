"""Collections that are cleaned a batch at a time, and learned from by a sample."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

from aeon_ordinal.classification import (
    HierarchicalClassifier,
    OrdinalShapeletClassifier,
    _large,
)
from aeon_ordinal.datasets import make_graded_series, with_metadata

BOTH = pytest.mark.parametrize(
    "cls", [OrdinalShapeletClassifier, HierarchicalClassifier]
)


def make(cls, **params):
    return cls(features=["values"], random_state=0, **params)


def awkward(kind):
    X, y = make_graded_series(600, 20, kind="slope", n_channels=2, random_state=0)
    X[::7, 0, 3:6] = X[::11, :, -4:] = X[5::50, 1] = np.nan
    if kind == "labelled":
        static = {"age": np.arange(600) % 9}
        return with_metadata(X, groups=np.arange(600) // 20, static=static), y
    return (list(X) if kind == "list" else X.astype(np.float32)), y


@BOTH
@pytest.mark.parametrize("kind", ["array", "list", "labelled"])
def test_cleaning_in_batches_changes_no_answer(monkeypatch, cls, kind):
    X, y = awkward(kind)

    def answers():
        model = make(cls).fit(X, y)
        found = [model.predict_proba(X), model.check(X)["reason"].to_numpy()]
        if cls is OrdinalShapeletClassifier:
            found += [model.predict_interval(X), model.predict_timeline(X).to_numpy()]
        why = model.explain(X[:60])[55].by_channel()
        return [*found, make(cls).fit_predict(X, y, cv_size=2)], why

    expected, reasons = answers()
    monkeypatch.setattr(_large, "_LARGE", 2000)
    found, why = answers()
    for ours, theirs in zip(found, expected, strict=True):
        assert_array_equal(ours, theirs)
    assert_frame_equal(why, reasons)


def test_a_bad_case_is_named_by_its_place_in_the_whole(monkeypatch):
    monkeypatch.setattr(_large, "_LARGE", 2000)
    X, y = awkward("array")
    model = make(OrdinalShapeletClassifier).fit(X, y)
    X[555, 1, 2] = np.inf
    for method in model.predict, model.check:
        with pytest.raises(ValueError, match="Case 555 holds inf"):
            method(X)


@BOTH
def test_a_sample_keeps_a_rare_class_and_its_share(cls):
    rng = np.random.default_rng(0)
    y = np.r_[rng.choice(2, 9980, p=[0.8, 0.2]), [2] * 20]
    X = with_metadata(rng.normal(size=(10_000, 1, 8)), groups=np.arange(10_000) // 10)
    proba = make(cls, max_cases=500).fit(X, y).predict_proba(X[:500]).mean(axis=0)
    assert_allclose(proba, np.bincount(y) / len(y), atol=0.02)
    X[y == 2] += 9
    for most in 2000, None:  # the two common classes cannot be told apart at all
        assert (make(cls, max_cases=most).fit(X, y).predict(X[-20:]) == 2).all()


def test_a_memory_mapped_file_is_never_copied_whole(monkeypatch, tmp_path):
    monkeypatch.setattr(_large, "_LARGE", 2**18)
    X = np.lib.format.open_memmap(tmp_path / "X.npy", "w+", "f4", (20_000, 1, 1000))
    y = np.arange(len(X)) % 3
    X[:] = y[:, None, None] + np.random.default_rng(0).normal(size=X.shape[1:])
    model = make(OrdinalShapeletClassifier, max_cases=200)
    model.fit(X[:30], y[:30]).predict(X[:3])  # compiling takes memory too
    tracemalloc.start()
    predicted = model.fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_array_equal(predicted, y)
    assert peak < X.nbytes / 4
