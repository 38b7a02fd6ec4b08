"""The application, and running it."""

import logging
import mimetypes
import secrets
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jinja2
import uvicorn
from fastapi import FastAPI
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles

from swinecat.api.model import Model
from swinecat.api.screening import Screening
from swinecat.common.errors import SwinecatError
from swinecat.common.progress import log
from swinecat.common.version import __version__
from swinecat.folder.layout import EXAMPLE
from swinecat.images.decode import MAX_PIXELS
from swinecat.web.admission import Admission
from swinecat.web.api import routes
from swinecat.web.grading import grading_routes
from swinecat.web.guard import Guard, is_loopback
from swinecat.web.limits import Limits

_STATIC = Path(__file__).parent / "static"


def create_app(
    model: Model,
    token: str | None = None,
    limits: Limits | None = None,
    screening: Screening | None = None,
) -> FastAPI:
    limits = limits or Limits()
    # Windows takes types from its registry, where another program may have made these plain text.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    mimetypes.add_type("image/svg+xml", ".svg")
    app = FastAPI(
        title="swinecat",
        version=__version__,
        description="For research use; not a medical device.",
        # FastAPI's own pages load their scripts from the network.
        docs_url=None,
        redoc_url=None,
    )
    app.include_router(routes(model, ThreadPoolExecutor(model.workers), limits))
    if screening:
        app.include_router(grading_routes(screening))
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_middleware(Admission, limits=limits)
    app.add_middleware(Guard, token=token)
    templates = jinja2.Environment(loader=jinja2.PackageLoader("swinecat.web"), autoescape=True)

    templates.globals |= {"version": __version__, "keeps_grades": screening is not None}

    @app.get("/", include_in_schema=False)
    async def page() -> HTMLResponse:
        name = "grading.html" if screening else "page.html"
        return HTMLResponse(templates.get_template(name).render())

    @app.get("/docs", include_in_schema=False)
    async def docs() -> HTMLResponse:
        values = {"api": app.openapi(), "limits": limits, "pixels": MAX_PIXELS}
        return HTMLResponse(templates.get_template("docs.html").render(**values))

    @app.get("/example.jpg", include_in_schema=False)
    async def example() -> FileResponse:
        return FileResponse(EXAMPLE)

    @app.get("/favicon.ico", include_in_schema=False)
    async def icon() -> FileResponse:
        return FileResponse(_STATIC / "mark.svg")

    return app


def serve(
    model: Model, host: str, port: int, token: str | None, screening: Screening | None = None
) -> None:
    """Run until interrupted. Beyond loopback, a token is made up if none is given."""
    if token and not (token.isascii() and token.isprintable() and " " not in token):
        raise SwinecatError("A token holds only ASCII letters, digits and punctuation.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise SwinecatError(
            f"Can't listen on {host}, port {port} ({error.strerror}). Change --host or --port."
        ) from error
    # Connections inherit it. Without it, each answer's body waits for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    bound, port = listener.getsockname()[:2]
    address = f"http://{f'[{bound}]' if ':' in bound else bound}:{port}/"
    if not is_loopback(bound):
        log.warning("Other machines can connect, and nothing is encrypted. Put HTTPS in front.")
        if not token:
            token = secrets.token_urlsafe(24)
            address += f"#token={token}"
    log.info(
        "Serving %s at %s (Ctrl+C stops it)", screening.folder if screening else model.name, address
    )
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # it quotes what it was sent
    app = create_app(model, token, screening=screening)
    settings = uvicorn.Config(app, log_level="error", access_log=False, ws="none")
    uvicorn.Server(settings).run([listener])
