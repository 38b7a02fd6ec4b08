"""Prints the tables of docs/speed.md. Run it in the checkout, on a quiet Linux machine.

Usage: python -m benchmarks.speed FOLDER [PART...]

FOLDER holds full-size JPEG photographs; for `audit`, thousands of distinct eyes at any size.
The parts are predict, paths, serve, training, sizes and audit; by default, all.
"""

import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.measure import hardware

PARTS = ("predict", "paths", "serve", "training", "sizes", "audit")

if len(sys.argv) < 2 or set(sys.argv[2:]) - set(PARTS):
    sys.exit(__doc__)
print(hardware())
for part in sys.argv[2:] or PARTS:
    with tempfile.TemporaryDirectory() as scratch:
        import_module(f"benchmarks.speed.{part}").run(sys.argv[1], Path(scratch))
