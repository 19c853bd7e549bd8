"""cuBLAS in single precision, called through PyTorch.

The products are batched, because cuBLAS splits one small product between two kernels.
"""

import torch
from measuring import compare_devices, uniform


def cublas_sgemm_transposed() -> None:
    compare_devices(lambda a, b: torch.bmm(a, b.mT), uniform(2, 192, 512), uniform(2, 192, 512))


def cublas_sgemm_batched() -> None:
    compare_devices(torch.bmm, uniform(3, 128, 768), uniform(3, 768, 128))


def cublas_sgemv() -> None:
    compare_devices(torch.mv, uniform(4096, 3072), uniform(3072))
