"""Each way in, for each format, at 1, 100 and 1,000 full-size files, and JPEG at 10,000."""

import http.client
import itertools
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pydicom
from PIL import Image

from benchmarks.measure import SWINECAT, measure, repeated, show_table
from benchmarks.speed.serve import post, server, upload
from swinecat.images.find import find_images

SIZES = (1, 100, 1_000, 10_000)
IN_PYTHON = "import sys, swinecat; print(len(swinecat.load().predict(sys.argv[1])))"


def as_dicom(path, target):
    data = pydicom.Dataset()
    data.SOPClassUID = pydicom.uid.OphthalmicPhotography8BitImageStorage
    data.set_pixel_data(np.asarray(Image.open(path)), "RGB", 8)
    data.save_as(target, enforce_file_format=True)


WRITERS = {
    "JPEG": lambda path, target: target.symlink_to(Path(path).absolute()),
    "PNG": lambda path, target: Image.open(path).save(target),
    "DICOM": as_dicom,
}


def over_http(port, folder):
    """To a server that is already up, from four clients."""

    def send(path):
        return post(http.client.HTTPConnection("127.0.0.1", port), upload(path))[0]["status"]

    started = time.perf_counter()
    with ThreadPoolExecutor(4) as pool:
        assert "error" not in set(pool.map(send, folder.iterdir()))
    return time.perf_counter() - started


def rows(source, scratch, port):
    outs = (scratch / f"out{number}" for number in itertools.count())
    ways = {
        "`predict`": lambda files: measure(*SWINECAT, "predict", files).seconds,
        "`model.predict`": lambda files: measure(sys.executable, "-c", IN_PYTHON, files).seconds,
        "HTTP": partial(over_http, port),
        "`screen`": lambda files: measure(*SWINECAT, "screen", files, "--out", next(outs)).seconds,
    }
    for format, write in WRITERS.items():
        (own := scratch / format).mkdir()
        for number, path in enumerate(list(find_images(source))[:60:10]):
            write(path, own / f"{number}.{format.replace('DICOM', 'dcm').lower()}")
        sizes = SIZES if format == "JPEG" else SIZES[:-1]
        sets = [repeated(own, size, scratch / f"{format}{size}") for size in sizes]
        for name, seconds in ways.items():
            times = [f"{seconds(files):.2f}" for files in sets]
            yield f"{format}, {name}", *times, *[""] * (len(SIZES) - len(times))


def run(source, scratch):
    with server() as (_, port):
        show_table(["Seconds for", *(f"{n:,}" for n in SIZES)], rows(source, scratch, port))
