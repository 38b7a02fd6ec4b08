"""Runs a model's graph on the CPU, with OpenVINO."""

import queue
import threading
from typing import Any

import numpy as np

from swinecat.inference.compiling import compile_graph
from swinecat.parallel import cores

_FIRST_CALL = threading.Lock()


class Runtime:
    """A compiled graph, with one stream for each core. Any thread may call it.

    Images go through one at a time: on a CPU that is the fastest way, and an answer can't depend
    on which other images came with it.
    """

    def __init__(
        self, graph: bytes, image_size: int, int8: bool = False, key: str | None = None
    ) -> None:
        self.streams = cores()
        compiled = compile_graph(graph, image_size, self.streams, int8, key)
        self.classes = compiled.output(0).shape[1]
        self._idle: queue.SimpleQueue[Any] = queue.SimpleQueue()
        for _ in range(self.streams):
            self._idle.put(compiled.create_infer_request())
        # OpenVINO's bindings set themselves up on a process's first call, and deadlock if two
        # threads make it together.
        with _FIRST_CALL:
            self(np.zeros((image_size, image_size, 3), np.uint8))

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        """Each class's probability for one image's pixels, before calibration."""
        return self.outputs(pixels)[0]

    def outputs(self, pixels: np.ndarray) -> list[np.ndarray]:
        """The probabilities and, if the graph has them, the maps: rows x columns x classes."""
        request = self._idle.get()
        try:
            return [output[0] for output in request.infer([pixels[None]]).to_tuple()]
        finally:
            self._idle.put(request)
