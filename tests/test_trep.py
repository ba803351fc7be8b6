"""The T-Rep estimators, as a user sees them."""

import subprocess
import sys
from copy import deepcopy

import matplotlib.pyplot as plt
import numpy as np
import pytest
import torch
from aeon.pipeline import make_pipeline
from numpy.testing import assert_allclose, assert_array_equal
from oracles import bumps

from aeon_ordinal.tabular import OrdinalRidgeClassifier
from aeon_ordinal.transformations import FuzzyRoughSelector, TRepTransformer
from aeon_ordinal.visualisation import plot_embedding

X, Y = bumps(n_channels=2)

pytestmark = pytest.mark.filterwarnings("error")


def small(**params):
    quick = {"output_dims": 16, "n_iterations": 2, "batch_size": 4, "random_state": 0}
    return TRepTransformer(device="cpu").set_params(**quick | params)


@pytest.fixture(scope="module")
def encoder():
    return small().fit(X)


@pytest.fixture(scope="module")
def steps(encoder):
    return pooled(encoder, "steps", X[:3])


def pooled(encoder, pooling, cases):
    try:
        return encoder.set_params(pooling=pooling).transform(cases)
    finally:
        encoder.set_params(pooling="series")


def test_tables_are_maxima_over_the_steps(encoder, steps):
    assert steps.shape == (3, 16, 40)
    assert_array_equal(encoder.transform(X[:3]), steps.max(axis=2))
    windows = [steps[..., max(t - 2, 0) : t + 2].max(axis=2) for t in range(0, 40, 2)]
    assert_array_equal(pooled(encoder, "windows", X[:3]), np.hstack(windows))


def test_multiscale_is_a_running_maximum_at_each_scale(encoder, steps):
    scales = [
        [steps[..., max(t - radius, 0) : t + radius + 1].max(axis=2) for t in range(40)]
        for radius in (1, 2, 4, 8, 16, 32)
    ]
    wanted = np.concatenate(scales, axis=2).transpose(1, 2, 0)
    assert_array_equal(pooled(encoder, "multiscale", X[:3]), wanted)


@pytest.mark.parametrize(
    ("pooling", "output", "shapes"),
    [
        ("series", "Tabular", [(16,)] * 2),
        ("windows", "Tabular", [(320,)] * 2),
        ("steps", "Collection", [(16, 1), (16, 7)]),
        ("multiscale", "Collection", [(96, 1), (96, 7)]),
    ],
)
def test_the_tags_say_what_comes_out(encoder, pooling, output, shapes):
    assert small(pooling=pooling).get_tag("output_data_type") == output
    found = pooled(encoder, pooling, [X[0, :, :1], X[1, :, :7]])
    assert [case.shape for case in found] == shapes


def test_a_seed_reproduces_and_torch_is_left_alone(encoder):
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    assert_array_equal(small().fit_transform(X), encoder.transform(X))
    assert not np.allclose(small(random_state=1).fit_transform(X), encoder.transform(X))
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.get_num_threads() == threads
    assert torch.is_grad_enabled()


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_it_trains_where_gradients_are_off(encoder, mode):
    with mode():
        assert_array_equal(small().fit_transform(X), encoder.transform(X))
        assert not torch.is_grad_enabled()


def test_a_model_encodes_on_a_machine_that_lacks_its_gpu(encoder):
    moved = deepcopy(encoder).set_params(device="cuda:99")
    assert_allclose(moved.transform(X), encoder.transform(X), atol=1e-2)


def test_training_lowers_the_losses_and_shows_progress(capsys):
    model = small(n_iterations=30, verbose=True).fit(
        X[:, :, :6] + np.c_[:32][..., None]
    )
    assert "Training" in capsys.readouterr().err
    assert list(model.history_) == ["instance", "temporal", "divergence", "prediction"]
    total = sum(model.history_.values())
    assert total[-10:].mean() < total[:10].mean()


def test_task_weights_are_relative():
    first, second = (
        small(task_weights=weights).fit(X[:, :, :9])
        for weights in ([3, 0, 0, 1], {"prediction": 0.25, "instance": 0.75})
    )
    assert list(first.history_) == ["instance", "prediction"]
    assert_array_equal(first.transform(X), second.transform(X))


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"pooling": "mean"}, "pooling must be one of"),
        ({"time_embedding": "hybrid"}, "time_embedding must be one of"),
        ({"time_embedding": None, "task_weights": [1] * 4}, "need a time_embedding"),
        ({"task_weights": [1, 1]}, "task_weights"),
        ({"task_weights": [0] * 4}, "task_weights"),
        ({"task_weights": [1, 1, 1, -1]}, "task_weights"),
        ({"task_weights": {"instances": 1}}, "task_weights"),
        ({"device": "cuda:99"}, "On this machine, device"),
        ({"n_iterations": -1}, "n_iterations"),
        ({"batch_size": 0}, "batch_size"),
    ],
)
def test_bad_settings_are_named(params, message):
    with pytest.raises(ValueError, match=message):
        small(**params).fit(X)


def test_series_of_one_point_cannot_train():
    with pytest.raises(ValueError, match="of one point"):
        small().fit(X[:, :, :1])


def test_the_package_works_without_torch():
    code = """
import sys
sys.meta_path.insert(0, type("Hide", (), {"find_spec": staticmethod(lambda name, *_:
    exec("raise ModuleNotFoundError(name, name=name)") if name == "torch" else None)}))
import numpy, aeon_ordinal
dict(aeon_ordinal.all_estimators())["TRepTransformer"]().fit(numpy.eye(5))
"""
    errors = subprocess.run([sys.executable, "-c", code], capture_output=True).stderr
    assert b"aeon-ordinal[torch]" in errors.splitlines()[-1]


def test_it_feeds_the_selector_and_the_ordinal_head():
    model = make_pipeline(small(), FuzzyRoughSelector(), OrdinalRidgeClassifier())
    assert model.fit(X, Y).score(*bumps(n_channels=2, seed=1)) > 0.8


@pytest.mark.parametrize("mask_last", [False, True])
def test_the_future_never_changes_a_past_feature(encoder, mask_last):
    series = np.hstack(X[:3])
    series[0, :2] = series[1, 57:60] = np.nan
    changed = series.copy()
    changed[:, 60:] = 50
    before, after = (
        encoder.transform_causal(s, 20, mask_last) for s in (series, changed)
    )
    assert_array_equal(before[:, : 60 + mask_last], after[:, : 60 + mask_last])
    assert (before != after).any(axis=0)[60 + mask_last :].all()


def test_the_embedding_is_drawn_in_grade_order_as_plain_text(encoder):
    grades = ["_none", "$5_a$", "z", "a"]
    ax = plot_embedding(encoder.transform(X), np.array(grades)[Y], order=grades)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == grades
    assert [len(dots.get_offsets()) for dots in ax.collections] == [8] * 4
    ax.figure.canvas.draw()
    plt.close()


def test_a_huge_output_is_refused(encoder):
    with pytest.raises(ValueError, match="pooling='series'"):
        pooled(encoder, "multiscale", np.zeros((12, 2, 10**6)))


def test_one_long_case_brings_no_untrained_taps():
    model = small(pooling="steps").fit([*X[:, :, :4], np.hstack(X[:3])])
    series = np.hstack(X[3:6])
    changed = np.where(np.arange(120) == 60, 9, series)
    moved = np.ptp(model.transform([series, changed]), axis=0).max(axis=0) > 1e-6
    assert np.flatnonzero(moved).tolist() == list(range(54, 67))  # dilations 1 and 2
