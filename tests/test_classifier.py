import numpy as np
import oracles
import pytest
from aeon.classification.compose import ClassifierEnsemble
from aeon.transformations.collection.feature_based import SevenNumberSummary
from aeon.transformations.collection.interval_based import QUANTTransformer
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier

from aeon_ordinal.classification import OrdinalShapeletClassifier
from aeon_ordinal.datasets import SERIES_KINDS, make_graded_series, with_metadata
from aeon_ordinal.metrics import get_scorer, log_loss, mean_absolute_error
from aeon_ordinal.tabular import OrdinalRidgeClassifier, make_svm
from aeon_ordinal.transformations import SAX, CDCoverShapeletTransform

WORDS = np.array(["none", "mild", "moderate", "severe"])


@pytest.mark.parametrize("kind", SERIES_KINDS)
def test_each_kind_of_grade_is_learned(kind):
    X, y = make_graded_series(240, kind=kind, random_state=0)
    model = OrdinalShapeletClassifier(random_state=0).fit(X[:120], y[:120])
    blind = np.abs(y - np.median(y)).mean()
    assert mean_absolute_error(y[120:], model.predict(X[120:])) < 0.5 * blind


def test_one_telling_channel_among_fifty_is_found():
    X, y = make_graded_series(200, 60, kind="shape", n_channels=50, random_state=1)
    model = OrdinalShapeletClassifier(random_state=0).fit(X[:100], y[:100])
    assert mean_absolute_error(y[100:], model.predict(X[100:])) < 0.4


def test_noise_gives_probabilities_near_the_priors():
    losses = []
    for seed in range(4):
        X, y = np.random.default_rng(seed).normal(size=(300, 1, 60)), np.arange(300) % 3
        model = OrdinalShapeletClassifier(random_state=0).fit(X[:45], y[:45])
        losses.append(log_loss(y[45:], model.predict_proba(X[45:])))
    assert np.mean(losses) < 1.07 * np.log(3)


@pytest.mark.parametrize(
    "head",
    [
        make_svm("svc", grid=[0.1, 10]),
        make_svm("svorex", grid=[0.1, 10]),
        make_svm("svorim", WORDS, grid=[0.1, 10]),
        OrdinalRidgeClassifier(order=WORDS),
        ExtraTreesClassifier(),
    ],
)
def test_any_head_grades_words(head):
    X, y = oracles.bumps(80)
    model = OrdinalShapeletClassifier(WORDS, estimator=head, random_state=0)
    predicted = model.fit(X[:40], WORDS[y[:40]]).predict(X[40:])
    assert np.mean(predicted == WORDS[y[40:]]) > 0.85
    likeliest = model.classes_[model.predict_proba(X[40:]).argmax(axis=1)]
    assert np.mean(likeliest == WORDS[y[40:]]) > 0.85


@pytest.mark.parametrize("head", [None, LogisticRegression(), OrdinalRidgeClassifier()])
def test_class_weight_and_cost_move_the_decision(head):
    X, y = np.zeros((20, 1, 12)), np.repeat([0, 1, 2], [12, 5, 3])

    def decide(**settings):
        model = OrdinalShapeletClassifier(estimator=head, **settings)
        return model.fit(X, y).predict(X[:1]).item()

    assert decide() == 0
    assert decide(cost="squared") == 1
    assert decide(class_weight={2: 50}) == 2
    assert decide(cost=[[0, 1, 1], [1, 0, 1], [99, 99, 0]]) == 2


@pytest.mark.parametrize("view", [QUANTTransformer(), SevenNumberSummary()])
def test_a_transformer_is_a_view(view):
    X, y = oracles.bumps(80)
    alone = OrdinalShapeletClassifier(features=(), views=[view], random_state=0)
    assert alone.fit(X[:40], y[:40]).score(X[40:], y[40:]) > 0.85
    added = OrdinalShapeletClassifier(views=[view], random_state=0).fit(X, y)
    assert added.weights_[type(view).__name__].index.tolist() == ["Ridge", "Forest"]
    assert_allclose(added.weights_.sum(), 1)
    assert not view.is_fitted


def test_a_view_may_have_its_own_order_but_not_a_varying_width():
    X, y = oracles.bumps()
    view = CDCoverShapeletTransform(5, order=WORDS)
    assert (
        OrdinalShapeletClassifier(WORDS, views=[view])
        .fit(X, WORDS[y])
        .score(X, WORDS[y])
        == 1
    )
    model = OrdinalShapeletClassifier(features=None, views=[SAX()]).fit(X, y)
    for other in X[:, :, :30], np.tile(X, 2), [X[0], X[1, :, :9]]:
        with pytest.raises(ValueError, match=r"SAX\(\) must give every case the same"):
            model.predict(other)


def test_a_scorer_finds_the_order_inside_an_ensemble():
    X, y = oracles.bumps()
    members = [OrdinalShapeletClassifier(WORDS, random_state=seed) for seed in (0, 1)]
    ensemble = ClassifierEnsemble(members).fit(X, WORDS[y])
    assert get_scorer("mae")(ensemble, X, WORDS[3 - y]) == -2


def test_fit_predict_is_held_out_and_keeps_the_order():
    X, y = oracles.bumps(36)
    model = OrdinalShapeletClassifier(WORDS, random_state=0)
    proba = model.fit_predict_proba(X, WORDS[y], cv_size=3)
    assert np.mean(model.classes_[proba.argmax(axis=1)] == WORDS[y]) > 0.85
    assert_array_equal(model.predict(X), WORDS[y])
    shuffled = WORDS[np.random.default_rng(0).permutation(y)]
    assert np.mean(model.fit_predict(X, shuffled, cv_size=3) == shuffled) < 0.5


@pytest.mark.parametrize(
    "bad",
    [
        {"cost": "median"},
        {"features": ["wavelets"]},
        {"features": []},
        {"views": SevenNumberSummary()},
        {"estimator": Ridge()},
        {"class_weight": {0: -1}},
        {"class_weight": "balanced", "estimator": KNeighborsClassifier()},
    ],
)
def test_bad_parameters_are_named(bad):
    with pytest.raises((TypeError, ValueError), match=next(iter(bad))):
        OrdinalShapeletClassifier(**bad).fit(*oracles.bumps())


def last_reading(rng, strength):
    X = rng.normal(size=(len(strength), 15, 40))
    X[:, 7, -1] = 4 * strength
    return X


def frequency(rng, strength):
    phases = np.outer(0.2 + 0.05 * strength, np.arange(200)) + rng.random(
        (len(strength), 1)
    )
    return (np.sin(2 * np.pi * phases) + rng.normal(0, 1.5, phases.shape))[:, None]


def shared_drift(rng, strength):
    drift = (
        strength[:, None, None] * np.linspace(0, 1, 30) * rng.choice([-1, 1], (40, 1))
    )
    return drift + rng.normal(size=drift.shape)


def subjects_offset(rng, strength):
    offsets = rng.normal(0, 10, (len(strength) // 16, 2, 1)).repeat(16, axis=0)
    bumps = strength[:, None, None] * np.hanning(50)
    return offsets + bumps + rng.normal(0, 0.1, (len(strength), 2, 50))


def coupling(rng, strength):
    a, b = rng.normal(size=(2, len(strength), 1, 400))
    angles = np.arccos(1.8 * strength - 0.9)[:, None, None]
    return np.hstack([a, np.cos(angles) * a + np.sin(angles) * b])


@pytest.mark.parametrize(
    "signal", [last_reading, frequency, shared_drift, subjects_offset, coupling]
)
def test_each_kind_of_signal_is_found_in_new_subjects(signal):
    rng = np.random.default_rng(0)
    strength = rng.random(320)
    X = with_metadata(signal(rng, strength), groups=np.arange(320) // 16)
    y = (4 * strength).astype(int)
    model = OrdinalShapeletClassifier(random_state=0).fit(X[:192], y[:192])
    assert mean_absolute_error(y[192:], model.predict(X[192:])) < 0.2
