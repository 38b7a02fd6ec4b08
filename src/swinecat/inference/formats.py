"""Writing answers as they come, as a table, CSV or JSON."""

import json
from collections.abc import Callable, Iterable
from typing import TextIO

from swinecat.inference.prediction import Prediction
from swinecat.text import printable, write_rows

YES_NO = {True: "yes", False: "no", None: ""}
_LAST = ("caution", "eye", "frame", "model")


def write_table(answers: Iterable[Prediction], classes: list[str], stream: TextIO) -> None:
    # The widths are known beforehand, and the path comes last, so no row waits for another.
    width = max(len(printable(name)) for name in ["label", *classes])
    stream.write(f"status     {'label':{width}}  confidence  refer  image\n")
    for answer in answers:
        confidence = "-" if answer.confidence is None else f"{answer.confidence:.1%}"
        image = printable(f"{answer.image}: {answer.reason}" if answer.reason else answer.image)
        label = printable(" + ".join(answer.labels or [answer.label or "-"]))
        refer = YES_NO[answer.refer] or "-"
        stream.write(f"{answer.status:9}  {label:{width}}  {confidence:>10}  {refer:5}  {image}\n")


def write_csv(answers: Iterable[Prediction], classes: list[str], stream: TextIO) -> None:
    header = ["image", "status", "label", "confidence", "reason"]
    write_rows(stream, [header + [f"p({c})" for c in classes] + ["refer", "labels", *_LAST]])
    for answer in answers:
        scores = [answer.confidence, *map((answer.probabilities or {}).get, classes)]
        confidence, *probabilities = (None if p is None else round(p, 6) for p in scores)
        row = [answer.image, answer.status, answer.label, confidence, answer.reason]
        labels = "|".join(answer.labels or [answer.label or ""])
        last = [getattr(answer, name) for name in _LAST]
        write_rows(stream, [[*row, *probabilities, YES_NO[answer.refer], labels, *last]])


def write_json(answers: Iterable[Prediction], classes: list[str], stream: TextIO) -> None:
    stream.write("[")
    for index, answer in enumerate(answers):
        stream.write(("," if index else "") + "\n  " + json.dumps(answer.as_json()))
    stream.write("\n]\n")


WRITERS: dict[str, Callable[[Iterable[Prediction], list[str], TextIO], None]] = {
    "table": write_table,
    "csv": write_csv,
    "json": write_json,
}
