"""From the names in a table's image column to files."""

import functools
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from swinecat.common.errors import SwinecatError
from swinecat.common.progress import log
from swinecat.data.samples import part_mentioned
from swinecat.data.sources.idrid import image_folders_beside
from swinecat.images.find import find_images, is_folder
from swinecat.images.kinds import is_image_name
from swinecat.images.reading import file_size

Trail = tuple[str, ...]

_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")  # as Label Studio adds


def locate(
    names: list[str], parts: list[str | None], root: Path, *, given: bool, title: str
) -> list[str]:
    """The file for each name. One that isn't found keeps its path, and is reported when read.

    Args:
        root: The folder that names are paths from. Failing that, they are sought in it.
        given: Whether the user named that folder.
        title: The table's name, which may say which side of a split it lists.
    """
    if not is_folder(str(root)):
        raise SwinecatError(f"The image folder {root} does not exist.")
    names = [name.replace("\\", "/") for name in names]
    paths = [str(root / name) for name in names]
    lost = [row for row, path in enumerate(paths) if file_size(path) is None]
    if not lost:
        return paths

    files = list(find_images(str(root)))
    if beside := not files and not given:
        files = [file for f in image_folders_beside(root) for file in find_images(str(f))]
        root = root.resolve().parent
    index = _Index(files, root)
    # Where paths work as written, a file of the same name elsewhere is another photograph.
    if some_work := len(lost) < len(paths):
        found = {row: index.find(("/", *_trail(names[row]))) for row in lost}
    else:
        found = _by_best_tails(index, [_trail(name) for name in names])

    # Training and testing folders may reuse names; then a row keeps to its own side.
    by_side = beside or any(len(matches) > 1 for matches in found.values())
    claimed: dict[str, Trail] = {}
    for row, matches in found.items():
        if by_side and (side := parts[row] or part_mentioned(title)):
            matches = [file for file in matches if index.side(file) in (side, None)]
        if len(matches) > 1:
            raise SwinecatError(
                f"{names[row]!r} could be {matches[0]} or {matches[1]}. "
                "Give the image folder with --images, or whole paths in the table."
            )
        if matches and claimed.setdefault(matches[0], own := _trail(names[row]))[:-1] != own[:-1]:
            raise SwinecatError(
                f"Rows from different folders, such as {names[row]!r}, fit the one file "
                f"{matches[0]}. Give --images the folder that holds those folders."
            )
        paths[row] = matches[0] if matches else paths[row]
    if not some_work:
        if not claimed:
            raise SwinecatError(
                f"None of the images in {title}, such as {names[0]!r}, was found. "
                "Give their folder with --images, or their column with --image-column."
            )
        log.info("Images are in %s", os.path.commonpath([Path(file).parent for file in claimed]))
    return paths


def _by_best_tails(index: "_Index", trails: list[Trail]) -> dict[int, list[str]]:
    """Paths from another machine lose their first folders: as few, for all, as finds the most."""
    tries = (
        {row: index.find(trail[min(cut, len(trail) - 1) :]) for row, trail in enumerate(trails)}
        for cut in range(max(map(len, trails)))
    )
    return max(tries, key=lambda found: sum(map(bool, found.values())))


def _trail(path: str) -> Trail:
    folded = unicodedata.normalize("NFC", path).casefold()
    return tuple(part for part in re.split(r"[/\\]|\?d=", folded) if part not in ("", ".")) or ("",)


class _Index:
    """Files by each ending of their path, in any letter case, with or without the extension."""

    def __init__(self, files: list[str], root: Path) -> None:
        self._root = root
        self._side_of_folder = functools.cache(part_mentioned)
        self._files: defaultdict[Trail, list[str]] = defaultdict(list)
        for file in files:
            *folders, name = ("/", *_trail(os.path.relpath(file, root)))
            bare = name.rpartition(".")[0] or name
            keys = {name, bare} | ({f"#{int(bare)}"} if re.fullmatch(r"\d{1,18}", bare) else set())
            for key in keys:
                for cut in range(len(folders) + 1):
                    self._files[*folders[cut:], key].append(file)

    def find(self, trail: Trail) -> list[str]:
        tries = (self._files.get((*trail[:-1], key)) for key in _spellings(trail[-1]))
        return next(filter(None, tries), [])

    def side(self, file: str) -> str | None:
        return self._side_of_folder(os.path.relpath(Path(file).parent, self._root))


def _spellings(name: str) -> Iterator[str]:
    """What a file may be called, from the likeliest."""
    yield name
    yield unquote(name)
    yield _UPLOAD_PREFIX.sub("", unquote(name))
    if not is_image_name(name) and (number := re.fullmatch(r"(\d{1,18})([.,]0+)?", name)):
        yield number[1]  # a spreadsheet took the id for a number
        yield f"#{int(number[1])}"
