"""The model alone, on OpenVINO and on ONNX Runtime, each with a stream for each core.

Usage: python benchmarks/runtimes.py
"""

import os
import tempfile
import time
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime
from measure import hardware
from onnxruntime.quantization import quantize_dynamic

import swinecat
from swinecat.inference.runtime import Runtime
from swinecat.parallel import ordered_map
from swinecat.training.graph import to_onnx
from swinecat.training.weights import load_classifier


def on_onnxruntime(path):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    return lambda pixels: session.run(None, {"pixels": pixels[None]})


model = swinecat.load()
images = [model.framing.pixels(swinecat.EXAMPLE)] * 200
graph = to_onnx(load_classifier(model.folder, model.manifest), model.image_size).SerializeToString()
with tempfile.TemporaryDirectory() as scratch:
    full, small = Path(scratch, "float.onnx"), Path(scratch, "int8.onnx")
    full.write_bytes(graph)
    quantize_dynamic(full, small, op_types_to_quantize=["MatMul"], per_channel=True)
    runtimes = {
        "OpenVINO, our int8": model.runtime,
        "OpenVINO, float": Runtime(graph, model.image_size),
        "ONNX Runtime, its dynamic int8": on_onnxruntime(small),
        "ONNX Runtime, float": on_onnxruntime(full),
    }
print(hardware())
for name, runtime in runtimes.items():
    list(ordered_map(runtime, images[:10]))
    started = time.perf_counter()
    list(ordered_map(runtime, images))
    print(f"{name:31}{(time.perf_counter() - started) / len(images) * 1000:5.1f} ms an image")
