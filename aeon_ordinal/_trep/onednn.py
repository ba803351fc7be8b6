"""The one use of a private part of torch. It is why pyproject.toml bounds torch."""

import torch
from torch import Tensor

_LEAST_WORK = 2**21  # multiply-adds that repay oneDNN's compiling for a new shape


def add_product(out: Tensor, a: Tensor, b: Tensor) -> None:
    """``out += a @ b``. On AMD processors oneDNN is much faster than torch's BLAS."""
    suits = a.is_cpu and a.dtype == torch.float32 and len(a) * b.numel() >= _LEAST_WORK
    if suits and torch.backends.mkldnn.is_available():
        out += torch.ops.mkldnn._linear_pointwise(a, b.T, None, "none", [], "")
    else:
        out.addmm_(a, b)
