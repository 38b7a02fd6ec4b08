"""A model's int8 graph against its float weights.

Usage: python benchmarks/int8.py MODEL DATA...

MODEL must hold model.safetensors. Accuracy is given where DATA has the model's classes.
"""

import sys
from pathlib import Path

import numpy as np

import swinecat
from swinecat.labels.names import match
from swinecat.data.readers.dataset import read_samples
from swinecat.images.decode import checksum, read_file
from swinecat.folder.manifest import WEIGHTS
from swinecat.inference.runtimes.cpu import Runtime
from swinecat.common.parallel import ordered_map
from swinecat.graphs.onnx_graph import to_onnx
from swinecat.graphs.weights import load_classifier


def main(folder, *sets):
    assert (folder / WEIGHTS).exists(), "the float weights are needed"
    model = swinecat.load(folder)
    graph = to_onnx(load_classifier(folder, model.manifest), model.image_size)
    exact, seen = Runtime(graph.SerializeToString(), model.image_size), model.manifest.seen

    def both(sample):
        content = read_file(sample.path)
        pixels = model.framing.pixels(content)
        return model.runtime(pixels).argmax(), exact(pixels).argmax(), checksum(content) in seen

    for data in sets:
        samples = read_samples(data, need_labels=False)
        small, full, met = np.array(list(ordered_map(both, samples))).T
        labels = [sample.labels[0] if sample.labels else "" for sample in samples]
        known = match(labels, model.classes)
        truth = np.array([known.get(label, -1) for label in labels])
        for name, chosen in (("all", met >= 0), ("unseen", met == 0))[: 1 + met.any()]:
            line = f"{data.name}, {name}: {(small == full)[chosen].sum()} of {chosen.sum()} agree"
            if (scored := chosen & (truth >= 0)).any():
                int8, float32 = ((answers == truth)[scored].mean() for answers in (small, full))
                line += f"; accuracy {int8:.4f} in int8, {float32:.4f} in float"
            print(line, flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
