"""Timing a whole process, and its memory."""

import itertools
import os
import platform
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from swinecat.metrics.intervals import wilson_interval
from swinecat.images.find import find_images
from swinecat.common.parallel import cores

SWINECAT = [sys.executable, "-m", "swinecat"]


class Measurement(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def measure(*command, **environment):
    started = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {command[:5]}")
    bytes_each = 1 if sys.platform == "darwin" else 1024
    return Measurement(time.perf_counter() - started, usage.ru_maxrss * bytes_each / 1e6, output)


def hardware():
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    return f"{names[0] if names else platform.processor()}, {cores()} cores"


def show_share(name, flags):
    share = sum(flags) / len(flags)
    low, high = wilson_interval(share, len(flags))
    print(f"{name}: {sum(flags)} of {len(flags)}, {share:.1%} ({low:.1%} to {high:.1%})")


def repeated(folder, count, target):
    """Fill `target` with `count` files from `folder`, going round again if it has fewer."""
    target.mkdir(parents=True)
    paths = itertools.islice(itertools.cycle(map(Path, find_images(str(folder)))), count)
    for number, path in enumerate(paths):
        (target / f"{number:05}{path.suffix}").symlink_to(path.absolute())
    return target
