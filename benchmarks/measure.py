"""Timing a whole process, and printing what was measured."""

import itertools
import os
import platform
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from swinecat.common.parallel import cores
from swinecat.images.find import find_images
from swinecat.metrics.intervals import wilson_interval

SWINECAT = [sys.executable, "-m", "swinecat"]


class Measurement(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def measure(*command, **environment):
    started = time.perf_counter()
    options = {"stdout": subprocess.PIPE, "text": True, "env": os.environ | environment}
    with subprocess.Popen(list(map(str, command)), **options) as process:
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


def show_table(header, rows):
    """In Markdown, each row as soon as it is measured."""
    print(f"\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def with_interval(value, interval, digits=2):
    if value is None:
        return "n/a"
    ends = " to ".join(f"{end:.{digits}f}" for end in interval or ())
    return f"{value:.{digits}f}" + f" ({ends})" * bool(ends)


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
