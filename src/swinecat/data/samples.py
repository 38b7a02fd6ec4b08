"""What DATA holds: photographs and what is known about them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from swinecat.images.find import Omission
from swinecat.labels.names import spelling

PARTS = ("train", "val", "test")

_NUMBERING = re.compile(r"^\w{1,2}[.)]\s*")
_PART_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}


@dataclass(frozen=True, slots=True)
class Patient:
    """Whose eye it is. Two are equal only if they are one person.

    Attributes:
        key: What tells people apart.
        id: As it was given.
        origin: `table`, `row`, `dicom` or `name`.
        issuer: Who gave the id, where a DICOM header says.
    """

    key: str
    id: str = field(compare=False)
    origin: str = field(compare=False)
    issuer: str = field(default="", compare=False)

    @property
    def lasting_key(self) -> str:
        """A DICOM patient's `key` is a number that holds for one run alone."""
        if self.origin != "dicom":
            return self.key
        return f"{self.id}\n{self.issuer}" if self.issuer else self.id.casefold()

    @property
    def shown(self) -> str:
        """For reports and splits, which never hold an id from a DICOM header."""
        return self.key if self.origin == "dicom" else self.id


@dataclass(frozen=True, slots=True)
class Sample:
    """One photograph.

    Attributes:
        path: Its file, which may turn out to be missing or unreadable.
        labels: The classes that it has.
        absent: The findings that were looked for and not found, where each has a column.
        grades: Its level on each scale that it was graded on.
        patient_cell: What its table says of the patient, even if that is `unknown`.
        part: The side of the user's own split that it is on, if any.
        source: The clinic or data set that it is from, if DATA has several.
        weight: How many images it stands for, where it had only some chance of being picked.
        columns: The other cells of its row, by header, where DATA is a table.
    """

    path: str
    labels: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()
    grades: dict[str, int] = field(default_factory=dict)
    patient: Patient | None = None
    patient_cell: str = ""
    eye: str | None = None
    visit: str | None = None
    part: str | None = None
    source: str | None = None
    weight: float = 1.0
    columns: dict[str, str] = field(default_factory=dict)

    @property
    def is_labelled(self) -> bool:
        return bool(self.labels or self.absent or self.grades)

    @property
    def summary(self) -> tuple[str, ...]:
        """Its classes and grades, in words."""
        return (*self.labels, *(f"{name} {level}" for name, level in self.grades.items()))


@dataclass(frozen=True)
class Dataset:
    """DATA, as it was read.

    Attributes:
        findings: The headers of the columns that each hold one finding.
        grades: The headers of the columns that hold grades.
        label_header: That of the column of labels.
        passed_over: The files and rows that are no sample.
        tables: The files that were read, besides the photographs.
    """

    samples: list[Sample]
    name: str = "data"
    findings: tuple[str, ...] = ()
    grades: tuple[str, ...] = ()
    label_header: str = "label"
    passed_over: list[Omission] = field(default_factory=list)
    tables: tuple[Path, ...] = ()

    @property
    def paths(self) -> list[str]:
        return [sample.path for sample in self.samples]

    @property
    def files(self) -> list[str]:
        return [*map(str, self.tables), *self.paths]


def weights_of(samples: Sequence[Sample]) -> np.ndarray:
    """Scaled so that their sum is the size of a fair sample that would tell as much."""
    weights = np.array([sample.weight for sample in samples])
    return weights * weights.sum() / (weights @ weights) if len(samples) else weights


def part_named(text: str) -> str | None:
    """The part of a split that `text` is the name of, such as `Validation` or `b. Testing Set`."""
    word = re.sub(r"(set|data|images)$", "", spelling(_NUMBERING.sub("", text)).rstrip("."))
    return _PART_WORDS.get(word)


def part_mentioned(text: str) -> str | None:
    """The part of a split that a longer name speaks of, if it speaks of just one."""
    words = re.findall(r"[a-z]+", text.casefold())
    parts = {_PART_WORDS[word] for word in words if word in _PART_WORDS}
    return parts.pop() if len(parts) == 1 else None
