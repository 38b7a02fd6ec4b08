"""One training run: from an initial model and a training set to what its folder will hold."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import timm
import torch

from swinecat.common.files import remove_drafts
from swinecat.common.progress import log
from swinecat.data.samples import PARTS
from swinecat.decision.readings import Readings
from swinecat.decision.verdicts import Judge
from swinecat.evaluation.answers import Answers
from swinecat.evaluation.fitting.trust import Aims
from swinecat.folder.layout import STARTER
from swinecat.folder.manifest import Epoch, Manifest, Preprocessing
from swinecat.folder.migrations import Json
from swinecat.models.classifier import Classifier
from swinecat.models.hidden import match_widths
from swinecat.training.device import Device
from swinecat.training.finishing.graph import choose_graph
from swinecat.training.finishing.trust import fit_trust
from swinecat.training.fitting.loop import FineTuner
from swinecat.training.fitting.narrowing import narrow
from swinecat.training.fitting.probe import fit_head
from swinecat.training.initial_model import InitialModel
from swinecat.training.inputs.batches import Batches
from swinecat.training.inputs.training_set import TrainingSet
from swinecat.training.processes import Processes
from swinecat.training.state.checkpoint import Checkpoint, Tensors


class Trained(NamedTuple):
    """`readings` are for the part that is scored. The manifest has no scores yet."""

    manifest: Manifest
    graph: bytes
    weights: Tensors
    readings: Readings


def describe(initial: InitialModel, data: TrainingSet) -> Json:
    """All that decides a run's result."""
    return asdict(initial.settings) | {
        "arch": initial.name,
        "image_size": initial.framing.size,
        "weights": initial.weights_checksum,
        "ungradable": data.ungradable and len(data.ungradable.kept),
        "method": asdict(initial.recipe),
        "source_graph": initial.parent and initial.parent.manifest.graph["sha256"],
        "data": data.fingerprint,
        "begun_in": initial.begun_in,
        "versions": {"PyTorch": str(torch.__version__), "timm": timm.__version__},
    }


def run_training(
    initial: InitialModel, data: TrainingSet, out: Path, *, going_on: bool
) -> Trained | None:
    """Train, with checkpoints in `out`. Under torchrun, only the first process gets the result."""
    processes, run = Processes(), describe(initial, data)
    checkpoint, device = Checkpoint(out, run), Device(initial.settings.device)
    processes.meet()  # all must have looked at the folder before it changes
    if processes.leads:
        if not going_on:
            checkpoint.save({})
        remove_drafts(checkpoint.path)
    processes.meet()

    settings, model = initial.settings, initial.model(data).to(device.name)
    where = f"{device}, in {processes.size} processes" if processes.size > 1 else device
    log.info("Training %s with the %s recipe on %s", initial.name, settings.recipe, where)
    history: list[Epoch] = []
    if plan := initial.recipe.fine_tuning:
        if teacher := initial.teacher(data.task, device):  # it was cut, and has far to go
            plan = replace(plan, learning_rate=2 * plan.learning_rate, head_speed=1)
        chosen = {
            name: getattr(settings, name) for name in ("epochs", "learning_rate", "batch_size")
        }
        plan = replace(plan, **{name: value for name, value in chosen.items() if value})
        if settings.narrow:
            _narrow(model, settings.narrow, Batches(data, plan, device), checkpoint)
        history = FineTuner(model, data, plan, settings.seed, device, checkpoint, teacher).run()
        run["applied"] = asdict(plan)
    elif processes.leads:
        if settings.epochs:
            log.info("--epochs has no effect: this recipe fits the head in one go.")
        fit_head(model, data, device, checkpoint)
    return _finish(initial, data, model, device, run, history) if processes.leads else None


def _narrow(model: Classifier, share: float, batches: Batches, checkpoint: Checkpoint) -> None:
    if saved := checkpoint.load()[1].get("model"):  # another CPU might choose other channels
        match_widths(model, saved)
    else:
        narrow(model, batches.typical(), share)


def held_out_answers(
    manifest: Manifest, data: TrainingSet, readings: Readings, seen: set[str]
) -> Answers:
    """For the part that is scored, marked where the model, or its parent, has met the eye."""
    scored, judge = (
        data.indices(data.scored_part),
        Judge(manifest.task, manifest.trust, manifest.gate),
    )
    met = (data.parts != data.scored_part) | np.isin(data.store.checksums, list(seen))
    samples, groups = [data.samples[index] for index in scored], data.groups[scored]
    verdicts = judge.verdicts(readings)
    return Answers(
        judge,
        samples,
        data.labels.where(scored),
        verdicts,
        groups,
        np.isin(groups, data.groups[met]),
    )


def _finish(
    initial: InitialModel,
    data: TrainingSet,
    model: Classifier,
    device: Device,
    run: Json,
    history: list[Epoch],
) -> Trained:
    settings, framing = initial.settings, initial.framing
    reader = choose_graph(model, data, device, int8=settings.int8)
    aims = Aims(settings.error_rate, settings.sensitivity, settings.refer_for)
    checksums = np.array(data.store.checksums)
    split = {part: checksums[data.indices(part)].tolist() for part in PARTS}
    others = initial.seen.union(data.ungradable.checksums if data.ungradable else ())
    learned = initial.parent.manifest.trained_on if initial.parent else set()
    split["inherited"] = sorted(others.difference(split["train"], set(split["val"]) - learned))
    bundled = initial.parent and initial.parent.folder == STARTER
    manifest = Manifest(
        data.task,
        {**initial.architecture, "parameters": sum(w.numel() for w in model.parameters())},
        Preprocessing(
            crop=framing.crop,
            size=framing.size,
            decoded_side=framing.decoded_side,
            one_way=framing.one_way,
            mean=model.mean,
            std=model.std,
        ),
        reader.graph.record,
        initial.gate,
        recipe=run
        | {"from_model": "starter" if bundled else None},  # a path can name a clinic or a person
        history=history,
        split=split,
        trust=fit_trust(reader, data, initial.gate, aims),
    )
    readings = reader.stored(data.indices(data.scored_part))
    return Trained(manifest.named(), reader.graph.content, model.network.state_dict(), readings)
