"""A grader reads raw tables, and its validation holds out whole groups."""

import numpy as np
import pandas as pd
import pytest
import skops.io
from pandas.testing import assert_frame_equal
from sklearn.base import clone

from aeon_ordinal.classification import OrdinalShapeletClassifier
from aeon_ordinal.datasets import make_sensor_log, make_windows
from aeon_ordinal.logs import LogGrader, render_report

LOG = make_sensor_log(9, random_state=0)
TRAIN, NEW = LOG[LOG.engine <= "E006"], LOG[LOG.engine > "E006"].drop(columns="state")
QUICK = OrdinalShapeletClassifier(features=["values"], random_state=0)


def make(**options):
    settings = {"case": "engine", "time": "cycle", "label": "state", "length": 20}
    return LogGrader(**settings | {"classifier": QUICK} | options)


@pytest.fixture(scope="module")
def grader():
    return make().fit(TRAIN)


@pytest.mark.parametrize("monotone", [False, True])
def test_the_rows_are_the_timeline_in_an_interval(grader, monotone):
    rows, X = (
        grader.predict(NEW, monotone),
        make_windows(NEW, "engine", "cycle", length=20),
    )
    timeline = grader.classifier_.predict_timeline(X, monotone)
    assert rows.set_index(["engine", "cycle"]).index.tolist() == timeline.index.tolist()
    assert rows.grade.tolist() == timeline.grade.tolist()
    assert np.array_equal(rows.filter(like="p_"), timeline.iloc[:, 1:])
    assert ((rows.lowest <= rows.grade) & (rows.grade <= rows.highest)).all()


def test_a_lone_shuffled_engine_reads_the_same(grader):
    rows = grader.predict(NEW).query("engine == 'E008'").reset_index(drop=True)
    lone = NEW[NEW.engine == "E008"].sample(frac=1, random_state=0).iloc[:, ::-1]
    assert_frame_equal(grader.predict(lone.assign(note="x")), rows, atol=1e-5)


def test_sparser_readings_are_read_at_the_step_of_training(grader):
    rows = grader.predict(NEW[NEW.cycle % 2 == 1])
    assert rows.cycle[0] == 21


@pytest.mark.filterwarnings("error")
def test_every_case_has_a_row_at_its_last_time(grader):
    short = NEW[(NEW.engine == "E007") & (NEW.cycle <= 5)]
    stale = NEW[(NEW.engine == "E008") & ((NEW.cycle <= 40) | (NEW.cycle == 90))]
    empty = short.iloc[:, :2].assign(engine="empty").reindex(columns=NEW.columns)
    for table in short, short[:1], empty, pd.concat([short, stale, empty]):
        lasts = grader.predict(table).groupby("engine", sort=False).tail(1)
        wanted = table.groupby("engine", sort=False).cycle.max()
        assert list(zip(lasts.engine, lasts.cycle, strict=True)) == [*wanted.items()]
        assert lasts.grade.isna().all() and lasts.unusual.all()
        assert lasts.reason.str.contains("too few").all()


def test_a_dead_sensor_is_flagged(grader):
    rows = grader.predict(NEW.assign(pressure=np.nan))
    assert rows.grade.notna().all() and rows.reason.str.contains("pressure").all()


def test_skops_saves_it(grader):
    saved = skops.io.dumps(grader)
    loaded = skops.io.loads(saved, skops.io.get_untrusted_types(data=saved))
    assert_frame_equal(loaded.predict(NEW), grader.predict(NEW))


def test_validation_grades_each_group_with_a_model_that_never_saw_it():
    table = pd.concat([TRAIN[TRAIN.engine <= "E003"], LOG[LOG.engine == "E009"][:5]])
    with pytest.warns(UserWarning, match="E009"):
        validation = make().validate(table)
    assert (validation.left_out, validation.n_groups) == (["E009"], 3)
    rows = validation.predictions
    without = make().fit(TRAIN[TRAIN.engine.isin(["E001", "E003"])])
    wanted = without.predict(TRAIN[TRAIN.engine == "E002"])
    assert_frame_equal(rows.loc[["E002"]].drop(columns="true").reset_index(), wanted)
    true, model = rows["true"].cat.codes, validation.scores.loc["mae", "model"]
    assert model.score == pytest.approx((true - rows.grade.cat.codes).abs().mean())
    assert model.low <= model.score <= model.high
    errors = [
        (true[engine] - true.drop(engine).quantile(interpolation="lower")).abs()
        for engine in ("E001", "E002", "E003")
    ]
    baseline = validation.scores.loc["mae", "baseline"]
    assert baseline.score == pytest.approx(pd.concat(errors).mean())


def test_dates_several_id_columns_static_values_and_an_unseen_grade():
    times = pd.Timestamp("2026-01-01") + pd.to_timedelta(TRAIN.cycle, "h")
    table = TRAIN.assign(cycle=times.astype(str), site="north", make="None")
    table.loc[table.engine > "E003", "make"] = "acme"
    order = ["healthy", "grade", "worn", "critical"]
    grader = make(case=["site", "engine"], length="20h", static="make", order=order)
    rows = grader.fit(table).predict(table)
    assert rows.iloc[0, :3].tolist() == ["north", "E001", "2026-01-01 20:00:00"]
    assert (rows.p_grade == 0).all()
    assert_frame_equal(grader.predict(table.replace({"make": {"None": None}})), rows)
    assert "site and engine" in render_report(grader, grader.validate(table, 2))


def test_without_a_length_a_case_is_a_whole_recording():
    table = TRAIN.assign(run=TRAIN.engine + TRAIN.state.astype(str))
    grader = make(case="run", group="engine", length=None).fit(table)
    table.loc[table.run == "E002worn", grader.channels_] = np.nan
    rows = grader.predict(table.drop(columns="engine")).set_index("run")
    assert rows.cycle.to_dict() == table.groupby("run").cycle.max().to_dict()
    assert rows.reason[rows.grade.isna()].to_dict() == {"E002worn": "no readings"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"coverage": 90}, "between 0 and 1"),
        ({"length": None, "stride": 3}, "needs length"),
        ({"order": ["healthy", "worn"]}, "not in the order"),
        ({"classifier": clone(QUICK).set_params(estimator=QUICK)}, "default head"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make(**options).fit(TRAIN)


def test_one_group_cannot_be_validated():
    with pytest.raises(ValueError, match="whole groups"):
        make().validate(TRAIN[TRAIN.engine == "E001"])
