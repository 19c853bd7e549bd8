"""cuDNN's convolutions, in half precision with the channels last. The layers are a ResNet's."""

from functools import partial

import torch
from measuring import compare_narrow, uniform
from torch.nn.functional import conv2d


def compare(images: tuple[int, ...], filters: tuple[int, ...], stride: int = 1) -> None:
    """PyTorch takes cuDNN's first choice and times none, so every run has the same kernel."""
    inputs = (
        uniform(*shape).half().contiguous(memory_format=torch.channels_last)
        for shape in (images, filters)
    )
    compare_narrow(partial(conv2d, stride=stride, padding=filters[-1] // 2), *inputs)


def cudnn_convolution_3x3() -> None:
    compare((20, 128, 28, 28), (128, 128, 3, 3))


def cudnn_convolution_strided() -> None:
    compare((16, 256, 28, 28), (256, 256, 3, 3), stride=2)


def cudnn_convolution_1x1() -> None:
    compare((24, 512, 28, 28), (1024, 512, 1, 1), stride=2)
