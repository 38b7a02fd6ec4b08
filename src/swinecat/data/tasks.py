"""What a model that is trained on some data is for. Nothing but training may ask this."""

from collections.abc import Sequence
from dataclasses import replace

from swinecat.common.errors import SwinecatError
from swinecat.common.progress import log
from swinecat.common.text import some
from swinecat.data.samples import Dataset, Sample
from swinecat.labels.kinds import Findings, GradesAlone, OneClass
from swinecat.labels.names import NO_FINDING, in_order, is_healthy, match
from swinecat.labels.records import Grade
from swinecat.labels.task import Task

_MOST_LEVELS = 50
_AGREEMENT = 0.98  # of a finding with a grade, for the two to be one thing


def task_of(data: Dataset, *, single_label: bool = False) -> Task:
    samples = data.samples
    classes = in_order(name for sample in samples for name in sample.labels)
    if never := [name for name in data.findings if name not in classes]:
        log.warning("No image has these findings, so the model will lack them: %s", some(never, 20))
    grades = tuple(filter(None, (_grade(name, data, classes) for name in data.grades)))
    if grades and not classes:
        levels = tuple(map(str, grades[0].levels))
        return GradesAlone(levels, levels[:1], grades)
    healthy = tuple(filter(is_healthy, classes))
    several = data.findings or any(sample.labels[1:] for sample in samples)
    if data.findings and classes and not healthy and not single_label:
        classes, healthy = [*classes, NO_FINDING], (NO_FINDING,)
    if len(classes) < 2:
        raise SwinecatError(
            "Training needs readable images of at least two classes; "
            f"found {some(classes) or 'none'}."
        )
    if several and not single_label and not data.findings:
        log.info(
            "Some images have several labels, so the model is multi-label. "
            "--single-label leaves them out instead."
        )
    kind = Findings if several and not single_label else OneClass
    return kind(tuple(classes), healthy, grades)


def with_healthy(task: Task, named: Sequence[str] | None) -> Task:
    """The task with the classes that the user names as those that need no referral."""
    if named:
        found = match(named, task.classes)
        if unknown := [name for name in named if name not in found]:
            raise SwinecatError(f"--healthy {unknown[0]!r} is none of {some(task.classes, 20)}.")
        chosen = {*found.values(), *(i for i, c in enumerate(task.classes) if c == NO_FINDING)}
        task = replace(task, healthy=tuple(task.classes[index] for index in sorted(chosen)))
    if len(task.healthy) == len(task.classes):
        raise SwinecatError("Every class counts as healthy. Name fewer with --healthy.")
    return task


def _grade(name: str, data: Dataset, classes: list[str]) -> Grade | None:
    graded = [sample for sample in data.samples if name in sample.grades]
    levels = {sample.grades[name] for sample in graded}
    if len(levels) < 2:
        log.warning("%r has under two levels, so the model will lack it.", name)
        return None
    if max(levels) - min(levels) >= _MOST_LEVELS:
        raise SwinecatError(
            f"{name!r} runs from {min(levels)} to {max(levels)}, and a grade has up to "
            f"{_MOST_LEVELS} levels. Leave a cell empty where there is no grade."
        )

    def follows(finding: str) -> bool:
        def assessed(sample: Sample) -> bool:
            listed = sample.labels and finding not in data.findings
            return bool(listed or finding in sample.labels or finding in sample.absent)

        pairs = [(finding in s.labels, s.grades[name] > min(levels)) for s in graded if assessed(s)]
        by_side = [
            [has == above for has, above in pairs if above is side] for side in (False, True)
        ]
        return all(agree and sum(agree) >= _AGREEMENT * len(agree) for agree in by_side)

    finding = next((c for c in classes if not is_healthy(c) and follows(c)), None)
    return Grade(name, min(levels), max(levels), finding)
