"""The audit's page, with the images of each eye side by side."""

from pathlib import Path
from typing import Any

from swinecat.data.audit import in_words
from swinecat.data.samples import Sample
from swinecat.parallel import ordered_map
from swinecat.report.page import thumbnail, write_page

_MOST_GROUPS = 150
_MOST_EACH = 6


def write_audit(target: Path, title: str, samples: list[Sample], findings: dict[str, Any]) -> None:
    by_path = {sample.path: sample for sample in samples}
    worst_first = sorted(
        findings["groups"], key=lambda g: (not g["crosses_split"], not g["conflicting"])
    )
    shown = [
        (group, _varied([by_path[p] for p in group["images"]]))
        for group in worst_first[:_MOST_GROUPS]
    ]
    paths = [sample.path for _, chosen in shown for sample in chosen]
    write_page(
        target,
        "audit.html",
        title=title,
        findings=findings,
        faults=in_words(findings),
        shown=shown,
        pictures=dict(zip(paths, ordered_map(thumbnail, paths), strict=True)),
        names={path: Path(path).name for path in paths},
    )


def _varied(samples: list[Sample]) -> list[Sample]:
    """A few of a group's images, with each label and side of the split among them if possible."""
    kinds = {(sample.labels, sample.part): sample for sample in reversed(samples)}
    return sorted(samples, key=lambda s: kinds[s.labels, s.part] is not s)[:_MOST_EACH]
