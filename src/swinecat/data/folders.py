"""DATA as a folder of class folders."""

import re
from collections import defaultdict
from pathlib import Path

from swinecat.data.classes import stem
from swinecat.data.samples import Sample, part_named
from swinecat.errors import SwinecatError
from swinecat.images.find import find_images, names_images
from swinecat.text import some

# EDID keeps its classes twice, under "Original Dataset" and "Augmented Dataset".
_COLLECTION = re.compile(r"data[\s_-]?set", re.IGNORECASE)


def read_folder(root: Path, *, need_labels: bool = True) -> list[Sample]:
    """Label each image under `root` by its class folder. Deeper folders belong to that class."""
    paths = list(find_images(str(root)))
    if not paths:
        raise SwinecatError(f"There are no images in {root}.")
    trails = [Path(path).relative_to(root).parts[:-1] for path in paths]
    places = {trail: _without_structure(trail) for trail in set(trails)}

    # An archive often unpacks into a folder or two of its own name.
    depth = 0
    nested = [folders for _, folders in places.values() if folders]
    while len({f[depth] for f in nested}) == 1 and all(len(f) > depth + 1 for f in nested):
        depth += 1
    tops = {folders[depth] for folders in nested}
    if len(tops) == 1 and names_images(*tops) and not need_labels:
        return [
            Sample(p, (), part=places[trail][0]) for p, trail in zip(paths, trails, strict=True)
        ]
    if need_labels:
        _refuse_ambiguous(root, [folders[depth:] for folders in nested])
    return [
        Sample(path, places[trail][1][depth : depth + 1], part=places[trail][0])
        for path, trail in zip(paths, trails, strict=True)
    ]


def _without_structure(trail: tuple[str, ...]) -> tuple[str | None, tuple[str, ...]]:
    """An image's side of the split, and those of its folders that could name a class."""
    part = next(filter(None, map(part_named, trail)), None)
    folders = [name for name in trail if not part_named(name)]
    return part, (*(name for name in folders[:-1] if not _COLLECTION.search(name)), *folders[-1:])


def _refuse_ambiguous(root: Path, trails: list[tuple[str, ...]]) -> None:
    if any(len(trail) == 1 for trail in trails):
        return
    parents = defaultdict(set)
    for outer, inner, *_ in trails:
        parents[stem(inner)].add(outer)
    shared = {trail[1] for trail in trails if len(parents[stem(trail[1])]) > 1}
    if len({stem(name) for name in shared}) > 1:
        raise SwinecatError(
            f"In {root}, the classes could be the outer folders "
            f"({some(sorted({trail[0] for trail in trails}), 3)}) or the inner ones "
            f"({some(sorted(shared), 3)}). Give the folder that holds the class folders, "
            "with the images directly in them, or a table."
        )
