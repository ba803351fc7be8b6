"""A trained encoder, applied to standardised (step, channel) series."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from aeon_ordinal._trep import causal
from aeon_ordinal._trep.convolution import Run
from aeon_ordinal._trep.network import (
    Weights,
    embed_time,
    encode,
    join_inputs,
    reach_of,
)

_ROWS = {"cpu": 2**10, "cuda": 2**16}  # the most in a batch; a CPU's cache holds them
_MEMORY = 2**30  # the most bytes for a batch
# The values that a row holds at once, as multiples of the widest layer's width.
_HELD_BY_STEP = 8
_HELD_BY_WINDOW = 300  # each of 11 blocks keeps up to 25 rows for a window
_PIECE = 2**14  # steps of a long series that are encoded at once


@dataclass(frozen=True)
class Encoder:
    weights: Weights
    embedding: str | None
    period: int
    device: torch.device

    @classmethod
    def load(
        cls,
        arrays: dict[str, np.ndarray],
        embedding: str | None,
        period: int,
        device: torch.device,
    ) -> Encoder:
        # torch cannot share a read-only array, as those of a memory-mapped model are.
        weights = {
            name: torch.from_numpy(np.require(array, requirements="W")).to(device)
            for name, array in arrays.items()
        }
        return cls(weights, embedding, period, device)

    def each(self, series: list[np.ndarray]) -> Iterator[tuple[list[int], np.ndarray]]:
        """Yield cases of one length, and their (step, case, feature) encodings."""
        by_length = defaultdict(list)
        for case, values in enumerate(series):
            by_length[len(values)].append(case)
        rows = self._batch_rows(_HELD_BY_STEP)
        for length, cases in by_length.items():
            size = max(1, rows // length)
            for first in range(0, len(cases), size):
                batch = cases[first : first + size]
                yield batch, self._steps(np.stack([series[c] for c in batch], 1))

    def causal(
        self, values: np.ndarray, context: int, mask_last: bool, first: int
    ) -> np.ndarray:
        """Encode each step from ``first`` on, seeing only ``context`` steps before."""
        size, parts = self._batch_rows(_HELD_BY_WINDOW), []
        for start in range(first, len(values), size):
            known = max(start - context, 0)
            window = values[known : start + size, None]
            before = 0, 0, context - (start - known), 0
            inputs = torch.nn.functional.pad(self._inputs(window, known), before)
            last = None
            if mask_last:
                last = self._inputs(window[start - known :], start, visible=0)
            z = causal.encode_windows(self.weights, inputs, context, last)
            parts.append(z.cpu().numpy())
        return np.concatenate(parts)

    def _batch_rows(self, held: int) -> int:
        """As many rows as fit in memory. A GPU keeps half of what it has free."""
        memory = _MEMORY
        if self.device.type == "cuda":
            memory = min(memory, torch.cuda.mem_get_info(self.device)[0] // 2)
        widest = max(weight.shape[-1] for weight in self.weights.values())
        return max(1, min(_ROWS[self.device.type], memory // (4 * held * widest)))

    def _steps(self, values: np.ndarray) -> np.ndarray:
        reach, parts = reach_of(self.weights), []
        for start in range(0, len(values), _PIECE):
            known = max(start - reach, 0)
            piece = values[known : start + _PIECE + reach]
            run = Run(*piece.shape[:2])
            z = encode(self.weights, self._inputs(piece, known), [run])
            parts.append(z.unflatten(0, run)[start - known :][:_PIECE].cpu().numpy())
        return np.concatenate(parts)

    def _inputs(self, values: np.ndarray, start: int, visible: int = 1) -> Tensor:
        n_steps, n_series, n_channels = values.shape
        steps = torch.arange(start, start + n_steps, device=self.device)
        times = (steps[:, None] % self.period).float()
        tau = embed_time(self.weights, self.embedding, times)
        tau = tau.repeat_interleave(n_series, 0)
        rows = torch.from_numpy(values.reshape(-1, n_channels)).to(self.device)
        return join_inputs(self.weights, rows, visible, tau)
