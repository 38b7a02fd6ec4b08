"""From full-size files to answers, beside the best that a user could make of timm's Swin-T."""

import sys
import time
from statistics import median

from PIL import Image

import swinecat
from benchmarks.measure import SWINECAT, measure, repeated, show_table
from benchmarks.speed import cpus, peers
from swinecat.common.parallel import ordered_map

FILES, ROUNDS = 300, 3


def papers_model(files, scratch):
    """The paper's whole SwinECAT, as `train` makes it. Its labels change no time."""
    paths = sorted(files.iterdir())[:100]
    rows = [f"{path},{'ABC'[number % 3]}" for number, path in enumerate(paths)]
    (table := scratch / "labels.csv").write_text("\n".join(["image,label", *rows]))
    options = ["--recipe", "quick", "--split", "random"]
    measure(*SWINECAT, "train", table, "--out", scratch / "paper", *options)
    return scratch / "paper"


def whole_processes(jobs, environment):
    """Each job's median seconds, and its memory. A first, short run fills its cache."""
    for job in jobs.values():
        measure(*job[:-1], job[-1].with_name("few"), **environment)
    rounds = [{n: measure(*job, **environment) for n, job in jobs.items()} for _ in range(ROUNDS)]
    assert all(len(r.output.splitlines()) >= FILES for r in rounds[0].values()), "a job fell short"
    seconds = {name: median(one[name].seconds for one in rounds) for name in jobs}
    best = min(seconds[name] for name in peers.RUNTIMES)
    for name, taken in seconds.items():
        yield name, f"{taken:.2f}", f"{best / taken:.2f}x", f"{rounds[0][name].megabytes:.0f}"


def limits(files):
    """What is left if one part of the work took no time."""
    model, paths = swinecat.load(), sorted(files.iterdir())
    pixels = model.framing.pixels(paths[0])

    def decode(path):
        image = Image.open(path)
        image.draft("RGB", (model.framing.short_side,) * 2)
        image.load()

    jobs = {
        "Decoding alone": decode,
        "The starter's network alone": lambda _: model.runtime(pixels),
        "All of the work, once started": lambda path: model.answer((str(path), path)),
    }
    for name, job in jobs.items():
        started = time.perf_counter()
        list(ordered_map(job, paths, model.workers))
        yield name, f"{time.perf_counter() - started:.2f}"


def cold_starts(scratch):
    one = [*SWINECAT, "predict", swinecat.EXAMPLE]
    runs = {
        "One photograph": [measure(*one) for _ in range(5)],
        "The same, with nothing cached": [
            measure(*one, SWINECAT_CACHE=f"{scratch}/{n}") for n in range(3)
        ],
        "`--help`": [measure(*SWINECAT, "--help") for _ in range(5)],
    }
    return [(name, f"{median(run.seconds for run in own):.2f}") for name, own in runs.items()]


def run(folder, scratch):
    files, _ = repeated(folder, FILES, scratch / "files"), repeated(folder, 2, scratch / "few")
    # In a process of its own: a child's peak memory is at least its parent's.
    measure(sys.executable, peers.__file__, "prepare", scratch)
    predict = [*SWINECAT, "predict", "--format", "csv"]
    jobs = {
        "swinecat, the starter": [*predict, files],
        "swinecat, the paper's model": [*predict, "--model", papers_model(files, scratch), files],
    } | {name: [sys.executable, peers.__file__, name, scratch, files] for name in peers.RUNTIMES}
    for cpu, environment in cpus.environments(scratch).items():
        header = [f"{cpu}: {FILES} files", "Seconds", "Speed over the best peer's", "Megabytes"]
        show_table(header, whole_processes(jobs, environment))
    show_table(["A cold start", "Seconds"], cold_starts(scratch))
    show_table([f"The limits, for {FILES} files", "Seconds"], limits(files))
