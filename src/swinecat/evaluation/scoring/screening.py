"""Scoring what a model does with its answers: when it gives them, and whom it refers."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from swinecat.common.groups import members
from swinecat.data.samples import Sample, weights_of
from swinecat.evaluation.answers import Answers
from swinecat.evaluation.scoring.records import ReferralScores, TrustScores, with_intervals
from swinecat.labels.records import any_of
from swinecat.metrics.arithmetic import plain, ratio
from swinecat.metrics.calibration import calibration_bins, calibration_error, predictive_values
from swinecat.metrics.classes import FEW
from swinecat.metrics.intervals import Bootstrap, Figure, percentile_interval

Unanswered = Sequence[tuple[Sample, float]]  # images with no answer, and whether each is to refer


def trust_scores(answers: Answers) -> TrustScores:
    bootstrap, verdicts, trust = answers.bootstrap, answers.verdicts, answers.judge.trust
    ok, rejected = verdicts.status == "ok", verdicts.status == "rejected"
    everything, checked = np.ones_like(ok), ~np.isnan(answers.contradicted)
    diseased = (answers.to_refer == 1) & answers.judge.rule.decides
    bins = calibration_bins(answers.confidence, 1 - answers.contradicted)
    error, resampled = (
        plain(calibration_error(bootstrap.total(bins))),
        calibration_error(bootstrap.sums(bins)),
    )
    # Noise only adds to an absolute gap, so the resamples say nothing of how low it may be.
    drawn = percentile_interval(resampled)
    reach = drawn and (max(0, min(drawn[0], 2 * (error or 0) - drawn[1])), drawn[1])
    figures = {
        "coverage": bootstrap.share(ok, everything),
        "ok_accuracy": bootstrap.share(answers.contradicted == 0, ok & checked),
        "missed": bootstrap.share(ok & ~verdicts.opinions.named, diseased),
        "accuracy_if_rejected_are_wrong": bootstrap.share(answers.correct & ~rejected, everything),
        "unfamiliar": bootstrap.share(verdicts.cause == "unfamiliar", everything),
        "ece": Figure(error, reach, resampled),
    }
    reasons = dict(Counter(verdicts.why(row) for row in np.flatnonzero(rejected).tolist()))
    return with_intervals(
        figures, error_rate=trust.error_rate, sensitivity=trust.sensitivity, rejected_for=reasons
    )


def referral_figures(
    bootstrap: Bootstrap, truth: np.ndarray, referred: np.ndarray, risk: np.ndarray
) -> dict[str, Figure]:
    return {
        "sensitivity": bootstrap.share(referred, truth == 1),
        "specificity": bootstrap.share(~referred, truth == 0),
        "auroc": bootstrap.auroc(truth, risk, FEW),
    }


def screening_scores(
    answers: Answers, prevalence: float | None, unanswered: Unanswered = ()
) -> dict[str, ReferralScores]:
    """A patient is to refer if any eye is, and is well only if every eye is known to be."""
    if (referred := answers.verdicts.refer) is None:
        return {}
    rule, risk, truth = str(answers.judge.rule), answers.verdicts.opinions.risk, answers.to_refer
    found = {"images": _referrals(rule, answers.bootstrap, truth, referred, risk, prevalence)}

    # A photograph that can't be read clears no one.
    samples = [*answers.samples, *(sample for sample, _ in unanswered)]
    patients = [sample.patient for sample in samples]
    truth = np.append(truth, [flag for _, flag in unanswered])
    referred = np.append(referred, np.ones(len(unanswered), bool))
    risk = np.append(risk, np.ones(len(unanswered)))
    groups = np.append(answers.groups, -1 - np.arange(len(unanswered)))
    if known := [rows for rows in members(patients) if patients[rows[0]] is not None]:
        firsts = [rows[0] for rows in known]
        found["patients"] = _referrals(
            rule,
            Bootstrap(groups[firsts], weights=weights_of([samples[row] for row in firsts])),
            np.array([any_of(truth[rows]) for rows in known]),
            np.array([referred[rows].any() for rows in known]),
            np.array([risk[rows].max() for rows in known]),
            prevalence,
        )
    return found


def _referrals(
    rule: str,
    bootstrap: Bootstrap,
    truth: np.ndarray,
    referred: np.ndarray,
    risk: np.ndarray,
    prevalence: float | None,
) -> ReferralScores:
    figures, decided = referral_figures(bootstrap, truth, referred, risk), ~np.isnan(truth)
    share = prevalence or float(ratio(bootstrap.total(truth == 1), bootstrap.total(decided)))
    rates = figures["sensitivity"], figures["specificity"]
    values = predictive_values(share, *np.array([rate.value for rate in rates], float))
    drawn = predictive_values(share, *(rate.resampled for rate in rates))
    # Where no resample has a miss, the rates' own intervals still say how many there may be.
    bounds = predictive_values(share, *np.array([r.interval or (np.nan,) * 2 for r in rates]))
    for name, value in values.items():
        wide = None if np.isnan(bounds[name]).any() else tuple(bounds[name].tolist())
        figures[name] = Figure(plain(value), percentile_interval(drawn[name]) or wide, drawn[name])
    return with_intervals(
        figures,
        rule=rule,
        count=int(decided.sum()),
        diseased=int((truth == 1).sum()),
        undecided=int((~decided).sum()),
        prevalence=plain(share),
    )
