"""`swinecat.calibrate`: a copy of a model, adapted to one clinic with no PyTorch."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np

from swinecat.api.model import Model, ModelLike, load
from swinecat.common.errors import SwinecatError, check_shares
from swinecat.common.files import replacing_together
from swinecat.common.locking import locked
from swinecat.common.progress import log
from swinecat.common.text import count
from swinecat.data.readers.dataset import Data, read_data
from swinecat.data.readers.options import DataOptions, as_list
from swinecat.data.tasks import with_healthy
from swinecat.evaluation.fitting.adapting import adapt
from swinecat.evaluation.fitting.fairness import check_sample, what_to_expect
from swinecat.evaluation.fitting.trust import Aims
from swinecat.evaluation.running import run_models
from swinecat.evaluation.scoring.summary import summarise
from swinecat.folder.layout import GRAPH, MANIFEST, WEIGHTS, holds_a_run
from swinecat.labels.names import is_healthy
from swinecat.labels.rules import Rule


def calibrate(
    data: Data,
    out: str | os.PathLike[str],
    model: ModelLike = None,
    *,
    error_rate: float | None = None,
    sensitivity: float | None = None,
    refer_for: str | Sequence[str] | None = None,
    healthy: str | Sequence[str] | None = None,
    **options: Unpack[DataOptions],
) -> Model:
    """Adapt a model to your own labelled photographs. Settings that are None stay the model's.

    Its `scores` say what to expect, by cross-validation.

    Args:
        out: The model folder to write.
        healthy: The classes that need no referral.
    """
    check_shares(error_rate=error_rate, sensitivity=sensitivity)
    found, old, folder = read_data(data, options), load(model), Path(out)
    task = with_healthy(old.task, as_list(healthy))
    if not task.healthy and not healthy:  # format 1 stored none
        task = with_healthy(task, [name for name in task.classes if is_healthy(name)])
    rule = Rule.parse(task, as_list(refer_for) or old.trust.refer_for)
    aims = Aims(error_rate, sensitivity, rule.terms or [str(rule)])
    manifest = replace(old.manifest, task=task, trust=replace(old.trust, refer_for=rule.terms))
    with locked(folder):
        if holds_a_run(folder):
            raise SwinecatError(f"{folder} already holds a model. Choose another --out.")
        (trial,) = run_models(
            [Model(old.folder, manifest, old.runtime)], found, [manifest.trained_on]
        )
        if trained := int(trial.answers.seen.sum()):
            log.warning("Left out %s that the model was trained on", count(trained, "image"))
        known = ~np.isnan(task.targets(trial.answers.labels)).all(axis=1) | (
            trial.answers.to_refer >= 0
        )
        fresh = known & ~trial.answers.seen
        before = trial.answers.where(fresh)
        check_sample(before)
        adapted = adapt(before, trial.readings.where(fresh), manifest.gate, aims)
        scores = summarise(adapted.expected, {})
        scores["cautions"] = what_to_expect(scores, adapted, before, old.trust)
        used = sorted({*manifest.split.get("val", ()), *trial.checksums[fresh].tolist()})
        manifest = replace(
            manifest,
            trust=adapted.trust,
            metrics={"cross-validation": scores},
            split=manifest.split | {"val": used},
        )
        copied = [name for name in (GRAPH, WEIGHTS) if (old.folder / name).exists()]
        with replacing_together(*(folder / name for name in (*copied, MANIFEST))) as (
            *drafts,
            last,
        ):
            for name, draft in zip(copied, drafts, strict=True):
                shutil.copyfile(old.folder / name, draft)
            manifest.named().save(last)
    calibrated = load(folder)
    calibrated.unreadable = trial.unreadable
    return calibrated
