"""cuDNN's fused attention, in bf16. Shapes are batch, heads, tokens and a head's width."""

import torch
from measuring import compare_narrow, uniform
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention


def compare(queries: tuple[int, ...], keys: tuple[int, ...], causal: bool = False) -> None:
    def attend(*inputs: torch.Tensor) -> torch.Tensor:
        with sdpa_kernel(SDPBackend.CUDNN_ATTENTION if inputs[0].is_cuda else SDPBackend.MATH):
            return scaled_dot_product_attention(*inputs, is_causal=causal)

    # With smaller inputs every key would get about the same weight, whatever the queries were.
    compare_narrow(attend, *((2 * uniform(*shape)).bfloat16() for shape in (queries, keys, keys)))


def cudnn_attention_full() -> None:
    compare((1, 8, 1024, 128), (1, 8, 1024, 128))


def cudnn_attention_causal() -> None:
    compare((1, 12, 1024, 128), (1, 12, 1024, 128), causal=True)


def cudnn_attention_long_keys() -> None:
    compare((2, 8, 256, 64), (2, 8, 2048, 64))
