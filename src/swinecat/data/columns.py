"""Finding a table's header, and what each column is for."""

import re

from swinecat.data.classes import spelling
from swinecat.data.table_options import TableOptions
from swinecat.errors import SwinecatError
from swinecat.images.find import is_image_name
from swinecat.text import some

# For each role, headers from the surest to the least sure. They match a header's spelling.
_HEADERS = {
    "image": (
        "image",
        r"(image|img|photo|photograph|picture|file)s?(file)?(name|path)?|path",
        r"(image|img|photo|file)id|idcode|fundus(image)?",
    ),
    "label": (
        "label",
        r"labels|(class|label)name|class(es)?|diagnos[ie]s|diseases?|category|findings?|dx",
        r".*(label|diagnosis|grade|keywords)|level|target|condition",
    ),
    "patient": (
        "patient",
        r"(patient|subject|participant|person)s?(id|no\.?|number|code|#)?|pid|mrn",
        r"patientname|caseid",
    ),
    "split": ("split", r"(data|dataset)?(split|subset|partition)|set"),
}


def candidates(header: list[str], role: str, options: TableOptions) -> list[int]:
    """The columns with the best claim to a role."""
    named = getattr(options, role)
    taken = {spelling(getattr(options, other) or "") for other in _HEADERS if other != role}
    spelled = [spelling(name) for name in header]
    for pattern in [re.escape(spelling(named))] if named else _HEADERS[role]:
        hits = [i for i, name in enumerate(spelled) if re.fullmatch(pattern, name)]
        if hits := [i for i in hits if named or spelled[i] not in taken]:
            return hits
    return []


def header_score(row: list[str], options: TableOptions) -> int:
    """How many roles a row would fill, were it the header."""
    return sum(bool(candidates(row, role, options)) for role in _HEADERS)


def assign(
    header: list[str], body: list[list[str]], options: TableOptions, required: set[str]
) -> dict[str, int]:
    """The column for each role that has one."""
    columns = {}
    for role in _HEADERS:
        named = getattr(options, role)
        hits = candidates(header, role, options)
        if not hits and role == "image" and not named:
            hits = [i for i in range(len(header)) if any(is_image_name(r[i]) for r in body[:20])]
        fix = f"Name it with --{role}-column."
        if len(hits) > 1:
            choices = " or ".join(repr(header[i]) for i in hits)
            raise SwinecatError(f"The {role} column could be {choices}. {fix}")
        if hits:
            columns[role] = hits[0]
        elif named or role in required:
            what = f"column {named!r}" if named else f"{role} column"
            found = some((repr(name[:40]) for name in header if name), 20)
            raise SwinecatError(f"The table has no {what}; its header holds {found}. {fix}")
    return columns
