"""The features that the default selector keeps, and its accuracy against other choices.

Scores are from the test splits. With --cross-validate, which is how designs are chosen,
each third of the training split is held out in turn and the test split is not scored.
"""

from common import parser, show

# isort: split
from pathlib import Path
from warnings import simplefilter

import numpy as np
import pandas as pd
from aeon.datasets import load_classification
from aeon.transformations.collection.convolution_based import MiniRocket
from aeon.transformations.collection.feature_based import Catch22
from aeon.transformations.collection.shapelet_based import (
    RandomDilatedShapeletTransform,
)
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import RidgeClassifierCV
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from tables import load_table

from aeon_ordinal.transformations import FuzzyRoughSelector

JUDGES = {
    "3-NN": KNeighborsClassifier(3),
    "SVM": SVC(C=10),
    "ridge": RidgeClassifierCV(np.logspace(-3, 3, 7)),
}
MAKERS = {
    "Catch22": Catch22(replace_nans=True),
    "MiniRocket": MiniRocket(n_kernels=5000, random_state=0),
    "RDST": RandomDilatedShapeletTransform(max_shapelets=1000, random_state=0),
}
DATA = ("DD", "CLEF", "SAIAPR", *MAKERS)
SERIES = (
    "DistalPhalanxTW", "ECG200", "Epilepsy", "Handwriting", "Lightning7", "NATOPS",
    "RacketSports", "SyntheticControl",
)  # fmt: skip
VARIANTS = {"no limit": {"max_features": None}, "sigma 0.2": {"sigma": 0.2}}


def splits(X, y, X_test, y_test, cross_validate):
    if not cross_validate:
        return [(X, y, X_test, y_test)]
    thirds = KFold(3, shuffle=True, random_state=0).split(X)
    return [(X[train], y[train], X[held], y[held]) for train, held in thirds]


def problems(data, options):
    """Yield a set's name, its hierarchy, and tables and labels to fit and judge on."""
    if data not in MAKERS:
        *parts, hierarchy = load_table(data, options.data_dir)
        for split in splits(*parts, options.cross_validate):
            yield data, hierarchy, *split
        return
    maker, folder = MAKERS[data], Path(options.data_dir) / "series"
    for name in options.series:
        train, test = (load_classification(name, s, folder) for s in ("train", "test"))
        for X, y, X_held, y_held in splits(*train, *test, options.cross_validate):
            table = maker.fit_transform(X, y)
            yield name, None, table, y, maker.transform(X_held), y_held


def selections(X, y, hierarchy, variants):
    def rough(**params):
        return FuzzyRoughSelector(hierarchy=hierarchy, **params).fit(X, y).selected_

    default, width = rough(), X.shape[1]
    best = SelectKBest(k=len(default)).fit(X, y)
    return {
        "all features": np.arange(width),
        "default": default,
        **{name: rough(**VARIANTS[name]) for name in variants},
        "SelectKBest": best.get_support(indices=True),
        "at random": np.random.default_rng(0).permutation(width)[: len(default)],
    }


def compare(data, options):
    for name, hierarchy, X, y, X_held, y_held in problems(data, options):
        for rule, kept in selections(X, y, hierarchy, options.variants).items():
            row = {"data": data, "set": name, "rule": rule, "features": len(kept)}
            for label, judge in JUDGES.items():
                model = make_pipeline(MinMaxScaler(), judge).fit(X[:, kept], y)
                row[label] = 100 * model.score(X_held[:, kept], y_held)
            yield row


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--data", nargs="+", choices=DATA, default=DATA)
    arguments.add_argument("--series", nargs="+", default=SERIES)
    arguments.add_argument("--variants", nargs="*", choices=VARIANTS, default=VARIANTS)
    arguments.add_argument("--cross-validate", action="store_true")
    options = arguments.parse_args()
    if options.data_dir is None:
        arguments.error("--data-dir is needed")
    simplefilter("ignore")  # RDST on flat stretches; SelectKBest on constant features
    for data in options.data:
        results = pd.DataFrame(compare(data, options))
        results["mean"] = results[list(JUDGES)].mean(axis=1)
        means = results.groupby("rule", sort=False).mean(numeric_only=True)
        show(f"{data}: features kept, and accuracy (%)", means, 1)
        if data in MAKERS:
            by_set = results.pivot_table("mean", "set", "rule", sort=False)
            show(f"{data}: the mean accuracy on each set", by_set, 1)


if __name__ == "__main__":
    main()
