"""Tables with a row for each patient and columns for each eye, as ODIR's is."""

import re

from swinecat.data.classes import spelling

NumberedRows = list[tuple[int, list[str]]]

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


def names_a_side(name: str) -> bool:
    return bool(_SIDE.search(name))


def one_eye_header(header: list[str]) -> list[str]:
    """The header with each pair of columns as one, and then `eye`."""
    pairs = paired_columns(header)
    shared = [header[index] for index in _shared(header)]
    # What is said of one eye outranks what is said of the patient under the same name.
    taken = {*map(spelling, pairs), "eye"}
    shared = [f"{name} (both)" if spelling(name) in taken else name for name in shared]
    return [*("Case ID" if spelling(name) == "id" else name for name in shared), *pairs, "eye"]


def one_eye_rows(header: list[str], body: NumberedRows) -> NumberedRows:
    """Each row as two, under `one_eye_header`. Both keep the row's number."""
    shared, pairs = _shared(header), paired_columns(header).values()
    columns = {eye: [*shared, *(pair[eye] for pair in pairs)] for eye in ("left", "right")}
    return [
        (number, [*(row[index] for index in own), eye])
        for number, row in body
        for eye, own in columns.items()
    ]


def _shared(header: list[str]) -> list[int]:
    paired = {index for pair in paired_columns(header).values() for index in pair.values()}
    return [index for index in range(len(header)) if index not in paired]
