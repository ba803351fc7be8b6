"""Whether a frozen T-Rep encoder helps our classifiers when labels are few.

The encoder trains on the whole training split, without its labels. Each draw then gives
the same few labelled cases to the classifier with and without it.
"""

import common  # isort: skip

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import balanced_accuracy_score

from aeon_ordinal.classification import (
    HierarchicalClassifier,
    OrdinalShapeletClassifier,
)
from aeon_ordinal.transformations import TRepTransformer

CLASSIFIERS = {
    "Activities": partial(HierarchicalClassifier, hierarchy="/"),
    "TremorTIM": OrdinalShapeletClassifier,
}


def load(name, data_dir):
    with np.load(next(Path(data_dir).rglob(f"{name}.npz"))) as data:
        X, y, test = data["X"], data["y"], data["test"]
        y = data["grades"][y] if name == "Activities" else y
    return (X[~test], y[~test]), (X[test], y[test])


def compare(name, options):
    (X, y), (X_test, y_test) = load(name, options.data_dir)
    views = [FrozenEstimator(TRepTransformer(random_state=0).fit(X))]
    variants = {
        "without": {},
        "with": {"views": views},
        "alone": {"views": views, "features": ()},
    }
    scores = {}
    for count in options.labels:
        for seed in range(options.draws):
            shuffled = pd.Series(y).sample(frac=1, random_state=seed)
            few = shuffled.groupby(shuffled).head(count).index
            for variant, settings in variants.items():
                model = CLASSIFIERS[name](random_state=seed, **settings)
                told = model.fit(X[few], y[few]).predict(X_test)
                scores[count, seed, variant] = balanced_accuracy_score(y_test, told)
    table = pd.Series(scores).unstack()[list(variants)]
    table["gain"] = table["with"] - table["without"]
    draws = table.groupby(level=0)
    return draws.mean().assign(standard_error=draws["gain"].sem())


def main():
    parser = common.parser(__doc__)
    parser.add_argument("--datasets", nargs="+", default=list(CLASSIFIERS))
    parser.add_argument("--labels", nargs="+", type=int, default=[3, 10])
    parser.add_argument("--draws", type=int, default=5)
    options = parser.parse_args()
    torch.set_num_threads(1)
    for name in options.datasets:
        table = compare(name, options)
        common.show(f"{name}: balanced test accuracy, by labels a class", table)


if __name__ == "__main__":
    main()
