"""Opening an MLflow store safely, though runners may be killed or run side by side."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from aeon_ordinal._extras import import_extra, import_mlflow

if TYPE_CHECKING:
    from filelock import FileLock
    from mlflow import MlflowClient

_SQLITE = "sqlite:///"


def resolve_uri(given: str | Path | None) -> str:
    """Return the URI of a store, with the full path if it is a SQLite file."""
    uri = str(given or os.environ.get("MLFLOW_TRACKING_URI") or "mlflow.db")
    if uri.startswith(_SQLITE) or ("://" not in uri and uri.endswith(".db")):
        return f"{_SQLITE}{Path(uri.removeprefix(_SQLITE)).expanduser().resolve()}"
    return uri


def database_of(uri: str) -> Path | None:
    """Return the file of a SQLite store."""
    return Path(uri.removeprefix(_SQLITE)) if uri.startswith(_SQLITE) else None


@contextmanager
def setting_up(uri: str) -> Iterator[None]:
    """Create the store if it is a missing file, and have other runners wait."""
    with _lock(uri, "setting up"):
        database = database_of(uri)
        if database and not (database.exists() and database.stat().st_size):
            _create(database)
        yield


def open_experiment(client: MlflowClient, uri: str, name: str) -> str:
    """Return an experiment's id. A new one keeps its files beside a SQLite store."""
    if found := client.get_experiment_by_name(name):
        return found.experiment_id
    database = database_of(uri)
    artifacts = (database.parent / "mlartifacts").as_uri() if database else None
    return client.create_experiment(name, artifacts)


@contextmanager
def sole_runner(uri: str, experiment: str) -> Iterator[None]:
    """Refuse a second runner, which would fit and record the same cells again."""
    try:
        held = _lock(uri, f"running {experiment}").acquire(blocking=False)
    except TimeoutError:
        raise BlockingIOError(
            f"Another benchmark is running in the experiment {experiment!r} of this "
            "store. Wait for it to end, or name another experiment (--experiment)."
        ) from None
    with held:
        yield


def _lock(uri: str, purpose: str) -> FileLock:
    """Make a lock, which the system frees however its process ends."""
    if database := database_of(uri):
        folder, store = database.parent / "mlartifacts", database.name
    else:
        folder, store = user_cache_path("aeon-ordinal"), uri
    name = sha256(f"{store} {purpose}".encode()).hexdigest()[:16]
    (folder / ".locks").mkdir(parents=True, exist_ok=True)
    return import_extra("filelock", "mlflow").FileLock(folder / ".locks" / name)


def _create(database: Path) -> None:
    """Build the tables elsewhere, as MLflow cannot resume from half of its steps."""
    staged = database.with_name(f".{database.name}.new")
    staged.unlink(missing_ok=True)
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        built = Path(scratch, database.name)
        import_mlflow().MlflowClient(f"{_SQLITE}{built}").search_experiments()
        # MLflow keeps its file open, so it is a copy that can be moved into place.
        with closing(sqlite3.connect(built)) as connection:
            connection.execute("VACUUM INTO ?", [str(staged)])
    staged.replace(database)
