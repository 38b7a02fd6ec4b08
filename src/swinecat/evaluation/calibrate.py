"""A copy of a model whose calibration and thresholds are refitted, with its weights unchanged."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from swinecat.data.samples import Sample
from swinecat.errors import SwinecatError
from swinecat.evaluation.evaluate import Evaluation, evaluate
from swinecat.evaluation.fitting import fit_trust, healthy_classes
from swinecat.files import replacing_together
from swinecat.inference.manifest import FOLDER_FILES, GRAPH, MANIFEST, WEIGHTS
from swinecat.inference.model import Model
from swinecat.inference.trust import Trust
from swinecat.progress import log
from swinecat.text import count

_FEWEST = 20


def calibrate(
    model: Model,
    samples: list[Sample],
    out: Path,
    error_rate: float | None,
    sensitivity: float | None,
    healthy: Sequence[str] | None,
) -> tuple[Trust, Evaluation]:
    """Write the new model folder. Settings that are None stay the model's."""
    if out.is_file() or any((out / name).exists() for name in FOLDER_FILES):
        raise SwinecatError(f"{out} already holds a model or is a file. Choose another --out.")
    manifest, old = model.manifest, model.trust
    classes = (
        old.healthy if old.healthy and not healthy else healthy_classes(model.classes, healthy)
    )
    result = evaluate(model, samples, manifest.trained_on)
    fresh = ~result.answers.seen
    if trained := int((~fresh).sum()):
        log.warning("Left out %s that the model was trained on", count(trained, "image"))
    if fresh.sum() < _FEWEST or result.answers.present[fresh].any(axis=0).sum() < 2:
        raise SwinecatError(
            f"Calibration needs {_FEWEST} images, of two classes or more, that the model was not "
            f"trained on; there are {fresh.sum()}. A hundred or more is better."
        )
    trust = fit_trust(
        result.raw[fresh],
        result.answers.present[fresh],
        result.strains,
        classes,
        old.multi_label,
        error_rate or old.error_rate,
        sensitivity or old.sensitivity,
        elsewhere=True,
    )
    used = sorted({*manifest.split.get("val", ()), *result.checksums[fresh].tolist()})
    # The stored scores were those of the old thresholds.
    manifest = replace(manifest, trust=trust, metrics={}, split=manifest.split | {"val": used})
    copied = [name for name in (GRAPH, WEIGHTS) if (model.folder / name).exists()]
    with replacing_together(*(out / name for name in (*copied, MANIFEST))) as (*drafts, last):
        for name, draft in zip(copied, drafts, strict=True):
            shutil.copyfile(model.folder / name, draft)
        manifest.save(last)
    return trust, result
