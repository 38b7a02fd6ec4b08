"""What in a data set would make a model's scores mislead."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from swinecat.data.groups import linked, members
from swinecat.data.samples import PARTS, Sample
from swinecat.data.shortcuts import find_shortcuts
from swinecat.data.splits import SHARES, split, write_split
from swinecat.data.survey import Survey
from swinecat.evaluation.metrics import FEW
from swinecat.text import count, some

# With fewer eyes or patients than this, a class has under FEW of them in a test part.
SMALL_CLASS = round(FEW / SHARES[-1])


def label_conflicts(
    groups: Sequence[Hashable], labels: Sequence[tuple[str, ...]]
) -> tuple[int, float | None]:
    """The groups whose labels disagree, and the best accuracy of one answer for each group."""
    tallies = [
        Counter(frozenset(labels[i]) for i in group if labels[i]) for group in members(groups)
    ]
    labelled = sum(tally.total() for tally in tallies)
    best = sum(max(tally.values(), default=0) for tally in tallies)
    return sum(len(tally) > 1 for tally in tallies), best / labelled if labelled else None


@dataclass(frozen=True)
class Audit:
    samples: list[Sample]
    survey: Survey

    @property
    def _readable(self) -> list[int]:
        return [index for index, file in enumerate(self.survey.files) if file.checksum]

    @property
    def _units(self) -> list[int]:
        """What a split must keep whole."""
        return linked(self.survey.eyes(), [sample.patient for sample in self.samples])

    def findings(self) -> dict[str, Any]:
        """Everything, ready for JSON."""
        samples, files, readable = self.samples, self.survey.files, self._readable
        eyes, copies, units = self.survey.eyes(), self.survey.eyes(copies_only=True), self._units
        groups = [self._describe(group, copies) for group in members(eyes) if len(group) > 1]
        labels = [samples[index].labels for index in readable]
        conflicts, ceiling = label_conflicts([eyes[index] for index in readable], labels)

        sides = {(samples[i].patient, samples[i].part) for i in readable if samples[i].part}
        crossings = Counter(patient for patient, _ in sides if patient)
        trained = {units[i] for i in readable if samples[i].part in ("train", "val")}
        tested = [units[i] for i in readable if samples[i].part == "test"]
        sizes = Counter(
            label for label, _ in {(c, units[i]) for i in readable for c in samples[i].labels}
        )
        labelled = [index for index in readable if samples[index].labels]
        shortcuts = labelled and find_shortcuts(
            [samples[index].labels for index in labelled],
            [files[index].traits or {} for index in labelled],
            [units[index] for index in labelled],
        )
        return {
            "images": len(readable),
            "eyes": len({eyes[index] for index in readable}),
            "groups": groups,
            "conflicting_groups": conflicts,
            "accuracy_ceiling": ceiling,
            "crossing_groups": sum(group["crosses_split"] for group in groups),
            "crossing_patients": sorted(patient for patient, n in crossings.items() if n > 1),
            "test_images": len(tested),
            "leaked_test_images": sum(unit in trained for unit in tested),
            "unreadable": [
                {"image": sample.path, "reason": file.problem}
                for sample, file in zip(samples, files, strict=True)
                if file.problem
            ],
            "small_classes": {c: n for c, n in sorted(sizes.items()) if n < SMALL_CLASS},
            "shortcuts": shortcuts,
        }

    def _describe(self, group: list[int], copies: list[int]) -> dict[str, Any]:
        own = [self.samples[index] for index in group]
        parts = [part for part in PARTS if any(sample.part == part for sample in own)]
        kind = "copies" if len({copies[index] for index in group}) == 1 else "same eye"
        if len({self.survey.files[index].checksum for index in group}) == 1:
            kind = "identical"
        return {
            "images": [sample.path for sample in own],
            "labels": sorted({label for sample in own for label in sample.labels}),
            "kind": kind,
            "conflicting": len({frozenset(s.labels) for s in own if s.labels}) > 1,
            "parts": parts,
            "crosses_split": len(parts) > 1,
            "patients": sorted({sample.patient for sample in own if sample.patient}),
        }

    def write_clean_split(self, target: Path, seed: int) -> None:
        readable, units = self._readable, self._units
        samples = [self.samples[index] for index in readable]
        labels = ["|".join(sorted(sample.labels)) for sample in samples]
        checksums = [self.survey.files[index].checksum or "" for index in readable]
        write_split(samples, split(labels, [units[i] for i in readable], checksums, seed), target)


def in_words(findings: dict[str, Any]) -> list[str]:
    """A sentence for each kind of fault that was found."""
    groups, lines = findings["groups"], []
    if groups:
        kinds = Counter(group["kind"] for group in groups)
        lines.append(
            f"{sum(len(group['images']) for group in groups):,} images repeat an eye, in "
            f"{count(len(groups), 'group')}: {kinds['identical']:,} of identical files, "
            f"{kinds['copies']:,} of altered copies, {kinds['same eye']:,} of separate photographs."
        )
    if conflicts := findings["conflicting_groups"]:
        lines.append(
            f"Labels conflict in {count(conflicts, 'group')}. A model that gives each eye one "
            f"answer can score at most {min(findings['accuracy_ceiling'], 0.999):.1%}."
        )
    if renamed := sum(len(group["patients"]) > 1 for group in groups):
        lines.append(f"One eye has several patient ids in {count(renamed, 'group')}.")
    if findings["crossing_groups"] or findings["crossing_patients"]:
        lines.append(
            f"The split leaks: it divides {count(findings['crossing_groups'], 'eye')} and "
            f"{count(len(findings['crossing_patients']), 'patient')}. Training meets the eye or "
            f"patient of {findings['leaked_test_images']:,} of its "
            f"{count(findings['test_images'], 'test image')}."
        )
    if unreadable := findings["unreadable"]:
        named = some((f"{file['image']} ({file['reason']})" for file in unreadable), 3)
        lines.append(f"{count(len(unreadable), 'file')} can't be read: {named}.")
    if small := findings["small_classes"]:
        named = some(f"{name} ({size})" for name, size in small.items())
        lines.append(
            f"Too small to score well, with under {SMALL_CLASS} eyes or patients: {named}."
        )
    if shortcuts := findings["shortcuts"]:
        named = some(f"{s['class']} (by {s['trait']}, AUROC {s['auroc']:.2f})" for s in shortcuts)
        lines.append(f"A model could tell these classes without looking at the eye: {named}.")
    return lines
