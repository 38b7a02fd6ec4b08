"""Where training runs, and at what precision."""

import ctypes
import os
import platform
from contextlib import AbstractContextManager, nullcontext

import numpy as np
import torch
from torch import Tensor

from swinecat.common.errors import SwinecatError
from swinecat.training.inputs.pixel_store import PixelStore


class Device:
    """By default a CUDA GPU, else Apple's MPS, else the CPU; in bfloat16 where it has that."""

    def __init__(self, name: str | None = None) -> None:
        # Processes can't share tensors on MPS.
        alone = int(os.environ.get("WORLD_SIZE", 1)) == 1
        usable = {
            "cuda": torch.cuda.is_available(),
            "mps": alone and torch.backends.mps.is_available(),
            "cpu": True,
        }
        self.name = name or next(kind for kind, there in usable.items() if there)
        if not usable[self.name]:
            raise SwinecatError(
                f"PyTorch can use no {self.name.upper()} GPU here. Check the driver and PyTorch's "
                "build, or use --device cpu."
            )
        if self.name == "cuda":
            self.bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
            # So that a resumed run stays close to an unbroken one. Attention has no such kernel.
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            torch.use_deterministic_algorithms(True, warn_only=True)
        elif self.name == "mps":
            self.bfloat16 = False
        else:
            self.bfloat16 = torch.cpu._is_avx512_bf16_supported()
            _keep_freed_memory()
        # A CPU is no faster with more images at once, and they cost memory.
        self.images_at_once = 8 if self.name == "cpu" else 64
        self._held: dict[PixelStore, Tensor] = {}

    def __str__(self) -> str:
        return f"{self.name} ({'bfloat16' if self.bfloat16 else 'float32'})"

    def autocast(self) -> AbstractContextManager[object]:
        return torch.autocast(self.name, torch.bfloat16) if self.bfloat16 else nullcontext()

    def pixels(self, store: PixelStore, indices: np.ndarray) -> Tensor:
        if store in self._held:
            return self._held[store][torch.from_numpy(indices)]
        return torch.from_numpy(store.batch(indices)).to(self.name)

    def room(self) -> int:
        """The bytes that can be spared for images."""
        return torch.cuda.mem_get_info()[0] // 4 if self.name == "cuda" else 0

    def hold(self, store: PixelStore) -> None:
        """Keep all the images on the device if they fit, so that no step waits for the disk."""
        shape = (len(store.kept), store.framing.size, store.framing.size, 3)
        if np.prod(shape) <= self.room():
            held = torch.empty(shape, dtype=torch.uint8, device=self.name)
            for batch in batches(np.arange(len(held)), 256):
                held[batch[0] : batch[-1] + 1] = self.pixels(store, batch)
            self._held[store] = held


def _keep_freed_memory() -> None:
    """glibc hands large blocks back at once, and faulting them in again takes a fifth of a step."""
    if platform.libc_ver()[0] == "glibc":
        for threshold in (-1, -3):  # M_TRIM_THRESHOLD and M_MMAP_THRESHOLD
            ctypes.CDLL(None).mallopt(threshold, 2**30)


def batches(indices: np.ndarray, size: int) -> list[np.ndarray]:
    return [indices[start : start + size] for start in range(0, len(indices), size)]
