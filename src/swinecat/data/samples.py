"""What DATA holds: photographs and what is known about them."""

import re
from dataclasses import dataclass, field

from swinecat.data.classes import spelling

PARTS = ("train", "val", "test")

_NUMBERING = re.compile(r"^\w{1,2}[.)]\s*")
_PART_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}


@dataclass(frozen=True, slots=True)
class Sample:
    """One photograph.

    Attributes:
        path: Its file, which may turn out to be missing or unreadable.
        labels: Its classes: usually one, none where it is unlabelled.
        patient: Whose eye it is, if known.
        part: The side of the user's own split that it is on, if any.
        columns: The other cells of its row, by header, where DATA is a table.
    """

    path: str
    labels: tuple[str, ...]
    patient: str | None = None
    part: str | None = None
    columns: dict[str, str] = field(default_factory=dict)


def part_named(text: str) -> str | None:
    """The part of a split that `text` is the name of, such as `Validation` or `b. Testing Set`."""
    word = re.sub(r"(set|data|images)$", "", spelling(_NUMBERING.sub("", text)).rstrip("."))
    return _PART_WORDS.get(word)


def part_mentioned(text: str) -> str | None:
    """The part of a split that a longer name speaks of, if it speaks of just one."""
    words = re.findall(r"[a-z]+", text.casefold())
    parts = {_PART_WORDS[word] for word in words if word in _PART_WORDS}
    return parts.pop() if len(parts) == 1 else None
