"""Three epochs of the paper's recipe from full-size files, beside timm with a DataLoader.

It runs on a GPU if there is one, and then also times a step against torch.compile. Labels are made
up and weights are random, which changes no time. Imports and the export are left out.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import timm
import torch
from PIL import Image
from torchvision import transforms

from benchmarks.measure import measure, repeated, show_table
from benchmarks.speed import cpus
from swinecat.api.runs import studying
from swinecat.common.parallel import cores
from swinecat.data.samples import Dataset, Sample
from swinecat.training.device import Device
from swinecat.training.fitting.loop import FineTuner
from swinecat.training.initial_model import InitialModel
from swinecat.training.inputs.preparing import Protocol
from swinecat.training.settings import Settings
from swinecat.training.state.checkpoint import Checkpoint

FILES, VALIDATED = 108, 12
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


def with_swinecat(paths, scratch, job):
    parts = ["val"] * VALIDATED + ["train"] * (len(paths) - VALIDATED)
    samples = [Sample(p, ("ABCDEFGHI"[n % 9],), part=parts[n]) for n, p in enumerate(paths)]
    initial = InitialModel.of(Settings("paper", pretrained=False))
    plan, checkpoint = replace(initial.recipe.fine_tuning, epochs=3), Checkpoint(scratch, {})
    with studying(Dataset(samples), initial, Protocol(), scratch / "decoded") as study:
        data = study.splits[""]
        job(FineTuner(initial.model(data).to(DEVICE), data, plan, 0, Device(), checkpoint))
    checkpoint.path.unlink(missing_ok=True)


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
    ours.device.hold(ours.data.store)
    theirs = seconds(lambda: step(network, optimiser, *batch, True), 30)
    own = seconds(lambda: ours._learn(np.arange(32), 0), 30)
    print(f"A step of 32: {own * 1000:.1f} ms; compiled timm takes {theirs / own:.2f}x that")


def main(who, scratch):
    """One contender's seconds. Each has a process, since swinecat changes how memory is claimed."""
    paths = sorted(map(str, (scratch / "files").iterdir()))
    if who == "timm":
        mixed = DEVICE == "cuda" or torch.cpu._is_avx512_bf16_supported()
        print(seconds(lambda: with_timm(paths, VALIDATED, mixed)))
    elif who == "swinecat":
        print(seconds(lambda: with_swinecat(paths, scratch, FineTuner.run)))
    else:
        with_swinecat(paths, scratch, against_compile)


def run(folder, scratch):
    repeated(folder, FILES, scratch / "files")
    command = [sys.executable, "-m", __name__]

    def row(name, environment):
        environment = environment | {"SWINECAT_CACHE": str(scratch / name)}
        ours, theirs = (
            float(measure(*command, who, scratch, **environment).output)
            for who in ("swinecat", "timm")
        )
        return name, f"{ours:.1f} s", f"{theirs:.1f} s", f"{theirs / ours:.2f}x"

    machines = {"GPU": {}} if DEVICE == "cuda" else cpus.environments(scratch)
    header = [f"Three epochs on {FILES} files", "swinecat", "timm, in the same precision", "Ratio"]
    show_table(header, (row(*machine) for machine in machines.items()))
    if DEVICE == "cuda":
        print(measure(*command, "step", scratch).output)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
