"""Fast products on a CPU. One calls a private operator, so we bound torch's version."""

import torch
from torch import Tensor

_LEAST_WORK = 2**21  # multiply-adds that repay oneDNN's compiling for a new shape


def fastest_precision(device: torch.device) -> str:
    """bfloat16 where a CPU multiplies it natively. Elsewhere it would gain nothing."""
    if device.type == "cpu" and torch.backends.mkldnn.is_available():
        has = torch.cpu.get_capabilities()
        if has.get("avx512_bf16") or has.get("amx_bf16"):
            return "bfloat16"
    return "float32"


def add_product(out: Tensor, a: Tensor, b: Tensor) -> None:
    """``out += a @ b``. On AMD processors oneDNN is much faster than torch's BLAS."""
    suits = a.is_cpu and a.dtype == torch.float32 and len(a) * b.numel() >= _LEAST_WORK
    if suits and torch.backends.mkldnn.is_available():
        out += torch.ops.mkldnn._linear_pointwise(a, b.T, None, "none", [], "")
    else:
        out.addmm_(a, b)
