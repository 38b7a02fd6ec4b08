"""From a network's outputs to what can be said: probabilities, a status, and whether to refer."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from swinecat.errors import SwinecatError
from swinecat.images.quality import CHECKS, FAULTS

ERROR_RATE = 0.10
SENSITIVITY = 0.95
MISS_COST = 3  # calling a diseased eye healthy counts as this many other mistakes

_CAUTIONS = {
    "grey": "the photograph has no colour, unlike those that the model learned from",
    "missed": "disease can't be ruled out",
    "doubt": "the model is not sure enough of its answer",
}


class Verdicts(NamedTuple):
    """Each array has a row for each image."""

    probabilities: np.ndarray
    called: np.ndarray  # for each class, whether it is named
    doubt: np.ndarray
    status: np.ndarray
    why: list[str | None]  # for any status but `ok`
    refer: np.ndarray | None  # None where no class is known to be healthy


@dataclass(frozen=True)
class Trust:
    """What was fitted on validation images; docs/model-folder.md describes each field.

    With the defaults nothing was fitted, and every answer is `ok`.
    """

    temperature: float = 1.0
    offsets: list[float] | None = None
    thresholds: list[float] | None = None
    healthy: list[int] = field(default_factory=list)
    limits: dict[str, float] = field(default_factory=dict)
    error_rate: float | None = None
    most_doubt: float | None = None
    sensitivity: float | None = None
    refer_above: float | None = None
    validation: list[list[float]] = field(default_factory=list)

    @property
    def multi_label(self) -> bool:
        return self.thresholds is not None

    def calibrated(self, raw: np.ndarray) -> np.ndarray:
        scaled = logits(raw, self.multi_label) / self.temperature + np.array(self.offsets or 0)
        if self.multi_label:
            return 1 / (1 + np.exp(-scaled))
        odds = np.exp(scaled - scaled.max(axis=-1, keepdims=True))
        return odds / odds.sum(axis=-1, keepdims=True)

    def called(self, probabilities: np.ndarray) -> np.ndarray:
        """The classes that reach their thresholds or, failing any, the likeliest."""
        likeliest = np.arange(probabilities.shape[1]) == probabilities.argmax(axis=1)[:, None]
        if not self.multi_label:
            return likeliest
        reached = probabilities >= np.array(self.thresholds)
        return np.where(reached.any(axis=1, keepdims=True), reached, likeliest)

    def diseases(self, by_class: np.ndarray) -> np.ndarray:
        """The columns of the classes that are not healthy."""
        return np.delete(by_class, self.healthy, axis=1)

    def risks(self, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each answer's expected cost, its chance of disease, and whether it names none."""
        called, diseases = self.called(probabilities), self.diseases(probabilities)
        if self.multi_label:
            right = np.where(called, probabilities, 1 - probabilities).prod(axis=1)
            disease = diseases.max(axis=1)
        else:
            right, disease = probabilities.max(axis=1), diseases.sum(axis=1)
        cleared = self.diseases(called).sum(axis=1) == 0
        return 1 - right + (MISS_COST - 1) * disease * cleared, disease, cleared

    def judge(self, raw: np.ndarray, strains: np.ndarray) -> Verdicts:
        """The verdicts for images x classes of a graph's outputs, and those images' strains."""
        probabilities = self.calibrated(raw)
        doubt, disease, cleared = self.risks(probabilities)
        fails = strains > [self.limits.get(name, np.inf) for name in CHECKS]
        causes = dict(zip(CHECKS, fails.T, strict=True))
        unsure = doubt > (np.inf if self.most_doubt is None else self.most_doubt)
        refer = None
        if self.refer_above is not None:
            refer = (disease >= self.refer_above) | ~cleared
            unsure |= refer & cleared  # `ok` and Healthy must never stand beside a referral
            refer |= fails.any(axis=1)
        causes |= {"missed": unsure & cleared, "doubt": unsure}
        first = [next((k for k, v in causes.items() if v[row]), "") for row in range(len(raw))]
        status = ["rejected" if k in FAULTS else "uncertain" if k else "ok" for k in first]
        why = [FAULTS.get(cause) or _CAUTIONS.get(cause) for cause in first]
        called = self.called(probabilities)
        return Verdicts(probabilities, called, doubt, np.array(status), why, refer)

    def at(self, error_rate: float | None, sensitivity: float | None) -> "Trust":
        """The same, with its two thresholds set anew from the validation answers."""
        if error_rate is None and sensitivity is None:
            return self
        check_shares(error_rate=error_rate, sensitivity=sensitivity)
        if not self.validation:
            raise SwinecatError("This model has no thresholds. Fit them with `swinecat calibrate`.")
        if sensitivity is not None and not self.healthy:
            raise SwinecatError(
                "A sensitivity needs a class that means no disease. "
                "Name it with `swinecat calibrate --healthy CLASS`."
            )
        error_rate = error_rate or self.error_rate or ERROR_RATE
        doubt, disease, cleared, wrong, diseased = np.array(self.validation).T
        refer_above = None
        if self.healthy:
            sensitivity = sensitivity or self.sensitivity or SENSITIVITY
            refer_above = referral_threshold(disease[diseased > 0], sensitivity)
            free = (cleared == 0) | (disease < refer_above)
            doubt, wrong = doubt[free], wrong[free]
        return replace(
            self,
            error_rate=error_rate,
            most_doubt=doubt_threshold(doubt, wrong, error_rate),
            sensitivity=sensitivity,
            refer_above=refer_above,
        )


def logits(raw: np.ndarray, multi_label: bool) -> np.ndarray:
    """What a graph's softmax or sigmoid was given."""
    raw = raw.astype(float)
    if multi_label:
        raw = raw.clip(1e-7, 1 - 1e-7)
        return np.log(raw / (1 - raw))
    return np.log(raw.clip(1e-38))


def doubt_threshold(doubt: np.ndarray, wrong: np.ndarray, error_rate: float) -> float:
    """The most doubt that keeps to the error rate even if the next answer is wrong; else -1."""
    order = np.lexsort((-wrong, doubt))
    ranked = doubt[order]
    rates = (wrong[order].cumsum() + 1) / (np.arange(len(order)) + 2)
    last_of_its_doubt = np.diff(ranked, append=np.inf) > 0
    passing = ranked[(rates <= error_rate) & last_of_its_doubt]
    if not passing.size:
        return -1.0
    # Where validation was too easy to show a limit, calibrated probabilities give one.
    return float(max(passing[-1], error_rate) if passing[-1] == ranked[-1] else passing[-1])


def referral_threshold(disease: np.ndarray, sensitivity: float) -> float:
    """The score that a new diseased eye reaches with a chance of `sensitivity` (split conformal).

    With too few diseased eyes for that, it is below them all, and no more than the miss rate.
    """
    rank = int((1 - sensitivity) * (len(disease) + 1) + 1e-9)
    if rank and disease.size:
        return float(min(np.sort(disease)[rank - 1], 0.5))
    return float(disease.min(initial=min(1 - sensitivity, 0.5)))


def check_shares(**shares: float | None) -> None:
    for name, share in shares.items():
        if share is not None and not 0 < share < 1:
            raise SwinecatError(
                f"The {name.replace('_', ' ')} is a fraction between 0 and 1, not {share:g}. "
                "Write 5% as 0.05."
            )
