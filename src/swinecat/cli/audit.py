"""`swinecat audit`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from swinecat.cli import options as o
from swinecat.cli.tables import print_notes
from swinecat.errors import SwinecatError
from swinecat.progress import log
from swinecat.text import count


@o.reads_tables
def audit(
    data: o.Data,
    format: o.OutputFormat = o.Format.table,
    report: Annotated[
        Path | None, Option(metavar="FILE", help="Write an HTML report that shows the groups.")
    ] = None,
    write_split: Annotated[
        Path | None, Option(metavar="FILE", help="Write a CSV table with a clean split, for train.")
    ] = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="Seeds that split.")] = 0,
    *,
    table: o.TableOptions,
) -> None:
    """Find repeated eyes, conflicting labels and leaks. DATA may be any folder of images."""
    from swinecat.data.audit import Audit, in_words
    from swinecat.data.dataset import read_samples
    from swinecat.data.survey import survey

    o.check_report(report)
    if write_split and (write_split.exists() or write_split.suffix.lower() != ".csv"):
        raise SwinecatError("--write-split needs the name of a .csv file that does not exist yet.")
    samples = read_samples(data, table, need_labels=False)
    result = Audit(samples, survey([sample.path for sample in samples]))
    findings = result.findings()
    if report:
        from swinecat.report.audit import write_audit

        write_audit(report, f"Audit of {data.resolve().name}", samples, findings)
        log.info("Wrote %s", report)
    if write_split and findings["images"]:
        result.write_clean_split(write_split, seed)
        log.info("Wrote %s", write_split)
    # Last, so that a closed pipe can't cost the user the files.
    if format == "json":
        print(json.dumps(findings, indent=2))
    else:
        print(f"{count(findings['images'], 'image')} of {count(findings['eyes'], 'distinct eye')}.")
        print_notes(in_words(findings) or ["No faults were found."])
    raise Exit(1 if findings["unreadable"] else 0)
