"""How the width of the kernel trades features against accuracy.

Only training splits are read: a third of each is held out, or each third in turn for
the small sets. A *reach* r is the width at which the median case's nearest negative,
on all features, has similarity exp(-r).
"""

from common import parser, show

# isort: split
from pathlib import Path
from warnings import filterwarnings

import numpy as np
import pandas as pd
from aeon.datasets import load_classification
from aeon.transformations.collection.convolution_based import MiniRocket
from aeon.transformations.collection.feature_based import Catch22
from aeon.transformations.collection.shapelet_based import (
    RandomDilatedShapeletTransform,
)
from sklearn.linear_model import RidgeClassifierCV
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from tables import load_table

from aeon_ordinal.transformations import FuzzyRoughSelector

REACHES = (16, 8, 6)  # "auto" is a reach of 4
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
SERIES = ("Epilepsy", "NATOPS", "RacketSports", "DistalPhalanxTW", "Lightning7")


def splits(data_dir):
    """Yield a name, a hierarchy, and features and labels to fit and to judge on."""
    thirds = KFold(3, shuffle=True, random_state=0)
    for name in ("DD", "CLEF", "SAIAPR"):
        X, y, _, _, hierarchy = load_table(name, data_dir)
        train, held = next(thirds.split(X))
        yield name, hierarchy, X[train], y[train], X[held], y[held]
    for name in SERIES:
        X, y = load_classification(name, "train", Path(data_dir) / "series")
        for train, held in thirds.split(X):
            for kind, maker in MAKERS.items():
                made = maker.fit_transform(X[train], y[train]), maker.transform(X[held])
                yield kind, None, made[0], y[train], made[1], y[held]


def judge(X, y, X_held, y_held):
    models = (make_pipeline(MinMaxScaler(), model) for model in JUDGES.values())
    return 100 * np.mean([model.fit(X, y).score(X_held, y_held) for model in models])


def compare(name, hierarchy, X, y, X_held, y_held):
    auto = FuzzyRoughSelector(hierarchy=hierarchy, max_features=1).fit(X, y)
    apart = auto._reduct().on_all
    typical = np.median(apart[apart > 0])
    sigmas = {"0.2": 0.2, "0.8": 0.8, "2": 2}
    sigmas |= {f"reach {r}": np.sqrt(typical / (2 * r)) for r in REACHES}
    yield name, "all features", X.shape[1], judge(X, y, X_held, y_held)
    for rule, sigma in (sigmas | {"auto": "auto"}).items():
        selector = FuzzyRoughSelector(hierarchy=hierarchy, sigma=sigma)
        kept = selector.fit(X, y).selected_
        yield name, rule, len(kept), judge(X[:, kept], y, X_held[:, kept], y_held)


if __name__ == "__main__":
    filterwarnings("ignore", "Some invalid values")  # RDST, on flat stretches
    data_dir = parser(__doc__).parse_args().data_dir
    rows = [row for split in splits(data_dir) for row in compare(*split)]
    results = pd.DataFrame(rows, columns=["data", "sigma", "features", "accuracy"])
    means = results.pivot_table(index="sigma", columns="data", sort=False)
    accuracy = means["accuracy"].assign(mean=means["accuracy"].mean(axis=1))
    show(f"Held-out accuracy (%), the mean of {', '.join(JUDGES)}", accuracy, 1)
    show("Features kept", means["features"], 0)
