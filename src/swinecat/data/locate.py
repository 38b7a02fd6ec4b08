"""From the names in a table's image column to files."""

import os
import unicodedata
from collections import defaultdict
from pathlib import Path

from swinecat.data.samples import part_mentioned
from swinecat.errors import SwinecatError
from swinecat.images.find import find_images, is_image_name, names_images
from swinecat.progress import log


def locate(names: list[str], parts: list[str | None], table: Path, folder: str | None) -> list[str]:
    """The file for each name. One that isn't found keeps its path, and is reported when read.

    A name is a path from the image folder. If it isn't, it is sought at any depth, whatever its
    case, and with or without its extension.
    """
    root = Path(folder) if folder else table.parent
    if not root.is_dir():
        raise SwinecatError(f"The image folder {root} does not exist.")
    names = [name.replace("\\", "/") for name in names]
    paths = [str(root / name) for name in names]
    lost = [row for row, path in enumerate(paths) if not os.path.isfile(path)]
    if not lost:
        return paths

    files = list(find_images(str(root)))
    beside = not files and not folder
    if beside:  # as in IDRiD: "Groundtruths" beside "Original Images"
        root = root.resolve().parent
        folders = [f for f in sorted(root.iterdir()) if f.is_dir() and names_images(f.name)]
        files = [file for f in folders for file in find_images(str(f))]
    index = _index(files)
    # Where paths work as written, a file of the same name elsewhere is another photograph.
    homes = {Path(paths[row]).parent for row in set(range(len(paths))) - set(lost)}
    matches = {
        row: _matches(names[row], index, Path(paths[row]) if homes else None) for row in lost
    }

    # Training and testing folders may reuse names; then a row keeps to its own side.
    if beside or any(len(found) > 1 for found in matches.values()):
        for row, found in matches.items():
            side = parts[row] or part_mentioned(table.stem)
            matches[row] = [f for f in found if not side or _side(f, root) in (side, None)]
    for row, found in matches.items():
        if len(found) > 1:
            raise SwinecatError(
                f"{names[row]!r} could be {found[0]} or {found[1]}. "
                "Give the image folder with --images, or whole paths in the table."
            )
        paths[row] = found[0] if found else paths[row]
    if not homes:
        located = [found[0] for found in matches.values() if found]
        if not located:
            raise SwinecatError(
                f"None of the images in {table}, such as {names[0]!r}, was found. "
                "Give their folder with --images."
            )
        log.info("Images are in %s", os.path.commonpath([Path(f).parent for f in located]))
    return paths


def _fold(path: str | Path) -> str:
    return unicodedata.normalize("NFC", Path(path).as_posix()).casefold()


def _index(files: list[str]) -> dict[str, list[str]]:
    index = defaultdict(list)
    for file in files:
        name = _fold(Path(file).name)
        index[name].append(file)
        index[name.rpartition(".")[0]].append(file)
    return index


def _matches(name: str, index: dict[str, list[str]], exactly: Path | None) -> list[str]:
    found = []
    for file in index.get(_fold(Path(name).name), ()):
        folded = _fold(file) if is_image_name(name) else _fold(file).rpartition(".")[0]
        if folded == _fold(exactly) if exactly else f"/{folded}".endswith(f"/{_fold(name)}"):
            found.append(file)
    return found


def _side(file: str, root: Path) -> str | None:
    return part_mentioned(str(Path(file).parent.relative_to(root)))
