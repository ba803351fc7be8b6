"""The shapelet tree: the speed of its exact search, its design and its accuracy."""

import common  # isort: skip

from pathlib import Path

import numpy as np
import pandas as pd
import tree_scalar
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
from aeon.datasets import load_classification
from scipy.stats import gmean
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

from aeon_ordinal.benchmarking import run_benchmark
from aeon_ordinal.classification import ShapeletTreeClassifier
from aeon_ordinal.datasets import ORDINAL_SUITE, load_ordinal

BUNDLED = ["GunPoint", "ArrowHead"]
SETS = [
    *BUNDLED, "Coffee", "Trace", "TwoLeadECG", "SonyAIBORobotSurface1",
    "Lightning7", "SyntheticControl",
]  # fmt: skip
DESIGNS = {
    "default": {},
    "no stretch": {"stretch": 0},
    "stretch 0.05": {"stretch": 0.05},
    "stretch 0.2": {"stretch": 0.2},
    "random": {"search": "random"},
    "leaves of 3": {"min_samples_leaf": 3},
}


def load(name, split, options):
    folder = None if name in BUNDLED else options.data_dir
    read = load_ordinal if name in ORDINAL_SUITE else load_classification
    X, y = read(name, split, folder)
    return X, np.unique(np.asarray(y), return_inverse=True)[1]


def band(X, y, seconds):
    """The lengths that the scalar search covers in about this time: all of them, or
    a band about a third of the series' length, which is that of the mean candidate."""
    m = X.shape[2]
    middle = m // 3
    each = common.timed(tree_scalar.search, X[:, 0], y, middle, middle)[1]
    count = max(1, int(seconds / each))
    if count >= 0.6 * m:  # other lengths cost less
        return 3, m
    shortest = max(3, middle - count // 2)
    return shortest, shortest + count - 1


def exact_root(X, y, shortest, longest):
    tree = ShapeletTreeClassifier("exact", "entropy", shortest, longest, max_depth=1)
    return tree, common.seconds(lambda: tree.fit(X, y), 1)


def speed(name, options):
    """Seconds for the exact search of the root, over the same lengths."""
    X, y = load(name, "train", options)
    lengths = band(X, y, options.seconds)
    (best, share), scalar = common.timed(tree_scalar.search, X[:, 0], y, *lengths)
    tree, ours = exact_root(X, y, *lengths)
    found = tree.shapelets_[0]
    assert np.isclose(found.score, best[0]), (found, best)
    return {
        "shortest": lengths[0],
        "longest": lengths[1],
        "same_shapelet": float((found.length, found.case, found.start) == best[2:]),
        "share_computed": share,
        "scalar": scalar,
        "ours": ours,
        "ratio": scalar / ours,
    }


def pruning(name, options):
    """Nanoseconds for a candidate and a case. Scalar searches take one length, a third
    of the series'. Ours, which sweeps with no pruning, takes that alone and all."""
    X, y = load(name, "train", options)
    X, y = X[: options.cases], y[: options.cases]
    n, _, m = X.shape
    length, settings = m // 3, ("neither", "abandon", "entropy", "both")
    times = {
        setting: common.timed(
            tree_scalar.search, X[:, 0], y, length, length, bool(k & 1), bool(k & 2)
        )[1]
        for k, setting in enumerate(settings)
    }
    times["ours_one_length"] = exact_root(X, y, length, length)[1]
    costs = {key: time / (m - length + 1) for key, time in times.items()}
    costs["ours_all_lengths"] = exact_root(X, y, 3, m)[1] / ((m - 2) * (m - 1) / 2)
    return {key: 1e9 * cost / n**2 for key, cost in costs.items()}


def design(name, options):
    """Accuracy by repeated three-fold cross-validation on the training split."""
    X, y = load(name, "train", options)
    folds = RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0)
    return {
        design: cross_val_score(
            ShapeletTreeClassifier(random_state=0, **settings), X, y, cv=folds
        ).mean()
        for design, settings in DESIGNS.items()
    }


def fit_times(options):
    """Seconds for a default fit on every set in the data folder."""
    rows = {}
    for folder in sorted(Path(options.data_dir).iterdir()):
        X, y = load(folder.name, "train", options)
        tree, seconds = common.timed(ShapeletTreeClassifier(random_state=0).fit, X, y)
        rows[folder.name] = {"splits": len(tree.shapelets_), "seconds": seconds}
    common.show(fit_times.__doc__, pd.DataFrame(rows).T)


def accuracy(options):
    """The paper's comparison with 1-NN, on the archives' splits, logged to MLflow."""
    # The runner hands every estimator an order; these settings ignore it.
    nominal = {"criterion": "entropy", "cost": "zero_one"}
    default = nominal | {"stretch": 0.1}
    estimators = {
        f"tree, seed {seed}": ShapeletTreeClassifier(random_state=seed, **default)
        for seed in range(options.seeds)
    } | {
        "exact tree": ShapeletTreeClassifier("exact", **nominal),
        "1-NN Euclidean": KNeighborsTimeSeriesClassifier(distance="euclidean"),
    }
    data = {
        name: (*load(name, "train", options), *load(name, "test", options))
        for name in options.datasets
    }
    cells = run_benchmark(data, estimators, metrics=["accuracy"], experiment="tree")
    for column in "accuracy", "predict_seconds", "fit_seconds":
        table = cells.pivot(index="dataset", columns="estimator", values=column)
        table.loc["mean"] = table.mean()
        common.show(column, table, 4)


def main():
    by_set = {part.__name__: part for part in (speed, pruning, design)}
    whole = {part.__name__: part for part in (accuracy, fit_times)}
    parser = common.parser(__doc__)
    parser.add_argument(
        "--parts", nargs="+", choices=by_set | whole, default=["speed", "pruning"]
    )
    parser.add_argument("--datasets", nargs="+", default=SETS)
    parser.add_argument("--seconds", type=float, default=20, help="for a scalar search")
    parser.add_argument("--cases", type=int, default=100, help="the most, for pruning")
    parser.add_argument("--seeds", type=int, default=3, help="for accuracy")
    options = parser.parse_args()
    if "fit_times" in options.parts and not options.data_dir:
        parser.error("fit_times needs --data-dir")
    X, y = np.random.default_rng(0).normal(size=(6, 1, 9)), np.arange(6) % 2
    ShapeletTreeClassifier().fit(X, y)  # these two compile every kernel
    tree_scalar.search(X[:, 0], y, 3, 9)
    for part in options.parts:
        if part in whole:
            whole[part](options)
            continue
        rows = {name: by_set[part](name, options) for name in options.datasets}
        table = pd.DataFrame(rows).T
        if part == "design":
            table.loc["mean"] = table.mean()
        else:
            table.loc["geometric mean"] = gmean(table)
        common.show(f"{part}: {by_set[part].__doc__}", table)


if __name__ == "__main__":
    main()
