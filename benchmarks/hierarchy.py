"""HierarchicalClassifier against hiclass and a flat model, recorded in MLflow.

First, all three get the same standardised features and the same base model. Then our
defaults meet hiclass on aeon's features, from the raw series. Times are of fit and
predict together, on one thread.
"""

from common import parser, seconds, show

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
from sklearn.preprocessing import StandardScaler
from tables import Table, load_table

from aeon_ordinal import LabelTree
from aeon_ordinal.benchmarking import log_table
from aeon_ordinal.classification import HierarchicalClassifier
from aeon_ordinal.learners._folds import make_folds
from aeon_ordinal.learners._nominal import fit_nominal_ridge
from aeon_ordinal.metrics import hierarchical_f_measure, tree_induced_error

TABLES = ("DD", "CLEF", "SAIAPR")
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


class LocalRidge(ClassifierMixin, BaseEstimator):
    """Our default local model, in a form that the peers can use."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.model_ = fit_nominal_ridge(X, codes, make_folds(X, codes))[0]
        return self

    def predict(self, X):
        return self.classes_[self.model_.predict(X).argmax(axis=1)]


BASES = {
    "ridge": LocalRidge(),
    "logistic": LogisticRegression(max_iter=300),
    "extra trees": ExtraTreesClassifier(50, random_state=0),
}


def load(name, data_dir):
    if name in TABLES:
        return load_table(name, data_dir)
    nested = Path(data_dir, "series")
    folder = str(nested if nested.is_dir() else data_dir)
    train, test = (
        load_classification(name, split, extract_path=folder)
        for split in ("train", "test")
    )
    return Table(*train, *test, SERIES[name])


def featured(data):
    """Standardise the columns of a table, or our default features of series."""
    train, test = data.X_train, data.X_test
    if train.ndim == 3:
        model = HierarchicalClassifier(random_state=0).fit(train, data.y_train)
        train, test = model._features(train), model._features(test)
    scaler = StandardScaler().fit(train)
    train, test = (scaler.transform(X).astype(np.float32) for X in (train, test))
    return data._replace(X_train=train, X_test=test)


def plain(model, data):
    """Return the work of fitting and predicting."""
    return lambda: clone(model).fit(data.X_train, data.y_train).predict(data.X_test)


def by_hiclass(base, data, features=None):
    """The same for hiclass, whose labels are rows of ancestors, made beforehand."""
    tree = LabelTree(data.hierarchy)
    paths = np.full((len(tree), tree.depths.max()), "", "U8")
    for node, above in enumerate(tree.is_ancestor.T):
        paths[node, : above.sum()] = np.flatnonzero(above)
    y = paths[tree.index(data.y_train)]

    def work():
        train, test = data.X_train, data.X_test
        if features is not None:
            maker = clone(features)
            train, test = (
                maker.fit_transform(train, data.y_train),
                maker.transform(test),
            )
        rows = LocalClassifierPerParentNode(base).fit(train, y).predict(test)
        last = rows[np.arange(len(rows)), (rows != "").sum(axis=1) - 1]
        return tree.nodes[last.astype(int)]

    return work


def same_base(data, base):
    def ours(**params):
        local = None if isinstance(base, LocalRidge) else base
        model = HierarchicalClassifier(local, data.hierarchy, "passthrough", **params)
        return plain(model, data)

    contenders = {
        "flat": plain(base, data),
        "hiclass": by_hiclass(base, data),
        "ours": ours(),
        "ours, tree cost": ours(cost="tree"),
    }
    if isinstance(base, LogisticRegression):
        contenders["ours, tree cost, classes"] = ours(cost="tree", targets="classes")
    return contenders


def from_raw_series(data):
    def peer(transformer):
        features = make_pipeline(transformer, StandardScaler(with_mean=False))
        return by_hiclass(RidgeClassifierCV(np.logspace(-3, 3, 10)), data, features)

    ours = HierarchicalClassifier(hierarchy=data.hierarchy, random_state=0)
    return {
        "hiclass on MiniRocket": peer(MiniRocket(random_state=0)),
        "hiclass on RDST": peer(RandomDilatedShapeletTransform(random_state=0)),
        "ours": plain(ours, data),
    }


def compare(name, base, data, contenders):
    """Yield a row for each contender."""
    for model, work in contenders.items():
        if base == "own":
            work()  # compile
        results = []
        time = seconds(lambda work=work, keep=results.append: keep(work()), budget=1)
        pair, tree = (data.y_test, results[0]), data.hierarchy
        params = {"dataset": name, "base": base, "model": model}
        scores = {
            "tie": tree_induced_error(*pair, hierarchy=tree),
            "h_f_measure": hierarchical_f_measure(*pair, hierarchy=tree),
            "accuracy": np.mean(np.equal(*pair)),
            "seconds": time,
        }
        yield params | scores


def main():
    arguments = parser(__doc__)
    names = [*TABLES, *SERIES]
    arguments.add_argument("--sets", nargs="+", choices=names, default=names)
    arguments.add_argument("--bases", nargs="+", choices=[*BASES], default=[*BASES])
    options = arguments.parse_args()
    if options.data_dir is None:
        arguments.error("--data-dir is needed for the tables")
    warnings.simplefilter("ignore")  # rare classes and unconverged fits, for all alike

    rows = []
    for name in options.sets:
        raw = load(name, options.data_dir)
        data = featured(raw)
        for base in options.bases:
            rows += compare(name, base, data, same_base(data, BASES[base]))
        if name in SERIES:
            rows += compare(name, "own", raw, from_raw_series(raw))

    results = pd.DataFrame(rows)
    runs = results.set_index(["dataset", "base", "model"])
    log_table(runs, "hierarchical classification")
    own = results["base"] == "own"
    for part in results[~own], results[own]:
        for metric in (
            ("tie", "h_f_measure", "accuracy", "seconds") if len(part) else ()
        ):
            table = part.pivot_table(metric, ["base", "dataset"], "model", sort=False)
            if metric == "seconds":
                table["speed-up"] = (
                    table.filter(like="hiclass").min(axis=1) / table["ours"]
                )
            show(metric, table)


if __name__ == "__main__":
    main()
