"""One wild value changes nothing that does not hold it."""

import numpy as np
import oracles
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from test_distance import bank

from aeon_ordinal._features.signals import derive
from aeon_ordinal._series import pack
from aeon_ordinal._shapelets.distance import match
from aeon_ordinal._shapelets.tree.sweep import Sweep
from aeon_ordinal._workers import Workers
from aeon_ordinal.anomaly_detection import TRepAnomalyDetector
from aeon_ordinal.classification import ShapeletTreeClassifier
from aeon_ordinal.forecasting import TRepForecaster
from aeon_ordinal.transformations import (
    SAX,
    CDCoverShapeletTransform,
    FuzzyRoughChannelSelector,
    FuzzyRoughSelector,
    TRepTransformer,
)

FILL = 9.97e36
FILLS = pytest.mark.parametrize("fill", [1e9, 1e20, FILL, -1e100])
X, Y = oracles.bumps()
NOISE = np.random.default_rng(0).normal(size=(120, 10))
WAVE = np.sin(np.arange(160) * np.pi / 4) + np.resize(NOISE, 160) / 50

pytestmark = pytest.mark.filterwarnings("error")


def spoil(values, place, value):
    values = values.copy()
    values[place] = value
    return values


def encoder():
    return TRepTransformer(32, 2, 4, hidden_dims=8, random_state=0)


@FILLS
@pytest.mark.parametrize("normalise", [True, False])
@pytest.mark.parametrize("at", [0, 17, 39])
def test_distances_ignore_a_fill_value_elsewhere(fill, normalise, at):
    series = spoil(X[0, 0], at, fill)
    values, dilations = [X[1, 0, :9], X[2, 0, 5:10], X[0, 0, 20:32]], [1, 3, 1]
    radii = np.full(3, 2.9)
    shapelets = bank(values, 0, np.array(dilations))
    found = match(pack(series[None, None]), shapelets, normalise, Workers(), radii)[0]
    for row, shapelet, dilation in zip(found, values, dilations, strict=True):
        profile = oracles.profile(shapelet, series, normalise, dilation)
        wanted = profile.min(), profile.argmin(), np.mean(profile < 2.9)
        assert_allclose(row[[0, 1, 4]], wanted, atol=1e-6)


@FILLS
def test_the_trees_rough_distances_hold_beside_a_fill_value(fill):
    cases = spoil(X[:2], (0, 0, 12), fill)
    starts, rooms = np.arange(16)[None], np.full((1, 16), 8)
    sweep = Sweep.of(pack(cases), 8, 8, False)
    found = sweep.shortfalls(0, 0 * starts, starts, rooms, Workers())[:, 0, 0]
    for case, start in np.ndindex(2, 16):
        least = oracles.profile(cases[0, 0, start : start + 8], cases[case, 0], True)
        assert_allclose(found[case, start], least.min() ** 2 / 16, atol=1e-5)


def test_the_tree_learns_from_and_grades_cases_with_fill_values():
    new, truth = oracles.bumps(seed=1)
    tree = ShapeletTreeClassifier(min_length=8, max_length=20, random_state=0)
    clean = tree.fit(X, Y).score(new, truth)
    assert tree.score(spoil(new, (..., 0), FILL), truth) == clean
    assert tree.fit(spoil(X, (..., 0), FILL), Y).score(new, truth) == clean


@pytest.mark.parametrize("normalise", [True, False])
def test_the_transform_is_exact_on_training_cases_with_fill_values(normalise):
    filled = spoil(X, (slice(8), 0, 30), FILL)
    transform = CDCoverShapeletTransform(n_shapelets=10, normalise=normalise)
    found = transform.fit_transform(filled, Y)
    for column, shapelet in zip(found.T, transform.shapelets_, strict=True):
        least = [
            oracles.profile(shapelet.values, x[0], normalise).min() for x in filled
        ]
        assert_allclose(column, least, rtol=1e-5, atol=1e-5)


@FILLS
def test_sax_and_smoothing_leave_the_other_points_alone(fill):
    filled, sax = spoil(X, (..., 0), fill), SAX().fit(X)
    assert_array_equal(sax.transform(filled)[..., 1:], sax.transform(X[..., 1:]))
    found, wanted = (derive(pack(x), 0, 3).unpack()[..., 2:] for x in (filled, X))
    assert_allclose(found, wanted, atol=1e-9)


@pytest.mark.parametrize("wild", [53, -1e4, FILL])
@pytest.mark.parametrize("size", [120, 40, 3])
def test_an_outlier_does_not_hide_the_telling_column(wild, size):
    y = np.arange(120) % 4
    table = spoil(NOISE, (..., 6), y + NOISE[:, 6] / 10)
    clean, found = (FuzzyRoughSelector(sigma=0.2) for _ in range(2))
    for rows in np.split(np.arange(120), 120 // size):
        found.partial_fit(spoil(table, (1, 6), wild)[rows], y[rows])
    assert 6 in found.selected_
    assert found.scale_[6] < 4
    if size == 120:
        assert_array_equal(found.selected_, clean.fit(table, y).selected_)


def test_a_rare_class_far_from_the_rest_is_still_told_apart():
    y = np.arange(120) < 3
    table = spoil(NOISE, (y, 6), 50)
    assert FuzzyRoughSelector(sigma=0.2).fit(table, y).selected_.tolist() == [6]


@pytest.mark.parametrize("wild", [50, FILL])
def test_an_outlier_does_not_hide_the_telling_channel(wild):
    series = np.random.default_rng(0).normal(size=(60, 5, 20))
    y = np.arange(60) % 3
    series[:, 3] = series[:, 3] / 5 + y[:, None]
    selector = FuzzyRoughChannelSelector().fit(spoil(series, (1, 3, 4), wild), y)
    assert selector.channels_selected_ == [3]


@pytest.mark.parametrize("wild", [1e4, 1e9])
def test_t_rep_learns_as_without_an_outlier(wild):
    model = make_pipeline(encoder(), StandardScaler(), RidgeClassifier())
    clean, found = (
        model.fit(cases, Y).score(*oracles.bumps(seed=1))
        for cases in (X, spoil(X, (0, 0, 3), wild))
    )
    assert found >= clean - 0.1 > 0.5


@pytest.mark.parametrize("wild", [1e4, 1e9])
def test_the_detector_and_the_forecaster_learn_as_without_an_outlier(wild):
    spoilt = spoil(WAVE, 70, wild)
    detector = TRepAnomalyDetector(encoder=encoder()).fit(spoilt)
    assert detector.predict(spoil(WAVE, 100, 3)).argmax() == 100
    assert detector.predict(spoilt).argmax() == 70
    forecaster = TRepForecaster(encoder=encoder()).fit(spoilt)
    errors = forecaster.predict_rolling(WAVE[:-1], 99)[:, 0] - WAVE[100:]
    assert abs(errors).mean() < 0.3 * abs(np.diff(WAVE)).mean()
