"""`swinecat serve`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import swinecat
from swinecat.cli import options as o
from swinecat.common.errors import require_web


def serve(
    model: o.ModelFolder = None,
    screening: Annotated[
        Path | None, o.text("Open this folder of `swinecat screen` for graders.", metavar="DIR")
    ] = None,
    host: Annotated[
        str, Option(metavar="H", help="Any address but loopback needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 8000,
    token: Annotated[
        str | None,
        Option(envvar="SWINECAT_TOKEN", help="What callers must send. It is made up if needed."),
    ] = None,
    device: o.Device = None,
    error_rate: o.ErrorRate = None,
    sensitivity: o.Sensitivity = None,
    refer_for: o.ReferFor = None,
) -> None:
    """Start the web page and the HTTP API."""
    require_web()
    from swinecat.web import app

    loaded = swinecat.load(
        model, device=device, error_rate=error_rate, sensitivity=sensitivity, refer_for=refer_for
    )
    record = swinecat.Screening(screening, loaded) if screening else None
    app.serve(loaded, host, port, token, record)
