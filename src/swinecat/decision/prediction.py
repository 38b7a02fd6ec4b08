"""The answer for one image."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

Status = Literal["ok", "uncertain", "rejected", "error"]


@dataclass(frozen=True)
class Graded:
    """An image's level on one scale, and each level's probability, from the lowest up."""

    grade: int
    probabilities: list[float]

    def __getitem__(self, name: str) -> Any:
        """So that it reads as its JSON does."""
        return vars(self)[name]


@dataclass(frozen=True)
class Prediction:
    """One image's answer.

    Attributes:
        image: The path as given, or `<image N>` for the Nth input where it is not a file.
        status: `ok`; `uncertain` where a person should look; `rejected` where it is no gradable
            fundus photograph; `error` where it could not be read.
        label: The likeliest class.
        confidence: The probability of `label`.
        probabilities: Each class's probability, in the model's order.
        reason: Why it was rejected or could not be read. Then the three fields above are None.
        refer: Whether to refer the eye. None on error, or if the model makes no such decision.
        caution: Why the answer is uncertain.
        labels: From a model of findings, every one that it names, the likeliest first.
        eye: `left` or `right`, where a table, a DICOM header or the file's name says so.
        frame: The frame or page that was answered for, from 1, where there are several.
        model: A name that changes with the model's weights, calibration or thresholds.
        grades: By the name of each of the model's scales.
        quality: The probability that the photograph can be graded.
    """

    image: str
    status: Status
    label: str | None = None
    confidence: float | None = None
    probabilities: dict[str, float] | None = None
    reason: str | None = None
    refer: bool | None = None
    caution: str | None = None
    labels: list[str] | None = None
    eye: str | None = None
    frame: int | None = None
    model: str | None = None
    grades: dict[str, Graded] = field(default_factory=dict)
    quality: float | None = None

    def as_json(self) -> dict[str, Any]:
        """The fields, without `labels` where there are none."""
        fields = {k: v for k, v in vars(self).items() if k != "labels" or v is not None}
        return fields | {"grades": {name: dict(vars(g)) for name, g in self.grades.items()}}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Prediction":
        grades = {name: Graded(**graded) for name, graded in fields.get("grades", {}).items()}
        return replace(cls(**fields), grades=grades)
