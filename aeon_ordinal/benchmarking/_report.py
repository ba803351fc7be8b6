"""The files that sum up a comparison."""

import sys
from collections import Counter
from pathlib import Path
from urllib.parse import quote

import pandas as pd
from aeon.benchmarking.results_loaders import VALID_RESULT_MEASURES, estimator_alias

from aeon_ordinal.benchmarking._bootstrap import differences, is_quick
from aeon_ordinal.benchmarking._files import write_csv
from aeon_ordinal.benchmarking._plots import save_diagrams
from aeon_ordinal.benchmarking._statistics import (
    compare_pairs,
    losses,
    score_table,
    summarise,
)
from aeon_ordinal.benchmarking._store import Predictions
from aeon_ordinal.metrics import OrdinalScorer


def write_report(
    cells: pd.DataFrame,
    predictions: dict[str, Predictions],
    metrics: dict[str, OrdinalScorer],
    folder: Path,
) -> None:
    """Write the tables, tests and diagrams, ranking by the first metric."""
    first = next(iter(metrics))
    ranking = cells, first, metrics[first]
    (folder / "scores").mkdir(parents=True)
    write_csv(cells, folder / "cells.csv", index=False)
    write_csv(summarise(*ranking), folder / "summary.csv")
    write_csv(compare_pairs(*ranking), folder / "pairwise.csv", index=False)
    chosen = {k: v for k, v in metrics.items() if k == first or is_quick(v)}
    intervals = differences(cells, predictions, chosen)
    write_csv(intervals, folder / "differences.csv", index=False)
    for metric in metrics:
        write_csv(score_table(cells, metric), folder / "scores" / f"{metric}.csv")
        _write_for_aeon(cells, metric, folder / "aeon")
    by_estimator = {
        name: [predictions[run][0] for run in runs if run in predictions]
        for name, runs in cells.groupby("estimator", sort=False)["run_id"]
    }
    try:
        save_diagrams(losses(*ranking), by_estimator, folder)
    except ModuleNotFoundError as error:
        print(f"Leaving out the diagrams. {error}", file=sys.stderr)


def _write_for_aeon(cells: pd.DataFrame, metric: str, root: Path) -> None:
    """Write one metric as aeon's ``get_estimator_results`` reads it."""
    measure = "logloss" if metric == "log_loss" else metric
    is_error = measure in VALID_RESULT_MEASURES["regression"]
    folder = root / ("regression" if is_error else "classification") / measure
    folder.mkdir(parents=True, exist_ok=True)
    for estimator, stem in _file_stems(list(cells["estimator"].unique())).items():
        own = cells[cells["estimator"] == estimator]
        table = own.pivot(index="dataset", columns="resample", values=metric)
        # aeon refuses gaps, so a set that is never resampled repeats its one result.
        once = own.groupby("dataset").size() == 1
        table = table.mask(once, table[0], axis=0)
        write_csv(table.rename_axis("Resamples:"), folder / f"{stem}_{measure}.csv")


def _file_stems(names: list[str]) -> dict[str, str]:
    """Give each estimator aeon's name for it if that is free, else its own, escaped."""
    aliases = {name: _alias(name) for name in names}
    uses = Counter(aliases.values())
    return {
        name: quote(alias if uses[alias] == 1 else name, safe="")
        for name, alias in aliases.items()
    }


def _alias(name: str) -> str:
    try:
        return estimator_alias(name)
    except ValueError:
        return name
