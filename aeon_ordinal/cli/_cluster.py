"""The commands' work on logs that Dask reads, here or on a cluster."""

from argparse import ArgumentParser
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pandas as pd

from aeon_ordinal._extras import import_extra
from aeon_ordinal.cli._tables import is_parquet

if TYPE_CHECKING:
    from dask.dataframe import DataFrame
    from distributed import Client


def add_table(command: ArgumentParser) -> None:
    """Declare the log to read, and the cluster that may read it."""
    command.add_argument(
        "table", type=Path, help="a CSV or Parquet file, or a folder of Parquet files"
    )
    command.add_argument(
        "--scheduler", metavar="ADDRESS",
        help="of a Dask cluster, whose workers then read the Parquet files",
    )  # fmt: skip


def is_partitioned(table: Path, scheduler: str | None) -> bool:
    """Whether Dask is to read this table."""
    if scheduler and not (table.is_dir() or is_parquet(table)):
        raise ValueError(
            f"--scheduler needs a Parquet file or a folder of them; got {table}."
        )
    return bool(scheduler) or table.is_dir()


@contextmanager
def connect(scheduler: str | None) -> Iterator[Client | None]:
    """Send Dask's work to this scheduler. With none, it runs on threads."""
    if not scheduler:
        yield None
        return
    distributed = import_extra("distributed", "dask")
    try:
        with distributed.Client(scheduler) as client:
            yield client
    except distributed.KilledWorker as error:
        raise OSError(
            "Several workers died on one part of the log. They may lack the memory "
            f"for it, or this version of aeon-ordinal. {error}"
        ) from error


@dataclass(frozen=True)
class _Spool:
    """A table's parts on disk, which are read one at a time."""

    files: list[Path]

    def __iter__(self) -> Iterator[pd.DataFrame]:
        return filter(len, map(pd.read_pickle, self.files))


@contextmanager
def spooled(frame: DataFrame, scheduler: str | None) -> Iterator[_Spool]:
    """Compute a frame into temporary files, so that it is never all in memory."""
    dask = import_extra("dask")
    with TemporaryDirectory(prefix="aeon-ordinal-") as folder:
        with connect(scheduler) as client:
            parts = frame.to_delayed()
            files = [Path(folder, str(number)) for number in range(len(parts))]
            if client is None:
                dask.compute(
                    *map(dask.delayed(pd.to_pickle), parts, files, strict=True)
                )
            else:
                futures = deque(client.compute(parts))
                for file in files:  # each is let go once it is saved
                    futures.popleft().result().to_pickle(file)
        yield _Spool(files)
