import pickle

import numpy as np
import pytest
from oracles import hiclass
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from test_label_tree import path, random_links

from aeon_ordinal import metrics
from aeon_ordinal.classification import HierarchicalClassifier
from aeon_ordinal.metrics import get_scorer, get_scorer_names

Y = np.array(["ok", "ill/mild", "ill/severe"] * 8)
X = np.eye(3)[np.arange(24) % 3]


def random_pairs(seed):
    """True and predicted labels as paths, and each way to give them with a tree."""
    rng = np.random.default_rng(seed)
    links = random_links(rng, 15)
    pair = rng.integers(1, 16, (2, 60))
    paths = [[[str(n) for n in path(links, label)] for label in y] for y in pair]
    joined = [["/".join(p) for p in y] for y in paths]
    return paths, [(pair, links), (joined, "/")]


@pytest.mark.parametrize("seed", range(8))
def test_tree_induced_error_counts_the_edges_between_paths(seed):
    paths, forms = random_pairs(seed)
    edges = np.mean([len({*a} ^ {*b}) for a, b in zip(*paths, strict=True)])
    for labels, tree in forms:
        assert metrics.tree_induced_error(*labels, hierarchy=tree) == edges


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
@pytest.mark.parametrize("seed", range(8))
def test_metrics_agree_with_hiclass(seed):
    peer, (paths, forms) = hiclass("metrics"), random_pairs(seed)
    padded = [np.array([p + [""] * (15 - len(p)) for p in y]) for y in paths]
    for labels, tree in forms:
        for average, theirs in ("micro", "micro"), ("samples", "macro"):
            found = [
                getattr(metrics, f"hierarchical_{name}")(
                    *labels, hierarchy=tree, average=average
                )
                for name in ("precision", "recall", "f_measure")
            ]
            assert found == pytest.approx(
                [
                    peer.precision(*padded, theirs),
                    peer.recall(*padded, theirs),
                    peer.f1(*padded, theirs),
                ]
            )


def test_flat_classes_give_accuracy():
    pair = ["a/b", "c", "c", "d"], ["a/c", "c", "c", "d"]
    assert metrics.hierarchical_f_measure(*pair) == 0.75
    assert metrics.tree_induced_error(*pair) == 0.5


@pytest.mark.parametrize(
    ("pair", "params", "message"),
    [
        (([], []), {}, "empty"),
        (([1], [1, 1]), {}, "inconsistent"),
        (([1], ["1"]), {}, "both as text"),
        (([0, 1], [0.2, 0.9]), {}, "fractions"),
        (([1], [2]), {"hierarchy": {1: None}}, r"\[2\] are not in"),
        (([1], [1]), {"average": "macro"}, "'samples'"),
    ],
)
def test_bad_input_is_named(pair, params, message):
    with pytest.raises(ValueError, match=message):
        metrics.hierarchical_recall(*pair, **params)


@pytest.mark.parametrize("name", get_scorer_names(hierarchical=True))
def test_a_pickled_scorer_prefers_the_better_model(name):
    scorer = pickle.loads(pickle.dumps(get_scorer(name, hierarchy="/")))
    good = HierarchicalClassifier(transformer="passthrough").fit(X, Y)
    assert scorer(good, X, Y) > scorer(DummyClassifier().fit(X, Y), X, Y)


def test_a_scorer_finds_the_hierarchy_inside_a_pipeline_inside_a_search():
    model = HierarchicalClassifier(hierarchy="/", transformer="passthrough")
    scorer, grid = get_scorer("tie"), {"standardscaler__with_mean": [True]}
    search = GridSearchCV(make_pipeline(StandardScaler(), model), grid, scoring=scorer)
    assert search.fit(X, Y).best_score_ == 0
    assert scorer(search, X[1:2], ["ill/unseen/deep"]) == -3
    with pytest.raises(ValueError, match="no hierarchy"):
        scorer(DummyClassifier().fit(X, Y), X, Y)


def test_a_scorer_refuses_the_other_kind_of_structure():
    with pytest.raises(ValueError, match="not order="):
        get_scorer("tie", order=[0, 1])
    with pytest.raises(ValueError, match="not hierarchy="):
        get_scorer("mae", hierarchy="/")
