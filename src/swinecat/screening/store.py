"""The SQLite file of a screening folder. Results and grades are only ever added to it."""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from swinecat.common.errors import SwinecatError
from swinecat.folder.layout import check_version

DATABASE = "screening.sqlite"
FORMAT_VERSION = 1

_APPLICATION = 0x53774543  # "SwEC"
_WAIT_SECONDS = 60
# docs/screening.md describes the tables. `visits` repeats what the worklist needs of the others.
_SCHEMA = """
CREATE TABLE programme (id TEXT NOT NULL, sample_share REAL NOT NULL);
CREATE TABLE headers (name TEXT PRIMARY KEY);
CREATE TABLE setups (id INTEGER PRIMARY KEY, settings TEXT NOT NULL UNIQUE);
CREATE TABLE visits (
    id INTEGER PRIMARY KEY, person TEXT NOT NULL, patient TEXT NOT NULL, issuer TEXT NOT NULL,
    visit TEXT NOT NULL, sampled INTEGER NOT NULL, result INTEGER, outcome TEXT, grade INTEGER,
    graded_outcome TEXT, disputed INTEGER NOT NULL DEFAULT 0, priority INTEGER,
    UNIQUE (person, visit)
);
CREATE INDEX waiting ON visits (priority, id) WHERE priority IS NOT NULL;
CREATE INDEX strata ON visits (outcome, sampled, graded_outcome);
CREATE INDEX patients ON visits (patient COLLATE NOCASE);
CREATE TABLE images (
    id INTEGER PRIMARY KEY, visit INTEGER REFERENCES visits, path BLOB NOT NULL, state BLOB,
    sha256 TEXT NOT NULL, eye TEXT, setup INTEGER NOT NULL REFERENCES setups, time TEXT NOT NULL,
    answer TEXT NOT NULL, shot TEXT NOT NULL, columns TEXT NOT NULL
);
CREATE INDEX images_of_visit ON images (visit);
CREATE INDEX images_at_path ON images (path);
CREATE INDEX images_with_checksum ON images (sha256);
CREATE TABLE results (
    id INTEGER PRIMARY KEY, visit INTEGER NOT NULL REFERENCES visits, time TEXT NOT NULL,
    outcome TEXT NOT NULL, eyes TEXT NOT NULL, checksums TEXT NOT NULL
);
CREATE INDEX results_of_visit ON results (visit);
CREATE TABLE grades (
    id INTEGER PRIMARY KEY, visit INTEGER NOT NULL REFERENCES visits,
    result INTEGER NOT NULL REFERENCES results, grader TEXT NOT NULL, time TEXT NOT NULL,
    outcome TEXT NOT NULL, eyes TEXT NOT NULL, note TEXT NOT NULL
);
CREATE INDEX grades_of_visit ON grades (visit)
"""


class Store:
    """Each use has a connection of its own, so any thread or process may share the folder."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._file = folder, folder / DATABASE
        if not self._file.is_file():
            raise SwinecatError(
                f"{folder} holds no screening. Make one with `swinecat screen DATA --out DIR`."
            )
        with self.reading() as db:
            if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
                raise SwinecatError(f"{self._file} is not swinecat's. Choose another folder.")
            version = db.execute("PRAGMA user_version").fetchone()[0]
            check_version(version, FORMAT_VERSION, self._file)
            self.id = uuid.UUID(db.execute("SELECT id FROM programme").fetchone()[0])

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One unchanging view, whatever is written meanwhile."""
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of the block is on the disk when it ends, or none of it."""
        with self._transaction("BEGIN IMMEDIATE") as db:
            yield db

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._file, _WAIT_SECONDS, isolation_level=None)) as db:
                db.row_factory = sqlite3.Row
                db.execute(begin)
                yield db
                db.execute("COMMIT")
        except sqlite3.DatabaseError as error:
            raise SwinecatError(
                f"{self._file} can't be used ({error}). Check its rights and the free space, or "
                "restore it from a backup."
            ) from error


def create(file: Path, sample_share: float) -> None:
    """Make `file` an empty record, which only its owner and group may read."""
    file.chmod(file.stat().st_mode & 0o660)
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        db.executescript(
            f"PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {FORMAT_VERSION};"
            f"BEGIN; {_SCHEMA}; COMMIT"
        )
        db.execute("INSERT INTO programme VALUES (?, ?)", (str(uuid.uuid4()), sample_share))
        db.execute("PRAGMA journal_mode = WAL")  # so that a long export holds up no grader


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def storable(text: str) -> str:
    """A file's name may hold bytes that are no text, and SQLite takes none."""
    return text.encode("utf-8", "backslashreplace").decode()
