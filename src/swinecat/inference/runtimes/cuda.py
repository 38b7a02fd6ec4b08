"""Runs a network in PyTorch, in batches, for `--device cuda`."""

import queue
import threading
from concurrent.futures import Future

import numpy as np
import torch

from swinecat.common.errors import SwinecatError
from swinecat.inference.runtimes.protocol import Outputs

_BATCH = 64


class BatchingRuntime:
    """Images that arrive while the device is busy go through together.

    It runs in float32: bfloat16 would let an answer depend on the size of its batch.
    """

    def __init__(self, network: torch.nn.Module, device: str) -> None:
        """`network` gives the logits, the features and perhaps the maps of a batch of pixels."""
        self.streams = _BATCH
        self._network, self._device = network.to(device).eval(), device
        self._busy = threading.Lock()
        self._waiting: queue.SimpleQueue[tuple[np.ndarray, Future[Outputs]]] = queue.SimpleQueue()

    def __call__(self, pixels: np.ndarray) -> Outputs:
        own: Future[Outputs] = Future()
        self._waiting.put((pixels, own))
        with self._busy:
            while not own.done():  # whoever gets the device runs the others' images too
                self._run_batch()
        return own.result()

    def _run_batch(self) -> None:
        jobs = [self._waiting.get() for _ in range(min(_BATCH, self._waiting.qsize()))]
        try:
            batch = torch.from_numpy(np.stack([pixels for pixels, _ in jobs])).to(self._device)
            with torch.no_grad():
                logits, features, *maps = (o.cpu().numpy() for o in self._network(batch))
        except RuntimeError as error:
            for _, future in jobs:
                future.set_exception(SwinecatError(f"The GPU failed ({error}). Try --device cpu."))
            return
        for row, (_, future) in enumerate(jobs):
            future.set_result(Outputs(logits[row], features[row], maps[0][row] if maps else None))
