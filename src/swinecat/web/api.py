"""The routes under /api."""

import asyncio
import base64
import io
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import JSONResponse
from PIL import Image
from pydantic import Field, TypeAdapter, ValidationError

from swinecat.api.model import Model
from swinecat.common.errors import UnreadableImageError
from swinecat.decision.prediction import Prediction
from swinecat.folder.layout import STARTER
from swinecat.folder.manifest import read_manifest
from swinecat.images.decode import MAX_PIXELS, opened
from swinecat.inference.formats import write_csv
from swinecat.inference.heat import heat_map, picture_for
from swinecat.web.limits import Limits
from swinecat.web.uploads import BODY, read_uploads

_REFUSALS: dict[int | str, dict[str, Any]] = {
    400: {"description": "The upload is malformed."},
    401: {"description": "The token is missing or wrong."},
    403: {"description": "The call came from another web site."},
    413: {"description": "Too many bytes or files."},
    503: {"description": "The queue is full. Try again after the seconds in Retry-After."},
}
_ANSWERS = TypeAdapter(Annotated[list[Prediction], Field(fail_fast=True)])
_LIST = {"type": "array", "items": {"$ref": "#/components/schemas/Prediction"}}
_LIST_BODY = {"requestBody": {"required": True, "content": {"application/json": {"schema": _LIST}}}}


def routes(model: Model, pool: Executor, limits: Limits) -> APIRouter:
    api, starter = APIRouter(prefix="/api"), read_manifest(STARTER).graph

    async def each_upload(request: Request, job: Callable[[str, bytes], Any]) -> Response:
        uploads = await read_uploads(request, limits)
        # A large request takes its turns with the others, and does not hold them all up.
        turns = asyncio.Semaphore(model.workers)

        async def run(upload: tuple[str, bytes]) -> Any:
            async with turns:
                return await asyncio.wrap_future(pool.submit(job, *upload))

        return JSONResponse(await asyncio.gather(*map(run, uploads)))

    @api.post("/predict", response_model=list[Prediction], responses=_REFUSALS, openapi_extra=BODY)
    async def predict(request: Request) -> Response:
        """One answer for each file, in order, as `swinecat predict --format json` gives."""
        return await each_upload(request, lambda *upload: model.answer(upload).as_json())

    @api.post("/explain", responses=_REFUSALS, openapi_extra=BODY, name="explain")
    async def explain_each(
        request: Request,
        size: Annotated[int, Query(ge=64, le=2048, description="The longest side.")] = 512,
        heat: Annotated[bool, Query(description="False for the picture alone.")] = True,
    ) -> Response:
        """The same answers, each with data URLs of its upright `picture`, and of a translucent
        `heat_map` that covers it and shows the evidence for the class in `finding`."""

        def job(name: str, content: bytes) -> dict[str, Any]:
            try:
                with opened(content) as source:
                    sight = model.look(source)
                    photograph = picture_for(source, sight, size * 3 // 4)
            except UnreadableImageError as error:
                return model.failure(name, error).as_json()
            photograph.thumbnail((size, size))
            fields = model.conclude(name, sight).as_json()
            if heat:
                found = heat_map(model, sight, None, photograph)
                layer = found.colours() if found.stands_out else None
                fields |= {
                    "finding": found.finding,
                    "heat_map": data_url(layer, "png") if layer else None,
                }
            return fields | {"picture": data_url(photograph, "jpeg")}

        return await each_upload(request, job)

    @api.post("/csv", response_class=Response, responses=_REFUSALS, openapi_extra=_LIST_BODY)
    async def csv(
        request: Request,
        excel: Annotated[bool, Query(description="Mark it as UTF-8, as Excel needs.")] = False,
    ) -> Response:
        """Turns a JSON list of answers into the CSV that `swinecat predict` writes."""
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > limits.csv_bytes:
                raise HTTPException(
                    413, f"A list holds up to {limits.csv_bytes >> 20} MB. Send it in parts."
                )

        def job() -> bytes:
            answers, text = _ANSWERS.validate_json(body), io.StringIO()
            if any(answer.model not in (None, model.name) for answer in answers):
                raise HTTPException(
                    409, "These answers are from another model. Read the files again."
                )
            write_csv(answers, model.task, text)
            return text.getvalue().encode("utf-8-sig" if excel else "utf-8", "backslashreplace")

        try:
            return Response(await asyncio.wrap_future(pool.submit(job)), media_type="text/csv")
        except ValidationError as error:
            first = error.errors()[0]
            where = "".join(f"[{str(step)[:40]!a}]" for step in first["loc"])
            raise HTTPException(
                422, f"Send a JSON list of answers. {where}: {first['msg']}"
            ) from None

    @api.get("/model", name="model")
    async def describe() -> dict[str, Any]:
        """The model's classes, settings and held-out scores, and this server's limits."""
        own = {
            "starter": model.manifest.graph == starter,
            "limits": asdict(limits) | {"pixels": MAX_PIXELS},
        }
        return model.as_json() | own

    @api.get("/health")
    async def health() -> dict[str, str]:
        """Answers at once, however long the queue, and needs no token."""
        return {"status": "ok"}

    return api


def data_url(image: Image.Image, format: str) -> str:
    buffer = io.BytesIO()
    image.info.clear()  # a comment in the file may name the patient
    image.save(buffer, format, quality=90, compress_level=1)
    return f"data:image/{format};base64,{base64.b64encode(buffer.getvalue()).decode()}"
