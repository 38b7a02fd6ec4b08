"""The runs of `compare`."""

import re
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from swinecat.api.runs import Study, answers_of, exclusively, fit, studying
from swinecat.common.errors import SwinecatError
from swinecat.common.progress import log
from swinecat.common.text import count, some
from swinecat.data.outputs import Outputs
from swinecat.data.samples import Dataset
from swinecat.data.sources import edid
from swinecat.evaluation.answers import joined
from swinecat.evaluation.scoring.comparison import Entrant
from swinecat.folder.layout import private_folder
from swinecat.folder.manifest import FORMAT_VERSION, Manifest
from swinecat.images.find import Omission
from swinecat.labels.names import spelling
from swinecat.report.comparison import FILES, Experiment, write_comparison
from swinecat.report.study import methods
from swinecat.training.device import Device
from swinecat.training.initial_model import InitialModel
from swinecat.training.inputs.preparing import Protocol
from swinecat.training.inputs.training_set import TrainingSet
from swinecat.training.processes import Processes
from swinecat.training.recipes import Choice
from swinecat.training.run import describe
from swinecat.training.settings import Settings
from swinecat.training.state.resuming import continues, earlier_run


@dataclass(frozen=True)
class Run:
    initial: InitialModel
    data: TrainingSet
    folder: Path


def run_experiment(
    data: Dataset,
    out: Path,
    entrants: list[Settings],
    seeds: int,
    folds: int | None,
    leave_out: str | None,
    overwrite: bool,
) -> tuple[Experiment, list[Omission]] | None:
    """Train each entrant for each seed and split, and report. The unreadable come back too."""
    column = leave_out and _column(data, leave_out)
    protocol = Protocol(entrants[0].split, entrants[0].seed, folds, column)
    Device(entrants[0].device)
    with exclusively(out):
        Outputs(data.files).folder(out, FILES, ours=any(out.glob("runs/*-seed*/")))
        initials = _checked(entrants, [] if overwrite else sorted(out.glob("runs/*-seed*/")))
        with ExitStack() as stack:
            studies: dict[object, Study] = {}
            for initial in initials:  # models that see the same pixels share them
                if initial.framing not in studies:
                    studies[initial.framing] = stack.enter_context(
                        studying(data, initial, protocol, private_folder(out / "runs"))
                    )
            # Seed by seed, so that an experiment that is cut short has a run of every model.
            plan = {
                (initial.name, seed): _runs(initial, seed, studies[initial.framing], out)
                for seed in range(protocol.seed, protocol.seed + seeds)
                for initial in initials
            }
            runs = [run for own in plan.values() for run in own]
            for run in () if overwrite else runs:  # a clash stops it before any work
                continues(describe(run.initial, run.data), run.folder)
            manifests, failures = _train(runs, studies, resume=not overwrite)
            if not Processes().leads:
                return None
            finished = [
                found for initial in initials if (found := _entrant(initial.name, plan, manifests))
            ]
        if not finished:
            raise SwinecatError("No model finished. Put the cause right and run the command again.")
        study, first = studies[initials[0].framing], runs[0].data
        labels = (name for sample in first.samples for name in sample.labels)
        example = next(iter(manifests.values()))
        experiment = Experiment(
            finished,
            _facts(initials[0], list(study.splits.values()), seeds, protocol),
            failures,
            is_papers=protocol.name == "random" and edid.is_papers_set(labels),
            left_out=column,
            study=tuple(study.tables(first)),
            methods=f"{some((e.name for e in finished), 20)} were each trained "
            f"{count(seeds * len(study.splits), 'time')}. "
            f"The first run is described here, and in the cohort. {methods(example)}",
        )
        write_comparison(out, experiment)
    log.info("The report is %s", out / "report.html")
    if failures:
        log.warning("These runs failed: %s. The same command retries them.", ", ".join(failures))
    return experiment, first.store.unreadable


def _column(data: Dataset, name: str) -> str:
    headers = {spelling(header): header for header in data.samples[0].columns}
    if spelling(name) not in headers:
        others = some(map(repr, headers.values()), 20) or "none"
        raise SwinecatError(f"--leave-out {name!r} is none of the data's other columns ({others}).")
    return headers[spelling(name)]


def _checked(entrants: list[Settings], folders: list[Path]) -> list[InitialModel]:
    """A model whose runs have begun keeps its recipe, so that its seeds can be pooled."""
    recipe, problems, initials = Choice.of(entrants[0].recipe).name, [], []
    begun = [run for run in map(earlier_run, folders) if run and run["recipe"] == recipe]
    format_ = min((run["begun_in"] for run in begun), default=FORMAT_VERSION)
    for settings in entrants:
        try:
            earlier = next((run for run in begun if settings.arch in (None, run["arch"])), None)
            initials.append(replace(InitialModel.of(settings, earlier), begun_in=format_))
            initials[-1].check()
        except SwinecatError as error:
            problems.append(settings.arch or "the model")
            log.error("%s: %s", problems[-1], error)
    if problems:
        raise SwinecatError(
            f"Nothing was trained, since {', '.join(problems)} can't start. "
            "Put that right, or choose the models with --arch."
        )
    return initials


def _runs(initial: InitialModel, seed: int, study: Study, out: Path) -> list[Run]:
    initial = replace(initial, settings=replace(initial.settings, seed=seed))
    name = f"{re.sub('[/:]', '-', initial.name)}-seed{seed}"
    return [
        Run(initial, data, out / "runs" / f"{name}-{own}".rstrip("-"))
        for own, data in study.splits.items()
    ]


def _train(
    runs: list[Run], studies: dict[object, Study], *, resume: bool
) -> tuple[dict[Path, Manifest], dict[str, str]]:
    manifests, failures = {}, {}
    for number, run in enumerate(runs, 1):
        log.info("Run %d of %d: %s", number, len(runs), run.folder.name)
        try:
            if manifest := fit(
                run.initial, studies[run.initial.framing], run.data, run.folder, resume=resume
            ):
                manifests[run.folder] = manifest
        except Exception as error:  # such as a lack of memory: the other runs may still fit
            if Processes().size > 1:  # the other processes would be left waiting in this run
                raise
            first_line = str(error).strip().partition("\n")[0]
            kind = "" if isinstance(error, SwinecatError) else f"{type(error).__name__}: "
            failures[run.folder.name] = kind + first_line
            log.error("%s failed. %s", run.folder.name, failures[run.folder.name])
    return manifests, failures


def _entrant(
    name: str, plan: dict[tuple[str, int], list[Run]], manifests: dict[Path, Manifest]
) -> Entrant | None:
    """With several splits, each image's answer comes from the run that held it out."""
    finished = {
        seed: runs
        for (own, seed), runs in plan.items()
        if own == name and all(run.folder in manifests for run in runs)
    }
    if not (made := [manifests[run.folder] for runs in finished.values() for run in runs]):
        return None
    answers = {
        seed: joined(
            [answers_of(run.initial, run.data, run.folder, manifests[run.folder]) for run in runs]
        )
        for seed, runs in finished.items()
    }
    return Entrant(
        name, made[0].architecture.get("parameters", 0), answers, [own.history for own in made]
    )


def _facts(
    initial: InitialModel, splits: list[TrainingSet], seeds: int, protocol: Protocol
) -> dict[str, str]:
    data, settings = splits[0], initial.settings
    scored = sum(len(split.indices(split.scored_part)) for split in splits)
    start = "another model" if initial.parent else "pretrained" if settings.pretrained else "random"
    how = (
        f", without each {protocol.left_out} in turn"
        if protocol.left_out
        else f", {len(splits)} folds" * bool(protocol.folds)
    )
    changes = {
        "epoch limit": settings.epochs,
        "rate": settings.learning_rate,
        "batch": settings.batch_size,
    }
    return {
        "Images": f"{len(data.samples):,} in {len(data.task.classes)} classes",
        "Scored": f"{scored:,} {'test' if data.scored_part == 'test' else 'validation'} images",
        "Split": settings.split + how,
        "Recipe": settings.recipe
        + "".join(f", {name} {value:g}" for name, value in changes.items() if value),
        "Starting weights": start,
        "Seeds": str(seeds),
    }
