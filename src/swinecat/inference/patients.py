"""One answer for each patient, from the answers for their photographs."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from swinecat.inference.formats import YES_NO
from swinecat.inference.prediction import Prediction
from swinecat.text import write_csv

_STATUSES = ("ok", "uncertain", "rejected", "error")  # each needs more attention than the last


@dataclass
class _Visit:
    statuses: Counter[str] = field(default_factory=Counter)
    findings: dict[str, float] = field(default_factory=dict)
    refer: bool = False


class RollUp:
    """A patient is cleared only if every one of their photographs was read and cleared."""

    def __init__(self, healthy: list[str]) -> None:
        self._healthy = healthy
        self._visits: defaultdict[str, _Visit] = defaultdict(_Visit)

    def __len__(self) -> int:
        return len(self._visits)

    def add(self, patient: str, answer: Prediction) -> None:
        visit = self._visits[patient]
        visit.statuses[answer.status] += 1
        visit.refer |= answer.refer is not False
        for name, probability in (answer.probabilities or {}).items():
            if name in answer.labels if answer.labels else name == answer.label:
                visit.findings[name] = max(probability, visit.findings.get(name, 0))

    def write(self, target: Path) -> None:
        rows: list[list[object]] = [["patient", "refer", "status", "labels", "images", *_STATUSES]]
        for patient, visit in self._visits.items():
            found = sorted(visit.findings, key=lambda name: -visit.findings[name])
            labels = "|".join([name for name in found if name not in self._healthy] or found)
            refer = YES_NO[visit.refer if self._healthy else None]
            status = max(visit.statuses, key=_STATUSES.index)
            counts = [visit.statuses[name] for name in _STATUSES]
            rows.append([patient, refer, status, labels, sum(counts), *counts])
        write_csv(target, rows)
