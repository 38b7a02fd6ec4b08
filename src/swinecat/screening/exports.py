"""Writing the record out as CSV and FHIR files, a visit at a time."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from typing import TextIO

from filelock import FileLock

from swinecat.common.files import remove_drafts, replacing_together
from swinecat.common.text import write_rows
from swinecat.screening.fhir import Bundle, Resource
from swinecat.screening.performance import Strata
from swinecat.screening.records import Reader
from swinecat.screening.sheets import Row, Sheets
from swinecat.screening.store import Store, now

EXPORTS = ("visits.csv", "images.csv", "grades.csv", "fhir.json")


def write_exports(store: Store) -> None:
    targets = [store.folder / name for name in EXPORTS]
    # In turn, so that an older view never replaces a newer one.
    with FileLock(store.folder / ".exports.lock"), store.reading() as db:
        for target in targets:
            remove_drafts(target)
        with replacing_together(*targets) as drafts, ExitStack() as files:
            streams = [
                files.enter_context(
                    d.open("w", encoding="utf-8", errors="backslashreplace", newline="")
                )
                for d in drafts
            ]
            _write(Reader(db), Bundle(store.id), *streams)


def sheets_of(reader: Reader) -> Sheets:
    carried = [name for (name,) in reader.db.execute("SELECT name FROM headers ORDER BY rowid")]
    return Sheets([*reader.setups.values()], carried)


def _write(
    reader: Reader, bundle: Bundle, visits: TextIO, images: TextIO, grades: TextIO, fhir: TextIO
) -> None:
    db, sheets, strata = reader.db, sheets_of(reader), Strata(reader.db)
    add_visits, add_images = (
        _table(visits, sheets.visit_header),
        _table(images, sheets.image_header),
    )
    add_grades, written = _table(grades, sheets.grade_header), 0

    def add_entries(entries: Iterable[Resource]) -> None:
        nonlocal written
        for entry in entries:
            fhir.write((",\n" if written else ', "entry": [\n') + json.dumps(entry))
            written += 1

    fhir.write(f'{{"resourceType": "Bundle", "type": "collection", "timestamp": "{now()}"')
    add_entries({e["fullUrl"]: e for e in map(bundle.device, reader.setups.values())}.values())
    for number, person, first in db.execute(
        "SELECT id, person, id = (SELECT MIN(id) FROM visits WHERE person = own.person AND result) "
        "FROM visits AS own WHERE result IS NOT NULL ORDER BY id"
    ):
        visit = reader.visit(number)
        add_visits([sheets.visit(visit)])
        add_images(sheets.image(image, visit) for image in visit.images)
        if visit.grade:
            add_grades(sheets.grades(visit, strata.chance(visit.outcome, sampled=visit.sampled)))
        add_entries([bundle.patient(visit, person)] if first else [])
        add_entries(bundle.visit(visit, person))
    others = db.execute("SELECT * FROM images WHERE visit IS NULL ORDER BY id")
    add_images(sheets.image(reader.image(row), None) for row in others)
    fhir.write("\n]}\n" if written else "}\n")


def _table(stream: TextIO, header: Sequence[str]) -> Callable[[Iterable[Row]], None]:
    write_rows(stream, [header])
    return lambda rows: write_rows(stream, ([*map(row.get, header)] for row in rows))
