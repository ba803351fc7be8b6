"""The plots draw the models' own numbers, in grade order and as plain text."""

import subprocess
import sys

import numpy as np
import pytest

from aeon_ordinal import visualisation as vis
from aeon_ordinal.classification import (
    OrdinalShapeletClassifier,
    ShapeletTreeClassifier,
    TreeExplanation,
)
from aeon_ordinal.classification._tree_explanation import Step
from aeon_ordinal.datasets import make_graded_series
from aeon_ordinal.transformations import SAX, CDCoverShapeletTransform

plt = pytest.importorskip("matplotlib.pyplot")

# Not alphabetical; one is invalid mathtext, and one a legend would drop.
GRADES = ["low", "_x", "$5_a_b$"]
_X, RANKS = make_graded_series(24, 30, n_grades=3, n_channels=2, random_state=0)
Y = np.array(GRADES)[RANKS]
X = [case[:, : 30 - i % 4] for i, case in enumerate(_X)]
for _case in X:
    _case[:, 5] = np.nan


def filled(case, channel):
    series = X[case][channel].copy()
    series[5] = (series[4] + series[6]) / 2
    return series


def texts(artists):
    return [artist.get_text() for artist in artists]


@pytest.fixture(autouse=True)
def render_every_figure():
    plt.switch_backend("agg")
    yield
    try:
        for number in plt.get_fignums():
            plt.figure(number).draw_without_rendering()
    finally:
        plt.close("all")


@pytest.fixture(scope="module")
def tree():
    return ShapeletTreeClassifier(order=GRADES, random_state=0).fit(X, Y)


@pytest.fixture(scope="module")
def leaf():
    return ShapeletTreeClassifier(min_samples_leaf=20).fit(X, Y)


@pytest.fixture(scope="module")
def transform():
    return CDCoverShapeletTransform(n_shapelets=5, order=GRADES).fit(X, Y)


@pytest.fixture(scope="module")
def model():
    return OrdinalShapeletClassifier(order=GRADES, random_state=0).fit(X, Y)


@pytest.mark.parametrize("name", ["transform", "tree"])
def test_shapelets_lie_on_their_series_beside_their_coverage(name, request):
    fitted = request.getfixturevalue(name)
    grid = vis.plot_shapelets(fitted, X, Y, top=2)
    for (left, right), s in zip(grid, fitted.shapelets_[:2], strict=True):
        series, stretch = left.lines
        assert np.allclose(series.get_ydata(), filled(s.case, s.channel))
        assert np.allclose(stretch.get_ydata(), s.values)
        assert stretch.get_xdata()[0] == s.start
        assert f"grade {Y[s.case]}" in left.get_title("left")
        assert right.containers[0].datavalues.tolist() == list(s.coverage)
        assert texts(right.texts) == [f"{n}/8" for n in s.coverage]
    assert texts(grid[-1, 1].get_yticklabels()) == GRADES


def test_a_dilated_shapelet_marks_its_own_points(model):
    row = model.rank_shapelets().query("dilation > 1").iloc[0]
    ((ax,),) = vis.plot_shapelets(model, X, shapelets=[row.shapelet])
    times = np.arange(row.start, row.start + row.length, row.dilation)
    assert np.array_equal(ax.lines[1].get_xdata(), times)
    assert np.allclose(ax.lines[1].get_ydata(), filled(row.case, row.channel)[times])


def test_a_path_has_a_panel_for_each_test(tree):
    why = max(tree.explain(X), key=lambda why: len(why.steps))
    axes = vis.plot_explanation(why, tree=tree)
    assert f"Predicted {why.prediction}" in axes[0].get_title("left")
    for ax, step in zip(axes, why.steps, strict=True):
        _, match, shape = (line.get_ydata() for line in ax.lines)
        assert np.array_equal(
            match, why.series[step.channel, step.start :][: len(match)]
        )
        gaps = np.diff(match - shape) if step.kind == "slope" else match - shape
        gap = np.linalg.norm(gaps) / (match.std() if step.kind == "normalised" else 1)
        assert np.isclose(gap, step.distance, atol=1e-3)
        assert ("Near" in ax.get_title("left")) == step.near


def test_a_circular_match_wraps_with_a_break():
    step = Step(0, 0, 4, 4, 0.5, 1.0, True)
    why = TreeExplanation(np.arange(6.0)[None], "a", {"a": 1.0}, (step,))
    match = vis.plot_explanation(why)[0].lines[1]
    np.testing.assert_array_equal(match.get_xdata(), [4, 5, np.nan, 0, 1])


def test_a_grade_shows_its_channels_and_bars_for_the_whole_shift(model):
    why = model.explain(X[:2])[1]
    table = why.by_channel()
    *channels, bars = vis.plot_explanation(why)
    names = table.index.drop("(other)", errors="ignore")
    for ax, name in zip(channels, names, strict=True):
        channel = int(name[-1])
        assert ax.get_ylabel() == name
        assert np.array_equal(ax.lines[0].get_ydata(), why.series[channel])
        assert np.array_equal(ax.images[0].get_array()[0], why.saliency[channel])
        assert ax.images[0].norm(0) == 0.5
        assert len(ax.collections) == 1  # the usual range
    assert texts(bars.get_yticklabels()) == table.index.tolist()
    assert np.array_equal(bars.containers[0].datavalues, table["contribution"])
    only, bars = vis.plot_explanation(why, top=1, max_channels=1)
    assert only.get_ylabel() == names[0]
    assert len(bars.patches) == 2
    assert np.isclose(bars.containers[0].datavalues.sum(), why.score - why.base)


def test_a_tree_shows_each_split_and_leaf(tree):
    ax = vis.plot_tree(tree, max_depth=None)
    written, splits = texts(ax.texts), tree.tree_["shapelet"] >= 0
    assert texts(ax.get_legend().get_texts()) == GRADES
    for threshold in tree.tree_["threshold"][splits]:
        assert {f"≤ {threshold:.3g}", f"> {threshold:.3g}"} <= set(written)
    curves = [line.get_ydata() for line in ax.lines if line.get_linewidth() > 1]
    assert np.corrcoef(curves[0], tree.shapelets_[0].values)[0, 1] > 0.9999
    assert len(curves) == splits.sum()
    # Its leaves are pure, so each one's tallest bar is its grade.
    tallest = [GRADES[bars.datavalues.argmax()] for bars in ax.containers]
    assert tallest == [text for text in written if text in GRADES]


def test_a_deep_tree_of_many_classes_is_cut_short():
    noise = np.random.default_rng(0).normal(size=(30, 8))
    tree = ShapeletTreeClassifier().fit(noise, np.arange(30) % 15)
    ax = vis.plot_tree(tree, max_depth=2)
    assert "more splits" in texts(ax.texts)
    assert texts(ax.get_legend().get_texts()) == list(map(str, range(15)))
    assert "more splits" in vis.export_text(tree, max_depth=2)
    assert vis.export_text(tree).count("predict") == len(tree.shapelets_) + 1


def test_a_tree_of_one_leaf(leaf):
    label = leaf.predict(X)[0]
    assert vis.export_text(leaf) == f"predict {label}  # $5_a_b$: 8, _x: 8, low: 8"
    assert texts(vis.plot_tree(leaf).texts) == ["n = 24", label]
    (ax,) = vis.plot_explanation(leaf.explain(X)[0], tree=leaf)
    assert len(ax.lines) == 2
    with pytest.raises(ValueError, match="one leaf"):
        vis.plot_shapelets(leaf, X)


def test_following_the_rules_gives_the_predictions(tree):
    rules = vis.export_text(tree, digits=17).splitlines()
    for distances, expected in zip(tree.distances(X), tree.predict(X), strict=True):
        line = 0
        while (words := rules[line].partition("#")[0].split())[0] == "if":
            if distances[int(words[-3])] > float(words[-1].rstrip(":")):
                line = rules.index(rules[line].partition("if")[0] + "else:", line)
            line += 1
        assert words[1] == expected


def test_distances_lie_in_their_grades_row(tree, transform):
    ax = vis.plot_distances(transform, X, Y, shapelet=2)
    across, up = ax.collections[1].get_offsets().T
    assert np.array_equal(across, transform.transform(X)[:, 2])
    assert np.array_equal(up.round(), RANKS)
    assert texts(ax.get_yticklabels()) == GRADES
    assert not ax.lines

    ax = vis.plot_distances(tree, X, Y, shapelet=1)
    node = tree.tree_["shapelet"].tolist().index(1)
    assert ax.lines[0].get_xdata()[0] == tree.tree_["threshold"][node]
    reached = tree.tree_["counts"][node].sum()
    assert [len(dots.get_offsets()) for dots in ax.collections] == [
        24 - reached,
        reached,
    ]


def test_sax_steps_follow_the_symbols():
    sax = SAX(window=4, alphabet_size=5).fit(X)
    ax = vis.plot_sax(sax, X, case=1, channel=1)
    series = filled(1, 1)
    assert np.allclose(ax.lines[0].get_ydata(), (series - series.mean()) / series.std())
    assert "".join(texts(ax.texts)) == sax.words(X)[1][1]
    cuts, steps = (np.array(lines.get_segments()) for lines in ax.collections)
    assert np.allclose(cuts[:, 0, 1], sax.breakpoints_[1])
    assert np.allclose(steps[:, 0, 1], sax.centres_[1, sax.transform(X)[1][1]])
    assert steps[-1, :, 0].tolist() == [27.5, 28.5]


def test_the_confusion_matrix_keeps_every_grade_in_order():
    true, predicted = ["low", "low", GRADES[2]], ["low", GRADES[2], GRADES[2]]
    ax = vis.plot_confusion_matrix(true, predicted, order=GRADES)
    assert ax.images[0].get_array().tolist() == [[1, 0, 1], [0, 0, 0], [0, 0, 1]]
    assert texts(ax.get_xticklabels()) == texts(ax.get_yticklabels()) == GRADES
    assert ax.get_title("left") == "MAE 0.67; 67% exact, 67% within one"
    ax = vis.plot_confusion_matrix(true, predicted, order=GRADES, normalize="true")
    assert texts(ax.texts)[0] == "50%"


def test_plots_go_into_the_axes_given(tree):
    figure, (first, second, *pair) = plt.subplots(4)
    assert vis.plot_tree(tree, ax=first) is first
    assert vis.plot_shapelets(tree, X, top=1, ax=pair).tolist() == [pair]
    parts = vis.plot_shapelets(tree, X, top=1, ax=second)
    assert figure.axes == [first, *pair, *parts.ravel()]
    assert len(plt.get_fignums()) == 1
    with pytest.raises(ValueError, match="2 x 2 panels, but ax holds 2"):
        vis.plot_shapelets(tree, X, top=2, ax=pair)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: vis.plot_shapelets(t, X[:5]), "training data.*5 cases, not 24"),
        (lambda t: vis.plot_shapelets(t, X[::-1]), "training data.*lacks shapelet"),
        (lambda t: vis.plot_shapelets(t, X, shapelets=[99]), "no shapelet 99"),
        (lambda t: vis.plot_distances(t, X, Y[:3]), "y has 3 labels"),
        (lambda t: vis.plot_explanation(t.explain(X)), "one case's explanation"),
        (lambda t: vis.plot_tree(SAX()), "fitted ShapeletTreeClassifier; got SAX"),
        (lambda t: vis.plot_tree(t, ax="left"), "matplotlib Axes"),
        (lambda t: vis.export_text(t.clone()), "not been fitted"),
        (lambda t: vis.plot_sax(SAX().fit(X), X, channel=2), "channel == 2"),
        (lambda t: vis.plot_confusion_matrix(Y, Y), "no numeric order"),
    ],
)
def test_bad_input_is_named(tree, call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(tree)
    assert not plt.get_fignums()


def test_only_drawing_needs_matplotlib():
    script = """
import sys
sys.modules["matplotlib"] = None
import numpy as np
from aeon_ordinal import visualisation as vis
from aeon_ordinal.classification import ShapeletTreeClassifier
tree = ShapeletTreeClassifier(min_samples_leaf=4).fit(np.eye(4), [0, 1] * 2)
print(vis.export_text(tree))
vis.plot_tree(tree)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout.startswith("predict 0")
    assert "aeon-ordinal[matplotlib]" in run.stderr
