"""The routes under /api."""

import asyncio
import base64
import io
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse
from PIL import Image

from swinecat.errors import UnreadableImageError
from swinecat.images.decode import MAX_PIXELS
from swinecat.inference.formats import write_csv
from swinecat.inference.heat import heat_map
from swinecat.inference.manifest import STARTER, read_manifest
from swinecat.inference.model import Model
from swinecat.inference.prediction import Prediction
from swinecat.web.limits import Limits
from swinecat.web.uploads import BODY, read_uploads

_REFUSALS: dict[int | str, dict[str, Any]] = {
    400: {"description": "The upload is malformed."},
    401: {"description": "The token is missing or wrong."},
    403: {"description": "The call came from another web site."},
    413: {"description": "Too many bytes or files."},
    503: {"description": "The queue is full. Try again after the seconds in Retry-After."},
}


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
                framed, outputs = model.look(content)
                photograph = framed.photograph(size * 3 // 4)
            except UnreadableImageError as error:
                return model.failure(name, error).as_json()
            photograph.thumbnail((size, size))
            fields = model.conclude(name, framed, outputs[0]).as_json()
            if heat:
                found = heat_map(model, framed, outputs, None, photograph)
                fields |= {"finding": found.finding, "heat_map": _url(found.colours(), "png")}
            return fields | {"picture": _url(photograph, "jpeg")}

        return await each_upload(request, job)

    @api.post("/csv", response_class=Response)
    def csv(answers: list[Prediction]) -> Response:
        """Turns a JSON list of answers into the CSV that `swinecat predict` writes."""
        text = io.StringIO()
        write_csv(answers, model.classes, text)
        return Response(text.getvalue().encode(errors="backslashreplace"), media_type="text/csv")

    @api.get("/model", name="model")
    async def describe() -> dict[str, Any]:
        """The model's classes, settings and held-out scores, and this server's limits."""
        manifest, trust = model.manifest, model.trust
        return {
            "model": model.name,
            "classes": model.classes,
            "healthy": [model.classes[index] for index in trust.healthy],
            "image_size": model.image_size,
            "parameters": manifest.architecture["parameters"],
            "training_images": len(manifest.split.get("train", ())),
            "error_rate": trust.error_rate,
            "sensitivity": trust.sensitivity,
            "scores": next(iter(manifest.metrics.values()), None),
            "starter": manifest.graph == starter,
            "limits": asdict(limits) | {"pixels": MAX_PIXELS},
        }

    @api.get("/health")
    async def health() -> dict[str, str]:
        """Answers at once, however long the queue, and needs no token."""
        return {"status": "ok"}

    return api


def _url(image: Image.Image, format: str) -> str:
    buffer = io.BytesIO()
    image.info.clear()  # a comment in the file may name the patient
    image.save(buffer, format, quality=90, compress_level=1)
    return f"data:image/{format};base64,{base64.b64encode(buffer.getvalue()).decode()}"
