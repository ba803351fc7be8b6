"""The classifier's time and memory, on windows in a memory-mapped file."""

import common  # isort: skip

import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.utils import gen_batches

from aeon_ordinal.classification import OrdinalShapeletClassifier
from aeon_ordinal.datasets import make_graded_series
from aeon_ordinal.metrics import mean_absolute_error

MOST_PREDICTED = 100_000


def write(path, n_cases, first_seed):
    """Generate windows of 3 x 100 points into a file. Return it mapped, and labels."""
    X = np.lib.format.open_memmap(path, "w+", np.float32, (n_cases, 3, 100))
    y = np.empty(n_cases, int)
    for seed, rows in enumerate(gen_batches(n_cases, 20_000), first_seed):
        X[rows], y[rows] = make_graded_series(
            len(y[rows]), 100, kind="shape", n_channels=3, random_state=seed
        )
    return np.load(path, mmap_mode="r"), y


def traced(work, *args):
    """A call's result, its seconds, and the most megabytes that it allocated."""
    tracemalloc.start()
    result, seconds = common.timed(work, *args)
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return result, seconds, peak


def measure(n_cases, folder):
    X, y = write(Path(folder, "known.npy"), n_cases, 0)
    new, truth = write(Path(folder, "new.npy"), min(n_cases, MOST_PREDICTED), 10**6)
    model, *fitting = traced(OrdinalShapeletClassifier(random_state=0).fit, X, y)
    predicted, *predicting = traced(model.predict, new)
    error = mean_absolute_error(truth, predicted, order=range(4))
    names = ["fit s", "fit MB", "predicted", "predict s", "predict MB", "MAE"]
    return pd.Series([*fitting, len(new), *predicting, error], names)


if __name__ == "__main__":
    parser = common.parser(__doc__)
    parser.add_argument("--cases", nargs="+", type=int, default=[1000, 10_000, 10**6])
    OrdinalShapeletClassifier().fit(*make_graded_series(n_channels=3))  # it compiles
    rows = {}
    for size in parser.parse_args().cases:
        with TemporaryDirectory() as folder:
            rows[size] = measure(size, folder)
    common.show(__doc__, pd.DataFrame(rows).T)
