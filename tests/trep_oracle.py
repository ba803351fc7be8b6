"""T-Rep written plainly, with Conv1d layers and one loss at a time.

It takes the same random draws as the fast code, so the two can be compared exactly.
"""

import numpy as np
import torch
from torch import nn
from torch.nn.functional import gelu, log_softmax, max_pool1d

from aeon_ordinal._trep.draws import batches, draw_pairs, draw_views, dropout


def conv_layer(weights, name, size=1, dilation=1):
    """A Conv1d with the named weights. Side taps that were left out are zeros."""
    kernel = torch.as_tensor(weights[name]).detach()
    layer = nn.Conv1d(
        *kernel.shape[1:], size, padding=dilation * (size // 2), dilation=dilation
    )
    layer.taps = [1, 0, 2][: len(kernel)] if size == 3 else [0]
    with torch.no_grad():
        layer.weight.zero_()[:, :, layer.taps] = kernel.permute(2, 1, 0)
        layer.bias.copy_(torch.as_tensor(weights[f"{name}.bias"]))
    return layer


class PlainTRep(nn.Module):
    def __init__(self, weights, embedding):
        super().__init__()
        self.embedding, self.named = embedding, {}
        for name in (name for name in weights if not name.endswith("bias")):
            block, _, part = name.partition(".")
            shape = (3, 2 ** int(block)) if part in ("first", "second") else ()
            self.named[name] = conv_layer(weights, name, *shape)
        self.layers = nn.ModuleList(self.named.values())

    def affine(self, name, x):
        layer = self.named[name]
        return nn.functional.linear(x, layer.weight[:, :, 0], layer.bias)

    def tau(self, times, kept=1):
        if self.embedding is None:
            return torch.zeros(*times.shape, 0)
        e = self.affine("time", times[..., None])
        if self.embedding == "big":
            e = self.affine("time.output", e.relu())
        elif self.embedding != "small":
            wave = {"sine": torch.sin, "cosine": torch.cos}[self.embedding]
            e = torch.cat([wave(e[..., :-1]), e[..., -1:]], -1)
        e = torch.sigmoid(e) * kept
        return e / e.sum(-1, keepdim=True)

    def forward(self, x, visible, tau):
        """Everything is indexed (series, step, ...)."""
        h = torch.cat([self.affine("input", x) * visible[..., None], tau], -1).mT
        for i in range(11):
            first, second = self.named[f"{i}.first"], self.named[f"{i}.second"]
            skip = self.named.get(f"{i}.skip", nn.Identity())
            h = skip(h) + second(gelu(first(gelu(h))))
        return h.mT

    def head(self, task, x, frozen):
        out = self.affine(f"{task}.output", self.affine(f"{task}.hidden", x).relu())
        return out.relu() if frozen else out

    @torch.no_grad()
    def encode(self, x, period):
        times = torch.arange(x.shape[1]).expand(x.shape[:2]) % period
        return self(x, torch.ones(x.shape[:2]), self.tau(times.float()))

    @torch.no_grad()
    def slide(self, x, period, context, mask_last=False):
        """Encode a window for each step of one (step, channel) series."""
        outputs = []
        for ends in torch.arange(len(x)).split(32):
            steps = ends[:, None] + torch.arange(-context, 1)
            visible = steps >= 0
            tau = self.tau((steps % period).float()) * visible[..., None]
            visible[:, -1] = not mask_last
            outputs.append(self(x[steps.clamp(min=0)], visible, tau)[:, -1])
        return torch.cat(outputs)


def nce(a, b):
    """Vectors are (group, item, feature), and a[g, i] is the partner of b[g, i]."""
    z, n = torch.cat([a, b], 1), a.shape[1]
    dots = (z @ z.mT).masked_fill(torch.eye(2 * n, dtype=bool), -torch.inf)
    chances, i = log_softmax(dots, -1), torch.arange(n)
    return -(chances[:, i, i + n].mean() + chances[:, i + n, i].mean()) / 2


def jsd(p, q):
    mean = (p + q) / 2
    return sum((x * (x / mean).log()).sum(-1) for x in (p, q)) / 2


def head_losses(model, scales, frozen, rng):
    n_series = len(scales[0][0])
    series, found = np.arange(n_series), {"divergence": [], "prediction": []}
    for z1, z2, tau in scales:
        cells, (t, t_next), views = draw_pairs(z1.shape[1], n_series, 9, rng)
        p, q = ((cell % n_series, cell // n_series) for cell in cells)
        told = model.head("divergence", z1[p] - z2[q], frozen)
        floored = tau.clamp(min=1e-8)
        found["divergence"].append((told, jsd(floored[p], floored[q])[:, None]))
        y = torch.stack([z1, z2])[views, series].transpose(0, 1)
        asked = torch.cat([y[t], tau.transpose(0, 1)[t_next]], -1)
        found["prediction"].append((model.head("prediction", asked, frozen), y[t_next]))

    def kept(told):
        return torch.from_numpy(dropout(told.shape, rng)) if frozen else 1

    return {
        task: sum(((told * kept(told) - true) ** 2).mean() for told, true in answers)
        for task, answers in found.items()
    }


def losses(model, x, views, period, frozen, rng):
    """``x`` is (case, step, channel), padded with anything."""
    cases, steps, visible, n_first, n_shared = views
    values = x[cases, steps.clip(max=x.shape[1] - 1)].transpose(0, 1)
    times, visible = torch.tensor(steps.T % period).float(), torch.tensor(visible.T)
    kept = 1
    if model.embedding == "big":
        kept = torch.from_numpy(
            dropout((*steps.shape, model.named["time.output"].out_channels), rng)
        ).transpose(0, 1)
    tau = model.tau(times, kept)
    z1, z2 = (
        model(values[:, part], visible[:, part], tau[:, part])
        for part in (slice(n_first), slice(n_first, None))
    )
    z1, z2 = (
        z * torch.from_numpy(dropout(z.transpose(0, 1).shape, rng)).transpose(0, 1)
        for z in (z1[:, -n_shared:], z2[:, :n_shared])
    )
    scales = [(z1, z2, tau[:, n_first - n_shared : n_first] if model.embedding else z1)]
    while scales[-1][0].shape[1] > 1:
        scales.append([max_pool1d(a.mT, 2).mT for a in scales[-1]])
    found = {
        "instance": sum(
            nce(a.transpose(0, 1), b.transpose(0, 1)) for a, b, _ in scales
        ),
        "temporal": sum(nce(a, b) for a, b, _ in scales[:-1]),
    }
    if model.embedding:
        found |= head_losses(model, scales[:-1], frozen, rng)
    return {task: loss / len(scales) for task, loss in found.items()}


def train(trainer, n_iterations, batch_size):
    """Train from a fast Trainer's first weights. Return the mean model and losses."""
    model = PlainTRep(trainer.weights | trainer.losses.heads, trainer.embedding)
    for name, layer in model.named.items():
        layer.requires_grad_(name in trainer.weights or not trainer.frozen_heads)
    x = nn.utils.rnn.pad_sequence([*map(torch.from_numpy, trainer.series)], True)
    optimiser = torch.optim.AdamW(model.parameters(), 1e-3)
    mean = torch.optim.swa_utils.AveragedModel(model)
    mean.update_parameters(model)
    sizes, history = (trainer.lengths, trainer.period), []
    dealt = batches(*sizes, batch_size, trainer.rng)
    for _ in range(n_iterations):
        views = draw_views(next(dealt), *sizes, trainer.rng)
        found = losses(
            model, x, views, trainer.period, trainer.frozen_heads, trainer.rng
        )
        optimiser.zero_grad()
        sum(
            share * found[task] for task, share in trainer.task_weights.items()
        ).backward()
        optimiser.step()
        mean.update_parameters(model)
        history.append([found[task].item() for task in trainer.task_weights])
    return mean.module, np.array(history)
