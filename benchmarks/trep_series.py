"""T-Rep on single series that aeon bundles: finding anomalies, and forecasting."""

import common  # isort: skip

import numpy as np
import pandas as pd
import torch
from aeon import datasets
from aeon.anomaly_detection.series.distance_based import ROCKAD, KMeansAD
from aeon.anomaly_detection.series.distribution_based import DWT_MLEAD
from aeon.anomaly_detection.series.outlier_detection import OneClassSVM
from aeon.benchmarking.metrics.anomaly_detection import pr_auc_score, roc_auc_score
from numpy.lib.stride_tricks import sliding_window_view

from aeon_ordinal.anomaly_detection import TRepAnomalyDetector
from aeon_ordinal.benchmarking import log_table
from aeon_ordinal.forecasting import TRepForecaster
from aeon_ordinal.transformations._trep_past import fit_forward

HORIZON = 12
PAPER = {"subtract_usual": False, "baseline": 21}


def anomaly_sets():
    """Each has a normal series to train on, and a test series with its labels."""
    normal = datasets.load_kdd_tsad_135("train")[0]
    bleeding, labels = datasets.load_kdd_tsad_135("test")
    ecg, beats, normal_ecg, _ = datasets.load_ecg_diff_count_3("semi-supervised")
    spiked, rng = bleeding[len(normal) : 4000].copy(), np.random.default_rng(0)
    spikes = rng.random(len(spiked)) < 0.01
    spiked[spikes] += rng.choice([-0.5, 0.5], spikes.sum()) * normal.std()
    return {
        "InternalBleeding16": (normal, bleeding[len(normal) :], labels[len(normal) :]),
        "ecg-diff-count-3": (normal_ecg, ecg, beats),
        "InternalBleeding16, spikes added": (normal, spiked, spikes.astype(int)),
    }


def anomalies(options):
    """Areas under the curves, point by point, with no adjustment."""
    peers = KMeansAD(random_state=0), ROCKAD(random_state=0), OneClassSVM(), DWT_MLEAD()
    for name, (train, test, labels) in anomaly_sets().items():
        ours = TRepAnomalyDetector(random_state=0).fit(train)
        scores = {
            "T-Rep": ours.predict(test),
            "the paper's score": ours.set_params(**PAPER).predict(test),
        } | {type(peer).__name__: peer.fit(train).predict(test) for peer in peers}
        for method, score in scores.items():
            areas = roc_auc_score(labels, score), pr_auc_score(labels, score)
            yield (name, method), dict(zip(["roc_auc", "pr_auc"], areas, strict=True))


def forecast_sets():
    return {
        "Airline": datasets.load_airline(),
        "Lynx": datasets.load_lynx(),
        "PBS": datasets.load_PBS_dataset(),
        "Solar": datasets.load_solar(),
        "InternalBleeding16": datasets.load_kdd_tsad_135("test")[0][:2000],
    }


def lagged_ridge(y, n_train, n_lags):
    """The same ridge and choice of penalty, on the last values."""
    scaled = y / y[:n_train].std()
    lags, futures = np.hsplit(sliding_window_view(scaled, n_lags + HORIZON), [n_lags])
    known = n_train - n_lags - HORIZON + 1
    ridge = fit_forward(lags[:known], futures[:known])
    return ridge.predict(lags[n_train - n_lags :]) * y[:n_train].std()


def forecasting(options):
    """Mean absolute error from each step of the last quarter, over the naive one's."""
    for name, y in forecast_sets().items():
        y = np.asarray(y, float)[: len(y) * 3 // 4 if options.validate else None]
        n_train = len(y) * 3 // 4
        truth = sliding_window_view(y[n_train:], HORIZON)
        forecasts = {"naive": y[n_train - 1 : -HORIZON, None]}
        for differences in 0, 1:
            ours = TRepForecaster(HORIZON, differences=differences, random_state=0)
            rolled = ours.fit(y[:n_train]).predict_rolling(y[:-HORIZON], n_train - 1)
            forecasts[f"T-Rep, differences={differences}"] = rolled
        forecasts["ridge on lags"] = lagged_ridge(y, n_train, ours.context_ + 1)
        errors = {k: abs(f - truth).mean(axis=0) for k, f in forecasts.items()}
        for method, error in errors.items():
            ratios = error[0] / errors["naive"][0], error.sum() / errors["naive"].sum()
            yield (
                (name, method),
                dict(zip(["next_step", "twelve_steps"], ratios, strict=True)),
            )


def main():
    parts = {part.__name__: part for part in (anomalies, forecasting)}
    parser = common.parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument(
        "--validate", action="store_true", help="forecast within the training part"
    )
    options = parser.parse_args()
    torch.set_num_threads(1)
    for part in options.parts:
        table = pd.DataFrame(dict(parts[part](options))).T
        table.index.names = "dataset", "method"
        common.show(f"{part}: {parts[part].__doc__}", table.unstack("dataset").T)
        log_table(table, f"T-Rep {part}")


if __name__ == "__main__":
    main()
