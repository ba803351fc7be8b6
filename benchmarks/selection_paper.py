"""The comparison of She and others, with two baselines, recorded in MLflow.

Each method selects on the training split, at the paper's sigma unless it is named
"default". The incremental schedules see the shuffled cases in ten batches. Three flat
classifiers are then fitted on the selected features, and scored on the test split.
"""

from common import parser, show, timed

# isort: split
import warnings
from functools import cache

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from tables import load_table

from aeon_ordinal.benchmarking import log_table
from aeon_ordinal.metrics import hierarchical_f_measure, tree_induced_error
from aeon_ordinal.transformations import FuzzyRoughSelector

TABLES = ("Bridges", "DD", "CLEF", "SAIAPR")
EPSILONS = (0.05, 0.01, 0.001, 0.0001)
N_BATCHES = 10
JUDGES = {
    "SVM": SVC(C=10),
    "3-NN": KNeighborsClassifier(3),
    "forest": RandomForestClassifier(50, random_state=0),
}


def in_batches(selector, X, y, prune):
    order = np.random.default_rng(0).permutation(len(X))
    for batch in np.array_split(order, N_BATCHES):
        selector.partial_fit(X[batch], y[batch], prune=prune)
    return selector.prune()


def selections(X, y, hierarchy):
    """Yield a method's name, its fitted selector, and the seconds that it took."""

    def rough(sigma=0.2, **params):
        return FuzzyRoughSelector(hierarchy=hierarchy, sigma=sigma, **params)

    yield "all features", SelectKBest(k="all").fit(X, y), 0
    for name, sigma in ("batch", 0.2), ("default", "auto"):
        selector, seconds = timed(rough(sigma).fit, X, y)
        yield name, selector, seconds
        peer = SelectKBest(k=len(selector.selected_))
        yield f"SelectKBest as {name}", *timed(peer.fit, X, y)
    yield "prune at the end", *timed(in_batches, rough(), X, y, False)
    yield "prune each batch", *timed(in_batches, rough(), X, y, True)
    yield "sibling", *timed(rough(strategy="sibling").fit, X, y)
    for epsilon in EPSILONS:
        yield f"epsilon {epsilon}", *timed(rough(epsilon=epsilon).fit, X, y)


def compare(name, data, judges):
    @cache
    def judge(kept):
        train, test = data.X_train[:, kept], data.X_test[:, kept]
        scores = {}
        for label in judges:
            model = make_pipeline(MinMaxScaler(), JUDGES[label])
            pair = data.y_test, model.fit(train, data.y_train).predict(test)
            tree = {"hierarchy": data.hierarchy}
            scores[f"F {label}"] = hierarchical_f_measure(*pair, **tree)
            scores[f"TIE {label}"] = tree_induced_error(*pair, **tree)
        return dict(sorted(scores.items()))

    found = selections(data.X_train, data.y_train, data.hierarchy)
    for method, selector, seconds in found:
        kept = tuple(selector.get_support(indices=True))
        row = {"dataset": name, "method": method}
        yield row | {"seconds": seconds, "features": len(kept)} | judge(kept)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--sets", nargs="+", choices=TABLES, default=TABLES)
    arguments.add_argument("--judges", nargs="*", choices=[*JUDGES], default=[*JUDGES])
    arguments.add_argument("--folds", type=int, default=1, help="of SAIAPR's ten")
    arguments.add_argument("--tracking-uri")
    options = arguments.parse_args()
    if options.data_dir is None:
        arguments.error("--data-dir is needed for the tables")
    warnings.simplefilter("ignore")  # SelectKBest, on constant features
    FuzzyRoughSelector().fit(np.eye(9), np.arange(9) % 3)  # load the kernels
    folds = {"Bridges": 10, "SAIAPR": options.folds}
    rows = [
        row
        for name in options.sets
        for fold in range(1, 1 + folds.get(name, 1))
        for row in compare(
            name, load_table(name, options.data_dir, fold), options.judges
        )
    ]
    table = pd.DataFrame(rows).groupby(["dataset", "method"], sort=False).mean()
    show("Hierarchical F-measure (F) and tree-induced error (TIE)", table)
    print("MLflow run", log_table(table, "fuzzy-rough selection", options.tracking_uri))


if __name__ == "__main__":
    main()
