"""Writing files so that a kill or a full disk never leaves half of one."""

import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from swinecat.common.errors import SwinecatError


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path to write, which takes the place of `target` only if the block succeeds."""
    if target.exists() and not target.is_file() and not target.is_dir():
        yield target  # a pipe or a device can't be swapped
    else:
        with replacing_together(target) as (draft,):
            yield draft


@contextmanager
def replacing_together(*targets: Path) -> Iterator[list[Path]]:
    """The same for files that belong together: none is replaced until all are on the disk."""
    drafts = {}
    try:
        for target in targets:
            if target.is_dir():
                raise SwinecatError(f"{target} is a folder. Give the name of a file to write.")
            target = target.resolve()
            target.parent.mkdir(parents=True, exist_ok=True)
            drafts[target] = draft = target.with_name(f".{target.name}.{os.getpid()}.part")
            # A file that the user had made private stays so.
            draft.touch(target.stat().st_mode & 0o777 | 0o600 if target.exists() else 0o666)
        yield list(drafts.values())
        for draft in drafts.values():
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
        for target, draft in drafts.items():
            draft.replace(target)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def write_text(target: Path, text: str) -> None:
    with replacing(target) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")


def remove_drafts(target: Path) -> None:
    """Delete what killed processes left while they were writing `target`."""
    for dots in (".", ".."):  # a draft can have a draft
        for draft in target.parent.glob(f"{dots}{glob.escape(target.name)}.[0-9]*.part"):
            draft.unlink()
