"""Samples' labels, as arrays for a task's classes and grades."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from swinecat.common.progress import log
from swinecat.common.text import count
from swinecat.data.readers.dataset import labels_as_grade
from swinecat.data.samples import Dataset
from swinecat.labels.names import is_healthy, match, match_grade
from swinecat.labels.records import Labels
from swinecat.labels.task import Task


class Encoded(NamedTuple):
    """`unknown` counts the images of each class that the task lacks."""

    labels: Labels
    unknown: dict[str, int]


def encode(data: Dataset, task: Task) -> Encoded:
    """A blank cell is unknown. A list of labels denies the other classes that the data uses."""
    data = _with_grades_for(task, data)
    names = {name for sample in data.samples for name in sample.labels}
    index_of = match([*names, *data.findings], task.classes[: task.class_outputs])
    listed = sorted({index_of[name] for name in names.difference(data.findings) & index_of.keys()})
    labels = Labels(
        np.full((len(data.samples), len(task.classes)), np.nan),
        _levels(data, task),
        np.zeros(len(data.samples), bool),
    )
    unknown = Counter[str]()
    for row, sample in enumerate(data.samples):
        known = [index_of[name] for name in sample.labels if name in index_of]
        if not set(data.findings).issuperset(sample.labels) and known:
            labels.present[row, listed] = 0
        labels.present[row, [index_of[name] for name in sample.absent if name in index_of]] = 0
        labels.present[row, known] = 1
        foreign = [name for name in sample.labels if name not in index_of]
        labels.other[row] = not all(map(is_healthy, foreign))
        unknown.update(foreign)
    # An image that has only a class that the task lacks counts for referral, and for nothing else.
    blank = np.isnan(labels.present).all(axis=1) & np.isnan(labels.grades).all(axis=1)
    _tie_grades(labels, task)
    task.fill_in(labels)
    _tie_grades(labels, task)
    labels.present[blank] = np.nan
    return Encoded(labels, dict(sorted(unknown.items())))


def _with_grades_for(task: Task, data: Dataset) -> Dataset:
    """A lone column of whole numbers is the model's grade, where the model has no such classes."""
    names = {name for sample in data.samples for name in sample.labels}
    if data.grades or data.findings or match(names, task.classes[: task.class_outputs]):
        return data
    fits = match_grade(data.label_header, [grade.name for grade in task.grades]) is not None
    return (fits and labels_as_grade(data, data.label_header)) or data


def _levels(data: Dataset, task: Task) -> np.ndarray:
    levels = np.full((len(data.samples), len(task.grades)), np.nan)
    scales, taken = [grade.name for grade in task.grades], set()
    for name in sorted(data.grades, key=lambda name: name not in scales):
        index = match_grade(name, scales)
        if index is None or index in taken:
            log.warning("The model has no grade like %r, so that column is not used.", name)
            continue
        taken.add(index)
        grade = task.grades[index]
        if name != grade.name:
            log.info("Reading %r as the model's %r", name, grade.name)
        given = np.array([sample.grades.get(name, np.nan) for sample in data.samples])
        if (outside := (given < grade.lowest) | (given > grade.highest)).any():
            log.warning(
                "Left out the grade of %s: the model's %r runs from %d to %d.",
                *(count(int(outside.sum()), "image"), grade.name, grade.lowest, grade.highest),
            )
        levels[:, index] = np.where(outside, np.nan, given)
    return levels


def _tie_grades(labels: Labels, task: Task) -> None:
    """A grade and its finding each fill the other's blanks."""
    for level, grade in zip(labels.grades.T, task.grades, strict=True):
        if grade.finding:
            present = labels.present[:, task.classes.index(grade.finding)]
            level[np.isnan(level) & (present == 0)] = grade.lowest
            blank = np.isnan(present) & ~np.isnan(level)
            present[blank] = level[blank] > grade.lowest
