"""Differences between estimators, with intervals from a bootstrap over groups."""

import warnings
from collections.abc import Callable, Mapping
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from aeon_ordinal import metrics
from aeon_ordinal._params import check_count
from aeon_ordinal.benchmarking._names import Given
from aeon_ordinal.benchmarking._scores import probabilities, resolve_metrics, score
from aeon_ordinal.benchmarking._store import Predictions, read_predictions
from aeon_ordinal.metrics import OrdinalScorer

ALL_SETS = "(all)"

_COLUMNS = [
    "metric",
    "dataset",
    "first",
    "second",
    "difference",
    "low",
    "high",
    "groups",
]
_DRAWS = 1000
_CASES_PER_BATCH = 20_000  # for which all the draws fit in memory at once
_TAILS = 0.025, 0.975
_EPSILON = np.finfo(float).eps


def _within(errors: np.ndarray, k: int = 1) -> np.ndarray:
    return np.abs(errors) <= k


# Each case's part in the metrics that are means. All draws then take one product.
_OF_ERRORS: dict[object, Callable[..., np.ndarray]] = {
    metrics.mean_absolute_error: np.abs,
    metrics.off_by_k_accuracy: _within,
}
_OF_PROBA: dict[object, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    metrics.ranked_probability_score: lambda hit, p: ((p - hit).cumsum(1) ** 2).sum(1),
    metrics.log_loss: lambda hit, p: -np.log(p[hit].clip(_EPSILON, 1 - _EPSILON)),
    metrics.confidence_minus_accuracy: lambda hit, p: (
        p.max(1) - (p.argmax(1) == hit.argmax(1))
    ),
}


def bootstrap_differences(
    cells: pd.DataFrame,
    metrics: Given[OrdinalScorer] = "mae",
    *,
    n_draws: int = _DRAWS,
    tracking_uri: str | Path | None = None,
) -> pd.DataFrame:
    """Give the difference between each pair of estimators, with a 95% interval.

    The test groups of each data set, or its cases if it has no groups, are drawn with
    replacement. Every estimator and resample is scored on the same draws, which are
    seeded, so one data set is enough and the result can be repeated.

    Parameters
    ----------
    cells : DataFrame
        The result of :func:`run_benchmark`, or some of its rows.
    metrics : str, list or dict, default="mae"
        As for :func:`run_benchmark`. They need not be columns of ``cells``.
    n_draws : int, default=1000
        The number of draws.
    tracking_uri : str or Path, optional
        The store that holds the predictions. By default, that in ``cells.attrs``.

    Returns
    -------
    DataFrame
        A row for each ``metric``, ``dataset`` and pair: the ``difference``, ``first``
        minus ``second``, averaged over resamples; the ``low`` and ``high`` ends of its
        interval; and the number of test ``groups``. With several data sets, the one
        called ``"(all)"`` is their mean. A figure is NaN where a cell did not finish
        or lacks probabilities, and so is an interval from a single group.
    """
    scorers, n_draws = resolve_metrics(metrics), check_count(n_draws, "n_draws")
    finished = cells.loc[cells["status"] == "finished", "run_id"]
    uri = tracking_uri or cells.attrs.get("tracking_uri")
    return differences(cells, read_predictions(uri, finished), scorers, n_draws)


def differences(
    cells: pd.DataFrame,
    predictions: Mapping[str, Predictions],
    scorers: dict[str, OrdinalScorer],
    n_draws: int = _DRAWS,
) -> pd.DataFrame:
    """Do the work of ``bootstrap_differences``, given the predictions of each run."""
    names = list(cells["estimator"].unique())
    rows = []
    for metric, scorer in scorers.items() if len(names) > 1 else ():
        rng = np.random.default_rng(0)
        by_set = {
            dataset: _draw(own, predictions, scorer, n_draws, rng)
            for dataset, own in cells.groupby("dataset", sort=False)
        }
        for first, second in combinations(names, 2):
            gaps = [
                (dataset, _gap(scores, first, second), n_groups)
                for dataset, (scores, n_groups) in by_set.items()
            ]
            if len(gaps) > 1:
                _, each, counts = zip(*gaps, strict=True)
                gaps.append((ALL_SETS, np.mean(each, axis=0), sum(counts)))
            for dataset, gap, n_groups in gaps:
                ends = pd.Series(gap[1:]).quantile(_TAILS)
                rows.append((metric, dataset, first, second, gap[0], *ends, n_groups))
    return pd.DataFrame(rows, columns=_COLUMNS)


def score_interval(
    table: pd.DataFrame, n_grades: int, scorer: OrdinalScorer
) -> list[float]:
    """Return the score of one table of predictions, and the ends of its interval."""
    units, groups = pd.factorize(table["group"])
    counts = _counts(len(groups), _DRAWS, np.random.default_rng(0))
    batches = np.array_split(counts, 1 + len(table) // _CASES_PER_BATCH)
    scores = np.hstack(
        [_score_draws(table, n_grades, scorer, batch[:, units]) for batch in batches]
    )
    return [scores[0], *np.quantile(scores[1:], _TAILS)]


def is_quick(scorer: OrdinalScorer) -> bool:
    """Whether the metric is a mean over cases, which needs no call for each draw."""
    return partial(scorer.metric).func in _OF_ERRORS | _OF_PROBA


def _draw(
    cells: pd.DataFrame,
    predictions: Mapping[str, Predictions],
    scorer: OrdinalScorer,
    n_draws: int,
    rng: np.random.Generator,
) -> tuple[pd.DataFrame, int]:
    """Score one set's cells, as they are and then on each draw, and count the groups.

    A group that several resamples test is drawn once for all, as it is no new evidence.
    """
    found = {run: predictions[run] for run in cells["run_id"] if run in predictions}
    units = {run: t.get("group", t["case"]) for run, (t, _) in found.items()}
    groups = pd.Index(sorted({group for unit in units.values() for group in unit}))
    counts = _counts(len(groups), n_draws, rng)
    scores = np.full((len(cells), len(counts)), np.nan)
    for row, run in enumerate(cells["run_id"]):
        if run in found:
            repeats = counts[:, groups.get_indexer(units[run])]
            scores[row] = _score_draws(*found[run], scorer, repeats)
    index = pd.MultiIndex.from_frame(cells[["estimator", "resample"]])
    return pd.DataFrame(scores, index), len(groups)


def _counts(size: int, n_draws: int, rng: np.random.Generator) -> np.ndarray:
    """How often each group is taken: once in the first row, and then in each draw."""
    counts = np.zeros((1 + n_draws, size), dtype=int)
    counts[0] = 1
    if size > 1:
        counts[1:] = rng.multinomial(size, np.full(size, 1 / size), n_draws)
    return counts


def _score_draws(
    table: pd.DataFrame, n_grades: int, scorer: OrdinalScorer, repeats: np.ndarray
) -> np.ndarray:
    """Score predictions with their cases repeated as each row of ``repeats`` says."""
    metric, proba = partial(scorer.metric), probabilities(table)
    true, predicted = table[["true", "predicted"]].to_numpy().T
    if scorer.needs_proba and not proba.size:
        return np.full(len(repeats), np.nan)
    if metric.func in _OF_ERRORS:
        parts = _OF_ERRORS[metric.func](true - predicted, **metric.keywords)
    elif metric.func in _OF_PROBA:
        parts = _OF_PROBA[metric.func](true[:, None] == np.arange(n_grades), proba)
    else:
        draws = (table.iloc[np.arange(len(true)).repeat(row)] for row in repeats)
        with warnings.catch_warnings(action="ignore"):  # about draws of one grade
            scores = [
                score(d if len(d) else None, n_grades, {"": scorer}) for d in draws
            ]
        return np.array([one[""] for one in scores])
    with np.errstate(invalid="ignore"):  # a draw may miss all of a resample's groups
        return repeats @ parts / repeats.sum(axis=1)


def _gap(scores: pd.DataFrame, first: str, second: str) -> np.ndarray:
    """Average the paired differences over resamples, unless one of them is lacking."""
    estimators = scores.index.get_level_values("estimator")
    a, b = (
        scores[estimators == name].droplevel("estimator") for name in (first, second)
    )
    gaps = a - b
    return np.where(gaps[0].notna().all(), gaps.mean(), np.nan)
