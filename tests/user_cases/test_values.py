import gc

import numpy as np
import pandas as pd
import pytest
from estimators import (
    CLASSIFIERS,
    PROBABILISTIC,
    SELECTORS,
    SERIES,
    each,
    fit,
    flat,
    form,
    output,
)
from numba.core.dispatcher import Dispatcher
from numpy.testing import assert_allclose, assert_array_equal
from oracles import bumps

from aeon_ordinal.classification import OrdinalShapeletClassifier

X, Y = bumps(n_channels=2)
NEW = bumps(20, n_channels=2, seed=1)[0]

pytestmark = pytest.mark.filterwarnings("error")


@each(SERIES)
def test_flat_and_wild_cases_leave_the_others_alone(cls):
    odd = NEW.copy()
    odd[0], odd[1, :, :20], odd[1, :, 20:], odd[2, :, 3] = 5, 1e9, 0.1, -1e90
    model = fit(cls, X, Y)
    assert np.isfinite(flat(model, odd)).all()
    assert_array_equal(output(model, odd)[3:], output(model, NEW)[3:])
    assert np.isfinite(flat(fit(cls, odd, Y[:20]), NEW)).all()


@each(PROBABILISTIC)
@pytest.mark.parametrize("case", [np.zeros((1, 30)), X[0]], ids=["flat", "identical"])
def test_cases_that_say_nothing_give_the_priors(cls, case):
    same, y = np.array([case] * 20), np.repeat([0, 1, 2], [10, 6, 4])
    assert_allclose(output(fit(cls, same, y), same), [[0.5, 0.3, 0.2]] * 20, atol=0.01)


def test_the_level_of_flat_series_is_learned():
    levels = Y + np.random.default_rng(0).uniform(0, 0.3, (2, 32))
    train, test = levels[:, :, None, None].repeat(25, axis=3)
    assert_array_equal(fit(OrdinalShapeletClassifier, train, Y).predict(test), Y)


@each(sorted({*SERIES, *CLASSIFIERS, *SELECTORS}, key=str))
@pytest.mark.parametrize(
    ("scale", "shift"), [(1, 1e9), (1e-9, 0), (np.array([[1e8], [1e-7]]), 0)]
)
def test_units_do_not_matter(cls, scale, shift):
    moved = fit(cls, X * scale + shift, Y)
    new = NEW if cls in SELECTORS else NEW * scale + shift  # these pass values on
    assert_allclose(flat(moved, new), flat(fit(cls, X, Y), NEW), atol=0.01)


def compiled():
    kernels = (x for x in gc.get_objects() if type(x) in Dispatcher.__subclasses__())
    return sum(len(k.signatures) for k in kernels if "aeon_ordinal" in k.__module__)


@each(SERIES)
def test_any_dtype_and_layout_gives_the_same_without_compiling(cls, tmp_path):
    whole = (X * 100).round()
    np.save(tmp_path / "X.npy", whole)
    frozen = whole.copy()
    frozen.flags.writeable = False
    expected, before = flat(fit(cls, whole, Y), whole), compiled()
    assert before
    for same in [
        *(whole.astype(dtype) for dtype in ("f4", "i2", "i8", ">f8")),
        np.asfortranarray(whole),
        whole.repeat(2, axis=2)[:, :, ::2],
        frozen,
        np.load(tmp_path / "X.npy", mmap_mode="r"),
        list(whole),
        [pd.DataFrame(case) for case in whole],
    ]:
        assert_array_equal(flat(fit(cls, same, Y.astype("i1")), same), expected)
        assert_array_equal(same, frozen)
    assert compiled() == before


@each(SERIES)
def test_a_multiindex_frame_keeps_labels_with_their_cases(cls):
    frame = pd.concat({f"r{i}": pd.DataFrame(case.T)[::-1] for i, case in enumerate(X)})
    assert_array_equal(flat(fit(cls, frame, Y), frame), flat(fit(cls, X, Y), X))
    with pytest.raises(ValueError, match="not together"):
        fit(cls, frame.sample(frac=1, random_state=0), Y)
    with pytest.raises(ValueError, match=r"two rows for .*r31"):
        fit(cls, pd.concat([frame, frame[-1:]]), Y)


@each(SERIES)
@pytest.mark.parametrize(
    ("where", "value"), [((7, 1, 3), np.inf), ((7, 0, 0), -np.inf), (7, np.nan)]
)
def test_an_infinite_or_empty_case_is_named(cls, where, value):
    bad = X.copy()
    bad[where] = value
    with pytest.raises(ValueError, match="Case 7"):
        fit(cls, bad, Y)
    with pytest.raises(ValueError, match="Case 7"):
        output(fit(cls, X, Y), bad)


@each(SERIES)
def test_padding_equals_unequal_lengths(cls):
    unequal = [case[:, : 25 + i % 16] for i, case in enumerate(X)]
    padded = np.where(np.arange(40) < 25 + np.arange(32)[:, None, None] % 16, X, np.nan)
    expected = flat(fit(cls, unequal, Y), unequal)
    assert_array_equal(flat(fit(cls, padded, Y), padded), expected)


@each(SERIES)
def test_gaps_are_bridged_in_place(cls):
    gapped = X.copy()
    gapped[::2, 0, :3] = gapped[::3, 1, 14:17] = gapped[5, 1, -2:] = np.nan
    before = gapped.copy()
    filled = [
        pd.DataFrame(x).interpolate(axis=1, limit_direction="both") for x in gapped
    ]
    expected = flat(fit(cls, filled, Y), filled)
    assert_allclose(flat(fit(cls, gapped, Y), gapped), expected, atol=1e-9)
    assert_array_equal(gapped, before)


@each(SERIES)
def test_other_lengths_give_finite_output(cls):
    others = [np.tile(NEW[0], 5)[:, :length] for length in (1, 2, 3, 9, 200)]
    assert np.isfinite(flat(fit(cls, X, Y), others)).all()


@pytest.mark.parametrize("length", [2, 3, 5])  # one point is refused, as axes swapped
def test_the_classifier_learns_from_very_short_series(length):
    short = X[:, :, 15 : 15 + length]
    assert fit(OrdinalShapeletClassifier, short, Y).score(short, Y) > 0.9


@each(SERIES)
def test_a_wrong_layout_is_explained(cls):
    model = fit(cls, X, Y)
    for wrong in (
        X[:, :1],
        X[0, 0, :8, None],
        X[0, 0],
        X[:0],
        [X[0], X[1, :1]],
        X[..., :0],
    ):
        with pytest.raises((TypeError, ValueError), match="n_channels, n_timepoints"):
            output(model, form(cls, wrong))
