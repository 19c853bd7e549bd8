"""What the library cases share. Inputs are made on the CPU, so that they launch no kernel."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch

# A result of 16 bits is rounded by up to 0.4%.
NARROW_TOLERANCE = 1e-2


def run_case(name: str, case: Callable[[], None]) -> None:
    """Seeds the inputs, and tells a profiler which case the next kernel belongs to."""
    torch.manual_seed(1)
    torch.cuda.init()
    with torch.cuda.nvtx.range(f"case/{name}"):
        case()
    # PyTorch would otherwise hand a repeat of this case the old result as its output buffer.
    torch.cuda.empty_cache()


@contextmanager
def measured() -> Iterator[None]:
    """Puts the body, which launches one kernel, between cudaProfilerStart and cudaProfilerStop."""
    torch.cuda.synchronize()
    torch.cuda.profiler.start()
    try:
        yield
        torch.cuda.synchronize()
    finally:
        torch.cuda.profiler.stop()


def uniform(*shape: int) -> torch.Tensor:
    """Random values between -1 and 1, on the CPU."""
    return torch.empty(shape).uniform_(-1, 1)


def unwritten(*shape: int, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    """An output on the GPU, full of NaN so that an element left unwritten is noticed."""
    return torch.full(shape, torch.nan, dtype=dtype).cuda()


def expect_close(gpu: torch.Tensor, cpu: torch.Tensor, tolerance: float = 1e-4) -> None:
    """The tolerance is relative to the largest element. NaN never passes."""
    if gpu.shape != cpu.shape:
        raise AssertionError(f"the GPU gave the shape {gpu.shape}, the CPU {cpu.shape}")
    error = float((gpu.cpu() - cpu).abs().max() / cpu.abs().max())
    if not error <= tolerance:
        raise AssertionError(f"the GPU and the CPU differ by {error:.2g} of the largest element")


def compare_devices(operation: Callable[..., torch.Tensor], *inputs: torch.Tensor) -> None:
    """Measures an operation on the GPU, and checks it against the same on the CPU."""
    on_gpu = [tensor.cuda() for tensor in inputs]
    with measured():
        result = operation(*on_gpu)
    expect_close(result, operation(*inputs))


def compare_narrow(operation: Callable[..., torch.Tensor], *inputs: torch.Tensor) -> None:
    """The same for inputs of 8 or 16 bits, which the CPU takes in single precision."""
    on_gpu = [tensor.cuda() for tensor in inputs]
    operation(*on_gpu).fill_(torch.nan)  # The library makes its plan and its workspace.
    with measured():
        result = operation(*on_gpu)
    expect_close(result, operation(*(tensor.float() for tensor in inputs)), NARROW_TOLERANCE)
