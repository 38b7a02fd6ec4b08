"""A split as a table that can be given back as DATA, from any folder."""

from collections.abc import Iterable
from pathlib import Path

from swinecat.common.text import write_csv
from swinecat.data.samples import Dataset, Sample
from swinecat.labels.names import spelling


def write_split(data: Dataset, parts: Iterable[str], target: Path) -> None:
    listed = any(set(sample.labels).difference(data.findings) for sample in data.samples)
    label = ["label"] if listed or not (data.findings or data.grades) else []
    header = ["image", *label, *data.findings, *data.grades, "patient", "split"]
    taken = {*map(spelling, header), "label"}
    others = [name for name in data.samples[0].columns if spelling(name) not in taken]
    eye = ["eye"] * (any(s.eye for s in data.samples) and "eye" not in map(spelling, others))

    def row(sample: Sample, part: str) -> list[object]:
        names = "|".join(name for name in sample.labels if name not in data.findings)
        flags = dict.fromkeys(sample.absent, 0) | dict.fromkeys(sample.labels, 1)
        return [
            str(Path(sample.path).absolute()),
            *[names] * len(label),
            *map(flags.get, data.findings),
            *map(sample.grades.get, data.grades),
            sample.patient.shown if sample.patient else sample.patient_cell,
            str(part),
            *map(sample.columns.get, others),
            *[sample.eye] * len(eye),
        ]

    rows = (row(sample, part) for sample, part in zip(data.samples, parts, strict=True))
    write_csv(target, [header + others + eye, *rows])
