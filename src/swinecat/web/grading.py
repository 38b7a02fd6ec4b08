"""The routes under /api/screening, which the graders' page calls."""

import asyncio
import io
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import asdict
from typing import Annotated, Any, Literal

from fastapi import APIRouter, FastAPI, HTTPException, Path, Query, Request, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel, ValidationError

from swinecat.api.screening import Screening
from swinecat.common.errors import SwinecatError, UnreadableImageError
from swinecat.decision.patients import Outcome
from swinecat.screening.grading import form_of, proposal
from swinecat.screening.records import EyeGrade, Visit
from swinecat.web.api import data_url
from swinecat.web.exporting import Exporter

Id = Annotated[int, Path(ge=1, lt=2**63)]
Grader = Annotated[str, Query(max_length=100, description="Who is asking.")]

_HELD_SECONDS = 120  # that a visit counts as open on a grader's screen
_GRADE_BYTES = 2**16


class Grade(BaseModel):
    """`result` and `grades_seen` say what the grader had in view."""

    grader: str
    result: int
    grades_seen: int
    eyes: list[EyeGrade] = []
    note: str = ""


@contextmanager
def _refused_as(status: int) -> Iterator[None]:
    try:
        yield
    except (SwinecatError, UnreadableImageError) as error:
        raise HTTPException(status, str(error)) from None


def grading_routes(screening: Screening) -> APIRouter:
    exporter, in_hand = Exporter(screening), dict[str, tuple[int, float]]()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await asyncio.to_thread(exporter.finish)

    api = APIRouter(prefix="/api/screening", lifespan=lifespan)

    @api.get("/summary")
    def summary() -> dict[str, Any]:
        """The visits by outcome, and the model's sensitivity, specificity and agreement."""
        return screening.as_json()

    @api.get("/worklist")
    def worklist(
        grader: Grader = "",
        patient: Annotated[str, Query(max_length=200, description="The start of an id.")] = "",
        outcome: Annotated[Outcome | None, Query(description="The model's.")] = None,
    ) -> list[dict[str, Any]]:
        """The first visits that wait, or a patient's; `open_by` is another grader who has one."""
        recent = time.monotonic() - _HELD_SECONDS
        others = {
            v: who for who, (v, at) in in_hand.copy().items() if who != grader and at > recent
        }
        entries = screening.find(patient) if patient else screening.worklist(outcome=outcome)
        return [asdict(entry) | {"open_by": others.get(entry.id)} for entry in entries]

    @api.get("/visits/{id}")
    def visit(id: Id, grader: Grader = "") -> dict[str, Any]:
        """A visit's result and grades, the `form` that it is graded on, and a `proposal`."""
        with _refused_as(404):
            found = screening.visit(id)
        in_hand[grader] = (id, time.monotonic())
        return _described(found)

    @api.post("/visits/{id}/grades")
    async def grade(id: Id, request: Request) -> dict[str, Any]:
        """Save a grade: JSON with `grader`, `result`, `grades_seen`, `eyes` and `note`."""
        if len(body := await request.body()) > _GRADE_BYTES:
            raise HTTPException(413, "That is too large for a grade.")
        try:
            given = Grade.model_validate_json(body)
        except ValidationError as error:
            first = error.errors()[0]
            raise HTTPException(
                422, f"That is no grade. {first['loc']!a}: {first['msg']}"
            ) from None
        in_view = (given.result, max(0, given.grades_seen))
        with _refused_as(409):
            saved = await asyncio.to_thread(
                screening.grade, id, given.grader, given.eyes, given.note, in_view=in_view
            )
        exporter.soon()
        return _described(saved)

    @api.get("/photographs/{id}", response_class=Response)
    def photograph(id: Id) -> Response:
        """The photograph at full resolution, as a JPEG with no metadata."""
        with _refused_as(404):
            picture, buffer = screening.photograph(id), io.BytesIO()
        picture.info.clear()
        picture.save(buffer, "JPEG", quality=95, subsampling=0)
        return Response(buffer.getvalue(), media_type="image/jpeg")

    @api.get("/photographs/{id}/heat")
    def heat(id: Id) -> dict[str, str | None]:
        """A `finding`, and a data URL of its `heat_map`; null where nothing stands out."""
        with _refused_as(404):
            found = screening.heat_map(id)
        layer = data_url(found.colours(), "png") if found.stands_out else None
        return {"finding": found.finding, "heat_map": layer}

    @api.get("/exports/{name}", response_class=FileResponse)
    def export(name: Literal["visits.csv", "images.csv", "grades.csv", "fhir.json"]) -> Response:
        """One of the folder's files, with every grade so far."""
        with _refused_as(409):
            screening.export()
        return FileResponse(screening.folder / name)

    return api


def _described(visit: Visit) -> dict[str, Any]:
    return visit.as_json() | {
        "reason": visit.said.reason,
        "sides": {side: [image.id for image in own] for side, own in visit.sides.items()},
        "form": asdict(form_of(visit)),
        "proposal": [asdict(eye) for eye in proposal(visit)],
    }
