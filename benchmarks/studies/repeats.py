"""How many repeats `audit` finds, and how many of its finds are right, beside pHash.

Usage: python -m benchmarks.studies.repeats DATA [SEED]

DATA holds `odir/images/PATIENT_SIDE.jpg`, and `edid/` with `same_eye_pairs.csv`.
"""

import csv
import sys
import tempfile
from itertools import combinations
from pathlib import Path

import imagehash
import numpy as np
from PIL import Image

from benchmarks.copies import write_copy
from swinecat.common.groups import members
from swinecat.common.parallel import ordered_map
from swinecat.repeats.search import find_repeats


def phash_pairs(paths, within=8):
    """The pairs whose 64-bit hashes differ in few bits."""
    hashes = ordered_map(lambda path: int(str(imagehash.phash(Image.open(path))), 16), paths)
    hashes = np.fromiter(hashes, np.uint64)
    for index, own in enumerate(hashes):
        for other in np.flatnonzero(np.bitwise_count(hashes[:index] ^ own) <= within):
            yield int(other), index


def main(data, seed=0):
    odir = sorted((data / "odir/images").iterdir())
    edid = sorted((data / "edid").glob("*/*/*.jpg"))
    with tempfile.TemporaryDirectory() as scratch:
        copies = [write_copy(p, Path(scratch, p.name), [seed, i]) for i, p in enumerate(odir)]
        paths = odir + copies + edid
        eyes = find_repeats([str(path) for path in paths]).eyes()
        found = {
            "swinecat": {pair for group in members(eyes) for pair in combinations(group, 2)},
            "pHash": set(phash_pairs(paths)),
        }
    with (data / "edid/same_eye_pairs.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if int(row["inliers"]) >= 20]
    sure = {tuple(sorted(paths.index(data / "edid" / row[end]) for end in "ab")) for row in rows}
    made = {(index, len(odir) + index) for index in range(len(odir))}
    in_odir = {name: {p for p in pairs if p[1] < 2 * len(odir)} for name, pairs in found.items()}
    for name, pairs in found.items():
        print(
            f"{name}: {len(pairs & sure)} of {len(sure)} sure EDID pairs; "
            f"{len(pairs & made)} of {len(made)} copies; "
            f"{len(pairs & made)} of its {len(in_odir[name])} ODIR pairs have one eye's id"
        )
    others = {" ".join(sorted(paths[i].stem for i in pair)) for pair in in_odir["swinecat"] - made}
    print("Joined under different ids:", *sorted(others), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
