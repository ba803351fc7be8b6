import numpy as np
import pandas as pd
import pytest
from estimators import (
    CLASSIFIERS,
    NOMINAL,
    PROBABILISTIC,
    SUPERVISED,
    each,
    fit,
    flat,
    form,
    graded,
    make,
    output,
)
from numpy.testing import assert_allclose, assert_array_equal
from oracles import bumps
from sklearn.model_selection import GridSearchCV, KFold

from aeon_ordinal.metrics import get_scorer
from aeon_ordinal.transformations import CDCoverShapeletTransform, ShapeletFeatures

WORDS = ["none", "mild", "moderate", "severe"]
X, Y = bumps()
SPELLINGS = [
    (np.array(WORDS)[Y], WORDS),
    ([WORDS[rank] for rank in Y], WORDS),
    (pd.Series(pd.Categorical.from_codes(Y, WORDS, ordered=True)), None),
    (pd.Categorical.from_codes(Y, WORDS, ordered=True), None),
    (10 * Y + 10, None),
    (Y / 2, None),
    ((Y + 8).astype(str), None),
]


@each(SUPERVISED)
def test_only_the_order_matters(cls):
    expected = flat(fit(cls, X, Y, order=graded(cls, Y, None)), X)
    for y, order in SPELLINGS:
        model = fit(cls, X, y, order=graded(cls, y, order))
        assert_array_equal(flat(model, X), expected)


@each(PROBABILISTIC)
def test_grid_search_sees_the_same_model(cls):
    def scores(y, order):
        grid = {"cost": ["absolute"]}
        search = GridSearchCV(
            make(cls, order=graded(cls, y, order)),
            grid,
            scoring=get_scorer("rps"),
            cv=KFold(2),
            refit=False,
        )
        return search.fit(form(cls, X), y).cv_results_["mean_test_score"]

    expected = scores(Y, None)
    assert np.isfinite(expected).all()
    for y, order in SPELLINGS[::2]:
        assert_allclose(scores(y, order), expected)


@each(CLASSIFIERS)
def test_classes_stay_sorted_and_an_absent_grade_keeps_its_place(cls):
    model = fit(cls, X, np.array(WORDS)[Y], order=["trace", *WORDS])
    assert model.classes_.tolist() == sorted(WORDS)
    assert model.order_.tolist() == ["trace", *WORDS]
    assert np.mean(model.predict(form(cls, X)) == np.array(WORDS)[Y]) > 0.9


@each(SUPERVISED)
def test_bare_words_have_no_order(cls):
    if cls in NOMINAL:
        assert not hasattr(fit(cls, X, np.array(WORDS)[Y]), "order_")
    else:
        with pytest.raises(ValueError, match="order="):
            fit(cls, X, np.array(WORDS)[Y])


@each(SUPERVISED)
@pytest.mark.parametrize(
    ("y", "order", "message"),
    [
        (np.array(WORDS)[Y], WORDS[:3], "'severe'.*Add them to order"),
        (np.where(np.arange(32) == 5, np.nan, Y), None, "case 5 is missing"),
        (pd.Series([None, *np.array(WORDS)[Y[1:]]]), WORDS, "case 0 is missing"),
        (pd.Series(["2", *Y[1:]]), range(4), "mix numbers and text"),
        (Y * 0, None, "one class"),
        (Y[1:], None, "32 cases.*31 labels"),
        (X[:, 0, 0], None, "continuous"),
        (np.arange(32), None, "continuous"),
        (X[:, 0, 0].astype(str), None, "continuous"),
    ],
)
def test_bad_labels_are_named(cls, y, order, message):
    with pytest.raises(ValueError, match=message):
        fit(cls, X, y, order=order)


@each(SUPERVISED)
@pytest.mark.parametrize("counts", [(20, 1, 20), (1, 1), (1, 1, 1), (2,) * 10])
def test_tiny_classes_give_a_usable_model(cls, counts):
    y = np.repeat(range(len(counts)), counts)
    series = bumps(len(y))[0] + y[:, None, None] * np.linspace(0, 9, 40)
    few = {"n_shapelets": 5} if cls is CDCoverShapeletTransform else {}
    found = np.array(output(fit(cls, series, y, **few), series))
    assert found.size
    assert np.isfinite(found).all()
    assert cls is ShapeletFeatures or (found >= 0).all()  # levels have a sign
    if cls in CLASSIFIERS:
        assert_allclose(found.sum(axis=1), 1)


@each(CLASSIFIERS)
@pytest.mark.parametrize("y", [Y / 2, Y.astype(object), pd.cut(Y, 4)])
def test_score_is_the_accuracy_for_any_kind_of_grade(cls, y):
    model = fit(cls, X, y, order=graded(cls, y, None))
    right = model.predict(form(cls, X)) == np.asarray(y)
    assert model.score(form(cls, X), y) == right.mean() > 0.9
    with pytest.raises(ValueError, match="both as text"):
        model.score(form(cls, X), Y.astype(str))


@each([cls for cls in CLASSIFIERS if hasattr(cls, "fit_predict")])
def test_cross_validation_survives_a_grade_with_one_case(cls):
    proba = make(cls).fit_predict_proba(X[:10], np.arange(10) // 9, cv_size=2)
    assert_allclose(proba.sum(axis=1), 1)
    assert proba[9].tolist() == [1, 0]
