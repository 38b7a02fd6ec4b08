"""What in a data set would make a model's scores mislead."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NotRequired, TypedDict

from swinecat.common.groups import linked, members
from swinecat.data.samples import PARTS, Dataset, Sample
from swinecat.data.splits.dealing import SHARES, Deck
from swinecat.data.splits.parts import split, strata_of
from swinecat.evaluation.auditing.label_errors import Suspect
from swinecat.evaluation.auditing.shortcuts import Shortcut, find_shortcuts
from swinecat.evaluation.scoring.records import Omitted
from swinecat.metrics.classes import FEW
from swinecat.repeats.search import Repeats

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


class EyeGroup(TypedDict):
    images: list[str]
    mirrored: list[bool]
    labels: list[str]
    kind: str
    conflicting: bool
    parts: list[str]
    crosses_split: bool
    patients: list[str]


class AuditFindings(TypedDict):
    """The shape of `audit --format json`. docs/audit.md describes each field."""

    images: int
    eyes: int
    patients: int
    labelled: int
    classes: dict[str, int]
    groups: list[EyeGroup]
    conflicting_groups: int
    accuracy_ceiling: float | None
    crossing_groups: int
    crossing_patients: list[str]
    test_images: int
    leaked_test_images: int
    unreadable: list[Omitted]
    passed_over: list[Omitted]
    small_classes: dict[str, int]
    shortcuts: list[Shortcut]
    suspect_labels: NotRequired[list[Suspect]]


@dataclass(frozen=True)
class Auditor:
    data: Dataset
    repeats: Repeats

    @cached_property
    def readable(self) -> list[int]:
        return [index for index, file in enumerate(self.repeats.files) if file.checksum]

    @cached_property
    def units(self) -> list[int]:
        """What a split must keep whole."""
        return linked(self.repeats.eyes(), [sample.patient for sample in self.data.samples])

    def findings(self) -> AuditFindings:
        samples, files, readable, units = (
            self.data.samples,
            self.repeats.files,
            self.readable,
            self.units,
        )
        eyes, copies = self.repeats.eyes(), self.repeats.eyes(copies_only=True)
        mirrored = self.repeats.mirrored()
        repeated = [group for group in members(eyes) if len(group) > 1]
        groups = [self._describe(group, copies, mirrored) for group in repeated]
        labels = [_labels(samples[index]) for index in readable]
        _, ceiling = label_conflicts([eyes[index] for index in readable], labels)

        sides = {(samples[i].patient, samples[i].part) for i in readable if samples[i].part}
        crossings = Counter(patient for patient, _ in sides if patient)
        trained = {units[i] for i in readable if samples[i].part in ("train", "val")}
        tested = [units[i] for i in readable if samples[i].part == "test"]
        sizes = Counter(c for c, _ in {(c, units[i]) for i in readable for c in samples[i].summary})
        labelled = [index for index in readable if samples[index].is_labelled]
        omitted = [
            (file.is_sound, Omitted(image=sample.path, reason=file.problem))
            for sample, file in zip(samples, files, strict=True)
            if file.problem
        ]
        return AuditFindings(
            images=len(readable),
            eyes=len({eyes[index] for index in readable}),
            patients=len({samples[index].patient for index in readable} - {None}),
            labelled=len(labelled),
            classes=dict(sorted(Counter(c for i in readable for c in samples[i].summary).items())),
            groups=groups,
            conflicting_groups=sum(group["conflicting"] for group in groups),
            accuracy_ceiling=ceiling,
            crossing_groups=sum(group["crosses_split"] for group in groups),
            crossing_patients=sorted(patient.shown for patient, n in crossings.items() if n > 1),
            test_images=len(tested),
            leaked_test_images=sum(unit in trained for unit in tested),
            unreadable=[entry for sound, entry in omitted if not sound],
            passed_over=[Omitted(image=name, reason=why) for name, why in self.data.passed_over]
            + [entry for sound, entry in omitted if sound],
            small_classes={c: n for c, n in sorted(sizes.items()) if n < SMALL_CLASS},
            shortcuts=find_shortcuts(
                [samples[index] for index in labelled],
                self.data.findings,
                [files[index].traits or {} for index in labelled],
                [units[index] for index in labelled],
            ),
        )

    def clean_split(self, seed: int) -> list[str]:
        """A part for each readable image."""
        samples = [self.data.samples[index] for index in self.readable]
        checksums = [self.repeats.files[index].checksum or "" for index in self.readable]
        return split(
            Deck(strata_of(samples), [self.units[i] for i in self.readable], checksums, seed)
        )

    def _describe(self, group: list[int], copies: list[int], mirrored: list[bool]) -> EyeGroup:
        own = [self.data.samples[index] for index in group]
        parts = [part for part in PARTS if any(sample.part == part for sample in own)]
        kind = "copies" if len({copies[index] for index in group}) == 1 else "same eye"
        if len({self.repeats.files[index].checksum for index in group}) == 1:
            kind = "identical"
        return EyeGroup(
            images=[sample.path for sample in own],
            mirrored=[mirrored[index] != mirrored[group[0]] for index in group],
            labels=sorted({label for sample in own for label in sample.summary}),
            kind=kind,
            conflicting=self._disagree(own),
            parts=parts,
            crosses_split=len(parts) > 1,
            patients=sorted(patient.shown for patient in {s.patient for s in own} if patient),
        )

    def _disagree(self, samples: list[Sample]) -> bool:
        """A blank cell disagrees with nothing."""
        listed = {frozenset(s.labels).difference(self.data.findings) for s in samples} - {
            frozenset()
        }
        denied = {name for s in samples for name in s.absent}
        levels = {pair for s in samples for pair in s.grades.items()}
        regraded = len(levels) > len({name for name, _ in levels})
        return len(listed) > 1 or regraded or any(denied.intersection(s.labels) for s in samples)


def _labels(sample: Sample) -> tuple[str, ...]:
    return sample.summary or ("",) * sample.is_labelled
