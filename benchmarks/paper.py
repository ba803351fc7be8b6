"""The CD-Cover paper's experiment: four quality measures under three SVM heads.

Each measure gets the same time for its random search. The heads then run as cells of
one MLflow comparison, which also receives the tables and the plot of score by time.
"""

import common  # isort: skip

from pathlib import Path
from time import perf_counter

import mlflow
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from tqdm import tqdm

from aeon_ordinal.benchmarking import compare_pairs, run_benchmark
from aeon_ordinal.datasets import ORDINAL_SUITE, load_ordinal, make_graded_series
from aeon_ordinal.tabular import make_svm
from aeon_ordinal.transformations import CDCoverShapeletTransform

QUALITIES = ["cd_cover", "information_gain", "spearman", "pearson"]
HEADS = ["svc", "svorex", "svorim"]


def timed_search(X, y, **settings):
    start = perf_counter()
    transform = CDCoverShapeletTransform(random_state=0, **settings).fit(X, y)
    return transform, {
        "seconds": perf_counter() - start,
        "scored": transform.n_scored_,
        "shapelets": len(transform.shapelets_),
        "best": transform.shapelets_[0].score,
        "top_ten": np.mean([s.score for s in transform.shapelets_[:10]]),
    }


def search_all(names, data_dir, limit):
    """Return each measure's tables of distances, and what every search achieved."""
    for search in "exact", "random":
        timed_search(*make_graded_series(), search=search)[0].transform(np.eye(9))
    tables, equal_time, curves = {}, [], []
    for name in tqdm(names, "Searching"):
        X, y = load_ordinal(name, "train", data_dir)
        X_test, y_test = load_ordinal(name, "test", data_dir)
        for quality in QUALITIES:
            transform, facts = timed_search(
                X, y, quality=quality, search="random", time_limit_in_minutes=limit / 60
            )
            equal_time.append({"dataset": name, "quality": quality} | facts)
            train, test = transform.transform(X), transform.transform(X_test)
            tables[f"{name} by {quality}"] = train, y, test, y_test
        curves.append(equal_time[-len(QUALITIES)] | {"search": "random"})
        for search, draws in [*(("random", 10**k) for k in (2, 3, 4)), ("exact", None)]:
            facts = timed_search(X, y, search=search, n_candidates=draws)[1]
            curves.append({"dataset": name, "search": search} | facts)
    return (
        tables,
        pd.DataFrame(equal_time),
        pd.DataFrame(curves).drop(columns="quality"),
    )


def rank_measures(cells):
    """Mean scores and mean ranks of the measures under each head."""
    columns = {}
    for metric in "accuracy", "quadratic_kappa":
        scores = cells.pivot(
            index=["head", "dataset"], columns="estimator", values=metric
        )
        ranks = scores.rank(axis=1, ascending=False, na_option="bottom")
        columns[metric] = scores.groupby("head").mean().stack()
        columns[f"{metric}_rank"] = ranks.groupby("head").mean().stack()
    return pd.DataFrame(columns)


def plot_curves(curves):
    figure = Figure(figsize=(11, 7), layout="constrained")
    for place, (name, runs) in enumerate(curves.groupby("dataset"), 1):
        axes = figure.add_subplot(-(-curves["dataset"].nunique() // 4), 4, place)
        for search, style in ("random", ".-"), ("exact", "*"):
            points = runs[runs["search"] == search].sort_values("scored")
            axes.semilogx(points["seconds"], points["best"], style, label=search, ms=9)
        axes.minorticks_off()
        axes.set_title(name, size=9, parse_math=False)
    figure.legend(*axes.get_legend_handles_labels(), loc="lower right")
    figure.supxlabel("Search time (s)")
    figure.supylabel("CD-Cover of the best shapelet")
    return figure


def main():
    parser = common.parser(__doc__)
    parser.add_argument("--datasets", nargs="+", default=list(ORDINAL_SUITE))
    parser.add_argument("--seconds", type=float, default=2, help="for each search")
    parser.add_argument("--n-jobs", type=int, default=1, help="for the heads")
    parser.add_argument("--output", type=Path, default=Path("results/paper"))
    options = parser.parse_args()

    tables, equal_time, curves = search_all(
        options.datasets, options.data_dir, options.seconds
    )
    heads = {head: make_svm(head) for head in HEADS}
    cells = run_benchmark(tables, heads, n_jobs=options.n_jobs, experiment="paper")
    run = cells.attrs
    cells["head"] = cells["estimator"]
    cells[["dataset", "estimator"]] = cells["dataset"].str.rsplit(
        " by ", n=1, expand=True
    )
    ranking = rank_measures(cells)
    for head, under_head in cells.groupby("head"):
        common.show(f"Accuracy under {head}", compare_pairs(under_head, "accuracy"))
    common.show("The measures under each head", ranking)
    counts = equal_time.pivot(index="dataset", columns="quality", values="scored")
    common.show("Candidates scored in equal time", counts)
    common.show("Score against search time", curves.set_index(["dataset", "search"]))

    options.output.mkdir(parents=True, exist_ok=True)
    files = {
        "ranking": ranking,
        "searches": equal_time,
        "curves": curves,
        "cells": cells,
    }
    for name, table in files.items():
        table.to_csv(options.output / f"{name}.csv")
    plot_curves(curves).savefig(options.output / "curves.png", dpi=90)
    client = mlflow.MlflowClient(run["tracking_uri"])
    client.log_artifacts(run["run_id"], options.output, "paper")


if __name__ == "__main__":
    main()
