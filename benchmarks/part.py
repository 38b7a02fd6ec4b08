"""A part of a table for the ablation on a CPU: few images to train on, and many to test on.

Usage: python benchmarks/part.py TABLE OUT.csv

Of 20 stratified piles that keep patients and eyes whole, 3 train, 1 validates and 6 test.
"""

import sys
from pathlib import Path

from swinecat.data.readers.dataset import read_samples
from swinecat.common.groups import linked
from swinecat.data.splits import folds, write_split
from swinecat.repeats.search import find_repeats

samples = read_samples(Path(sys.argv[1]))
found = find_repeats([sample.path for sample in samples])
groups = linked([sample.patient for sample in samples], found.eyes())
labels, checksums = [s.labels[0] for s in samples], [file.checksum for file in found.files]
sides = ["train"] * 3 + ["val"] + ["test"] * 6
chosen = [
    (sample, side)
    for side, parts in zip(sides, folds(labels, groups, checksums, 0, 20), strict=False)
    for sample, part in zip(samples, parts, strict=True)
    if part == "test"
]
write_split(*zip(*chosen, strict=True), Path(sys.argv[2]))
