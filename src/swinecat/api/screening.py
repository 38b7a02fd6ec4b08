"""A screening folder, opened for its results and for grading."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from PIL import Image

from swinecat.api.model import Model, ModelLike, load
from swinecat.api.results import Result
from swinecat.common.errors import SwinecatError, UnreadableImageError, check_choice
from swinecat.decision.patients import OUTCOMES, Outcome
from swinecat.images.decode import opened
from swinecat.images.reading import read_file
from swinecat.inference.heat import SHORT_SIDE, HeatMap, heat_map, picture_for
from swinecat.report.table import Estimate, Table, data_frame
from swinecat.screening import grading, records, worklist
from swinecat.screening.exports import sheets_of, write_exports
from swinecat.screening.performance import Strata
from swinecat.screening.records import EyeGrade, Reader, Setup, Visit
from swinecat.screening.store import Store, storable
from swinecat.screening.worklist import Entry

_WHOLE = 2**30  # a short side that no photograph is reduced for
_MEANINGS = {
    "sensitivity": "Visits that graders refer, and the model did not clear",
    "specificity": "Visits that graders clear, and the model cleared",
    "agreement": "Referrals and clearances that graders share",
}


class Screening(Result):
    """The record in a folder that `screen` made. It always shows the record as it is now.

    Attributes:
        errors: The files that `screen` could not read, where it made this object.
    """

    errors = 0

    def __init__(self, folder: str | os.PathLike[str], model: ModelLike = None) -> None:
        """`model` is for heat maps, if the one that screened is no longer in its folder."""
        self.folder, self._store = Path(folder), Store(Path(folder))
        self._models = (
            {given.manifest.graph["sha256"]: given for given in [load(model)]} if model else {}
        )

    @property
    def fields(self) -> Mapping[str, Any]:
        with self._store.reading() as db:
            return {**Strata(db).performance(), "waiting": worklist.waiting_counts(db)}

    @property
    def tables(self) -> dict[str, Table]:
        fields, counted = self.fields, ("visits", "graded", "waiting")
        rows = [[outcome, *(fields[name][outcome] for name in counted)] for outcome in OUTCOMES]
        header = ["Outcome", "Visits", "Graded", "On the worklist"]
        tables = {"outcomes": Table("outcomes", "Outcomes", header, rows)}
        if fields["agreement"]["value"] is not None:
            rows = [[n.capitalize(), Estimate(**fields[n]), _MEANINGS[n]] for n in _MEANINGS]
            header = ["Figure", "Estimate", "Of what"]
            tables["performance"] = Table("performance", "Against the graders", header, rows)
        return tables

    def to_frame(self) -> Any:
        """The rows of `visits.csv`."""
        with self._store.reading() as db:
            reader = Reader(db)
            sheets, numbers = sheets_of(reader), db.execute("SELECT id FROM visits WHERE result")
            rows = [sheets.visit(reader.visit(number)) for (number,) in numbers]
        return data_frame(rows, sheets.visit_header)

    def worklist(self, most: int = 100, outcome: Outcome | None = None) -> list[Entry]:
        """The visits that wait for a person, the most urgent first."""
        check_choice(OUTCOMES, outcome=outcome)
        with self._store.reading() as db:
            return worklist.waiting(db, most, outcome)

    def find(self, patient: str, most: int = 100) -> list[Entry]:
        """The visits of patients whose id begins so."""
        with self._store.reading() as db:
            return worklist.of_patient(db, storable(patient), most)

    def visit(self, id: int) -> Visit:
        with self._store.reading() as db:
            return Reader(db).visit(id)

    def grade(
        self,
        visit: int | Visit,
        grader: str,
        eyes: Sequence[EyeGrade] | None = None,
        note: str = "",
        *,
        in_view: tuple[int, int] | None = None,
    ) -> Visit:
        """Save a person's grade at once. An eye that is not in `eyes` is confirmed.

        Args:
            in_view: The visit's `result` and its number of `grades` when the grader opened it.
                A `Visit` brings its own.
        """
        if isinstance(visit, Visit):
            in_view = (visit.result, len(visit.grades))
            visit = visit.id
        with self._store.writing() as db:
            grading.add_grade(db, visit, grader, eyes, note, in_view)
            return Reader(db).visit(visit)

    def export(self) -> None:
        """Write the CSV and FHIR files again, with every grade so far."""
        write_exports(self._store)

    def photograph(self, id: int) -> Image.Image:
        """Upright, and at full resolution."""
        image, content = self._unchanged(id)
        with opened(content) as source:
            return source.decode(_WHOLE, (image.answer.frame or 1) - 1)

    def heat_map(self, id: int) -> HeatMap:
        """The evidence for the likeliest disease, by the network that screened the photograph."""
        image, content = self._unchanged(id)
        model, chances = self._model(image.setup), image.answer.probabilities or {}
        likeliest = max(image.setup.findings, key=lambda name: chances.get(name, 0), default=None)
        index = model.classes.index(likeliest) if likeliest in model.classes else None
        with opened(content) as source:
            sight = model.look(source)
            return heat_map(model, sight, index, picture_for(source, sight, SHORT_SIDE))

    def _unchanged(self, id: int) -> tuple[records.Image, bytes]:
        with self._store.reading() as db:
            if not (row := db.execute("SELECT * FROM images WHERE id = ?", (id,)).fetchone()):
                raise SwinecatError(f"There is no photograph {id}.")
            image = Reader(db).image(row)
        with suppress(UnreadableImageError):
            if hashlib.sha256(content := read_file(image.path)).hexdigest() == image.sha256:
                return image, content
        raise SwinecatError(
            "This photograph was moved or changed after it was screened. Put it back, or run "
            "`swinecat screen` on its new folder."
        )

    def _model(self, setup: Setup) -> Model:
        if setup.graph not in self._models:
            with suppress(SwinecatError):
                found = load(setup.folder)
                self._models.setdefault(found.manifest.graph["sha256"], found)
        if setup.graph not in self._models:
            raise SwinecatError(f"A heat map needs the model {setup.model}. Name it with --model.")
        return self._models[setup.graph]
