"""Adding photographs to the record. A visit goes in whole, so a kill leaves none half done."""

import hashlib
import json
import os
import random
import time
from collections import Counter
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from sqlite3 import Connection, Row
from typing import NamedTuple

from swinecat.common.errors import UnreadableImageError
from swinecat.common.parallel import ordered_map
from swinecat.common.progress import track
from swinecat.data.samples import Sample
from swinecat.decision import patients
from swinecat.decision.drift import Tally
from swinecat.decision.prediction import Prediction
from swinecat.images.archives import outer_file
from swinecat.images.reading import absolute, file_state, read_file
from swinecat.inference.predictor import Predictor
from swinecat.labels.rules import Rule
from swinecat.screening.records import shot_in
from swinecat.screening.setups import setup_of
from swinecat.screening.store import Store, now, storable
from swinecat.screening.worklist import rank

_SAVE_SECONDS = 1
_AT_ONCE = 2000  # photographs that are looked up in one view of the record


class Seen(NamedTuple):
    """`answer` is None where the file is on record, and unchanged."""

    sample: Sample
    state: bytes | None
    sha256: str
    answer: Prediction | None


class Intake:
    """One run of `screen`.

    Attributes:
        tally: The new answers.
        counts: Photographs that were `kept`, `kept from other settings`, or `reassigned`.
    """

    def __init__(self, store: Store, model: Predictor, urgent: Rule | None) -> None:
        self._store, self._model, self._urgent = store, model, urgent
        self.tally, self.counts = Tally(), Counter[str]()
        self._gone: dict[str, list[int]] = {}  # by checksum, the images whose files are no more
        settings = json.dumps(asdict(setup_of(model, urgent)))
        with store.writing() as db:
            db.execute("INSERT OR IGNORE INTO setups (settings) VALUES (?)", (settings,))
            found = db.execute("SELECT id FROM setups WHERE settings = ?", (settings,))
            self._setup = found.fetchone()[0]

    def add(self, samples: list[Sample]) -> None:
        firsts: dict[tuple[str, str], int] = {}
        ranks = [firsts.setdefault(_visit_key(sample), len(firsts)) for sample in samples]
        order = sorted(range(len(samples)), key=ranks.__getitem__)
        del firsts
        checked = (
            pair
            for start in range(0, len(order), _AT_ONCE)
            for pair in self._with_checksums([samples[n] for n in order[start : start + _AT_ONCE]])
        )
        waiting, saved = list[Seen](), time.monotonic()
        with closing(ordered_map(self._see, checked, self._model.workers)) as results:
            for place, seen in enumerate(track(results, "Screening", len(order)), 1):
                waiting.append(seen)
                last = place == len(order)
                whole = last or ranks[order[place]] != ranks[order[place - 1]]
                if last or (whole and time.monotonic() - saved > _SAVE_SECONDS):
                    self._save(waiting)
                    waiting, saved = [], time.monotonic()

    def _with_checksums(self, samples: list[Sample]) -> list[Seen]:
        found = []
        with self._store.reading() as db:
            for sample in samples:
                state = os.fsencode(text) if (text := file_state(sample.path)) else None
                known = db.execute(
                    "SELECT sha256 FROM images WHERE path = ? AND state = ?", (_path(sample), state)
                ).fetchone()
                found.append(Seen(sample, state, known[0] if known else "", None))
        return found

    def _see(self, seen: Seen) -> Seen:
        if seen.sha256:
            return seen
        path = seen.sample.path
        try:
            content = read_file(path)
        except UnreadableImageError as error:
            return seen._replace(state=None, answer=self._model.failure(path, error))
        answer = self._model.answer((path, content))
        state = None if answer.status == "error" else seen.state  # so that it is tried again
        return Seen(seen.sample, state, hashlib.sha256(content).hexdigest(), answer)

    def _save(self, batch: list[Seen]) -> None:
        with self._store.writing() as db:
            headers = dict.fromkeys(name for seen in batch for name in seen.sample.columns)
            names = [(storable(name),) for name in headers]
            db.executemany("INSERT OR IGNORE INTO headers VALUES (?)", names)
            changed = [visit for seen in batch for visit in self._place(db, seen) if visit]
            for visit in dict.fromkeys(changed):
                _conclude(db, visit)

    def _place(self, db: Connection, seen: Seen) -> list[int | None]:
        """Put one photograph on record. It returns the visits that must be judged again."""
        sample, answer, changed = seen.sample, seen.answer, []
        rows = db.execute("SELECT * FROM images WHERE path = ?", (_path(sample),)).fetchall()
        if answer and answer.status != "error":  # a file that was still being copied, say
            for row in [row for row in rows if shot_in(row).status == "error"]:
                db.execute("DELETE FROM images WHERE id = ?", (row["id"],))
                rows.remove(row)
                changed.append(row["visit"])
        known = next((row for row in rows if row["sha256"] == seen.sha256), None)
        if known is None and not seen.sha256:  # it can't be read now, but it was once
            known = next(reversed(rows), None)
        if known := known or self._moved(db, seen):
            if answer and answer.status == "error":
                self.tally.add(answer)
            return [*changed, *self._keep(db, seen, known)]
        assert answer is not None
        answer = replace(answer, eye=sample.eye or answer.eye)
        self.tally.add(answer)
        shot = patients.shot(answer, self._model.judge, self._urgent)
        visit = _visit(db, sample) if sample.patient or shot.is_photograph else None
        fields = [json.dumps(own) for own in (answer.as_json(), shot._asdict(), sample.columns)]
        own = (visit, _path(sample), seen.state, seen.sha256, shot.eye, self._setup, now())
        db.execute(
            "INSERT INTO images VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*own, *fields)
        )
        return [*changed, visit]

    def _moved(self, db: Connection, seen: Seen) -> Row | None:
        """The same photograph of the same visit, on record under a path that is now gone."""
        sample, sha256 = seen.sample, seen.sha256
        # Once for each checksum: a camera can write thousands of files that are all alike.
        if sha256 and sha256 not in self._gone:
            alike = db.execute("SELECT id, path FROM images WHERE sha256 = ?", (sha256,))
            if paths := {number: outer_file(os.fsdecode(path)) for number, path in alike}:
                self._gone[sha256] = [n for n, path in paths.items() if not Path(path).exists()]
        for number in self._gone.get(sha256, ()):
            row = db.execute(
                "SELECT images.* FROM images LEFT JOIN visits ON visits.id = images.visit "
                "WHERE images.id = ? AND IFNULL(patient, '') = ? AND IFNULL(visits.visit, '') = ?",
                (number, _patient(sample), _visit_key(sample)[1]),
            ).fetchone()
            if row and sample.eye in (None, row["eye"]):
                self._gone[sha256].remove(number)
                return row
        return None

    def _keep(self, db: Connection, seen: Seen, row: Row) -> list[int | None]:
        """Its answer stays. Only a table can correct whose eye it is, since it knows best."""
        sample, place = seen.sample, (row["visit"], row["eye"])
        self.counts["kept"] += 1
        self.counts["kept from other settings"] += row["setup"] != self._setup
        if sample.patient and sample.patient.origin in ("table", "row"):
            place = (_visit(db, sample), sample.eye or row["eye"])
        columns = json.dumps(json.loads(row["columns"]) | sample.columns)
        db.execute(
            "UPDATE images SET visit = ?, eye = ?, path = ?, state = ?, columns = ? WHERE id = ?",
            (*place, _path(sample), seen.state, columns, row["id"]),
        )
        if place == (row["visit"], row["eye"]):
            return []
        self.counts["reassigned"] += 1
        return [row["visit"], place[0]]


def _path(sample: Sample) -> bytes:
    return os.fsencode(absolute(sample.path))


def _visit_key(sample: Sample) -> tuple[str, str]:
    """The same in every run. A photograph of no known patient is a visit by itself."""
    person = sample.patient.lasting_key if sample.patient else f"\n{absolute(sample.path)}"
    return storable(person), storable(sample.visit or "")


def _patient(sample: Sample) -> str:
    return storable(sample.patient.id if sample.patient else sample.patient_cell)


def _visit(db: Connection, sample: Sample) -> int:
    key = _visit_key(sample)
    if found := db.execute("SELECT id FROM visits WHERE person = ? AND visit = ?", key).fetchone():
        return found[0]
    # Drawn before anything is known of the visit, and never again.
    sampled = random.random() < db.execute("SELECT sample_share FROM programme").fetchone()[0]
    issuer = storable(sample.patient.issuer) if sample.patient else ""
    added = db.execute(
        "INSERT INTO visits (person, visit, patient, issuer, sampled) VALUES (?, ?, ?, ?, ?)",
        (*key, _patient(sample), issuer, sampled),
    )
    return added.lastrowid or 0


def _conclude(db: Connection, visit: int) -> None:
    """Add a result. A grade of an earlier one stays on record, but no longer stands."""
    rows = db.execute("SELECT * FROM images WHERE visit = ? ORDER BY id", (visit,)).fetchall()
    shots = [shot_in(row) for row in rows]
    result = patients.visit_result(shots)
    eyes = json.dumps([eye._asdict() for eye in result.eyes])
    checksums = json.dumps(
        [r["sha256"] for r, s in zip(rows, shots, strict=True) if s.is_photograph]
    )
    latest = db.execute(
        "SELECT eyes, checksums FROM results JOIN visits ON results.id = result "
        "WHERE visits.id = ?",
        (visit,),
    ).fetchone()
    if rows and latest and tuple(latest) == (eyes, checksums):  # only a report was added
        return
    number = outcome = None
    if rows:  # a corrected table can leave a visit with none
        outcome, own = result.outcome, (visit, now(), result.outcome, eyes, checksums)
        number = db.execute("INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?)", own).lastrowid
    db.execute(
        "UPDATE visits SET result = ?, outcome = ?, grade = NULL, graded_outcome = NULL, "
        "disputed = 0 WHERE id = ?",
        (number, outcome, visit),
    )
    rank(db, visit)
