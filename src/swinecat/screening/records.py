"""A visit as it is on record, and reading it from the store."""

import json
import os
from dataclasses import asdict, dataclass, field
from sqlite3 import Connection, Row
from typing import Any

from swinecat.common.errors import SwinecatError
from swinecat.decision.patients import EyeResult, Outcome, Shot, VisitResult
from swinecat.decision.prediction import Prediction


@dataclass(frozen=True)
class Setup:
    """The model and the rules that a photograph was screened by.

    Attributes:
        findings: For each disease, the outcome that it means under these rules.
        grades: The same for each level of each grade.
        ties: For a grade, the finding that an eye has just when it is above the lowest level.
    """

    model: str
    folder: str
    graph: str
    version: str
    refer_for: str
    refer_above: float | None
    urgent_for: str
    healthy: list[str]
    findings: dict[str, Outcome]
    grades: dict[str, dict[str, Outcome]]
    ties: dict[str, str]


@dataclass(frozen=True)
class Image:
    """`columns` are the other cells of its row in the programme's table."""

    id: int
    path: str
    sha256: str
    time: str
    setup: Setup
    answer: Prediction
    shot: Shot
    columns: dict[str, str]


@dataclass(frozen=True)
class EyeGrade:
    """What a person saw in one eye. A finding that is not listed is absent.

    Attributes:
        eye: `left` or `right`; or, for a photograph of no known side, its id as text.
        outcome: `urgent`, `refer`, `retake` or `clear`.
    """

    eye: str
    outcome: Outcome
    findings: list[str] = field(default_factory=list)
    grades: dict[str, int] = field(default_factory=dict)

    @property
    def summary(self) -> list[str]:
        return [*self.findings, *(f"{name} {level}" for name, level in self.grades.items())]


@dataclass(frozen=True)
class HumanGrade:
    """`result` is the id of the model's result that the grader had in view."""

    id: int
    result: int
    grader: str
    time: str
    outcome: Outcome
    eyes: list[EyeGrade]
    note: str


@dataclass(frozen=True)
class Visit:
    """One patient on one day.

    Attributes:
        outcome: The model's, which no grade changes.
        result: The id of the model's result. A new photograph makes a new one.
        sampled: Whether it was drawn to be graded even if it is cleared.
        grade: The one that stands, if a person has graded this result.
        disputed: Whether two people, unaware of each other, graded it differently.
        grades: All that it was ever given, oldest first.
    """

    id: int
    patient: str
    issuer: str
    visit: str
    outcome: Outcome
    result: int
    time: str
    eyes: list[EyeResult]
    images: list[Image]
    sampled: bool
    grade: HumanGrade | None
    disputed: bool
    grades: list[HumanGrade]

    @property
    def status(self) -> str:
        return "final" if self.grade and not self.disputed else "preliminary"

    @property
    def said(self) -> VisitResult:
        return VisitResult(self.outcome, self.eyes)

    @property
    def sides(self) -> dict[str, list[Image]]:
        """The photographs that a person can grade, by the `eye` of an `EyeGrade`."""
        found: dict[str, list[Image]] = {}
        for image in self.images:
            if image.shot.is_photograph and image.shot.status != "error":
                found.setdefault(image.shot.eye or str(image.id), []).append(image)
        return found

    def setting(self, name: str) -> str:
        """One of its setups' fields; several if its photographs were screened apart."""
        return "|".join(dict.fromkeys(getattr(image.setup, name) for image in self.images))

    def as_json(self) -> dict[str, Any]:
        fields = asdict(self)
        fields.update(status=self.status, eyes=[eye._asdict() for eye in self.eyes])
        for own, image in zip(fields["images"], self.images, strict=True):
            own |= {"answer": image.answer.as_json(), "shot": image.shot._asdict()}
        return fields


class Reader:
    """Typed records from one connection."""

    def __init__(self, db: Connection) -> None:
        self.db = db
        rows = db.execute("SELECT id, settings FROM setups ORDER BY id")
        self.setups = {number: Setup(**json.loads(settings)) for number, settings in rows}

    def image(self, row: Row) -> Image:
        answer, shot = Prediction.from_json(json.loads(row["answer"])), shot_in(row)
        known = (row["id"], os.fsdecode(row["path"]), row["sha256"], row["time"])
        return Image(*known, self.setups[row["setup"]], answer, shot, json.loads(row["columns"]))

    def visit(self, number: int) -> Visit:
        found = self.db.execute(
            "SELECT visits.*, time, eyes FROM visits JOIN results ON results.id = result "
            "WHERE visits.id = ?",
            (number,),
        ).fetchone()
        if found is None:
            raise SwinecatError(f"There is no visit {number}.")
        images = self.db.execute("SELECT * FROM images WHERE visit = ? ORDER BY id", (number,))
        given = self.db.execute("SELECT * FROM grades WHERE visit = ? ORDER BY id", (number,))
        grades = [_grade(row) for row in given]
        return Visit(
            **{k: found[k] for k in ("id", "patient", "issuer", "visit", "outcome", "result")},
            time=found["time"],
            eyes=[EyeResult(**_with_tuple(eye)) for eye in json.loads(found["eyes"])],
            images=[self.image(row) for row in images],
            sampled=bool(found["sampled"]),
            grade=next((grade for grade in grades if grade.id == found["grade"]), None),
            disputed=bool(found["disputed"]),
            grades=grades,
        )


def shot_in(row: Row) -> Shot:
    return Shot(**_with_tuple(json.loads(row["shot"])))._replace(eye=row["eye"])


def _with_tuple(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {"findings": tuple(fields["findings"])}


def _grade(row: Row) -> HumanGrade:
    fields = {name: row[name] for name in ("id", "result", "grader", "time", "outcome", "note")}
    return HumanGrade(**fields, eyes=[EyeGrade(**eye) for eye in json.loads(row["eyes"])])
