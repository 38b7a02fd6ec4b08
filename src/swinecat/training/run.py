"""One training run, from DATA to a model folder."""

from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from swinecat.data.prepared import Prepared, prepare
from swinecat.data.samples import PARTS, Sample
from swinecat.data.store import PixelStore
from swinecat.errors import SwinecatError
from swinecat.evaluation.answers import Answers
from swinecat.files import remove_drafts, replacing
from swinecat.inference.manifest import (
    CHECKPOINT,
    FOLDER_FILES,
    GRAPH,
    STARTER,
    WEIGHTS,
    Manifest,
    read_manifest,
)
from swinecat.models.classifier import Classifier
from swinecat.progress import log
from swinecat.training.checkpoint import Checkpoint, save_tensors
from swinecat.training.device import Device
from swinecat.training.earlier import (
    earlier_run,
    refuse_to_overwrite,
    require_same,
    resumed_settings,
)
from swinecat.training.export import run_graph, runtime_graph
from swinecat.training.loop import FineTuner
from swinecat.training.probe import fit_head
from swinecat.training.recipes import RECIPES, Settings
from swinecat.training.start import Start


def private_folder(out: Path) -> Path:
    """Beside the model folder, the place for all that names a patient or shows a photograph."""
    out = out.absolute() if out.name not in ("", "..") else out.resolve()
    return out.with_name(f"{out.name}.private")


def train(
    samples: list[Sample],
    out: Path,
    chosen: dict[str, Any],
    *,
    resume: bool = False,
    overwrite: bool = False,
) -> tuple[Manifest, dict[str, str]]:
    """Train on singly labelled samples, with the `Settings` in `chosen`.

    Returns:
        The model's manifest, and the reason for each file that could not be read.
    """
    check_output(out, resume, overwrite)
    start = Start.of(resumed_settings(out, chosen) if resume else Settings(**chosen))
    if start.source and start.source[0].resolve() == out.resolve():
        raise SwinecatError("--out is the --from model. Choose another --out.")
    start.check()
    out.mkdir(parents=True, exist_ok=True)
    private_folder(out).mkdir(exist_ok=True)
    with closing(PixelStore([sample.path for sample in samples], start.framing, out)) as store:
        data = prepare(samples, store, start.settings.split, start.settings.seed)
        manifest = fit(start, data, out, resume=resume)
        data.write_split(private_folder(out) / "split.csv")
        return manifest, store.unreadable


def check_output(
    out: Path, resume: bool, overwrite: bool, names: tuple[str, ...] = FOLDER_FILES
) -> None:
    if resume and overwrite:
        raise SwinecatError("--resume continues a run and --overwrite replaces it. Give one.")
    if out.exists() and not out.is_dir():
        raise SwinecatError(f"{out} is a file. --out names a folder.")
    if not resume and not overwrite:
        refuse_to_overwrite(out, names)


def fit(start: Start, data: Prepared, out: Path, *, resume: bool) -> Manifest:
    """Train one model into `out`. An earlier model there stays until this one is ready."""
    settings = start.settings
    run = asdict(settings) | {
        "arch": start.architecture["name"],
        "image_size": start.framing.size,
        "source_graph": start.source and start.source[1].graph["sha256"],
        "data": data.fingerprint,
    }
    checkpoint = Checkpoint(out, run)
    earlier = earlier_run(out) if resume else None
    if earlier is None:
        checkpoint.save({})
    elif checkpoint.path.exists():
        require_same(earlier, run | {"epochs": earlier["epochs"]}, out)  # the limit may move
    else:
        require_same(earlier, run, out)
        log.info("The run in %s had already finished.", out)
        return read_manifest(out)
    for name in FOLDER_FILES:
        remove_drafts(out / name)

    device = Device()
    model = start.model(data).to(device.name)
    log.info("Training %s with the %s recipe on %s", run["arch"], settings.recipe, device)
    history = []
    if plan := RECIPES[settings.recipe].fine_tuning:
        plan = replace(plan, epochs=settings.epochs or plan.epochs)
        history = FineTuner(model, data, plan, settings.seed, device, checkpoint).run()
    else:
        if settings.epochs:
            log.info("--epochs has no effect: this recipe fits the head in one go.")
        fit_head(model, data, device, checkpoint)

    graph, graph_record = runtime_graph(model, data, device)
    scores = held_out_answers(graph, data, start).scores()
    manifest = Manifest(
        classes=data.classes,
        architecture=start.architecture,
        preprocessing=asdict(start.framing) | {"mean": model.mean, "std": model.std},
        graph=graph_record,
        recipe=_shareable(run, start),
        history=history,
        metrics={data.scored_part: scores},
        split=_split_record(data, start),
    )
    _write_folder(out, model, graph, manifest)
    return manifest


def held_out_answers(graph: bytes, data: Prepared, start: Start) -> Answers:
    """The graph's answers for the test part, marked where the model has met the eye before."""
    scored = data.indices(data.scored_part)
    met = (data.parts != data.scored_part) | np.isin(data.store.checksums, list(start.seen))
    return Answers(
        data.classes,
        [data.samples[index] for index in scored],
        data.targets[scored],
        run_graph(graph, data, scored),
        data.groups[scored],
        np.isin(data.groups[scored], data.groups[met]),
    )


def _shareable(run: dict[str, Any], start: Start) -> dict[str, Any]:
    """Without the source's path, which can name a clinic or a person."""
    bundled = start.source and start.source[0] == STARTER
    return run | {"source": "starter" if bundled else None}


def _split_record(data: Prepared, start: Start) -> dict[str, list[str]]:
    checksums = np.array(data.store.checksums)
    record = {part: checksums[data.indices(part)].tolist() for part in PARTS}
    return record | {"inherited": sorted(start.seen.difference(record["train"], record["val"]))}


def _write_folder(out: Path, model: Classifier, graph: bytes, manifest: Manifest) -> None:
    # The checkpoint goes last: until then, --resume can redo any of this.
    with replacing(out / GRAPH) as draft:
        draft.write_bytes(graph)
        save_tensors(out / WEIGHTS, model.network.state_dict())
    manifest.save(out)
    (out / CHECKPOINT).unlink()
