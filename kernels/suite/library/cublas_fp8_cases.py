"""cuBLAS's products of fp8 operands, with results in bf16."""

import torch
from measuring import compare_narrow, uniform


def compare(rows: int, columns: int, depth: int) -> None:
    scale = torch.ones(()).cuda()

    def multiply(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
        if not a.is_cuda:
            return a @ b.T
        return torch._scaled_mm(a, b.T, scale, scale, out_dtype=torch.bfloat16)

    operands = (uniform(count, depth).to(torch.float8_e4m3fn) for count in (rows, columns))
    compare_narrow(multiply, *operands)


def cublas_fp8_square() -> None:
    compare(2048, 2048, 2048)


def cublas_fp8_skinny() -> None:
    compare(32, 8192, 4608)


def cublas_fp8_split_k() -> None:
    compare(256, 256, 65536)
