"""Downloading a large file in a way that survives a broken connection; pooch starts over."""

import hashlib
import json
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

from swinecat.common.errors import SwinecatError
from swinecat.common.progress import log, track
from swinecat.common.version import __version__

_CHUNK = 2**20
_FRUITLESS_TRIES = 3


class DownloadError(SwinecatError):
    """The server could not be reached, or did not send what it promised."""


def read_json(url: str) -> Any:
    try:
        with _open(url) as response:
            return json.loads(response.read(16 * _CHUNK))
    except (OSError, HTTPException, ValueError) as error:
        raise DownloadError(f"{url} could not be read ({error}).") from error


def download(url: str, target: Path, size: int, sha256: str) -> None:
    """Fetch `url` into `target`, going on from whatever part of it is there."""
    target.touch()
    fruitless, problem = 0, "the connection closed early"
    while (have := target.stat().st_size) < size:
        try:
            _fetch_rest(url, target, have, size)
        except (OSError, HTTPException) as error:
            problem = str(error)
        fruitless = 0 if target.stat().st_size > have else fruitless + 1
        if fruitless == _FRUITLESS_TRIES:
            raise DownloadError(f"The download stopped ({problem}). Run it again to continue.")
    if file_sha256(target) != sha256.lower():
        target.unlink()
        raise DownloadError("The download has the wrong checksum, and was deleted. Run it again.")


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _fetch_rest(url: str, target: Path, have: int, size: int) -> None:
    if have:
        log.info("Continuing the download from %d MB", have // _CHUNK)
    with _open(url, Range=f"bytes={have}-") as response, target.open("rb+") as file:
        start = have if response.status == 206 else 0  # a server may ignore the range
        file.seek(start)
        offsets = range(start, size, _CHUNK)
        for offset in track(offsets, "Downloading (MB)", len(offsets)):
            if not file.write(response.read(min(_CHUNK, size - offset))):
                break


def _open(url: str, **headers: str) -> HTTPResponse:
    if urlsplit(url).scheme not in ("http", "https"):
        raise DownloadError(f"{url} is not a web address.")
    return urlopen(
        Request(url, headers={"User-Agent": f"swinecat/{__version__}", **headers}), timeout=60
    )
