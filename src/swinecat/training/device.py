"""Where training runs, and at what precision."""

import ctypes
import os
import platform
from contextlib import AbstractContextManager, nullcontext

import numpy as np
import torch
from torch import Tensor

from swinecat.data.store import PixelStore


class Device:
    """A CUDA GPU, else Apple's MPS, else the CPU; with bfloat16 where the hardware has it."""

    def __init__(self) -> None:
        if torch.cuda.is_available():
            self.name = "cuda"
            self.bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
            # So that a resumed run matches an unbroken one.
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            torch.use_deterministic_algorithms(True, warn_only=True)
        elif torch.backends.mps.is_available():
            self.name, self.bfloat16 = "mps", False
        else:
            self.name, self.bfloat16 = "cpu", torch.cpu._is_avx512_bf16_supported()
            _keep_freed_memory()
        # A CPU is no faster with more images at once, and they cost memory.
        self.images_at_once = 8 if self.name == "cpu" else 64

    def __str__(self) -> str:
        return f"{self.name} ({'bfloat16' if self.bfloat16 else 'float32'})"

    def autocast(self) -> AbstractContextManager[object]:
        return torch.autocast(self.name, torch.bfloat16) if self.bfloat16 else nullcontext()

    def pixels(self, store: PixelStore, indices: np.ndarray) -> Tensor:
        return torch.from_numpy(store.batch(indices)).to(self.name)


def _keep_freed_memory() -> None:
    """glibc hands large blocks back at once, and faulting them in again takes a fifth of a step."""
    if platform.libc_ver()[0] == "glibc":
        for threshold in (-1, -3):  # M_TRIM_THRESHOLD and M_MMAP_THRESHOLD
            ctypes.CDLL(None).mallopt(threshold, 2**30)


def batches(indices: np.ndarray, size: int) -> list[np.ndarray]:
    return [indices[start : start + size] for start in range(0, len(indices), size)]
