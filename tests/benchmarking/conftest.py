"""A store and small data for the runner's tests."""

import shutil

import pytest

from aeon_ordinal._extras import import_mlflow
from aeon_ordinal.datasets import make_graded_series


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "mlflow.db"
    import_mlflow().MlflowClient(f"sqlite:///{path}").search_experiments()
    return path


@pytest.fixture
def store(empty_database, tmp_path):
    """A fresh SQLite store; copying one is quicker than creating its tables."""
    (tmp_path / "store").mkdir()
    return shutil.copy(empty_database, tmp_path / "store")


@pytest.fixture
def data():
    """Two sets of 42 training and 18 test cases, as flat tables."""
    sets = {}
    for kind in "level", "timing":
        X, y = make_graded_series(60, 20, kind=kind, n_grades=3, random_state=0)
        sets[kind] = X[:42, 0], y[:42], X[42:, 0], y[42:]
    return sets


@pytest.fixture
def children():
    """Return a function that lists the child runs behind a table of cells."""

    def find(cells):
        client = import_mlflow().MlflowClient(cells.attrs["tracking_uri"])
        parent = client.get_run(cells.attrs["run_id"]).info
        query = f"tags.mlflow.parentRunId = '{parent.run_id}'"
        runs = client.search_runs([parent.experiment_id], query)
        assert sorted(run.info.run_id for run in runs) == sorted(cells["run_id"])
        return [client.get_run(run_id) for run_id in cells["run_id"]]

    return find
