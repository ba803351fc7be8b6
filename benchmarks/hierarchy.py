"""HierarchicalClassifier against hiclass and flat models, recorded in MLflow.

Each kind of model is run flat and under hiclass: our own default, and the usual choices
for tables or for series. Times are of fit and predict together, on one thread.
"""

from common import parser, show, timed

# isort: split
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from aeon.datasets import load_classification
from aeon.transformations.collection.convolution_based import MiniRocket
from aeon.transformations.collection.shapelet_based import (
    RandomDilatedShapeletTransform,
)
from hiclass import LocalClassifierPerParentNode
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from tables import Table, load_table

from aeon_ordinal import LabelTree
from aeon_ordinal.benchmarking import log_table
from aeon_ordinal.classification import HierarchicalClassifier
from aeon_ordinal.metrics import hierarchical_f_measure, tree_induced_error

TABLES = ("Bridges", "DD", "CLEF", "SAIAPR")
SERIES = {
    "RacketSports": {
        "badminton": None,
        "badminton_clear": "badminton",
        "badminton_smash": "badminton",
        "squash": None,
        "squash_backhandboast": "squash",
        "squash_forehandboast": "squash",
    },
    "SyntheticControl": dict.fromkeys(["1", "2", "trend", "shift"])
    | {"3": "trend", "4": "trend", "5": "shift", "6": "shift"},
}


class Flat(ClassifierMixin, BaseEstimator):
    """Our default without the tree, on the flattened cases that hiclass passes on."""

    def __init__(self, shape, random_state):
        self.shape = shape
        self.random_state = random_state

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        model = default(self.shape, None, self.random_state)
        self.model_ = model.fit(X.reshape(-1, *self.shape), codes)
        return self

    def predict(self, X):
        return self.classes_[self.model_.predict(X.reshape(-1, *self.shape))]


def default(shape, hierarchy, seed):
    transformer = "passthrough" if len(shape) == 1 else None
    return HierarchicalClassifier(None, hierarchy, transformer, random_state=seed)


def bases(shape, seed):
    """Yield a name, what makes the features, and the classifier."""
    yield (
        "our learners",
        FunctionTransformer(lambda X: X.reshape(len(X), -1)),
        Flat(shape, seed),
    )
    ridge = RidgeClassifierCV(np.logspace(-3, 3, 10))
    if len(shape) == 1:
        yield "ridge", StandardScaler(), ridge
        yield "logistic", StandardScaler(), LogisticRegression(max_iter=300)
        yield "extra trees", StandardScaler(), ExtraTreesClassifier(random_state=seed)
        return
    for name, maker in (
        ("MiniRocket", MiniRocket),
        ("RDST", RandomDilatedShapeletTransform),
    ):
        features = make_pipeline(
            maker(random_state=seed), StandardScaler(with_mean=False)
        )
        yield name, features, ridge


def load(name, data_dir):
    if name in TABLES:
        return load_table(name, data_dir)
    if name == "Activities":
        with np.load(next(Path(data_dir).rglob("Activities.npz"))) as data:
            X, y, test = (
                data["X"].astype(float),
                data["grades"][data["y"]],
                data["test"],
            )
        tree = LabelTree.from_labels(y, "/").to_dict()
        return Table(X[~test], y[~test], X[test], y[test], tree)
    nested = Path(data_dir, "series")
    folder = str(nested if nested.is_dir() else data_dir)
    train, test = (
        load_classification(name, split, extract_path=folder)
        for split in ("train", "test")
    )
    return Table(*train, *test, SERIES[name])


def flat(base, train, y, test):
    return clone(base).fit(train, y).predict(test)


def by_hiclass(base, tree, train, y, test):
    """Fit and predict with hiclass, whose labels are rows of ancestors."""
    paths = np.full((len(tree), tree.depths.max()), "", "U8")
    for node, above in enumerate(tree.is_ancestor.T):
        paths[node, : above.sum()] = np.flatnonzero(above)
    model = LocalClassifierPerParentNode(base).fit(train, paths[tree.index(y)])
    rows = model.predict(test)
    last = rows[np.arange(len(rows)), (rows != "").sum(axis=1) - 1]
    return tree.nodes[last.astype(int)]


def predictions(data, seed, chosen):
    """Yield each model's name, its predictions and its seconds."""
    train, y, test, hierarchy = data.X_train, data.y_train, data.X_test, data.hierarchy
    model = default(train.shape[1:], hierarchy, seed)
    fitting = timed(model.fit, train, y)[1]
    for name, cost in ("ours", None), ("ours, tree cost", "tree"):
        found, time = timed(model.set_params(cost=cost).predict, test)
        yield name, found, fitting + time
    for name, features, base in bases(train.shape[1:], seed):
        if chosen and name not in chosen:
            continue
        known, fitting = timed(features.fit_transform, train, y)
        new, applying = timed(features.transform, test)
        found, time = timed(flat, base, known, y, new)
        yield f"flat {name}", found, fitting + applying + time
        found, time = timed(by_hiclass, base, LabelTree(hierarchy), known, y, new)
        yield f"hiclass {name}", found, fitting + applying + time


def main():
    arguments = parser(__doc__)
    names = [*TABLES, *SERIES, "Activities"]
    arguments.add_argument("--sets", nargs="+", choices=names, default=names)
    arguments.add_argument(
        "--bases", nargs="+", help="the peers' models; all by default"
    )
    arguments.add_argument("--seeds", type=int, default=3)
    options = arguments.parse_args()
    if options.data_dir is None:
        arguments.error("--data-dir is needed for the tables")
    warnings.simplefilter("ignore")  # rare classes and unconverged fits, for all alike

    rows = []
    for name in options.sets:
        data = load(name, options.data_dir)
        for seed in range(options.seeds):
            for model, found, time in predictions(data, seed, options.bases):
                pair, tree = (data.y_test, found), data.hierarchy
                rows.append(
                    {
                        "dataset": name,
                        "model": model,
                        "seed": seed,
                        "tie": tree_induced_error(*pair, hierarchy=tree),
                        "h_f_measure": hierarchical_f_measure(*pair, hierarchy=tree),
                        "accuracy": np.mean(np.equal(*pair)),
                        "seconds": time,
                    }
                )

    results = pd.DataFrame(rows)
    runs = results.set_index(["dataset", "model", "seed"])
    log_table(runs, "hierarchical classification")
    for metric in "tie", "h_f_measure", "accuracy", "seconds":
        summary = "min" if metric == "seconds" else "mean"  # the first run compiles
        show(
            metric, results.pivot_table(metric, "model", "dataset", summary, sort=False)
        )


if __name__ == "__main__":
    main()
