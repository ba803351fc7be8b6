"""Comparisons from end to end, on a local store."""

import os
import shutil
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from aeon.benchmarking.results_loaders import get_estimator_results
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import log_loss
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_info

from aeon_ordinal._extras import import_mlflow
from aeon_ordinal.benchmarking import log_table, run_benchmark, summarise
from aeon_ordinal.metrics import OrdinalScorer, get_scorer_names

AWKWARD = "../it's 100% $\\bad{$"


def acting(action):
    """A classifier that calls ``action`` on the full training split alone."""

    def step(X):
        if len(X) == 42:
            action()
        return X

    return make_pipeline(FunctionTransformer(step), LogisticRegression())


def test_a_comparison_is_recorded_in_full(data, store, children, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data["EthanolLevel"] = data.pop("timing")
    estimators = {
        "QUANT": LogisticRegression(),
        AWKWARD: Pipeline([("a step's name", ExtraTreesClassifier(5))]),
        "ridge": RidgeClassifier(),
    }
    cells = run_benchmark(
        data, estimators, resamples=2, splits="shuffle", n_jobs=2, tracking_uri=store
    )

    assert cells.groupby("dataset").size().to_dict() == {"level": 6, "EthanolLevel": 3}
    assert (cells["status"] == "finished").all()
    assert cells["rps"].isna().tolist() == (cells["estimator"] == "ridge").tolist()
    X, y, X_test, y_test = data["level"]
    model = LogisticRegression().fit(X, y)
    first, run = cells.iloc[0], children(cells)[0]
    assert first["mae"] == np.abs(model.predict(X_test) - y_test).mean()
    assert first["log_loss"] == pytest.approx(
        log_loss(y_test, model.predict_proba(X_test))
    )
    logged = [*get_scorer_names(), "fit_seconds", "predict_seconds", "peak_memory_mb"]
    assert run.data.metrics == first[logged].to_dict()
    assert run.data.params["model.C"] == "1.0"
    assert run.data.tags["version.numpy"] == np.__version__

    assert [path.name for path in tmp_path.iterdir()] == ["store"]
    artifacts = Path(store).with_name("mlartifacts")
    predictions = pd.read_csv(artifacts / first["run_id"] / "artifacts/predictions.csv")
    np.testing.assert_array_equal(predictions["predicted"], model.predict(X_test))
    report = artifacts / cells.attrs["run_id"] / "artifacts"
    for diagram in "critical_difference.png", "reliability.png":
        assert (report / diagram).read_bytes().startswith(b"\x89PNG")
    assert set(pd.read_csv(report / "summary.csv")["estimator"]) == set(estimators)
    assert len(pd.read_csv(report / "pairwise.csv")) == 3
    assert len(list((report / "aeon/regression/mae").iterdir())) == 3
    read = get_estimator_results("QUANT", num_resamples=2, path=str(report / "aeon"))
    own = cells[cells["estimator"] == "QUANT"].groupby("dataset")["accuracy"].mean()
    means = {name: values.mean() for name, values in read["QUANT"].items()}
    assert means == pytest.approx(own.to_dict())


def test_finished_cells_are_reused_and_changed_ones_are_not(data, store, children):
    def run(estimators, **options):
        return run_benchmark(data, estimators, tracking_uri=store, **options)

    first = run({AWKWARD: LogisticRegression()})
    again = run({AWKWARD: LogisticRegression()})
    assert again["reused"].all()
    assert again.attrs == first.attrs
    pd.testing.assert_frame_equal(again.assign(reused=False), first, check_exact=True)
    assert len(children(again)) == 2

    worst = OrdinalScorer(lambda true, predicted, order: abs(true - predicted).max())
    rescored = run({"renamed": LogisticRegression()}, metrics={"worst": worst})
    assert rescored["reused"].all()
    assert (rescored["worst"] >= first["mae"]).all()
    assert children(rescored)[0].data.tags["reused_from"] == first["run_id"][0]

    data["timing"][0][0, 0] += 1
    wider = run(
        {"a": LogisticRegression(), "b": LogisticRegression(C=2)},
        resamples=2,
        splits="shuffle",
    )
    reused = wider[wider["reused"]][["estimator", "dataset", "resample"]]
    assert reused.to_numpy().tolist() == [["a", "level", 0]]
    assert len(children(wider)) == 8

    shutil.rmtree(Path(store).with_name("mlartifacts"))
    assert not run({"a": LogisticRegression()})["reused"].any()


def test_faults_are_recorded_ranked_last_and_tried_again(
    data, store, children, tmp_path
):
    mended = str(tmp_path / "mended")
    estimators = {
        "crashes": acting(lambda: os._exit(3)),
        "raises": acting(lambda: Path(mended).stat()),
        "guesses": DummyClassifier(),
    }
    options = {"datasets": {"level": data["level"]}, "tracking_uri": store}
    cells = run_benchmark(estimators=estimators, **options)
    assert [run.info.status for run in children(cells)] == [*["FAILED"] * 2, "FINISHED"]
    assert "exit code 3" in cells["message"][0]
    assert "FileNotFoundError" in cells["message"][1]
    assert summarise(cells)["mean_rank"].to_dict() == {
        "guesses": 1,
        "crashes": 2.5,
        "raises": 2.5,
    }

    Path(mended).touch()
    again = run_benchmark(estimators=estimators, **options)
    assert again["status"].tolist() == ["failed", "finished", "finished"]
    assert again["reused"].tolist() == [False, False, True]
    assert again.attrs == cells.attrs
    assert len(children(again)) == 3


def test_a_cell_is_stopped_at_its_limit(data, store, children):
    before = set(psutil.Process().children())
    estimators = {"hangs": acting(lambda: threading.Event().wait()), "next": "Median"}
    cells = run_benchmark(
        {"level": data["level"]}, estimators, time_limit=3, tracking_uri=store
    )
    assert cells["status"].tolist() == ["timeout", "finished"]
    assert children(cells)[0].info.status == "KILLED"
    assert set(psutil.Process().children()) <= before


def test_cells_share_one_single_threaded_process(data, store, tmp_path):
    log = str(tmp_path / "log")

    def report():
        import numba

        print("chatter on standard output")
        threads = [pool["num_threads"] for pool in threadpool_info()]
        with Path(log).open("a") as file:
            print(os.getpid(), max(*threads, numba.get_num_threads()), file=file)

    def allocate():
        block = np.ones(25_000_000)
        for _ in range(20):
            block.sum()

    estimators = {"large": acting(allocate), "small": acting(report)}
    cells = run_benchmark(data, estimators, tracking_uri=store)
    first, second = Path(log).read_text().splitlines()
    assert first == second
    assert first.split()[1] == "1"
    memory = cells.groupby("estimator")["peak_memory_mb"]
    assert memory.max()["small"] < 100 < memory.min()["large"] < 300


def test_an_interrupted_comparison_resumes(data, store, children):
    def interrupt(true, predicted, order):
        os.environ["CELLS_SCORED"] += "x"
        if os.environ["CELLS_SCORED"] == "xx":
            raise KeyboardInterrupt
        return 0.0

    options = {"metrics": {"zero": OrdinalScorer(interrupt)}, "tracking_uri": store}
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("CELLS_SCORED", "")
        with pytest.raises(KeyboardInterrupt):
            run_benchmark(data, "Median", **options)
        cells = run_benchmark(data, "Median", **options)
    assert cells["reused"].tolist() == [True, False]
    client = import_mlflow().MlflowClient(cells.attrs["tracking_uri"])
    assert len(client.search_runs([children(cells)[0].info.experiment_id])) == 3


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"resamples": 0}, ValueError, "resamples"),
        ({"time_limit": 0}, ValueError, "time_limit"),
        ({"contract": -1}, ValueError, "contract"),
        ({"metrics": "qwk"}, ValueError, "quadratic_kappa"),
        ({"metrics": {"own": len}}, ValueError, "OrdinalScorer"),
        ({"metrics": {"status": "mae"}}, ValueError, "rename"),
        ({"estimators": []}, ValueError, "at least one estimator"),
        ({"estimators": DummyClassifier}, TypeError, "classifier object"),
        ({"estimators": [DummyClassifier(), DummyClassifier()]}, ValueError, "dict"),
        ({"datasets": (np.ones((2, 3)), [0, 1])}, TypeError, "Give arrays a name"),
        ({"datasets": {"d": (np.ones((2, 3)), [0])}}, ValueError, "'d'.*1 labels"),
        ({"datasets": {"d": (np.eye(3), list("abc"))}}, ValueError, "order="),
    ],
)
def test_bad_input_is_named_before_anything_is_stored(
    options, error, message, tmp_path
):
    with pytest.raises(error, match=message):
        run_benchmark(
            **{"estimators": "Median"} | options, tracking_uri=tmp_path / "mlflow.db"
        )
    assert not list(tmp_path.iterdir())


def test_a_deleted_experiment_is_reported(data, store):
    client = import_mlflow().MlflowClient(f"sqlite:///{store}")
    client.delete_experiment(client.create_experiment("gone"))
    with pytest.raises(OSError, match=r"Cannot record in MLflow.*deleted"):
        run_benchmark(data, "Median", tracking_uri=store, experiment="gone")


def test_a_table_is_logged_row_by_row(tmp_path):
    index = pd.MultiIndex.from_tuples([("a'", 1), ("b", 2)], names=["set", "lag"])
    table = pd.DataFrame({"error@1": [0.5, np.nan]}, index)
    parent = log_table(table, "tables", tmp_path / "m.db")
    client = import_mlflow().MlflowClient(f"sqlite:///{tmp_path}/m.db")
    children = client.search_runs(["1"], f"tags.mlflow.parentRunId = '{parent}'")
    found = {r.data.params["set"]: list(r.data.metrics.values()) for r in children}
    assert found == {"a'": [0.5], "b": []}
    assert [file.path for file in client.list_artifacts(parent)] == ["table.csv"]
