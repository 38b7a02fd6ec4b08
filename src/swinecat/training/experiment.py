"""Many architectures and seeds on one split: the runs of `compare`."""

from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from swinecat.data import edid
from swinecat.data.prepared import Prepared, prepare_folds
from swinecat.data.samples import Sample
from swinecat.errors import SwinecatError
from swinecat.evaluation.answers import Answers, joined
from swinecat.evaluation.comparison import Entrant
from swinecat.evaluation.predictions import read_probabilities
from swinecat.inference.manifest import Manifest
from swinecat.progress import log
from swinecat.training.earlier import continues, earlier_recipe
from swinecat.training.publish import PREDICTIONS, held_out, private_folder
from swinecat.training.recipes import Recipe, Settings
from swinecat.training.run import describe, fit, open_store
from swinecat.training.start import Start
from swinecat.training.team import Team


@dataclass(frozen=True)
class Run:
    start: Start
    data: Prepared
    folder: Path


@dataclass(frozen=True)
class Experiment:
    """What came of the runs.

    Attributes:
        failures: The reason for each run that did not finish.
        facts: The set-up, in words.
        is_papers: Whether the data and the protocol are the paper's.
    """

    entrants: list[Entrant]
    failures: dict[str, str]
    unreadable: dict[str, str]
    facts: dict[str, str]
    is_papers: bool


def run_experiment(
    samples: list[Sample],
    out: Path,
    settings: Settings,
    names: list[str | None],
    seeds: int,
    folds: int | None,
    *,
    overwrite: bool,
) -> Experiment | None:
    """Train each architecture for each seed and fold, going on from whatever is in `out`.

    Under torchrun, only the leading process gets the result.
    """
    team = Team()
    # An experiment that is going on keeps its recipe, so that all its runs can be compared.
    begun = () if overwrite else map(earlier_recipe, sorted(out.glob("runs/*/")))
    starts = _checked_starts(settings, names, next(filter(None, begun), None))
    with closing(open_store(samples, starts[0], out)) as store:
        with team.leader_first():
            splits = prepare_folds(samples, store, settings.split, settings.seed, folds)
        # Seed by seed, so that an experiment that is cut short has a run of every model.
        plan = {
            (start.architecture["name"], seed): _runs(start, seed, splits, out)
            for seed in range(settings.seed, settings.seed + seeds)
            for start in starts
        }
        runs = [run for of_seed in plan.values() for run in of_seed]
        for run in () if overwrite else runs:
            continues(describe(run.start, run.data), run.folder)  # a clash stops it before any work
        manifests, failures = _train(runs, resume=not overwrite)
    if not team.leads:
        return None

    entrants = []
    for name in (start.architecture["name"] for start in starts):
        finished = {
            seed: of_seed
            for (arch, seed), of_seed in plan.items()
            if arch == name and all(run.folder in manifests for run in of_seed)
        }
        if own := [manifests[run.folder] for of_seed in finished.values() for run in of_seed]:
            answers = {seed: _answers(of_seed, manifests) for seed, of_seed in finished.items()}
            histories = [manifest.history for manifest in own]
            entrants.append(Entrant(name, own[0].architecture["parameters"], answers, histories))
    labels = (sample.labels[0] for sample in splits[0].samples)
    is_papers = settings.split == "random" and edid.is_papers_set(labels)
    return Experiment(
        entrants, failures, store.unreadable, _facts(settings, splits, seeds), is_papers
    )


def _checked_starts(
    settings: Settings, names: list[str | None], recipe: Recipe | None
) -> list[Start]:
    starts = [Start.of(replace(settings, arch=name), recipe) for name in dict.fromkeys(names)]
    problems = {}
    for start in starts:
        try:
            start.check()
        except SwinecatError as error:
            problems[start.architecture["name"]] = error
            log.error("%s: %s", start.architecture["name"], error)
    if problems:
        raise SwinecatError(
            f"Nothing was trained, since {', '.join(problems)} can't start. "
            "Put that right, or choose the models with --arch."
        )
    return starts


def _runs(start: Start, seed: int, splits: list[Prepared], out: Path) -> list[Run]:
    start = replace(start, settings=replace(start.settings, seed=seed))
    name = f"{start.architecture['name'].replace('/', '-')}-seed{seed}"
    return [
        Run(start, data, out / "runs" / (name + f"-fold{fold}" * (len(splits) > 1)))
        for fold, data in enumerate(splits, 1)
    ]


def _train(runs: list[Run], *, resume: bool) -> tuple[dict[Path, Manifest], dict[str, str]]:
    manifests, failures = {}, {}
    for number, run in enumerate(runs, 1):
        log.info("Run %d of %d: %s", number, len(runs), run.folder.name)
        try:
            if manifest := fit(run.start, run.data, run.folder, resume=resume):
                manifests[run.folder] = manifest
        except Exception as error:  # such as a lack of memory: the other runs may still fit
            if Team().size > 1:  # the other processes would be left waiting in this run
                raise
            first_line = str(error).strip().partition("\n")[0]
            kind = "" if isinstance(error, SwinecatError) else f"{type(error).__name__}: "
            failures[run.folder.name] = kind + first_line
            log.error("%s failed. %s", run.folder.name, failures[run.folder.name])
    return manifests, failures


def _answers(runs: list[Run], manifests: dict[Path, Manifest]) -> Answers:
    """One seed's answers: with folds, each image's from the fold that held it out."""
    parts = []
    for run in runs:
        shape = len(run.data.indices(run.data.scored_part)), len(run.data.classes)
        probabilities = read_probabilities(private_folder(run.folder) / PREDICTIONS, *shape)
        parts.append(held_out(run.start, run.data, probabilities, manifests[run.folder].trust))
    return joined(parts)


def _facts(settings: Settings, splits: list[Prepared], seeds: int) -> dict[str, str]:
    data = splits[0]
    scored = sum(len(split.indices(split.scored_part)) for split in splits)
    start = "another model" if settings.source else "ImageNet" if settings.pretrained else "random"
    return {
        "Images": f"{len(data.samples):,} in {len(data.classes)} classes",
        "Scored": f"{scored:,} {'test' if data.scored_part == 'test' else 'validation'} images",
        "Split": settings.split + f", {len(splits)} folds" * (len(splits) > 1),
        "Recipe": settings.recipe + f", epoch limit {settings.epochs}" * bool(settings.epochs),
        "Starting weights": start,
        "Seeds": str(seeds),
    }
