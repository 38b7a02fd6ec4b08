"""Which pairs of maps are worth aligning, without comparing every pair.

Keypoints are sorted into cells of like descriptors. Within a cell each finds its nearest
neighbours, and so votes for the pair of images that they belong to.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.sparse import csr_array

from swinecat.common.parallel import ordered_map
from swinecat.common.progress import track
from swinecat.repeats.vessel_maps import MIRRORED

_KEYPOINTS = 128  # of each image, the most prominent
_DIMENSIONS = 64
_CELL = 500  # keypoints
_LARGEST_CELL = 6000
_NEIGHBOURS = 3
_LEAST_VOTES = 3
_PAIRS_EACH = 4


class Index:
    """The keypoints of many images, arranged for finding like ones."""

    def __init__(self, images: int, descriptors_of: Callable[[int], np.ndarray]) -> None:
        self._images = images
        spread_out = range(0, images, -(-images // 300))
        sample = np.concatenate([descriptors_of(image)[:_KEYPOINTS] for image in spread_out])
        self._cells: list[np.ndarray] = []
        if len(sample) < 2:
            return
        embed = _Embedding(sample)
        vectors, mirrored = zip(
            *(embed(descriptors_of(i)[:_KEYPOINTS]) for i in range(images)), strict=True
        )
        self._owners = np.repeat(np.arange(images), [len(rows) for rows in vectors])
        self._vectors, self._mirrored = np.concatenate(vectors), np.concatenate(mirrored)
        self._cells = _cells(self._vectors)

    def pairs(self, groups: np.ndarray, asking: np.ndarray) -> list[tuple[int, int, bool]]:
        """Likely (image, image, mirrored) from different groups, the likeliest first.

        Only the images that are `asking` look for neighbours.
        """
        if not self._cells:
            return []

        def of_cell(cell: np.ndarray) -> np.ndarray:
            owners = self._owners[cell]
            links = self._links(cell, groups[owners], np.flatnonzero(asking[owners]))
            return _distinct(np.concatenate([np.zeros(0, np.int64), *links]))

        found = track(ordered_map(of_cell, self._cells), "Shortlisting", len(self._cells))
        links = np.concatenate(list(found))
        links.sort()
        # The votes for a few images at a time, so that counting needs little more memory.
        firsts = np.searchsorted(self._owners, np.arange(500, self._images, 500))
        pieces = np.split(links, np.searchsorted(links, firsts * len(self._owners)))
        keys, votes = np.concatenate([self._votes(piece) for piece in pieces], axis=1)
        taken, chosen = [0] * self._images, []
        for key in keys[np.argsort(-votes, kind="stable")].tolist():
            first, second = divmod(key // 2, self._images)
            if min(taken[first], taken[second]) < _PAIRS_EACH:
                taken[first] += 1
                taken[second] += 1
                chosen.append((first, second, bool(key % 2)))
        return chosen

    def _votes(self, links: np.ndarray) -> np.ndarray:
        """Two rows: each pair of images that enough links join, as one number, and those links."""
        low, high = np.divmod(_distinct(links), len(self._owners))
        pair = self._owners[low] * self._images + self._owners[high]
        mirrored = self._mirrored[low] ^ self._mirrored[high]
        keys, votes = np.unique(2 * pair + mirrored, return_counts=True)
        return np.stack([keys, votes])[:, votes >= _LEAST_VOTES]

    def _links(
        self, cell: np.ndarray, groups: np.ndarray, asking: np.ndarray
    ) -> Iterator[np.ndarray]:
        """Each keypoint with each of its nearest in other groups, as one number for the two."""
        vectors = self._vectors[cell].astype(np.float32)
        for start in range(0, len(asking), 128):  # a few rows at a time stay in the CPU's cache
            own = asking[start : start + 128]
            similarity = vectors[own] @ vectors.T
            np.putmask(similarity, groups[own, None] == groups, 0)
            rows = np.arange(len(similarity))
            for _ in range(_NEIGHBOURS):
                nearest = similarity.argmax(axis=1)
                ends = np.sort([cell[own], cell[nearest]], axis=0)[:, similarity[rows, nearest] > 0]
                yield ends[0] * len(self._owners) + ends[1]
                similarity[rows, nearest] = 0


class _Embedding:
    """Shortens descriptors, and turns each so that a patch and its mirror image come out alike."""

    def __init__(self, sample: np.ndarray) -> None:
        rows = sample.astype(np.float32)
        lopsided = rows - rows[:, MIRRORED]
        self._handedness = np.linalg.eigh(lopsided.T @ lopsided)[1][:, -1]
        turned, _ = self._turn(sample)
        self._mean = turned.mean(axis=0)
        variances, axes = np.linalg.eigh(np.cov(turned.T))
        # Halfway to whitening: rare differences count for more, without raising the noise too far.
        scales = (np.abs(variances[-_DIMENSIONS:]) + 1) ** -0.25
        self._projection = (axes[:, -_DIMENSIONS:] * scales).astype(np.float32)

    def _turn(self, descriptors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = descriptors.astype(np.float32)
        mirrored = rows @ self._handedness < 0
        return np.where(mirrored[:, None], rows.take(MIRRORED, axis=1), rows), mirrored

    def __call__(self, descriptors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        turned, mirrored = self._turn(descriptors)
        return np.rint(127 * _unit((turned - self._mean) @ self._projection)).astype(
            np.int8
        ), mirrored


def _cells(vectors: np.ndarray) -> list[np.ndarray]:
    """The members of each cell, by k-means. A vector joins its two nearest cells."""
    if len(vectors) <= _LARGEST_CELL:
        return [np.arange(len(vectors))]
    random, count = np.random.default_rng(0), len(vectors) // _CELL
    sample = vectors[random.choice(len(vectors), 40 * count, replace=False)]
    centres = _unit(sample[:count].astype(np.float32))
    for _ in range(6):
        homes = (_nearest_two(sample, centres)[:, 0], np.arange(len(sample)))
        belongs = csr_array((np.ones(len(sample), np.float32), homes), (count, len(sample)))
        centres = _unit(centres + belongs @ sample)
    joined = _nearest_two(vectors, centres).ravel()
    cells = np.split(np.argsort(joined, kind="stable") // 2, np.bincount(joined).cumsum()[:-1])
    # Only near copies crowd a cell so, and they meet each other in any piece of it.
    return [
        piece for cell in cells for piece in np.array_split(cell, len(cell) // _LARGEST_CELL + 1)
    ]


def _nearest_two(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    def of_piece(start: int) -> np.ndarray:
        similarity = vectors[start : start + 1024].astype(np.float32) @ centres.T
        nearest = similarity.argmax(axis=1)
        similarity[np.arange(len(nearest)), nearest] = -np.inf
        return np.column_stack([nearest, similarity.argmax(axis=1)]).astype(np.int32)

    return np.concatenate(list(ordered_map(of_piece, range(0, len(vectors), 1024))))


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)


def _distinct(values: np.ndarray) -> np.ndarray:
    # Asking for counts makes NumPy sort, which is far quicker here than its hash table.
    return np.unique(values, return_counts=True)[0]
