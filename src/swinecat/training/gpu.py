"""Running a model folder's weights in PyTorch, for `--device cuda`."""

import queue
import threading
from concurrent.futures import Future
from pathlib import Path

import numpy as np
import torch

from swinecat.errors import SwinecatError
from swinecat.inference.manifest import Manifest
from swinecat.inference.trust import Trust
from swinecat.models.swinecat import SwinECAT
from swinecat.training.device import Device
from swinecat.training.graph import Outputs
from swinecat.training.weights import load_classifier

_BATCH = 64


def cuda_runtime(folder: Path, manifest: Manifest) -> "BatchingRuntime":
    if not torch.cuda.is_available():
        raise SwinecatError(
            "PyTorch finds no CUDA GPU. Check the driver and PyTorch's build, or use --device cpu."
        )
    return BatchingRuntime(folder, manifest, Device())


class BatchingRuntime:
    """Used as `Runtime` is. Images that arrive while the device is busy go through together."""

    def __init__(self, folder: Path, manifest: Manifest, device: Device) -> None:
        model = load_classifier(folder, manifest)
        uncalibrated = Trust(thresholds=manifest.trust.thresholds)
        self._outputs = Outputs(model, uncalibrated, isinstance(model.network, SwinECAT))
        self._outputs.to(device.name)
        self.classes, self.streams = len(manifest.classes), _BATCH
        self._device, self._busy = device, threading.Lock()
        self._waiting: queue.SimpleQueue[tuple[np.ndarray, Future[list[np.ndarray]]]]
        self._waiting = queue.SimpleQueue()

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        return self.outputs(pixels)[0]

    def outputs(self, pixels: np.ndarray) -> list[np.ndarray]:
        own: Future[list[np.ndarray]] = Future()
        self._waiting.put((pixels, own))
        with self._busy:
            while not own.done():  # whoever gets the device runs the others' images too
                self._run_batch()
        return own.result()

    def _run_batch(self) -> None:
        jobs = [self._waiting.get() for _ in range(min(_BATCH, self._waiting.qsize()))]
        try:
            batch = torch.from_numpy(np.stack([pixels for pixels, _ in jobs]))
            with torch.no_grad(), self._device.autocast():
                outputs = [
                    o.float().cpu().numpy() for o in self._outputs(batch.to(self._device.name))
                ]
        except RuntimeError as error:
            for _, future in jobs:
                future.set_exception(SwinecatError(f"The GPU failed ({error}). Try --device cpu."))
            return
        for row, (_, future) in enumerate(jobs):
            future.set_result([output[row] for output in outputs])
