"""Three epochs of the paper's recipe from full-size files, beside timm with a DataLoader.

Usage: python benchmarks/training.py FOLDER [FILES]

It runs on a GPU if there is one, and then also times a step and a batch against torch.compile.
Labels are made up and weights are random, which changes no time. Imports, the search for repeated
eyes and the export are left out.
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import timm
import torch
from measure import hardware, repeated
from PIL import Image
from torchvision import transforms

import swinecat
from swinecat.training.inputs.training_set import TrainingSet
from swinecat.training.inputs.pixel_store import PixelStore
from swinecat.images.preprocess import Framing
from swinecat.models.classifier import Classifier
from swinecat.common.parallel import cores
from swinecat.training.state.checkpoint import Checkpoint
from swinecat.training.device import Device
from swinecat.training.fitting.loop import FineTuner
from swinecat.training.recipes import RECIPES

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
SWIN = "swin_tiny_patch4_window7_224"
STEPS = [transforms.Resize(256), transforms.CenterCrop(224), transforms.ToTensor()]
TRANSFORM = transforms.Compose([*STEPS, transforms.Normalize([0.4] * 3, [0.2] * 3)])


class Photographs(list):
    def __getitems__(self, indices):
        return [(TRANSFORM(Image.open(self[index]).convert("RGB")), index % 9) for index in indices]


def step(network, optimiser, images, labels, mixed):
    with torch.autocast(DEVICE, torch.bfloat16, mixed):
        loss = torch.nn.functional.cross_entropy(network(images.to(DEVICE)), labels.to(DEVICE))
    if network.training:
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()


def with_timm(paths, val, mixed):
    network = timm.create_model(SWIN, num_classes=9).to(DEVICE)
    optimiser = torch.optim.Adam(network.parameters(), 1e-5)
    options = {"num_workers": cores(), "persistent_workers": True, "pin_memory": DEVICE == "cuda"}
    loaders = [
        torch.utils.data.DataLoader(Photographs(part), 32, shuffle=True, **options)
        for part in (paths[val:], paths[:val])
    ]
    for _ in range(3):
        for loader, learning in zip(loaders, (True, False), strict=True):
            with torch.set_grad_enabled(learning):
                for images, labels in loader:
                    step(network.train(learning), optimiser, images, labels, mixed)


def tuner(paths, val, scratch):
    store, numbers = PixelStore(paths, Framing("centre"), scratch), np.arange(len(paths))
    present, parts = np.eye(9, dtype=bool)[numbers % 9], np.where(numbers < val, "val", "train")
    data = TrainingSet(store, [], list("ABCDEFGHI"), present, numbers, parts)
    model = Classifier(swinecat.create_model(), [0.4] * 3, [0.2] * 3).to(DEVICE)
    plan = replace(RECIPES["paper"].fine_tuning, epochs=3)
    return FineTuner(model, data, plan, 0, Device(), Checkpoint(scratch, {}))


def seconds(job, times=1):
    wait = torch.cuda.synchronize if DEVICE == "cuda" else lambda: None
    for _ in range(3 * (times > 1)):
        job()
    wait()
    started = time.perf_counter()
    for _ in range(times):
        job()
    wait()
    return (time.perf_counter() - started) / times


def against_compile(ours):
    network = torch.compile(timm.create_model(SWIN, num_classes=9).to(DEVICE))
    optimiser = torch.optim.Adam(network.parameters(), 1e-5, fused=True)
    batch = torch.randn(32, 3, 224, 224, device=DEVICE), torch.zeros(32, dtype=int, device=DEVICE)
    for name, learning, job in (("step", True, ours._learn), ("batch", False, ours._sums)):
        network.train(learning), ours.objective.train(learning)
        with torch.set_grad_enabled(learning):
            theirs = seconds(lambda: step(network, optimiser, *batch, True), 30)
            own = seconds(lambda job=job: job(np.arange(32)), 30)
        print(f"A {name} of 32: {own * 1000:.1f} ms; compiled timm takes {theirs / own:.2f}x that")


def main(folder, files=144):
    with tempfile.TemporaryDirectory() as name:
        scratch, val = Path(name), files // 9
        paths = sorted(map(str, repeated(folder, files, scratch / "in").iterdir()))
        # timm goes first: swinecat changes how the process allocates memory.
        times = {
            "timm, float32": seconds(lambda: with_timm(paths, val, False)),
            "timm, bfloat16": seconds(lambda: with_timm(paths, val, True)),
            "swinecat": seconds(lambda: tuner(paths, val, scratch).run()),
        }
        print(f"{files} files; {hardware()}; {Device()}")
        for who, taken in times.items():
            print(f"{who:16}{taken:7.1f} s{taken / times['swinecat']:6.2f}x")
        if DEVICE == "cuda":
            ours = tuner(paths, val, scratch)
            ours.device.hold(ours.data.store)
            against_compile(ours)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
