"""One training run, from DATA to a model folder."""

import itertools
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from swinecat.data.classes import in_order
from swinecat.data.dataset import labelled
from swinecat.data.prepared import Prepared, prepare
from swinecat.data.samples import PARTS, Sample
from swinecat.data.splits import write_split
from swinecat.data.store import PixelStore
from swinecat.errors import SwinecatError
from swinecat.evaluation.answers import Answers
from swinecat.evaluation.fitting import fit_trust, healthy_classes
from swinecat.evaluation.predictions import write_predictions
from swinecat.evaluation.screening import with_trust
from swinecat.evaluation.summary import summarise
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
from swinecat.inference.trust import Trust
from swinecat.models.classifier import Classifier
from swinecat.progress import log
from swinecat.report.model import write_report
from swinecat.training.checkpoint import Checkpoint, save_tensors
from swinecat.training.device import Device
from swinecat.training.earlier import (
    check_output,
    continues,
    earlier_recipe,
    resumed_settings,
)
from swinecat.training.export import float_graph, run_graph, runtime_graph
from swinecat.training.loop import FineTuner
from swinecat.training.probe import fit_head
from swinecat.training.recipes import Settings
from swinecat.training.start import Start

PREDICTIONS = "predictions.csv"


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
    """Train with the `Settings` in `chosen`.

    Returns:
        The model's manifest, and the reason for each file that could not be read.
    """
    check_output(out, resume, overwrite)
    settings = resumed_settings(out, chosen) if resume else Settings(**chosen)
    samples = labelled(samples, single=settings.single_label)
    if settings.healthy:  # a misspelt name must not come to light after hours
        healthy_classes(in_order(c for sample in samples for c in sample.labels), settings.healthy)
    start = Start.of(settings, earlier_recipe(out) if resume else None)
    if start.source and start.source[0].resolve() == out.resolve():
        raise SwinecatError("--out is the --from model. Choose another --out.")
    start.check()
    out.mkdir(parents=True, exist_ok=True)
    private_folder(out).mkdir(exist_ok=True)
    with closing(PixelStore([sample.path for sample in samples], start.framing, out)) as store:
        data = prepare(samples, store, start.settings.split, start.settings.seed)
        if not resume and not overwrite:
            _set_aside(private_folder(out))
        return fit(start, data, out, resume=resume), store.unreadable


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


def fit(start: Start, data: Prepared, out: Path, *, resume: bool) -> Manifest:
    """Train one model into `out`. An earlier model there stays until this one is ready."""
    settings, run = start.settings, describe(start, data)
    checkpoint = Checkpoint(out, run)
    if not (resume and continues(run, out)):
        checkpoint.save({})
    elif not checkpoint.path.exists():
        log.info("The run in %s had already finished.", out)
        return read_manifest(out)
    for name in FOLDER_FILES:
        remove_drafts(out / name)

    healthy = healthy_classes(data.classes, settings.healthy or start.healthy(data.classes))
    device = Device()
    model = start.model(data).to(device.name)
    log.info("Training %s with the %s recipe on %s", run["arch"], settings.recipe, device)
    history = []
    if plan := start.recipe.fine_tuning:
        plan = replace(plan, epochs=settings.epochs or plan.epochs)
        history = FineTuner(model, data, plan, settings.seed, device, checkpoint).run()
    else:
        if settings.epochs:
            log.info("--epochs has no effect: this recipe fits the head in one go.")
        fit_head(model, data, device, checkpoint)

    graph, graph_record = (
        runtime_graph(model, data, device) if settings.int8 else float_graph(model, data)
    )
    val, scored = data.indices("val"), data.indices(data.scored_part)
    raw_val, raw = np.split(run_graph(graph, data, np.concatenate([val, scored])), [len(val)])
    strains = np.array(data.store.strains)
    trust = fit_trust(
        raw_val,
        data.present[val],
        strains[data.parts != "test"],
        healthy,
        data.multi_label,
        settings.error_rate,
        settings.sensitivity,
    )
    verdicts = trust.judge(raw, strains[scored])
    answers = held_out(start, data, verdicts.probabilities, trust)
    scores = with_trust(summarise(answers), answers, verdicts, trust, settings.prevalence)
    manifest = Manifest(
        classes=data.classes,
        architecture=start.architecture
        | {"parameters": sum(w.numel() for w in model.parameters())},
        preprocessing=asdict(start.framing)
        | {"mean": model.mean, "std": model.std, "local_contrast": model.local_contrast},
        graph=graph_record,
        recipe=_shareable(run, start),
        history=history,
        # A column's values can name a site or a person.
        metrics={data.scored_part: {k: v for k, v in scores.items() if k != "by"}},
        split=_split_record(data, start),
        trust=trust,
    )
    private = private_folder(out)
    write_split(data.samples, data.parts, private / "split.csv")
    write_predictions(answers, verdicts, private / PREDICTIONS)
    title = f"{private.stem} on its {'test' if data.scored_part == 'test' else 'validation'} images"
    write_report(
        private / "report.html", title, manifest, answers, verdicts, scores, private / PREDICTIONS
    )
    _write_folder(out, model, graph, manifest)
    return manifest


def held_out(start: Start, data: Prepared, probabilities: np.ndarray, trust: Trust) -> Answers:
    """The answers for the test part, marked where the model has met the eye before."""
    scored = data.indices(data.scored_part)
    met = (data.parts != data.scored_part) | np.isin(data.store.checksums, list(start.seen))
    return Answers(
        data.classes,
        [data.samples[index] for index in scored],
        data.present[scored],
        probabilities,
        trust.called(probabilities),
        data.groups[scored],
        np.isin(data.groups[scored], data.groups[met]),
        data.multi_label,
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
