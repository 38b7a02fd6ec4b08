"""What `train` and `compare` share: readying the data, and one run from start to end."""

import itertools
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from swinecat.common.errors import SwinecatError
from swinecat.common.files import remove_drafts, replacing_together, write_text
from swinecat.common.locking import locked
from swinecat.common.progress import log, silenced
from swinecat.data import outputs
from swinecat.data.readers.photographs import read_photographs
from swinecat.data.samples import PARTS, Dataset
from swinecat.data.splits.table import write_split
from swinecat.data.tasks import task_of, with_healthy
from swinecat.decision.readings import Readings
from swinecat.evaluation.answers import Answers
from swinecat.evaluation.scoring.subgroups import groupings
from swinecat.evaluation.scoring.summary import gap_notes, summarise
from swinecat.folder.layout import CHECKPOINT, GRAPH, MANIFEST, WEIGHTS, private_folder
from swinecat.folder.manifest import Manifest, read_graph, read_manifest
from swinecat.graphs.runtime_graph import Graph
from swinecat.images.find import Omission
from swinecat.labels.names import spelling
from swinecat.labels.rules import Rule
from swinecat.labels.task import Task
from swinecat.repeats.search import Search
from swinecat.report.model import Scored, write_report
from swinecat.report.predictions import predictions_csv
from swinecat.report.study import cohort_table, flow_table
from swinecat.report.table import Table
from swinecat.training.finishing.graph import Reader
from swinecat.training.initial_model import InitialModel
from swinecat.training.inputs.kept_pixels import KEPT_FILES, keeping_pixels
from swinecat.training.inputs.pixel_store import PixelStore
from swinecat.training.inputs.preparing import Protocol, labelled, prepare, readable
from swinecat.training.inputs.training_set import TrainingSet
from swinecat.training.processes import Processes
from swinecat.training.run import Trained, describe, held_out_answers, run_training
from swinecat.training.state.checkpoint import save_tensors
from swinecat.training.state.resuming import continues

_RELEASES = {1: "0.1.0", 2: "0.2.0"}  # by the format that each wrote
_READINGS = "readings.npz"
_TITLES = {"train": "Training", "val": "Validation", "test": "Test"}


@dataclass(frozen=True)
class Study:
    """DATA as it was given, the images that were left out of it, and the splits of the rest."""

    given: Dataset
    left_out: list[Omission]
    splits: dict[str, TrainingSet]

    def tables(self, data: TrainingSet) -> list[Table]:
        parts = {
            _TITLES[p]: [data.samples[i] for i in data.indices(p)] for p in PARTS if p in data.parts
        }
        flow = flow_table(self.given.samples, self.given.passed_over, self.left_out, parts)
        return [cohort_table(parts, groupings(data.samples)), flow]


@contextmanager
def exclusively(out: Path) -> Iterator[None]:
    """The leading process makes `out`, and keeps other runs out of it."""
    processes = Processes()
    with locked(out) if processes.leads else nullcontext():
        processes.meet()
        yield


@contextmanager
def studying(
    given: Dataset, initial: InitialModel, protocol: Protocol, private: Path
) -> Iterator[Study]:
    """Decode the images into the folder `private`, and split them."""
    settings, framing = initial.settings, initial.framing
    data, left_out = labelled(given, single=settings.single_label)
    with silenced():  # a misspelt name must not come to light after hours
        _task(data, initial)
    if settings.ungradable and not (initial.gate and initial.recipe.fine_tuning):
        raise SwinecatError(
            "--ungradable teaches the gate of the best recipe, and no other has one."
        )
    # A run must go on with the split that it began with, which follows from the repeats.
    search = Search(data.paths, as_of=_RELEASES.get(initial.begun_in))
    with ExitStack() as stack:
        if Processes().leads:
            stack.enter_context(keeping_pixels(private))
        with Processes().leader_first():
            store = PixelStore(data.paths, framing, private, search if Processes().leads else None)
            stack.enter_context(closing(store))
            ungradable = None
            if settings.ungradable:
                paths = read_photographs(settings.ungradable, {}).paths
                ungradable = stack.enter_context(closing(PixelStore(paths, framing, private)))
        if ungradable and not ungradable.kept:
            raise SwinecatError(f"None of the photographs in {settings.ungradable} can be read.")
        task = _task(readable(data, store), initial)
        trained_on = frozenset(initial.parent.manifest.trained_on if initial.parent else ())
        protocol = replace(protocol, trained_on=trained_on, format_2=initial.begun_in < 3)
        with Processes().leader_first():
            splits = prepare(data, store, task, protocol, search.result())
        splits = {name: replace(own, ungradable=ungradable) for name, own in splits.items()}
        yield Study(given, left_out + store.left_out, splits)


def fit(
    initial: InitialModel, study: Study, data: TrainingSet, out: Path, *, resume: bool
) -> Manifest | None:
    """Train one model into `out`. An earlier model there stays until this one is ready.

    Under torchrun, only the leading process gets the manifest.
    """
    processes = Processes()
    processes.agree(data.fingerprint)
    going_on = resume and continues(describe(initial, data), out)
    if going_on and not (out / CHECKPOINT).exists():
        log.info("The run in %s had already finished.", out)
        return read_manifest(out) if processes.leads else None
    trained = run_training(initial, data, out, going_on=going_on)
    return trained and _save(trained, initial, study, data, out)


def answers_of(initial: InitialModel, data: TrainingSet, out: Path, manifest: Manifest) -> Answers:
    """A finished run's answers for its scored part, from its record or else from its graph."""
    scored, readings = data.indices(data.scored_part), None
    with (
        suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile),
        np.load(private_folder(out) / _READINGS) as saved,
    ):
        if saved["key"].tolist() == _key(manifest, data):
            readings = Readings(*(saved[name] for name in Readings._fields))
    readings = readings or Reader(Graph(read_graph(out, manifest), manifest.graph), data).stored(
        scored
    )
    return held_out_answers(manifest, data, readings, initial.seen)


def set_aside(private: Path) -> None:
    """Keep the records of an earlier model that was moved away from `--out`."""
    if earlier := [entry for entry in private.iterdir() if not entry.match(KEPT_FILES)]:
        names = (private.with_suffix(f".{number}.private") for number in itertools.count(1))
        kept = next(name for name in names if not name.exists())
        kept.mkdir(private.stat().st_mode & 0o777)
        for entry in earlier:
            entry.rename(kept / entry.name)
        log.info("An earlier model's report and split are now in %s", kept)


def _task(data: Dataset, initial: InitialModel) -> Task:
    settings = initial.settings
    task = task_of(data, single_label=settings.single_label)
    if initial.begun_in < 3:  # which put 10 before 2
        task = replace(task, classes=tuple(sorted(task.classes, key=spelling)))
    task = with_healthy(task, settings.healthy or initial.healthy(task))
    if not Rule.parse(task, settings.refer_for or ()).decides and settings.sensitivity:
        raise SwinecatError(
            "--sensitivity needs to know what to refer. Give --refer-for or --healthy."
        )
    return task


def _key(manifest: Manifest, data: TrainingSet) -> list[str]:
    return [
        manifest.graph["sha256"],
        *(data.store.checksums[i] for i in data.indices(data.scored_part)),
    ]


def _save(
    trained: Trained, initial: InitialModel, study: Study, data: TrainingSet, out: Path
) -> Manifest:
    answers = held_out_answers(trained.manifest, data, trained.readings, initial.seen)
    scores = summarise(answers, groupings(answers.samples), initial.settings.prevalence)
    # A column's values can name a site or a person.
    cautions = scores["cautions"]
    shareable = scores | {
        "by": {},
        "gaps": [],
        "cautions": [c for c in cautions if c not in gap_notes(scores)],
    }
    manifest = replace(trained.manifest, metrics={data.scored_part: shareable})
    private, files = private_folder(out), outputs.Outputs(study.given.files)
    title = f"{private.stem} on its {_TITLES[data.scored_part].lower()} images"
    kinds = {
        "split.csv": outputs.SPLIT,
        "predictions.csv": outputs.PREDICTIONS,
        "report.html": outputs.REPORT,
    }
    targets = [files.beside(private / name, kind) for name, kind in kinds.items()]
    targets += [private / _READINGS, *(out / name for name in (WEIGHTS, GRAPH, MANIFEST))]
    for target in targets:
        remove_drafts(target)
    with replacing_together(*targets) as (
        split,
        rows,
        report,
        readings,
        weights,
        graph,
        description,
    ):
        write_split(data.data, data.parts, split)
        write_text(rows, predictions_csv(answers))
        write_report(report, title, [Scored(title, manifest, answers, scores, study.tables(data))])
        with readings.open("wb") as file:
            np.savez(file, key=_key(manifest, data), **trained.readings._asdict())
        save_tensors(weights, trained.weights)
        graph.write_bytes(trained.graph)
        manifest.save(description)
    (out / CHECKPOINT).unlink()  # last: until then, --resume can redo any of this
    return manifest
