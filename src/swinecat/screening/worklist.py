"""The visits that wait for a person, the most urgent first."""

from dataclasses import dataclass
from sqlite3 import Connection

from swinecat.decision.patients import OUTCOMES, Outcome

_COLUMNS = "id, patient, visit, outcome, graded_outcome, disputed"


@dataclass(frozen=True)
class Entry:
    """A visit in a list. `outcome` is the model's."""

    id: int
    patient: str
    visit: str
    outcome: Outcome
    graded_outcome: Outcome | None
    disputed: bool


def rank(db: Connection, visit: int) -> None:
    """Set a visit's place in the list, after its result or its grade has changed."""
    row = db.execute("SELECT * FROM visits WHERE id = ?", (visit,)).fetchone()
    priority = None
    if row["disputed"]:
        priority = min(OUTCOMES.index(row["outcome"]), OUTCOMES.index(row["graded_outcome"]))
    elif row["result"] and not row["grade"] and (row["outcome"] != "clear" or row["sampled"]):
        priority = OUTCOMES.index(row["outcome"])
    db.execute("UPDATE visits SET priority = ? WHERE id = ?", (priority, visit))


def waiting(db: Connection, most: int, outcome: Outcome | None = None) -> list[Entry]:
    ranks = (OUTCOMES.index(outcome),) * 2 if outcome else (0, len(OUTCOMES))
    query = f"SELECT {_COLUMNS} FROM visits WHERE priority BETWEEN ? AND ? ORDER BY priority, id"
    return _entries(db, f"{query} LIMIT ?", *ranks, most)


def waiting_counts(db: Connection) -> dict[Outcome, int]:
    query = "SELECT priority, COUNT(*) FROM visits WHERE priority IS NOT NULL GROUP BY priority"
    counts = dict(map(tuple, db.execute(query)))
    return {outcome: counts.get(priority, 0) for priority, outcome in enumerate(OUTCOMES)}


def of_patient(db: Connection, start: str, most: int) -> list[Entry]:
    """The visits, graded or not, of patients whose id begins so."""
    return _entries(
        db,
        f"SELECT {_COLUMNS} FROM visits WHERE result IS NOT NULL AND patient COLLATE NOCASE "
        "BETWEEN ?1 AND ?1 || char(1114111) ORDER BY patient COLLATE NOCASE, id LIMIT ?2",
        start,
        most,
    )


def _entries(db: Connection, query: str, *values: object) -> list[Entry]:
    rows = db.execute(query, values)
    return [Entry(*row[:-1], disputed=bool(row[-1])) for row in rows]  # type: ignore[misc]
