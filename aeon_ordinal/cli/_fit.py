"""The ``fit`` command."""

import shlex
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Hashable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import joblib
import pandas as pd

from aeon_ordinal.benchmarking._files import write_csv
from aeon_ordinal.classification import OrdinalShapeletClassifier
from aeon_ordinal.cli._cluster import add_table, connect, is_partitioned
from aeon_ordinal.cli._folder import MODEL, PREDICTIONS, REPORT, check_folder, filling
from aeon_ordinal.cli._tables import Dialect
from aeon_ordinal.cli._tracking import log_run, start_run
from aeon_ordinal.dask import read_parquet, sample
from aeon_ordinal.datasets._cases import listed
from aeon_ordinal.datasets._columns import find, trim
from aeon_ordinal.logs import LogGrader, Sample, render_report
from aeon_ordinal.logs._grader import column_names
from aeon_ordinal.logs._report import import_report_packages


def run(
    table: Path,
    output: Path,
    ignore: list[str],
    categories: list[str],
    scheduler: str | None,
    folds: int,
    n_jobs: int,
    seed: int,
    verbose: bool,
    mlflow: bool,
    tracking_uri: str | None,
    experiment: str,
    **options: Any,
) -> int:
    """Validate a grader, fit it, and save it with its report."""
    dialect, tracked = Dialect.take(options), mlflow or tracking_uri is not None
    dialect.check(table)
    import_report_packages()
    check_folder(output)
    bars = verbose and sys.stderr.isatty()  # in a log file they are only clutter
    classifier = OrdinalShapeletClassifier(
        n_jobs=n_jobs, random_state=seed, verbose=bars
    )
    if categories:
        options["static"] = list(
            dict.fromkeys([*(options["static"] or ()), *categories])
        )
    grader = LogGrader(classifier=classifier, **options)

    def say(message: str) -> None:
        if verbose:
            print(message, file=sys.stderr)

    with start_run(tracking_uri, experiment) if tracked else nullcontext():
        cases = _read(grader, table, dialect, ignore, categories, scheduler)
        unit = "recordings" if grader.length is None else "windows"
        drawn = "" if cases.weights is None else f" of {cases.weights.sum():,.0f}"
        say(f"Took {len(cases.y):,}{drawn} {unit} from {table}.")
        say("Validating on held-out groups.")
        validation = grader.validate(cases, folds)
        say(f"Fitting on all {validation.n_groups} groups.")
        grader.fit(cases).classifier_.verbose = False
        say("Writing the report.")
        with filling(output) as folder:
            joblib.dump(grader, folder / MODEL)
            (folder / REPORT).write_text(render_report(grader, validation), "utf-8")
            rows = validation.predictions.reset_index()
            write_csv(rows, folder / PREDICTIONS, index=False)
        print("Scores on held-out groups, with 95% intervals")
        print(validation.scores.to_string(float_format="%.3f"))
        print(f"\nModel:  {output}\nReport: {output / REPORT}")
        if tracked:
            uri = shlex.quote(log_run(grader, validation, output))
            print(f"Serve it with\n  mlflow models serve -m {uri} --env-manager local")
    return 0


def _read(
    grader: LogGrader,
    table: Path,
    dialect: Dialect,
    ignore: list[str],
    categories: list[str],
    scheduler: str | None,
) -> Sample:
    """Cut the training cases once, for both the validation and the last fit."""
    if partitioned := is_partitioned(table, scheduler):
        frame = read_parquet(table)
        head = pd.DataFrame(columns=frame.columns)
    else:
        keys = *listed(grader.case), *column_names(grader.group), grader.label
        head = frame = dialect.read(table, [*keys, *categories])
    frame = frame.drop(columns=[find(head, name) for name in ignore])
    if named := [find(head, name) for name in categories]:
        frame = (
            frame.map_partitions(_categorise, named)
            if partitioned
            else _categorise(frame, named)
        )
    if not partitioned:
        return grader._sample(frame)
    with connect(scheduler):
        return sample(grader, frame)


def _categorise(frame: pd.DataFrame, columns: list[Hashable]) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    for name in columns:
        frame[name] = trim(frame[name]).astype("string").astype("category")
    return frame


def add_command(add_parser: Callable[..., ArgumentParser]) -> None:
    command = add_parser(
        "fit",
        help="learn to grade a sensor log, and report how well",
        description="Validate a model on held-out groups, fit it on all of them, and "
        "save it in a folder with report.html.",
    )
    option = command.add_argument
    add_table(command)
    option(
        "-o", "--output", type=Path, required=True, metavar="DIR",
        help="the folder for the model and its report",
    )  # fmt: skip

    def column(flag: str, text: str, **settings: Any) -> None:
        columns.add_argument(flag, metavar="COLUMN", help=text, **settings)

    columns = command.add_argument_group("columns")
    column("--case", "what identifies a machine or recording", required=True, nargs="+")
    column("--time", "numbers, dates or durations", required=True)
    column("--label", "the grades", required=True)
    column("--group", "what to hold out together (default: the case)", nargs="+")
    column("--static", "values such as age or make", nargs="+")
    column("--categories", "static codes that look like numbers", nargs="+", default=[])
    column("--channels", "the readings (default: all other columns)", nargs="+")
    column("--ignore", "columns that are not readings", nargs="+", default=[])
    option("--order", nargs="+", metavar="GRADE", help="the grades, lowest first")
    windows = command.add_argument_group(
        "windows", "A SPAN is a number of steps, or a duration such as 10min."
    )
    for flag, text in {
        "--length": "of a window (default: each case is one whole recording)",
        "--stride": "between windows (default: a quarter of the length)",
        "--max-gap": "the longest gap in a window (default: a quarter of the length)",
        "--hold": "how long a label stays true after its row; inf for until the next",
    }.items():
        windows.add_argument(flag, type=_span, metavar="SPAN", help=text)
    option("--step", type=_span, help="the time between readings, or ignore")
    option(
        "--time-format", metavar="FORMAT",
        help="of the dates, such as %%d/%%m/%%Y (default: found from the column)",
    )  # fmt: skip
    option("--monotone", action="store_true", help="a case's grade never falls")
    option(
        "--coverage", type=float, default=0.9, metavar="FRACTION",
        help="of true grades that the intervals hold (default: 0.9)",
    )  # fmt: skip
    option("--folds", type=int, default=3, metavar="N", help="to validate (default: 3)")
    option(
        "-j", "--n-jobs", type=int, default=-1, metavar="N",
        help="threads (default: all)",
    )  # fmt: skip
    option("--seed", type=int, default=0, metavar="N", help="(default: 0)")
    option("-q", "--quiet", dest="verbose", action="store_false", help="no progress")
    option = command.add_argument_group("MLflow").add_argument
    option("--mlflow", action="store_true", help="log the run, and a model to serve")
    option("--tracking-uri", metavar="URI", help="a URI or .db file, not mlflow.db")
    option("--experiment", default="aeon-ordinal-fit", metavar="NAME")
    Dialect.add_options(command)
    command.set_defaults(run=run)


def _span(text: str) -> float | str:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        return text
