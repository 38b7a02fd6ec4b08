"""One process at a time in a folder."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from swinecat.common.errors import SwinecatError


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make `folder`, and keep other runs out of it. The system frees the lock after a kill."""
    if folder.exists() and not folder.is_dir():
        raise SwinecatError(f"{folder} is a file. --out names a folder.")
    made, file = not folder.exists(), folder / ".swinecat.lock"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(file).acquire(blocking=False)
    except Timeout:
        raise SwinecatError(
            f"Another run is writing to {folder}. Wait for it, or choose another --out."
        ) from None
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):  # Windows deletes it on release
                file.unlink()
                if made:
                    folder.rmdir()  # if nothing was written
