"""From full-size files to answers, beside what a user could assemble from timm's Swin-T.

Usage: python benchmarks/predict.py FOLDER [FILES...]

FOLDER's photographs are repeated to make each number of FILES (by default, 228).
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

import peers
from measure import SWINECAT, hardware, measure, repeated

import swinecat
from swinecat.common.parallel import ordered_map

HERE = Path(__file__).parent
IN_PYTHON = "import sys, swinecat; print(*swinecat.load().predict(sys.argv[1]), sep='\\n')"
ROUNDS = 3


def whole_processes(folder, files, graphs, with_timm):
    jobs = {
        "swinecat predict": [*SWINECAT, "predict", folder, "--format", "csv"],
        "model.predict": [sys.executable, "-c", IN_PYTHON, folder],
        **{
            name: [sys.executable, HERE / "peers.py", name, graphs, folder]
            for name in peers.RUNTIMES
        },
    }
    runs = {name: [] for name in jobs}
    for _ in range(ROUNDS):
        for name, command in jobs.items():
            runs[name].append(measure(*command))
    if with_timm:  # once, since it is slow
        runs["timm script"] = [measure(sys.executable, HERE / "timm_script.py", folder)]
    print(f"\n{files:,} files, as whole processes")
    seconds = {name: median(run.seconds for run in own) for name, own in runs.items()}
    for name, (first, *_) in runs.items():
        assert len(first.output.splitlines()) >= files, "each must do the whole job"
        ratio = seconds[name] / seconds["swinecat predict"]
        print(f"{name:20}{seconds[name]:7.2f} s{ratio:6.2f}x{first.megabytes:6.0f} MB")


def models_alone(graphs):
    model, theirs = swinecat.load(), peers.read(swinecat.EXAMPLE)
    jobs = {"the starter": (model.runtime, model.framing.pixels(swinecat.EXAMPLE))}
    jobs |= {name: (load(graphs), theirs) for name, load in peers.RUNTIMES.items()}

    def milliseconds(runtime, image):
        started = time.perf_counter()
        list(ordered_map(runtime, [image] * 100, model.workers))
        return (time.perf_counter() - started) * 10

    rounds = [{name: milliseconds(*job) for name, job in jobs.items()} for _ in range(5)]
    each = {name: median(one[name] for one in rounds) for name in jobs}
    print("\nThe model alone")
    for name, value in each.items():
        print(f"{name:20}{value:7.2f} ms{value / each['the starter']:5.2f}x")


def cold_starts():
    print()
    for name, arguments in (
        ("one photograph", ["predict", swinecat.EXAMPLE]),
        ("--help", ["--help"]),
    ):
        run = partial(measure, *SWINECAT, *arguments)
        print(f"{name:20}{median(run().seconds for _ in range(5)):7.2f} s")
        with tempfile.TemporaryDirectory() as empty:
            first = median(run(SWINECAT_CACHE=f"{empty}/{n}").seconds for n in range(3))
        print(f"{'  with no cache':20}{first:7.2f} s")


def main(folder, *sizes):
    print(f"{hardware()}; medians; each ratio is a time over swinecat's")
    with tempfile.TemporaryDirectory() as scratch:
        graphs = Path(scratch)
        # In a process of its own: a child's peak memory is at least its parent's.
        measure(sys.executable, HERE / "peers.py", "prepare", graphs)
        for number, files in enumerate(map(int, sizes or [228])):
            whole_processes(repeated(folder, files, graphs / str(files)), files, graphs, not number)
        models_alone(graphs)
    cold_starts()


if __name__ == "__main__":
    main(*sys.argv[1:])
