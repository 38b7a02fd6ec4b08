"""DATA as a folder of class folders."""

import re
from collections import defaultdict
from pathlib import Path

from swinecat.common.errors import SwinecatError
from swinecat.common.text import some
from swinecat.data.readers.cells import means_unlabelled
from swinecat.data.samples import Dataset, Sample, part_named
from swinecat.data.sources.edid import COLLECTION
from swinecat.images.find import Omission, find_images, name_omissions
from swinecat.images.kinds import names_images
from swinecat.labels.names import stem


def read_folder(root: Path, *, need_labels: bool = True) -> Dataset:
    """Label each image under `root` by its class folder. Deeper folders belong to that class."""
    passed_over: list[Omission] = []
    paths = list(find_images(str(root), passed_over))
    if not paths:
        name_omissions(passed_over)
        raise SwinecatError(f"There are no images in {root}.")
    trails = [
        tuple(re.sub(r"(?i)\.zip$", "", name) for name in Path(path).relative_to(root).parts[:-1])
        for path in paths
    ]
    places = {trail: _without_structure(trail) for trail in set(trails)}

    # An archive often unpacks into a folder or two of its own name.
    depth = 0
    nested = [folders for _, folders in places.values() if folders]
    while len({f[depth] for f in nested}) == 1 and all(len(f) > depth + 1 for f in nested):
        depth += 1
    tops = {folders[depth] for folders in nested}
    unlabelled = len(tops) == 1 and names_images(*tops) and not need_labels
    if need_labels:
        _refuse_ambiguous(root, [folders[depth:] for folders in nested])
    samples = []
    for path, trail in zip(paths, trails, strict=True):
        part, folders = places[trail]
        labels = [name for name in folders[depth : depth + 1] if not means_unlabelled(name)]
        samples.append(Sample(path, () if unlabelled else tuple(labels), part=part))
    return Dataset(samples, root.resolve().name, passed_over=passed_over)


def _without_structure(trail: tuple[str, ...]) -> tuple[str | None, tuple[str, ...]]:
    """An image's side of the split, and those of its folders that could name a class."""
    part = next(filter(None, map(part_named, trail)), None)
    folders = [name for name in trail if not part_named(name)]
    return part, (*(name for name in folders[:-1] if not COLLECTION.search(name)), *folders[-1:])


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
