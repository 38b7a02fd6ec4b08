"""Reading DATA, whichever kind it is."""

from dataclasses import replace
from pathlib import Path

from swinecat.data.classes import unify
from swinecat.data.folders import read_folder
from swinecat.data.label_map import relabel
from swinecat.data.samples import Sample
from swinecat.data.table_options import TableOptions
from swinecat.data.tables import read_table
from swinecat.errors import SwinecatError
from swinecat.images.dicom import patient_id
from swinecat.images.find import is_image_name
from swinecat.progress import log
from swinecat.text import count, some


def read_samples(
    data: Path, options: TableOptions | None = None, *, need_labels: bool = True
) -> list[Sample]:
    """Every image of a folder or a table, with each class spelled one way."""
    options = options or TableOptions()
    if data.is_dir():
        if options != TableOptions(label_map=options.label_map):
            raise SwinecatError(f"{data} is a folder, and the options for a table don't apply.")
        samples = read_folder(data, need_labels=need_labels)
    elif is_image_name(data.name) or data.suffix.lower() == ".zip":
        raise SwinecatError(f"DATA is a folder of class folders or a table, and {data} is neither.")
    elif data.is_file():
        samples = read_table(data, options, need_labels=need_labels)
    else:
        raise SwinecatError(f"{data} does not exist. DATA is a folder of class folders or a table.")
    if options.label_map:
        samples = relabel(samples, Path(options.label_map))
    samples = _with_dicom_patients(samples)
    names = unify(label for sample in samples for label in sample.labels)
    if respelled := [f"{old!r} as {new!r}" for old, new in names.items() if old != new]:
        log.info("Reading %s", some(respelled))
    return [
        replace(sample, labels=tuple(dict.fromkeys(names[label] for label in sample.labels)))
        for sample in samples
    ]


def _with_dicom_patients(samples: list[Sample]) -> list[Sample]:
    """Give a patient to DICOM files that have none: a number, so that no output holds the id."""
    ids = [None if sample.patient else patient_id(sample.path) for sample in samples]
    numbers = {found: number for number, found in enumerate(dict.fromkeys(filter(None, ids)), 1)}
    return [
        replace(sample, patient=f"dicom patient {numbers[found]}") if found else sample
        for sample, found in zip(samples, ids, strict=True)
    ]


def labelled(samples: list[Sample], *, single: bool) -> list[Sample]:
    """The samples with a label or, if `single`, with just one. The rest are named."""
    kept = [s for s in samples if len(s.labels) == 1 or (s.labels and not single)]
    if not kept:
        raise SwinecatError(
            f"No image has a {'single ' * single}label. DATA is a folder with a folder of images "
            "for each class, or a table with an image column and a label column."
        )
    for what, paths in (
        ("no label", [sample.path for sample in samples if not sample.labels]),
        ("several labels", [sample.path for sample in samples if single and sample.labels[1:]]),
    ):
        if paths:
            log.warning("Left out %s with %s: %s", count(len(paths), "image"), what, some(paths))
    return kept
