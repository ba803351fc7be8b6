"""Every feature and interface on awkward shapes of generated data, beside its peers."""

import common  # isort: skip

import json
import sys
import tracemalloc
import warnings
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import Request, urlopen

import mlflow
import numpy as np
import pandas as pd
from aeon.classification.convolution_based import MiniRocketClassifier
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
from aeon.classification.interval_based import QUANTClassifier
from aeon.transformations.collection import channel_selection, dictionary_based
from aeon.transformations.collection.shapelet_based import (
    RandomDilatedShapeletTransform,
)
from aeon.utils.conversion import convert_collection
from sklearn.linear_model import RidgeClassifierCV
from sklearn.metrics import cohen_kappa_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sktime.classification.kernel_based import RocketClassifier

from aeon_ordinal import all_estimators, sktime
from aeon_ordinal.datasets import from_long, make_graded_series
from aeon_ordinal.metrics import quadratic_kappa
from aeon_ordinal.mlflow import log_model

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from servers import free_port, serving

OURS = dict(all_estimators())
SHAPES = {  # cases, channels, length, grades
    "small": (40, 1, 50, 3),
    "many short": (3000, 1, 16, 4),
    "few long": (16, 1, 8000, 4),
    "many channels": (80, 60, 50, 4),
    "many classes": (400, 1, 60, 25),
    "unequal": (200, 2, 150, 4),
    "gaps": (200, 2, 150, 4),
}
PEERS = {
    "OrdinalShapeletClassifier": QUANTClassifier,
    "HierarchicalClassifier": MiniRocketClassifier,
    "OrdinalRidgeClassifier": lambda: make_pipeline(
        StandardScaler(), RidgeClassifierCV()
    ),
    "CDCoverShapeletTransform": partial(RandomDilatedShapeletTransform, 100),
    "SAX": partial(dictionary_based.SAX, 16, 10, znormalized=False),
    "FuzzyRoughChannelSelector": channel_selection.ElbowClassPairwise,
}
seconds = partial(common.seconds, budget=0.2)


def generate(n_cases, n_channels, length, n_grades):
    return make_graded_series(
        n_cases, length, n_channels=n_channels, n_grades=n_grades, random_state=0
    )


def corner(name):
    """Our input, the whole series that peers get in its place, and the labels."""
    (X, y), rng = generate(*SHAPES[name]), np.random.default_rng(0)
    if name == "unequal":
        return [case[:, : rng.integers(100, 151)] for case in X], X, y
    return np.where(rng.random(X.shape) < 0.2, np.nan, X) if name == "gaps" else X, X, y


def use(model, X):
    return getattr(model, "predict", getattr(model, "transform", None))(X)


def job(make, X, y):
    """Seconds to fit and then use on all the cases, and to use on one."""
    model = make()
    whole = seconds(lambda: use(model.fit(X, y), X))
    return np.array([whole, seconds(lambda: use(model, X[:1]))])


def shapes():
    """The peer's time over ours, to fit and apply; and to apply to one small case."""
    rows = {name: {} for name in PEERS}
    for shape in ["small", *SHAPES]:  # the first round compiles
        own_X, X, y = corner(shape)
        for name, peer in PEERS.items():
            if name == "FuzzyRoughChannelSelector" and X.shape[1] == 1:
                continue
            ours, data = OURS[name], (own_X, X)
            if name == "OrdinalRidgeClassifier":
                data = (X.reshape(len(X), -1),) * 2
            elif name == "SAX":
                ours = partial(ours, -(-X.shape[2] // 16))
            ratios = job(peer, data[1], y) / job(ours, data[0], y)
            rows[name][shape] = ratios[0]
            if shape == "small":
                rows[name]["one case"] = ratios[1]
        frame = long_table(own_X)
        rows.setdefault("from_long", {})[shape] = seconds(
            lambda f=frame: convert_collection(
                f.set_index(["id", "t"]).sort_index(), "np-list"
            )
        ) / seconds(partial(from_long, frame, "id", "t"))
        rows.setdefault("quadratic_kappa", {})[shape] = seconds(
            partial(cohen_kappa_score, y, y[::-1], weights="quadratic")
        ) / seconds(partial(quadratic_kappa, y, y[::-1]))
    return pd.DataFrame(rows).T


def long_table(X):
    frames = {f"r{i}": pd.DataFrame(case.T) for i, case in enumerate(X)}
    return pd.concat(frames, names=["id", "t"]).reset_index()


def interfaces():
    """Milliseconds for the classifier to predict, and for a peer in the same place."""
    X, y = generate(300, 2, 100, 4)
    model = OURS["OrdinalShapeletClassifier"]().fit(X, y)
    adapter = sktime.OrdinalShapeletClassifier().fit(X, y)
    tree = OURS["ShapeletTreeClassifier"](max_depth=4, search="random").fit(X, y)
    quant, neighbour = (
        QUANTClassifier().fit(X, y),
        KNeighborsTimeSeriesClassifier().fit(X, y),
    )
    rocket = RocketClassifier(rocket_transform="minirocket").fit(X, y)
    frame = long_table(X).set_index(["id", "t"])
    rows = {}

    def compare(name, ours, peer, batches=(X[:1], X)):
        for size, batch in zip((1, len(X)), batches, strict=True):
            ours(batch), peer(batch)
            times = [1e3 * seconds(partial(f, batch)) for f in (ours, peer)]
            rows[name, size] = [*times, times[1] / times[0]]

    compare("aeon / QUANT", model.predict, quant.predict)
    compare("explain / QUANT's predict", model.explain, quant.predict)
    compare("the tree / 1-NN", tree.predict, neighbour.predict)
    compare("sktime / its MiniRocket", adapter.predict, rocket.predict)
    compare("sktime, a frame", adapter.predict, rocket.predict, (frame[:100], frame))
    with TemporaryDirectory() as folder, chdir(folder):
        mlflow.set_tracking_uri(f"sqlite:///{folder}/mlflow.db")
        ports = free_port(), free_port()
        with serve(model, ports[0]), serve(quant, ports[1]):
            compare("served / QUANT", *(partial(post, port) for port in ports))
    return pd.DataFrame(rows, ["ours", "peer", "ratio"]).T


def serve(model, port):
    form = "cloudpickle" if isinstance(model, QUANTClassifier) else "skops"
    logged = log_model(model, serialization_format=form)
    command = ["mlflow", "models", "serve", "-m", logged.artifact_path]
    return serving([*command, "--env-manager", "local", "--port", port], port)


def post(port, X):
    body = json.dumps({"inputs": X.tolist()}).encode()
    url, kind = f"http://127.0.0.1:{port}/invocations", "application/json"
    with urlopen(Request(url, body, {"Content-Type": kind})) as reply:
        return reply.read()


def growth():
    """How time and memory to fit and apply grow from 200 cases of 2 x 100 points."""

    def cost(name, n_cases, length):
        X, y = generate(n_cases, 2, length, 4)
        model = OURS[name]()
        if name in ("FuzzyRoughSelector", "OrdinalRidgeClassifier"):
            X = X.reshape(len(X), -1)
        elif name == "TRepTransformer":
            model.set_params(n_iterations=2, hidden_dims=16)
        time = seconds(lambda: use(model.fit(X, y), X))
        tracemalloc.start()  # it sees NumPy's arrays, but not torch's or numba's own
        use(model.fit(X, y), X)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return np.array([time, peak])

    rows = {}
    for name in [*PEERS, "FuzzyRoughSelector", "TRepTransformer"]:
        base = np.minimum(cost(name, 200, 100), cost(name, 200, 100))
        rows[name] = np.r_[cost(name, 2000, 100) / base, cost(name, 200, 1000) / base]
    columns = pd.MultiIndex.from_product(
        [["10x cases", "10x length"], ["time", "memory"]]
    )
    return pd.DataFrame(rows, columns).T


def main():
    parts = {part.__name__: part for part in (shapes, interfaces, growth)}
    parser = common.parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    warnings.simplefilter("ignore")
    for part in parser.parse_args().parts:
        common.show(f"{part}: {parts[part].__doc__}", parts[part](), 1)


if __name__ == "__main__":
    main()
