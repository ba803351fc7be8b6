import numpy as np
import pandas as pd
import pytest
from aeon.datasets import load_japanese_vowels
from aeon.transformations.collection.feature_based import SevenNumberSummary
from numpy.testing import assert_allclose, assert_array_equal
from oracles import bumps, hiclass
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from test_label_tree import path, random_links

from aeon_ordinal import LabelTree
from aeon_ordinal.classification import HierarchicalClassifier, ShapeletTreeClassifier
from aeon_ordinal.learners import _calibration, _ridge
from aeon_ordinal.metrics import log_loss
from aeon_ordinal.transformations import FuzzyRoughChannelSelector, FuzzyRoughSelector

LINKS = {"low": None, "high": None, 0: "low", 1: "low", 2: "high", 3: "high"}


def on_table(estimator=None, hierarchy=None, **params):
    params = {"random_state": 0} | params
    return HierarchicalClassifier(estimator, hierarchy, "passthrough", **params)


def problem(seed, n_cases=300):
    """Overlapping classes on 9 of a ragged tree's 16 nodes, one with a single case."""
    rng = np.random.default_rng(seed)
    links = random_links(rng, 16)
    labels = rng.permutation(16)[:9] + 1
    y = np.append(rng.choice(labels[1:], n_cases - 1), labels[0])
    steps = rng.normal(size=(17, 5))
    X = np.array([steps[path(links, label)].sum(axis=0) for label in y])
    return X + rng.normal(size=X.shape), y, links


@pytest.mark.parametrize("targets", ["children", "classes"])
@pytest.mark.parametrize("seed", range(4))
def test_a_probability_is_the_product_along_the_path(seed, targets):
    X, y, links = problem(seed)

    def step(label, parent):  # None where the label is not under the parent
        way = [None, *path(links, label), "itself"]
        return str(way[way.index(parent) + 1]) if parent in way else None

    def chance(label, parent):
        under = np.array([step(other, parent) is not None for other in y])
        name = (lambda c: step(c, parent)) if targets == "children" else int
        local = GaussianNB().fit(X[under], [name(other) for other in y[under]])
        same = {name(c) for c in y[under] if step(c, parent) == step(label, parent)}
        return local.predict_proba(X)[:, np.isin(local.classes_, [*same])].sum(axis=1)

    model = on_table(GaussianNB(), links, targets=targets).fit(X[:-1], y[:-1])
    X, y = X[:-1], y[:-1]
    expected = [
        np.prod([chance(label, parent) for parent in [None, *path(links, label)]], 0)
        for label in model.classes_
    ]
    assert_allclose(model.predict_proba(X).T, expected, atol=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_decisions_agree_with_trying_every_node(seed):
    X, y, links = problem(seed)
    model = on_table(hierarchy=links).fit(X, y)
    proba, classes = model.predict_proba(X), model.classes_.tolist()
    assert_allclose(proba.sum(axis=1), 1)
    paths = [path(links, label) for label in classes]
    mass = {node: proba @ [node in p for p in paths] for node in links}
    assert_allclose(model.predict_node_proba(X, [*mass]).T, [*mass.values()])
    assert_allclose(
        model.predict_node_proba(X).T, [mass[n] for n in model.hierarchy_.nodes]
    )

    edges = [[len({*a} ^ {*b}) for a in paths] for b in paths]
    top = [node for node in links if links[node] is None]
    for cost, best in (
        ("zero_one", proba.argmax(1)),
        ("tree", (proba @ edges).argmin(1)),
    ):
        model.set_params(cost=cost, confidence=None)
        assert_array_equal(model.predict(X), model.classes_[best])
        for level in 0, 0.4, 0.9:
            expected = [
                [max(top, key=lambda node: mass[node][case])]
                + [node for node in paths[column] if mass[node][case] >= level]
                for case, column in enumerate(best)
            ]
            found = model.set_params(confidence=level).predict(X)
            assert found.tolist() == [nodes[-1] for nodes in expected]


def test_a_model_without_probabilities_descends_as_hiclass_does():
    X, y = bumps(80)
    X = X[:, 0] + np.random.default_rng(0).normal(0, 3, (80, 40))
    rows = np.array([path(LINKS, label) for label in y], str)
    peer = hiclass().LocalClassifierPerParentNode(SVC()).fit(X[:40], rows[:40])
    model = on_table(SVC(), LINKS).fit(X[:40], y[:40])
    assert_array_equal(model.predict(X), peer.predict(X)[:, 1].astype(int))


@pytest.mark.parametrize("kind", [int, str])
def test_backing_off_spells_classes_as_the_labels_do(kind):
    X, y = np.repeat([[0.0, 0], [1, 0], [1, 1]], [20, 10, 10], 0), np.arange(40) // 10
    model = on_table(hierarchy=LINKS, confidence=0.8).fit(X, y.astype(kind))
    assert model.predict(X[::10]).tolist() == ["low", "low", kind(2), kind(3)]
    assert model.score(X, y.astype(kind)) == 0.5
    with pytest.raises(ValueError, match="both as text"):
        model.score(X, y.astype(str if kind is int else int))
    with pytest.raises(ValueError, match="inconsistent"):
        model.score(X, y[-1:].astype(kind))


@pytest.mark.parametrize("slope", [5, 30])
def test_calibration_reaches_the_optimum(slope):
    rng = np.random.default_rng(0)
    scores, priors = rng.normal(0, 0.3, (400, 3)), np.log([0.6, 0.3, 0.1])
    codes = (slope * scores + priors + rng.gumbel(size=scores.shape)).argmax(axis=1)

    frequencies, terms = np.log(np.bincount(codes)), scores[:, :, None]

    def log_proba(w):
        return log_softmax(frequencies + w[:3] + w[3] * (scores - scores.mean(0)), 1)

    def loss(w):
        pull = _calibration._PENALTY * ((w - [0, 0, 0, 4]) ** 2).sum() / 2
        return pull - log_proba(w)[np.arange(400), codes].sum()

    best = minimize(loss, np.ones(4), bounds=[(None, None)] * 3 + [(0, None)]).x
    found = _calibration.fit_logistic(terms, codes, np.ones(400), 4.0)
    assert_allclose(found.probabilities(terms), np.exp(log_proba(best)), atol=2e-3)


def test_scores_that_mislead_give_the_priors():
    codes = np.repeat([0, 1, 2], [240, 120, 40])
    terms = 0.5 - np.eye(3)[codes, :, None] / 2
    found = _calibration.fit_logistic(terms, codes, np.ones(400), 4.0)
    assert_allclose(found.probabilities(terms), [[0.6, 0.3, 0.1]] * 400, atol=1e-6)


def test_default_probabilities_are_nearly_as_good_as_the_true_family():
    X, y, _ = problem(0, 3000)
    losses = [
        log_loss(y[:1000], model.predict_proba(X[:1000]), classes=model.classes_)
        for model in (
            m.fit(X[1000:], y[1000:])
            for m in (on_table(), LogisticRegression(max_iter=999))
        )
    ]
    assert losses[0] < 1.1 * losses[1]


def test_many_rare_classes_do_not_swamp_the_common_ones():
    rng = np.random.default_rng(0)
    y = np.append(np.arange(600) % 3, 3 + np.arange(120) // 2)
    X, new = (rng.random((2, 720, 150)) < 0.02) * rng.exponential(size=(2, 720, 150))
    X[:, 0], new[:, 0] = (y == 0) + rng.normal(0, 0.3, (2, 720))
    assert np.mean(on_table().fit(X, y).predict(new)[y == 0] == 0) > 0.85


def test_a_tall_and_wide_table_is_learnt_in_parts(monkeypatch):
    monkeypatch.setattr(_ridge, "_LARGEST_SIDE", 15)
    monkeypatch.setattr(_ridge, "_PART_WIDTH", 15)
    X, y = bumps(200)
    assert (
        on_table(hierarchy=LINKS).fit(X[:100], y[:100]).score(X[100:], y[100:]) > 0.95
    )


def test_the_defaults_learn_real_series_of_unequal_length():
    model = HierarchicalClassifier(random_state=0).fit(*load_japanese_vowels("train"))
    assert model.score(*load_japanese_vowels("test")) > 0.95


def test_columns_of_a_table_are_not_times():
    X, y, links = problem(0)
    X[::7, -1] = X[::5, 2] = np.nan
    proba = on_table(hierarchy=links).fit(X, y).predict_proba(X)
    filled = np.where(np.isnan(X), np.nanquantile(X, 0.5, axis=0, method="nearest"), X)
    moved = X * [1e-9, 1, 1, 1, 1e9] + [0, 1e6, 0, 0, 0]
    model = on_table(hierarchy=links).fit(moved, y)
    assert_allclose(model.predict_proba(moved), proba, atol=1e-3)
    assert_array_equal(
        model.predict_proba(moved[3:4])[0], model.predict_proba(moved)[3]
    )
    assert_allclose(model.fit(X, y).predict_proba(filled), proba, atol=1e-6)
    assert model.fit(X[:, :1], y).fit_predict(X[:, :1], y, cv_size=2).shape == y.shape


def test_a_bad_table_is_named():
    X, y, _ = problem(0)
    frame = pd.DataFrame(X, columns=["t10", "t2", "a", "b", "c"])
    model = on_table().fit(frame, y)
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame.iloc[:, ::-1])
    with pytest.raises(ValueError, match="expecting 5 features"):
        model.fit(X, y).predict(X[:, 1:])
    X[7, 2] = np.inf
    with pytest.raises(ValueError, match="Case 7 holds inf in column 2"):
        model.predict(X)


@pytest.mark.parametrize(
    "selector", [SelectKBest(k=3), FuzzyRoughSelector(max_features=3)]
)
def test_the_local_models_see_the_selected_columns(selector):
    X, y = bumps(80)
    model = on_table(GaussianNB(), LINKS, selector=selector).fit(X[:, 0], y)
    kept = X[:, 0, model.selector_.get_support()]
    assert 0 < kept.shape[1] <= 3
    expected = on_table(GaussianNB(), LINKS).fit(kept, y).predict_proba(kept)
    assert_allclose(model.predict_proba(X[:, 0]), expected, atol=1e-5)
    assert getattr(model.selector_, "hierarchy", LabelTree(LINKS)) == LabelTree(LINKS)
    assert getattr(selector, "hierarchy", None) is None


@pytest.mark.filterwarnings("ignore:No features were selected")
def test_an_empty_selection_gives_the_priors():
    X, y = bumps()
    model = on_table(selector=SelectKBest(k=0)).fit(X, y)
    assert_allclose(model.predict_proba(X), 0.25)


def test_given_parts_are_seeded_and_saved():
    io = pytest.importorskip("skops.io")
    X, y = bumps()
    given = ExtraTreesClassifier(5), LINKS, SevenNumberSummary(), SelectKBest(k=4)
    for parts in given, (None, LINKS):
        one, two = (
            HierarchicalClassifier(*parts, n_jobs=n, random_state=0).fit(X, y)
            for n in (1, 2)
        )
        saved = io.dumps(two)
        loaded = io.loads(saved, trusted=io.get_untrusted_types(data=saved))
        assert_array_equal(loaded.predict_proba(X + 0.1), one.predict_proba(X + 0.1))
        assert loaded.hierarchy == LINKS
        assert loaded.score(X, y) > 0.9


def test_recoded_labels_do_not_pass_in_silence():
    X, y = bumps()
    X = X[:, 0, 15:17]
    names = np.array(["a/x", "a/y", "b/x", "b/y"])
    for labels, tree in (names[y], "/"), (y + 1, {1: None, 2: 1, 3: 1, 4: None}):
        model = on_table(hierarchy=tree)
        with pytest.raises(ValueError, match="fit_predict_proba"):
            cross_val_predict(model, X, labels, method="predict_proba")
        proba = model.fit_predict_proba(X, labels, cv_size=4)
        assert np.mean(model.classes_[proba.argmax(axis=1)] == labels) > 0.8
    model = on_table(hierarchy={0: None, 1: None, 2: 0, 3: 0, 4: 1, 5: 1})
    with pytest.warns(UserWarning, match=r"leaves \[4, 5\] have no case"):
        cross_val_predict(model, X, y + 2, method="predict_proba")


@pytest.mark.parametrize(
    "params",
    [
        {"cost": "absolute"},
        {"confidence": 90},
        {"confidence": np.nan},
        {"targets": "leaves"},
        {"estimator": SelectKBest()},
        {"estimator": SVC},
        {"transformer": "none"},
        {"selector": SVC()},
        {"selector": FuzzyRoughChannelSelector()},
        {"estimator": ShapeletTreeClassifier()},
        {"estimator": CalibratedClassifierCV(SVC(class_weight={0: 1, 1: 9}))},
    ],
)
def test_a_bad_setting_is_named(params):
    with pytest.raises((TypeError, ValueError), match=f"{next(iter(params))} must"):
        HierarchicalClassifier(**params).fit(*bumps())


def test_a_masked_value_in_a_table_is_missing():
    X, y, _ = problem(0)
    X[0, 0] = 1e6
    masked = np.ma.masked_greater(X, 1e5)
    found, expected = (
        on_table().fit(table, y).predict_proba(table)
        for table in (masked, masked.filled(np.nan))
    )
    assert_array_equal(found, expected)


def test_series_passed_through_keep_their_layout():
    X, y = bumps(n_channels=2)
    model, rows = on_table().fit(X, y), X.reshape(len(X), -1)
    expected = on_table().fit(rows, y).predict_proba(rows)
    assert_array_equal(model.predict_proba(list(X)), expected)
    with pytest.raises(ValueError, match="40 channel"):
        model.predict(X.swapaxes(1, 2))
    with pytest.raises(ValueError, match=r"case 1 has \(2, 39\)"):
        model.predict([X[0], X[1, :, 1:]])


def test_a_series_classifier_gets_the_series_passed_through():
    X, y = bumps()
    tree = ShapeletTreeClassifier(max_length=10, max_depth=2)
    found = on_table(tree).fit(X, y).predict_proba(X)
    assert_allclose(found, tree.fit(X, y).predict_proba(X))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_local_model_that_fails_is_named():
    y = np.repeat([0, 1, 2, 3], [6, 6, 3, 3])
    X = np.maximum(y, 1.0)[:, None]  # 0 and 1 are alike, and have no variance
    with pytest.raises(ValueError, match="local model at 'high'"):
        on_table(CalibratedClassifierCV(SVC()), LINKS).fit(X, y)
    with pytest.raises(ValueError, match=r"(?s)NaN.*local model at 'low'"):
        on_table(GaussianNB(), LINKS).fit(X, y).predict(X)


def test_flat_classes_may_be_fractions_but_not_measurements():
    X, y = bumps()
    halves, whole = (on_table().fit(X, labels).predict(X) for labels in (y / 2, y))
    assert_array_equal(halves, whole / 2)
    with pytest.raises(ValueError, match="continuous"):
        on_table().fit(X, X[:, 0, 0].astype(object))


def test_noise_gives_the_priors_even_with_many_classes():
    rng = np.random.default_rng(0)
    X, new = rng.normal(size=(2, 600, 20))
    proba = on_table().fit(X, np.arange(600) % 40).predict_proba(new)
    assert proba.max(axis=1).mean() < 0.05
