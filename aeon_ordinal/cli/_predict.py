"""The ``predict`` command."""

import sys
from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Callable
from pathlib import Path
from typing import Any

import joblib

from aeon_ordinal.cli._folder import FILES, MODEL
from aeon_ordinal.cli._tables import Dialect, is_parquet
from aeon_ordinal.datasets._cases import listed
from aeon_ordinal.logs import LogGrader


def run(
    model: Path,
    table: Path,
    output: Path | None,
    monotone: bool | None,
    coverage: float | None,
    **options: Any,
) -> int:
    """Grade a table with a saved grader."""
    dialect, grader = Dialect.take(options), _load(model)
    if output:
        _check_output(output, [table, *(model / name for name in FILES)])
    rows = grader.predict(dialect.read(table, listed(grader.case)), monotone, coverage)
    dialect.write(rows, output)
    if n_flagged := rows["unusual"].sum():
        print(
            f"{n_flagged:,} of {len(rows):,} rows are flagged, and "
            f"{rows['grade'].isna().sum():,} of those have no grade. The column "
            "'reason' says why.",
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
    option("table", type=Path, help="CSV or Parquet, with the columns of training")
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
    if output.exists() and any(f.exists() and output.samefile(f) for f in inputs):
        raise FileExistsError(
            f"The grades would overwrite {output}. Name another file."
        )
