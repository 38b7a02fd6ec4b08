"""An audit's findings in words, each with what to do about it."""

from collections import Counter
from typing import NamedTuple

from swinecat.common.text import count, some
from swinecat.evaluation.auditing.audit import SMALL_CLASS, AuditFindings

_CLEAN_SPLIT = (
    "Write a clean split with `swinecat audit DATA --write-split clean.csv`, and train on that."
)


class Fault(NamedTuple):
    found: str
    advice: str


def faults(findings: AuditFindings) -> list[Fault]:
    groups, lines = findings["groups"], []

    def add(found: str, advice: str) -> None:
        lines.append(Fault(found, advice))

    if not findings["labelled"]:
        add(
            "No labels were found, so conflicts, small classes and shortcuts were not looked for.",
            "If there are labels, name them with --label-column, --findings or --grade.",
        )
    if groups:
        kinds = Counter(group["kind"] for group in groups)
        add(
            f"{sum(len(group['images']) for group in groups):,} images repeat an eye, in "
            f"{count(len(groups), 'group')}: {kinds['identical']:,} of identical files, "
            f"{kinds['copies']:,} of altered copies, "
            f"{kinds['same eye']:,} of separate photographs.",
            "Keep each eye on one side of a split, as `train` does by itself.",
        )
    if conflicts := findings["conflicting_groups"]:
        add(
            f"Labels conflict in {count(conflicts, 'group')}. A model that gives each eye one "
            f"answer can score at most {min(findings['accuracy_ceiling'] or 0, 0.999):.1%}.",
            "Have those eyes graded again, and correct or drop the wrong rows.",
        )
    if renamed := sum(len(group["patients"]) > 1 for group in groups):
        add(
            f"One eye has several patient ids in {count(renamed, 'group')}.",
            "Give each person one id.",
        )
    if findings["crossing_groups"] or findings["crossing_patients"]:
        add(
            f"The split leaks: it divides {count(findings['crossing_groups'], 'eye')} and "
            f"{count(len(findings['crossing_patients']), 'patient')}. Training meets the eye or "
            f"patient of {findings['leaked_test_images']:,} of its "
            f"{count(findings['test_images'], 'test image')}.",
            _CLEAN_SPLIT,
        )
    if unreadable := findings["unreadable"]:
        named = some((f"{file['image']} ({file['reason']})" for file in unreadable), 3)
        add(f"{count(len(unreadable), 'file')} can't be read: {named}.", "Copy them again.")
    if small := findings["small_classes"]:
        named = some(f"{name} ({size})" for name, size in small.items())
        add(
            f"Too small to score well, with under {SMALL_CLASS} eyes or patients: {named}.",
            "Add images, merge classes with --label-map, or score with `compare --folds`.",
        )
    if shortcuts := findings["shortcuts"]:
        named = some(f"{s['class']} (by {s['trait']}, AUROC {s['auroc']:.2f})" for s in shortcuts)
        add(
            f"A model could tell these classes without looking at the eye: {named}.",
            "Add a `source` column, and score with `compare --leave-out source`.",
        )
    if suspects := findings.get("suspect_labels"):
        add(
            f"{count(len(suspects), 'label')} may be wrong, "
            f"first {some((s['image'] for s in suspects), 3)}.",
            "Have them graded again, from the top of the list down, until few are wrong.",
        )
    return lines
