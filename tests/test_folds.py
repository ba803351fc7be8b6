"""Folds keep together whatever would flatter a score, so noise gives the priors."""

import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.feature_selection import SelectKBest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from aeon_ordinal._table import noted_groups
from aeon_ordinal.classification import (
    HierarchicalClassifier,
    OrdinalShapeletClassifier,
    ShapeletTreeClassifier,
)
from aeon_ordinal.datasets import with_metadata
from aeon_ordinal.learners import make_folds
from aeon_ordinal.tabular import OrdinalRidgeClassifier, OrdinalStackingClassifier
from aeon_ordinal.transformations import CDCoverShapeletTransform, SpanFeatures

SERIES = [OrdinalShapeletClassifier, HierarchicalClassifier]
TABULAR = [OrdinalStackingClassifier, OrdinalRidgeClassifier]


def subjects(seed, n_subjects=60, n_copies=8, noise=0.3):
    """Noisy copies of each subject's series, with a grade that means nothing."""
    rng = np.random.default_rng(seed)
    groups = np.arange(n_subjects).repeat(n_copies)
    X = rng.normal(size=(n_subjects, 1, 40))[groups]
    y = rng.permutation(np.arange(n_subjects) % 3)[groups]
    return X + rng.normal(0, noise, X.shape), y, groups


def fit(cls, X, y, groups=None, **params):
    if cls is not OrdinalRidgeClassifier:
        params["random_state"] = 0
    if cls in TABULAR:
        return cls(**params).fit(X[:, 0], y, groups)
    return cls(**params).fit(with_metadata(X, groups=groups), y)


def proba(model, X):
    return model.predict_proba(X[:, 0] if type(model) in TABULAR else X)


def boldness(models):
    """Mean confidence on new subjects, above that of the priors."""
    new = subjects(99, 90, 1)[0]
    return np.mean([proba(model, new).max(axis=1) for model in models]) - 1 / 3


def is_whole(numbers, units):
    return len({*zip(numbers, units, strict=True)}) == len({*units})


@given(oracles.rngs, st.integers(2, 30))
def test_groups_are_held_out_whole(rng, n_groups):
    groups = rng.permutation(90) % n_groups
    folds = make_folds(
        rng.normal(size=(90, 2)), rng.integers(3, size=90), groups, 5, False
    )
    assert is_whole(folds.numbers, groups)
    assert len(folds.tests) == min(5, n_groups)
    assert_array_equal(np.sum(folds.tests, axis=0), 1)


@given(oracles.rngs, st.booleans())
def test_exact_copies_stay_together(rng, grouped):
    originals = np.append(np.arange(30), rng.integers(30, size=60))
    groups = rng.integers(9, size=90) if grouped else None
    folds = make_folds(rng.normal(size=(30, 3))[originals], originals % 3, groups)
    assert is_whole(folds.numbers, originals)


@given(oracles.rngs)
def test_stretches_are_cut_between_subjects(rng):
    groups = np.arange(60).repeat(rng.integers(3, 7, 60))
    table = rng.normal(size=(60, 40))[groups] + rng.normal(0, 0.3, (len(groups), 40))
    folds = make_folds(table, groups % 3)
    assert is_whole(folds.numbers, groups)
    assert all(set(groups[test] % 3) == {0, 1, 2} for test in folds.tests)


@pytest.mark.parametrize("cls", SERIES + TABULAR)
@pytest.mark.parametrize("form", ["shuffled groups", "stretches", "shuffled copies"])
def test_meaningless_labels_on_repeated_subjects_give_the_priors(cls, form):
    def models():
        for seed in range(3):
            X, y, groups = subjects(seed, noise=0 if "copies" in form else 0.3)
            if form != "stretches":
                rows = np.random.default_rng(0).permutation(len(y))
                X, y, groups = X[rows], y[rows], groups[rows]
            yield fit(cls, X, y, groups if "groups" in form else None)

    assert boldness(models()) < 0.08


@pytest.mark.filterwarnings("ignore:Features", "ignore:invalid value")
@pytest.mark.parametrize(
    ("cls", "part"),
    [
        (HierarchicalClassifier, "selector"),
        (HierarchicalClassifier, "transformer"),
        (OrdinalShapeletClassifier, "views"),
    ],
)
def test_a_part_that_reads_the_labels_does_not_make_noise_convincing(cls, part):
    view = CDCoverShapeletTransform(30, "pearson", "random", 1000)
    parts = {"selector": SelectKBest(k=50), "transformer": view, "views": [view]}
    data = (subjects(seed, 90, 1)[:2] for seed in range(3))
    assert boldness(fit(cls, X, y, **{part: parts[part]}) for X, y in data) < 0.08


@pytest.mark.parametrize("cls", SERIES + TABULAR)
@pytest.mark.parametrize("n_subjects", [3, 9])
def test_a_few_unlike_groups_still_give_a_useful_model(cls, n_subjects):
    X, y, groups = subjects(0, n_subjects, 20)
    model = fit(cls, X[::2], y[::2], groups[::2])
    assert np.mean(proba(model, X[1::2]).argmax(axis=1) == y[1::2]) > 0.9


@pytest.mark.parametrize("cls", SERIES + TABULAR)
def test_a_grade_that_one_group_has_is_learned(cls):
    X, _, groups = subjects(0, 21, 6)
    y = np.where(groups == 20, 2, groups % 2)
    X = X / 3 + y[:, None, None] * np.linspace(-2, 2, 40) ** 3
    model = fit(cls, X[::2], y[::2], groups[::2])
    assert_array_equal(proba(model, X[1::2]).argmax(axis=1), y[1::2])


@pytest.mark.parametrize("cls", TABULAR)
def test_the_values_of_a_category_are_not_taken_for_copies(cls):
    y = np.arange(90) % 3
    model = fit(cls, np.eye(3)[y][:, None], y)
    assert proba(model, np.eye(3)[:, None]).diagonal().min() > 0.9


@pytest.mark.parametrize("cls", TABULAR)
def test_groups_reach_a_head_through_a_pipeline(cls):
    X, y, groups = subjects(0)
    rows = np.random.default_rng(0).permutation(len(y))
    model = make_pipeline(StandardScaler(), cls())
    given = {f"{model.steps[1][0]}__groups": groups[rows]}
    model.fit(X[rows, 0], y[rows], **given)
    assert model.predict_proba(X[:, 0]).max(axis=1).mean() < 0.7
    assert (
        model.fit(X[rows, 0], y[rows]).predict_proba(X[:, 0]).max(axis=1).mean() > 0.7
    )


@pytest.mark.parametrize("cls", [*SERIES, ShapeletTreeClassifier])
def test_fit_predict_holds_groups_out(cls):
    X, y, groups = subjects(0, 30, 4, noise=0.05)
    rows = np.random.default_rng(0).permutation(len(y))
    X, y, groups = X[rows, :, :20], y[rows], groups[rows]
    model = cls(random_state=0)
    given = model.fit_predict_proba(X, y, groups=groups, cv_size=3)
    carried = model.fit_predict_proba(with_metadata(X, groups=groups), y, cv_size=3)
    assert_array_equal(given, carried)
    assert np.mean(given.argmax(axis=1) == y) < 0.6
    assert np.mean(model.fit_predict(X, y, cv_size=3) == y) > 0.6
    with pytest.raises(ValueError, match="one group"):
        model.fit_predict(X, y, groups=np.zeros(len(y)))
    with pytest.raises(TypeError, match="group"):
        model.fit_predict(X, y, group=groups)


def test_twenty_subjects_are_not_enough_to_mistake_noise_for_a_signal():
    def confidence(seed):
        X, _, groups = subjects(seed, 20, noise=0.2)
        model = fit(OrdinalShapeletClassifier, X[:, :, :24], groups % 2, groups)
        return proba(model, subjects(99, 90, 1)[0][:, :, :24]).max(axis=1).mean()

    assert np.mean([confidence(seed) for seed in range(6)]) < 0.58


@pytest.mark.parametrize("cls", SERIES + TABULAR)
def test_neither_a_lone_grade_nor_a_few_copied_cases_make_noise_convincing(cls):
    def models():
        for seed in range(3):
            X, _, groups = subjects(seed, 31, 4)
            yield fit(cls, X, np.where(groups == 30, 2, groups % 2), groups)

    assert boldness(models()) + 1 / 3 < 15 / 31 + 0.08
    # Nine cases can show a pattern by chance, so the typical draw is what counts.
    rows = np.random.default_rng(0).permutation(90)
    draws = (subjects(seed, 9, 10, noise=0)[:2] for seed in range(7))
    assert np.median([boldness([fit(cls, X[rows], y[rows])]) for X, y in draws]) < 0.1


def test_labelled_series_bring_their_groups_through_pipelines():
    X, y, groups = subjects(0, 30, 5)
    rows = np.random.default_rng(0).permutation(len(y))
    X, y = with_metadata(X[rows], groups=groups[rows]), y[rows]
    head = make_pipeline(StandardScaler(), OrdinalRidgeClassifier())
    for model in (
        make_pipeline(SpanFeatures(), OrdinalStackingClassifier(random_state=0)),
        make_pipeline(SpanFeatures(), OrdinalRidgeClassifier()),
        OrdinalShapeletClassifier(estimator=head, random_state=0),
    ):
        assert boldness([model.fit(X, y)]) < 0.08
    table = SpanFeatures().fit_transform(X)
    assert noted_groups(table) is not None and noted_groups(table[::-1]) is None


def test_a_supervised_view_copes_with_a_class_of_one_case():
    X, y = subjects(0, 60, 1)[0], np.arange(60) // 59
    model = fit(OrdinalShapeletClassifier, X, y, views=[CDCoverShapeletTransform(5)])
    assert proba(model, X)[:, 0].mean() > 0.9
