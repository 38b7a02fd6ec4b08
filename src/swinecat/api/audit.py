"""`swinecat.audit`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from swinecat.api.model import ModelLike, load
from swinecat.api.results import Result
from swinecat.common.errors import SwinecatError, check_whole
from swinecat.common.progress import log
from swinecat.common.text import count
from swinecat.data import outputs
from swinecat.data.encoding import encode
from swinecat.data.readers.dataset import Data, read_data
from swinecat.data.readers.options import DataOptions
from swinecat.data.splits import table as split_table
from swinecat.data.tasks import task_of
from swinecat.evaluation.auditing.audit import AuditFindings, Auditor
from swinecat.evaluation.auditing.label_errors import Suspect, crossed_logits, suspects
from swinecat.repeats.search import find_repeats
from swinecat.report.audit_words import faults
from swinecat.report.table import Cell, Table, data_frame


class Audit(Result):
    """What would make scores mislead. `to_frame` has a row for each image that repeats an eye."""

    def __init__(self, findings: AuditFindings) -> None:
        self.findings = findings

    @property
    def fields(self) -> AuditFindings:
        return self.findings

    @property
    def tables(self) -> dict[str, Table]:
        found = self.findings
        sizes = [("All", found["images"]), *found["classes"].items()]
        rows: list[list[Cell]] = [[name, size] for name, size in sizes]
        title = f"{count(found['images'], 'image')} of {count(found['eyes'], 'distinct eye')}"
        return {"classes": Table("classes", title, ["Label", "Images"], rows)}

    @property
    def notes(self) -> list[str]:
        return [" ".join(fault) for fault in faults(self.findings)] or ["No faults were found."]

    def to_frame(self) -> Any:
        shared = ("kind", "conflicting", "crosses_split")
        rows = [
            [number, image, mirrored, group["kind"], group["conflicting"], group["crosses_split"]]
            for number, group in enumerate(self.findings["groups"])
            for image, mirrored in zip(group["images"], group["mirrored"], strict=True)
        ]
        return data_frame(rows, ["group", "image", "mirrored", *shared])


def audit(
    data: Data,
    *,
    model: ModelLike = None,
    report: str | os.PathLike[str] | None = None,
    write_split: str | os.PathLike[str] | None = None,
    seed: int = 0,
    **options: Unpack[DataOptions],
) -> Audit:
    """Find repeated eyes, conflicting labels and leaks. `data` may be any folder of images.

    Args:
        model: Also rank the labels that are likely to be wrong, by this model's features.
        report: An HTML file to write, which shows the images.
        write_split: A new CSV file to write, with a clean split for `train`.
        seed: Seeds that split.
    """
    check_whole(0, 2**32, seed=seed)
    if write_split and os.path.lexists(write_split):
        raise SwinecatError("--write-split needs the name of a .csv file that does not exist yet.")
    found = read_data(data, options, labels="optional")
    files = outputs.Outputs(found.files)
    page = files.named(report, outputs.REPORT, "--report") if report else None
    table = files.named(write_split, outputs.SPLIT, "--write-split") if write_split else None
    auditor = Auditor(found, find_repeats(found.paths))
    findings = auditor.findings()
    if model is not None:
        findings["suspect_labels"] = _suspects(auditor, model)
    if page:
        from swinecat.report.audit import write_audit

        write_audit(page, f"Audit of {found.name}", found.samples, findings)
        log.info("Wrote %s", page)
    if table and findings["images"]:
        readable = replace(found, samples=[found.samples[index] for index in auditor.readable])
        split_table.write_split(readable, auditor.clean_split(seed), Path(table))
        log.info("Wrote %s", table)
    return Audit(findings)


def _suspects(auditor: Auditor, model: ModelLike) -> list[Suspect]:
    rows = [index for index in auditor.readable if auditor.data.samples[index].is_labelled]
    groups, loaded = np.array(auditor.units)[rows], load(model)
    if len(set(groups)) < 10:
        raise SwinecatError("--model needs labelled images of ten patients or more.")
    data = replace(auditor.data, samples=[auditor.data.samples[index] for index in rows])
    task = task_of(data)
    if met := sum(
        auditor.repeats.files[index].checksum in loaded.manifest.trained_on for index in rows
    ):
        log.warning(
            "The model was trained on %s of these, so may have learned their wrong labels.",
            f"{met:,}",
        )
    labels = encode(data, task).labels
    return suspects(
        task, crossed_logits(task, loaded.embed(data.paths), labels, groups), labels, data.samples
    )
