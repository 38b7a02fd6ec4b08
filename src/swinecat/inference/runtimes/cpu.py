"""Runs a model's graph on the CPU, with OpenVINO."""

import queue
import threading
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from swinecat.common.parallel import cores
from swinecat.inference.runtimes.compiling import Job, compile_graph
from swinecat.inference.runtimes.protocol import Outputs

# OpenVINO's bindings set themselves up on a process's first call, and deadlock if two threads make
# it together.
_FIRST_CALL = threading.Lock()


class CpuRuntime:
    """A compiled graph, with one stream for each core.

    Images go through one at a time: on a CPU that is the fastest way, and an answer can't depend
    on which other images came with it.
    """

    def __init__(self, job: Job, *, softmax: bool = True) -> None:
        """`softmax` is for graphs of formats 1 and 2, which give only probabilities."""
        self.streams, self._softmax = cores(), softmax
        compiled = compile_graph(job, self.streams)
        wanted = {"logits", "probabilities", "features", "maps"}
        self._names = [min(wanted & output.names) for output in compiled.outputs]
        self._idle: queue.SimpleQueue[Any] = queue.SimpleQueue()
        for _ in range(self.streams):
            self._idle.put(compiled.create_infer_request())
        widths = dict(zip(self._names, (out.shape[-1] for out in compiled.outputs), strict=True))
        self.logit_count = widths.get("logits") or widths["probabilities"]
        self.feature_count = widths.get("features", 0)
        self._gate: AbstractContextManager[object] = _FIRST_CALL

    def __call__(self, pixels: np.ndarray) -> Outputs:
        request = self._idle.get()
        try:
            with self._gate:
                arrays = request.infer([pixels[None]]).to_tuple()
            self._gate = nullcontext()
        finally:
            self._idle.put(request)
        found = {name: array[0] for name, array in zip(self._names, arrays, strict=True)}
        logits = found["logits"] if "logits" in found else self._logits(found["probabilities"])
        features = found.get("features", np.zeros(0, np.float32))
        if features.ndim > 1:
            features = features.reshape(-1, features.shape[-1]).mean(axis=0)
        return Outputs(logits, features, found.get("maps"))

    def _logits(self, probabilities: np.ndarray) -> np.ndarray:
        chances = probabilities.astype(float)
        if self._softmax:
            return np.log(chances.clip(1e-38))
        chances = chances.clip(1e-7, 1 - 1e-7)
        return np.log(chances / (1 - chances))
