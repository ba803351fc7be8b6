"""Intervals for the difference between two estimators."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import bootstrap

from aeon_ordinal.benchmarking._bootstrap import differences, is_quick
from aeon_ordinal.metrics import get_scorer, get_scorer_names

MAE = {"mae": get_scorer("mae")}


def predictions(seed, n=60):
    proba = np.random.default_rng(seed).dirichlet([1, 1, 1], n)
    cases = np.arange(n)
    table = {"case": cases, "true": cases % 3, "predicted": proba.argmax(axis=1)}
    return pd.DataFrame(table).join(pd.DataFrame(proba).add_prefix("p_"))


def compare(tables, scorers=MAE, n_draws=1000):
    """``tables`` maps (estimator, data set, resample) to predictions, or to None."""
    cells = pd.DataFrame(list(tables), columns=["estimator", "dataset", "resample"])
    runs = {i: (t, 3) for i, t in enumerate(tables.values()) if t is not None}
    return differences(cells.assign(run_id=cells.index), runs, scorers, n_draws)


A, B = predictions(0), predictions(1)
PAIR = {("a", "d", 0): A, ("b", "d", 0): B}


def test_the_interval_is_scipys():
    gaps = abs(A["true"] - A["predicted"]) - abs(B["true"] - B["predicted"])
    expected = bootstrap([gaps], np.mean, method="percentile", rng=0)
    row = compare(PAIR, n_draws=9999).iloc[0]
    assert row["difference"] == pytest.approx(gaps.mean())
    ends = row["low"], row["high"]
    assert ends == pytest.approx(expected.confidence_interval, abs=0.02)


def test_copies_within_a_group_and_more_seeds_add_no_certainty():
    copied = {
        (name, "d", seed): pd.concat([table.assign(group=table["case"])] * 8)
        for (name, _, _), table in PAIR.items()
        for seed in range(3)
    }
    pd.testing.assert_frame_equal(compare(copied), compare(PAIR))


@pytest.mark.parametrize("name", get_scorer_names())
def test_each_metric_agrees_with_calling_it_on_every_draw(name):
    scorer = get_scorer(name)
    slow = replace(scorer, metric=lambda *args, **kw: scorer.metric(*args, **kw))
    assert not is_quick(slow)
    tables = (compare(PAIR, {name: one}, 10) for one in (scorer, slow))
    pd.testing.assert_frame_equal(*tables)


def test_sets_are_averaged_and_gaps_stay_gaps():
    tables = PAIR | {("a", "e", 0): A, ("b", "e", 0): A}
    d, e, mean = compare(tables)[["difference", "low", "high"]].to_numpy()
    assert e.tolist() == [0, 0, 0]
    assert mean == pytest.approx(d / 2)
    failed = compare(tables | {("a", "e", 1): A, ("b", "e", 1): None})
    assert failed["low"].isna().tolist() == [False, True, True]


def test_one_group_gives_no_interval():
    row = compare({key: table.assign(group=0) for key, table in PAIR.items()}).iloc[0]
    assert np.isfinite(row["difference"])
    assert np.isnan([row["low"], row["high"]]).all()
