"""timm's Swin-T on ONNX Runtime and on OpenVINO, set up for throughput as their docs advise.

As a script, it classifies a folder: python peers.py RUNTIME GRAPHS FOLDER
"""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["NNCF_CI"] = "1"  # or it reports usage
sys.modules.setdefault("openvino_telemetry", None)

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
MEAN, STD = np.float32([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]]) * 255


def prepare(graphs):
    """What a user does once, and is not timed: export and quantise."""
    import timm
    import torch
    from onnxruntime.quantization import quant_pre_process, quantize_dynamic

    network = timm.create_model("swin_tiny_patch4_window7_224", num_classes=9).eval()
    example = (torch.zeros(1, 3, 224, 224),)
    torch.onnx.export(
        network,
        example,
        graphs / "float.onnx",
        opset_version=20,
        external_data=False,
        verbose=False,
    )
    quant_pre_process(graphs / "float.onnx", graphs / "fused.onnx", skip_symbolic_shape=True)
    quantize_dynamic(graphs / "fused.onnx", graphs / "int8.onnx", ["MatMul"], per_channel=True)
    _quantize_with_nncf(graphs, sorted((graphs / "files").iterdir())[:32])


def _quantize_with_nncf(graphs, paths):
    import nncf
    import openvino

    model = openvino.Core().read_model(graphs / "float.onnx")
    images = nncf.Dataset([read(path) for path in paths])
    small = nncf.quantize(
        model, images, subset_size=len(paths), model_type=nncf.ModelType.TRANSFORMER
    )
    openvino.save_model(small, graphs / "nncf.xml")


def on_onnxruntime(graphs):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graphs / "int8.onnx", options)
    return lambda image: session.run(None, {session.get_inputs()[0].name: image})[0]


def on_openvino(graphs, file):
    """It chooses bfloat16 itself where the CPU has it."""
    import openvino

    options = {
        "PERFORMANCE_HINT": "THROUGHPUT",
        "NUM_STREAMS": str(CORES),
        "CACHE_DIR": str(graphs / f"cache{os.environ.get('HELD_TO', '')}"),
    }
    compiled = openvino.Core().compile_model(graphs / file, "CPU", options)
    compiled([np.zeros((1, 3, 224, 224), np.float32)])
    own = threading.local()

    def run(image):
        if not hasattr(own, "request"):
            own.request = compiled.create_infer_request()
        return own.request.infer([image])[0]

    return run


RUNTIMES = {
    "ONNX Runtime, int8": on_onnxruntime,
    "OpenVINO": partial(on_openvino, file="float.onnx"),
    "OpenVINO with NNCF": partial(on_openvino, file="nncf.xml"),
}


def read(path):
    image = Image.open(path)
    image.draft("RGB", (256, 256))
    side = min(image.size) * 224 / 256
    left, top = (image.width - side) / 2, (image.height - side) / 2
    image = image.convert("RGB").resize(
        (224, 224), Image.BILINEAR, (left, top, left + side, top + side)
    )
    return np.ascontiguousarray(((np.asarray(image) - MEAN) / STD).transpose(2, 0, 1)[None])


if __name__ == "__main__" and sys.argv[1] == "prepare":
    prepare(Path(sys.argv[2]))
elif __name__ == "__main__":
    runtime, paths = RUNTIMES[sys.argv[1]](Path(sys.argv[2])), sorted(Path(sys.argv[3]).iterdir())
    with ThreadPoolExecutor(CORES + 1) as pool:
        for path, logits in zip(paths, pool.map(lambda p: runtime(read(p)), paths), strict=True):
            print(path, logits.argmax())
