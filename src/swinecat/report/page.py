"""Filling an HTML template, with everything that it shows inside it."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup
from PIL import Image

from swinecat import __version__
from swinecat.errors import UnreadableImageError
from swinecat.files import write_text
from swinecat.images.preprocess import Framing


def data_url(content: bytes, media_type: str) -> Markup:
    return Markup(f"data:{media_type};base64,{base64.b64encode(content).decode()}")


def thumbnail(path: str, size: int = 256) -> Markup | None:
    try:
        pixels = Framing("field", size).pixels(path)
    except UnreadableImageError:  # it has gone since it was read
        return None
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", quality=82)
    return data_url(buffer.getvalue(), "image/jpeg")


def write_page(target: Path, template: str, **values: Any) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("swinecat.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    write_text(target, environment.get_template(template).render(version=__version__, **values))
