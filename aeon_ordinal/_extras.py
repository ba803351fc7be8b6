"""Imports of optional packages."""

import os
from importlib import import_module
from types import ModuleType


def import_extra(module: str, extra: str | None = None) -> ModuleType:
    """Import an optional module, or say which extra installs it."""
    extra = extra or module.partition(".")[0]
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{error}. This feature needs aeon-ordinal[{extra}]. In a clone of the "
            f'project, run: pip install ".[{extra}]"',
            name=error.name,
        ) from error


def import_mlflow() -> ModuleType:
    """Import MLflow with its telemetry and chatter off, unless the user chose."""
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    import_extra("psutil", "mlflow")
    return import_extra("mlflow")
