"""The ``predict`` command."""

import sys
from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import joblib
import pandas as pd

from aeon_ordinal.cli._cluster import add_table, is_partitioned, spooled
from aeon_ordinal.cli._folder import FILES, MODEL
from aeon_ordinal.cli._tables import Dialect, is_parquet
from aeon_ordinal.dask import predict, read_parquet
from aeon_ordinal.datasets._cases import listed
from aeon_ordinal.logs import LogGrader


def run(
    model: Path,
    table: Path,
    output: Path | None,
    monotone: bool | None,
    coverage: float | None,
    scheduler: str | None,
    **options: Any,
) -> int:
    """Grade a table with a saved grader."""
    dialect, grader = Dialect.take(options), _load(model)
    dialect.check(table)
    if output:
        _check_output(output, [table, *(model / name for name in FILES)])
    with ExitStack() as stack:
        parts: Iterable[pd.DataFrame]
        if is_partitioned(table, scheduler):
            lazy = predict(grader, read_parquet(table), monotone, coverage)
            parts = stack.enter_context(spooled(lazy, scheduler))
        else:
            frame = dialect.read(table, [*listed(grader.case), *grader._categories()])
            parts = [grader.predict(frame, monotone, coverage)]
        dialect.write(parts, output)
        counts = [(len(p), p["unusual"].sum(), p["grade"].isna().sum()) for p in parts]
    n_rows, n_flagged, n_blank = map(sum, zip(*counts, strict=True))
    if n_flagged:
        print(
            f"{n_flagged:,} of {n_rows:,} rows are flagged, and {n_blank:,} of those "
            "have no grade. The column 'reason' says why.",
            file=sys.stderr,
        )
    return 0


def add_command(add_parser: Callable[..., ArgumentParser]) -> None:
    command = add_parser(
        "predict",
        help="grade a new sensor log",
        description="Grade a table, with intervals, probabilities and flags. Loading a "
        "model can run any code, so use only one that you trust.",
    )
    option = command.add_argument
    option("model", type=Path, help="the folder that fit wrote")
    add_table(command)
    option(
        "-o", "--output", type=Path, metavar="FILE",
        help="a CSV or Parquet file (default: print CSV)",
    )  # fmt: skip
    option(
        "--monotone", action=BooleanOptionalAction,
        help="a case's grade never falls (default: as in fit)",
    )  # fmt: skip
    option(
        "--coverage", type=float, metavar="FRACTION",
        help="of true grades that the intervals hold (default: as in fit)",
    )  # fmt: skip
    Dialect.add_options(command)
    command.set_defaults(run=run)


def _load(folder: Path) -> LogGrader:
    file = folder / MODEL
    if not (file.is_file() and isinstance(grader := joblib.load(file), LogGrader)):
        raise ValueError(f"{folder} holds no model. Name the folder that fit wrote.")
    return grader


def _check_output(output: Path, inputs: list[Path]) -> None:
    is_parquet(output)
    if output.is_dir() or not output.parent.is_dir():
        raise ValueError(f"-o must name a file in a folder that exists; got {output}.")
    if inputs[0].is_dir() and output.resolve().is_relative_to(inputs[0].resolve()):
        raise ValueError(
            f"The grades would become part of the log. Name a file outside {inputs[0]}."
        )
    if output.exists() and any(f.exists() and output.samefile(f) for f in inputs):
        raise FileExistsError(
            f"The grades would overwrite {output}. Name another file."
        )
