"""Tables with a column for each eye, and a row for each patient or each photograph."""

import re

from swinecat.common.errors import SwinecatError
from swinecat.data.readers.cells import is_blank
from swinecat.data.readers.columns import candidates
from swinecat.data.readers.options import DataOptions
from swinecat.labels.names import spelling

NumberedRows = list[tuple[int, list[str]]]

EYES = ("left", "right")

# The side is a word of its own, or leads a name such as LeftImage.
_SIDE = re.compile(r"(?<![a-z])(left|right|(?:os|od)(?![a-z]))(?:[\W_]*eye)?", re.IGNORECASE)
_EYES = {"left": "left", "os": "left", "right": "right", "od": "right"}


def paired_columns(header: list[str]) -> dict[str, dict[str, int]]:
    """For each name that has a column for both eyes, such as `Fundus`: each eye's column."""
    found: dict[str, dict[str, int]] = {}
    for index, name in enumerate(header):
        if side := _SIDE.search(name):
            rest = _SIDE.sub(" ", name, count=1).strip(" _-.:()").lower() or "image"
            found.setdefault(rest, {})[_EYES[side[1].lower()]] = index
    return {name: columns for name, columns in found.items() if len(columns) == 2}


def has_both_eyes(header: list[str], options: DataOptions) -> bool:
    """Whether the images are in a pair of columns, unless the user has named one of the two."""
    if options.get("image_column") and candidates(header, "image", options):
        return False
    return bool(candidates(list(paired_columns(header)), "image", options))


def names_a_side(name: str) -> bool:
    return bool(_SIDE.search(name))


def one_eye_header(header: list[str]) -> list[str]:
    """The header with each pair of columns as one, and then `eye`."""
    pairs = paired_columns(header)
    shared = [header[index] for index in _shared(header)]
    # What is said of one eye outranks what is said of the patient under the same name.
    taken = {*map(spelling, pairs), "eye"}
    taken |= {f"patient{name}" for name in taken}
    shared = [f"{name} (both)" if spelling(name) in taken else name for name in shared]
    if "image" in pairs or candidates(list(pairs), "image", {}):  # then a bare id is the patient's
        shared = ["Case ID" if spelling(name) == "id" else name for name in shared]
    return [*shared, *pairs, "eye"]


def one_eye_rows(header: list[str], body: NumberedRows) -> NumberedRows:
    """Each row as two, under `one_eye_header`. Both keep the row's number."""
    shared, pairs = _shared(header), paired_columns(header).values()
    columns = {eye: [*shared, *(pair[eye] for pair in pairs)] for eye in EYES}
    return [
        (number, [*(row[index] for index in own), eye])
        for number, row in body
        for eye, own in columns.items()
    ]


def own_eye_rows(header: list[str], body: NumberedRows, eyes: list[str | None]) -> NumberedRows:
    """Where a row is one photograph, of the eye in `eyes` or of the one whose cells are filled."""
    pairs, rows = paired_columns(header).values(), []
    for index, both in enumerate(zip(*[iter(one_eye_rows(header, body))] * 2, strict=True)):
        number, row = body[index]
        filled = [eye for eye in EYES if any(not is_blank(row[pair[eye]]) for pair in pairs)]
        eye = eyes[index] or (filled[0] if len(filled) == 1 else None)
        if filled and not eye:
            raise SwinecatError(
                f"Row {number} has cells for both eyes, and one image. Add an `eye` column, "
                "or choose one eye's column with --label-column."
            )
        rows.append((number, [*both[eye == "right"][1][:-1], eye or ""]))
    return rows


def _shared(header: list[str]) -> list[int]:
    paired = {index for pair in paired_columns(header).values() for index in pair.values()}
    return [index for index in range(len(header)) if index not in paired]
