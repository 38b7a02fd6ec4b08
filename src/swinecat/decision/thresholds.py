"""Setting the limit of doubt and the threshold for referral from held-out answers."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from swinecat.common.errors import SwinecatError, check_shares
from swinecat.decision.verdicts import Judge
from swinecat.folder.trust import Trust
from swinecat.labels.records import Labels
from swinecat.labels.rules import Rule
from swinecat.labels.task import Task

ERROR_RATE = 0.10
SENSITIVITY = 0.95

_WORST_SOURCE = 1.5  # times the error rate
_FEWEST_OF_A_SOURCE = 30


class Cases(NamedTuple):
    """Held-out answers under one rule. `wrong` and `truth` are NaN where labels don't say."""

    doubt: np.ndarray
    risk: np.ndarray
    named: np.ndarray
    wrong: np.ndarray
    truth: np.ndarray
    eligible: np.ndarray
    source: np.ndarray
    weight: np.ndarray


def with_settings(
    task: Task,
    trust: Trust,
    error_rate: float | None = None,
    sensitivity: float | None = None,
    refer_for: list[str] | None = None,
) -> Trust:
    """The same trust for other settings. Those that are None stay, as do their thresholds."""
    check_shares(error_rate=error_rate, sensitivity=sensitivity)
    rule = Rule.parse(task, refer_for or trust.refer_for)
    new_rule = rule.terms != trust.refer_for
    if error_rate is None and sensitivity is None and not new_rule:
        return trust
    if not trust.held_out and (new_rule or not trust.validation):
        raise SwinecatError(
            "This model lacks the answers to set that from. Fit it with `swinecat calibrate`."
        )
    if sensitivity is not None and not rule.decides:
        raise SwinecatError(
            "A sensitivity needs to know what to refer. Give --refer-for, or name the class that "
            "means no disease with `swinecat calibrate --healthy CLASS`."
        )
    trust = replace(trust, refer_for=rule.terms, error_rate=error_rate or trust.error_rate)
    found = cases(task, trust)
    if not rule.decides:
        trust = replace(trust, sensitivity=None, refer_above=None)
    elif sensitivity is not None or new_rule or trust.refer_above is None:
        # Unless a sensitivity is asked for, whatever is named or likelier than not is referred too.
        named = trust.refer_named and sensitivity is None
        sensitivity = sensitivity or trust.sensitivity or SENSITIVITY
        ill = found.truth == 1
        above = referral_threshold(found.risk[ill], sensitivity, found.weight[ill])
        above = min(above, 0.5) if named else above
        trust = replace(trust, sensitivity=sensitivity, refer_above=above, refer_named=named)
    return replace(trust, most_doubt=_most_doubt(found, trust))


def cases(task: Task, trust: Trust) -> Cases:
    if not (held := trust.held_out):  # format 2 kept only these five figures
        doubt, risk, cleared, wrong, truth = np.array(trust.validation).T
        alike = np.ones(len(doubt))
        return Cases(doubt, risk, cleared == 0, wrong, truth, alike > 0, alike, alike)
    rows, judge = len(held["other"]), Judge(task, trust, [])
    labels = Labels(
        np.array(held["present"], float).reshape(rows, len(task.classes)),
        np.array(held["grades"], float).reshape(rows, len(task.grades)),
        np.array(held["other"], bool),
    )
    said = judge.opinions(np.array(held["logits"]).reshape(rows, len(task.outputs)))
    known = task.contradicted(labels, said.calls), judge.rule.truth(labels)
    eligible, source = np.array(held["eligible"], bool), np.array(held["source"])
    return Cases(
        said.doubt, said.risk, said.named, *known, eligible, source, np.array(held["weight"])
    )


def _most_doubt(found: Cases, trust: Trust) -> float:
    """The error rate holds over all the sources, and half as much again in the worst."""
    rate, usable = trust.error_rate or ERROR_RATE, found.eligible & ~np.isnan(found.wrong)
    if trust.refer_above is not None:
        usable &= found.named == (
            (found.risk >= trust.refer_above) | (found.named & trust.refer_named)
        )

    def limit(rows: np.ndarray, most: float) -> float:
        return doubt_threshold(found.doubt[rows], found.wrong[rows], most, found.weight[rows])

    limits = [limit(usable, rate)]
    for source in np.unique(found.source):
        own = usable & (found.source == source) & (found.doubt <= limits[0])
        if own.sum() >= _FEWEST_OF_A_SOURCE and found.wrong[own].mean() > _WORST_SOURCE * rate:
            limits.append(limit(own, _WORST_SOURCE * rate))
    if trust.held_out:
        # Another clinic may lack the easy eyes that make up for long shots here. Answers that are
        # spread evenly up to this limit still keep to the worst source's rate.
        limits.append(2 * _WORST_SOURCE * rate)
    return min(limits)


def doubt_threshold(
    doubt: np.ndarray, wrong: np.ndarray, error_rate: float, weights: np.ndarray
) -> float:
    """The most doubt that keeps to the error rate even if the next answer is wrong; else -1."""
    order = np.lexsort((-wrong, doubt))
    ranked = doubt[order]
    rates = ((wrong * weights)[order].cumsum() + 1) / (weights[order].cumsum() + 1)
    last_of_its_doubt = np.diff(ranked, append=np.inf) > 0
    passing = ranked[(rates <= error_rate) & last_of_its_doubt]
    if not passing.size:
        return -1.0
    # Where validation was too easy to show a limit, calibrated probabilities give one.
    return float(max(passing[-1], error_rate) if passing[-1] == ranked[-1] else passing[-1])


def referral_threshold(risk: np.ndarray, sensitivity: float, weights: np.ndarray) -> float:
    """The risk that a new diseased eye reaches with a chance of `sensitivity` (split conformal).

    With too few diseased eyes for that, it is below them all, and no more than the miss rate.
    """
    order = risk.argsort()
    spared = risk[order][weights[order].cumsum() <= (1 - sensitivity) * (weights.sum() + 1) + 1e-9]
    if spared.size:
        return float(spared[-1])
    return float(risk.min(initial=1 - sensitivity))
