"""Writing down a model and its rules, so that a result can be traced without the model."""

import numpy as np

from swinecat.common.version import __version__
from swinecat.decision.patients import Outcome
from swinecat.folder.layout import STARTER
from swinecat.inference.predictor import Predictor
from swinecat.labels.records import Calls
from swinecat.labels.rules import Rule
from swinecat.screening.records import Setup


def setup_of(model: Predictor, urgent: Rule | None) -> Setup:
    task, rule = model.task, model.judge.rule

    def meaning(finding: str | None, scale: int | None = None, level: int = 0) -> Outcome:
        levels = [level if n == scale else grade.lowest for n, grade in enumerate(task.grades)]
        named = np.array([[name == finding for name in task.classes]])
        calls = Calls(np.zeros(1, int), named, np.array([levels]))
        if urgent and urgent.met_by(calls)[0]:
            return "urgent"
        return "refer" if rule.met_by(calls)[0] else "clear"

    def of_level(scale: int, level: int) -> Outcome:
        grade = task.grades[scale]
        own = grade.finding if task.class_outputs or scale else str(level)
        return meaning(own if level > grade.lowest else None, scale, level)

    classes = task.classes[: task.class_outputs]
    return Setup(
        model.name,
        "starter" if model.folder == STARTER else str(model.folder.resolve()),
        model.manifest.graph["sha256"],
        __version__,
        str(rule),
        model.trust.refer_above,
        str(urgent or ""),
        [name for name in classes if name in task.healthy],
        {name: meaning(name) for name in classes if name not in task.healthy},
        {
            grade.name: {str(level): of_level(scale, level) for level in grade.levels}
            for scale, grade in enumerate(task.grades)
        },
        {grade.name: grade.finding for grade in task.grades if grade.finding},
    )
