"""Whether ten times the input costs about ten times the time."""

import logging
import time
from contextlib import closing

import numpy as np
from PIL import Image

import swinecat
from benchmarks.measure import SWINECAT, measure, show_table
from swinecat.data.readers.dataset import read_data
from swinecat.screening import store


def seconds(job):
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def repeated_names(folder, times):
    """Paths from another machine, to files that all have one of two names."""
    names = [f"{n // 2}/{('left', 'right')[n % 2]}.jpg" for n in range(2_000 * times)]
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    rows = [f"D:/export/{name},Healthy" for name in names]
    (folder / "labels.csv").write_text("\n".join(["image,label", *rows]))
    return f"{seconds(lambda: read_data(folder / 'labels.csv')):.2f} s"


def large_files(folder, times):
    side = int((7_900_000 * times) ** 0.5)
    grey = np.asarray(Image.open(swinecat.EXAMPLE).convert("L").resize((side, side)))
    Image.fromarray(grey.astype(np.uint16) << 8).save(folder / "0.png", compress_level=1)
    for number in range(1, 6):
        (folder / f"{number}.png").symlink_to(folder / "0.png")
    done = measure(*SWINECAT, "predict", folder)
    return f"{done.seconds:.1f} s, {done.megabytes:.0f} MB"


def worklist(folder, times):
    (folder / store.DATABASE).touch()
    store.create(folder / store.DATABASE, 0.1)
    columns = "person, patient, issuer, visit, sampled, result, outcome, priority"
    with store.Store(folder).writing() as db, closing(db.cursor()) as cursor:
        cursor.executemany(
            f"INSERT INTO visits ({columns}) VALUES (?1, ?1, '', '', 0, 1, 'refer', 1)",
            [(number,) for number in range(5_000 * times)],
        )
    return f"{min(seconds(swinecat.Screening(folder).worklist) for _ in range(5)) * 1000:.1f} ms"


JOBS = {
    "Finding 2,000 images whose names repeat": repeated_names,
    "`predict` on six 16-bit PNGs of 7.9 million pixels": large_files,
    "The worklist of 5,000 visits": worklist,
}


def run(_folder, scratch):
    def cell(job, times):
        (folder := scratch / f"{job.__name__}{times}").mkdir()
        return job(folder, times)

    logging.getLogger("swinecat").setLevel(logging.WARNING)
    rows = ((name, cell(job, 1), cell(job, 10)) for name, job in JOBS.items())
    show_table(["Job", "At that size", "At ten times the size"], rows)
