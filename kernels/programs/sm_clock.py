"""The SMs' mean clock while some work runs. Under load it dips sooner than nvidia-smi can tell."""

from collections.abc import Callable
from typing import TypeVar

import torch
import triton
import triton.language as tl
from triton.language.extra.cuda import globaltimer, smid

Result = TypeVar("Result")


@triton.jit
def stamp(out: tl.tensor) -> None:
    """Each SM has its own count of cycles, so only the first reports."""
    cycles = tl.inline_asm_elementwise(
        "mov.u64 $0, %clock64;", "=l", [], dtype=tl.int64, is_pure=False, pack=1
    )
    nanoseconds = globaltimer()
    if smid() == 0:
        tl.store(out, cycles)
        tl.store(out + 1, nanoseconds)


class SmClock:
    def __init__(self) -> None:
        self.stamps = torch.zeros(2, 2, dtype=torch.int64, device="cuda")
        self.stamp = stamp[(2 * torch.cuda.get_device_properties(0).multi_processor_count,)]

    def around(self, work: Callable[[], Result]) -> Result:
        self.stamp(self.stamps[0])
        result = work()
        self.stamp(self.stamps[1])
        return result

    def megahertz(self) -> float:
        cycles, nanoseconds = (self.stamps[1] - self.stamps[0]).tolist()
        return float(1e3 * cycles / nanoseconds)
