"""The ``benchmark`` command."""

import shlex
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from inspect import signature
from typing import Any

import pandas as pd

from aeon_ordinal.benchmarking import (
    PEERS,
    bootstrap_differences,
    run_benchmark,
    score_table,
    summarise,
)
from aeon_ordinal.benchmarking._bootstrap import ALL_SETS
from aeon_ordinal.metrics import get_scorer_names

_FEW_GROUPS = 10


def run(**options: Any) -> int:
    """Run a comparison and print it. Return 1 if a cell did not finish."""
    try:
        cells = run_benchmark(**options)
    except KeyboardInterrupt:
        print("Stopped. Run the same command again to resume.", file=sys.stderr)
        return 130
    _print_results(cells)
    return int((cells["status"] != "finished").any())


def add_command(add_parser: Callable[..., ArgumentParser]) -> None:
    command = add_parser(
        "benchmark",
        help="compare classifiers on graded time series",
        description="Compare classifiers on graded time series, and record the "
        "comparison in MLflow. Finished cells are reused.",
    )
    defaults = signature(run_benchmark).parameters

    def option(flags: str, metavar: str, text: str, **settings: Any) -> None:
        name = flags.split()[-1].removeprefix("--").replace("-", "_")
        default = defaults[name].default
        text += "" if default is None else f" (default: {default})"
        command.add_argument(
            *flags.split(), metavar=metavar, help=text, default=default, **settings
        )

    option(
        "-d --datasets",
        "SET",
        "names, folders, .ts or .npz files, spectra, suite, field or bundled "
        "(default: spectra)",
        nargs="+",
    )
    option(
        "-e --estimators",
        "NAME",
        f"ours, peers, default, an aeon classifier's class name, {', '.join(PEERS)}",
        nargs="+",
    )
    option("-r --resamples", "N", "splits of each set, its own first", type=int)
    option(
        "--splits",
        "KIND",
        "own: resamples change only the seeds; shuffle: they draw new splits; auto: "
        "shuffle, except your own split with no groups",
    )
    command.add_argument(
        "--withhold-groups",
        action="store_true",
        help="fit without the groups; splits and intervals still use them",
    )
    option(
        "-m --metrics",
        "NAME",
        f"all, {', '.join(get_scorer_names())}; the first decides the ranks",
        nargs="+",
    )
    option("--data-dir", "DIR", "a folder with a subfolder or .npz file for each set")
    option("--order", "GRADE", "the class labels from lowest to highest", nargs="+")
    option(
        "--contract", "SECONDS", "fit time of the slow peers; 0 for none", type=float
    )
    option("--time-limit", "SECONDS", "stop a cell after this long", type=float)
    option("-j --n-jobs", "N", "cells to run at once, each on one thread", type=int)
    option("--scheduler", "ADDRESS", "run the cells on this Dask scheduler's workers")
    option("--tracking-uri", "URI", "an MLflow URI or .db file, instead of mlflow.db")
    option("--experiment", "NAME", "the MLflow experiment")
    option("-o --output", "DIR", "a folder for a copy of the tables and diagrams")
    command.add_argument(
        "-q", "--quiet", dest="verbose", action="store_false", help="show no progress"
    )
    command.set_defaults(run=run)


def _print_results(cells: pd.DataFrame) -> None:
    metric = next(name for name in cells if name in get_scorer_names())
    summary = summarise(cells, metric)
    by_set = score_table(cells, metric)[summary.index].rename_axis(None, axis=1)
    for title, table in {
        f"{metric} on each data set": by_set,
        f"Over all data sets, ranked by {metric}": summary,
    }.items():
        text = table.rename_axis(None).to_string(float_format="%.3f", na_rep="-")
        print(f"\n{title}\n{text}")
    if len(summary) > 1:
        _print_differences(cells, metric, summary.index)
    for cell in cells[cells["status"] != "finished"].itertuples():
        place = f"{cell.estimator} on {cell.dataset}, resample {cell.resample}"
        print(f"{cell.status}: {place}: {cell.message.strip().splitlines()[-1]}")
    report = cells.attrs["report"]
    print(f"\nTables: {report}")
    for plot in cells.attrs["plots"]:
        print(f"Plot:   {report}/{plot}")
    uri = cells.attrs["tracking_uri"]
    viewer = f"mlflow ui --backend-store-uri {shlex.quote(uri)}"
    print(
        f"\n{len(cells)} cells, {cells['reused'].sum()} reused. MLflow run "
        f"{cells.attrs['run_id']}"
        + (f"; see it with\n  {viewer}" if uri.startswith("sqlite") else ".")
    )


def _print_differences(cells: pd.DataFrame, metric: str, ranking: pd.Index) -> None:
    """Print the leader against each other estimator, over all data sets."""
    ranked = cells.sort_values("estimator", key=ranking.get_indexer, kind="stable")
    pairs = bootstrap_differences(ranked, metric)
    counts = pairs.groupby("dataset", sort=False)["groups"].first()
    whole = ALL_SETS if len(counts) > 1 else counts.index[0]
    shown = pairs[(pairs["first"] == ranking[0]) & (pairs["dataset"] == whole)]
    table = shown.set_index("second")[["difference", "low", "high"]].rename_axis(None)
    print(f"\n{metric} of {ranking[0]} minus that of each other, with a 95% interval")
    print(table.to_string(float_format="%+.3f", na_rep="-"))
    if few := [*counts.index[counts.between(1, _FEW_GROUPS - 1)]]:
        print(f"Too few test groups for a sound interval: {', '.join(few)}")
