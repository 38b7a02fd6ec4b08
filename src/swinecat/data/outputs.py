"""The one rule for every file that we write: it never takes the place of the user's data."""

import itertools
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from swinecat.common.errors import SwinecatError
from swinecat.images.archives import outer_file
from swinecat.images.kinds import SUFFIXES, is_image
from swinecat.images.reading import first_bytes

_MODEL_FILE = re.compile(r"(model|checkpoint)\.(json|onnx|safetensors)")
_OTHER_FORMATS = (
    *SUFFIXES,
    ".xlsx",
    ".xlsm",
    ".xls",
    ".ods",
    ".zip",
    ".pdf",
    ".docx",
    ".html",
    ".htm",
)
_TABLE_OR_BINARY = re.compile(
    rb"\0|\A(%PDF|PK|\s*[\[{<])|[,;\t|].*[\r\n]+.|\.(jpe?g|png|tiff?|dcm)\b", re.I
)


class Kind(NamedTuple):
    """A kind of file that we write.

    Attributes:
        suffixes: What its name may end in. With none, anything that promises no other format.
        start: How our own files of this kind begin.
    """

    suffixes: tuple[str, ...]
    start: bytes


ANSWERS = Kind(
    (),
    rb"image,status,label,|status {5}label|patient,refer,status,|"
    rb"\[\s*(\]|\{\"image\": .*\"status\")",
)
PREDICTIONS = Kind((".csv",), rb"image,truth,predicted,")
SPLIT = Kind((".csv",), rb"image,.*patient,split\b")
REPORT = Kind((".html", ".htm"), rb"<!doctype html>.*swinecat</title>")
GRAPH = Kind((".onnx",), rb"\x08.\x12.(pytorch|swinecat)")


class Outputs:
    """The files that one call writes, checked against those that it reads and each other."""

    def __init__(self, inputs: Iterable[str | os.PathLike[str]]) -> None:
        self._inputs = inputs
        self._claimed: set[Path] = set()

    def named(self, target: str | os.PathLike[str], kind: Kind, option: str) -> Path:
        """A file that the user named. Only our own earlier output or plain text is replaced."""
        target = Path(target)
        suffix = target.suffix.lower()
        if target.exists() and not target.is_file() and not target.is_dir():
            return target  # a pipe or a device
        if suffix not in kind.suffixes if kind.suffixes else suffix in _OTHER_FORMATS:
            endings = " or ".join(kind.suffixes or (".csv", ".json"))
            raise SwinecatError(
                f"{target} is no name for results of {option}. End it in {endings}."
            )
        if reason := self._obstacle(target, kind, asked_for=True):
            raise SwinecatError(f"{target} {reason}, and is left as it is. Change {option}.")
        self._claimed.add(target.resolve())
        return target

    def beside(self, target: Path, kind: Kind) -> Path:
        """A file whose name we choose. It gets a number if anything else has that name."""
        numbered = (target.with_stem(f"{target.stem}-{n}") for n in itertools.count(2))
        free = next(
            path
            for path in itertools.chain([target], numbered)
            if not self._obstacle(path, kind, asked_for=False)
        )
        self._claimed.add(free.resolve())
        return free

    def folder(self, out: Path, names: Iterable[str], *, ours: bool) -> None:
        """Files with fixed names in `out`. `ours` says that an earlier run of this kind made it."""
        for target in (out / name for name in names):
            if os.path.lexists(target) and (not ours or self._is_input(target)):
                raise SwinecatError(f"{target} would be overwritten. Choose another --out.")

    def _obstacle(self, target: Path, kind: Kind, *, asked_for: bool) -> str | None:
        if target.resolve() in self._claimed:
            return "is already in use in this call"
        real = target.resolve()
        if _MODEL_FILE.fullmatch(real.name.lower()) and any(
            (real.parent / name).exists() for name in ("model.json", "checkpoint.safetensors")
        ):
            return "is part of a model folder"
        if not target.exists():
            return None
        if target.is_dir():
            return "is a folder"
        if self._is_input(target):
            return "is read by this call"
        start = first_bytes(str(target), 4096)
        if re.match(kind.start, start.removeprefix(b"\xef\xbb\xbf"), re.DOTALL):
            return None
        if not asked_for or is_image(start) or _TABLE_OR_BINARY.search(start):
            return "holds something other than swinecat's results"
        return None

    def _is_input(self, target: Path) -> bool:
        status = target.stat()
        for path in self._inputs:
            with suppress(OSError, ValueError):
                if os.path.samestat(status, Path(outer_file(os.fspath(path))).stat()):
                    return True
        return False
