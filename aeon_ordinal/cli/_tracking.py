"""The record of a fit in MLflow."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aeon_ordinal._extras import import_extra, import_mlflow
from aeon_ordinal.benchmarking._database import open_experiment, resolve_uri, setting_up
from aeon_ordinal.cli._folder import PREDICTIONS, REPORT
from aeon_ordinal.logs import LogGrader, Validation


@contextmanager
def start_run(given: str | None, experiment: str) -> Iterator[None]:
    """Open a run first, so that a store which cannot be used wastes no fit."""
    mlflow, uri = import_mlflow(), resolve_uri(given)
    import_extra("skops", "mlflow")
    try:
        with setting_up(uri):
            mlflow.set_tracking_uri(uri)
            found = open_experiment(mlflow.MlflowClient(uri), uri, experiment)
        with mlflow.start_run(experiment_id=found):
            yield
    except mlflow.MlflowException as error:
        raise OSError(f"Cannot record in MLflow: {error}") from error


def log_run(grader: LogGrader, validation: Validation, folder: Path) -> str:
    """Log the settings, scores, report and model. Return where the model is."""
    from aeon_ordinal.mlflow import log_model

    mlflow = import_mlflow()
    mlflow.log_params(grader.get_params(deep=False))
    for (owner, end), scores in validation.scores.items():
        for metric, value in scores.items():
            name = f"{owner}_{metric}_{end}".removeprefix("model_")
            mlflow.log_metric(name.removesuffix("_score"), value)
    for name in REPORT, PREDICTIONS:
        mlflow.log_artifact(folder / name)
    return log_model(grader).artifact_path
