"""Scoring what a model does with its answers: when it gives them, and whom it refers."""

from collections import Counter
from typing import Any

import numpy as np

from swinecat.data.groups import members
from swinecat.evaluation.answers import Answers
from swinecat.evaluation.arithmetic import plain, ratio
from swinecat.evaluation.intervals import Bootstrap, percentile_interval, share_interval
from swinecat.inference.trust import Trust, Verdicts
from swinecat.text import count

_BINS = 8

TRUST_FIGURES = {
    "coverage": "Answered ok",
    "ok_accuracy": "Accuracy when ok",
    "missed": "Diseased, yet healthy and ok",
    "accuracy_if_rejected_are_wrong": "Accuracy if rejected is wrong",
    "ece": "Calibration error",
}
SCREENING_FIGURES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
}


def with_trust(
    scores: dict[str, Any],
    answers: Answers,
    verdicts: Verdicts,
    trust: Trust,
    prevalence: float | None,
) -> dict[str, Any]:
    """`scores`, and the count of each status, the figures of trust and those of screening."""
    statuses = {s: int((verdicts.status == s).sum()) for s in ("ok", "uncertain", "rejected")}
    notes = list(scores["cautions"])
    if statuses["rejected"]:
        notes.append(
            f"The scores include {count(statuses['rejected'], 'rejected image')}, by the model's "
            "best guess. `predict` gives such an image no class."
        )
    if not trust.validation:
        notes.append("This model has no calibration or thresholds. `swinecat calibrate` fits them.")
    per_class = scores["per_class"]
    if trust.thresholds:
        rows = zip(per_class.items(), trust.thresholds, strict=True)
        per_class = {name: row | {"threshold": threshold} for (name, row), threshold in rows}
    return scores | {
        **statuses,
        "per_class": per_class,
        "trust": _trust_figures(answers, verdicts, trust),
        "screening": _screening(answers, verdicts, trust, prevalence),
        "cautions": notes,
    }


def calibration_bins(answers: Answers) -> np.ndarray:
    """images x 3 x bins of equal count: in an image's bin, 1, its confidence, and its hit."""
    images = np.arange(len(answers.samples))
    top = answers.probabilities.argmax(axis=1)
    confidence, hit = answers.probabilities[images, top], answers.present[images, top]
    bins = np.zeros((len(images), 3, _BINS))
    for number, inside in enumerate(np.array_split(confidence.argsort(kind="stable"), _BINS)):
        bins[inside, :, number] = np.column_stack([inside >= 0, confidence[inside], hit[inside]])
    return bins


def _calibration_error(sums: np.ndarray) -> np.ndarray:
    images, confidence, hits = np.moveaxis(sums, -2, 0)
    return np.abs(confidence - hits).sum(axis=-1) / images.sum(axis=-1)


def _shares(
    bootstrap: Bootstrap, pairs: dict[str, tuple[np.ndarray, np.ndarray]]
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """For each (hits, among): the share with its interval, and the share in each resample."""
    flags = np.array([(hits & among, among) for hits, among in pairs.values()]).T
    hits, totals = flags.sum(axis=0)
    resampled = dict(zip(pairs, ratio(*bootstrap.sums(flags).transpose(1, 2, 0)), strict=True))
    found: dict[str, Any] = {"intervals": {}}
    for name, share, total in zip(pairs, ratio(hits, totals), totals, strict=True):
        found[name] = plain(share)
        found["intervals"][name] = share_interval(share, total, resampled[name])
    return found, resampled


def _trust_figures(answers: Answers, verdicts: Verdicts, trust: Trust) -> dict[str, Any]:
    bootstrap, bins = Bootstrap(answers.groups), calibration_bins(answers)
    ok, rejected = verdicts.status == "ok", verdicts.status == "rejected"
    everything = np.ones_like(ok)
    diseased = (trust.diseases(answers.present).sum(axis=1) > 0) & bool(trust.healthy)
    found, _ = _shares(
        bootstrap,
        {
            "coverage": (ok, everything),
            "ok_accuracy": (answers.correct, ok),
            "missed": (ok & ~trust.diseases(answers.called).any(axis=1), diseased),
            "accuracy_if_rejected_are_wrong": (answers.correct & ~rejected, everything),
        },
    )
    error = float(_calibration_error(bins.sum(axis=0)))
    # Noise only adds to an absolute gap, so the resamples say nothing of how low it may be.
    drawn = percentile_interval(_calibration_error(bootstrap.sums(bins)))
    found["intervals"]["ece"] = drawn and (max(0, min(drawn[0], 2 * error - drawn[1])), drawn[1])
    return found | {
        "ece": error,
        "error_rate": trust.error_rate,
        "sensitivity": trust.sensitivity,
        "rejected_for": dict(Counter(verdicts.why[row] for row in np.flatnonzero(rejected))),
    }


def _screening(
    answers: Answers, verdicts: Verdicts, trust: Trust, prevalence: float | None
) -> dict[str, Any]:
    if verdicts.refer is None:
        return {}
    flags = np.column_stack([trust.diseases(answers.present).any(axis=1), verdicts.refer])
    found = {"images": _referrals(flags, answers.groups, prevalence)}
    patients = [sample.patient for sample in answers.samples]
    if known := [rows for rows in members(patients) if patients[rows[0]] is not None]:
        rolled = np.array([flags[rows].any(axis=0) for rows in known])
        found["patients"] = _referrals(rolled, answers.groups[[r[0] for r in known]], prevalence)
    return found


def _referrals(flags: np.ndarray, groups: np.ndarray, prevalence: float | None) -> dict[str, Any]:
    diseased, referred = flags.T
    prevalence = prevalence or float(diseased.mean())
    pairs = {"sensitivity": (referred, diseased), "specificity": (~referred, ~diseased)}
    found, resampled = _shares(Bootstrap(groups), pairs)
    rates = np.array([found[name] for name in pairs], float)
    drawn = _predictive_values(prevalence, *resampled.values())
    for name, value in _predictive_values(prevalence, *rates).items():
        found[name] = plain(value)
        # Where no resample has a miss, the rates' own intervals still say how many there may be.
        ends = [found["intervals"][rate] or (np.nan, np.nan) for rate in pairs]
        bounds = _predictive_values(prevalence, *np.array(ends))[name]
        wide = None if np.isnan(bounds).any() else tuple(bounds.tolist())
        found["intervals"][name] = percentile_interval(drawn[name]) or wide
    return found | {"count": len(flags), "prevalence": prevalence}


def _predictive_values(
    prevalence: float, sensitivity: np.ndarray, specificity: np.ndarray
) -> dict[str, np.ndarray]:
    caught, cleared = sensitivity * prevalence, specificity * (1 - prevalence)
    return {
        "ppv": ratio(caught, caught + (1 - specificity) * (1 - prevalence)),
        "npv": ratio(cleared, cleared + (1 - sensitivity) * prevalence),
    }
