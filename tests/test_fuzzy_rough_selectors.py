"""The fuzzy-rough selectors as their users meet them."""

import signal
import tracemalloc
from pathlib import Path

import joblib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import skops.io
from aeon.classification.compose import ClassifierPipeline
from aeon.transformations.collection.compose import CollectionTransformerPipeline
from aeon.transformations.collection.feature_based import SevenNumberSummary
from aeon.transformations.collection.unequal_length import Padder
from numpy.testing import assert_allclose, assert_array_equal
from oracles import bumps
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from test_behaviour import python
from test_fuzzy_rough import TREE, table

from aeon_ordinal._fuzzy_rough.reduct import Reduct
from aeon_ordinal.datasets import SERIES_KINDS, make_graded_series
from aeon_ordinal.labels import LabelTree
from aeon_ordinal.transformations import (
    CDCoverShapeletTransform,
    FuzzyRoughChannelSelector,
    FuzzyRoughSelector,
)
from aeon_ordinal.visualisation import plot_selection

X, Y = table(0)
NAMES = [f"$x_{i}^" for i in range(20)]
SERIES = X.reshape(90, 4, 5)
BOTH = pytest.mark.parametrize(
    ("cls", "X"), [(FuzzyRoughSelector, X), (FuzzyRoughChannelSelector, SERIES)]
)

pytestmark = pytest.mark.filterwarnings("error")


def steps(X, y=Y, **params):
    return FuzzyRoughSelector(**params).fit(X, y).steps_.to_numpy(float)


def test_it_is_a_scikit_learn_selector():
    frame = pd.DataFrame(X, index=range(100, 190), columns=NAMES)
    selector = FuzzyRoughSelector(sigma=0.1).set_output(transform="pandas")
    kept = selector.fit_transform(frame, Y)
    columns = selector.get_support(indices=True)
    assert columns.tolist() == sorted(selector.selected_) != list(range(20))
    assert kept.equals(frame.iloc[:, columns])
    assert selector.get_feature_names_out().tolist() == list(kept)
    assert_array_equal(selector.inverse_transform(kept), X * selector.get_support())
    fed = clone(selector).partial_fit(frame, Y)
    for method in (selector.transform, fed.partial_fit):
        with pytest.raises(ValueError, match="same order"):
            method(frame[NAMES[::-1]], Y)
    with pytest.raises(NotFittedError):
        clone(selector).get_support()


@pytest.mark.parametrize("maker", [CDCoverShapeletTransform(), SevenNumberSummary()])
def test_it_follows_a_transformer_in_either_kind_of_pipeline(maker):
    series, y = bumps(60, 2)
    chain = [FuzzyRoughChannelSelector(), maker, FuzzyRoughSelector()]
    search = GridSearchCV(
        make_pipeline(*chain, RidgeClassifier()),
        {"fuzzyroughselector__epsilon": [0.01]},
        cv=2,
    ).fit(series, y)
    in_aeon = ClassifierPipeline(chain, RidgeClassifier()).fit(series, y)
    assert_array_equal(in_aeon.predict(series), search.predict(series))
    assert_array_equal(
        CollectionTransformerPipeline(chain).fit_transform(series, y),
        search.best_estimator_[:-1].transform(series),
    )


def test_every_way_to_give_the_tree_agrees():
    paths = np.array(["", "a", "b", "a/x", "a/y", "b/x", "b/y", "b/y/z"])[Y]
    expected = steps(X, hierarchy=TREE)
    assert_array_equal(steps(X, hierarchy=LabelTree(TREE)), expected)
    assert_array_equal(steps(X, paths.tolist(), hierarchy="/"), expected)
    assert_array_equal(steps(X, pd.Categorical(paths), hierarchy="/"), expected)
    assert_array_equal(steps(X), steps(X, hierarchy=TREE, strategy="exclusive"))


def test_units_types_and_layouts_do_not_matter(tmp_path):
    whole = (100 * X).round()
    np.save(tmp_path / "X.npy", whole)
    for same in [
        *(whole.astype(dtype) for dtype in ("f4", "i2", ">f8", object)),
        np.asfortranarray(whole),
        np.load(tmp_path / "X.npy", mmap_mode="r"),
        whole.tolist(),
        whole[:, None],
        pd.DataFrame(whole).convert_dtypes(),
        whole + 1e9,
        whole * np.logspace(-200, 200, 20),
    ]:
        assert_allclose(steps(same), steps(whole))


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e308])
def test_a_bad_value_is_named(value):
    bad = pd.DataFrame(X, columns=NAMES)
    fitted = FuzzyRoughSelector().fit(bad, Y)
    bad.iloc[7, 2] = value
    for method in (FuzzyRoughSelector().fit, fitted.transform):
        with pytest.raises(ValueError, match=r"Case 7 .* column '\$x_2"):
            method(bad, Y)


@pytest.mark.parametrize(
    ("params", "X", "y", "message"),
    [
        ({"strategy": "flat"}, X, Y, "strategy must be one of"),
        ({"sigma": 0}, X, Y, "sigma must be"),
        ({"sigma": np.nan}, X, Y, "sigma must be"),
        ({"epsilon": np.nan}, X, Y, "epsilon must be"),
        ({"max_features": 0}, X, Y, "max_features"),
        ({"max_features": "all"}, X, Y, "max_features must be"),
        ({"hierarchy": TREE}, X, Y + 1, r"\[8\] are not in the hierarchy"),
        ({"hierarchy": TREE | {1: 3}}, X, Y, "cycle"),
        ({}, X, X[:, 0], "continuous"),
        ({}, X, ["a", *Y[1:]], "mix numbers and text"),
        ({}, X, [None, *Y[1:]], "case 0 is missing"),
        ({}, X, Y[1:], "90 cases.*89 labels"),
        ({}, X, None, "None"),
        ({}, X[:0], Y[:0], "0 sample"),
        ({}, SERIES, Y, "FuzzyRoughChannelSelector"),
        ({}, [X[:1], X[:1, 1:]], Y[:2], r"case 1 has \(1, 19\)"),
        ({}, np.zeros((20_001, 1)), np.arange(20_001), "limit is 20,000"),
    ],
)
def test_bad_input_is_explained(params, X, y, message):
    for method in ("fit", "partial_fit"):
        with pytest.raises(ValueError, match=message):
            getattr(FuzzyRoughSelector(**params), method)(X, y)


def test_data_that_say_nothing_still_leave_a_feature():
    for same in (np.ones((90, 3)), np.tile(X[0], (90, 1))):
        with pytest.warns(UserWarning, match="means nothing"):
            selector = FuzzyRoughSelector().fit(same, Y)
        assert (selector.selected_.tolist(), selector.dependency_) == ([0], 0)
    with pytest.warns(UserWarning, match="arbitrary"):
        assert FuzzyRoughSelector().fit(X, 0 * Y).transform(X).shape == (90, 1)


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_twins_in_other_classes_do_not_pass_in_silence(method):
    rng = np.random.default_rng(0)
    flags = rng.integers(0, 2, (2000, 3))
    learn = getattr(FuzzyRoughSelector(), method)
    with pytest.warns(UserWarning, match="dependency of 0, "):
        learn(flags, flags[:, 2] ^ (rng.random(2000) < 0.05))
    learn = getattr(FuzzyRoughSelector(), method)
    assert learn(flags, flags[:, 2]).selected_.tolist() == [2]


def test_nan_padding_takes_unequal_lengths_through_aeons_pipeline():
    series, y = bumps(40, 2)
    unequal = [case[:, : 28 + i % 12] for i, case in enumerate(series)]
    selector, maker = FuzzyRoughChannelSelector(), CDCoverShapeletTransform()
    padded = CollectionTransformerPipeline([Padder(50, np.nan), selector, maker])
    expected = make_pipeline(selector, maker).fit_transform(unequal, y)
    assert_array_equal(padded.fit(unequal, y).transform(unequal), expected)


def test_a_capped_selection_outgrows_a_poor_start():
    telling = np.column_stack([X, Y])
    selector = FuzzyRoughSelector(max_features=1)
    for case, label in zip(telling, Y, strict=True):
        assert len(selector.partial_fit([case], [label]).selected_) == 1
    assert selector.selected_.tolist() == [20]
    assert_array_equal(steps(X, max_features=3), steps(X)[:3])


def test_a_new_strategy_applies_to_the_old_cases_too():
    selector = FuzzyRoughSelector(hierarchy=TREE, sigma=0.5).partial_fit(X, Y)
    selector.set_params(strategy="sibling").partial_fit(X[:1], Y[:1])
    fresh = clone(selector).fit(np.vstack([X, X[:1]]), [*Y, Y[0]])
    assert_allclose(selector.full_dependency_, fresh.full_dependency_)


@BOTH
def test_a_failed_batch_changes_nothing(cls, X, monkeypatch):
    def interrupt(*args):
        raise KeyboardInterrupt

    selector = cls(hierarchy=TREE).partial_fit(X[:4], Y[:4])
    before = joblib.hash(selector)
    for batch in [(X, Y + 1), (X, Y[1:]), (X[:, 1:], Y), (X * np.inf, Y), (X[:0], [])]:
        with pytest.raises(ValueError, match=r"."):
            selector.partial_fit(*batch)
    monkeypatch.setattr(Reduct, "prune", interrupt)
    with pytest.raises(KeyboardInterrupt):
        selector.partial_fit(9 * X, Y)
    assert joblib.hash(selector) == before


@BOTH
@pytest.mark.parametrize("prune", [True, False])
def test_saving_between_batches_changes_nothing(cls, X, prune, tmp_path):
    steady, saved = cls(hierarchy=LabelTree(TREE)), cls(hierarchy=LabelTree(TREE))
    for number, batch in enumerate(np.array_split(np.argsort(Y), 4)):
        steady.partial_fit(X[batch], Y[batch], prune=prune)
        saved.partial_fit(X[batch], Y[batch], prune=prune)
        joblib.dump(saved, path := tmp_path / str(number))
        saved = joblib.load(path, mmap_mode="r")
        if number == 1:
            blob = skops.io.dumps(joblib.load(path))
            trusted = skops.io.get_untrusted_types(data=blob)
            assert not any(
                "_rough." in name.replace("fuzzy_rough", "") for name in trusted
            )
            saved = skops.io.loads(blob, trusted)
    assert saved.prune().steps_.equals(steady.prune().steps_)
    assert_array_equal(saved.transform(X), steady.transform(X))


def test_the_telling_channels_are_found_among_noise():
    rng = np.random.default_rng(0)
    series, y = rng.normal(size=(120, 12, 60)), np.arange(120) % 4
    series[:, 9] += 3 * (y % 2)[:, None]
    series[:, 4] *= 1 + 3 * (y // 2)[:, None]
    selector = FuzzyRoughChannelSelector()
    for batch in np.split(np.arange(120), 3):
        selector.partial_fit(series[batch], y[batch])
    assert selector.get_support(indices=True).tolist() == [4, 9]
    assert_array_equal(selector.transform(series), series[:, selector.get_support()])


@pytest.mark.parametrize("kind", SERIES_KINDS)
def test_a_channel_is_found_whatever_gives_the_grade(kind):
    data = make_graded_series(kind=kind, n_channels=6, random_state=0)
    assert FuzzyRoughChannelSelector().fit(*data).channels_selected_ == [0]


def test_memory_is_linear_in_the_cases():
    X, y = table(0, 8000, 6)
    steps(X[:50], y[:50])  # compile
    tracemalloc.start()
    steps(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(X) ** 2 / 4


def test_a_long_fit_shows_progress_and_stops_on_ctrl_c():
    process = python("""
import signal, numpy as np
from aeon_ordinal.transformations import FuzzyRoughSelector
signal.signal(signal.SIGINT, signal.default_int_handler)
X = np.random.default_rng(0).random((200_000, 50))
FuzzyRoughSelector(n_jobs=2, verbose=True).fit(X, np.arange(len(X)) % 4)
""")
    shown = ""
    while "%|" not in shown and process.poll() is None:
        shown += process.stderr.read(1)
    process.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in process.communicate(timeout=120)[1], shown


def test_the_plot_shows_each_step_under_its_name():
    frame = pd.DataFrame(X, columns=NAMES)
    selector = (
        FuzzyRoughSelector()
        .partial_fit(frame[:30], Y[:30])
        .partial_fit(frame[30:], Y[30:])
    )
    ax, log = plot_selection(selector), selector.steps_
    ax.figure.canvas.draw()
    assert_array_equal(ax.lines[0].get_ydata()[:-1], log["dependency"])
    assert ax.lines[0].get_ydata()[-1] == selector.dependency_
    shown = [label.get_text() for label in ax.get_xticklabels()]
    assert shown[: len(log)] == [NAMES[feature] for feature in log["feature"]]
    channels = FuzzyRoughChannelSelector().fit(SERIES, Y)
    assert "channels" in plot_selection(channels, names="abcd").get_title("left")
    with pytest.raises(ValueError, match="4 names"):
        plot_selection(channels, names="abc")
    with pytest.raises(TypeError, match="FuzzyRoughSelector"):
        plot_selection(RidgeClassifier())
    plt.close("all")


@BOTH
def test_fit_keeps_nothing_of_any_case(cls, X):
    def arrays(selector):
        state = selector._state["reduct"].values()
        return [part for part in state if isinstance(part, np.ndarray)]

    fitted, fed = cls().fit(X, Y), cls().partial_fit(X, Y)
    assert not any(len(part) == len(X) for part in arrays(fitted))
    assert not any(np.isin(X, part).any() for part in arrays(fitted))
    assert fitted.prune().steps_.equals(fed.steps_)
    assert (fitted.dependency_, fitted.n_cases_seen_) == (fed.dependency_, len(X))
    with pytest.raises(ValueError, match="fit keeps none"):
        fitted.partial_fit(X, Y)


@pytest.mark.parametrize("cls", [FuzzyRoughSelector, FuzzyRoughChannelSelector])
def test_a_selector_of_format_1_takes_more_batches(cls):
    folder = Path(__file__).with_name("saved_models") / "format_1"
    old, new, _ = joblib.load(folder / f"{cls.__name__}.joblib")
    assert_allclose(old.dependency_, old.steps_["dependency"].iloc[-1])
    reduct, y = old._reduct(), np.resize(["none", "mild", "severe"], 9)
    points = reduct.table.reshape(9, -1)
    gaps = ((points[:, None] - points) ** 2).sum(axis=2)
    assert_allclose(np.where(y[:, None] != y, gaps, np.inf).min(1), reduct.on_all)
    assert old.partial_fit(new, y).n_cases_seen_ == 18


@pytest.mark.parametrize("method", ["fit", "fit_transform", "partial_fit"])
def test_labels_indexed_in_another_order_are_refused(method):
    frame, y = pd.DataFrame(X), pd.Series(Y)
    learn = getattr(FuzzyRoughSelector().partial_fit(frame, y), method)
    with pytest.raises(ValueError, match="another order"):
        learn(frame, y[::-1])


def test_a_very_wide_table_is_refused_unless_few_features_are_wanted():
    wide, y = np.random.default_rng(0).normal(size=(20, 100_000)), np.arange(20) % 4
    with pytest.raises(ValueError, match="Set max_features"):
        FuzzyRoughSelector(max_features=None).fit(wide, y)
    for params in {"max_features": 5}, {"sigma": 0.2}:
        assert len(FuzzyRoughSelector(**params).fit(wide, y).selected_) <= 5


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize(("width", "limit"), [(600, 250), (3000, 300), (12_000, 1000)])
def test_the_default_keeps_a_tenth_of_a_wide_table(method, width, limit):
    learn = getattr(FuzzyRoughSelector(), method)
    assert len(learn(*table(0, 30, width)).selected_) == limit


def test_only_the_default_limits_a_selection():
    X, y = table(0, 30, 600)
    unlimited = FuzzyRoughSelector(max_features=None).fit(X, y)
    assert len(unlimited.selected_) > 250
    assert_allclose(steps(X, y, sigma=unlimited.sigma_), steps(X, y, max_features=None))


def test_copies_do_not_crowd_out_other_columns():
    X, y = table(0, 60, 120)
    selector = FuzzyRoughSelector().fit(np.hstack([X, -X, 3 * X + 1, X]), y)
    assert sorted(selector.selected_[:120] % 120) == list(range(120))


def test_noise_does_not_crowd_out_the_telling_columns_of_a_wide_table():
    X, y = table(0, 90, 600)
    coins = np.random.default_rng(0).integers(0, 2, (90, 2400))
    selector = FuzzyRoughSelector().fit(np.hstack([X + y[:, None], coins]), y)
    assert selector.selected_.max() < 600
