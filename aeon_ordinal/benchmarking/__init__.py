"""Comparisons of classifiers on graded series, tracked in MLflow."""

from aeon_ordinal.benchmarking._bootstrap import bootstrap_differences
from aeon_ordinal.benchmarking._estimators import (
    CONTRACT_SECONDS,
    PEERS,
    make_estimator,
)
from aeon_ordinal.benchmarking._run import run_benchmark
from aeon_ordinal.benchmarking._statistics import compare_pairs, score_table, summarise
from aeon_ordinal.benchmarking._store import log_table
from aeon_ordinal.benchmarking._wrappers import MedianDecision, RoundedRegressor

__all__ = [
    "CONTRACT_SECONDS",
    "PEERS",
    "MedianDecision",
    "RoundedRegressor",
    "bootstrap_differences",
    "compare_pairs",
    "log_table",
    "make_estimator",
    "run_benchmark",
    "score_table",
    "summarise",
]
