"""Fitting a trained model's trust, on images that neither it nor its parent has learned from."""

from collections.abc import Iterator

import numpy as np

from swinecat.common.progress import log
from swinecat.common.text import count
from swinecat.data.samples import weights_of
from swinecat.decision.verdicts import Judge, gate_odds
from swinecat.evaluation.fitting.familiarity import fit_familiar
from swinecat.evaluation.fitting.gate import fit_gate_offset, fit_limits
from swinecat.evaluation.fitting.scaling import fit_scaling
from swinecat.evaluation.fitting.trust import Aims, Evidence, fit_thresholds, untrusted_classes
from swinecat.folder.trust import Trust
from swinecat.training.finishing.graph import Reader
from swinecat.training.inputs.faults import FAULTS, spoil
from swinecat.training.inputs.training_set import TrainingSet

_SUMMED_UP = 1500  # training images, for what is familiar
_SPOILED = 96
_LEAST_CAUGHT = 0.8  # of spoiled pictures, for the gate to replace the hand-set checks
_GATE_OFF = 100.0


def fit_trust(reader: Reader, data: TrainingSet, gate: list[str], aims: Aims) -> Trust:
    task, train, val = data.task, data.indices("train"), data.indices("val")
    fresh = val[~data.trained[val]]
    if len(fresh) < len(val):
        log.warning(
            "The --from model was trained on %s of the validation part: they set no threshold.",
            count(len(val) - len(fresh), "image"),
        )
    readings, labels = reader.stored(val).where(~data.trained[val]), data.labels.where(fresh)
    sources = [data.samples[index].source for index in fresh]
    weights = weights_of([data.samples[index] for index in fresh])
    temperature, offsets = fit_scaling(
        task, readings.logits.astype(float), task.targets(labels), weights
    )

    sample = np.random.default_rng(0).permutation(train)[:_SUMMED_UP]
    known = np.concatenate([sample, val])
    offset = fit_gate_offset(reader.stored(known).gate, [data.samples[i].source for i in known])
    gated = bool(gate) and _gate_works(reader, data, offset)
    trust = Trust(
        temperature,
        offsets.tolist() if offsets.any() else None,
        limits=fit_limits(np.array(data.store.severities)[data.parts != "test"], gated=gated),
        gate_offset=offset if gated or not gate else _GATE_OFF,
        familiar=fit_familiar(reader.stored(sample).features, readings.features, sources),
        rejects_strays=gated,
        untrusted=untrusted_classes(
            task, data.labels.where(train), [data.samples[i].source for i in train]
        ),
    )
    logits = Judge(task, trust, gate).calibrated(readings)
    return fit_thresholds(
        task, trust, gate, Evidence(readings, logits, labels, sources, weights), aims
    )


def _gate_works(reader: Reader, data: TrainingSet, offset: float) -> bool:
    def spoiled() -> Iterator[tuple[np.ndarray, int]]:
        random = np.random.default_rng(0)
        for index, fault in zip(
            np.resize(data.indices("val"), _SPOILED), [*FAULTS] * _SPOILED, strict=False
        ):
            yield spoil(data.store.batch([index])[0], fault, 0.9, random), index

    caught = (gate_odds(reader.altered(spoiled(), _SPOILED).gate) + offset < 0).mean()
    if caught < _LEAST_CAUGHT:
        log.info(
            "The network rejects only %.0f%% of spoiled pictures, so hand-set checks do.",
            100 * caught,
        )
    return bool(caught >= _LEAST_CAUGHT)
