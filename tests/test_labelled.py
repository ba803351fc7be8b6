"""Labelled series carry their groups through our tools and scikit-learn's."""

import pickle

import numpy as np
import pandas as pd
import pytest
from aeon.pipeline import make_pipeline as make_aeon_pipeline
from numpy.testing import assert_array_equal
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    cross_val_predict,
    train_test_split,
)
from sklearn.pipeline import make_pipeline

from aeon_ordinal._labelled import groups_of
from aeon_ordinal.classification import ShapeletTreeClassifier
from aeon_ordinal.datasets import (
    from_long,
    from_wide,
    make_graded_series,
    with_metadata,
)
from aeon_ordinal.transformations import (
    SAX,
    FuzzyRoughChannelSelector,
    FuzzyRoughSelector,
    TRepTransformer,
)

VALUES, y = make_graded_series(24, 20, n_channels=2, random_state=0)
GROUPS = np.repeat([f"patient {name}" for name in "fedcba"], 4)
X = with_metadata(VALUES, ["heat", "load"], GROUPS).assign_coords(step=0.5)
LONG = pd.DataFrame(
    {"who": list("pppqq"), "id": list("aaabb"), "t": [0, 2, 4, 2, 0], "v": range(5)}
)


class Witness(ShapeletTreeClassifier):
    """Notes the groups with which it was fitted."""

    def _fit_setup(self, X, y):
        checked = super()._fit_setup(X, y)
        self.seen_ = X.group.values
        assert len(self.seen_) == len(y)
        return checked


def test_groups_are_numbered_as_they_appear():
    assert groups_of(X[[5, 0, 6]]).tolist() == [0, 1, 0]
    assert groups_of(VALUES) is groups_of(with_metadata(VALUES)) is None


def test_short_cases_are_padded_and_what_is_known_is_kept():
    ragged = with_metadata([np.ones((1, 3)), np.ones((1, 2))], ["v"])
    assert_array_equal(ragged.values, [[[1, 1, 1]], [[1, 1, np.nan]]])
    assert with_metadata(ragged, groups=[7, 8]).channel.values.tolist() == ["v"]
    frame = with_metadata(LONG.set_index(["id", "t"])[["v"]])
    assert (frame.channel.item(), frame.step.item()) == ("v", 2)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"channels": ["a"]}, "each of the 2 channel"),
        ({"channels": ["a", "a"]}, "name of its own"),
        ({"groups": [1, 2]}, "each of the 24 cases"),
        ({"groups": [1] * 23 + [None]}, "case 23 is missing"),
    ],
)
def test_wrong_metadata_is_refused(given, message):
    with pytest.raises(ValueError, match=message):
        with_metadata(VALUES, **given)


def test_the_loaders_take_a_group():
    long = from_long(LONG, "id", "t", group="who")
    assert_array_equal(long.values, [[[0, 1, 2]], [[4, 3, np.nan]]])
    assert long.group.values.tolist() == ["p", "q"]
    assert (long.channel.item(), long.step.item()) == ("v", 2)
    pairs = from_long(LONG, "id", "t", group=["who", "id"])
    assert groups_of(pairs).tolist() == [0, 1]
    table = pd.DataFrame({"who": [4, 4], "x_0": 1, "y_0": 2, "x_5": 3, "y_5": 4})
    wide = from_wide(table, group="who")
    assert wide.sel(channel="y").values.tolist() == [[2, 4]] * 2
    assert (wide.group.values.tolist(), wide.step.item()) == ([4, 4], 5)
    with pytest.raises(ValueError, match="'a' is in both the groups 'p' and 'q'"):
        from_long(LONG.assign(who=list("ppqqq")), "id", "t", group="who")


@pytest.mark.parametrize(
    ("transformer", "channels", "step"),
    [
        (SAX(window=4), ["heat", "load"], 2),
        (FuzzyRoughChannelSelector(max_features=1), None, 0.5),
        (TRepTransformer(4, 1, pooling="steps", hidden_dims=4), [], 0.5),
    ],
)
def test_series_come_out_labelled(transformer, channels, step):
    new = X.assign_coords(age=("case", np.arange(24)))[:, ::-1]
    out = transformer.fit(X, y).transform(new)
    assert_array_equal(out.values, transformer.transform(VALUES))
    assert_array_equal(out.group, GROUPS)
    assert_array_equal(out.age, new.age)
    if channels is None:
        channels = X.channel.values[transformer.channels_selected_].tolist()
    assert list(out.indexes.get("channel", [])) == channels
    assert out.step == step


def test_sax_reads_its_own_padded_symbols():
    cases = [VALUES[0], VALUES[1, :, :12]]
    sax, ragged = SAX(window=4).fit(cases), with_metadata(cases)
    assert sax.words(ragged) == sax.words(cases)
    drawn = (sax.reconstruct(sax.transform(each))[1] for each in (ragged, cases))
    assert_array_equal(*drawn)


def test_the_feature_selector_reads_one_channel_as_a_table():
    fits = (FuzzyRoughSelector().fit_transform(each[:, :1], y) for each in (X, VALUES))
    assert_array_equal(*fits)


def test_groups_survive_splits_pipelines_and_searches():
    train, _, y_train, _, groups, _ = train_test_split(X, y, GROUPS, random_state=0)
    pipeline = make_pipeline(FuzzyRoughChannelSelector(), SAX(), Witness())
    grid = {"sax__window": [1, 2]}
    search = GridSearchCV(pipeline, grid, cv=GroupKFold(2), error_score="raise")
    search.fit(train, y_train, groups=train.group)
    assert_array_equal(search.best_estimator_[-1].seen_, groups)
    assert len(cross_val_predict(pipeline, X, y, cv=2)) == len(y)


@pytest.mark.parametrize("ensemble", [VotingClassifier, StackingClassifier])
def test_groups_survive_ensembles(ensemble):
    model = ensemble([("tree", Witness(random_state=0))]).fit(X, y)
    assert_array_equal(model.estimators_[0].seen_, GROUPS)
    assert_array_equal(model.predict(X[:, ::-1]), model.predict(X))


def test_aeons_pipeline_names_the_type_that_it_refuses():
    pipeline = make_aeon_pipeline(SAX(), ShapeletTreeClassifier())
    with pytest.raises(TypeError, match=r"DataArray.*must be of type np\.ndarray"):
        pipeline.fit(X, y)
    assert len(pipeline.fit(X.values, y).predict(X.values)) == len(y)


def test_a_model_stores_names_and_step_but_no_groups():
    skops = pytest.importorskip("skops.io")
    model = make_pipeline(SAX(), ShapeletTreeClassifier())
    model.fit(X.assign_coords(step=np.timedelta64(10, "ms")), y)
    assert b"patient" not in pickle.dumps(model)
    saved = skops.dumps(model)
    loaded = skops.loads(saved, trusted=skops.get_untrusted_types(data=saved))
    assert loaded[1].metadata_["channels"] == ["heat", "load"]
    assert pd.Timedelta(loaded[1].metadata_["step"]) == pd.Timedelta("10ms")


def test_a_time_coordinate_gives_the_step():
    timed = X.assign_coords(time=np.arange(20) / 2)
    with pytest.raises(ValueError, match=r"step of 1\.0 between"):
        SAX().fit(X).transform(timed[:, :, ::2])


def test_dimensions_go_by_name():
    sax = SAX().fit(X)
    assert_array_equal(sax.transform(X.transpose()), sax.transform(X))
    with pytest.raises(ValueError, match=r"X\[\[0\]\]"):
        sax.transform(X[0])


def test_sktime_adapters_take_and_return_labelled_series():
    adapters = pytest.importorskip("aeon_ordinal.sktime")
    assert_array_equal(adapters.SAX().fit_transform(X).group, GROUPS)
    tree = adapters.ShapeletTreeClassifier(random_state=0).fit(X, y)
    assert_array_equal(tree.distances(X[:, ::-1]), tree.distances(VALUES))
    assert tree.score(X, y) == tree.score(VALUES, y)
    with pytest.raises(TypeError, match="cannot split labelled"):
        tree.fit_predict(X, y, cv=2)


def test_explanations_and_plots_take_labelled_series():
    pytest.importorskip("matplotlib")
    from aeon_ordinal.visualisation import plot_distances, plot_sax, plot_shapelets

    tree = ShapeletTreeClassifier(random_state=0).fit(X, y)
    assert str(tree.explain(X[:, ::-1])[0]) == str(tree.explain(VALUES)[0])
    plot_distances(tree, X, y)
    plot_shapelets(tree, X)
    plot_sax(SAX().fit(X), X)
