"""`swinecat.screen`: from a camera's folder to an outcome for each patient and visit."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

from filelock import FileLock

from swinecat.api.model import ModelLike, load
from swinecat.api.screening import Screening
from swinecat.common.errors import SwinecatError
from swinecat.common.files import replacing
from swinecat.common.progress import log
from swinecat.common.text import count
from swinecat.data.outputs import Outputs
from swinecat.data.readers.options import DataOptions, as_list
from swinecat.data.readers.people import identify
from swinecat.data.readers.photographs import read_photographs
from swinecat.decision.patients import urgent_rule
from swinecat.screening import store
from swinecat.screening.exports import EXPORTS
from swinecat.screening.intake import Intake

_SAMPLE_SHARE = 0.1


def screen(
    data: Any,
    out: str | os.PathLike[str],
    model: ModelLike = None,
    *,
    refer_for: str | Sequence[str] | None = None,
    urgent_for: str | Sequence[str] | None = None,
    sample_share: float | None = None,
    device: str | None = None,
    error_rate: float | None = None,
    sensitivity: float | None = None,
    **options: Unpack[DataOptions],
) -> Screening:
    """Add photographs to the record in `out`, and write its CSV and FHIR files.

    Args:
        data: Files, folders, and tables or DataFrames that list files; one or several.
        urgent_for: What threatens sight, in the terms of `refer_for`.
        sample_share: The share of cleared visits that people grade too, from now on.
    """
    if sample_share is not None and not 0 <= sample_share <= 1:
        raise SwinecatError(f"--sample-share is from 0 to 1, such as 0.1, not {sample_share}.")
    loaded = load(
        model, device=device, error_rate=error_rate, sensitivity=sensitivity, refer_for=refer_for
    )
    if loaded.trust.refer_above is None:
        raise SwinecatError(
            "This model makes no referrals. Give --refer-for, or fit it with `swinecat calibrate`."
        )
    urgent, folder = urgent_rule(loaded.task, as_list(urgent_for)), Path(out)
    if folder.exists() and not folder.is_dir():
        raise SwinecatError(f"{folder} is a file. --out names a folder.")
    found = read_photographs(data, options)
    samples, inputs = identify(found.samples), Outputs(found.files)
    del found
    inputs.folder(folder, EXPORTS, ours=(folder / store.DATABASE).exists())
    if nameless := sum(sample.patient is None for sample in samples):
        log.warning(
            "No patient is known for %s, so each is a visit by itself. Give a table with "
            "`patient` and `eye` columns, or names such as 10_left.jpg.",
            count(nameless, "file"),
        )

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".screen.lock"):  # a second run waits, and then finds less to do
        if not (folder / store.DATABASE).exists():
            with replacing(folder / store.DATABASE) as draft:
                store.create(draft, _SAMPLE_SHARE)
        record = store.Store(folder)
        if sample_share is not None:
            with record.writing() as db:
                db.execute("UPDATE programme SET sample_share = ?", (sample_share,))
        intake = Intake(record, loaded, urgent)
        intake.add(samples)
    screening = Screening(folder)
    screening.export()
    screening.errors = intake.tally.counts["error"]
    _tell(intake, folder)
    for line in intake.tally.drift(loaded.trust):
        log.warning("%s", line)
    return screening


def _tell(intake: Intake, folder: Path) -> None:
    counts, errors = intake.counts, intake.tally.counts["error"]
    read = count(intake.tally.total - errors, "new file")
    log.info("Screened %s into %s; %s were on record.", read, folder, f"{counts['kept']:,}")
    if others := counts["kept from other settings"]:
        log.warning(
            "The answers for %s are from an earlier model or rule, and stay. To screen them "
            "again, choose another --out.",
            count(others, "file"),
        )
    if moved := counts["reassigned"]:
        log.warning("The table gave %s another patient, visit or eye.", count(moved, "file"))
    if errors:
        log.warning("%s could not be read; images.csv says why.", count(errors, "file"))
