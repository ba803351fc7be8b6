"""The training loop."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.optim.adamw import adamw
from tqdm import tqdm

from aeon_ordinal._trep.convolution import Run
from aeon_ordinal._trep.draws import Views, batches, draw_views, dropout, usual_crop
from aeon_ordinal._trep.losses import Losses, new_heads
from aeon_ordinal._trep.network import (
    Weights,
    embed_time,
    encode,
    join_inputs,
    new_encoder,
)
from aeon_ordinal._trep.onednn import fastest_precision

_MOST_ITERATIONS = 200
_STEPS, _PASSES = 500_000, 5  # the steps to train on, or the passes if that is more


def default_iterations(lengths: np.ndarray, period: int, batch_size: int) -> int:
    """Train as long as is safe, but less where a little data makes long crops."""
    total = int(lengths.sum())
    in_batch = min(batch_size * usual_crop(lengths, period), total)
    return min(_MOST_ITERATIONS, -(-max(_STEPS, _PASSES * total) // in_batch))


class _AdamW:
    """torch's AdamW. Its own class would import the compiler, which takes 170 MB."""

    def __init__(self, weights: list[Tensor], learning_rate: float) -> None:
        self.learning_rate = learning_rate
        self.states = [
            (w, torch.zeros_like(w), torch.zeros_like(w), w.new_zeros(()))
            for w in weights
        ]

    def descend(self, loss: Tensor) -> None:
        loss.backward()
        used = [state for state in self.states if state[0].grad is not None]
        weights, means, squares, steps = map(list, zip(*used, strict=True))
        with torch.no_grad():
            adamw(
                weights, [w.grad for w in weights], means, squares, [], steps,
                fused=True, amsgrad=False, beta1=0.9, beta2=0.999, eps=1e-8,
                lr=self.learning_rate, weight_decay=0.01, maximize=False,
            )  # fmt: skip
        for weight in weights:
            weight.grad = None


@dataclass
class Trainer:
    """Trains a new encoder on standardised (step, channel) series."""

    series: list[np.ndarray]
    period: int
    output_dims: int
    embedding: str | None
    task_weights: dict[str, float]
    frozen_heads: bool
    max_shift: int
    precision: str
    device: torch.device
    rng: np.random.Generator
    hidden_dims: int | None = None
    time_dims: int = 64
    learning_rate: float = 1e-3
    mask_runs: bool = True

    def __post_init__(self) -> None:
        if self.precision == "auto":
            self.precision = fastest_precision(self.device)
        self.lengths = np.array([len(case) for case in self.series])
        self.firsts = np.cumsum(self.lengths) - self.lengths
        self.values = self._tensor(np.concatenate(self.series))
        crop = usual_crop(self.lengths, self.period)
        shape = self.values.shape[1], self.output_dims, self.embedding, crop
        self.weights = self._leaves(
            new_encoder(*shape, self.rng, self.hidden_dims, self.time_dims), True
        )
        heads = self._leaves(
            new_heads(self.output_dims, self.time_dims, self.rng), not self.frozen_heads
        )
        self.losses = Losses(
            heads, self.frozen_heads, self.task_weights, self.max_shift, self.rng
        )

    def train(
        self, n_iterations: int | None, batch_size: int, verbose: bool
    ) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
        """Return the mean of the weights over all steps, and each loss by step."""
        if n_iterations is None:
            n_iterations = default_iterations(self.lengths, self.period, batch_size)
        weights = list(self.weights.values())
        means = [weight.detach().clone() for weight in weights]
        optimiser = _AdamW([*weights, *self.losses.heads.values()], self.learning_rate)
        task_weights = self._tensor(np.array(list(self.task_weights.values())))
        history = task_weights.new_empty((n_iterations, len(task_weights)))
        dealt = batches(self.lengths, self.period, batch_size, self.rng)
        for step in tqdm(
            range(n_iterations), "Training", leave=False, disable=not verbose
        ):
            views = draw_views(
                next(dealt), self.lengths, self.period, self.rng, self.mask_runs
            )
            losses = torch.stack(list(self.losses(*self.encode(views)).values()))
            optimiser.descend(losses @ task_weights)
            with torch.no_grad():
                for mean, weight in zip(means, weights, strict=True):
                    mean.lerp_(weight, 1 / (step + 2))
                history[step] = losses
        return (
            {
                k: mean.cpu().numpy()
                for k, mean in zip(self.weights, means, strict=True)
            },
            dict(zip(self.task_weights, history.T.cpu().numpy().copy(), strict=True)),
        )

    def encode(self, views: Views) -> tuple[Tensor, Tensor]:
        """Return the representations and the time embedding of the shared steps."""
        cases, steps, visible, n_first, n_shared = views
        points = self.firsts[cases] + np.minimum(steps, self.lengths[cases] - 1)
        values = self.values[torch.from_numpy(points.ravel())]
        times, seen = (
            self._tensor(a.reshape(-1, 1)) for a in (steps % self.period, visible)
        )
        kept = (
            self._dropout(len(times), self.time_dims) if self.embedding == "big" else 1
        )
        tau = embed_time(self.weights, self.embedding, times, kept)
        inputs = join_inputs(self.weights, values, seen, tau)
        runs = Run(n_first, len(cases)), Run(len(steps) - n_first, len(cases))
        start, middle, stop = len(cases) * (n_first + n_shared * np.arange(-1, 2))
        inputs = inputs.to(getattr(torch, self.precision))
        z = encode(self.weights, inputs, runs, slice(start, stop))
        z = (z * self._dropout(*z.shape)).unflatten(0, (2, n_shared, -1))
        return z.transpose(0, 1), tau[start:middle].unflatten(0, (n_shared, -1))

    def _dropout(self, *shape: int) -> Tensor:
        return self._tensor(dropout(shape, self.rng))

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device, torch.float32)

    def _leaves(self, arrays: dict[str, np.ndarray], trained: bool) -> Weights:
        return {k: self._tensor(a).requires_grad_(trained) for k, a in arrays.items()}
