"""Save a small model of each estimator in the current format, unless one is there.

Run ``python tests/saved_models/make.py`` after adding an estimator or a format.
"""

from pathlib import Path

import joblib
import numpy as np
from aeon.base import BaseSeriesEstimator

from aeon_ordinal import all_estimators
from aeon_ordinal._saving import FORMAT_VERSION
from aeon_ordinal.classification import ShapeletTreeClassifier
from aeon_ordinal.transformations import TRepTransformer

FOLDER = Path(__file__).with_name(f"format_{FORMAT_VERSION}")
GRADES = ["none", "mild", "severe"]
TREE = {"none": None, "ill": None, "mild": "ill", "severe": "ill"}
TABULAR = (
    "FuzzyRoughSelector",
    "OrdinalRidgeClassifier",
    "OrdinalStackingClassifier",
    "TunedSVM",
)
CLASSES = dict(all_estimators())
NARROW = {"output_dims": 4, "n_iterations": 1, "hidden_dims": 2}


def fitted(name):
    """Return a small fitted model, and new data for it."""
    rng, model = np.random.default_rng(0), CLASSES[name]()
    y = np.resize(GRADES, 9)
    X, new = rng.normal(size=(2, 9, 2, 12)) + np.arange(9)[
        :, None, None
    ] % 3 * np.arange(12)
    settings = {"order": GRADES, "hierarchy": TREE, "random_state": 0, "max_shift": 3}
    settings["grid"] = [1]
    settings["encoder"] = TRepTransformer(time_embedding=None, **NARROW)
    model.set_params(
        **{k: v for k, v in (settings | NARROW).items() if k in model.get_params()}
    )
    if isinstance(model, BaseSeriesEstimator):
        return model.fit(X[:, 0].ravel()), new[:, 0].ravel()
    if name in TABULAR:
        X, new = X[:, 0], new[:, 0]
    return model.fit(X, y), new


def outputs(model, new):
    methods = "predict", "predict_proba", "transform"
    found = {
        m: np.asarray(getattr(model, m)(new)) for m in methods if hasattr(model, m)
    }
    if hasattr(model, "head_") or isinstance(model, ShapeletTreeClassifier):
        found["explain"] = np.array(list(model.explain(new)[0].probabilities))
    return found


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name in CLASSES:
        if not (path := FOLDER / f"{name}.joblib").exists():
            model, new = fitted(name)
            joblib.dump((model, new, outputs(model, new)), path, compress="xz")
