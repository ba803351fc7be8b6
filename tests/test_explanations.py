import pickle

import numpy as np
import oracles
import pandas as pd
import pytest
from aeon.transformations.collection.feature_based import SevenNumberSummary
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.svm import SVC

from aeon_ordinal.classification import OrdinalShapeletClassifier
from aeon_ordinal.transformations import BaseFeatures

WORDS = np.array(["none", "mild", "moderate", "severe"])


def wandering_bumps(n_cases, seed):
    """A bump of 10 points somewhere in channel 1, whose height is the grade."""
    rng = np.random.default_rng(seed)
    X, y = rng.normal(0, 0.3, (n_cases, 2, 120)), np.arange(n_cases) % 4
    starts = rng.integers(5, 95, n_cases)
    for case, grade, start in zip(X, y, starts, strict=True):
        case[1, start : start + 10] += 1.5 * grade * np.hanning(12)[1:-1]
    return X, y, starts


@pytest.fixture(scope="module")
def model():
    X, y, _ = wandering_bumps(160, seed=0)
    return OrdinalShapeletClassifier(WORDS, random_state=0).fit(X, WORDS[y])


@pytest.fixture(scope="module")
def severe():
    X, y, starts = wandering_bumps(80, seed=1)
    return X[y == 3], starts[y == 3]


@pytest.mark.parametrize("views", [None, [SevenNumberSummary()]])
def test_contributions_add_up_to_the_score_behind_the_probabilities(views):
    X, y = oracles.bumps(40, 2)
    model = OrdinalShapeletClassifier(WORDS, views=views, class_weight={"mild": 2})
    model.fit(X, WORDS[y])
    new = list(X) if views else oracles.ragged(np.random.default_rng(0), 9, 2, 1, 70)
    totals = model.head_._scores(model._table(new)).sum(axis=1)
    proba, grades = model.predict_proba(new), model.predict(new)
    for i, why in enumerate(model.explain(new)):
        table = why.to_frame()
        assert_allclose(
            [why.base + table["contribution"].sum(), why.score], totals[i], atol=1e-5
        )
        assert_allclose(
            why.base + why.saliency.sum(), totals[i], atol=1e-5
        )  # the learners predict in float32
        assert why.prediction == grades[i]
        assert list(why.probabilities) == WORDS.tolist()
        assert why.probabilities == dict(zip(model.classes_, proba[i], strict=True))
        assert table["length"].min() >= 1
        assert (table["start"] + table["length"]).max() == new[i].shape[1]


class FinalReadings(BaseFeatures):
    """A whole family of features: each channel's mean over the last tenth."""

    def _transform(self, X, y=None):
        return np.array([case[:, -case.shape[1] // 10 :].mean(axis=1) for case in X])

    def describe_features(self):
        channels = range(self.metadata_["n_channels"])
        where = {"channel": channels, "start": 0.9, "stop": 1.0}
        return pd.DataFrame(where).assign(measure="final level")


def test_a_new_family_of_features_is_learned_from_and_explained():
    X, y = np.random.default_rng(0).normal(size=(120, 3, 50)), np.arange(120) % 4
    X[:, 2, -5:] += 3 * y[:, None]
    model = OrdinalShapeletClassifier(
        features=(), views=[FinalReadings()], random_state=0
    )
    assert model.fit(X[:80], y[:80]).score(X[80:], y[80:]) > 0.9
    top = model.explain(X[-1:])[0].to_frame().iloc[0]
    assert top["source":"feature"].tolist() == [
        "FinalReadings",
        -1,
        2,
        45,
        5,
        "final level",
    ]
    assert top["contribution"] > 1


def test_the_top_match_and_the_saliency_find_a_planted_pattern(model, severe):
    X, starts = severe
    for why, start in zip(model.explain(X), starts, strict=True):
        top = why.to_frame().query("shapelet >= 0").iloc[0]
        assert top.channel == 1
        assert top.contribution > 0
        assert top.start < start + 10 and start < top.start + top.length
        channel, peak = np.unravel_index(why.saliency.argmax(), why.series.shape)
        assert channel == 1
        assert start <= peak < start + 10


def test_a_match_moves_with_the_pattern(model, severe):
    case = severe[0][0]
    here, there = (
        why.to_frame().query("shapelet >= 0").set_index("shapelet")
        for why in model.explain([case, np.roll(case, 10)])
    )
    top = here.query("length < 20").index[0]
    assert there.loc[top, "start"] == here.loc[top, "start"] + 10


def test_erasing_the_top_spans_matters_far_more_than_erasing_random_ones(model, severe):
    X, rng = severe[0], np.random.default_rng(0)
    top, anywhere = X.copy(), X.copy()
    for i, why in enumerate(model.explain(X)):
        for row in why.to_frame().query("length <= 30")[:3].itertuples():
            top[i, row.channel, row.start : row.start + row.length] = 0
            start = rng.integers(120 - row.length)
            anywhere[i, rng.integers(2), start : start + row.length] = 0

    def mean_grade(cases):
        ranks = [WORDS.tolist().index(label) for label in model.classes_]
        return (model.predict_proba(cases) @ ranks).mean()

    by_top, by_chance = (mean_grade(X) - mean_grade(cases) for cases in (top, anywhere))
    assert by_top > max(2, 3 * abs(by_chance))


def test_the_ranking_puts_shapelets_of_the_informative_channel_first(model, severe):
    ranking = model.rank_shapelets()
    assert_allclose(ranking["importance"].sum(), 1)
    assert ranking["importance"].is_monotonic_decreasing
    assert (ranking["channel"][:20] == 1).all()
    table = model.explain(severe[0][:1])[0].to_frame().query("shapelet >= 0")
    both = table.merge(ranking, on=["shapelet", "source", "channel", "length"])
    assert len(both) == len(table) == len(ranking)


def test_an_explanation_is_the_same_alone_in_a_batch_and_after_saving(model, severe):
    alone = pickle.loads(pickle.dumps(model)).explain(severe[0][3:4])[0]
    assert_frame_equal(alone.to_frame(), model.explain(severe[0])[3].to_frame())
    lines = str(alone).splitlines()
    assert lines[0].startswith("Grade severe (none 0%, mild")
    assert "channel 1 " in lines[2]
    assert lines[-3] == f"{alone.score:7.3f}  score"


def test_another_head_is_not_explained():
    X, y = oracles.bumps()
    with pytest.raises(ValueError, match="estimator=None"):
        OrdinalShapeletClassifier(estimator=SVC()).fit(X, y).explain(X)
