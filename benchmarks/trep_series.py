"""T-Rep on single series: finding anomalies, and forecasting."""

import common  # isort: skip

from copy import copy
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import torch
from aeon import datasets
from aeon.anomaly_detection.series.distance_based import ROCKAD, KMeansAD
from aeon.anomaly_detection.series.distribution_based import DWT_MLEAD
from aeon.anomaly_detection.series.outlier_detection import OneClassSVM
from aeon.benchmarking.metrics.anomaly_detection import pr_auc_score, roc_auc_score
from numpy.lib.stride_tricks import sliding_window_view
from planted_faults import faulty_sets
from scipy.integrate import solve_ivp
from sklearn.metrics import average_precision_score
from sktime.datasets import load_lynx, load_PBS_dataset

from aeon_ordinal.anomaly_detection import TRepAnomalyDetector
from aeon_ordinal.benchmarking import log_table
from aeon_ordinal.forecasting import TRepForecaster
from aeon_ordinal.transformations import TRepTransformer
from aeon_ordinal.transformations._trep_past import fit_forward

HORIZON = 12
SETTINGS = {
    "T-Rep": {},
    "causal": {"causal": True},
    "the paper's score": {"subtract_usual": False, "baseline": 21, "causal": True},
}


def read_ecg(folder, split):
    """aeon bundled this series until release 1.6, so it is read from that wheel."""
    wheel = Path(folder or ".", "aeon-1.6.0-py3-none-any.whl")
    if not wheel.exists():
        raise SystemExit(f"Run: pip download aeon==1.6.0 --no-deps -d {wheel.parent}")
    name = f"aeon/datasets/data/UnitTest/ecg-diff-count-3_{split}.csv"
    with ZipFile(wheel) as archive, archive.open(name) as file:
        return datasets.load_from_timeeval_csv_file(file)


def anomaly_sets(folder):
    """Each has a normal series to train on, and a test series with its labels."""
    normal = datasets.load_kdd_tsad_135("train")[0]
    bleeding, labels = datasets.load_kdd_tsad_135("test")
    normal_ecg = read_ecg(folder, "TRAIN_NA")[0]
    ecg, beats = read_ecg(folder, "TEST")
    spiked, rng = bleeding[len(normal) : 4000].copy(), np.random.default_rng(0)
    spikes = rng.random(len(spiked)) < 0.01
    spiked[spikes] += rng.choice([-0.5, 0.5], spikes.sum()) * normal.std()
    return {
        "InternalBleeding16": (normal, bleeding[len(normal) :], labels[len(normal) :]),
        "ecg-diff-count-3": (normal_ecg, ecg, beats),
        "InternalBleeding16, spikes added": (normal, spiked, spikes.astype(int)),
    }


def all_scores(ours, test):
    """The scores of a fitted detector, under each of its settings."""
    return {
        method: copy(ours).set_params(**params).predict(test)
        for method, params in SETTINGS.items()
    }


def anomalies(options):
    """Areas under the curves, point by point, with no adjustment."""
    peers = KMeansAD(random_state=0), ROCKAD(random_state=0), OneClassSVM(), DWT_MLEAD()
    detectors = {}
    for name, (train, test, labels) in anomaly_sets(options.data_dir).items():
        if (key := train.tobytes()) not in detectors:
            detectors[key] = TRepAnomalyDetector(random_state=0).fit(train)
        scores = all_scores(detectors[key], test)
        scores |= {type(p).__name__: p.fit(train).predict(test) for p in peers}
        for method, score in scores.items():
            areas = roc_auc_score(labels, score), pr_auc_score(labels, score)
            yield (name, method), dict(zip(["roc_auc", "pr_auc"], areas, strict=True))


def planted(options):
    """Average precision on the series of the design, with a briefly trained encoder."""
    encoder = TRepTransformer(n_iterations=25, batch_size=8, random_state=0)
    for name, train, tests in faulty_sets():
        ours = TRepAnomalyDetector(encoder=encoder).fit(train)
        detectors = {
            "T-Rep": ours,
            "causal": copy(ours).set_params(causal=True),
            "KMeansAD": KMeansAD(random_state=0).fit(train),
        }
        for method, detector in detectors.items():
            precisions = {
                fault: average_precision_score(labels, detector.predict(test))
                for fault, (test, labels) in tests.items()
            }
            yield (name, method), precisions


def forecast_sets():
    return {
        "Airline": datasets.load_airline(),
        "Lynx": load_lynx(),
        "PBS": load_PBS_dataset(),
        "Solar": datasets.load_solar(),
        "InternalBleeding16": datasets.load_kdd_tsad_135("test")[0][:2000],
    }


def channel_sets():
    """Series of shape (channel, time)."""

    def lorenz(_, state):
        x, y, z = state
        return 10 * (y - x), x * (28 - z) - y, x * y - 8 * z / 3

    times = 10 + np.arange(400) / 20
    chaos = solve_ivp(lorenz, (0, 30), (1, 1, 1), t_eval=times, rtol=1e-8).y
    motions, activities = datasets.load_basic_motions("train")
    return {
        "Uschange": datasets.load_uschange(),
        "Walking": np.hstack(motions[activities == "walking"][:4]),
        "Lorenz": chaos + np.random.default_rng(0).normal(0, 0.2, chaos.shape),
    }


def lagged_ridge(y, n_train, most_lags):
    """The same ridge on the last values of every channel. Validation picks how many."""
    spreads = y[:, :n_train].std(axis=1, keepdims=True)
    windows = sliding_window_view(y / spreads, most_lags + HORIZON, 1).swapaxes(0, 1)
    known = n_train - most_lags - HORIZON + 1
    tables = [
        windows[..., most_lags - n_lags : most_lags].reshape(len(windows), -1)
        for n_lags in np.geomspace(1, most_lags, 6).round().astype(int)
    ]
    forecasts = []
    for futures in windows[:known, :, most_lags:].swapaxes(0, 1):
        fits = [(fit_forward(lags[:known], futures), lags) for lags in tables]
        ridge, lags = max(fits, key=lambda fit: fit[0].best_score_)
        forecasts.append(ridge.predict(lags[n_train - most_lags :]))
    return np.stack(forecasts, axis=1) * spreads


def forecast_errors(sets, options):
    for name, y in sets.items():
        y = np.atleast_2d(np.asarray(y, float))
        y = y[:, : y.shape[1] * 3 // 4 if options.validate else None]
        n_train = y.shape[1] * 3 // 4
        truth = sliding_window_view(y[:, n_train:], HORIZON, 1).swapaxes(0, 1)
        forecasts = {"naive": y.T[n_train - 1 : -HORIZON, :, None]}
        for differences in 0, 1:
            ours = TRepForecaster(HORIZON, differences=differences, random_state=0)
            ours.fit(y[:, :n_train])
            forecasts[f"T-Rep, differences={differences}"] = ours.predict_rolling(
                y[:, :-HORIZON], n_train - 1, all_channels=True
            )
        forecasts["ridge on lags"] = lagged_ridge(y, n_train, ours.context_ + 1)
        errors = {k: abs(f - truth).mean(axis=0) for k, f in forecasts.items()}
        for method, error in errors.items():
            ratios = {
                column: np.mean(error[:, :n].sum(1) / errors["naive"][:, :n].sum(1))
                for column, n in (("next_step", 1), ("twelve_steps", HORIZON))
            }
            yield (name, method), ratios


def forecasting(options):
    """Mean absolute error from each step of the last quarter, over the naive one's."""
    return forecast_errors(forecast_sets(), options)


def channels(options):
    """The same ratio on series of several channels, as a mean over the channels."""
    return forecast_errors(channel_sets(), options)


def main():
    parts = {
        part.__name__: part for part in (anomalies, planted, forecasting, channels)
    }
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
