"""The commands that need no PyTorch, on one full-size file and on many, in each format.

Usage: python benchmarks/wide.py FOLDER [FILES]
"""

import sys
import tempfile
from pathlib import Path

from measure import SWINECAT, hardware, measure, repeated
from PIL import Image

from swinecat.images.find import find_images


def main(source, files=100):
    print(f"{hardware()}; seconds for 1 file, and for {files}")
    with tempfile.TemporaryDirectory() as name:
        for suffix in ("jpg", "png", "tif"):
            scratch = Path(name, suffix)
            (scratch / "source").mkdir(parents=True)
            for number, path in enumerate(list(find_images(source))[:60:10]):
                if suffix == "jpg":
                    (scratch / f"source/{number}.jpg").symlink_to(Path(path).absolute())
                else:
                    Image.open(path).save(scratch / f"source/{number}.{suffix}")
            sets = [
                repeated(scratch / "source", n, scratch / str(n) / "Myopia").parent
                for n in (1, files)
            ]
            for command in (["predict"], ["explain", "--out", scratch / "maps"], ["evaluate"]):
                times = [measure(*SWINECAT, *command, data).seconds for data in sets]
                print(
                    f"{suffix} {command[0]:10}", *(f"{taken:6.2f}" for taken in times), flush=True
                )


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
