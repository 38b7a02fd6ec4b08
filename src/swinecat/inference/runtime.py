"""Runs a model's graph on the CPU, with OpenVINO."""

import queue
import sys
import threading

import numpy as np

from swinecat.parallel import cores

# Importing OpenVINO reports to an analytics service unless this module is missing.
sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]

import openvino  # noqa: E402

_FIRST_CALL = threading.Lock()


class Runtime:
    """A compiled graph, with one stream for each core. Any thread may call it.

    Images go through one at a time: on a CPU that is the fastest way, and an answer can't depend
    on which other images came with it.
    """

    def __init__(self, graph: bytes, image_size: int) -> None:
        core = openvino.Core()
        model = core.read_model(graph)
        model.reshape([1, image_size, image_size, 3])
        self.streams = cores()
        options = {
            "PERFORMANCE_HINT": "THROUGHPUT",
            "NUM_STREAMS": str(self.streams),
            # The default is bfloat16 or float16 on some CPUs, which would move the answers.
            "INFERENCE_PRECISION_HINT": "f32",
            "ENABLE_CPU_PINNING": False,
        }
        try:
            compiled = core.compile_model(model, "CPU", options)
        except RuntimeError:
            # Its fast kernel for int8 weights with float inputs needs VNNI, and can be chosen
            # where that is switched off.
            plain = options | {"DYNAMIC_QUANTIZATION_GROUP_SIZE": "0"}
            compiled = core.compile_model(model, "CPU", plain)
        self.classes = compiled.output(0).shape[1]
        self._idle: queue.SimpleQueue[openvino.InferRequest] = queue.SimpleQueue()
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
