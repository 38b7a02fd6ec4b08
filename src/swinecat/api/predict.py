"""`swinecat.predict`: many photographs, to a list or to a file that survives a kill."""

import os
from collections import defaultdict
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO, Unpack

from swinecat.api.model import ModelLike, Predictions, load
from swinecat.common.errors import SwinecatError, check_choice
from swinecat.common.files import remove_drafts, replacing
from swinecat.common.parallel import ordered_map
from swinecat.common.progress import log, track
from swinecat.common.text import count, write_csv
from swinecat.data import outputs
from swinecat.data.readers.options import DataOptions
from swinecat.data.readers.photographs import read_photographs
from swinecat.data.samples import Sample
from swinecat.decision import patients
from swinecat.decision.drift import Tally
from swinecat.decision.prediction import Prediction
from swinecat.inference.formats import WRITERS, YES_NO
from swinecat.inference.journal import Journal

File = str | os.PathLike[str] | None

_STATUSES = ("ok", "uncertain", "rejected", "error")  # each needs more attention than the last


def predict(
    photographs: Any,
    model: ModelLike = None,
    *,
    output: File = None,
    format: str | None = None,
    by_patient: File = None,
    device: str | None = None,
    error_rate: float | None = None,
    sensitivity: float | None = None,
    refer_for: str | Sequence[str] | None = None,
    **options: Unpack[DataOptions],
) -> Predictions:
    """Name the disease in each photograph, and say whether to refer.

    Args:
        photographs: Files, folders, and tables or DataFrames that list files; one or several.
        output: A file to write the answers to. An unfinished one is resumed.
        format: `table`, `csv` or `json`; by default, by the extension of `output`.
        by_patient: A CSV file to write, with a row for each patient and visit.
    """
    loaded = load(
        model, device=device, error_rate=error_rate, sensitivity=sensitivity, refer_for=refer_for
    )
    job, kept = (
        PredictionJob(photographs, loaded, output, format, by_patient, options),
        list[Prediction](),
    )
    job.run(kept=kept)
    return Predictions(kept, loaded.task)


class PredictionJob:
    """What `predict` does, in memory that does not grow with the answers."""

    def __init__(
        self,
        photographs: Any,
        model: ModelLike,
        output: File,
        format: str | None,
        by_patient: File,
        options: DataOptions,
    ) -> None:
        check_choice(WRITERS, format=format)
        data = read_photographs(photographs, options)
        files, self._samples = outputs.Outputs(data.files), data.samples
        self._output = files.named(output, outputs.ANSWERS, "--output") if output else None
        self._by_patient = (
            files.named(by_patient, outputs.ANSWERS, "--by-patient") if by_patient else None
        )
        if by_patient:
            from swinecat.data.readers.people import identify

            self._samples = identify(data.samples)
            if not any(sample.patient for sample in self._samples):
                raise SwinecatError(
                    "--by-patient needs a table with a patient column, DICOM files, "
                    "or names such as 10_left.jpg."
                )
        suffix = self._output.suffix[1:].lower() if self._output else ""
        self._write = WRITERS.get(format or suffix, WRITERS["table"])
        self.model, self.tally = load(model), Tally()
        self._visits: defaultdict[object, list[tuple[Sample, patients.Shot]]] = defaultdict(list)

    def run(self, stream: TextIO | None = None, kept: list[Prediction] | None = None) -> None:
        """Answers go to the output file or, failing one, to `stream`; and into `kept`."""
        model, output = self.model, self._output
        with ExitStack() as stack:
            journal = None
            if output and (output.is_file() or not output.exists()):  # not a pipe or a device
                output.parent.mkdir(parents=True, exist_ok=True)
                journal = stack.enter_context(Journal(output.resolve(), model))
                remove_drafts(output)
            if output:
                draft = stack.enter_context(replacing(output))
                stream = draft.open("w", encoding="utf-8", errors="backslashreplace", newline="")
                stack.enter_context(stream)
            answers = stack.enter_context(closing(self._answers(journal, kept)))
            # On a terminal the rows are their own progress.
            shown = (
                answers
                if stream and stream.isatty()
                else track(answers, "Predicting", len(self._samples))
            )
            if stream:
                self._write(shown, model.task, stream)
            for _ in shown:
                pass
        if output:
            log.info(
                "Wrote %s from %s to %s", count(self.tally.total, "answer"), model.name, output
            )
        if self._by_patient:
            self._write_visits(self._by_patient)
        if errors := self.tally.counts["error"]:
            log.warning("%s could not be read.", count(errors, "file"))
        for line in self.tally.drift(model.trust):
            log.warning("%s", line)

    def _answers(
        self, journal: Journal | None, kept: list[Prediction] | None
    ) -> Generator[Prediction, None, None]:
        def answer(sample: Sample) -> Prediction:
            found = (
                journal.answer(sample.path) if journal else self.model.answer((sample.path,) * 2)
            )
            return replace(found, eye=sample.eye) if sample.eye else found

        urgent = patients.urgent_rule(self.model.task)
        with closing(ordered_map(answer, self._samples, self.model.workers)) as answers:
            for sample, found in zip(self._samples, answers, strict=True):
                self.tally.add(found)
                if kept is not None:
                    kept.append(found)
                if self._by_patient:
                    shot = patients.shot(found, self.model.judge, urgent)
                    self._visits[sample.patient or sample.path, sample.visit].append((sample, shot))
                yield found

    def _write_visits(self, target: Path) -> None:
        header = [
            "patient",
            "refer",
            "status",
            "labels",
            "images",
            *_STATUSES,
            "visit",
            "outcome",
            "reason",
        ]
        rows: list[list[object]] = [[*header]]
        for own in self._visits.values():
            first, shots = own[0][0], [shot for _, shot in own if shot.is_photograph]
            result, statuses = patients.visit_result(shots), [shot.status for shot in shots]
            refer = YES_NO[result.needs_action if self.model.judge.rule.decides else None]
            seen = any(status in _STATUSES[:2] for status in statuses)
            labels = "|".join(result.findings or self.model.task.healthy[:seen])
            rows.append([first.patient.id if first.patient else first.path, refer])
            rows[-1] += [max(statuses, key=_STATUSES.index, default="rejected"), labels, len(shots)]
            rows[-1] += [
                *map(statuses.count, _STATUSES),
                first.visit,
                result.outcome,
                result.reason,
            ]
        write_csv(target, rows)
        log.info("Wrote %s to %s", count(len(self._visits), "visit"), target)
