"""The estimators of one series, as a user sees them."""

import warnings
from copy import copy
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from aeon_ordinal.anomaly_detection import TRepAnomalyDetector
from aeon_ordinal.anomaly_detection._allowance import unknown_context
from aeon_ordinal.anomaly_detection._reference import second_match
from aeon_ordinal.forecasting import TRepForecaster
from aeon_ordinal.transformations import TRepTransformer

WAVE = np.sin(np.arange(160) * np.pi / 4) + np.random.default_rng(0).normal(
    0, 0.02, 160
)

pytestmark = pytest.mark.filterwarnings("error")


def small(**params):
    quick = {"output_dims": 16, "n_iterations": 2, "batch_size": 4, "random_state": 0}
    return TRepTransformer(device="cpu").set_params(**quick | params)


def sine(first, n_points, noise=0.0):
    steps = np.arange(first, first + n_points)
    return np.sin(steps / 5) + np.random.default_rng(first).normal(0, noise, n_points)


@pytest.fixture(scope="module")
def detector():
    return TRepAnomalyDetector(encoder=small(n_iterations=8)).fit(WAVE)


def test_a_spike_scores_highest_and_a_gap_scores_nothing(detector):
    series = WAVE.copy()
    series[100], series[30:33] = 5, np.nan
    scores = detector.predict(series)
    assert scores.argmax() == 100
    assert np.isfinite(scores).all() and not scores[30:33].any()


def test_a_causal_score_ignores_what_follows(detector):
    series, live = WAVE.copy(), copy(detector).set_params(causal=True)
    series[100], series[30:33], series[88:95] = 5, np.nan, np.nan
    scores = live.predict(series)
    assert scores.argmax() == 100 and not scores[30:33].any()
    assert_allclose(live.predict(series[:90]), scores[:90], atol=1e-4)


@pytest.mark.parametrize("level", [0, 1000])
def test_a_channel_that_never_moved_in_training_is_still_watched(level):
    series = np.array([WAVE, np.full(160, level)])
    detector = TRepAnomalyDetector(encoder=small(hidden_dims=4)).fit(series)
    series[1, 100] += 0.5 + level / 10
    assert detector.predict(series).argmax() == 100


def test_a_series_too_short_to_difference_scores_nothing():
    detector = TRepAnomalyDetector(differences=2, encoder=small(hidden_dims=4))
    assert detector.fit(WAVE).predict(WAVE[:1]).tolist() == [0]


def test_a_usual_value_at_the_wrong_time_is_found(detector):
    series = WAVE.copy()
    series[98] = 0  # the crest of a wave
    assert detector.predict(series).argmax() == 98


def test_the_papers_score_compares_a_move_with_those_before_it(detector):
    seen, hidden = (detector.encoder_.transform_causal(WAVE, 40, m) for m in (0, 1))
    moves = abs(seen - hidden).sum(axis=0)
    usual = [moves[max(t - 21, 0) : t].mean() for t in range(1, 160)]
    paper = copy(detector).set_params(subtract_usual=False, baseline=21, causal=True)
    found, wanted = paper.predict(WAVE), np.r_[0, moves[1:] / usual - 1]
    assert_allclose(found[40:], wanted[40:], atol=1e-5)
    assert (abs(found[:40]) <= abs(wanted[:40]) + 1e-5).all()  # the start's allowance


@pytest.mark.parametrize("differences", [0, 1, 2])
def test_forecasts_follow_a_wave(differences):
    y = WAVE + 0.001 * np.arange(160) ** differences
    model = TRepForecaster(3, differences=differences, encoder=small(output_dims=64))
    rolled = model.fit(y[:140]).predict_rolling(y[:-3], 139)
    truth = np.lib.stride_tricks.sliding_window_view(y[140:], 3)
    assert abs(rolled - truth).mean() < 0.3 * abs(y[139:-3, None] - truth).mean()
    assert model.predict(y[:145]) == pytest.approx(rolled[5, -1], abs=1e-3)
    many = model.series_to_series_forecast(y[:140], 3)
    assert_allclose(many, rolled[0], atol=1e-3)


def test_a_forecast_ignores_what_follows_and_survives_gaps():
    y = pd.Series(WAVE).mask(np.arange(160) % 17 == 0)
    model = TRepForecaster(2, encoder=small()).fit(y)
    rolled = model.predict_rolling(y)
    assert np.isfinite(rolled[1:]).all()
    assert_array_equal(model.predict_rolling(y.mask(y.index > 85, 9))[:86], rolled[:86])


@pytest.mark.parametrize("cls", [TRepAnomalyDetector, TRepForecaster])
def test_one_series_is_checked(cls):
    model = cls(encoder=small())
    for bad, message in (WAVE[:5], "8 points"), (np.r_[WAVE, np.inf], "time 160"):
        with pytest.raises(ValueError, match=message), np.errstate(invalid="ignore"):
            model.fit(bad)
    with pytest.raises(ValueError, match=r"channel|Multivariate"):
        model.fit(WAVE).predict(np.array([WAVE, WAVE]))
    assert np.isfinite(model.fit(np.ones(20)).predict(np.ones(3))).all()
    moved, plain = (model.fit(y).predict(y) for y in (WAVE + 1e6, WAVE))
    assert_allclose(moved, plain + 1e6 * (cls is TRepForecaster), 0, 0.01)


@pytest.fixture(scope="module", params=[(0, 0.0), (0, 0.05), (1, 0.01)], ids=str)
def watched(request):
    """A detector of two channels, and a new normal series for it."""
    differences, noise = request.param
    train, new = (
        np.array([sine(first, n, noise), 100 + 20 * sine(first + 9, n, noise)])
        for first, n in ((0, 400), (1003, 300))
    )
    encoder = small(hidden_dims=8, n_iterations=4)
    return TRepAnomalyDetector(32, differences, encoder=encoder).fit(train), new


GAPS = {
    "none": np.s_[:, :0],
    "ten points": np.s_[:, 60:70],
    "longer than the context": np.s_[:, 50:115],
    "at the start": np.s_[:, :13],
    "at the end": np.s_[:, -13:],
    "around three readings": np.s_[:, np.r_[40:57, 60:80]],
    "every third point": np.s_[:, 20:140:3],
    "in one channel": np.s_[1, 60:100],
    "a channel starts late": np.s_[0, :50],
}


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("gap", GAPS)
def test_no_false_alarm_at_the_ends_or_beside_a_gap(watched, gap, causal):
    detector, series = copy(watched[0]).set_params(causal=causal), watched[1].copy()
    highest_usual = detector.predict(series)[40:-40].max()
    series[GAPS[gap]] = np.nan
    assert detector.predict(series).max() < 1.5 * highest_usual
    series[0, 200] += 1
    assert 200 <= detector.predict(series).argmax() <= 200 + detector.differences


@pytest.mark.parametrize("n_points", [1, 2, 5, 20])
def test_a_short_normal_series_raises_no_alarm(watched, n_points):
    detector, series = watched
    scores = detector.predict(series[:, 7 : 7 + n_points])
    assert scores.max() < detector.predict(series).max()


@pytest.mark.parametrize("causal", [False, True])
def test_a_spike_outscores_the_start_and_a_gap_in_a_clean_sine(causal):
    series = sine(0, 300)
    series[80:90], series[220] = np.nan, 10
    for baseline in 0, 21:
        detector = TRepAnomalyDetector(baseline=baseline, causal=causal)
        detector.set_params(encoder=small(hidden_dims=4))
        assert detector.fit_predict(series).argmax() == 220


def test_the_least_context_works_and_the_most_gaps_are_refused():
    detector = TRepAnomalyDetector(1, encoder=small(hidden_dims=4))
    assert np.isfinite(detector.fit_predict(WAVE)).all()
    with pytest.raises(ValueError, match=r"2 known value\(s\) in a row"):
        detector.set_params(differences=1).fit(np.resize([1, np.nan, 2, np.nan], 40))


def test_a_long_gap_in_a_trend_ends_in_no_false_jump():
    series = sine(0, 500, 0.02) + np.arange(500) / 4
    detector = TRepAnomalyDetector(16, 1, encoder=small(hidden_dims=4), causal=True)
    highest_usual = detector.fit(series[:200]).predict(series[200:]).max()
    series[250:450] = np.nan
    assert detector.predict(series[200:]).max() < 1.5 * highest_usual


@pytest.mark.parametrize("place", [1, 70, 298])
def test_a_fault_is_found_at_the_ends_and_right_after_a_gap(watched, place):
    detector, series = watched[0], watched[1].copy()
    series[:, 58:68] = np.nan
    series[0, place] += 3
    assert 0 <= detector.predict(series).argmax() - place <= detector.differences


def test_lost_readings_are_found_where_the_series_jumps(watched):
    detector, series = watched
    assert detector.predict(np.delete(series, np.s_[150:160], 1)).argmax() == 150


def test_a_faulty_stretch_outscores_the_steps_around_it(watched):
    detector, series = watched[0], watched[1].copy()
    series[0, 150:180] += np.random.default_rng(0).normal(0, 1, 30)
    scores = detector.predict(series)
    assert scores[152:178].min() > np.delete(scores, np.s_[148:182]).max()


@pytest.mark.parametrize("seed", range(5))
def test_the_second_match_is_the_nearest_row_away_from_the_first(seed):
    rng = np.random.default_rng(seed)
    rows, neighbours = rng.normal(size=(20, 3)), rng.normal(size=(1 + 3 * seed, 3))
    wanted = []
    for distances in np.linalg.norm(rows[:, None] - neighbours, axis=2):
        away = abs(np.arange(len(neighbours)) - distances.argmin()) > 2
        wanted.append(min(distances[away], default=distances.min()))
    assert_allclose(second_match(rows, neighbours, 2), wanted)


@pytest.mark.parametrize("context", [1, 4, 11])
def test_the_unknown_context_is_counted_window_by_window(context):
    missing = np.random.default_rng(context).random((2, 30)) < 0.4
    found = unknown_context(missing, context).reshape(30, -1, 5)
    for step, window in np.ndindex(found.shape[:2]):
        width = min(2**window, context + 1)
        part = missing[:, max(step + 1 - width, 0) : step + 1]
        shares = part.mean(axis=0).sum() / width, part.any(axis=0).sum() / width
        assert_allclose(found[step, window, :3], [step < width - 1, *shares])
    assert width == context + 1


def test_a_detector_of_the_first_format_cannot_read_backwards():
    path = Path(__file__).parent / "saved_models/format_1/TRepAnomalyDetector.joblib"
    detector, series, _ = joblib.load(path)
    with pytest.raises(ValueError, match="Fit it again"):
        detector.set_params(causal=False).predict(series)


@pytest.fixture(scope="module")
def flows():
    """The outflow repeats the random inflow two steps later, in other units."""
    inflow = np.random.default_rng(0).normal(size=402)
    return pd.DataFrame({"in": inflow[2:], "out": 500 + 100 * inflow[:-2]})


@pytest.fixture(scope="module")
def forecaster(flows):
    encoder = small(output_dims=64, hidden_dims=8)
    return TRepForecaster(2, 8, 0, encoder, target="out").fit(flows[:350], axis=0)


def test_one_channel_is_forecast_from_another(forecaster, flows):
    rolled = forecaster.predict_rolling(flows[:-2], 349, axis=0)
    truth = np.lib.stride_tricks.sliding_window_view(flows["out"][350:], 2)
    assert abs(rolled - truth).mean() < 0.3 * abs(truth - 500).mean()


def test_every_method_gives_the_same_forecast(forecaster, flows):
    y = flows[:350].T
    every = forecaster.predict_channels(y)
    assert every.shape == (2, 2) and forecaster.alpha_.shape == (2,)
    assert forecaster.predict(y) == every[1, -1]
    assert copy(forecaster).set_params(target=0).predict(y) == every[0, -1]
    assert_array_equal(forecaster.predict_channels(y[::-1].T, axis=0), every)
    assert_array_equal(forecaster.predict_rolling(y, 349, all_channels=True), [every])
    assert_allclose(forecaster.series_to_series_forecast(y, 2), every[1])


@pytest.mark.parametrize("differences", [1, 2])
def test_each_channel_is_summed_back_despite_its_own_gaps(differences):
    lines = np.arange(63.0) * [[1], [-30], [0]] + [[0], [1e4], [7]]
    y = lines[:, :60].copy()
    y[0, :5] = y[1, 20:24] = np.nan
    model = TRepForecaster(3, differences=differences, encoder=small(hidden_dims=4))
    assert_allclose(model.fit(y).predict_channels(y), lines[:, 60:], atol=1e-6)
    y[1] = np.nan
    warnings.simplefilter("ignore", RuntimeWarning)  # from aeon's check of variance
    assert np.isfinite(model.predict(y))
    with pytest.raises(ValueError, match=r"known value.* in channel 1"):
        model.predict_channels(y)


def test_a_bad_target_or_channel_is_refused(flows):
    for target, y, message in [
        (2, flows.T, "target"),
        ("heat", flows.T, r"the names \['in', 'out'\]"),
        ("in", flows.T.to_numpy(), "no names"),
        (0, flows, "axis=0"),
        (0, flows.assign(out=flows["out"][::2]).T, "Channel 1 has too few"),
    ]:
        model = TRepForecaster(2, 8, encoder=small(hidden_dims=4), target=target)
        with pytest.raises(ValueError, match=message):
            model.fit(y)
