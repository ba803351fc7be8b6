"""Every feature and interface on awkward shapes of generated data, beside its peers."""

import common  # isort: skip

import json
import os
import subprocess
import sys
import tracemalloc
import warnings
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import partial
from io import StringIO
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
from aeon.transformations.collection.convolution_based import MiniRocket
from aeon.transformations.collection.interval_based import QUANTTransformer
from aeon.transformations.collection.shapelet_based import (
    RandomDilatedShapeletTransform as RDST,
)
from aeon.utils.conversion import convert_collection
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import RidgeClassifierCV
from sklearn.metrics import cohen_kappa_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sktime.classification.kernel_based import RocketClassifier

from aeon_ordinal import all_estimators, cli, sktime
from aeon_ordinal.datasets import (
    from_long,
    make_graded_series,
    make_sensor_log,
    make_windows,
)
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
PAIRS = {  # what we offer, and the peer that does the nearest job
    "ordinal / QUANT": (OURS["OrdinalShapeletClassifier"], QUANTClassifier),
    "ordinal / MiniRocket": (OURS["OrdinalShapeletClassifier"], MiniRocketClassifier),
    "hierarchy / MiniRocket": (OURS["HierarchicalClassifier"], MiniRocketClassifier),
    "ridge / RidgeClassifierCV": (
        OURS["OrdinalRidgeClassifier"],
        lambda: make_pipeline(StandardScaler(), RidgeClassifierCV()),
    ),
    "stacking / extra trees": (OURS["OrdinalStackingClassifier"], ExtraTreesClassifier),
    "CD-Cover / RDST": (OURS["CDCoverShapeletTransform"], partial(RDST, 100)),
    "shapelets / RDST": (
        partial(OURS["ShapeletFeatures"], "dilated"),
        partial(RDST, 720),
    ),
    "spans / QUANT's": (OURS["SpanFeatures"], QUANTTransformer),
    "spectrum / MiniRocket's": (OURS["SpectrumFeatures"], MiniRocket),
    "values / MiniRocket's": (OURS["ValueFeatures"], MiniRocket),
    "pairs / MiniRocket's": (OURS["ChannelPairFeatures"], MiniRocket),
    "mixtures / QUANT's": (OURS["MixedChannelFeatures"], QUANTTransformer),
    "SAX / aeon's": (
        OURS["SAX"],
        partial(dictionary_based.SAX, 16, 10, znormalized=False),
    ),
    "channels / elbow": (
        OURS["FuzzyRoughChannelSelector"],
        channel_selection.ElbowClassPairwise,
    ),
}
GRADES = ["healthy", "worn", "critical"]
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
    use(model.fit(X, y), X)  # a new shape may compile something
    whole = seconds(lambda: use(model.fit(X, y), X))
    return np.array([whole, seconds(lambda: use(model, X[:1]))])


def shapes():
    """The peer's time over ours, to fit and apply; and to apply to one small case."""
    rows = {name: {} for name in PAIRS}
    for shape in ["small", *SHAPES]:  # the first round compiles
        own_X, X, y = corner(shape)
        known = {}  # a model that is in several pairs is timed once
        for name, (ours, peer) in PAIRS.items():
            data = own_X, X
            if name.startswith(("channels", "pairs", "mixtures")) and X.shape[1] == 1:
                continue
            if name.startswith(("ridge", "stacking")):
                data = (X.reshape(len(X), -1),) * 2
            elif name.startswith("SAX"):
                ours = partial(ours, -(-X.shape[2] // 16))
            for make, given in zip((ours, peer), data, strict=True):
                if make not in known:
                    known[make] = job(make, given, y)
            ratios = known[peer] / known[ours]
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
    minirocket = MiniRocketClassifier().fit(X, y)
    rocket = RocketClassifier(rocket_transform="minirocket").fit(X, y)
    frame = long_table(X).set_index(["id", "t"])
    rows = {}

    def compare(name, ours, peer, batches=(X[:1], X)):
        for size, batch in zip(("one case", "batch"), batches, strict=True):
            ours(batch), peer(batch)
            times = [1e3 * seconds(partial(f, batch)) for f in (ours, peer)]
            rows[name, size] = [*times, times[1] / times[0]]

    compare("aeon / QUANT", model.predict, quant.predict)
    compare("aeon / MiniRocket", model.predict, minirocket.predict)
    compare("explain / our predict", model.explain, model.predict)
    compare("the tree / 1-NN", tree.predict, neighbour.predict, (X[:1], X[:30]))
    compare("sktime / its MiniRocket", adapter.predict, rocket.predict)
    compare("sktime, a frame", adapter.predict, rocket.predict, (frame[:100], frame))
    with TemporaryDirectory() as folder, chdir(folder):
        mlflow.set_tracking_uri(f"sqlite:///{folder}/mlflow.db")
        with serve(model, ours := free_port()):
            for name, peer in ("QUANT", quant), ("MiniRocket", minirocket):
                with serve(peer, port := free_port()):
                    compare(
                        f"served / {name}", partial(post, ours), partial(post, port)
                    )
    return pd.DataFrame(rows, ["ours", "peer", "ratio"]).T


def serve(model, port):
    form = "skops" if type(model).__name__ in OURS else "cloudpickle"
    logged = log_model(model, serialization_format=form)
    command = ["mlflow", "models", "serve", "-m", logged.artifact_path]
    return serving([*command, "--env-manager", "local", "--port", port], port)


def post(port, X):
    body = json.dumps({"inputs": X.tolist()}).encode()
    url, kind = f"http://127.0.0.1:{port}/invocations", "application/json"
    with urlopen(Request(url, body, {"Content-Type": kind})) as reply:
        return reply.read()


def by_pandas(log, length):
    """The least that windows can take: no checks, gaps, times or names."""
    engines = log.sort_values(["engine", "cycle"]).groupby("engine")
    channels = log.columns.drop(["engine", "cycle", "state"])
    return np.vstack(
        [
            sliding_window_view(rows[channels].to_numpy(float), length, 0)[::-5]
            for _, rows in engines
        ]
    )


def command(line):
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        cli.main(line.split())


def logs():
    """For work with no peer, its time over that of pandas and the bare classifier."""
    layout = {"case": "engine", "time": "cycle", "length": 30, "stride": 5}
    options = " ".join(f"--{name} {value}" for name, value in layout.items())
    options += f" --n-jobs 1 --label state --order {' '.join(GRADES)}"

    def overheads(n_engines):
        log = make_sensor_log(n_engines, random_state=0)
        log.to_csv("log.csv", index=False)
        cut = partial(make_windows, log, label="state", **layout)
        X, y = cut()
        model = OURS["OrdinalShapeletClassifier"](order=GRADES)
        fitting = seconds(lambda: model.fit(X, y))
        bare = seconds(lambda: model.predict_proba(X.values))
        reading = seconds(lambda: by_pandas(pd.read_csv("log.csv"), 30))
        found = {"make_windows": seconds(cut) / seconds(partial(by_pandas, log, 30))}
        for name in "timeline", "interval", "groups":
            found[name] = seconds(partial(getattr(model, f"predict_{name}"), X)) / bare
        for name in "check", "explain":
            found[name] = seconds(partial(getattr(model, name), X)) / bare
        time = seconds(partial(command, f"fit log.csv {options} -o model{n_engines}"))
        found["fit command"] = time / (reading + fitting)
        time = seconds(partial(command, f"predict model{n_engines} log.csv -o out.csv"))
        return found | {"predict command": time / (reading + bare)}

    with TemporaryDirectory() as folder, chdir(folder):
        overheads(5)  # it compiles
        return pd.DataFrame({f"{n} engines": overheads(n) for n in (8, 150)})


def threads():
    """The speed of the ordinal classifier on two threads, against one."""
    rows = {}
    for shape in (40, 1, 50, 3), (400, 1, 500, 4), (2000, 3, 100, 4), (8000, 3, 100, 4):
        X, y = generate(*shape)
        times = []
        for n_jobs in [1, 2] * 5:  # in turns, as a machine's speed drifts
            model = OURS["OrdinalShapeletClassifier"](n_jobs=n_jobs, random_state=0)
            works = partial(model.fit, X, y), partial(model.predict, X)
            times.append([seconds(work) for work in works])
        rows[str(shape[:3])] = np.min(times[::2], 0) / np.min(times[1::2], 0)
    return pd.DataFrame(rows, ["fit", "predict"]).T


def cold():
    """Seconds for the ordinal classifier's first fit, with no compiled kernels."""
    script = (
        "import time; from aeon_ordinal import classification as c, datasets as d;"
        "X, y = d.make_graded_series(); start = time.perf_counter();"
        "c.OrdinalShapeletClassifier().fit(X, y); print(time.perf_counter() - start)"
    )
    with TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        run = partial(
            subprocess.check_output, [sys.executable, "-c", script], env=environment
        )
        return pd.Series({"empty cache": float(run()), "next process": float(run())})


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
    for name in (
        "OrdinalShapeletClassifier",
        "HierarchicalClassifier",
        "OrdinalRidgeClassifier",
        "CDCoverShapeletTransform",
        "SAX",
        "FuzzyRoughSelector",
        "FuzzyRoughChannelSelector",
        "TRepTransformer",
    ):
        base = np.minimum(cost(name, 200, 100), cost(name, 200, 100))
        rows[name] = np.r_[cost(name, 2000, 100) / base, cost(name, 200, 1000) / base]
    columns = pd.MultiIndex.from_product(
        [["10x cases", "10x length"], ["time", "memory"]]
    )
    return pd.DataFrame(rows, columns).T


def main():
    parts = {
        part.__name__: part
        for part in (shapes, interfaces, logs, growth, threads, cold)
    }
    parser = common.parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    warnings.simplefilter("ignore")
    for part in parser.parse_args().parts:
        common.show(f"{part}: {parts[part].__doc__}", parts[part](), 2)


if __name__ == "__main__":
    main()
