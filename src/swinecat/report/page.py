"""Filling an HTML template, with everything that it shows inside it."""

import base64
import io
import re
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup
from PIL import Image

from swinecat.common.errors import UnreadableImageError
from swinecat.common.files import write_text
from swinecat.common.version import __version__
from swinecat.images.preprocess import Framing
from swinecat.report.table import Estimate, p_value, shown


def data_url(content: bytes | str, media_type: str) -> Markup:
    raw = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    return Markup(f"data:{media_type};base64,{base64.b64encode(raw).decode()}")


def jpeg_url(image: Image.Image) -> Markup:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=82)
    return data_url(buffer.getvalue(), "image/jpeg")


def thumbnail(path: str, size: int = 256) -> Markup | None:
    try:
        return jpeg_url(Image.fromarray(Framing("field", size).pixels(path)))
    except UnreadableImageError:  # it has gone since it was read
        return None


def write_page(target: Path, template: str, **values: Any) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("swinecat.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "shown": shown,
        "p_value": p_value,
        "data_url": data_url,
        "file_name": lambda text: re.sub(r"\W+", "-", text).lower(),
        "with_folder": lambda path: "/".join(Path(path).parts[-2:]),
    }
    environment.tests["estimate"] = lambda cell: isinstance(cell, Estimate)
    write_text(target, environment.get_template(template).render(version=__version__, **values))
