import numpy as np
import pandas as pd
import pytest
from oracles import bumps

from aeon_ordinal.classification import HierarchicalClassifier
from aeon_ordinal.visualisation import plot_hierarchy

plt = pytest.importorskip("matplotlib.pyplot")
plt.switch_backend("agg")

Y = ["a", "a/$5_a_b$", "a/$5_a_b$", "a/c", "d"]


def drawn(axes):
    axes[0].figure.draw_without_rendering()
    plt.close("all")
    return [[text.get_text() for text in ax.texts] for ax in axes]


def test_bars_count_a_node_with_all_below_it():
    names = ["a", "$5_a_b$", "c", "d"]
    assert drawn(plot_hierarchy("/", Y)) == [names, ["4", "2", "1", "1"]]
    axes = plot_hierarchy("/", Y, ["a/c", "a", Y[1], "d", "d"])
    assert drawn(axes)[1] == ["3 of 4", "1 of 2", "0 of 1", "1 of 1"]
    assert drawn(plot_hierarchy("/", Y, max_depth=1)) == [["a", "d"], ["4", "1"]]
    assert drawn(plot_hierarchy({1: None, "x" * 99: 1})) == [["1", "x" * 39 + "…"]]


def test_a_case_shows_the_models_probabilities():
    X, y = bumps()
    model = HierarchicalClassifier(hierarchy="/").fit(X, np.array(Y)[[0, 1, 3, 4]][y])
    axes = plot_hierarchy(model, case=X[1])
    assert [bar.get_width() for bar in axes[1].patches] == pytest.approx(
        model.predict_node_proba(X[1:2])[0]
    )
    assert len(drawn(axes)[0]) == 4


@pytest.mark.parametrize(
    ("hierarchy", "params", "message"),
    [
        ("/", {}, "need the labels"),
        (None, {}, "need the labels"),
        ({"a": None}, {"case": [0]}, "fitted HierarchicalClassifier"),
        (dict.fromkeys(range(301)), {}, "max_depth"),
        (HierarchicalClassifier(), {}, "not been fitted"),
    ],
)
def test_what_cannot_be_drawn_is_refused(hierarchy, params, message):
    with pytest.raises(ValueError, match=message):
        plot_hierarchy(hierarchy, **params)


@pytest.mark.filterwarnings("error")
def test_a_row_of_a_frame_keeps_its_names():
    X, y = bumps()
    frame = pd.DataFrame(X[:, 0, 14:17], columns=[*"abc"])
    model = HierarchicalClassifier(transformer="passthrough").fit(frame, y)
    shown = drawn(plot_hierarchy(model, case=frame.iloc[0]))[1]
    assert shown == [f"{p:.2f}" for p in model.predict_proba(frame[:1])[0]]
    with pytest.raises(ValueError, match="same order"):
        plot_hierarchy(model, case=frame.iloc[0, ::-1])
    plt.close("all")
