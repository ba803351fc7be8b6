"""The ``fit`` command."""

import shlex
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import joblib

from aeon_ordinal.benchmarking._files import write_csv
from aeon_ordinal.classification import OrdinalShapeletClassifier
from aeon_ordinal.cli._folder import MODEL, PREDICTIONS, REPORT, check_folder, filling
from aeon_ordinal.cli._tables import Dialect
from aeon_ordinal.cli._tracking import log_run, start_run
from aeon_ordinal.datasets._columns import find
from aeon_ordinal.logs import LogGrader, render_report
from aeon_ordinal.logs._report import import_report_packages


def run(
    table: Path,
    output: Path,
    ignore: list[str],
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
    import_report_packages()
    check_folder(output)
    classifier = OrdinalShapeletClassifier(
        n_jobs=n_jobs, random_state=seed, verbose=verbose
    )
    grader = LogGrader(classifier=classifier, **options)
    text = [*options["case"], *(options["group"] or ()), options["label"]]
    frame = dialect.read(table, text)
    frame = frame.drop(columns=[find(frame, name) for name in ignore])

    def say(message: str) -> None:
        if verbose:
            print(message, file=sys.stderr)

    say(f"Read {len(frame):,} rows from {table}.")
    with start_run(tracking_uri, experiment) if tracked else nullcontext():
        validation = grader.validate(frame, folds)
        say(f"Fitting on all {validation.n_groups} groups.")
        grader.fit(frame).classifier_.verbose = False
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


def add_command(add_parser: Callable[..., ArgumentParser]) -> None:
    command = add_parser(
        "fit",
        help="learn to grade a sensor log, and report how well",
        description="Validate a model on held-out groups, fit it on all of them, and "
        "save it in a folder with report.html.",
    )
    option = command.add_argument
    option("table", type=Path, help="CSV or Parquet, with a row for each case and time")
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
