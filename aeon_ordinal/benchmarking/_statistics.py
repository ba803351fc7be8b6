"""Means, ranks and significance tests over the cells of a comparison."""

import warnings
from itertools import combinations
from typing import cast

import numpy as np
import pandas as pd
from aeon.benchmarking.stats import wilcoxon_test

from aeon_ordinal.benchmarking._cells import COSTS
from aeon_ordinal.metrics import OrdinalScorer, get_scorer

type Direction = bool | OrdinalScorer | None


def score_table(cells: pd.DataFrame, metric: str = "mae") -> pd.DataFrame:
    """Average a column of the cells over resamples.

    Parameters
    ----------
    cells : DataFrame
        The result of :func:`run_benchmark`, or some of its rows.
    metric : str, default="mae"
        The column.

    Returns
    -------
    DataFrame
        Data sets by estimators, as aeon's plots and tests take them. An entry is NaN
        if any of its resamples has no value.

    Examples
    --------
    >>> cells = pd.DataFrame({"estimator": "A", "dataset": "D", "mae": [0.25, 0.75]})
    >>> score_table(cells).to_numpy()
    array([[0.5]])
    """
    groups = cells.groupby(["dataset", "estimator"], sort=False)[metric]
    means = groups.mean().where(groups.count() == groups.size())
    return means.unstack().reindex(
        index=cells["dataset"].unique(), columns=cells["estimator"].unique()
    )


def summarise(
    cells: pd.DataFrame, metric: str = "mae", greater_is_better: Direction = None
) -> pd.DataFrame:
    """Sum up each estimator in one row, best first.

    Parameters
    ----------
    cells : DataFrame
        The result of :func:`run_benchmark`, or some of its rows.
    metric : str, default="mae"
        The column to rank by.
    greater_is_better : bool or OrdinalScorer, optional
        Needed only for a column that is not one of the built-in metrics. A scorer
        can also say that the best value is 0, and cells then rank by their size.

    Returns
    -------
    DataFrame
        ``mean_rank``, the number of ``unfinished`` cells, each metric's mean over data
        sets, the seconds summed over data sets and the greatest peak memory. On a
        data set with an unfinished cell an estimator ranks last, and its means are NaN.

    Examples
    --------
    >>> cells = pd.DataFrame({"estimator": ["A", "B"], "mae": [None, 2.0]})
    >>> summarise(cells.assign(dataset="D", status=["failed", "finished"]))
    ... # doctest: +NORMALIZE_WHITESPACE
               mean_rank  unfinished  mae
    estimator
    B                1.0           0  2.0
    A                2.0           1  NaN
    """
    unfinished = cells["status"] != "finished"
    loss = losses(cells, metric, greater_is_better)
    columns = {
        "mean_rank": loss.rank(axis=1).mean(),
        "unfinished": unfinished.groupby(cells["estimator"]).sum(),
    }
    totals = dict(zip(COSTS, ("sum", "sum", "max"), strict=True))
    for name in cells.select_dtypes(float):
        table = score_table(cells, name)
        columns[name] = table.agg(totals.get(name, "mean"), skipna=False)
    summary = pd.DataFrame(columns).loc[loss.mean().sort_values(kind="stable").index]
    return summary.rename_axis("estimator").sort_values("mean_rank", kind="stable")


def compare_pairs(
    cells: pd.DataFrame, metric: str = "mae", greater_is_better: Direction = None
) -> pd.DataFrame:
    """Test each pair of estimators over the data sets, by Wilcoxon's signed ranks.

    The parameters are those of :func:`summarise`.

    Returns
    -------
    DataFrame
        A row for each pair, with the better mean rank ``first``: its ``wins``,
        ``ties`` and ``losses``, the two-sided ``p_value``, and ``p_holm``, which is
        corrected for the number of pairs.

    Examples
    --------
    >>> cells = pd.DataFrame({"estimator": ["A", "B"] * 6, "mae": np.arange(12.0) ** 2})
    >>> compare_pairs(cells.assign(dataset=np.arange(12) // 2))
      first second  wins  ties  losses  p_value   p_holm
    0     A      B     6     0       0  0.03125  0.03125
    """
    table = losses(cells, metric, greater_is_better)
    names = table.rank(axis=1).mean().sort_values(kind="stable").index
    scores = table[names].to_numpy()
    with warnings.catch_warnings(action="ignore"):  # about pairs that always tie
        one_sided = [wilcoxon_test(scores, names, side) for side in (True, False)]
    two_sided = np.minimum(2 * np.minimum(*one_sided), 1)
    rows = []
    for i, j in combinations(range(len(names)), 2):
        gap = scores[:, i] - scores[:, j]
        counts = (gap < 0).sum(), (gap == 0).sum(), (gap > 0).sum()
        rows.append((names[i], names[j], *counts, two_sided[i, j]))
    header = ["first", "second", "wins", "ties", "losses", "p_value"]
    pairs = pd.DataFrame(rows, columns=header)
    rising = pairs["p_value"].astype(float).sort_values()
    holm = (rising * np.arange(len(rising), 0, -1)).cummax().clip(upper=1)
    return pairs.assign(p_holm=holm)


def losses(cells: pd.DataFrame, metric: str, direction: Direction) -> pd.DataFrame:
    """Return the score table with lower better, and a gap as the heaviest defeat."""
    if direction is None:
        direction = (
            False if metric in COSTS else cast(OrdinalScorer, get_scorer(metric))
        )
    values = cells[metric]
    if isinstance(direction, OrdinalScorer):
        # Cell by cell, or errors of opposite signs would cancel.
        values = values.abs() if direction.best_at_zero else values
        direction = direction.greater_is_better and not direction.best_at_zero
    signed = cells.assign(**{metric: -values if direction else values})
    # Rounding keeps equal means tied, whatever the order of their sums.
    table = score_table(signed, metric).round(12)
    return table.fillna(1 + 3 * table.abs().fillna(0).to_numpy().max())
