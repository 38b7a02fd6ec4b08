"""The rows of the record's CSV files."""

from collections.abc import Iterable, Sequence

from swinecat.decision.patients import EYES
from swinecat.inference.formats import YES_NO
from swinecat.labels.names import spelling
from swinecat.screening.grading import form_of
from swinecat.screening.records import Image, Setup, Visit

Row = dict[str, object]

_VISITS = (
    *("patient", "visit", "outcome", "model", "findings", "reason", *EYES, "status"),
    *("graded_outcome", "graded_findings", "grader", "graded_at", "note", "refer_for"),
    *("urgent_for", "screened_at", "issuer", "visit_id", "images", "sha256"),
)
_IMAGES = (
    *("image", "patient", "visit", "eye", "status", "label", "confidence", "labels", "refer"),
    *("reason", "caution", "quality", "frame", "model", "refer_for", "screened_at", "visit_id"),
    "sha256",
)


class Sheets:
    """The headers and rows for one record's models, and the columns of its tables."""

    def __init__(self, setups: Sequence[Setup], carried: Sequence[str]) -> None:
        classes = _distinct(name for s in setups for name in (*s.healthy, *s.findings))
        scales = _distinct(name for setup in setups for name in setup.grades)
        levels = _distinct(f"{n}={v}" for s in setups for n in s.grades for v in s.grades[n])
        answered = [*scales, *(f"p({name})" for name in (*classes, *levels))]
        self._visit_columns = _carried_as(carried, _VISITS)
        self._image_columns = _carried_as(carried, [*_IMAGES, *answered])
        self.visit_header = [*_VISITS, *self._visit_columns.values()]
        self.image_header = [*_IMAGES, *answered, *self._image_columns.values()]
        own = ["image", "patient", "visit", "eye", *classes, *scales, "chance_of_selection"]
        self.grade_header = [*own, "grader", "graded_at"]

    def visit(self, visit: Visit) -> Row:
        images, grade = [i for i in visit.images if i.shot.is_photograph], visit.grade
        row: Row = {eye.eye: eye.outcome for eye in visit.eyes if eye.eye}
        row |= {name: visit.setting(name) for name in ("model", "refer_for", "urgent_for")}
        row |= {
            name: getattr(visit, name)
            for name in ("patient", "visit", "outcome", "status", "issuer")
        }
        row |= {
            "findings": "|".join(visit.said.findings),
            "reason": visit.said.reason,
            "screened_at": visit.time,
            "visit_id": visit.id,
            "images": "|".join(image.path for image in images),
            "sha256": "|".join(image.sha256 for image in images),
        }
        if grade:
            seen = "|".join(_distinct(name for eye in grade.eyes for name in eye.summary))
            row |= {"graded_outcome": grade.outcome, "graded_findings": seen, "note": grade.note}
            row |= {"grader": grade.grader, "graded_at": grade.time}
        for name, header in self._visit_columns.items():
            row[header] = "|".join(_distinct(filter(None, (i.columns.get(name) for i in images))))
        return row

    def image(self, image: Image, visit: Visit | None) -> Row:
        answer = image.answer
        figures = {f"p({name})": p for name, p in (answer.probabilities or {}).items()}
        row: Row = {name: graded.grade for name, graded in answer.grades.items()}
        for name, graded in answer.grades.items():
            headers = (f"p({name}={level})" for level in image.setup.grades[name])
            figures |= dict(zip(headers, graded.probabilities, strict=True))
        row |= {name: round(figure, 6) for name, figure in figures.items()}
        row |= {name: getattr(answer, name) for name in _IMAGES if hasattr(answer, name)}
        row |= {
            "image": image.path,
            "eye": image.shot.eye,
            "confidence": answer.confidence and round(answer.confidence, 6),
            "quality": answer.quality and round(answer.quality, 6),
            "labels": "|".join(answer.labels or [answer.label or ""]),
            "refer": YES_NO[answer.refer],
            "refer_for": image.setup.refer_for,
            "screened_at": image.time,
            "sha256": image.sha256,
        }
        if visit:
            row |= {"patient": visit.patient, "visit": visit.visit, "visit_id": visit.id}
        return row | {own: image.columns.get(name) for name, own in self._image_columns.items()}

    def grades(self, visit: Visit, chance: float) -> list[Row]:
        """DATA: a row for each gradable photograph of an eye whose grade is not in dispute."""
        if visit.grade is None or visit.disputed:
            return []
        form, rows = form_of(visit), []
        patient = f"{visit.patient} ({visit.issuer})" if visit.issuer else visit.patient
        for eye in (eye for eye in visit.grade.eyes if eye.outcome != "retake"):
            # An eye that is referred for none of these has some other disease.
            labels: Row = {name: int(name in eye.findings) for name in form.findings}
            labels |= dict.fromkeys(form.healthy, int(eye.outcome == "clear" and not eye.findings))
            labels |= eye.grades
            labels |= {"patient": patient, "visit": visit.visit, "grader": visit.grade.grader}
            labels |= {"chance_of_selection": f"{chance:.6g}", "graded_at": visit.grade.time}
            # A file that the camera wrote again shows only its last picture.
            images = list({image.path: image for image in visit.sides[eye.eye]}.values())
            good = [image for image in images if image.answer.probabilities] or images
            rows += [labels | {"image": image.path, "eye": image.shot.eye} for image in good]
        return rows


def _carried_as(names: Sequence[str], ours: Sequence[str]) -> dict[str, str]:
    """A table's column keeps its header, unless one of ours has it."""
    taken = {name.casefold() for name in ours}
    kept = [name for name in names if spelling(name) not in ("eye", "visit")]
    return {name: f"table {name}" if name.casefold() in taken else name for name in kept}


def _distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))
