"""One training run, from DATA to a model folder."""

import itertools
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from swinecat.data.classes import in_order
from swinecat.data.dataset import labelled
from swinecat.data.prepared import Prepared, prepare
from swinecat.data.samples import Sample
from swinecat.data.store import PixelStore
from swinecat.errors import SwinecatError
from swinecat.evaluation.fitting import healthy_classes
from swinecat.files import remove_drafts
from swinecat.inference.manifest import Manifest, read_manifest
from swinecat.progress import log
from swinecat.training.checkpoint import Checkpoint
from swinecat.training.device import Device
from swinecat.training.earlier import check_output, continues, earlier_recipe, resumed_settings
from swinecat.training.loop import FineTuner, divisible
from swinecat.training.probe import fit_head
from swinecat.training.publish import Trained, private_folder, publish
from swinecat.training.recipes import Settings
from swinecat.training.start import Start
from swinecat.training.team import Team


def train(
    samples: list[Sample],
    out: Path,
    chosen: dict[str, Any],
    *,
    resume: bool = False,
    overwrite: bool = False,
) -> tuple[Manifest | None, dict[str, str]]:
    """Train with the `Settings` in `chosen`.

    Returns:
        The model's manifest, as `fit` gives it, and the reason for each unreadable file.
    """
    team = Team()
    check_output(out, resume, overwrite)
    settings = resumed_settings(out, chosen) if resume else Settings(**chosen)
    samples = labelled(samples, single=settings.single_label)
    if settings.healthy:  # a misspelt name must not come to light after hours
        healthy_classes(in_order(c for sample in samples for c in sample.labels), settings.healthy)
    start = Start.of(settings, earlier_recipe(out) if resume else None)
    if start.source and start.source[0].resolve() == out.resolve():
        raise SwinecatError("--out is the --from model. Choose another --out.")
    start.check()
    if team.leads:
        private_folder(out).mkdir(parents=True, exist_ok=True)
    with closing(open_store(samples, start, out)) as store:
        with team.leader_first():
            data = prepare(samples, store, start.settings.split, start.settings.seed)
        if team.leads and not resume and not overwrite:
            _set_aside(private_folder(out))
        return fit(start, data, out, resume=resume), store.unreadable


def open_store(samples: list[Sample], start: Start, out: Path) -> PixelStore:
    """Decode the images onto the disk of `out`, which the leading process makes."""
    if (team := Team()).leads:
        out.mkdir(parents=True, exist_ok=True)
    team.meet()
    return PixelStore([sample.path for sample in samples], start.framing, out)


def _set_aside(private: Path) -> None:
    """Keep the records of an earlier model that was moved away from `--out`."""
    if any(private.iterdir()):
        names = (private.with_suffix(f".{number}.private") for number in itertools.count(1))
        kept = private.rename(next(name for name in names if not name.exists()))
        log.info("An earlier model's report and split are now in %s", kept)


def describe(start: Start, data: Prepared) -> dict[str, Any]:
    """All that decides a run's result."""
    return asdict(start.settings) | {
        "arch": start.architecture["name"],
        "image_size": start.framing.size,
        "method": asdict(start.recipe),
        "source_graph": start.source and start.source[1].graph["sha256"],
        "data": data.fingerprint,
    }


def fit(start: Start, data: Prepared, out: Path, *, resume: bool) -> Manifest | None:
    """Train one model into `out`. An earlier model there stays until this one is ready.

    Under torchrun, only the leading process gets the manifest.
    """
    team, run = Team(), describe(start, data)
    team.agree(data.fingerprint)
    checkpoint = Checkpoint(out, run)
    going_on = resume and continues(run, out)
    if going_on and not checkpoint.path.exists():
        log.info("The run in %s had already finished.", out)
        return read_manifest(out) if team.leads else None
    healthy = healthy_classes(data.classes, start.settings.healthy or start.healthy(data.classes))
    team.meet()  # all must have looked at the folder before it changes
    if team.leads:
        if not going_on:
            checkpoint.save({})
        remove_drafts(checkpoint.path)
    team.meet()

    device = Device()
    model = start.model(data).to(device.name)
    where = f"{device}, in {team.size} processes" if team.size > 1 else device
    log.info("Training %s with the %s recipe on %s", run["arch"], start.settings.recipe, where)
    history = []
    if (plan := start.recipe.fine_tuning) and (team.leads or divisible(model)):
        plan = replace(plan, epochs=start.settings.epochs or plan.epochs)
        if teacher := start.teacher(data, device):  # it has lost blocks, and has far to go
            plan = replace(plan, learning_rate=2 * plan.learning_rate, head_speed=1)
        tuner = FineTuner(model, data, plan, start.settings.seed, device, checkpoint, teacher)
        history = tuner.run()
    elif team.leads:
        if start.settings.epochs:
            log.info("--epochs has no effect: this recipe fits the head in one go.")
        fit_head(model, data, device, checkpoint)
    if not team.leads:
        return None
    return publish(Trained(start, data, model, run, history, healthy), device, out)
