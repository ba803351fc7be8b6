"""A partitioned log gives what the same log gives as one pandas table."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import dask
import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.base import clone

from aeon_ordinal.classification import OrdinalShapeletClassifier
from aeon_ordinal.classification._large import draw_sample
from aeon_ordinal.cli import _fit, main
from aeon_ordinal.dask import _parquet, predict, read_parquet, sample
from aeon_ordinal.datasets import make_sensor_log
from aeon_ordinal.logs import LogGrader

QUICK = OrdinalShapeletClassifier(features=["values"], random_state=0)
LOG = make_sensor_log(5, random_state=0)[["engine", "cycle", "temperature", "state"]]
LOG = LOG[(LOG.engine != "E003") | (LOG.cycle < 6)].reset_index(drop=True)
LOG["engine"] = LOG.engine.str[1:]
pytestmark = pytest.mark.filterwarnings("ignore:.*left out")


def make(**options):
    settings = {"case": "engine", "time": "cycle", "label": "state", "length": 12}
    return LogGrader(**settings | {"classifier": QUICK} | options)


def split(log, n_parts=3):
    """Partitions as they are, with an empty one first and another in the middle."""
    parts = [log.iloc[rows] for rows in np.array_split(range(len(log)), n_parts)]
    parts = [log[:0], parts[0], log[:0], *parts[1:]]
    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_map(parts.__getitem__, range(len(parts)), meta=log[:0])


def assert_same(rows, wanted):
    assert_frame_equal(rows.reset_index(drop=True), wanted, atol=1e-5)


def dated(form, unit="D", log=LOG):
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(log.cycle, unit)
    return log.assign(cycle=times.dt.strftime(form) if form else times)


def shuffled(log):
    return log.sample(frac=1, random_state=0)


def ids(*values):
    return LOG.engine.map(dict(zip(LOG.engine.unique(), values, strict=True)))


@pytest.fixture(scope="module")
def grader():
    return make().fit(LOG)


@pytest.fixture(autouse=True)
def on_one_thread():
    with dask.config.set(scheduler="sync"):
        yield


LATE = LOG.engine == "005"
AWKWARD = {
    "unsorted": (shuffled(LOG), {}),
    # Alone, the short case's dates could have the day or the month first.
    "days first": (dated("%d/%m/%Y"), {}),
    "hours": (shuffled(dated("%Y-%m-%d %H:%M", "h")), {"length": "12h"}),
    "numbers like dates": (LOG.assign(cycle=LOG.cycle + 202400), {}),
    "text like thousands": (
        LOG.assign(temperature=LOG.temperature.map("{:.3f}".format).mask(LATE, "1.5")),
        {},
    ),
    "whole ids": (LOG.assign(engine=ids(1, 2, 3, 4, 4.5)), {}),
    "empty rows": (
        pd.concat([LOG.assign(engine=ids(*"12345")), LOG[:1].map(lambda _: "")]),
        {"order": ["healthy", "worn", "critical"]},
    ),
    "codes": (
        LOG.assign(make=ids("01", "02", "NA", "10", "A"), site=ids(*"nnnss")),
        {"static": "make", "case": ["site", "engine"], "group": "site"},
    ),
    "a slower case": (LOG[~LATE | (LOG.cycle % 2 == 0)], {}),
    "one early label": (
        LOG.assign(state=LOG.state.where(~LATE | (LOG.cycle == 1))),
        {},
    ),
    "recordings": (
        LOG.assign(run=LOG.engine + LOG.state.astype(str)),
        {"case": "run", "group": "engine", "length": None},
    ),
}


@pytest.mark.parametrize(("log", "options"), AWKWARD.values(), ids=AWKWARD)
def test_nothing_varies_by_partition(log, options):
    model, frame = make(**options), split(log, 5)
    drawn, wanted = sample(model, frame), model._sample(log)
    assert drawn.X.identical(wanted.X)
    assert list(drawn.y) == list(wanted.y)
    for name in "left_out", "channels", "static", "time_format", "weights":
        assert getattr(drawn, name) == getattr(wanted, name)
    assert drawn.ids.equals(wanted.ids)
    model.fit(drawn)
    assert_same(predict(model, frame).compute(), model.predict(log))


def test_one_date_among_thousands_settles_the_format():
    times = pd.date_range("2024-03-04", periods=3000, freq="min").to_series()
    times.iloc[1501] = pd.Timestamp("2024-03-13")
    log = pd.DataFrame({"engine": "a", "cycle": times.dt.strftime("%d/%m/%Y %H:%M")})
    log = log.assign(temperature=0.0, state=1)
    assert sample(make(), split(log, 2)).time_format == "%d/%m/%Y %H:%M"


def test_it_is_lazy_and_knows_its_columns(grader):
    def refuse(_):
        raise AssertionError

    lazy = predict(grader, split(LOG).map_partitions(refuse, meta=LOG[:0]))
    assert lazy.dtypes.to_dict() == grader.predict(LOG).dtypes.to_dict()


def test_the_case_may_be_the_index_and_options_are_passed_on(grader):
    frame = dd.from_pandas(LOG.set_index("engine"), npartitions=2)
    lazy, wanted = predict(grader, frame, True, 0.5), grader.predict(LOG, True, 0.5)
    assert_same(lazy.compute(), wanted)
    assert len(lazy) == len(wanted)
    assert len(lazy[lazy.unusual].engine.compute()) == wanted.unusual.sum()


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (LOG.assign(engine=ids("a", "b", "c", "d", "A")), "has both 'a' and 'A'"),
        (pd.concat([LOG, LOG[:1]]), "which are the same"),
        (LOG.assign(temperature="1.500"), "decimals or thousands"),
        (LOG.drop(columns="temperature"), "no single column"),
        (LOG[:0], "no rows"),
        (dated(None), "holds dates or durations, but in training it held numbers"),
    ],
)
def test_what_pandas_refuses_is_refused(grader, log, message):
    with pytest.raises(ValueError, match=message):
        predict(grader, split(log)).compute()


def test_a_clocks_digits_are_refused():
    log = LOG.assign(cycle=LOG.cycle // 60 * 100 + LOG.cycle % 60)
    with pytest.raises(ValueError, match="clock's or a calendar's digits"):
        sample(make(max_gap=50), split(log))


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_the_sample_is_the_classifiers_own(class_weight):
    log = LOG.assign(state=(LOG.cycle % 25 == 0).astype(int))
    small = clone(QUICK).set_params(max_cases=128, class_weight=class_weight)
    model = make(stride=1, classifier=small)
    drawn, every = sample(model, split(log)), model._sample(log)
    kept = draw_sample(every.y, 128)[0]
    assert drawn.X.identical(every.X[kept]) and len(drawn.y) < len(every.y) / 3
    assert_allclose(np.bincount(drawn.y, drawn.weights), np.bincount(every.y))
    found, wanted = (clone(model).fit(cases).classifier_ for cases in (drawn, every))
    assert_allclose(*(c.predict_proba(every.X) for c in (found, wanted)), atol=1e-5)
    assert found.get_params() == wanted.get_params()
    assert_allclose(found._priors, wanted._priors)


@pytest.fixture
def files(tmp_path, monkeypatch):
    """A model; a log as one file and as a folder; and the grades of the file."""
    monkeypatch.chdir(tmp_path)
    log = dated(None, "h")
    # The short case ends at midnight, which pandas would write without the hour.
    log.loc[log.engine == "003", "cycle"] += pd.Timedelta("19h")
    Path("wear").mkdir()
    joblib.dump(make().fit(log), "wear/model.joblib")
    log.to_parquet("log.parquet")
    for (engine, half), rows in log.groupby(["engine", log.index % 2]):
        Path(f"log/engine={engine}").mkdir(parents=True, exist_ok=True)
        rows.drop(columns="engine").to_parquet(f"log/engine={engine}/{half}.parquet")
    Path("log/_SUCCESS").touch()
    assert main(["predict", "wear", "log.parquet", "-o", "wanted.csv"]) == 0
    return log


def read(path):
    return pd.read_csv(path, dtype={"engine": str})


def test_predict_takes_a_folder(files, capsys):
    for output in "grades.csv.gz", "grades.parquet":
        assert main(["predict", "wear", "log", "-o", output]) == 0
    assert_same(read("grades.csv.gz"), read("wanted.csv"))
    wanted = joblib.load("wear/model.joblib").predict(files)
    assert_same(pd.read_parquet("grades.parquet"), wanted)
    files[:3].drop(columns="temperature").to_parquet("log/odd.parquet")
    for arguments, message in [
        (["log", "-o", "log/grades.parquet"], "part of the log"),
        (["wear"], "no Parquet files"),
        (["wanted.csv", "--scheduler", "unused"], "needs a Parquet file"),
        (["log"], "differ in the columns ['temperature']"),
    ]:
        assert main(["predict", "wear", *arguments]) == 2
        assert message in capsys.readouterr().err


def test_files_without_columns_add_nothing(files):
    for name in "engine=001/0-none", "a", "z":
        pd.DataFrame().to_parquet(f"log/{name}.parquet")
    assert main(["predict", "wear", "log", "-o", "grades.csv"]) == 0
    assert_same(read("grades.csv"), read("wanted.csv"))


@pytest.mark.parametrize("piece", [2**26, 1000])
@pytest.mark.parametrize(
    ("column", "value"), [("temperature", np.inf), ("engine", None)]
)
def test_a_bad_cell_is_traced_to_its_file(
    grader, tmp_path, monkeypatch, piece, column, value
):
    monkeypatch.setattr(_parquet, "_PIECE", piece)
    log = LOG.copy()
    log.loc[450, column] = value
    log[:300].to_parquet(tmp_path / "a.parquet")
    log[300:].to_parquet(tmp_path / "b.parquet", row_group_size=100)
    with pytest.raises(ValueError, match=r"row '150 of .*b\.parquet'"):
        predict(grader, read_parquet(tmp_path)).compute()


def test_a_cluster_loses_a_worker_and_no_row(files, tmp_path, monkeypatch):
    victim = tmp_path / "victim"

    class Fatal(LogGrader):
        def _grade(self, *arguments):
            """Kill the first worker that holds shuffled rows."""
            try:
                victim.touch(exist_ok=False)
            except FileExistsError:
                return LogGrader._grade(self, *arguments)
            os.kill(os.getpid(), signal.SIGKILL)

    model, fatal = joblib.load("wear/model.joblib"), Fatal("engine", "cycle", "state")
    vars(fatal).update(vars(model))
    monkeypatch.setattr(_fit, "render_report", lambda *_: "")
    monkeypatch.setattr(_fit, "OrdinalShapeletClassifier", lambda **_: QUICK)
    with (
        dask.config.set(scheduler=None),
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1",
            dashboard_address="127.0.0.1:0", local_directory=tmp_path,
        ) as cluster,
    ):  # fmt: skip
        with Client(cluster):
            rows = predict(fatal, read_parquet("log")).compute()
        there = ["--scheduler", cluster.scheduler_address]
        assert main(["predict", "wear", "log", "-o", "grades.csv", *there]) == 0
        fit = "fit log --case engine --time cycle --label state --length 12 -o again"
        assert main([*fit.split(), "--folds", "2", *there]) == 0
    assert victim.exists()
    assert_same(rows, model.predict(files))
    assert_same(read("grades.csv"), read("wanted.csv"))
    assert_same(joblib.load("again/model.joblib").predict(files), model.predict(files))


def test_the_commands_do_not_import_dask():
    code = "import sys, aeon_ordinal.cli; sys.exit('dask' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
