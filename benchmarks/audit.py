"""The time and memory of `audit` at 2,000 and at 20,000 images, beside pHash.

Usage: python benchmarks/audit.py FOLDER...

Each set is altered copies of photographs from the folders: five of each, or more if they run out.
"""

import json
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from audit_accuracy import phash_pairs
from copies import write_copy
from measure import SWINECAT, hardware, measure

from swinecat.images.find import find_images
from swinecat.common.parallel import ordered_map


def run(sources, images):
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
    print(
        f"{images:,} images: {first.seconds:.0f} s, {first.megabytes:.0f} MB, "
        f"{found / pairs(paths):.1%} of the pairs; again {second.seconds:.1f} s. "
        f"pHash: {hashing:.0f} s, {by_hash / pairs(paths):.1%} of the pairs",
        flush=True,
    )


if __name__ == "__main__":
    print(hardware())
    for size in (2_000, 20_000):
        run([path for folder in sys.argv[1:] for path in find_images(folder)], size)
