"""Writing answers as they come, as a table, CSV or JSON."""

import json
from collections.abc import Callable, Iterable
from typing import TextIO

from swinecat.common.text import printable, write_rows
from swinecat.decision.prediction import Prediction
from swinecat.labels.task import Task

YES_NO = {True: "yes", False: "no", None: ""}
_LAST = ("caution", "eye", "frame", "model")


def write_table(answers: Iterable[Prediction], task: Task, stream: TextIO) -> None:
    # The widths are known beforehand, and the path comes last, so no row waits for another.
    width = max(len(printable(name)) for name in ["label", *task.classes])
    scales = {grade.name: printable(grade.name) for grade in task.grades}
    headings = "".join(f"{heading}  " for heading in scales.values())
    stream.write(f"status     {'label':{width}}  confidence  refer  {headings}image\n")
    for answer in answers:
        confidence = "-" if answer.confidence is None else f"{answer.confidence:.1%}"
        image = printable(f"{answer.image}: {answer.reason}" if answer.reason else answer.image)
        label = printable(" + ".join(answer.labels or [answer.label or "-"]))
        refer = YES_NO[answer.refer] or "-"
        grades = "".join(
            f"{answer.grades[name].grade if answer.grades else '-':<{len(heading)}}  "
            for name, heading in scales.items()
        )
        said = f"{answer.status:9}  {label:{width}}  {confidence:>10}  {refer:5}"
        stream.write(f"{said}  {grades}{image}\n")


def csv_header(task: Task) -> list[str]:
    header = ["image", "status", "label", "confidence", "reason"]
    header += [*(f"p({name})" for name in task.classes), "refer", "labels", *_LAST, "quality"]
    for grade in task.grades:
        header += [grade.name, *(f"p({grade.name}={level})" for level in grade.levels)]
    return header


def csv_row(answer: Prediction, task: Task) -> list[object]:
    row: list[object] = [
        answer.image,
        answer.status,
        answer.label,
        answer.confidence,
        answer.reason,
    ]
    row += map((answer.probabilities or {}).get, task.classes)
    row += [YES_NO[answer.refer], "|".join(answer.labels or [answer.label or ""])]
    row += [*(getattr(answer, name) for name in _LAST), answer.quality]
    for grade in task.grades:
        graded = answer.grades.get(grade.name)
        row += [graded.grade, *graded.probabilities] if graded else [None] * (len(grade.levels) + 1)
    return [round(cell, 6) if isinstance(cell, float) else cell for cell in row]


def write_csv(answers: Iterable[Prediction], task: Task, stream: TextIO) -> None:
    write_rows(stream, [csv_header(task)])
    write_rows(stream, (csv_row(answer, task) for answer in answers))


def write_json(answers: Iterable[Prediction], task: Task, stream: TextIO) -> None:
    stream.write("[")
    for index, answer in enumerate(answers):
        stream.write(("," if index else "") + "\n  " + json.dumps(answer.as_json()))
    stream.write("\n]\n")


WRITERS: dict[str, Callable[[Iterable[Prediction], Task, TextIO], None]] = {
    "table": write_table,
    "csv": write_csv,
    "json": write_json,
}
