"""A model holds new series to its channels and step, and labels to their cases."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from aeon_ordinal import classification, transformations
from aeon_ordinal.anomaly_detection import TRepAnomalyDetector
from aeon_ordinal.datasets import (
    from_long,
    from_wide,
    make_graded_series,
    with_metadata,
)
from aeon_ordinal.forecasting import TRepForecaster
from aeon_ordinal.transformations import SAX

X, y = make_graded_series(16, 20, n_channels=2, random_state=0)
FRAME = pd.concat(
    {100 + i: pd.DataFrame(case.T, columns=["a", "b"]) for i, case in enumerate(X)},
    names=["id", "t"],
)
TABLE = FRAME.reset_index()
SUPERVISED = [
    "CDCoverShapeletTransform",
    "FuzzyRoughChannelSelector",
    "HierarchicalClassifier",
    "OrdinalShapeletClassifier",
    "ShapeletFeatures",
    "ShapeletTreeClassifier",
]
NAMES = [*SUPERVISED, "SAX", "SpanFeatures", "TRepTransformer"]


@pytest.fixture(params=["aeon", "sktime"])
def make(request):
    def make(name):
        cls = getattr(classification, name, None) or getattr(transformations, name)
        params = cls._get_test_params()
        if request.param == "sktime":
            cls = getattr(pytest.importorskip("aeon_ordinal.sktime"), name)
        return cls(**(params[0] if isinstance(params, list) else params))

    return make


def answer(model, X):
    return (getattr(model, "predict_proba", None) or model.transform)(X)


def read(table, **options):
    return from_long(table, "id", "t", **options)


@pytest.mark.parametrize("name", NAMES)
def test_channels_go_by_name_and_the_step_is_held(make, name):
    model = make(name).fit(FRAME, y)
    assert_array_equal(answer(model, FRAME[["b", "a"]]), answer(model, FRAME))
    swapped = TABLE[["id", "t", "b", "a"]]
    assert_array_equal(answer(model, read(swapped, group="id")), answer(model, X))
    with pytest.raises(ValueError, match="one channel named 'b'"):
        answer(model, FRAME.rename(columns={"b": "c"}))
    with pytest.raises(ValueError, match=r"channels=\['a', 'b'\]"):
        answer(model, read(swapped))
    slow = TABLE[TABLE.t % 2 == 0]
    for new in read(slow), read(slow, group="id"), slow.set_index(["id", "t"]):
        with pytest.raises(ValueError, match=r"step=1\.0"):
            answer(model, new)


@pytest.mark.parametrize("name", SUPERVISED)
def test_labels_in_another_order_than_their_ids_are_refused(make, name):
    labels = pd.Series(y, FRAME.index.unique(0))
    with pytest.raises(ValueError, match="in another order"):
        make(name).fit(FRAME, labels[::-1])
    make(name).fit(FRAME, labels)


def test_score_and_wide_frames_check_the_order_of_labels_too():
    wide, labels = pd.DataFrame(X[:, 0]), pd.Series(y)
    model = classification.ShapeletTreeClassifier().fit(wide, labels)
    with pytest.raises(ValueError, match="in another order"):
        model.score(wide, labels[::-1])


def test_a_slow_case_gets_one_answer_alone_and_in_company():
    model = transformations.SpanFeatures().fit(read(TABLE))
    slow = TABLE[(TABLE.id == 100) & (TABLE.t % 2 == 0)]
    company = read(pd.concat([slow, TABLE[TABLE.id == 101]]))
    alone = model.transform(read(slow, step=1))
    assert_array_equal(alone[0], model.transform(company)[0])


def test_durations_are_compared_and_months_are_one_step():
    def dated(freq, start="2023"):
        times = pd.date_range(start, periods=2, freq=freq)
        return read(pd.DataFrame({"id": 0, "t": times, "v": [1, 2]}))

    sax = SAX().fit(dated("MS"))
    sax.transform(dated("MS", "2023-02"))
    with pytest.raises(ValueError, match="step='31 days 00:00:00'"):
        sax.transform(dated("W"))


def test_lists_of_frames_go_by_name(make):
    model = make("SpanFeatures").fit(FRAME)
    frames = [FRAME.loc[100][["b", "a"]], FRAME.loc[101][["b", "a"]]]
    if not hasattr(model, "aeon_"):
        frames = [frames[0].T, FRAME.loc[101].T]
    assert_array_equal(model.transform(frames), model.transform(X[:2]))


def test_what_goes_by_position_and_what_is_left_out():
    sax = SAX().fit(FRAME)
    for new in (
        FRAME.set_axis([0, 1], axis=1),
        FRAME.rename(columns=str.upper),
        FRAME.assign(c=np.nan)[["c", "b", "a"]],
    ):
        assert_array_equal(sax.transform(new), sax.transform(X))
    bare = SAX().fit(X)
    assert_array_equal(bare.transform(FRAME[["b", "a"]]), bare.transform(X[:, ::-1]))


def test_a_loaders_names_refuse_but_never_rearrange():
    plain = pickle.loads(pickle.dumps(read(TABLE)))
    assert type(plain) is np.ndarray
    for train in plain[::2], list(plain), with_metadata(plain, groups=y):
        with pytest.raises(ValueError, match="channels="):
            SAX().fit(train).transform(FRAME[["b", "a"]])
    SAX().fit(plain[:, :1]).transform(FRAME[["b"]])  # these names are plainly stale
    wide = pd.DataFrame({"x_0": [1], "x_1": 2, "y_0": 3, "y_1": 4})
    with pytest.raises(ValueError, match=r"channels \['y', 'x'\]"):
        SAX().fit(from_wide(wide)).transform(from_wide(wide.iloc[:, ::-1]))


def test_a_loaders_names_reach_the_steps_of_a_sktime_pipeline():
    adapters = pytest.importorskip("aeon_ordinal.sktime")
    pipeline = adapters.SAX() * adapters.ShapeletTreeClassifier()
    with pytest.raises(ValueError, match="channels="):
        pipeline.fit(read(TABLE), y).predict(read(TABLE, channels=["b", "a"]))


def test_passthrough_matches_channels_by_name():
    labelled = with_metadata(FRAME)
    model = classification.HierarchicalClassifier(transformer="passthrough")
    model.fit(labelled, y)
    assert_array_equal(model.predict_proba(labelled[:, ::-1]), model.predict_proba(X))


def test_estimators_of_one_series_go_by_name_and_step():
    frame = FRAME.loc[100]
    detector = TRepAnomalyDetector._create_test_instance().fit(frame, axis=0)
    scores = detector.predict(X[0])
    assert_array_equal(detector.predict(frame[["b", "a"]], axis=0), scores)
    assert_array_equal(detector.predict(with_metadata(FRAME)[0, ::-1]), scores)
    forecaster = TRepForecaster._create_test_instance().fit(frame["a"])
    assert forecaster.predict(frame["a"]) == forecaster.predict(X[0, 0])
    with pytest.raises(ValueError, match="step"):
        forecaster.predict(frame["a"][::2])
