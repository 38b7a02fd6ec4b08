"""The figures for the classes and the grades of some answers, each with its resamples."""

import numpy as np

from swinecat.evaluation.answers import Answers
from swinecat.evaluation.scoring.records import ClassScores, GradeScores, with_intervals
from swinecat.metrics.arithmetic import plain, ratio
from swinecat.metrics.classes import FEW, class_figures, headline
from swinecat.metrics.intervals import Figure, percentile_interval, share_interval


class ClassFigures:
    """For answers that can all be scored."""

    def __init__(self, answers: Answers) -> None:
        self._answers, bootstrap = answers, answers.bootstrap
        self._tally, self._tallies = bootstrap.total(answers.marks), bootstrap.sums(answers.marks)
        pairs = zip(answers.labels.present.T, answers.probabilities.classes.T, strict=True)
        self.aurocs = [bootstrap.auroc(present, chances, FEW) for present, chances in pairs]

    def headline(self) -> dict[str, Figure]:
        """The paper's seven, and the mean AUROC."""
        values, resampled = headline(self._tally), headline(self._tallies)
        found = {name: _figure(values[name], resampled[name]) for name in values}
        share, _, draws = found["accuracy"]
        found["accuracy"] = Figure(share, share_interval(share, self._tally[1, -1], draws), draws)
        if np.allclose(resampled["weighted_recall"], draws):  # as with one label for an image
            found["weighted_recall"] = found["accuracy"]
        areas = np.array([[area.value, *area.resampled] for area in self.aurocs], float)
        means = ratio(np.nansum(areas, axis=0), (~np.isnan(areas)).sum(axis=0))
        return found | {"macro_auroc": _figure(means[0], means[1:])}

    def per_class(self) -> dict[str, ClassScores]:
        values, resampled = class_figures(self._tally), class_figures(self._tallies)
        thresholds, rows = self._answers.judge.trust.thresholds, {}
        for index, name in enumerate(self._answers.task.classes):
            _, images, named, assessed = self._answers.marks[..., index].sum(axis=0).tolist()
            totals = {"precision": named, "recall": images, "specificity": assessed - images}
            figures = {k: _figure(values[k][index], resampled[k][:, index]) for k in values}
            for key, total in totals.items():
                share, _, draws = figures[key]
                figures[key] = Figure(share, share_interval(share, total, draws), draws)
            if min(images, assessed - images) < FEW:
                figures["f1"] = figures["f1"]._replace(interval=None)
            rows[name] = with_intervals(
                figures | {"auroc": self.aurocs[index]},
                images=images,
                assessed=assessed,
                undefined=_why_undefined(images, named, assessed),
                **({"threshold": thresholds[index]} if thresholds else {}),
            )
        return rows


def kappa(answers: Answers, index: int) -> tuple[Figure, np.ndarray]:
    grade = answers.task.grades[index]
    truth, said = (
        g[:, index] - grade.lowest for g in (answers.labels.grades, answers.calls.grades)
    )
    return answers.bootstrap.kappa(truth, said, len(grade.levels))


def grade_scores(answers: Answers) -> dict[str, GradeScores]:
    """For each grade that any image has."""
    found = {}
    for index, grade in enumerate(answers.task.grades):
        truth, bootstrap = answers.labels.grades[:, index], answers.bootstrap
        if not (known := ~np.isnan(truth)).any():
            continue
        agreement, confusion = kappa(answers, index)
        exact = bootstrap.share(truth == answers.calls.grades[:, index], known)
        cuts = {
            str(level): bootstrap.auroc(np.where(known, truth >= level, np.nan), reached, FEW)
            for level, reached in zip(
                grade.levels[1:], answers.probabilities.at_least[index].T, strict=True
            )
        }
        found[grade.name] = scores = with_intervals(
            {"kappa": agreement, "accuracy": exact},
            images=int(known.sum()),
            levels=list(grade.levels),
            confusion=confusion.tolist(),
            auroc={level: area.value for level, area in cuts.items()},
        )
        scores["intervals"]["auroc"] = {level: area.interval for level, area in cuts.items()}
    return found


def _figure(value: np.ndarray, resampled: np.ndarray) -> Figure:
    return Figure(plain(value), percentile_interval(resampled), resampled)


def _why_undefined(images: int, named: int, assessed: int) -> str | None:
    if not assessed:
        return "no image was assessed for it"
    causes = {
        "no image is of this class": not images,
        "every image is of this class": images == assessed,
        "it was never predicted": not named,
    }
    return ", and ".join(cause for cause, holds in causes.items() if holds) or None
