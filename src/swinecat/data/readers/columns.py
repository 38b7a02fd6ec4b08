"""What each column of a table is for."""

import re
from typing import NamedTuple

from swinecat.common.errors import SwinecatError
from swinecat.common.progress import log
from swinecat.common.text import some
from swinecat.data.readers.cells import is_blank, whole_number, yes_or_no
from swinecat.data.readers.options import DataOptions, as_list
from swinecat.images.kinds import is_image_name
from swinecat.labels.names import is_known_finding, spelling

# For each role, headers from the surest to the least sure. They match a header's spelling.
_HEADERS = {
    "image": (
        "image",
        r"(image|img|photo|photograph|picture|file)s?(file)?(name|path|url)?|path",
        r"(image|img|photo|file)id|idcode|fundus(image)?",
    ),
    "label": (
        "label",
        r"labels|(class|label)name|class(es)?|diagnos[ie]s|diseases?|categor(y|ies)|findings?|dx",
        r".*(label|diagnosis|keywords)|target|condition|choices?|tags|annotations",
    ),
    "patient": (
        "patient",
        r"(patient|subject|participant|person)s?(id|no\.?|number|code|#)?|pid|mrn",
        r"patientname|caseid",
    ),
    "split": ("split", r"(data|dataset)?(split|subset|partition)|set"),
    "source": ("source", "(data)?source|dataset(name)?"),
    "eye": ("eye", "(exam|image)?(eye|laterality)|side"),
    "chance": ("chanceofselection", "(selection|sampling|inclusion)probability"),
    "visit": (r"visit(id|no\.?|number)?", "(visit|exam|study|screening|capture)?date"),
}
_GRADE = re.compile(".*(grade|level)")
_PLAIN_ID = re.compile(r"id|name|no\.?|#|column1")
# Yes-or-no columns that tell of the patient or the picture, and are no finding.
_NO_FINDING = re.compile(
    r"(is|has|patient|exam|image|overall)?"
    r"(smok.*|sex|gender|(fe)?male|diabet(es|ic)(type|mellitus)?|dm|insulin.*|hypertensi(on|ve)"
    r"|pregnan.*|dilat.*|mydria.*|consent.*|.*quality|(un)?gradab.*|focus|ill?uminat.*|field"
    r"|arti?[ie]facts?|clarity|fold|k?fold\w*|site|camera|device|clinic|batch|flag|valid.*|train.*"
    r"|test.*|left|right|correct|seenintraining|refer|annotator|annotationid|grader|index|id"
    r"|diseaserisk|unnamed.*)"
)
_MOST_LEVELS = 50


class Columns(NamedTuple):
    """Each column's index."""

    roles: dict[str, int]
    findings: list[int]
    grades: list[int]


def candidates(header: list[str], role: str, options: DataOptions) -> list[int]:
    """The columns with the best claim to a role."""
    named = _named(options, role)
    taken = {spelling(_named(options, other) or "") for other in _HEADERS if other != role}
    taken |= set(map(spelling, as_list(options.get("grade"))))
    spelled = [spelling(name) for name in header]
    for pattern in [f"(column)?{re.escape(spelling(named))}"] if named else _HEADERS[role]:
        hits = [i for i, name in enumerate(spelled) if re.fullmatch(pattern, name)]
        if hits := [i for i in hits if named or spelled[i] not in taken]:
            return hits
    return []


def header_score(row: list[str], options: DataOptions) -> int:
    """How many roles a row would fill, were it the header."""
    main = ("image", "label", "patient", "split")
    graded = any(_GRADE.fullmatch(spelling(name)) for name in row)
    return sum(
        bool(candidates(row, role, options)) or (role == "label" and graded) for role in main
    )


def assign(
    header: list[str], body: list[list[str]], options: DataOptions, *, labels: bool = True
) -> Columns:
    """Without `labels`, only the columns that say whose eye a photograph shows get a role."""
    roles: dict[str, int] = {}
    findings = _listed(header, options, "findings")
    grades = _listed(header, options, "grade")
    for role in _HEADERS if labels else ("image", "patient", "eye", "visit"):
        hits = [i for i in candidates(header, role, options) if i not in findings]
        if role == "image" and not _named(options, role):
            hits = _image_columns(header, body, hits)
        if len(hits) > 1 and role in ("source", "eye", "visit"):
            hits = hits[:1]
        if role != "label" or not findings or _named(options, role):
            _give(roles, role, hits, header, options)
    if "image" not in roles:
        raise missing_column("image", header)
    if not labels:
        return Columns(roles, [], [])

    free = [i for i, name in enumerate(header) if name and i not in (*roles.values(), *grades)]
    scales = [i for i in free if i not in findings and _GRADE.fullmatch(spelling(header[i]))]
    headless = header[0] == "column 1"
    if headless and len(free) == 1 and not (findings or grades or "label" in roles):
        roles["label"] = free.pop()
    if not findings and not headless and "label" not in roles:
        others = [i for i in free if i not in scales]
        findings = _finding_columns(header, body, others, beside_a_grade=bool(scales or grades))
    if findings or grades or "label" in roles:
        grades += [i for i in scales if _is_scale(header[i], [row[i] for row in body])]
    else:  # a lone grade is a label, unless the user says otherwise
        _give(roles, "label", scales, header, options)
    return Columns(roles, findings, sorted(grades))


def missing_column(role: str, header: list[str], name: str | None = None) -> SwinecatError:
    what = f"column {name!r}" if name else f"{role} column"
    found = some((repr(name[:40]) for name in header if name), 20)
    fix = {"findings": "--findings", "grade": "--grade"}.get(role, f"--{role}-column")
    fix += ", --findings or --grade" if role == "label" and not name else ""
    return SwinecatError(f"The table has no {what}; its header holds {found}. Name it with {fix}.")


def _named(options: DataOptions, role: str) -> str | None:
    name = options.get(f"{role}_column")
    return None if name is None else str(name)


def _give(
    roles: dict[str, int], role: str, hits: list[int], header: list[str], options: DataOptions
) -> None:
    if len(hits) > 1:
        choices = " or ".join(repr(header[i]) for i in hits)
        raise SwinecatError(f"The {role} column could be {choices}. Name it with --{role}-column.")
    if hits:
        roles[role] = hits[0]
    elif named := _named(options, role):
        raise missing_column(role, header, named)


def _image_columns(header: list[str], body: list[list[str]], by_header: list[int]) -> list[int]:
    def with_file_names(columns: list[int] | range) -> list[int]:
        return [i for i in columns if any(is_image_name(row[i]) for row in body[:20])]

    if by_header:
        return with_file_names(by_header) or by_header
    plain = [i for i, name in enumerate(header) if _PLAIN_ID.fullmatch(spelling(name))]
    return with_file_names(range(len(header))) or plain[:1]


def _listed(header: list[str], options: DataOptions, option: str) -> list[int]:
    """The columns that an option names. Commas part names, unless a header holds them."""
    spelled, found = [spelling(name) for name in header], []
    for given in as_list(options.get("findings") if option == "findings" else options.get("grade")):
        for name in [given] if spelling(given) in spelled else filter(None, given.split(",")):
            wanted = (spelling(name), f"column{spelling(name)}")
            hits = [index for index, own in enumerate(spelled) if own in wanted]
            if not hits:
                raise missing_column(option, header, name.strip())
            found += hits
    return list(dict.fromkeys(found))


def _finding_columns(
    header: list[str], body: list[list[str]], free: list[int], *, beside_a_grade: bool
) -> list[int]:
    found, empty = [], []
    for index in free:
        cells = [row[index] for row in body if not is_blank(row[index])]
        flags = sum(yes_or_no(cell) is not None for cell in cells)
        if _NO_FINDING.fullmatch(spelling(header[index])):
            continue
        # A slip in one cell must get a message, and not hide the whole finding.
        slips = [cell for cell in cells if yes_or_no(cell) is None]
        a_scale = len(slips) > 1 and all(whole_number(cell) is not None for cell in slips)
        least = 0.5 if is_known_finding(header[index]) else 0.9
        if not cells:
            empty.append(index)
        elif flags >= least * len(cells) and not a_scale:
            found.append(index)
    if beside_a_grade and len(found) == 1 and not is_known_finding(header[found[0]]):
        return []
    return sorted(found + [i for i in empty if is_known_finding(header[i])]) if found else []


def _is_scale(name: str, cells: list[str]) -> bool:
    levels = [whole_number(cell) for cell in cells if not is_blank(cell)]
    known = [level for level in levels if level is not None]
    if known and len(known) >= 0.9 * len(levels) and max(known) - min(known) < _MOST_LEVELS:
        return True
    if levels:
        log.info("%r is no scale of small whole numbers, so it is not read as a grade.", name)
    return False
