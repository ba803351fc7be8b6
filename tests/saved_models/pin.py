"""Save models that use every part of their state, with their answers and reasons.

Unlike the small models of ``make.py``, these have long series, several channels,
unequal lengths and gaps, so they notice when a release reads old state in a new way.
Run ``python tests/saved_models/pin.py`` after raising the format.
"""

from pathlib import Path

import joblib
import numpy as np
from aeon.transformations.collection.feature_based import SevenNumberSummary
from sklearn.feature_selection import VarianceThreshold

from aeon_ordinal._saving import FORMAT_VERSION
from aeon_ordinal.anomaly_detection import TRepAnomalyDetector
from aeon_ordinal.classification import (
    HierarchicalClassifier,
    OrdinalShapeletClassifier,
    ShapeletTreeClassifier,
)
from aeon_ordinal.datasets import make_graded_series, make_sensor_log
from aeon_ordinal.forecasting import TRepForecaster
from aeon_ordinal.logs import LogGrader
from aeon_ordinal.tabular import OrdinalRidgeClassifier
from aeon_ordinal.transformations import SAX, CDCoverShapeletTransform, TRepTransformer

FOLDER = Path(__file__).with_name(f"format_{FORMAT_VERSION}") / "pinned"
GRADES = ["none", "mild", "severe"]
TREE = {"none": None, "ill": None, "mild": "ill", "severe": "ill"}
N_NEW = 5


def series(n_cases, length, n_channels, ragged=True):
    """Training cases, their labels and new cases, in channels of unlike units."""
    X, ranks = make_graded_series(
        n_cases + N_NEW, length, kind="timing", n_grades=3, n_channels=n_channels,
        noise=0.5, random_state=0,
    )  # fmt: skip
    X = (X.round(2) + 3) * 10.0 ** np.arange(n_channels)[:, None]
    if ragged:
        X[::3, 0, 4:9] = X[1::4, -1, :3] = np.nan
        X = [case[:, : length - i % 5 * length // 20] for i, case in enumerate(X)]
        X[-1] = X[-1][:, : length // 3]
    return X[:n_cases], np.array(GRADES)[ranks[:n_cases]], X[n_cases:]


def table():
    """A tall table, and new rows with a gap and a wild value."""
    X, y, new = series(90, 8, 1, ragged=False)
    new[0, 0, 1], new[1, 0, 2] = np.nan, 1e5
    return X[:, 0], y, new[:, 0]


def stream():
    """One series with a gap and a flat channel, and a longer one with faults."""
    new = np.sin(np.arange(120) / [[3], [np.inf]]) + np.array([[0], [5]])
    new[0, 30:34], new[0, 100], new[1, 110] = np.nan, 3, 5.5
    return new[:, :90], None, new


def log():
    """A log with a static value, and a new one in which a sensor dies."""
    old, new = make_sensor_log(6, random_state=0), make_sensor_log(1, random_state=1)
    for frame in old, new:
        frame["age"] = frame.groupby("engine").ngroup() % 3
    new.loc[40:, new.columns[2]] = np.nan
    return old, None, new.drop(columns="state")


def models():
    """Yield each model's name, the model and its data."""
    ordinal = {"order": GRADES, "random_state": 0}
    yield "ordinal-long", OrdinalShapeletClassifier(**ordinal), series(24, 480, 2)
    own = {"features": ["spans"], "views": [SevenNumberSummary()]}
    model = OrdinalShapeletClassifier(class_weight={"mild": 2}, **own, **ordinal)
    yield "ordinal-view", model, series(30, 37, 3, ragged=False)
    head = {"features": ["cd_cover", "spans"], "estimator": OrdinalRidgeClassifier()}
    yield (
        "ordinal-head",
        OrdinalShapeletClassifier(**head, **ordinal),
        series(24, 20, 2),
    )
    layout = {"case": "engine", "time": "cycle", "length": 12, "static": ["age"]}
    yield (
        "log",
        LogGrader(
            label="state",
            stride=12,
            classifier=OrdinalShapeletClassifier(random_state=0),
            **layout,
        ),
        log(),
    )

    nested = {"hierarchy": TREE, "random_state": 0}
    yield "hierarchy", HierarchicalClassifier(**nested), series(30, 70, 2)
    own = {"transformer": SevenNumberSummary(), "selector": VarianceThreshold(1)}
    model = HierarchicalClassifier(**own, **nested)
    yield "hierarchy-parts", model, series(30, 37, 3, ragged=False)
    model = HierarchicalClassifier(
        transformer="passthrough", targets="classes", **nested
    )
    yield "hierarchy-table", model, table()
    model = HierarchicalClassifier(order=GRADES[1:], features=["values"], **nested)
    yield "hierarchy-grades", model, series(30, 37, 3)

    ragged = series(24, 60, 2)
    yield "tree", ShapeletTreeClassifier(circular=True, **ordinal), ragged
    yield "cd-cover", CDCoverShapeletTransform(20, window=2, **ordinal), ragged
    yield "sax", SAX(4, 6), ragged
    narrow = {"output_dims": 4, "n_iterations": 3, "hidden_dims": 2, "random_state": 0}
    encoder = TRepTransformer(time_embedding=None, **narrow)
    yield (
        "trep",
        TRepTransformer(pooling="windows", time_embedding=None, **narrow),
        ragged,
    )
    yield "detector", TRepAnomalyDetector(encoder=encoder), stream()
    known, _, new = stream()
    yield "forecaster", TRepForecaster(3, encoder=encoder), (known[0], None, new[0])


def answers(model, new):
    """All that a model says of some cases, as arrays."""
    if isinstance(model, LogGrader):
        rows = model.predict(new)
        return {name: np.array(column.tolist()) for name, column in rows.items()}
    found = {}
    for method in "predict", "predict_proba", "transform":
        if hasattr(model, method):
            result = getattr(model, method)(new)
            found[method] = np.concatenate(
                result if np.iterable(result) else [[result]], axis=None
            )
    if not (hasattr(model, "head_") or isinstance(model, ShapeletTreeClassifier)):
        return found
    reasons = model.explain(new)
    if isinstance(model, HierarchicalClassifier):
        pushes = [why.by_channel()["contribution"].sort_index() for why in reasons]
        return found | {"contributions": 10 * np.concatenate(pushes)}
    ranking = model.rank_shapelets().sort_values("shapelet")
    found["importance"] = 100 * ranking["importance"].to_numpy(float)
    if isinstance(model, ShapeletTreeClassifier):
        steps = [why.to_frame()[["start", "distance"]] for why in reasons]
        return found | {"steps": np.vstack(steps, dtype=float)}
    # The factors keep these small values above the tests' tolerance.
    saliency = [why.saliency * why.series.size for why in reasons]
    place = ["source", "shapelet", "channel", "start", "length"]
    rows = reasons[0].to_frame().groupby(place, as_index=False)["contribution"].sum()
    return found | {
        "score": np.array([(why.base, why.score) for why in reasons]),
        "saliency": np.concatenate(saliency, axis=None) / 10,
        "places": rows[place[1:]].to_numpy(),
        "contributions": 10 * rows["contribution"].to_numpy(),
    }


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, model, (X, y, new) in models():
        if not (path := FOLDER / f"{name}.joblib").exists():
            model.fit(X) if y is None else model.fit(X, y)
            joblib.dump((model, new, answers(model, new)), path, compress="xz")
