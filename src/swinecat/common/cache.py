"""The folder for results that are slow to make and safe to lose."""

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path | None:
    """None where it can't be written, which is no error."""
    folder = Path(os.environ.get("SWINECAT_CACHE") or user_cache_path("swinecat"))
    with suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder if folder.is_dir() and os.access(folder, os.W_OK) else None
