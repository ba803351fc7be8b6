"""The one use of a private part of torch. It is why pyproject.toml bounds torch."""

import torch
from torch import Tensor


def product(a: Tensor, b: Tensor, bias: Tensor | None = None) -> Tensor:
    """``a @ b + bias``. On AMD processors oneDNN is much faster than torch's BLAS."""
    if a.is_cpu and a.dtype == torch.float32 and torch.backends.mkldnn.is_available():
        return torch.ops.mkldnn._linear_pointwise(a, b.T, bias, "none", [], "")
    return torch.nn.functional.linear(a, b.T, bias)
