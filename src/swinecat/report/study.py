"""What TRIPOD+AI and CLAIM ask a paper to say: who was studied, who was left out, and how."""

import platform
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib import metadata

from swinecat.common.groups import members
from swinecat.common.text import count, some
from swinecat.common.version import __version__
from swinecat.data.samples import Sample
from swinecat.evaluation.scoring.subgroups import Grouping
from swinecat.folder.manifest import Manifest
from swinecat.images.find import Omission
from swinecat.metrics.intervals import RESAMPLES
from swinecat.report.table import Cell, Table


def cohort_table(parts: Mapping[str, Sequence[Sample]], groupings: Mapping[str, Grouping]) -> Table:
    """A column for each part of a split."""
    sizes = [len(samples) for samples in parts.values()]
    rows: list[list[Cell]] = [
        ["Images", *(f"{size:,}" for size in sizes)],
        ["Patients with an id", *(f"{_patients(samples):,}" for samples in parts.values())],
    ]

    def add(prefix: str, names: Sequence[str], tallies: Sequence[Mapping[str, int]]) -> None:
        for name in names:
            own = [tally.get(name, 0) for tally in tallies]
            shares = [f"{n:,} ({n / size:.0%})" for n, size in zip(own, sizes, strict=True)]
            rows.append([prefix + name, *shares])

    everyone = [sample for samples in parts.values() for sample in samples]
    for column, cut in groupings.items():
        tallies = [
            {name.casefold(): len(own) for name, own in cut(s).items()} for s in parts.values()
        ]
        add(f"{column}: ", [name.casefold() for name in cut(everyone)], tallies)
    labels = [
        Counter(name for sample in samples for name in sample.summary) for samples in parts.values()
    ]
    add("", sorted({name for tally in labels for name in tally}), labels)
    return Table("cohort", "Cohort", ["", *parts], rows, "Shares are of all the part's images.")


def flow_table(
    samples: Sequence[Sample],
    passed_over: Sequence[Omission],
    left_out: Sequence[Omission],
    kept: Mapping[str, Sequence[Sample]],
) -> Table:
    """From all that DATA held, through each reason for leaving an image out, to those used."""
    by_path = {sample.path: sample for sample in samples}
    reasons = Counter(reason for _, reason in passed_over)
    rows: list[list[Cell]] = [[f"Passed over: {reason}", n, ""] for reason, n in reasons.items()]
    rows.append(["Photographs listed", len(samples), _patients(samples)])
    for own in members(reason for _, reason in left_out):
        lost = [by_path[left_out[row].image] for row in own]
        rows.append([f"Left out: {left_out[own[0]].reason}", len(lost), _patients(lost)])
    rows += [[name, len(own), _patients(own)] for name, own in kept.items()]
    note = "A patient is counted in every row that holds one of their images."
    return Table(
        "flow", "Flow of images and patients", ["", "Images", "Patients with an id"], rows, note
    )


def methods(manifest: Manifest) -> str:
    """A paragraph from what the model folder records, and from what is running now."""
    run, trust, task, framing = manifest.recipe, manifest.trust, manifest.task, manifest.framing
    sizes = {part: len(manifest.split.get(part, ())) for part in ("train", "val", "test")}
    crop = "the field of view" if framing.crop == "field" else "the central square"
    grades = "".join(f", and gave {g.name} from {g.lowest} to {g.highest}" for g in task.grades)
    lines = [
        f"The model ({manifest.name}) was a {manifest.architecture['name']} network of "
        f"{manifest.architecture.get('parameters', 0) / 1e6:.1f} million parameters, run with "
        f"{manifest.graph['precision']} weights on {crop} at {framing.size} pixels. It named "
        f"{count(len(task.classes), 'class', 'classes')} ({some(task.classes, 15)}){grades}.",
        f"It was trained on {count(sizes['train'], 'image')}, with {sizes['val']:,} for validation "
        f"and {sizes['test']:,} for testing, in a {run.get('split', 'grouped')} split with seed "
        f"{run.get('seed', 0)}, starting from {_starting_weights(manifest)}.",
        _training(manifest),
    ]
    if trust.error_rate:
        lines.append(
            "Probabilities were calibrated on held-out images, on which the answers marked ok were "
            f"set for an error rate of {trust.error_rate:g}."
        )
    if trust.sensitivity:
        lines.append(
            f"The threshold for referring {' or '.join(trust.refer_for) or 'any disease'} was set "
            f"there for a sensitivity of {trust.sensitivity:g}."
        )
    return " ".join([*filter(None, lines), statistics_and_software()])


def statistics_and_software() -> str:
    libraries = ", ".join(
        f"{name} {metadata.version(name)}" for name in ("OpenVINO", "NumPy", "SciPy")
    )
    return (
        f"95% intervals came from {RESAMPLES:,} bootstrap resamples of whole patients and eyes, "
        "widened to Wilson's for a proportion where that was wider. A finding was scored only "
        f"on the images assessed for it. The analysis used swinecat {__version__} on Python "
        f"{platform.python_version()}, with {libraries}."
    )


def _patients(samples: Sequence[Sample]) -> int:
    return len({sample.patient for sample in samples} - {None})


def _starting_weights(manifest: Manifest) -> str:
    run = manifest.recipe
    if run.get("source_graph"):
        return (
            "the bundled starter model"
            if run.get("from_model") or run.get("source")
            else "another swinecat model"
        )
    if run.get("weights"):
        return f"a file of weights (SHA-256 {run['weights']})"
    return "published pretrained weights" if run.get("pretrained", True) else "random weights"


def _training(manifest: Manifest) -> str:
    if not (method := manifest.recipe.get("method")):
        return ""
    if not (plan := manifest.recipe.get("applied", method["fine_tuning"])):
        return "Only its last layer was fitted, by L2-penalised logistic regression."
    kept = next((epoch["epoch"] for epoch in manifest.history if epoch.get("kept")), None)
    versions = manifest.recipe.get("versions", {})
    return (
        f"Every weight was trained with {'AdamW' if plan['weight_decay'] else 'Adam'} at a "
        f"{'peak ' * plan['annealed']}learning rate of {plan['learning_rate']:g} in batches of "
        f"{plan['batch_size']}, {'with' if plan['augmented'] else 'without'} augmentation, for "
        f"{count(len(manifest.history), 'epoch')}, of which number {kept} was kept"
        + f" ({', '.join(f'{name} {version}' for name, version in versions.items())})"
        * bool(versions)
        + "."
    )
