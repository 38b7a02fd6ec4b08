"""One model's scores, with their intervals, their subgroups and reasons to distrust them."""

from collections.abc import Iterable, Mapping

import numpy as np

from swinecat.common.text import count, some
from swinecat.evaluation.answers import Answers
from swinecat.evaluation.scoring.figures import ClassFigures, grade_scores
from swinecat.evaluation.scoring.records import Scores, Summary, with_intervals
from swinecat.evaluation.scoring.screening import Unanswered, screening_scores, trust_scores
from swinecat.evaluation.scoring.subgroups import Grouping, find_gaps
from swinecat.metrics.classes import FEW, confusion_matrix


def score(answers: Answers, prevalence: float | None = None, unanswered: Unanswered = ()) -> Scores:
    scored = answers.scored
    figures, present = ClassFigures(scored), scored.labels.present
    return with_intervals(
        figures.headline(),
        images=len(scored.samples),
        patients=scored.bootstrap.size,
        classes=list(answers.task.classes),
        averaged_over=scored.names((present == 1).any(axis=0)),
        per_class=figures.per_class(),
        confusion=confusion_matrix(present, scored.calls.named).tolist(),
        grades=grade_scores(answers),
        **{s: int((scored.verdicts.status == s).sum()) for s in ("ok", "uncertain", "rejected")},
        trust=trust_scores(scored),
        screening=screening_scores(answers, prevalence, unanswered),
    )


def summarise(
    answers: Answers,
    groupings: Mapping[str, Grouping],
    prevalence: float | None = None,
    unanswered: Unanswered = (),
) -> Summary:
    def of(rows: list[int] | np.ndarray) -> Scores:
        return score(answers.where(np.array(rows)), prevalence)

    scores, seen = score(answers, prevalence, unanswered), answers.scored.seen
    by = {
        column: {name: of(rows) for name, rows in cut(answers.samples).items()}
        for column, cut in groupings.items()
    }
    summary: Summary = {
        **scores,
        "seen_in_training": int(seen.sum()),
        "by": by,
        "gaps": find_gaps(by),
        "cautions": [],
    }
    if seen.any():
        summary["seen"] = of(answers.seen)
        if not seen.all():
            summary["unseen"] = of(~answers.seen)
    summary["cautions"] = [
        *cautions(answers),
        *_of_decisions(summary, answers),
        *unpredicted("The model", [answers]),
    ]
    return summary


def cautions(answers: Answers) -> list[str]:
    """Reasons that lie in the images, whatever the model."""
    answers, found = answers.scored, []
    if seen := int(answers.seen.sum()):
        found.append(
            f"The model met {seen:,} of these {len(answers.seen):,} images, or their eye or "
            "patient, in training. Only the unseen ones say how it does on new patients."
        )
    sizes = dict(zip(answers.task.classes, (answers.labels.present == 1).sum(axis=0), strict=True))
    if small := [f"{name} ({size})" for name, size in sizes.items() if 0 < size < FEW]:
        found.append(
            f"These classes have under {FEW} images here: {some(small)}. Their scores say little, "
            "and the intervals of the macro averages are too narrow."
        )
    if lacking := [name for name, size in sizes.items() if not size]:
        found.append(
            f"Means are over the {count(len(sizes) - len(lacking), 'class', 'classes')} present. "
            f"No image has {some(lacking)}."
        )
    if unknown := sum(sample.patient is None for sample in answers.samples):
        found.append(
            f"{unknown:,} of {len(answers.samples):,} images have no patient id. If a patient gave "
            "both eyes, the scores may be too high and the intervals too narrow."
        )
    return found


def unpredicted(who: str, runs: Iterable[Answers]) -> list[str]:
    """A caution if a class has images and no predictions, which leaves its precision undefined."""
    missed = set()
    for run in runs:
        _, present, named, _ = run.scored.marks.sum(axis=0)[:, :-1]
        missed |= {*run.names((present > 0) & (named == 0))}
    if not missed:
        return []
    return [
        f"{who} never predicted {some(sorted(missed))}. Macro and weighted precision leave such "
        "classes out, and so flatter it; F1 does not."
    ]


def _of_decisions(summary: Summary, answers: Answers) -> list[str]:
    found = []
    if summary["rejected"]:
        found.append(
            f"The scores include {count(summary['rejected'], 'rejected image')}, by the model's "
            "best guess. `predict` gives such an image no class."
        )
    if answers.judge.trust.most_doubt is None:
        found.append("This model has no calibration or thresholds. `swinecat calibrate` fits them.")
    if (referral := summary["screening"].get("images")) and referral["undecided"]:
        found.append(
            f"The labels of {count(referral['undecided'], 'image')} don't say whether to refer for "
            f"{referral['rule']}, so the referral is scored without them. See --refer-for."
        )
    return found + gap_notes(summary)


def gap_notes(summary: Summary) -> list[str]:
    return [
        f"{gap['figure']} differs by {gap['column']} more than chance explains (corrected p "
        f"{'< 0.001' if gap['p'] < 0.001 else format(gap['p'], '.3f')}): it is lowest for "
        f"{gap['lowest']}, and highest for {gap['highest']}."
        for gap in summary["gaps"]
    ]
