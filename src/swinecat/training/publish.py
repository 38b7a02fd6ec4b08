"""From trained weights to a model folder: the graph, its trust, its scores and its report."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from swinecat.data.prepared import Prepared
from swinecat.data.samples import PARTS
from swinecat.data.splits import write_split
from swinecat.evaluation.answers import Answers
from swinecat.evaluation.fitting import fit_trust
from swinecat.evaluation.predictions import write_predictions
from swinecat.evaluation.screening import with_trust
from swinecat.evaluation.summary import summarise
from swinecat.files import remove_drafts, replacing_together
from swinecat.inference.manifest import CHECKPOINT, GRAPH, MANIFEST, STARTER, WEIGHTS, Manifest
from swinecat.inference.trust import Trust
from swinecat.models.classifier import Classifier
from swinecat.report.model import write_report
from swinecat.training.checkpoint import save_tensors
from swinecat.training.device import Device
from swinecat.training.export import float_graph, run_graph, runtime_graph
from swinecat.training.start import Start

PREDICTIONS = "predictions.csv"


class Trained(NamedTuple):
    start: Start
    data: Prepared
    model: Classifier
    run: dict[str, Any]
    history: list[dict[str, float]]
    healthy: list[int]


def private_folder(out: Path) -> Path:
    """Beside the model folder, the place for all that names a patient or shows a photograph."""
    out = out.absolute() if out.name not in ("", "..") else out.resolve()
    return out.with_name(f"{out.name}.private")


def publish(trained: Trained, device: Device, out: Path) -> Manifest:
    start, data, model, run, history, healthy = trained
    settings = start.settings
    graph, graph_record = (
        runtime_graph(model, data, device) if settings.int8 else float_graph(model, data)
    )
    val, scored = data.indices("val"), data.indices(data.scored_part)
    both = run_graph(
        graph, data, np.concatenate([val, scored]), graph_record["precision"] == "int8"
    )
    raw_val, raw = np.split(both, [len(val)])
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
        preprocessing=asdict(start.framing) | {"mean": model.mean, "std": model.std},
        graph=graph_record,
        recipe=_shareable(run, start),
        history=history,
        # A column's values can name a site or a person.
        metrics={data.scored_part: {k: v for k, v in scores.items() if k != "by"}},
        split=_split_record(data, start),
        trust=trust,
    )
    private = private_folder(out)
    title = f"{private.stem} on its {'test' if data.scored_part == 'test' else 'validation'} images"
    targets = [private / name for name in ("split.csv", PREDICTIONS, "report.html")]
    targets += [out / name for name in (WEIGHTS, GRAPH, MANIFEST)]
    for target in targets:
        remove_drafts(target)
    with replacing_together(*targets) as (split, rows, report, weights, onnx, description):
        write_split(data.samples, data.parts, split)
        write_predictions(answers, verdicts, rows)
        write_report(report, title, manifest, answers, verdicts, scores, rows)
        save_tensors(weights, model.network.state_dict())
        onnx.write_bytes(graph)
        manifest.save(description)
    (out / CHECKPOINT).unlink()  # last: until then, --resume can redo any of this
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
