"""One model's scores, with their intervals."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from swinecat.data.classes import spelling
from swinecat.data.groups import members
from swinecat.data.samples import Sample
from swinecat.errors import SwinecatError
from swinecat.evaluation.answers import Answers
from swinecat.evaluation.arithmetic import plain
from swinecat.evaluation.intervals import (
    Bootstrap,
    Interval,
    percentile_interval,
    resampled_auroc,
    share_interval,
)
from swinecat.evaluation.metrics import FEW, class_figures, headline, marks, score, tally
from swinecat.text import some

_MOST_VALUES = 20  # in a column that is scored without being asked for
_MOST_VALUES_ASKED = 200


def summarise(answers: Answers, by: Sequence[str] = ()) -> dict[str, Any]:
    """The scores, with intervals, the scores by column, and reasons to distrust them.

    Args:
        by: Headers to score by. By default, those of the columns with few values.
    """
    scores = score(answers)
    scores["seen_in_training"] = int(answers.seen.sum())
    bootstrap = Bootstrap(answers.groups)
    tallies = bootstrap.sums(marks([answers]))
    scores["patients"] = bootstrap.size
    scores["intervals"] = headline_intervals(
        scores["accuracy"], scores["images"], tallies, answers.multi_label
    )
    for kind, chosen in (("seen", answers.seen), ("unseen", ~answers.seen)):
        if answers.seen.any() and chosen.any():
            scores[kind] = _with_intervals(answers.where(chosen))

    resampled = class_figures(tallies[:, 0])
    called = answers.called.sum(axis=0)
    for index, row in enumerate(scores["per_class"].values()):
        others = scores["images"] - row["images"]
        totals = {"precision": called[index], "recall": row["images"], "specificity": others}
        pair = (answers.present[:, index], answers.probabilities[:, index])
        enough = min(row["images"], others) >= FEW  # resampling a handful shows no real spread
        row["intervals"] = {
            **{k: share_interval(row[k], n, resampled[k][:, index]) for k, n in totals.items()},
            "f1": percentile_interval(resampled["f1"][:, index]) if enough else None,
            "auroc": percentile_interval(resampled_auroc(bootstrap, *pair)) if enough else None,
        }
    columns = by or _few_valued_columns(answers.samples)
    scores["by"] = {column: _scores_by(answers, column) for column in columns}
    scores["cautions"] = cautions(answers) + unpredicted("The model", [answers])
    return scores


def headline_intervals(
    accuracy: float, images: int, tallies: np.ndarray, multi_label: bool
) -> dict[str, Interval | None]:
    """Intervals for the mean over runs, from a tally for each resample and run."""
    resampled = {name: values.mean(axis=1) for name, values in headline(tallies).items()}
    intervals = {name: percentile_interval(values) for name, values in resampled.items()}
    intervals["accuracy"] = share_interval(accuracy, images, resampled["accuracy"])
    if not multi_label:  # then they are one figure
        intervals["weighted_recall"] = intervals["accuracy"]
    return intervals


def cautions(answers: Answers) -> list[str]:
    """Reasons not to take the scores at face value."""
    found = []
    if seen := int(answers.seen.sum()):
        found.append(
            f"The model met {seen:,} of these {len(answers.seen):,} images, or their eye or "
            "patient, in training. Only the unseen ones say how it does on new patients."
        )
    sizes = answers.present.sum(axis=0)
    if small := [
        f"{name} ({n})" for name, n in zip(answers.classes, sizes, strict=True) if 0 < n < FEW
    ]:
        found.append(
            f"These classes have under {FEW} images here: {some(small)}. Their scores say little, "
            "and the intervals of the macro averages are too narrow."
        )
    if unknown := sum(sample.patient is None for sample in answers.samples):
        found.append(
            f"{unknown:,} of {len(answers.samples):,} images have no patient id. If a patient gave "
            "both eyes, the scores may be too high and the intervals too narrow."
        )
    return found


def unpredicted(who: str, runs: Iterable[Answers]) -> list[str]:
    """A caution if a class has images and no predictions, which leaves its precision undefined."""
    missed = {c for run in runs for c in run.names(run.present.max(0) > run.called.max(0))}
    if not missed:
        return []
    return [
        f"{who} never predicted {some(sorted(missed))}. Macro and weighted precision leave such "
        "classes out, and so flatter it; F1 does not."
    ]


def find_columns(samples: list[Sample], names: Sequence[str]) -> list[str]:
    """The table's headers for the columns that the user named."""
    headers = {spelling(header): header for header in samples[0].columns}
    found = []
    for name in names:
        if (header := headers.get(spelling(name))) is None:
            others = some(map(repr, headers.values()), 20) or "none"
            raise SwinecatError(f"--by {name!r} is none of the data's other columns ({others}).")
        if len(_values(samples, header)) > _MOST_VALUES_ASKED:
            raise SwinecatError(
                f"--by {name!r} has over {_MOST_VALUES_ASKED} values. Put them in bands first."
            )
        found.append(header)
    return found


def _values(samples: list[Sample], column: str) -> list[list[int]]:
    return members(" ".join(sample.columns[column].casefold().split()) for sample in samples)


def _few_valued_columns(samples: list[Sample]) -> list[str]:
    most = min(_MOST_VALUES, len(samples) / 3)
    return [column for column in samples[0].columns if 1 < len(_values(samples, column)) <= most]


def _scores_by(answers: Answers, column: str) -> dict[str, Any]:
    found = {}
    for indices in _values(answers.samples, column):
        part = answers.where(np.isin(np.arange(len(answers.samples)), indices))
        found[part.samples[0].columns[column] or "(empty)"] = _with_intervals(part)
    return dict(sorted(found.items()))


def _with_intervals(answers: Answers) -> dict[str, Any]:
    images, figures = len(answers.samples), headline(tally(answers))
    tallies = Bootstrap(answers.groups).sums(marks([answers]))
    return {
        "images": images,
        **{name: plain(value) for name, value in figures.items()},
        "intervals": headline_intervals(
            float(figures["accuracy"]), images, tallies, answers.multi_label
        ),
    }
