"""The shapelet tree: the speed of its exact search, its accuracy and calibration."""

import common  # isort: skip

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import tree_scalar
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
from aeon.datasets import load_classification
from scipy.stats import gmean
from sklearn.metrics import log_loss
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

from aeon_ordinal._series import pack
from aeon_ordinal._shapelets.tree.impurity import each_class
from aeon_ordinal._shapelets.tree.split import SplitSearch
from aeon_ordinal._shapelets.tree.structure import Rules
from aeon_ordinal._workers import Workers
from aeon_ordinal.classification import ShapeletTreeClassifier
from aeon_ordinal.datasets import ORDINAL_SUITE, load_ordinal

BUNDLED = ["GunPoint", "ArrowHead"]
SETS = [
    *BUNDLED, "Coffee", "Trace", "TwoLeadECG", "SonyAIBORobotSurface1",
    "Lightning7", "SyntheticControl", "BME", "BeetleFly", "CBF", "ECG200", "FaceFour",
    "Plane", "ToeSegmentation2", "Wine",
]  # fmt: skip
DESIGNS = {
    "default": {},
    "normalised only": {"kinds": ["normalised"]},
    "stretch 0.1": {"stretch": 0.1},
    "random": {"search": "random"},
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
    """The root's best split and its seconds, without the rest of a fit."""
    rules = Rules(each_class(y.max() + 1), shortest, longest)
    search = SplitSearch(pack(X), y, rules)
    return search, common.timed(search.run, Workers())[1]


def speed(name, options):
    """Seconds for the exact search of the root, over the same lengths."""
    X, y = load(name, "train", options)
    lengths = band(X, y, options.seconds)
    (best, share), scalar = common.timed(tree_scalar.search, X[:, 0], y, *lengths)
    search, ours = exact_root(X, y, *lengths)
    found = search.best
    gain = (search.impurity.unsplit - found.impurity) / 2**32 / len(y)
    assert np.isclose(gain, best[0]), (found, best)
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


def scores(trees, train, test):
    """Fit each tree, and average its scores on the test cases."""
    rows = []
    for tree in trees:
        seconds = common.timed(tree.fit, *train)[1]
        proba, y = tree.predict_proba(test[0]), test[1]
        right, confidence = np.mean(proba.argmax(axis=1) == y), proba.max(axis=1).mean()
        priors = np.bincount(train[1]) / len(train[1])
        rows.append(
            {
                "accuracy": right,
                "confidence": confidence,
                "log_loss": log_loss(y, proba),
                "priors_log_loss": -np.log(priors[y]).mean(),
                "splits": len(tree.shapelets_),
                "seconds": seconds,
            }
        )
    means = pd.DataFrame(rows).mean()
    return {**means, "gap": abs(means["confidence"] - means["accuracy"])}


def trees(options):
    seeds = range(1 if options.search == "exact" else options.seeds)
    return [ShapeletTreeClassifier(options.search, random_state=s) for s in seeds]


def accuracy(name, options):
    """Scores on the archive's test split, and the accuracy of Euclidean 1-NN."""
    train, test = (load(name, split, options) for split in ("train", "test"))
    neighbour = KNeighborsTimeSeriesClassifier(distance="euclidean").fit(*train)
    return scores(trees(options), train, test) | {"1-NN": neighbour.score(*test)}


def noise(options):
    """Scores on white noise, with four classes of one size."""
    rng = np.random.default_rng(0)

    def draw(n):
        return rng.normal(size=(n, 1, 60)), np.arange(n) % 4

    rows = {n: scores(trees(options), draw(n), draw(1000)) for n in (20, 100, 400)}
    common.show(noise.__doc__, pd.DataFrame(rows).T.rename_axis("cases"))


def threads(name, options):
    """Seconds for a whole exact fit, on one thread and on two."""
    X, y = load(name, "train", options)
    one, two = (
        common.seconds(partial(ShapeletTreeClassifier("exact", n_jobs=n).fit, X, y))
        for n in (1, 2)
    )
    return {"one": one, "two": two, "ratio": one / two}


def main():
    by_set = {
        part.__name__: part for part in (speed, pruning, threads, design, accuracy)
    }
    whole = {part.__name__: part for part in (noise, fit_times)}
    parser = common.parser(__doc__)
    parser.add_argument(
        "--parts", nargs="+", choices=by_set | whole, default=["speed", "pruning"]
    )
    parser.add_argument("--datasets", nargs="+", default=SETS)
    parser.add_argument("--seconds", type=float, default=20, help="for a scalar search")
    parser.add_argument("--cases", type=int, default=100, help="the most, for pruning")
    parser.add_argument("--seeds", type=int, default=3, help="for accuracy")
    parser.add_argument("--search", default="auto", help="for accuracy and noise")
    options = parser.parse_args()
    if "fit_times" in options.parts and not options.data_dir:
        parser.error("fit_times needs --data-dir")
    X, y = np.random.default_rng(0).normal(size=(6, 1, 9)), np.arange(6) % 2
    ShapeletTreeClassifier("exact").fit(X, y)  # these two compile every kernel
    tree_scalar.search(X[:, 0], y, 3, 9)
    for part in options.parts:
        if part in whole:
            whole[part](options)
            continue
        rows = {name: by_set[part](name, options) for name in options.datasets}
        table = pd.DataFrame(rows).T
        if part in ("design", "accuracy"):
            table.loc["mean"] = table.mean()
        else:
            table.loc["geometric mean"] = gmean(table)
        common.show(f"{part}: {by_set[part].__doc__}", table)


if __name__ == "__main__":
    main()
