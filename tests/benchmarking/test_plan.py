"""Resamples, settings and the keys that tell cells apart."""

import subprocess
import sys
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier, VotingClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from aeon_ordinal.benchmarking import PEERS, make_estimator
from aeon_ordinal.benchmarking._cells import plan_cells
from aeon_ordinal.benchmarking._data import resolve_datasets
from aeon_ordinal.benchmarking._version import code_versions, settings_hash
from aeon_ordinal.classification import OrdinalShapeletClassifier
from aeon_ordinal.datasets import make_graded_series
from aeon_ordinal.metrics import get_scorer
from aeon_ordinal.tabular import OrdinalRidgeClassifier

SCRIPT = """
from sklearn.dummy import DummyClassifier
from aeon_ordinal.benchmarking import PEERS, make_estimator
from aeon_ordinal.benchmarking._cells import plan_cells
from aeon_ordinal.benchmarking._data import resolve_datasets

def keys(*models):
    return [cell.key for cell in plan_cells(dict(enumerate(models)), data)]

def helper():
    return "a" in {"a", "b", "c"}

class Own(DummyClassifier):
    def fit(self, X, y):
        return helper() and super().fit(X, y)

data = resolve_datasets("Covid3Month_disc", 1, None, None)
before = keys(Own(), make_estimator("RDST"), make_estimator("Median"))
helper = lambda: False
after = keys(Own(), make_estimator("RDST"), make_estimator("Median"))
assert before[0] != after[0] and before[1:] == after[1:]
print(before)
"""


def resolve(source, resamples=3, order=None):
    return resolve_datasets({"set": source}, resamples, None, order, "shuffle")["set"]


def test_resample_zero_is_the_given_split_and_others_keep_its_counts(data):
    dataset = resolve(data["level"])
    np.testing.assert_array_equal(
        dataset.take(dataset.splits[0][1])[0], data["level"][2]
    )
    for train, test in dataset.splits:
        assert sorted([*train, *test]) == list(range(60))
        assert sorted(dataset.ranks[train]) == sorted(data["level"][1])
    assert len({frozenset(train) for train, _ in dataset.splits}) == 3


def test_unsplit_unequal_series_with_words_are_split():
    X = [np.full((1, 5 + i), i) for i in range(30)]
    y = pd.Categorical.from_codes(np.arange(30) % 3, ["low", "mid", "high"], True)
    dataset = resolve((X, y))
    assert dataset.grades == ["low", "mid", "high"]
    for train, _ in dataset.splits:
        cases, ranks = dataset.take(train)
        assert [case[0, 0] % 3 for case in cases] == ranks.tolist()
        assert np.bincount(ranks).tolist() == [7, 7, 7]


def test_a_grade_missing_from_a_split_keeps_its_rank():
    X = np.zeros((4, 1, 3))
    dataset = resolve(
        (X, [10, 10, 40, 40], X, [10, 20, 40, 40]), order=[10, 20, 30, 40]
    )
    assert dataset.ranks.tolist() == [0, 0, 3, 3, 0, 1, 3, 3]
    assert len(dataset.splits) == 3


def test_models_are_seeded_single_threaded_and_told_the_ranks(data):
    estimators = {
        "free": make_pipeline(ExtraTreesClassifier(n_jobs=-1)),
        "seeded": ExtraTreesClassifier(random_state=7),
        "ours": make_pipeline(OrdinalRidgeClassifier(order=["low", "mid", "high"])),
    }
    free, seeded, ours = plan_cells(estimators, {"set": resolve(data["level"])})[-3:]
    assert (free.model[0].random_state, free.model[0].n_jobs) == (2, 1)
    assert seeded.model.random_state == 7
    assert ours.model[0].order == [0, 1, 2]
    assert estimators["free"][0].random_state is None


def test_keys_hold_across_processes_and_follow_a_scripts_code(monkeypatch):
    outputs = []
    for seed in "1", "2":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        outputs.append(subprocess.check_output([sys.executable, "-c", SCRIPT]))
    assert outputs[0] == outputs[1]


def test_the_version_follows_the_source_of_a_users_package(tmp_path, monkeypatch):
    package = tmp_path / "own_models"
    package.mkdir()
    files = {
        "__init__": "from .model import Model\nfrom .tools import tool\n",
        "model": "class Model:\n  def fit(self):\n    from own_models import tool\n",
        "tools": "import pandas\nfrom .limits import LIMIT\ndef tool(): return LIMIT\n",
        "limits": "LIMIT = 1\n",
    }
    for name, text in files.items():
        (package / f"{name}.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    model = import_module("own_models").Model()
    before = code_versions(model)
    assert before["pandas"] == pd.__version__

    (tmp_path / "unrelated.py").write_text("OTHER = 1\n")
    assert code_versions(model) == before
    (package / "limits.py").write_text("LIMIT = 2\n")
    assert code_versions(model) != before


def test_the_version_of_a_lone_module_follows_its_neighbours(tmp_path, monkeypatch):
    (tmp_path / "own_limit.py").write_text("LIMIT = 1\n")
    (tmp_path / "own_model.py").write_text("from own_limit import *\nclass Model: ...")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("__main__.__file__", str(tmp_path / "run.py"), raising=False)
    model = import_module("own_model").Model()
    before = code_versions(model)
    (tmp_path / "run.py").write_text("METRIC = 'mae'\n")
    assert code_versions(model) == before
    (tmp_path / "own_limit.py").write_text("LIMIT = 2\n")
    assert code_versions(model) != before


def test_the_version_of_our_estimators_follows_our_source(monkeypatch):
    before = code_versions(OrdinalRidgeClassifier())
    assert before["pandas"] == pd.__version__
    monkeypatch.setattr("aeon_ordinal.benchmarking._version.source_hash", lambda: "new")
    assert code_versions(OrdinalRidgeClassifier()) != before


def test_peers_depend_on_their_own_libraries():
    versions = {name: code_versions(make_estimator(name)) for name in PEERS}
    wrapped = {name for name in PEERS if "source" in versions[name]}
    assert wrapped == {"QUANT-median", "QUANT-ranks", "Catch22-boosting", "Median"}
    assert "torch" in versions["QUANT-median"]
    assert "skordinal" in versions["O-MiniRocket"]
    assert not {"torch", "skordinal", "mlflow"} & versions["RDST"].keys()


@pytest.mark.parametrize("name", PEERS)
def test_only_the_slow_peers_take_the_contract(name):
    short, long = make_estimator(name), make_estimator(name, contract=120)
    slow = name in {"DrCIF", "ShapeletTransformClassifier", "OrdinalTDE"}
    assert (settings_hash(short) != settings_hash(long)) == slow
    assert short.get_params().get("time_limit_in_minutes") == (0.5 if slow else None)


def test_any_of_aeons_classifiers_is_found_by_name():
    assert type(make_estimator("RocketClassifier")).__name__ == "RocketClassifier"
    with pytest.raises(ValueError, match=r"nearest.*'MiniRocket'"):
        make_estimator("Minirocket")


def test_settings_that_name_grades_follow_them_to_their_ranks():
    data = {"set": resolve((np.zeros((9, 4)), np.array([1, 2, 3] * 2 + [1, 2, 4])), 1)}
    (cell,) = plan_cells({"ridge": OrdinalRidgeClassifier(class_weight={1: 9})}, data)
    assert cell.model.class_weight == {0: 9}
    with pytest.raises(ValueError, match="Give the order to the benchmark"):
        plan_cells({"ridge": OrdinalRidgeClassifier(order=[4, 3, 2, 1])}, data)


def test_settings_inside_pipelines_and_searches_follow_the_grades_too():
    data = {"set": resolve((np.zeros((9, 4)), np.array([1, 2, 3] * 3)), 1)}
    ridge = OrdinalRidgeClassifier(class_weight={1: 50})
    grid = [
        {"ordinalridgeclassifier__class_weight": [{3: 2}, None]},
        {"ordinalridgeclassifier": [ridge]},
    ]
    scoring = get_scorer("mae", order=[1, 2, 3])
    estimators = {
        "search": GridSearchCV(make_pipeline(ridge), grid, scoring=scoring),
        "constant": make_pipeline(DummyClassifier(strategy="constant", constant=3)),
        "vote": VotingClassifier([("ridge", ridge)]),
    }
    search, constant, vote = (cell.model for cell in plan_cells(estimators, data))
    assert search.estimator[0].class_weight == {0: 50}
    weights, steps = (next(iter(part.values())) for part in search.param_grid)
    assert (weights, steps[0].class_weight) == ([{2: 2}, None], {0: 50})
    assert search.scoring.order == [0, 1, 2]
    assert constant[0].constant == 2
    # Outside the runner too, a vote gives its members codes.
    assert vote.estimators[0][1].class_weight == {1: 50}


def test_the_catch22_peer_sees_levels_and_learns_from_few_cases():
    X, y = make_graded_series(90, 30, kind="level", n_grades=3, random_state=0)
    features, trees = make_estimator("Catch22-boosting").estimator
    # Compiling catch22 itself takes a minute, so the mean that it adds stands in.
    assert features.catch24
    means = X.mean(axis=2)
    assert trees.fit(means[:30], y[:30]).score(means[30:], y[30:]) > 0.7


def test_a_lopsided_cost_needs_the_order_of_two_words():
    X, y = np.zeros((8, 1, 5)), np.resize(["low", "high"], 8)
    models = {"wary": OrdinalShapeletClassifier(cost=[[0, 1], [20, 0]])}
    assert plan_cells(models, resolve_datasets({"a": (X, y)}, 1, None, ["low", "high"]))
    with pytest.raises(ValueError, match="which of"):
        plan_cells(models, resolve_datasets({"a": (X, y)}, 1, None, None))
