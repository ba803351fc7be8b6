"""The record of a comparison in MLflow."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import time
from typing import TYPE_CHECKING
from uuid import uuid4

import numpy as np
import pandas as pd

from aeon_ordinal import __version__
from aeon_ordinal._extras import import_mlflow
from aeon_ordinal.benchmarking._cells import COSTS, Cell, Outcome
from aeon_ordinal.benchmarking._database import open_experiment, resolve_uri, setting_up
from aeon_ordinal.benchmarking._files import write_csv

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

_PARENT = "mlflow.parentRunId"
_PREDICTIONS = "predictions.csv"
_RUN_STATUS = {"finished": "FINISHED", "failed": "FAILED", "timeout": "KILLED"}
_MAX_TEXT = 5000

type Predictions = tuple[pd.DataFrame, int]  # a cell's, and the number of grades


class Store:
    """The parent run of one comparison, created or reopened, and its children.

    Queries hold only hashes and run ids, never a name that a user chose.
    """

    def __init__(
        self,
        uri: str | Path | None,
        experiment: str,
        key: str,
        params: Mapping[str, object],
    ) -> None:
        self._mlflow = import_mlflow()
        self.uri = resolve_uri(uri)
        try:
            with setting_up(self.uri):
                self._client = self._mlflow.MlflowClient(self.uri)
                self._experiment = open_experiment(self._client, self.uri, experiment)
                self.run_id = self._open_parent(key, params)
        except self._mlflow.MlflowException as error:
            raise OSError(f"Cannot record in MLflow: {error}") from error

    def find(self, cell: Cell) -> tuple[Outcome | None, str | None]:
        """Return a finished outcome for the cell, and this comparison's run of it.

        Either may be None. This comparison's unfinished runs of the cell are removed,
        so that it ends with one child for each cell.
        """
        runs = self._search(f"tags.cell_key = '{cell.key}'")
        for run in sorted(runs, key=lambda run: not self._is_own(run, cell)):
            own = self._is_own(run, cell)
            if outcome := self._read(run):
                return outcome, run.info.run_id if own else None
            if own:
                self._client.delete_run(run.info.run_id)
        return None, None

    def add(
        self, cell: Cell, grades: list, outcome: Outcome, scores: dict[str, float]
    ) -> str:
        """Record a cell as a child run, marking it finished only as the last step."""
        tags = {
            _PARENT: self.run_id,
            "cell_key": cell.key,
            "status": outcome.status,
            "message": outcome.message[-_MAX_TEXT:],
            "reused_from": outcome.reused_from,
            **{f"version.{name}": value for name, value in cell.versions.items()},
        }
        params = {
            **_place(cell),
            "grades": grades,
            "n_grades": len(grades),
            "gets_groups": cell.gets_groups,
            "model": type(cell.model).__name__,
            **{f"model.{k}": v for k, v in cell.model.get_params().items()},
        }
        name = f"{cell.estimator} / {cell.dataset} / {cell.resample}"
        run_id = self._create(name, tags, params, scores | outcome.costs)
        if outcome.predictions is not None:
            text = outcome.predictions.to_csv(index=False)
            self._client.log_text(run_id, text, _PREDICTIONS)
        self._client.set_terminated(run_id, _RUN_STATUS[outcome.status])
        return run_id

    def add_row(self, params: Mapping[str, object], metrics: dict[str, float]) -> None:
        """Record figures that were measured elsewhere, as a child run."""
        name = " / ".join(map(str, params.values()))
        run_id = self._create(name, {_PARENT: self.run_id}, params, metrics)
        self._client.set_terminated(run_id)

    def attach(self, folder: Path) -> str:
        """Log a folder's files as the comparison's artifacts, and return where."""
        self._client.log_artifacts(self.run_id, str(folder))
        uri = self._client.get_run(self.run_id).info.artifact_uri
        return str(Path.from_uri(uri)) if uri.startswith("file:") else uri

    def close(self, status: str) -> None:
        """End the parent run."""
        self._client.set_terminated(self.run_id, status)

    def _open_parent(self, key: str, params: Mapping[str, object]) -> str:
        if earlier := self._search(f"tags.comparison_key = '{key}'"):
            self._client.update_run(earlier[0].info.run_id, "RUNNING")
            return earlier[0].info.run_id
        tags = {"comparison_key": key, "version.aeon-ordinal": __version__}
        return self._create(f"comparison {key[:8]}", tags, params, {})

    def _search(self, query: str) -> list:
        return self._client.search_runs([self._experiment], query)

    def _is_own(self, run: Run, cell: Cell) -> bool:
        return (
            run.data.tags.get(_PARENT) == self.run_id
            and _place(cell).items() <= run.data.params.items()
        )

    def _read(self, run: Run) -> Outcome | None:
        """Return the outcome of a run, if it finished and still has its predictions."""
        if run.info.status != "FINISHED":
            return None
        lost = OSError, self._mlflow.MlflowException
        with suppress(*lost):
            return Outcome(
                "finished",
                _download(self._client, run.info.run_id),
                {name: run.data.metrics[name] for name in COSTS},
                run.data.tags.get("message", ""),
                run.data.tags.get("reused_from") or run.info.run_id,
            )
        return None

    def _create(
        self,
        name: str,
        tags: dict[str, str],
        params: Mapping[str, object],
        metrics: dict[str, float],
    ) -> str:
        entities, now = self._mlflow.entities, int(1000 * time())
        tags = {key: value for key, value in tags.items() if value}
        run = self._client.create_run(self._experiment, tags=tags, run_name=name[:250])
        self._client.log_batch(
            run.info.run_id,
            [
                entities.Metric(_key(k), v, now, 0)
                for k, v in metrics.items()
                if np.isfinite(v)
            ],
            [entities.Param(_key(k), str(v)[:_MAX_TEXT]) for k, v in params.items()],
        )
        return run.info.run_id


def log_table(
    table: pd.DataFrame, experiment: str, tracking_uri: str | Path | None = None
) -> str:
    """Record a comparison that the runner cannot make, such as one of forecasters.

    Each row becomes a child run, with its index as parameters and its columns as
    metrics. Returns the id of the parent run, which also holds the table.
    """
    store = Store(tracking_uri, experiment, uuid4().hex, {})
    names = [name or f"level_{i}" for i, name in enumerate(table.index.names)]
    for place, row in table.astype(float).rename(columns=str).iterrows():
        values = place if len(names) > 1 else [place]
        store.add_row(dict(zip(names, values, strict=True)), row.to_dict())
    with TemporaryDirectory() as folder:
        write_csv(table, Path(folder, "table.csv"))
        store.attach(Path(folder))
    store.close("FINISHED")
    return store.run_id


def read_predictions(
    uri: str | Path | None, run_ids: Iterable[str]
) -> dict[str, Predictions]:
    """Read the predictions of finished cells."""
    client = import_mlflow().MlflowClient(resolve_uri(uri))
    return {
        run: (_download(client, run), int(client.get_run(run).data.params["n_grades"]))
        for run in run_ids
    }


def _download(client: MlflowClient, run_id: str) -> pd.DataFrame:
    with TemporaryDirectory() as folder:
        return pd.read_csv(client.download_artifacts(run_id, _PREDICTIONS, folder))


def _place(cell: Cell) -> dict[str, str]:
    return {
        "estimator": cell.estimator,
        "dataset": cell.dataset,
        "resample": str(cell.resample),
    }


def _key(name: str) -> str:
    """Spell a parameter's name, which may hold a step's name, as MLflow allows."""
    return "".join(c if c.isalnum() or c in "_-." else f"-{ord(c):x}-" for c in name)
