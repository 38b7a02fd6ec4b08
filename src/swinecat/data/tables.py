"""DATA as a table with a row for each photograph."""

import os
import re
import unicodedata
from dataclasses import replace
from pathlib import Path

from swinecat.data.both_eyes import names_a_side, one_eye_header, one_eye_rows, paired_columns
from swinecat.data.classes import spelling
from swinecat.data.columns import assign, candidates, header_score
from swinecat.data.locate import locate
from swinecat.data.samples import Sample, part_named
from swinecat.data.sheets import Rows, readings
from swinecat.data.table_options import WORKBOOKS, TableOptions
from swinecat.errors import SwinecatError
from swinecat.progress import log
from swinecat.text import some

_HEADER_WITHIN = 50  # rows of titles and notes that may stand above the header
_BLANK = re.compile(r"|-|\?|#?n/?a|nan|null|#[a-z/0]+[!?]", re.IGNORECASE)
_TOTAL = re.compile(r"(grand |sub)?total:?|sum", re.IGNORECASE)


def read_table(path: Path, options: TableOptions, *, need_labels: bool = True) -> list[Sample]:
    rows, top = _find_table(path, options)
    header = rows[top]
    body = []
    for number, row in enumerate(rows[top + 1 :], top + 2):
        if any(row[len(header) :]):
            raise SwinecatError(
                f"Row {number} of {path} has more cells than the header. "
                "Put quotes round any cell that holds the separator."
            )
        if any(row) and row != header:
            body.append((number, row + [""] * (len(header) - len(row))))
    if both_eyes := _has_both_eyes(header, options):
        log.info("Each row holds both eyes of one patient.")
        body = one_eye_rows(header, body)
        header = one_eye_header(header)
    required = {"image", "label"} if need_labels else {"image"}
    columns = assign(header, [row for _, row in body], options, required)
    if both_eyes and "label" in columns and names_a_side(lone := header[columns["label"]]):
        raise SwinecatError(f"{path} has {lone!r}, but no such column for the other eye. Add it.")
    log.info("Columns: %s", ", ".join(f"{role} = {header[i]!r}" for role, i in columns.items()))

    used = {index for role, index in columns.items() if role != "split"}
    others = [index for index, name in enumerate(header) if name and index not in used]
    samples, imageless = [], []
    keywords = "label" in columns and spelling(header[columns["label"]]).endswith("keywords")
    for number, row in body:
        cells = {role: row[i] for role, i in columns.items() if not _BLANK.fullmatch(row[i])}
        if both_eyes:
            cells.setdefault("patient", f"row {number}")
        if keywords:  # ODIR parts them with commas, of either width
            cells["label"] = re.sub("[,\N{FULLWIDTH COMMA}]", "|", cells.get("label", ""))
        if "image" in cells and not _TOTAL.fullmatch(cells["image"]):
            named = {header[i]: row[i] for i in others}
            samples.append(_sample(cells, named, f"Row {number} of {path}"))
        else:
            imageless.append(number)
    if imageless:
        log.warning("Rows that name no image are left out: %s", some(imageless))
    if not samples:
        raise SwinecatError(f"{path} has no rows of images below its header.")
    paths = locate([s.path for s in samples], [s.part for s in samples], path, options.image_folder)
    return _merge_repeats([replace(s, path=p) for s, p in zip(samples, paths, strict=True)])


def _has_both_eyes(header: list[str], options: TableOptions) -> bool:
    """Whether the images are in a pair of columns, unless the user has named one of the two."""
    if options.image and candidates(header, "image", options):
        return False
    return bool(candidates(list(paired_columns(header)), "image", options))


def _find_table(path: Path, options: TableOptions) -> tuple[Rows, int]:
    """The reading of the file, and the row in it, that make the best header."""
    found = {}
    for name, rows in readings(path):
        ranks = [(*_rank(row, options), -top) for top, row in enumerate(rows[:_HEADER_WITHIN])]
        if any(map(any, rows)):
            found[name] = (max(ranks), rows)
    if not found:
        raise SwinecatError(f"{path} is empty.")
    if path.suffix.lower() in WORKBOOKS:
        if options.sheet:
            tables = [name for name in found if spelling(name) == spelling(options.sheet)]
        else:
            tables = [name for name, (rank, _) in found.items() if rank[0] > 1]
        if len(tables) > 1 or (options.sheet and not tables):
            choices = some(map(repr, tables or found), 20)
            raise SwinecatError(f"{path} has the sheets {choices}. Choose one with --sheet.")
        found = {name: found[name] for name in tables or found}
    (_, _, top), rows = max(found.values(), key=lambda reading: reading[0])
    return rows, -top


def _rank(row: list[str], options: TableOptions) -> tuple[int, bool]:
    """How much a row is like a header: the roles that it fills, and whether it has columns."""
    row = one_eye_header(row) if _has_both_eyes(row, options) else row
    return header_score(row, options), sum(map(bool, row)) > 1


def _sample(cells: dict[str, str], columns: dict[str, str], where: str) -> Sample:
    part = part_named(cells.get("split", ""))
    if "split" in cells and part is None:
        raise SwinecatError(
            f"{where} has the split {cells['split']!r}. Use train, val, test or an empty cell, "
            "or rename the column if it is no split."
        )
    labels = [" ".join(label.split()) for label in re.split("[|;]", cells.get("label", ""))]
    labels = [_plain_number(label) for label in labels if label]
    patient = _plain_number(cells["patient"]).casefold() if "patient" in cells else None
    return Sample(cells["image"], tuple(dict.fromkeys(labels)), patient, part, columns)


def _plain_number(cell: str) -> str:
    """Programs write the whole number 2 as 2.0 in a column that has gaps."""
    whole = re.fullmatch(r"(-?\d+)([.,]00?)?", cell)
    return unicodedata.normalize("NFKC", whole[1]) if whole else cell


def _merge_repeats(samples: list[Sample]) -> list[Sample]:
    """An image on several rows counts once, with the labels of them all."""
    merged: dict[str, Sample] = {}
    for sample in samples:
        key = os.path.normpath(sample.path)
        first = merged.setdefault(key, sample)
        if first is sample:
            continue
        if (first.patient, first.part) != (sample.patient, sample.part):
            raise SwinecatError(
                f"{sample.path} is on several rows, which differ in patient or split. Keep one."
            )
        merged[key] = replace(first, labels=tuple(dict.fromkeys(first.labels + sample.labels)))
    if repeats := len(samples) - len(merged):
        log.warning("Rows that repeat an earlier row's image are merged with it: %d", repeats)
    return list(merged.values())
