"""From files to answers, as whole processes, beside the usual timm script.

Usage: python benchmarks/predict.py FOLDER [MANY]

With MANY, it also predicts that many small files, to show that memory does not grow.
"""

import json
import sys
import tempfile
from pathlib import Path
from statistics import median

from measure import SWINECAT, hardware, measure
from PIL import Image

import swinecat

IN_PYTHON = "import sys, swinecat; swinecat.load().predict(sys.argv[1])"


def main(folder, many=0):
    jobs = {
        "timm script": [sys.executable, Path(__file__).with_name("timm_script.py"), folder],
        "swinecat predict": [*SWINECAT, "predict", folder, "--format", "json"],
        "model.predict": [sys.executable, "-c", IN_PYTHON, folder],
        "one photograph": [*SWINECAT, "predict", swinecat.EXAMPLE],
        "--help": [*SWINECAT, "--help"],
    }
    rounds = [{name: measure(*command) for name, command in jobs.items()} for _ in range(3)]
    files = len(json.loads(rounds[0]["swinecat predict"].output))
    assert files == len(rounds[0]["timm script"].output.splitlines()), "both must do the same job"
    print(f"{files} files; {hardware()}; the median of 3 runs")
    seconds = {name: median(one[name].seconds for one in rounds) for name in jobs}
    for name in jobs:
        print(
            f"{name:17}{seconds[name]:6.2f} s{max(one[name].megabytes for one in rounds):6.0f} MB"
        )
    print(f"{seconds['timm script'] / seconds['swinecat predict']:.1f}x as fast as the timm script")

    for count in (100, int(many)) if many else ():
        with tempfile.TemporaryDirectory() as scratch:
            first = Path(scratch, "0.jpg")
            Image.open(swinecat.EXAMPLE).resize((256, 256)).save(first)
            for index in range(1, count):
                Path(scratch, f"{index}.jpg").symlink_to(first)
            run = measure(*SWINECAT, "predict", scratch, "--output", Path(scratch, "out.csv"))
        print(f"{count:,} small files: {run.seconds:.1f} s, {run.megabytes:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
