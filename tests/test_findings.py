"""Explanations find what was planted, and say it in the user's terms."""

import pickle

import numpy as np
import pandas as pd
import pytest
from aeon.transformations.collection.feature_based import SevenNumberSummary
from numpy.testing import assert_allclose

from aeon_ordinal import visualisation as vis
from aeon_ordinal._features.plain import measure, spans_and_bands, to_points
from aeon_ordinal.classification import (
    OrdinalShapeletClassifier,
    ShapeletTreeClassifier,
)
from aeon_ordinal.classification._terms import Terms
from aeon_ordinal.classification._usual import fit_usual
from aeon_ordinal.datasets import make_graded_series, with_metadata
from aeon_ordinal.transformations import SAX, FuzzyRoughChannelSelector
from aeon_ordinal.visualisation._canvas import class_colours

plt = pytest.importorskip("matplotlib.pyplot")

NAMES = ["T24", "Ps30", "$_a_$", "W31"]
T, Y = np.arange(64), np.arange(120) % 3
PHASES = np.random.default_rng(1).uniform(0, 7, (120, 1))
NOISE = np.random.default_rng(2).normal(size=(120, 64))
CYCLES, HERTZ = {"step": 1.0}, {"step": np.timedelta64(10, "ms")}


def planted(pattern=T >= 56, coords=CYCLES):
    X = np.random.default_rng(0).normal(50, 1, (120, 4, 64))
    X[:, 1] += 2.0 * Y[:, None] * pattern
    X = with_metadata(X, NAMES).assign_coords(coords)
    return X.assign_attrs(time_name="cycle")


def fit(X, y=Y, **params):
    return OrdinalShapeletClassifier(random_state=0, **params).fit(X[:90], y[:90])


@pytest.fixture(scope="module")
def model():
    return fit(planted())


@pytest.fixture(autouse=True)
def render_every_figure():
    plt.switch_backend("agg")
    yield
    for number in plt.get_fignums():
        plt.figure(number).draw_without_rendering()
    plt.close("all")


@pytest.mark.parametrize(
    ("pattern", "coords", "kind", "words"),
    [
        (T >= 56, CYCLES, "level", "Ps30 is high in the last 8 cycles (mean 5"),
        (-1 * (T < 16), HERTZ, "level", "Ps30 is low in the first 160 ms"),
        (
            (T >= 24) & (T < 40),
            CYCLES | {"end": 163},
            "level",
            "Ps30 is high from cycle 124 to 139",
        ),
        (T / 32 - 1, CYCLES, "trend", "Ps30 is rising throughout"),
        (NOISE * (T >= 32), CYCLES, "variability", "Ps30 varies more than usual"),
    ],
)
def test_a_planted_channel_and_time_are_found(pattern, coords, kind, words):
    X = planted(pattern, coords)
    model = fit(X)
    assert model.channel_importances_.index.tolist() == NAMES
    assert model.channel_importances_["Ps30"] > 0.7
    assert_allclose(model.channel_importances_.sum(), 1)
    reasons = model.explain(X[92::3])
    for why in reasons:
        table, shift = why.by_channel(), why.score - why.base
        assert_allclose(
            [table.contribution.sum(), why.by_kind().contribution.sum()], shift
        )
        assert table.contribution["Ps30"] > 0.8 * shift
        assert why.by_kind().index[0] == kind
    assert np.mean([words in str(why).splitlines()[2] for why in reasons]) >= 0.8


def test_a_planted_frequency_is_found_in_hertz():
    X = planted(0.5 * np.sin(2 * np.pi * 0.2 * T + PHASES), HERTZ)
    for why in fit(X).explain(X[92::3]):
        assert why.by_kind().index[0] == "frequency band"
        *words, low, _, high, unit = why.by_channel().finding.iloc[0].split()
        assert (" ".join(words), unit) == ("Ps30 has high power at", "Hz")
        assert 12 < float(low) <= 20 <= float(high) < 28


def test_a_pattern_that_no_plain_statistic_follows_is_a_shape():
    X, y = make_graded_series(120, kind="shape", random_state=0)
    why = fit(X, y).explain(X[90:][y[90:] == 3])[0]
    assert why.by_kind().index[0] == "shape"
    assert len(vis.plot_explanation(why)[-1].patches) == len(why.by_kind())


def test_the_lowest_grade_is_seldom_called_unusual(model):
    findings = [
        why.by_channel().finding["Ps30"] for why in model.explain(planted()[90::3])
    ]
    assert np.mean(["has its usual level" in text for text in findings]) >= 0.7


@pytest.mark.parametrize("features", [["mixed_channels"], ["channel_pairs"]])
def test_credit_goes_back_to_both_channels_that_move_together(features):
    X = planted(0 * T)
    X.values[:, [1, 3]] += (Y[:, None] * NOISE)[:, None]
    model = fit(X, features=features)
    assert set(model.channel_importances_.nlargest(2).index) == {"Ps30", "W31"}
    assert set(model.explain(X[-1:])[0].by_channel().index[:2]) == {"Ps30", "W31"}


def test_static_values_and_the_rest_have_rows_of_their_own():
    X = planted(0 * T).assign_coords(
        static_age=("case", 10.0 * Y), static_sex=("case", ["f", "m"] * 60)
    )
    model = fit(X, features=["values"], views=[SevenNumberSummary()])
    why = model.explain(X[-1:])[0]
    assert model.channel_importances_.index[:6].tolist() == [*NAMES, "age", "sex"]
    assert why.by_channel().index[0] == "age"
    assert why.by_kind().index[0] == "static value"
    vis.plot_explanation(why)
    X = planted()
    why = fit(X, features=(), views=[SevenNumberSummary()]).explain(X[-1:])[0]
    assert_allclose(why.by_channel().contribution["(other)"], why.score - why.base)
    assert "T24 has no effect" in str(why)


def test_a_dead_channel_is_not_described_by_its_filling(model):
    X = planted()[-1:].copy()
    X.values[:, 1] = np.nan
    why = model.explain(X)[0]
    assert (
        why.by_channel().finding["Ps30"] == "Ps30 has no readings, so it was estimated"
    )
    assert_allclose(why.saliency.sum(), why.score - why.base)
    vis.plot_explanation(why)


def test_a_model_without_the_usual_range_makes_no_comparison(model):
    model = pickle.loads(pickle.dumps(model))
    model._usual["ranges"] = {}  # as it is loaded from format 1
    why = model.explain(planted()[-1:])[0]
    assert why.by_channel().finding.iloc[0].startswith("the level of Ps30 ")
    assert "usual" not in str(why).lower()
    assert not vis.plot_explanation(why)[0].collections


def test_the_usual_range_is_of_the_lowest_grade_and_copies_no_case():
    X = planted().values
    low, high = fit_usual(X, Y == 0)["ranges"]["readings"]
    assert_allclose([low, high], np.quantile(X[Y == 0], [0.025, 0.975], axis=0))
    assert not fit_usual(X, np.arange(120) < 4)["ranges"]


def test_the_statistics_follow_their_formulas():
    (spans, bands), x = spans_and_bands(64), 1e6 + NOISE[0, :50]
    found = measure(x, spans, bands)
    for i, ends in enumerate(zip(*to_points(spans, 50), strict=True)):
        t = np.arange(*ends)
        assert_allclose(
            [found[kind][i] for kind in ("level", "trend", "variability")],
            [x[t].mean(), np.polyfit(t, x[t], 1)[0], x[t].std()],
            atol=1e-7,
        )


@pytest.mark.parametrize(
    ("known", "middle", "last", "band"),
    [
        ({}, "at t = 2..3", "4 readings", "0.1 to 0.2 per reading"),
        (
            {"step": 2.0, "time_name": "Days", "end": 20},
            "from Days 6 to 8",
            "8 days",
            "0.05 to 0.1 per day",
        ),
        (
            {"step": 0.5, "time_name": "t"},
            "from t 1 to 1.5",
            "4 readings",
            "0.1 to 0.2 per reading",
        ),
        (
            {"step": pd.Timedelta("500ms"), "end": pd.Timedelta("10s")},
            "from 6.5 to 7 s",
            "2 s",
            "0.2 to 0.4 Hz",
        ),
        (
            {"step": pd.Timedelta("1h"), "end": pd.Timestamp("2026-03-01 09:00")},
            "from 2026-03-01 02:00:00 to 2026-03-01 03:00:00",
            "4 h",
            "2.78e-05 to 5.56e-05 Hz (periods of 5 h to 10 h)",
        ),
    ],
)
def test_times_and_frequencies_are_in_the_users_units(known, middle, last, band):
    terms = Terms(("a",), **known)
    assert terms.during(2, 4, 10) == middle
    assert terms.during(6, 10, 10) == f"in the last {last}"
    assert terms.band(0.1, 0.2) == band


def test_the_other_plots_use_the_names(model):
    X = planted(coords=CYCLES | {"end": 163})[:90]
    panel = vis.plot_explanation(model.explain(X[2:3])[0], max_channels=1)[0]
    assert (panel.get_ylabel(), panel.get_xlabel()) == ("Ps30", "cycle")
    assert panel.lines[0].get_xdata()[[0, -1]].tolist() == [100, 163]
    assert vis.plot_shapelets(model, X, top=1)[0, 0].get_ylabel() == "Ps30"
    tree = ShapeletTreeClassifier(max_depth=1, random_state=0).fit(X[:18], Y[:18])
    name, why = NAMES[tree.shapelets_[0].channel], tree.explain(X[:1])[0]
    selector = FuzzyRoughChannelSelector().fit(X, Y[:90])
    assert name in str(why)
    assert name in vis.export_text(tree)
    assert vis.plot_explanation(why, tree=tree)[0].get_ylabel() == name
    assert name in vis.plot_distances(tree, X, Y[:90]).get_xlabel()
    assert f"0: {name}" in [text.get_text() for text in vis.plot_tree(tree).texts]
    assert "Ps30" in vis.plot_sax(SAX().fit(X), X, channel=1).get_ylabel()
    assert vis.plot_selection(selector).get_xticklabels()[0].get_text() in NAMES


def test_many_classes_with_no_order_get_hues_and_not_a_ramp():
    assert class_colours(10, ordered=False) == list(plt.get_cmap("tab10").colors)


@pytest.mark.parametrize(
    "ends",
    [
        np.arange(30),
        pd.date_range("2026", periods=30).to_numpy(),
        pd.to_timedelta(range(30), "s").to_numpy(),
    ],
)
def test_a_timeline_has_a_panel_for_each_recording_in_time_order(model, ends):
    recordings = pd.Series([("a", 1)] * 20 + [("b", 1)] * 9 + [("c", 2)]).to_numpy()
    X = planted(coords={})[90:].assign_coords(
        recording=("case", recordings), end=("case", ends[::-1])
    )
    timeline = model.predict_timeline(X)
    axes = vis.plot_timeline(timeline, Y[90:])
    assert [ax.get_title("left") for ax in axes] == ["a, 1", "b, 1", "c, 2"]
    predicted, true = (line.get_ydata() for line in axes[0].lines)
    assert predicted.tolist() == timeline["grade"].tolist()[19::-1]
    assert true.tolist() == Y[109:89:-1].tolist()
    assert_allclose(axes[0].collections[0].get_array().T, timeline.iloc[19::-1, 1:])
    assert len(vis.plot_timeline(timeline, recordings=[("b", 1)])) == 1
    with pytest.raises(ValueError, match="recordings must list"):
        vis.plot_timeline(timeline, recordings=["z"])
    with pytest.raises(TypeError, match="predict_timeline"):
        vis.plot_timeline(model.predict(X))
