"""The four pretext tasks, over the hierarchy of scales."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor

from aeon_ordinal._trep.draws import draw_pairs, dropout
from aeon_ordinal._trep.network import Weights, convolve, new_layer

_LEAST_PROBABILITY = 1e-8


def new_heads(
    dims: int, time_dims: int, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    return (
        new_layer("divergence.hidden", dims, 128, rng)
        | new_layer("divergence.output", 128, 1, rng)
        | new_layer("prediction.hidden", dims + time_dims, 64, rng)
        | new_layer("prediction.output", 64, dims, rng)
    )


@dataclass(frozen=True)
class Losses:
    """Scores the two views of a batch. The scales share each product."""

    heads: Weights
    frozen: bool
    tasks: Collection[str]
    max_shift: int
    rng: np.random.Generator

    def __call__(self, z: Tensor, tau: Tensor) -> dict[str, Tensor]:
        """``z`` is (step, view, series, feature), ``tau`` (step, series, feature)."""
        scales = _pyramid(z)
        sizes, n_series = [len(scale) for scale in scales], z.shape[2]
        z = torch.cat(scales)
        losses = {}
        if "instance" in self.tasks:
            losses["instance"] = _sum_of_means(_contrast(z.flatten(1, 2)), sizes)
        if "temporal" in self.tasks:
            by_series = (s.permute(2, 1, 0, 3).flatten(1, 2) for s in scales[:-1])
            losses["temporal"] = (
                torch.cat([*map(_contrast, by_series)]).sum() / n_series
            )
        if "divergence" in self.tasks or "prediction" in self.tasks:
            losses |= self._ask_heads(z, torch.cat(_pyramid(tau)), sizes[:-1])
        return {task: losses[task] / len(scales) for task in self.tasks}

    def _ask_heads(self, z: Tensor, tau: Tensor, sizes: list[int]) -> dict[str, Tensor]:
        n_series = tau.shape[1]
        pairs = [draw_pairs(n, n_series, self.max_shift, self.rng) for n in sizes]
        cells, steps, views = [], [], []
        for pair, first in zip(pairs, np.cumsum([0, *sizes]), strict=False):
            cells.append(pair.cells + first * n_series)
            steps.append(pair.steps + first)
            views.append(np.tile(pair.views, (pair.steps.shape[1], 1)))
        take = partial(_take, z, tau)

        step, series = np.divmod(np.hstack(cells), n_series)
        (p, q), (tau_p, tau_q) = take(step, np.array([[0], [1]]), series)
        told = self._head("divergence", p - q)[:, 0]
        misses = (told - _jensen_shannon(tau_p, tau_q)).square()
        divergence = _sum_of_means(misses, [c.shape[1] for c in cells])

        step, series = np.hstack(steps)[:, :, None], np.arange(n_series)
        (known, wanted), (_, when) = take(step, np.vstack(views), series)
        told = self._head("prediction", torch.cat([known, when], 1))
        prediction = torch.nn.functional.mse_loss(told, wanted) * len(sizes)
        return {"divergence": divergence, "prediction": prediction}

    def _head(self, task: str, rows: Tensor) -> Tensor:
        layer: Callable = partial(convolve, self.heads)
        out = layer(f"{task}.output", layer(f"{task}.hidden", rows).relu())
        if self.frozen:
            return out.relu() * torch.from_numpy(dropout(out.shape, self.rng)).to(out)
        return out


def _pyramid(steps: Tensor) -> list[Tensor]:
    """Max-pool pairs of steps until one is left."""
    scales = [steps]
    while n_pairs := len(scales[-1]) // 2:
        pairs = scales[-1][: 2 * n_pairs].unflatten(0, (n_pairs, 2))
        scales.append(torch.maximum(*pairs.unbind(1)))
    return scales


def _contrast(z: Tensor) -> Tensor:
    """The NCE of each (vector, feature) group, whose two halves are partners."""
    size = z.shape[1]
    not_itself = z.new_full((size,), -torch.inf).diag()
    chances = torch.baddbmm(not_itself, z, z.mT).log_softmax(2)
    partners = torch.arange(size, device=z.device).roll(size // 2)
    return -chances.gather(2, partners.expand(len(z), size)[:, :, None]).mean((1, 2))


def _take(
    z: Tensor, tau: Tensor, step: np.ndarray, view: np.ndarray, series: np.ndarray
) -> list[Tensor]:
    """Select pairs of rows from ``z``, and the same from ``tau``."""
    n_series = tau.shape[1]
    rows = (2 * step + view) * n_series + series, step * n_series + series
    return [
        source.flatten(0, -2)
        .index_select(0, torch.from_numpy(index.ravel()).to(z.device))
        .unflatten(0, (2, -1))
        for source, index in zip((z, tau), rows, strict=True)
    ]


def _jensen_shannon(p: Tensor, q: Tensor) -> Tensor:
    p, q = p.clamp(min=_LEAST_PROBABILITY), q.clamp(min=_LEAST_PROBABILITY)
    mean = (p + q) / 2
    return (p * (p / mean).log() + q * (q / mean).log()).sum(1) / 2


def _sum_of_means(values: Tensor, sizes: list[int]) -> Tensor:
    return values @ torch.from_numpy(
        np.repeat(np.reciprocal(sizes, dtype=float), sizes)
    ).to(values)
