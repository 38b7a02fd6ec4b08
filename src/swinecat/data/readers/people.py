"""Whose eye a photograph shows, and which: by its table, its DICOM header or its name."""

import re
from dataclasses import replace
from pathlib import Path

from swinecat.data.readers.cells import is_blank, plain_number
from swinecat.data.samples import Patient, Sample, part_named
from swinecat.images.dicom import Header, read_header
from swinecat.images.reading import absolute
from swinecat.images.sides import date_in_path, eye_in_name, id_and_eye

_PLACEHOLDER = re.compile(
    r"00+|9{4,}|x+|\W*|-1|tbd|unk|unknown.*|anon(ym(ous|i[sz]ed))?|none|missing|pending|test"
    r"|(no|not)\W*(id|given|known|available|recorded|patient)|patient\W*id|redacted|removed",
    re.IGNORECASE,
)
_TIME = re.compile(r"(?<=\d)[ T]\d\d?:\d\d(:[\d.]+)? ?([AP]M|Z|[-+][\d:]+)?$", re.IGNORECASE)
_NO_ONE = re.compile(r"([\W_]|eye|fundus|retina|im(a?g|age)|photo|colou?r|macula|dis[ck])*", re.I)


def patient_in_cell(cell: str) -> Patient | None:
    """None for a placeholder, which would join strangers."""
    if is_blank(cell) or _PLACEHOLDER.fullmatch(cell):
        return None
    return Patient(plain_number(cell).casefold(), plain_number(cell), "table")


def patient_in_name(path: str) -> Patient | None:
    """Where a name such as `left.jpg` holds only the eye, its folder is the patient."""
    if not (found := id_and_eye(path)):
        return None
    if any(map(str.isdigit, found[0])) or not _NO_ONE.fullmatch(found[0]):
        return Patient(found[0].casefold(), found[0], "name")
    folder = Path(path).parent
    if not folder.name or part_named(folder.name):
        return None
    return Patient(f"{absolute(folder)}/", folder.name.removesuffix(".zip"), "name")


def _without_time(visit: str) -> str:
    """Two eyes are photographed minutes apart."""
    return _TIME.sub("", visit)


def identify(samples: list[Sample]) -> list[Sample]:
    """Fill in the patient, the eye and the visit where a table has not."""
    numbers: dict[tuple[str, str], int] = {}
    found = []
    for sample in samples:
        plain = sample.path.lower().endswith((".jpg", ".jpeg", ".png"))
        header = Header() if plain else read_header(sample.path)
        named, eye = patient_in_name(sample.path), eye_in_name(sample.path)
        if header.patient and header.patient != "0" and patient_in_cell(header.patient):
            number = numbers.setdefault((header.issuer, header.patient), len(numbers) + 1)
            named = Patient(f"dicom patient {number}", header.patient, "dicom", header.issuer)
        found.append(
            replace(
                sample,
                patient=sample.patient or named,
                eye=sample.eye or header.eye or eye,
                visit=_without_time(sample.visit or "")
                or header.date
                or date_in_path(absolute(sample.path)),
            )
        )
    return found
