"""Answers for groups and timelines, intervals, checks, statics and dead channels."""

import itertools
import pickle
from pathlib import Path

import joblib
import numpy as np
import oracles
import pandas as pd
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

from aeon_ordinal.classification import (
    HierarchicalClassifier,
    OrdinalShapeletClassifier,
)
from aeon_ordinal.datasets import with_metadata
from aeon_ordinal.learners import GradeFilter
from aeon_ordinal.learners._timeline import Timeline
from aeon_ordinal.tabular import OrdinalRidgeClassifier

GRADES = np.array(["healthy", "worn", "critical"])
CHANNELS = ["heat", "load", "speed"]
BOTH = pytest.mark.parametrize(
    "cls", [OrdinalShapeletClassifier, HierarchicalClassifier]
)


def fleet(n_engines, seed, noise=0.7):
    """24 windows of each engine, whose noisy level rises with its wear."""
    rng = np.random.default_rng(seed)
    ends = np.tile(np.arange(24), n_engines)
    onsets = rng.integers([[-6], [10]], [[16], [40]], (2, n_engines)).repeat(24, axis=1)
    ranks = (ends >= onsets).sum(axis=0)
    levels = ranks[:, None, None] + rng.normal(0, noise, (len(ends), 3, 1))
    engines = np.char.add("e", np.arange(n_engines).repeat(24).astype(str))
    X = with_metadata(
        levels + rng.normal(0, 0.3, (len(ends), 3, 12)), CHANNELS, engines
    )
    return X.assign_coords(
        recording=("case", engines), end=("case", 5 * ends), step=1
    ), ranks


def make(cls, **params):
    if cls is OrdinalShapeletClassifier:
        params = {"order": GRADES, "features": ["values", "spectrum"]} | params
    return cls(random_state=0, **params)


X, RANKS = fleet(30, 0)
NEW, TRUTH = fleet(60, 1)


@pytest.fixture(scope="module")
def model():
    return make(OrdinalShapeletClassifier).fit(X, GRADES[RANKS])


def ranks_of(labels):
    return pd.Categorical(np.ravel(labels), GRADES).codes.reshape(np.shape(labels))


def test_a_timeline_beats_single_windows(model):
    table = model.predict_timeline(NEW)
    assert table.columns.tolist() == ["grade", *GRADES]
    assert table.index[25] == ("e1", 5)
    assert_allclose(table[GRADES].sum(axis=1), 1)
    alone = np.abs(ranks_of(model.predict(NEW)) - TRUTH).mean()
    assert np.abs(table["grade"].cat.codes - TRUTH).mean() < 0.8 * alone


@pytest.mark.parametrize("monotone", [False, True])
def test_a_timeline_ignores_the_future_other_engines_and_row_order(model, monotone):
    some = NEW[:72]
    whole = model.predict_timeline(some, monotone)
    rows = np.flatnonzero((some["end"] < 60) & (some["recording"] != "e1"))
    rows = np.random.default_rng(0).permutation(rows)
    assert_frame_equal(model.predict_timeline(some[rows], monotone), whole.iloc[rows])


def test_without_times_a_group_is_a_timeline_in_row_order(model):
    wanted = model.predict_timeline(NEW[:48]).reset_index(drop=True)
    bare = NEW[:48].drop_vars(["recording", "end"])
    assert_frame_equal(model.predict_timeline(bare), wanted)
    assert_frame_equal(model.predict_timeline(bare.values[:24]), wanted[:24])


def test_a_monotone_timeline_never_falls(model):
    def falls(table):
        return (table["grade"].cat.codes.groupby("recording").diff() < 0).sum()

    assert falls(model.predict_timeline(NEW)) > 0
    assert falls(model.predict_timeline(NEW, monotone=True)) == 0


def test_a_past_that_tells_nothing_is_not_used():
    rows = np.random.default_rng(0).permutation(len(X))
    shuffled = with_metadata(X.values[rows], groups=X["group"].values)
    model = make(OrdinalShapeletClassifier).fit(shuffled, GRADES[RANKS[rows]])
    assert_array_equal(model.predict_timeline(NEW)["grade"], model.predict(NEW))


@settings(max_examples=20)
@given(oracles.rngs)
def test_the_untempered_filter_equals_summing_over_every_path(rng):
    priors, moves, proba = np.split(rng.dirichlet(np.ones(3), 8), [1, 4])
    strides = np.array([0, 1, 3, 1])
    timeline = Timeline(np.arange(4), strides == 0, 5.0 * strides)
    found = GradeFilter(priors[0], moves, 5.0, np.ones(3)).revise(proba, timeline)
    mass = np.zeros(3)
    for path in itertools.product(range(3), repeat=4):
        steps = zip(path, path[1:], strides[1:], strict=False)
        chance = np.prod([np.linalg.matrix_power(moves, n)[a, b] for a, b, n in steps])
        mass[path[-1]] += (
            priors[0, path[0]] * chance * (proba / priors)[range(4), path].prod()
        )
    assert_allclose(found[-1], mass / mass.sum(), atol=1e-8)


@pytest.mark.parametrize("coverage", [0.85, 0.95])
def test_intervals_cover_new_engines_as_often_as_was_asked(model, coverage):
    low, high = ranks_of(model.predict_interval(NEW, coverage)).T
    assert np.mean((low <= TRUTH) & (high >= TRUTH)) == pytest.approx(
        coverage, abs=0.03
    )
    assert np.mean(high - low) < 1


def test_an_interval_holds_the_decision_whatever_the_cost(model):
    wary = pickle.loads(pickle.dumps(model)).set_params(
        cost=[[0, 1, 1], [9, 0, 1], [999, 999, 0]]
    )
    (low, high), decided = (
        ranks_of(wary.predict_interval(NEW, 0.5)).T,
        ranks_of(wary.predict(NEW)),
    )
    assert ((low <= decided) & (decided <= high)).all()
    with pytest.raises(ValueError, match="coverage must"):
        model.predict_interval(NEW, 90)


@BOTH
def test_a_group_gets_its_median_grade_or_commonest_class(cls):
    model = make(cls).fit(X, GRADES[RANKS])
    table = model.predict_groups(NEW[::-1])[::-1]
    windows = pd.Series(TRUTH).groupby(NEW["group"].values, sort=False)
    if cls is OrdinalShapeletClassifier:
        truth = windows.quantile(0.5, interpolation="lower")
    else:
        truth = windows.agg(lambda ranks: ranks.mode()[0])
    assert table.index.tolist() == truth.index.tolist()
    right = table["grade"].to_numpy() == GRADES[truth]
    assert right.mean() > 0.75
    assert table[GRADES].max(axis=1).mean() == pytest.approx(right.mean(), abs=0.12)
    with pytest.raises(ValueError, match="carry their groups"):
        model.predict_groups(NEW.values)


@BOTH
def test_faulty_sensors_are_named_and_sound_ones_pass(cls):
    model, odd = make(cls).fit(X, GRADES[RANKS]), NEW.copy()
    odd[0, 1], odd[1, 2, 3], odd[2, 0, 2:10], odd[3, 0], odd[4, :, 5:] = (
        1,
        50,
        np.nan,
        np.nan,
        np.nan,
    )
    found = model.check(odd.sel(channel=CHANNELS[::-1]))
    assert found["reason"][:5].tolist() == [
        "load is stuck",
        "speed is out of range",
        "heat is mostly missing",
        "heat is mostly missing",
        "",
    ]
    assert found["unusual"].sum() == 4
    assert model.check(np.zeros((1, 3, 12)))["unusual"].all()


@BOTH
def test_a_dead_channel_is_graded_from_the_others(cls):
    (train, ranks), (new, truth) = fleet(12, 0, 0.1), fleet(6, 1, 0.1)
    train[::9, 2] = np.nan
    model = make(cls).fit(train, GRADES[ranks])
    before = model.predict_proba(new)
    new[::2, 0] = np.nan
    assert_array_equal(model.predict_proba(new)[1::2], before[1::2])
    assert np.mean(model.predict(new[::2]) == GRADES[truth[::2]]) > 0.8
    new[5] = np.nan
    with pytest.raises(ValueError, match="Case 5 is all NaN"):
        model.predict(new)


@BOTH
@pytest.mark.parametrize("values", [[20.0, 50, 80], ["b", None, "a"]])
def test_static_values_join_the_features(cls, values):
    ranks = np.arange(120) % 3
    noise = with_metadata(np.random.default_rng(0).normal(size=(120, 1, 20)))
    cases = noise.assign_coords(static_age=("case", np.array(values)[ranks]))
    model = make(cls).fit(cases[:90], GRADES[ranks[:90]])
    assert model.score(cases[90:], GRADES[ranks[90:]]) > 0.85
    assert (
        np.mean(model.fit_predict(cases, GRADES[ranks], cv_size=2) == GRADES[ranks])
        > 0.7
    )
    with pytest.raises(ValueError, match=r"static values \['age'\]"):
        model.predict(noise)


def test_a_model_keeps_no_id_of_its_training_cases(model):
    assert b"e29" not in pickle.dumps(model)
    assert "e29".encode("utf-32-le") not in pickle.dumps(model)


def test_what_needs_more_than_a_model_has_says_to_fit_again():
    path = (
        Path(__file__).parent / "saved_models/format_1/OrdinalShapeletClassifier.joblib"
    )
    old, new, _ = joblib.load(path)
    other = make(OrdinalShapeletClassifier, estimator=OrdinalRidgeClassifier())
    for method, cases in (
        (old.check, new),
        (old.predict_interval, new),
        (other.fit(X, GRADES[RANKS]).predict_interval, NEW),
    ):
        with pytest.raises(ValueError, match=r"Fit\s+the model again"):
            method(cases)
    assert_array_equal(old.predict_timeline(new)["grade"], old.predict(new))


def test_losing_the_only_telling_channel_loses_the_confidence():
    ranks = np.arange(180) % 3
    cases = np.random.default_rng(0).normal(size=(180, 3, 20))
    cases[:, 0] += 2 * ranks[:, None]
    model = make(OrdinalShapeletClassifier).fit(cases[:120], GRADES[ranks[:120]])
    new, spare = cases[120:].copy(), cases[120:].copy()
    new[:, 0] = spare[:, 1] = np.nan
    assert model.predict_proba(new).max() < 0.5
    assert (model.predict_interval(new) == GRADES[[0, 2]]).all()
    assert model.predict_proba(spare).max(axis=1).mean() > 0.85
    assert model.explain(new[:1])[0].probabilities["worn"] < 0.5


@BOTH
def test_check_learns_from_a_training_set_that_has_faults_of_its_own(cls):
    train = X[:240].copy()
    train[:, 2], train[::30, 1], train[:, 0] = np.nan, 0, 0
    train[:2, 0, 3] = 1  # a switch that is seldom on
    model, new = make(cls).fit(train, GRADES[RANKS[:240]]), train[1:4].copy()
    new[:, 2], new[1, 1], new[2] = NEW[0, 2].values, 0, np.nan
    reasons = model.check(new)["reason"].tolist()
    assert reasons[:2] == ["", "load is stuck"]
    assert reasons[2] == "heat is mostly missing; load is mostly missing"


def test_a_grade_with_no_training_case_keeps_its_column():
    order = ["healthy", "early", "worn", "critical"]
    model = make(OrdinalShapeletClassifier, order=order).fit(X, GRADES[RANKS])
    for table in model.predict_timeline(NEW[:48], True), model.predict_groups(NEW[:48]):
        assert (
            table.columns[1:].tolist()
            == table["grade"].cat.categories.tolist()
            == order
        )
        assert not table["early"].any()


def test_a_table_of_features_takes_static_values_too():
    ranks = np.arange(90) % 2
    noise = with_metadata(np.random.default_rng(0).normal(size=(90, 1, 5)))
    cases = noise.assign_coords(static_age=("case", 20.0 + 40 * ranks))
    model = HierarchicalClassifier(transformer="passthrough").fit(
        cases[:60], ranks[:60]
    )
    assert_array_equal(model.predict(cases[60:]), ranks[60:])
