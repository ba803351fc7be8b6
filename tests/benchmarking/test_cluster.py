"""A real MLflow server and real Dask workers, on loopback."""

import os
import signal
import threading
from pathlib import Path

import psutil
import pytest
from distributed import LocalCluster
from servers import free_port, serving
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from aeon_ordinal.benchmarking import run_benchmark


@pytest.fixture
def server(store, tmp_path):
    port = free_port()
    command = ["mlflow", "server", "--workers", "1", "--host", "127.0.0.1"]
    command += ["--port", port, "--backend-store-uri", f"sqlite:///{store}"]
    with serving(command, port, tmp_path):
        yield f"http://127.0.0.1:{port}"


def test_a_server_records_and_resumes(data, server, children, tmp_path):
    first = run_benchmark(data, "Median", tracking_uri=server)
    again = run_benchmark(data, "Median", tracking_uri=server)
    assert again["reused"].all()
    assert again["rps"].tolist() == first["rps"].tolist()
    assert [run.info.status for run in children(again)] == ["FINISHED"] * 2
    assert len(list(tmp_path.glob("mlartifacts/**/predictions.csv"))) == 2
    assert len(list(tmp_path.glob("mlartifacts/**/summary.csv"))) == 1


def test_nothing_is_lost_or_doubled_when_a_worker_dies(data, store, children, tmp_path):
    victim = str(tmp_path / "victim")

    def kill_the_worker_once(X):
        if len(X) == 42:
            try:
                with Path(victim).open("x") as file:
                    file.write(str(os.getpid()))
            except FileExistsError:
                return X
            os.kill(os.getppid(), signal.SIGKILL)
            threading.Event().wait()
        return X

    estimators = {
        "plain": LogisticRegression(),
        "killer": make_pipeline(
            FunctionTransformer(kill_the_worker_once), LogisticRegression()
        ),
    }
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=tmp_path,
    ) as cluster:
        address = cluster.scheduler_address
        cells = run_benchmark(
            data,
            estimators,
            resamples=2,
            splits="shuffle",
            scheduler=address,
            tracking_uri=store,
        )
    assert [run.info.status for run in children(cells)] == ["FINISHED"] * 8
    rps = cells.pivot(index=["dataset", "resample"], columns="estimator", values="rps")
    assert rps["killer"].tolist() == rps["plain"].tolist()
    orphan = int(Path(victim).read_text())
    assert not psutil.pid_exists(orphan) or psutil.Process(orphan).status() == "zombie"
