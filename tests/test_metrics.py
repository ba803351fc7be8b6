"""The ordinal metrics and their scorers."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from aeon_ordinal import metrics
from aeon_ordinal.metrics import get_scorer, get_scorer_names
from aeon_ordinal.tabular import OrdinalRidgeClassifier

WORDS = np.array(["none", "mild", "moderate", "severe"])
RNG = np.random.default_rng(0)
TRUE = RNG.integers(0, 4, 60)
PRED = np.clip(TRUE + RNG.integers(-2, 3, 60), 0, 3)
PROBA = RNG.dirichlet(np.ones(4), 60)
X = TRUE[:, None] + RNG.normal(0, 0.5, (60, 2))
GAP = np.abs(TRUE - PRED)
CHANCE = np.abs(TRUE[:, None] - PRED)
BY_GRADE = [GAP[grade == TRUE].mean() for grade in range(4)]
FORMULAS = {
    metrics.mean_absolute_error: GAP.mean(),
    metrics.average_mean_absolute_error: np.mean(BY_GRADE),
    metrics.maximum_mean_absolute_error: max(BY_GRADE),
    metrics.off_by_k_accuracy: (GAP <= 1).mean(),
    metrics.linear_kappa: 1 - GAP.mean() / CHANCE.mean(),
    metrics.quadratic_kappa: 1 - (GAP**2).mean() / (CHANCE**2).mean(),
}


def categorical(ranks):
    return pd.Categorical.from_codes(ranks, WORDS, ordered=True)


@pytest.mark.parametrize("metric", FORMULAS)
def test_every_spelling_of_the_grades_gives_the_formula(metric):
    text = np.array(["8", "9", "10", "11"])
    values = [
        metric(TRUE, PRED),
        metric(list(10 * TRUE), list(10 * PRED), order=[0, 10, 20, 30]),
        metric(text[TRUE], text[PRED]),
        metric(WORDS[TRUE], WORDS[PRED], order=WORDS),
        metric(categorical(TRUE), WORDS[PRED]),
        metric(WORDS[TRUE], pd.Series(categorical(PRED))),
        metric(pd.DataFrame({"grade": categorical(TRUE)}), WORDS[PRED]),
    ]
    assert values == pytest.approx([FORMULAS[metric]] * len(values))


def test_an_absent_grade_keeps_its_place():
    assert metrics.mean_absolute_error([0, 3], [3, 0], order=range(4)) == 3
    assert metrics.off_by_k_accuracy([0, 3], [3, 0], order=range(4)) == 0
    assert metrics.off_by_k_accuracy([0, 3], [3, 0], order=range(4), k=3) == 1
    assert (
        metrics.average_mean_absolute_error(categorical([0, 3]), WORDS[[3, 3]]) == 1.5
    )
    kappa = metrics.linear_kappa([0, 1, 3], [0, 1, 1], order=range(4))
    assert kappa == pytest.approx(1 - (2 / 3) / (10 / 9))


def test_probability_columns_follow_the_sorted_classes():
    rps = np.mean(
        [
            sum((p[: k + 1].sum() - (true <= k)) ** 2 for k in range(4))
            for true, p in zip(TRUE, PROBA, strict=True)
        ]
    )
    loss = -np.log(PROBA[np.arange(60), TRUE]).mean()
    text = np.array(["8", "9", "10", "11"])
    for metric, value in (
        (metrics.ranked_probability_score, rps),
        (metrics.log_loss, loss),
    ):
        values = [
            metric(TRUE, PROBA),
            metric(WORDS[TRUE], PROBA[:, WORDS.argsort()], order=WORDS),
            metric(text[TRUE], PROBA[:, text.argsort()], order=range(8, 12)),
            metric(categorical(TRUE), PROBA, classes=WORDS),
        ]
        assert values == pytest.approx([value] * 4)


def test_certain_predictions_score_their_mae_without_a_column_for_each_grade():
    score = metrics.ranked_probability_score(
        [0, 1], [[0, 1], [0, 1]], order=range(4), classes=[0, 3]
    )
    assert score == 2.5


@pytest.mark.parametrize(
    ("y_true", "y_pred", "params", "message"),
    [
        (WORDS, WORDS, {}, "no numeric order"),
        (["mild"], ["awful"], {"order": WORDS}, "awful"),
        ([0, np.nan], [0, 1], {}, "case 1 is missing"),
        ([0, 1], [0], {}, "inconsistent numbers"),
        ([], [], {}, "empty"),
        ([0, 1], PROBA[:2], {}, "one label for each case"),
        ([0, 1], [0, 1], {"k": -1}, "k must be"),
    ],
)
def test_bad_labels_are_named(y_true, y_pred, params, message):
    with pytest.raises(ValueError, match=message):
        metrics.off_by_k_accuracy(y_true, y_pred, **params)


@pytest.mark.parametrize(
    ("proba", "message"),
    [(PROBA[:2], "classes=model.classes_"), ([[2, -1], [0, 1]], "non-negative")],
)
def test_bad_probabilities_are_named(proba, message):
    with pytest.raises(ValueError, match=message):
        metrics.ranked_probability_score([0, 1], proba)


# A model that knows nothing is as sure as it should be, so one metric is left out.
@pytest.mark.parametrize(
    "name", [name for name in get_scorer_names() if not get_scorer(name).best_at_zero]
)
def test_a_pickled_scorer_prefers_the_better_model(name):
    scorer = pickle.loads(pickle.dumps(get_scorer(name, order=WORDS)))
    good, bad = LogisticRegression(), DummyClassifier()
    y = WORDS[TRUE]
    assert scorer(good.fit(X, y), X, y) > scorer(bad.fit(X, y), X, y)


def test_scorers_find_the_order_inside_a_pipeline_inside_a_search():
    scoring = {name: get_scorer(name) for name in ("mae", "rps")}
    scores = []
    for y, order in (WORDS[TRUE], WORDS), (TRUE, None):
        search = GridSearchCV(
            make_pipeline(StandardScaler(), OrdinalRidgeClassifier(order=order)),
            {"standardscaler__with_mean": [True, False]},
            scoring=get_scorer("mae"),
            cv=2,
            error_score="raise",
        )
        result = cross_validate(search, X, y, scoring=scoring, error_score="raise")
        scores.append([result["test_mae"], result["test_rps"]])
    np.testing.assert_allclose(*scores, atol=1e-6)
    assert -0.6 < np.mean(scores) < 0


@pytest.mark.parametrize(("order", "steps"), [(range(4), 3), (None, 1)])
def test_a_scorer_counts_steps_on_the_estimators_scale(order, steps):
    ends = np.isin(TRUE, [0, 3])
    model = OrdinalRidgeClassifier(order=order).fit(X[ends], TRUE[ends])
    assert get_scorer("mae")(model, [[3, 3]], [0]) == -steps
    assert get_scorer("off_by_one", k=0)(model, [[3, 3]], [0]) == 0


def test_a_grade_that_the_training_fold_lacks_is_scored():
    model = OrdinalRidgeClassifier().fit(X[TRUE > 0], TRUE[TRUE > 0])
    assert get_scorer("mae")(model, [[4, 4]], [0]) == -3
    falling = OrdinalRidgeClassifier(order=[3, 2, 1]).fit(X[TRUE > 0], TRUE[TRUE > 0])
    with pytest.raises(ValueError, match="not in the order"):
        get_scorer("mae")(falling, [[4, 4]], [0])


def test_an_unknown_scorer_lists_the_choices():
    with pytest.raises(ValueError, match="quadratic_kappa"):
        get_scorer("qwk")


def test_default_columns_do_not_depend_on_the_batch():
    # As text, "10" sorts first.
    assert metrics.ranked_probability_score(["9"], [[0, 1]], order=[9, 10]) == 0
    assert metrics.ranked_probability_score([9], [[1, 0]], order=["9", "10"]) == 0


def test_unrounded_predictions_are_refused():
    with pytest.raises(ValueError, match="Round"):
        metrics.mean_absolute_error([0, 1, 2], [0.01, 1.01, 2.01])


def test_confidence_minus_accuracy_is_signed_and_its_scorer_is_not():
    proba = [[0.7, 0.2, 0.1], [0.4, 0.25, 0.35]]
    assert metrics.confidence_minus_accuracy(
        [0, 1], proba, order=[0, 1, 2]
    ) == pytest.approx(0.55 - 0.5)
    timid = DummyClassifier().fit([[0]] * 4, [0, 0, 0, 1])
    assert get_scorer("confidence_minus_accuracy")(timid, [[0]], [0]) == -0.25


def test_kappa_of_one_grade_is_undefined():
    with pytest.warns(UserWarning, match="one grade"):
        assert np.isnan(metrics.quadratic_kappa([1, 1], [1, 1], order=range(3)))
