"""People's grades. Each is added to the record, and none replaces the model's answer."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from sqlite3 import Connection
from typing import Any

from swinecat.common.errors import SwinecatError
from swinecat.common.text import some
from swinecat.decision.patients import EYES, OUTCOMES, Outcome
from swinecat.screening.records import EyeGrade, Image, Reader, Setup, Visit
from swinecat.screening.store import now, storable
from swinecat.screening.worklist import rank

_CHOICES = tuple(outcome for outcome in OUTCOMES if outcome != "review")
_LONGEST_NAME, _LONGEST_NOTE = 100, 2000


def proposal(visit: Visit) -> list[EyeGrade]:
    """What confirming the visit records: the grade that stands, or else the model's answer."""
    if visit.grade:
        return visit.grade.eyes
    unnamed = iter(eye for eye in visit.eyes if eye.eye is None)
    found = []
    for side, images in visit.sides.items():
        if not (good := [image for image in images if image.answer.probabilities]):
            found.append(EyeGrade(side, "retake"))
            continue
        eye = next((eye for eye in visit.eyes if eye.eye == side), None) or next(unnamed)
        unsure: Outcome = "refer" if eye.referred else "clear"
        outcome = unsure if eye.outcome == "review" else eye.outcome
        agreeing = [image for image in good if bool(image.shot.refer) == eye.referred]
        found.append(_as_answered(side, outcome, agreeing or good))
    return found


def _as_answered(side: str, outcome: Outcome, images: list[Image]) -> EyeGrade:
    findings, grades = dict[str, None](), dict[str, int]()
    for image in images:
        findings |= dict.fromkeys(n for n in image.shot.findings if n in image.setup.findings)
        for name, graded in image.answer.grades.items():
            grades[name] = max(graded.grade, grades.get(name, graded.grade))
    return EyeGrade(side, outcome, [*findings], grades)


def form_of(visit: Visit) -> Setup:
    """The findings and grades that a person can give: those of all its photographs' models."""
    setups = [image.setup for image in visit.images]
    merged: dict[str, Any] = {
        name: {key: value for setup in setups for key, value in getattr(setup, name).items()}
        for name in ("findings", "grades", "ties")
    }
    return replace(setups[-1], **merged)


def add_grade(
    db: Connection,
    number: int,
    grader: str,
    eyes: Sequence[EyeGrade] | None,
    note: str,
    in_view: tuple[int, int] | None,
) -> None:
    """`in_view` is the result, and the number of grades, that the grader had before them."""
    visit, grader = Reader(db).visit(number), " ".join(grader.split())
    result, seen = in_view or (visit.result, len(visit.grades))
    if not 0 < len(grader) <= _LONGEST_NAME or len(note) > _LONGEST_NOTE:
        raise SwinecatError(
            f"A grade needs its grader's name, of up to {_LONGEST_NAME} characters. "
            f"A note holds up to {_LONGEST_NOTE:,}."
        )
    if result != visit.result:
        raise SwinecatError("This visit has new photographs. Open it again, and grade them all.")
    given = _checked(visit, eyes or ())
    outcome = _outcome(given)
    own = (number, result, storable(grader), now(), outcome, json.dumps([*map(asdict, given)]))
    added = db.execute(
        "INSERT INTO grades VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", (*own, storable(note))
    )
    # Whoever grades last has the last word, but only on what they have seen.
    unseen = [g for g in visit.grades[seen:] if g.result == result and g.grader != grader]
    rivals = [(grade.id, grade.outcome) for grade in unseen if grade.eyes != given]
    stands = min([(added.lastrowid, outcome), *rivals], key=lambda g: OUTCOMES.index(g[1]))
    db.execute(
        "UPDATE visits SET grade = ?, graded_outcome = ?, disputed = ? WHERE id = ?",
        (*stands, bool(rivals), number),
    )
    rank(db, number)


def _checked(visit: Visit, eyes: Sequence[EyeGrade]) -> list[EyeGrade]:
    """An eye that is not given is confirmed."""
    form, found = form_of(visit), {eye.eye: eye for eye in proposal(visit)}
    for eye in eyes:
        if eye.eye not in found:
            raise SwinecatError(
                f"This visit has no eye {eye.eye!r}; it has {some(found) or 'none'}."
            )
        if eye.outcome not in _CHOICES:
            raise SwinecatError(
                f"An eye's outcome is one of {some(_CHOICES)}, not {eye.outcome!r}."
            )
        if unknown := [name for name in eye.findings if name not in form.findings]:
            raise SwinecatError(f"{unknown[0]!r} is none of {some(form.findings, 20)}.")
        findings, grades = set(eye.findings), dict(eye.grades)
        for name, level in eye.grades.items():
            if str(level) not in form.grades.get(name, ()):
                raise SwinecatError(f"There is no grade {name!r} with a level {level!r}.")
            if (tied := form.ties.get(name)) and str(level) != next(iter(form.grades[name])):
                findings.add(tied)
            elif tied in findings:
                raise SwinecatError(f"{name} {level} means no {tied}. Change one of the two.")
        if eye.outcome == "retake":
            findings, grades = set(), {}
        found[eye.eye] = replace(eye, findings=list(findings), grades=grades)
    return [replace(eye, findings=sorted(eye.findings)) for eye in found.values()]


def _outcome(eyes: list[EyeGrade]) -> Outcome:
    """No more than the model can a person clear an eye that was not photographed."""
    named = [eye.outcome for eye in eyes if eye.eye in EYES]
    unnamed = [eye.outcome for eye in eyes if eye.eye not in EYES and eye.outcome != "retake"]
    lacking: list[Outcome] = ["retake"] * (len(named) + len(unnamed) < len(EYES))
    return min([*named, *unnamed, *lacking], key=OUTCOMES.index)
