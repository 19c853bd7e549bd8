"""cuBLAS's products in bf16, which use TMA and wgmma on Hopper."""

from collections.abc import Callable

import torch
from measuring import compare_narrow, uniform
from torch.nn.functional import linear


def compare(operation: Callable[..., torch.Tensor], *shapes: tuple[int, ...]) -> None:
    compare_narrow(operation, *(uniform(*shape).bfloat16() for shape in shapes))


def cublas_bf16_square() -> None:
    compare(linear, (1536, 1536), (1536, 1536))


def cublas_bf16_skinny() -> None:
    """Sixteen tokens through a weight matrix, as in decoding."""
    compare(linear, (16, 3072), (6144, 3072))


def cublas_bf16_split_k() -> None:
    """Too few tiles to fill the GPU. A second kernel, which is left out, adds up the parts."""
    compare(linear, (256, 32768), (256, 32768))


def cublas_bf16_tall() -> None:
    """Several tiles for each block, and a second operand that is stored by rows."""
    compare(torch.mm, (24576, 512), (512, 256))


def cublas_bf16_batched() -> None:
    compare(torch.bmm, (48, 384, 256), (48, 256, 384))


def cublas_bf16_ragged() -> None:
    """No size is a multiple of a tile's, and a bias is added."""
    compare(linear, (1000, 2056), (1800, 2056), (1800,))
