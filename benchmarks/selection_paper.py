"""The experiments of She and others, at their sigma of 0.2, recorded in MLflow.

"strategies" moves a share of the training labels to their ancestors, and compares the
three definitions of a negative. "epsilon" sweeps epsilon for the batch algorithm and
for both incremental schedules, which see the shuffled cases in ten batches. Flat
classifiers are fitted on the selected features, and scored on the test split.
"""

from common import parser, show, timed

# isort: split
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from tables import load_table, promote

from aeon_ordinal.benchmarking import log_table
from aeon_ordinal.metrics import hierarchical_f_measure, tree_induced_error
from aeon_ordinal.transformations import FuzzyRoughSelector

TABLES = ("Bridges", "DD", "CLEF", "SAIAPR")
STRATEGIES = ("inclusive", "exclusive", "sibling")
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


SCHEDULES = {
    "batch": FuzzyRoughSelector.fit,
    "prune at the end": partial(in_batches, prune=False),
    "prune each batch": partial(in_batches, prune=True),
}


def measure(data, judges, schedule="batch", **params):
    """Select, and give the seconds, the features kept and each judge's scores."""
    selector = FuzzyRoughSelector(hierarchy=data.hierarchy, sigma=0.2, **params)
    seconds = timed(SCHEDULES[schedule], selector, data.X_train, data.y_train)[1]
    train, test = selector.transform(data.X_train), selector.transform(data.X_test)
    row = {"seconds": seconds, "features": train.shape[1]}
    for label in judges:
        model = make_pipeline(MinMaxScaler(), JUDGES[label]).fit(train, data.y_train)
        pair, tree = (data.y_test, model.predict(test)), {"hierarchy": data.hierarchy}
        row[f"F {label}"] = hierarchical_f_measure(*pair, **tree)
        row[f"TIE {label}"] = tree_induced_error(*pair, **tree)
    return row


def strategies(data, options):
    # A set with labels on inner nodes is taken as it is.
    is_mixed = any(label in data.hierarchy.values() for label in set(data.y_train))
    for share in [0] if is_mixed else options.shares:
        for seed in range(options.seeds if share else 1):
            labels = promote(data.y_train, data.hierarchy, share, seed)
            moved = data._replace(y_train=labels)
            for strategy in STRATEGIES:
                yield (
                    (share, strategy),
                    measure(moved, options.judges, strategy=strategy),
                )


def epsilon(data, options):
    for value, schedule in product(options.epsilons, SCHEDULES):
        yield (value, schedule), measure(data, options.judges, schedule, epsilon=value)


PARTS = {
    "strategies": (strategies, ["promoted", "strategy"]),
    "epsilon": (epsilon, ["epsilon", "schedule"]),
}


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    arguments.add_argument("--sets", nargs="+", choices=TABLES, default=TABLES)
    arguments.add_argument("--judges", nargs="*", choices=JUDGES, default=["SVM"])
    arguments.add_argument("--shares", nargs="+", type=float, default=[0, 0.1, 0.3])
    arguments.add_argument("--seeds", type=int, default=3, help="of the promotion")
    arguments.add_argument("--epsilons", nargs="+", type=float, default=EPSILONS)
    arguments.add_argument("--folds", type=int, default=1, help="of SAIAPR's ten")
    arguments.add_argument("--tracking-uri")
    options = arguments.parse_args()
    if options.data_dir is None:
        arguments.error("--data-dir is needed for the tables")
    X, y = np.random.default_rng(0).random((90, 20)), np.arange(90) % 3
    for schedule in SCHEDULES.values():  # load the kernels
        schedule(FuzzyRoughSelector(sigma=0.2), X, y)
    folds = {"Bridges": 10, "SAIAPR": options.folds}
    for part in options.parts:
        run, keys = PARTS[part]
        rows = [
            {"dataset": name} | dict(zip(keys, setting, strict=True)) | row
            for name in options.sets
            for fold in range(1, 1 + folds.get(name, 1))
            for setting, row in run(load_table(name, options.data_dir, fold), options)
        ]
        groups = pd.DataFrame(rows).groupby(["dataset", *keys], sort=False)
        table = groups.mean()
        if part == "strategies" and options.judges:
            table["sd of F"] = groups[f"F {options.judges[0]}"].std()
        show("Hierarchical F-measure (F) and tree-induced error (TIE)", table, 4)
        run_id = log_table(table, "fuzzy-rough selection", options.tracking_uri)
        print("MLflow run", run_id)


if __name__ == "__main__":
    main()
