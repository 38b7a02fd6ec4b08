"""A model's int8 graph, and NNCF's, against its float weights.

Usage: python -m benchmarks.studies.int8 MODEL FOLDER

MODEL must hold model.safetensors. FOLDER's first photographs calibrate NNCF; the rest are tried.
"""

import itertools
import sys
import time

import numpy as np

import swinecat
from benchmarks.measure import show_table
from benchmarks.speed import peers
from swinecat.common.parallel import ordered_map
from swinecat.graphs.runtime_graph import runtime_graph
from swinecat.images.find import find_images
from swinecat.inference.runtimes.library import openvino

CALIBRATED, TRIED = 128, 300


def trial(graph, pictures, precision):
    """Each picture's logits, and the milliseconds of one core that it took."""
    options = {"INFERENCE_NUM_THREADS": 1} | precision
    request = openvino.Core().compile_model(graph, "CPU", options).create_infer_request()
    request.infer([pictures[0]])
    started = time.process_time()
    logits = np.concatenate([request.infer([pixels])["logits"] for pixels in pictures])
    return logits, (time.process_time() - started) * 1000 / len(pictures)


def main(folder, images):
    import nncf  # after `peers`, which stops it from reporting usage

    model, paths = swinecat.load(folder), list(find_images(images))[: CALIBRATED + TRIED]
    pictures = [p[None] for p in ordered_map(model.framing.pixels, paths, peers.CORES)]

    def read(content):
        graph = openvino.Core().read_model(content)
        graph.reshape(pictures[0].shape)
        return graph

    exact = runtime_graph(model.to_torch(), model.task, model.image_size, "float32").content
    kind = None if "conv" in model.name else nncf.ModelType.TRANSFORMER
    calibration = nncf.Dataset(pictures[:CALIBRATED])
    graphs = {
        "Ours": read((model.folder / "model.onnx").read_bytes()),
        "NNCF": nncf.quantize(
            read(exact),
            calibration,
            subset_size=CALIBRATED,
            model_type=kind,
        ),
    }

    exactly = {"INFERENCE_PRECISION_HINT": "f32"}

    def chances(logits):
        return model.task.probabilities(logits[:, : len(model.task.outputs)]).classes

    logits, taken = trial(read(exact), pictures[CALIBRATED:], exactly)
    rows, expected = [("float32", f"{taken:.1f}", "", "")], chances(logits)
    for (name, graph), precision in itertools.product(graphs.items(), (exactly, {})):
        logits, taken = trial(graph, pictures[CALIBRATED:], precision)
        name += ", the rest in float32" if precision else ", the rest as the CPU likes"
        same = (chances(logits).argmax(axis=1) == expected.argmax(axis=1)).mean()
        gap = np.abs(chances(logits) - expected).max(axis=1).mean()
        rows.append((name, f"{taken:.1f}", f"{same:.1%}", f"{gap:.3f}"))
    show_table(["Graph", "Milliseconds", "Same top answer", "Mean change in probability"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
