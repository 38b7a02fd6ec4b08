"""DATA as a table with a row for each photograph."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from swinecat.common.errors import SwinecatError
from swinecat.common.progress import log
from swinecat.data.readers import both_eyes
from swinecat.data.readers.cells import is_blank, label_names, whole_number, yes_or_no
from swinecat.data.readers.columns import Columns, assign, candidates, missing_column
from swinecat.data.readers.header import Table
from swinecat.data.readers.locate import locate
from swinecat.data.readers.options import DataOptions, Labelling
from swinecat.data.readers.people import patient_in_cell
from swinecat.data.samples import Dataset, Patient, Sample, part_named
from swinecat.data.sources.odir import part_keywords
from swinecat.images.find import Omission
from swinecat.images.sides import eye_in_name, eye_named
from swinecat.labels.names import is_known_finding, spelling

_TOTAL = re.compile(r"(grand |sub)?total:?|sum", re.IGNORECASE)
_EYE_LABEL = re.compile(".*(grade|level|label|diagnosis|keywords)")


def read_table(table: Table, path: Path | None, options: DataOptions, labels: Labelling) -> Dataset:
    """`path` is the table's file, if it has one."""
    title = path.name if path else "the DataFrame"
    if paired := both_eyes.has_both_eyes(table.header, options):
        log.info("Each row holds both eyes of one patient.")
        table = Table(both_eyes.one_eye_header(table.header), both_eyes.one_eye_rows(*table))
    elif _labels_each_eye(table.header, options):
        eyes = _eyes(table, options)
        table = Table(both_eyes.one_eye_header(table.header), both_eyes.own_eye_rows(*table, eyes))
    header = table.header
    no_totals = [row for _, row in table.body if not _TOTAL.fullmatch(next(filter(None, row), ""))]
    columns = assign(header, no_totals, options, labels=labels != "ignored")
    labelling = [*columns.findings, *columns.grades, *_index(columns, "label")]
    if not labelling and labels == "needed":
        raise missing_column("label", header)
    if paired and (lone := [header[i] for i in labelling if both_eyes.names_a_side(header[i])]):
        raise SwinecatError(f"{title} has {lone[0]!r}, but none for the other eye. Add it.")
    _say(header, columns)

    samples, passed_over = [], []
    for number, row in table.body:
        where, image = f"Row {number} of {path or title}", row[columns.roles["image"]]
        if is_blank(image) or _TOTAL.fullmatch(image):
            passed_over.append(Omission(f"row {number}", f"no image is named in {title}"))
            continue
        sample = _sample(header, row, columns, where)
        if paired and not sample.patient:  # its key can be no one's id
            sample = replace(sample, patient=Patient(f"{where}\n", f"{title} row {number}", "row"))
        samples.append(sample)
    if not samples:
        raise SwinecatError(f"{path or title} has no rows of images below its header.")
    folder = options.get("images")
    root = Path(folder) if folder else path.parent if path else Path()
    names, parts = [s.path for s in samples], [s.part for s in samples]
    paths = locate(names, parts, root, given=bool(folder) or not path, title=title)
    return Dataset(
        _merge_repeats([replace(s, path=p) for s, p in zip(samples, paths, strict=True)]),
        title,
        tuple(dict.fromkeys(header[i] for i in columns.findings)),
        tuple(header[i] for i in columns.grades),
        next((header[i] for i in _index(columns, "label")), "label"),
        passed_over,
        (path,) if path else (),
    )


def _index(columns: Columns, role: str) -> list[int]:
    return [columns.roles[role]] if role in columns.roles else []


def _labels_each_eye(header: list[str], options: DataOptions) -> bool:
    """Whether the labels of a table with one image in a row are in a pair of columns."""
    chosen = options.get("label_column") and candidates(header, "label", options)
    pairs = both_eyes.paired_columns(header)
    return not chosen and any(
        _EYE_LABEL.fullmatch(spelling(n)) or is_known_finding(n) for n in pairs
    )


def _eyes(table: Table, options: DataOptions) -> list[str | None]:
    sides, images = (candidates(table.header, role, options)[:1] for role in ("eye", "image"))
    return [
        next((eye_named(row[i]) for i in sides), None)
        or next((eye_in_name(row[i]) for i in images), None)
        for _, row in table.body
    ]


def _say(header: list[str], columns: Columns) -> None:
    said = [f"{role} = {header[index]!r}" for role, index in columns.roles.items()]
    for kind, indices in (("findings", columns.findings), ("grades", columns.grades)):
        if indices:
            said.append(f"{kind} = {', '.join(repr(header[index]) for index in indices)}")
    log.info("Columns: %s", "; ".join(said))


def _sample(header: list[str], row: list[str], columns: Columns, where: str) -> Sample:
    cells = {role: row[i] for role, i in columns.roles.items() if not is_blank(row[i])}
    part = part_named(cells.get("split", ""))
    if "split" in cells and part is None:
        raise SwinecatError(
            f"{where} has the split {cells['split']!r}. Use train, val, test or an empty cell, "
            "or rename the column if it is no split."
        )
    labels = [
        name
        for i in _index(columns, "label")
        for name in label_names(part_keywords(header[i], cells.get("label", "")))
    ]
    if len(labels) > 2 and set(labels) == {"0", "1"}:
        raise SwinecatError(f"{where} has a list of 0 and 1 as its label. Give each a column.")
    absent, grades = list[str](), {}
    for index in (i for i in columns.findings if not is_blank(row[i])):
        if (found := yes_or_no(row[index])) is None:
            raise SwinecatError(
                f"{where} has {row[index]!r} under {header[index]!r}. A finding is 1, 0 or empty. "
                "If that column is no finding, name those that are with --findings."
            )
        (labels if found else absent).append(header[index])
    for index in (i for i in columns.grades if not is_blank(row[i])):
        if (level := whole_number(row[index])) is None:
            raise SwinecatError(
                f"{where} has {row[index]!r} under {header[index]!r}. A grade is a whole number "
                "or empty."
            )
        grades[header[index]] = level
    used = {*columns.findings, *columns.grades}
    used |= {i for role in ("image", "label", "patient") for i in _index(columns, role)}
    return Sample(
        cells["image"],
        tuple(dict.fromkeys(labels)),
        tuple(name for name in dict.fromkeys(absent) if name not in labels),
        grades,
        patient_in_cell(cells.get("patient", "")),
        cells.get("patient", ""),
        eye_named(cells.get("eye", "")),
        cells.get("visit"),
        part,
        " ".join(cells["source"].casefold().split()) if "source" in cells else None,
        _weight(cells.get("chance", "1"), where),
        {name: row[i] for i, name in enumerate(header) if name and i not in used},
    )


def _weight(chance: str, where: str) -> float:
    with suppress(ValueError):
        if 1e-6 <= (share := float(chance.replace(",", "."))) <= 1:
            return 1 / share
    raise SwinecatError(
        f"{where} has a chance of selection of {chance!r}. Give one above 0, up to 1."
    )


def _whose(sample: Sample) -> tuple[object, ...]:
    return sample.patient, sample.eye, sample.part


def _merge_repeats(samples: list[Sample]) -> list[Sample]:
    """An image on several rows counts once, with the labels of them all."""
    merged: dict[str, Sample] = {}
    for sample in samples:
        key = os.path.normpath(sample.path)
        first = merged.setdefault(key, sample)
        if first is sample:
            continue
        labels = tuple(dict.fromkeys(first.labels + sample.labels))
        absent = tuple(dict.fromkeys(first.absent + sample.absent))
        grades = first.grades | sample.grades
        agree = grades == sample.grades | first.grades and set(labels).isdisjoint(absent)
        if _whose(first) != _whose(sample) or not agree:
            raise SwinecatError(
                f"{sample.path} is on several rows, which differ in patient, eye, split, a finding "
                "or a grade. Keep one."
            )
        merged[key] = replace(first, labels=labels, absent=absent, grades=grades)
    if repeats := len(samples) - len(merged):
        log.warning("Rows that repeat an earlier row's image are merged with it: %d", repeats)
    return list(merged.values())
