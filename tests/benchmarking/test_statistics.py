"""Means, ranks and significance tests."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import wilcoxon

from aeon_ordinal.benchmarking import compare_pairs, score_table, summarise


@pytest.fixture
def cells():
    """Three estimators, from best to worst, on eight sets and two resamples."""
    index = pd.MultiIndex.from_product(
        [["good", "fair", "poor"], list("abcdefgh"), [0, 1]],
        names=["estimator", "dataset", "resample"],
    )
    mae = np.repeat([0.1, 0.3, 0.5], 16) + np.random.default_rng(0).uniform(0, 0.1, 48)
    table = pd.DataFrame({"mae": mae, "accuracy": 1 - mae, "fit_seconds": 1.0}, index)
    return table.reset_index().assign(status="finished")


@pytest.mark.parametrize("metric", ["mae", "accuracy"])
def test_ranks_follow_the_metrics_direction(cells, metric):
    summary = summarise(cells, metric)
    assert summary["mean_rank"].to_dict() == {"good": 1, "fair": 2, "poor": 3}
    assert summary.loc["good", "mae"] == pytest.approx(cells["mae"][:16].mean())
    assert (summary["fit_seconds"] == 8).all()


@pytest.mark.parametrize("metric", ["mae", "accuracy"])
def test_one_failed_resample_loses_its_data_set(cells, metric):
    cells.loc[0, ["status", metric]] = "timeout", np.nan
    good = summarise(cells, metric).loc["good"]
    assert (good["mean_rank"], good["unfinished"]) == ((7 + 3) / 8, 1)
    assert np.isnan(good[metric])
    assert compare_pairs(cells, metric)["losses"].tolist() == [1, 1, 0]


def test_pairs_get_two_sided_and_corrected_p_values(cells):
    cells.loc[:1, "mae"] = 0.4
    table, pairs = score_table(cells), compare_pairs(cells)
    expected = [
        wilcoxon(table[pair.first], table[pair.second]).pvalue
        for pair in pairs.itertuples()
    ]
    assert pairs["p_value"].tolist() == pytest.approx(expected)
    assert pairs["p_holm"].tolist() == pytest.approx([3 * min(expected)] * 3)


def test_estimators_that_always_tie_do_not_differ(cells):
    pairs = compare_pairs(cells.assign(mae=0.5))
    assert (pairs["ties"] == 8).all()
    assert (pairs["p_holm"] == 1).all()


def test_confidence_minus_accuracy_ranks_by_its_size_in_each_cell(cells):
    name = "confidence_minus_accuracy"
    cells[name] = [0.05] * 16 + [-0.1] * 16 + [0.3, -0.3] * 8
    summary = summarise(cells, name)
    assert summary["mean_rank"].to_dict() == {"good": 1, "fair": 2, "poor": 3}
    assert summary[name].tolist() == pytest.approx([0.05, -0.1, 0])
