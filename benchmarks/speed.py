"""Time the transforms and the first call against their peers, as ratios in one run."""

import common  # isort: skip

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np
import pandas as pd
from aeon.transformations.collection import dictionary_based
from aeon.transformations.collection.shapelet_based import RandomShapeletTransform
from numba import njit
from pyts.approximation import (
    PiecewiseAggregateApproximation,
    SymbolicAggregateApproximation,
)
from pyts.preprocessing import StandardScaler
from scipy.stats import gmean
from sklearn.pipeline import make_pipeline

from aeon_ordinal._lanes import WIDTH, full, total
from aeon_ordinal.classification import OrdinalShapeletClassifier
from aeon_ordinal.datasets import load_ordinal
from aeon_ordinal.transformations import SAX, CDCoverShapeletTransform

SETS = ["DistalPhalanxTW", "FloodModeling1", "EthanolLevel"]  # 80, 266, 1751 points
FIRST_CALL = """
import sys, time, joblib
from {} import {} as Classifier
X, y = joblib.load(sys.argv[1])
start = time.perf_counter()
Classifier(random_state=0).fit(X[::2], y[::2]).predict(X[1::2])
print(time.perf_counter() - start)
"""


@njit
def multiply_add(rounds, x):
    a, b, c, d, e, f = full(1), full(2), full(3), full(4), full(5), full(6)
    step = full(x)
    for _ in range(rounds):
        a, b, c = a * step + step, b * step + step, c * step + step
        d, e, f = d * step + step, e * step + step, f * step + step
    return total(a + b + c + d + e + f)


@njit
def multiply_add_twice(rounds, x):
    """With AVX-512, six sums are too few to keep the core busy."""
    a, b, c, d, e, f = full(1), full(2), full(3), full(4), full(5), full(6)
    g, h, i, j, k, m = full(7), full(8), full(9), full(10), full(11), full(12)
    step = full(x)
    for _ in range(rounds // 2):
        a, b, c = a * step + step, b * step + step, c * step + step
        d, e, f = d * step + step, e * step + step, f * step + step
        g, h, i = g * step + step, h * step + step, i * step + step
        j, k, m = j * step + step, k * step + step, m * step + step
    return total(a + b + c + d + e + f + g + h + i + j + k + m)


def transform(X, y):
    """Microseconds for a shapelet and a series, at an eighth of the series' length."""
    length = X.shape[2] // 8
    ours = CDCoverShapeletTransform(min_length=length, max_length=length).fit(X, y)
    peer = RandomShapeletTransform(120, 120, length, length, random_state=0).fit(X, y)
    own = common.seconds(lambda: ours.transform(X)) / len(ours.shapelets_) / len(X)
    other = common.seconds(lambda: peer.transform(X)) / len(peer.shapelets) / len(X)
    peak = max(
        10**7 * 6 * WIDTH / common.seconds(partial(loop, 10**7, 0.5), 1)
        for loop in (multiply_add, multiply_add_twice)
    )
    rate = length * (X.shape[2] - length + 1) / own
    return {
        "ours": own * 1e6,
        "aeon": other * 1e6,
        "ratio": other / own,
        "peak_gfma": peak / 1e9,
        "share_of_peak": rate / peak,
    }


def exact_fit(X, y):
    """Seconds. On long series aeon's 10,000 candidates are extrapolated from 200."""
    draws = 10_000 if X.shape[2] < 1000 else 200
    RandomShapeletTransform(100).fit(X[::20], y[::20])
    own = common.seconds(lambda: CDCoverShapeletTransform(search="exact").fit(X, y), 4)
    peer = RandomShapeletTransform(draws, random_state=0)
    other = common.seconds(lambda: peer.fit(X, y)) * 10_000 / draws
    return {"ours": own, "aeon": other, "ratio": other / own}


def sax(X, y):
    """Milliseconds to z-normalise, average windows of 4 and assign 10 symbols."""
    steps = StandardScaler(), PiecewiseAggregateApproximation(4)
    pyts = make_pipeline(
        *steps, SymbolicAggregateApproximation(10, "normal", alphabet="ordinal")
    )
    aeon = dictionary_based.SAX(-(-X.shape[2] // 4), 10, znormalized=False)
    times = {}
    for name, model, data in (
        ("ours", SAX(4), X),
        ("aeon", aeon, X),
        ("pyts", pyts, X[:, 0]),
    ):
        model.fit_transform(data)
        times[name] = 1e3 * common.seconds(
            lambda m=model, d=data: m.fit_transform(d), 1
        )
    return times | {"ratio": min(times["aeon"], times["pyts"]) / times["ours"]}


def threads(X, y):
    """The time with one thread over the time with two."""
    fitted = CDCoverShapeletTransform(1000, max_length=X.shape[2] // 4).fit(X, y)

    def search(n_jobs, **settings):
        CDCoverShapeletTransform(n_jobs=n_jobs, random_state=0, **settings).fit(X, y)

    jobs = {
        "transform": lambda n: fitted.set_params(n_jobs=n).transform(X),
        "exact_fit": lambda n: search(n, search="exact"),
        "random_fit": lambda n: search(n, search="random"),
        "pearson_fit": lambda n: search(
            n, quality="pearson", n_candidates=10**6 // X.shape[2]
        ),
        "classifier": lambda n: (
            OrdinalShapeletClassifier(n_jobs=n).fit(X, y).predict(X)
        ),
    }
    return {
        name: common.seconds(lambda j=job: j(1)) / common.seconds(lambda j=job: j(2))
        for name, job in jobs.items()
    }


def first_call(X, y):
    """Seconds in a new process, after its imports, for 100 cases in each split."""
    times = {}
    for name, source in {
        "ours": ("aeon_ordinal.classification", "OrdinalShapeletClassifier"),
        "rdst": ("aeon.classification.shapelet_based", "RDSTClassifier"),
    }.items():
        with TemporaryDirectory() as cache:
            cases = np.random.default_rng(0).permutation(len(X))[:200]
            joblib.dump((X[cases], y[cases]), data := Path(cache, "data"))
            command = [sys.executable, "-c", FIRST_CALL.format(*source), data]
            for state in "empty", "full":
                variables = os.environ | {"NUMBA_CACHE_DIR": cache}
                times[f"{name}_{state}"] = float(
                    subprocess.check_output(command, env=variables)
                )
    return times | {
        f"ratio_{state}": times[f"rdst_{state}"] / times[f"ours_{state}"]
        for state in ("empty", "full")
    }


def main():
    parts = {f.__name__: f for f in (transform, exact_fit, sax, threads, first_call)}
    parser = common.parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    data = {name: load_ordinal(name, "train", options.data_dir) for name in SETS}
    X, y = data[SETS[0]]
    OrdinalShapeletClassifier().fit(X, y)  # these two compile every kernel
    CDCoverShapeletTransform(search="random").fit_transform(X, y)
    for part in options.parts:
        table = pd.DataFrame({name: parts[part](*data[name]) for name in SETS}).T
        table.loc["geometric mean"] = gmean(table)
        common.show(f"{part}: {parts[part].__doc__}", table)


if __name__ == "__main__":
    main()
