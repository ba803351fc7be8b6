"""Redraw the manual's pictures: ``python docs/images/draw.py [DATA_DIR]``.

The README's picture is drawn only if a folder with the field suite is given.
"""

import sys
from io import BytesIO
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from aeon.datasets import load_classification
from PIL import Image
from sklearn.datasets import load_wine

from aeon_ordinal import visualisation as vis
from aeon_ordinal.classification import (
    HierarchicalClassifier,
    OrdinalShapeletClassifier,
    ShapeletTreeClassifier,
)
from aeon_ordinal.datasets import load_ordinal_splits, make_graded_series, with_metadata
from aeon_ordinal.transformations import (
    SAX,
    CDCoverShapeletTransform,
    FuzzyRoughSelector,
    TRepTransformer,
)

GRADES = ["none", "mild", "moderate", "severe"]


def save(name: str) -> None:
    """Save the current figure with a palette, which makes the file far smaller."""
    picture = BytesIO()
    plt.savefig(picture, dpi=110)
    plt.close()
    image = Image.open(picture).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
    image.save(Path(__file__).with_name(f"{name}.png"), optimize=True)


def draw_pump() -> None:
    rng, seconds = np.random.default_rng(0), np.arange(100) / 50
    wear = np.arange(200) % 4
    values = rng.normal([[40], [0], [60]], 1, (200, 3, 100))
    signs = wear[:, None] + rng.normal(0, 0.3, (2, 200, 1))
    values[:, 0, 75:] += signs[0]
    phases = 25 * np.pi * seconds + rng.uniform(0, 7, (200, 1))
    values[:, 1] += 0.7 * signs[1] * np.sin(phases)
    pump = with_metadata(values, channels=["pressure", "vibration", "heat"])
    pump, y = pump.assign_coords(step=np.timedelta64(20, "ms")), np.array(GRADES)[wear]

    model = OrdinalShapeletClassifier(order=GRADES, random_state=0)
    why = model.fit(pump[:160], y[:160]).explain(pump[-1:])[0]
    print(why)  # the manual quotes it
    vis.plot_explanation(why)
    save("grade-explanation")
    later = 160 + np.argsort(wear[160:], kind="stable")
    vis.plot_timeline(model.predict_timeline(pump[later]), y[later])
    save("timeline")


def draw_runners(data_dir: str) -> None:
    (X, y), (X_new, y_new) = load_ordinal_splits("HeartRate", data_dir)
    model = OrdinalShapeletClassifier(random_state=0).fit(X, y)
    runners = pd.Index([f"Runner {n}" for n in X_new["group"].values], name="group")
    axes = plt.subplots(2, 2, figsize=(10, 4), layout="constrained")[1].ravel()
    vis.plot_timeline(model.predict_timeline(X_new).set_index(runners), y_new, ax=axes)
    save("heart-rate")


def draw_grades() -> None:
    X, ranks = make_graded_series(300, noise=0.12, random_state=0)
    y = np.array(GRADES)[ranks]
    train, test = (X[:160], y[:160]), (X[160:], y[160:])

    severe = test[0][test[1] == "severe"]

    transform = CDCoverShapeletTransform(window=3, alphabet_size=4, order=GRADES)
    vis.plot_shapelets(transform.fit(*train), *train, top=3)
    save("shapelets")

    tree = ShapeletTreeClassifier(order=GRADES, max_depth=2, random_state=0)
    vis.plot_tree(tree.fit(*train))
    save("tree")
    vis.plot_distances(tree, *test)
    save("distances")
    vis.plot_explanation(tree.explain(severe[:1])[0], tree=tree)
    save("tree-explanation")
    vis.plot_confusion_matrix(test[1], tree.predict(test[0]), order=GRADES)
    save("confusion-matrix")


def draw_sax() -> None:
    X, _ = load_classification("GunPoint", "train")
    vis.plot_sax(SAX(window=10, alphabet_size=5).fit(X), X)
    save("sax")


def draw_hierarchy() -> None:
    tree = {"standing": None, "moving": None, "badminton": "moving"}
    tree |= {"on foot": "moving", "walking": "on foot", "running": "on foot"}
    X, y = load_classification("BasicMotions", "train")
    model = HierarchicalClassifier(hierarchy=tree, random_state=0).fit(X, y)
    cases, _ = load_classification("BasicMotions", "test")
    least_sure = model.predict_proba(cases).max(axis=1).argmin()
    vis.plot_hierarchy(model, case=cases[least_sure])
    save("hierarchy")


def draw_selection() -> None:
    X, cultivar = load_wine(return_X_y=True, as_frame=True)
    y = np.array(["full/barolo", "light/grignolino", "full/barbera"])[cultivar]
    selector = FuzzyRoughSelector(hierarchy="/", sigma=0.2)
    for batch in np.array_split(np.random.default_rng(0).permutation(len(X)), 10):
        selector.partial_fit(X.iloc[batch], y[batch])
    vis.plot_selection(selector)
    save("selection")


def draw_embedding() -> None:
    encoder = TRepTransformer(random_state=0)
    encoder.fit(load_classification("BasicMotions", "train")[0])
    X, y = load_classification("BasicMotions", "test")
    vis.plot_embedding(encoder.transform(X), y)
    save("embedding")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        draw_runners(sys.argv[1])
    draw_pump()
    draw_grades()
    draw_sax()
    draw_selection()
    draw_hierarchy()
    draw_embedding()
