"""Whether some images are a fair sample to adapt a model on, and what the result is worth."""

import math

import numpy as np

from swinecat.common.errors import SwinecatError
from swinecat.decision.thresholds import cases
from swinecat.evaluation.answers import Answers
from swinecat.evaluation.fitting.adapting import Adapted
from swinecat.evaluation.scoring.records import Summary
from swinecat.folder.trust import Trust
from swinecat.metrics.intervals import Z

_FEWEST, _FEWEST_EACH = 20, 3
_WANTED_REACH = 0.05  # of an interval, on either side
_NOTABLE = 0.1  # a fall in specificity

_FAIR = (
    "Label photographs that were taken in turn or picked at random, whatever the model said of "
    "them, or give each row's `chance_of_selection`."
)


def check_sample(answers: Answers) -> None:
    """Refuse images from which only a worse model can come."""
    truth, kinds = (
        answers.to_refer,
        len(np.unique(np.nan_to_num(answers.labels.present, nan=-1), axis=0)),
    )
    kinds += len(np.unique(np.nan_to_num(answers.labels.grades, nan=-1), axis=0)) - 1
    if len(truth) < _FEWEST or kinds < 2 or len(set(answers.groups)) < 5:
        raise SwinecatError(
            f"Calibration needs {_FEWEST} images, of two classes or more and of five patients, "
            f"that the model was not trained on; there are {len(truth)}. "
            "A hundred or more is better."
        )
    wrong, rule = (
        answers.bootstrap.share(answers.contradicted == 1, answers.contradicted >= 0),
        answers.judge.rule,
    )
    area = (
        answers.bootstrap.auroc(truth, answers.verdicts.opinions.risk).value
        if rule.decides
        else None
    )
    if ((wrong.value or 0) > 0.9 and (area or 0) < 0.9) or (area is not None and area < 0.5):
        raise SwinecatError(
            "The model does no better than chance on these images, as it would on a collection of "
            f"its mistakes, or with labels that are swapped. Fitting to them would harm it. {_FAIR}"
        )
    if rule.decides and (ill := int((truth == 1).sum())) < _FEWEST_EACH:
        raise SwinecatError(
            f"Only {ill} of these images are to be referred for {rule}, and no threshold can be "
            "set from so few. Add some, or name what you screen for with --refer-for."
        )


def what_to_expect(scores: Summary, adapted: Adapted, before: Answers, old: Trust) -> list[str]:
    """Notes on the cross-validated scores. `before` holds the old model's answers."""
    fate = "refitted, for a gain" if adapted.refitted else "kept, since refitting showed no gain"
    notes = [
        f"The last layer was {fate} in cross-validation. These scores hold for patients like the "
        "ones given, if those are a fair sample."
    ]
    if not (referral := scores["screening"].get("images")):
        return notes
    rates = {"sensitivity": referral["sensitivity"], "specificity": referral["specificity"]}
    if referral["specificity"] is None:
        return [
            *notes,
            f"No image is known to be free of {referral['rule']}, so the specificity is unknown. "
            "See --refer-for.",
        ]
    if (
        referred := before.verdicts.refer
    ) is not None and before.judge.trust.refer_for == old.refer_for:
        was = [
            before.bootstrap.share(referred == side, before.to_refer == side).value or 0
            for side in (1, 0)
        ]
        notes.append(
            f"Before, the sensitivity on these images was {was[0]:.2f}, "
            f"and the specificity {was[1]:.2f}."
        )
    if (own := _own_specificity(before, old)) and referral["specificity"] < own - _NOTABLE:
        notes.append(
            f"Warning: expect a specificity of {referral['specificity']:.2f}, where the model had "
            f"{own:.2f} on its own held-out images. If these images were picked for being hard, "
            f"don't use this model. {_FAIR}"
        )
    shares = {"sensitivity": referral["diseased"] / referral["count"]}
    shares["specificity"] = 1 - shares["sensitivity"]
    needed = max(
        Z**2 * max(p * (1 - p), 0.05) / _WANTED_REACH**2 / shares[name]
        for name, p in rates.items()
        if p is not None
    )
    if (more := 10 * math.ceil((needed - referral["count"]) / 10)) > 0:
        notes.append(
            f"About {more:,} more labelled images like these would narrow the intervals of "
            f"sensitivity and specificity to {_WANTED_REACH:g} on either side."
        )
    return notes


def _own_specificity(before: Answers, old: Trust) -> float | None:
    """Under the rule that it was fitted for, if that is still the rule."""
    if old.refer_above is None or before.judge.trust.refer_for != old.refer_for:
        return None
    held = cases(before.task, old)
    cleared = (held.risk < old.refer_above) & ~(held.named & old.refer_named)
    return float(cleared[held.truth == 0].mean()) if (held.truth == 0).any() else None
