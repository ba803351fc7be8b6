"""The T-Rep estimators, as a user sees them."""

import pickle
import subprocess
import sys
from copy import copy, deepcopy

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import skops.io
import torch
from aeon.pipeline import make_pipeline
from numpy.testing import assert_allclose, assert_array_equal
from oracles import bumps
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from trep_oracle import PlainTRep

from aeon_ordinal.classification import OrdinalShapeletClassifier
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
    assert not np.allclose(
        small(mask_runs=False).fit_transform(X), encoder.transform(X)
    )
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
        ({"max_bridge": -1}, "max_bridge"),
        ({"time_dims": 1}, "time_dims"),
        ({"learning_rate": 0}, "learning_rate must be above 0"),
        ({"learning_rate": 1e30}, "diverged"),
    ],
)
def test_bad_settings_are_named(params, message):
    with pytest.raises(ValueError, match=message):
        small(**params).fit(X)


def test_the_learning_rate_bounds_the_first_step():
    before = small(n_iterations=0).fit(X[:, :, :9])._weights["input"]
    after = small(n_iterations=1, learning_rate=0.02).fit(X[:, :, :9])._weights["input"]
    # Adam's first step has the size of the rate, and the result is the mean of both.
    assert_allclose(np.quantile(abs(after - before), [0.1, 1]), 0.01, rtol=0.02)


@pytest.mark.parametrize("embedding", ["sine", "big"])
def test_the_time_embedding_has_the_size_asked_for(embedding):
    model = small(time_embedding=embedding, time_dims=5, hidden_dims=4).fit(X)
    assert model._weights["0.first"].shape == (3, 64 + 5, 4 + 5)
    assert np.isfinite(model.transform(X)).all()


@pytest.mark.parametrize(
    ("max_bridge", "masked"),
    [(None, []), (0, [0, 5, 6, 20, 21, 22]), (2, [20, 21, 22]), (3, [])],
)
def test_long_gaps_are_masked_and_others_bridged(encoder, max_bridge, masked):
    case = X[0].copy()
    case[:, [0, 5, 6, 20, 21, 22, 39]] = case[0, 10:18] = np.nan  # 39 is padding
    given = case.copy()
    bridged = pd.DataFrame(case.T[:39]).interpolate(limit_direction="both").to_numpy()
    x = torch.from_numpy(encoder._standardise(bridged.T))[None]
    visible = torch.tensor([[step not in masked for step in range(39)]])
    plain = PlainTRep(encoder._weights, "sine")
    with torch.no_grad():
        wanted = plain(x, visible, plain.tau(torch.arange(39.0)[None])).mT
    model = copy(encoder).set_params(max_bridge=max_bridge, pooling="steps")
    assert_allclose(model.transform(case[None]), wanted, atol=1e-5)
    assert_array_equal(case, given)


def test_masked_steps_take_no_part_in_training():
    gapped = X.copy()
    gapped[::2, :, 10:25] = np.nan
    model = small(hidden_dims=4).fit(gapped)
    assert_allclose(model._means, np.nanmean(gapped, axis=(0, 2)))
    assert np.isfinite(list(model.history_.values())).all()
    assert np.isfinite(model.transform(gapped)).all()


def test_a_missing_step_is_encoded_from_its_past_as_a_hidden_one(encoder):
    series = X[0].copy()
    series[:, 30] = np.nan
    hidden = encoder.transform_causal(X[0], 20, mask_last=True)
    assert_allclose(encoder.transform_causal(series, 20)[:, 30], hidden[:, 30], 0, 1e-5)
    held = np.where(np.isnan(series), X[0, :, 29:30], series)
    holding = copy(encoder).set_params(max_bridge=None)
    assert_array_equal(holding.transform_causal(series), holding.transform_causal(held))


def test_a_frozen_encoder_survives_cloning_and_saving(encoder):
    frozen = FrozenEstimator(copy(encoder).set_params(max_bridge=0))
    model = OrdinalShapeletClassifier(features=(), views=[frozen], random_state=0)
    model = clone(pickle.loads(pickle.dumps(model))).fit(X[:16] + 1, Y[:16])
    data = skops.io.dumps(model)
    loaded = skops.io.loads(data, trusted=skops.io.get_untrusted_types(data=data))
    assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert_array_equal(loaded.views_[0].transform(X), encoder.transform(X))
    assert loaded.views_[0].estimator.max_bridge == 0


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_agrees_with_the_cpu_in_bounded_memory():
    gapped = np.where(np.arange(40) // 5 == 3, np.nan, X)
    gpu, cpu = (
        small(device=d, precision="float32").fit(gapped) for d in ("cuda", "cpu")
    )
    for task, losses in cpu.history_.items():
        assert_allclose(gpu.history_[task], losses, rtol=1e-2)
    moved, long = copy(cpu).set_params(device="cuda"), np.tile(np.hstack(gapped), 60)
    assert_allclose(moved.transform(gapped), cpu.transform(gapped), atol=1e-4)
    torch.cuda.reset_peak_memory_stats()
    found = moved.transform_causal(long)
    assert torch.cuda.max_memory_allocated() < 2**30
    assert_allclose(found[:, :300], cpu.transform_causal(long[:, :300]), atol=1e-4)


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
    def score(seed):
        steps = small(random_state=seed), FuzzyRoughSelector(), OrdinalRidgeClassifier()
        return make_pipeline(*steps).fit(X, Y).score(*bumps(n_channels=2, seed=1))

    assert np.mean([score(seed) for seed in range(3)]) > 0.8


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
