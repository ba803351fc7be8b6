"""Groups stay whole in every resample, and reach the estimators that take them."""

import numpy as np
import pandas as pd
import pytest
from aeon.classification import DummyClassifier as Peer
from aeon.transformations.collection import Normalizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline

from aeon_ordinal._labelled import groups_of
from aeon_ordinal.benchmarking import MedianDecision
from aeon_ordinal.benchmarking._cells import plan_cells
from aeon_ordinal.benchmarking._data import resolve_datasets
from aeon_ordinal.benchmarking._groups import takes_groups
from aeon_ordinal.benchmarking._measure import measure
from aeon_ordinal.classification import OrdinalShapeletClassifier as Ours
from aeon_ordinal.cli import main
from aeon_ordinal.datasets import FIELD_SUITE, with_metadata
from aeon_ordinal.transformations import SpanFeatures

GROUPS = np.arange(48) // 4
Y = GROUPS % 3
X = np.random.default_rng(0).normal(Y[:, None, None], size=(48, 2, 12))
LABELLED = with_metadata(X, groups=GROUPS)
SPLIT = LABELLED[:36], Y[:36], LABELLED[36:], Y[36:]
BARE = X[:36], Y[:36], X[36:], Y[36:]


def resolve(source, resamples=3, splits="auto", name="set"):
    return resolve_datasets({name: source}, resamples, None, None, splits)[name]


def held_out(data):
    return [tuple(test) for _, test in data.splits]


@pytest.mark.parametrize(("source", "n_test"), [(SPLIT, 3), ((LABELLED, Y), 4)])
def test_every_resample_keeps_groups_apart_and_every_grade_in_both(source, n_test):
    data = resolve(source, 10)
    assert len(set(held_out(data))) == 10
    for train, test in data.splits:
        assert sorted([*train, *test]) == list(range(48))
        assert set(GROUPS[train]).isdisjoint(GROUPS[test])
        assert len(set(GROUPS[test])) == n_test
        assert set(Y[train]) == set(Y[test]) == {0, 1, 2}
        assert (np.diff(train) > 0).all()


def test_a_split_with_no_groups_is_shuffled_only_by_convention_or_request():
    with pytest.warns(UserWarning, match="change the seeds only"):
        assert held_out(resolve(BARE)) == [tuple(range(36, 48))] * 3
    assert len(set(held_out(resolve(BARE, splits="shuffle")))) == 3
    assert len(set(held_out(resolve("Covid3Month_disc")))) == 3


@pytest.mark.parametrize("name", ["set", "EthanolLevel"])
def test_seeds_can_vary_on_the_sets_own_split(name):
    data = resolve(SPLIT, splits="own", name=name)
    assert held_out(data) == [tuple(range(36, 48))] * 3
    cells = plan_cells({"ours": Ours()}, {name: data})
    assert [cell.model.random_state for cell in cells] == [0, 1, 2]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ((LABELLED[:34], Y[:34], LABELLED[34:], Y[34:]), r"groups \[8\] have both"),
        ((*SPLIT[:2], *BARE[2:]), "groups of both"),
        ((with_metadata(X, groups=[0] * 48), Y), "one group"),
        ((with_metadata(X, ["a", "b"]), Y, with_metadata(X, ["b", "a"]), Y), "Align"),
    ],
)
def test_splits_that_would_mislead_are_refused(source, message):
    with pytest.raises(ValueError, match=message):
        resolve(source)


def test_peers_get_unequal_series_without_padding():
    cases = [case[:, : 6 + i % 5] for i, case in enumerate(X)]
    data = resolve((with_metadata(cases, groups=GROUPS), Y))
    assert all(map(np.array_equal, data.X, cases, strict=True))


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (Ours(), True),
        (GridSearchCV(make_pipeline("passthrough", Ours()), {}), True),
        (make_pipeline(SpanFeatures(), LogisticRegression()), True),
        (MedianDecision(Ours()), True),
        (GridSearchCV(Peer(), {}, cv=GroupKFold(2)), True),
        (Peer(), False),
        (MedianDecision(Peer()), False),
        (GridSearchCV(Peer(), {}), False),
        (make_pipeline(Normalizer(), Ours()), False),
    ],
)
def test_who_takes_groups(model, expected):
    assert takes_groups(model) == expected


@pytest.mark.parametrize("withhold", [False, True])
def test_ours_gets_the_training_groups_unless_withheld(withhold, monkeypatch):
    seen, fit = [], SpanFeatures.fit_transform

    def spy(self, X, y):
        seen.append(groups_of(X))
        return fit(self, X, y)

    monkeypatch.setattr(SpanFeatures, "fit_transform", spy)
    data = resolve(SPLIT, 1)
    search = GridSearchCV(make_pipeline(SpanFeatures(), LogisticRegression()), {}, cv=2)
    estimators = {"ours": search, "peer": Peer()}
    cells = plan_cells(estimators, {"set": data}, withhold)
    for cell in cells:
        assert measure(cell, data).predictions["group"].tolist() == [*GROUPS[36:]]
    np.testing.assert_array_equal(seen[-1], None if withhold else GROUPS[:36])
    others = plan_cells(estimators, {"set": data}, not withhold)
    assert [a.key == b.key for a, b in zip(cells, others, strict=True)] == [False, True]


def test_the_field_suite_is_found_by_name(tmp_path):
    for name in FIELD_SUITE:
        np.savez(tmp_path / name, X=X, y=Y, groups=GROUPS, test=GROUPS < 3)
    suite = resolve_datasets("field", 1, tmp_path, None)
    assert tuple(suite) == FIELD_SUITE
    for data in suite.values():
        np.testing.assert_array_equal(data.take(data.splits[0][1])[0], X[:12])


def test_the_command_gives_an_interval_for_one_grouped_set(store, tmp_path, capsys):
    np.savez(tmp_path / "own", X=X, y=Y, groups=GROUPS, test=GROUPS > 8)
    options = ["-d", tmp_path / "own.npz", "-e", "Median", "DummyClassifier"]
    options += ["-r", 2, "--splits", "own", "--withhold-groups"]
    options += ["--tracking-uri", store, "-o", tmp_path / "out"]
    assert main(["benchmark", *map(str, options)]) == 0
    printed = capsys.readouterr().out
    # The errors of the three test groups are 1, 0, 1 against 0, 1, 2.
    assert "-0.333 -1.000 +1.000" in " ".join(printed.split())
    assert "confidence_minus_accuracy" in printed
    assert "Too few test groups for a sound interval: own" in printed
    rows = pd.read_csv(tmp_path / "out/differences.csv", index_col="metric")
    figures = rows.loc["mae", ["difference", "low", "high", "groups"]]
    assert figures.tolist() == pytest.approx([-1 / 3, -1, 1, 3])
