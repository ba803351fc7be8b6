"""The fast network against the plain one: equal weights give equal results."""

import weakref

import numpy as np
import pytest
import torch
import trep_oracle
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from torch.utils._python_dispatch import TorchDispatchMode
from trep_oracle import PlainTRep

from aeon_ordinal._trep import inference
from aeon_ordinal._trep.draws import draw_pairs, draw_views, draw_visible
from aeon_ordinal._trep.network import new_encoder
from aeon_ordinal._trep.training import Trainer, default_iterations

CPU = torch.device("cpu")
EMBEDDINGS = ["sine", "cosine", "small", "big", None]
seeds = st.integers(0, 2**32 - 1)


def make_trainer(seed, lengths, embedding="sine", frozen=True, precision="float32"):
    rng = np.random.default_rng(seed)
    series = [rng.standard_normal((length, 2), np.float32) for length in lengths]
    tasks = {"instance": 0.1, "temporal": 0.2, "divergence": 0.3, "prediction": 0.4}
    tasks = tasks if embedding else {"instance": 0.3, "temporal": 0.7}
    period = min(max(lengths), 40)
    return Trainer(series, period, 8, embedding, tasks, frozen, 9, precision, CPU, rng)


def make_encoders(embedding, period):
    weights = new_encoder(2, 8, embedding, period, np.random.default_rng(0))
    fast = inference.Encoder.load(weights, embedding, period, CPU)
    return fast, PlainTRep(weights, embedding)


def assert_close(found, wanted, share=1e-4):
    assert_allclose(found, wanted, rtol=0, atol=share * abs(wanted).max() + 1e-9)


def test_the_network_has_the_size_of_the_papers():
    weights = new_encoder(1, 128, "sine", 2000, np.random.default_rng(0))
    assert sum(array.size for array in weights.values()) == 3_876_800


@pytest.mark.parametrize("embedding", EMBEDDINGS)
@pytest.mark.parametrize("frozen", [True, False])
@pytest.mark.parametrize("lengths", [[2], [30, 9, 33], [90, 70]])
def test_losses_and_gradients_equal_the_plain_ones(embedding, frozen, lengths):
    seed = [EMBEDDINGS.index(embedding), frozen, *lengths]
    fast, twin = (make_trainer(seed, lengths, embedding, frozen) for _ in range(2))
    cases, rng = np.arange(len(lengths)), np.random.default_rng(seed)
    views = draw_views(cases, fast.lengths, fast.period, rng)
    weights = fast.weights | fast.losses.heads
    plain = PlainTRep(weights, embedding)
    x = torch.nn.utils.rnn.pad_sequence([*map(torch.from_numpy, fast.series)], True)
    found = fast.losses(*fast.encode(views))
    wanted = trep_oracle.losses(plain, x, views, fast.period, frozen, twin.rng)
    for losses in found, wanted:
        sum(
            share * losses[task] for task, share in fast.task_weights.items()
        ).backward()
    for task in wanted:
        assert found[task].item() == pytest.approx(wanted[task].item(), 1e-4, 1e-6)
    for name, layer in plain.named.items():
        if name in fast.weights or (embedding and not frozen):
            kernel = layer.weight.grad[:, :, layer.taps].permute(2, 1, 0)
            assert_close(weights[name].grad, kernel.numpy(), 1e-3)
            assert_close(weights[f"{name}.bias"].grad, layer.bias.grad.numpy(), 1e-3)
        else:
            assert weights[name].grad is None


@pytest.mark.parametrize("frozen", [True, False])
def test_training_follows_the_plain_loop(frozen):
    fast, twin = (make_trainer(0, [20] * 6, frozen=frozen) for _ in range(2))
    weights, history = fast.train(3, 4, False)
    plain, wanted = trep_oracle.train(twin, 3, 4)
    assert_allclose(np.transpose(list(history.values())), wanted, rtol=5e-3)
    x = torch.from_numpy(np.array(fast.series))
    assert_close(
        PlainTRep(weights, "sine").encode(x, 20), plain.encode(x, 20).numpy(), 5e-3
    )


def test_bfloat16_stays_near_float32():
    rough, fine = (
        make_trainer(0, [12] * 4, precision=precision).train(2, 4, False)[1]
        for precision in ("bfloat16", "float32")
    )
    assert not np.array_equal(rough["temporal"], fine["temporal"])
    assert_allclose(rough["temporal"], fine["temporal"], rtol=0.1)


@pytest.mark.parametrize("embedding", EMBEDDINGS)
def test_encodings_equal_the_plain_ones(embedding, monkeypatch):
    monkeypatch.setattr(inference, "_PIECE", 100)
    fast, plain = make_encoders(embedding, 13)
    rng = np.random.default_rng(0)
    series = [rng.standard_normal((n, 2), np.float32) for n in (1, 13, 5, 13, 257)]
    found = {c: z[:, i] for cases, z in fast.each(series) for i, c in enumerate(cases)}
    for case, values in enumerate(series):
        wanted = plain.encode(torch.from_numpy(values)[None], 13)[0]
        assert_close(found[case], wanted.numpy())


@settings(max_examples=12)
@given(seeds, st.integers(0, 70), st.integers(1, 24), st.booleans())
def test_causal_encodings_equal_a_window_at_a_time(seed, context, length, mask_last):
    rng = np.random.default_rng(seed)
    period, length = int(rng.integers(2, 80)), length + context // 2
    fast, plain = make_encoders("sine", period)
    values, first = rng.standard_normal((length, 2), np.float32), rng.integers(length)
    wanted = plain.slide(torch.from_numpy(values), period, context, mask_last).numpy()
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(inference._ROWS, "cpu", 17)
        assert_close(fast.causal(values, context, mask_last, first), wanted[first:])


class PeakMemory(TorchDispatchMode):
    """Counts the bytes of the tensors that are made, for as long as they live."""

    def __init__(self):
        super().__init__()
        self.live, self.peak = weakref.WeakKeyDictionary(), 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        out = function(*args, **kwargs or {})
        if isinstance(out, torch.Tensor) and not function.is_view:
            self.live[out.untyped_storage()] = out.untyped_storage().nbytes()
            self.peak = max(self.peak, sum(self.live.values()))
        return out


def test_batches_fit_in_the_memory_allowed(monkeypatch):
    monkeypatch.setattr(inference, "_MEMORY", memory := 2**25)
    monkeypatch.setitem(inference._ROWS, "cpu", 2**16)  # as on a GPU
    encoder, _ = make_encoders("sine", 200)
    values = np.zeros((250, 2), np.float32)
    for work in (
        lambda: encoder.causal(values, 200, True, 0),
        lambda: list(encoder.each([values] * 26)),
    ):
        with PeakMemory() as used:
            work()
        assert memory / 4 < used.peak < memory


@pytest.mark.parametrize(
    ("n_cases", "length", "wanted"),
    [(40, 30, 200), (10**5, 100, 200), (1, 1000, 200), (40, 800, 40), (2000, 800, 200)],
)
def test_only_small_sets_of_long_series_train_less(n_cases, length, wanted):
    assert default_iterations(np.full(n_cases, length), min(length, 800), 16) == wanted


def test_without_runs_half_of_every_series_is_masked():
    lengths, rng = np.full(50, 5000), np.random.default_rng(0)
    visible = draw_views(np.arange(50), lengths, 5000, rng, mask_runs=False).visible
    assert_allclose(visible.mean(axis=0), 0.5, atol=0.05)


def test_training_shows_whole_series_and_long_gaps():
    masked = ~draw_visible(100, 500, 100, np.random.default_rng(0))
    runs = np.lib.stride_tricks.sliding_window_view(masked, 20, axis=0).all(axis=2)
    assert 0.2 < runs.any(axis=0).mean() < 0.7
    assert masked.mean(axis=0).min() < 0.1 and 0.3 < masked.mean() < 0.5


@given(seeds, st.lists(st.integers(1, 60), min_size=1, max_size=5), st.integers(2, 50))
def test_views_overlap_and_show_only_real_steps(seed, lengths, period):
    lengths, rng = np.array(lengths), np.random.default_rng(seed)
    _, steps, visible, n_first, n = draw_views(
        np.arange(len(lengths)), lengths, period, rng
    )
    first, second = np.split(steps, [n_first])
    assert 2 <= n <= min(len(first), len(second))
    assert (first[-n:] == second[:n]).all()
    assert (np.diff(first, axis=0) == 1).all() and (np.diff(second, axis=0) == 1).all()
    assert steps.min() >= 0 and np.ptp(steps, axis=0).max() < period
    assert not (visible & (steps >= lengths)).any()


@given(seeds, st.integers(2, 90), st.integers(1, 20), st.integers(0, 12))
def test_pairs_stay_in_range(seed, n_steps, n_series, max_shift):
    rng = np.random.default_rng(seed)
    cells, steps, _ = draw_pairs(n_steps, n_series, max_shift, rng)
    apart, same = np.split(cells, 2, axis=1)
    assert len(np.unique(apart)) == apart.size == min(800, n_steps * n_series) // 2 * 2
    assert (same[0] == same[1]).all() and cells.max() < n_steps * n_series
    assert 0 <= steps.min() <= steps.max() < n_steps
    assert abs(steps[0] - steps[1]).max() <= max_shift
