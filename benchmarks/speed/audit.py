"""The time and memory of `audit` at 2,000 and at 20,000 images, beside pHash.

Each set is altered copies of photographs from a folder: five of each, or more if they run out.
"""

import json
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.copies import write_copy
from benchmarks.measure import SWINECAT, measure, show_table
from benchmarks.studies.repeats import phash_pairs
from swinecat.common.parallel import ordered_map
from swinecat.images.find import find_images


def row(sources, images):
    originals = sources[: images // 5]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "images")

        def write(number):
            copy, original = divmod(number, len(originals))
            return write_copy(originals[original], folder / f"{original}-{copy}.jpg", number)

        paths = list(ordered_map(write, range(images)))
        command = [*SWINECAT, "audit", folder, "--format", "json"]
        first, second = (measure(*command, SWINECAT_CACHE=scratch) for _ in range(2))
        started = time.perf_counter()
        hashed = list(phash_pairs(paths))
        hashing = time.perf_counter() - started

    def pairs(names):
        return sum(
            n * (n - 1) // 2 for n in Counter(Path(p).name.split("-")[0] for p in names).values()
        )

    found = sum(pairs(group["images"]) for group in json.loads(first.output)["groups"])
    by_hash = sum(pairs([paths[a], paths[b]]) for a, b in hashed)
    ours = f"{first.seconds:.0f} s", f"{first.megabytes:.0f} MB", f"{found / pairs(paths):.1%}"
    theirs = f"{hashing:.0f} s", f"{by_hash / pairs(paths):.1%}"
    return f"{images:,}", *ours, f"{second.seconds:.1f} s", *theirs


def run(folder, _scratch):
    header = ["Images", "First run", "Peak memory", "Pairs found", "Second run"]
    rows = (row(list(find_images(folder)), size) for size in (2_000, 20_000))
    show_table([*header, "pHash", "Pairs that pHash found"], rows)
