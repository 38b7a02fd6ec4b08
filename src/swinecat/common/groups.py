"""Joining images that must stay together."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from scipy.cluster.hierarchy import DisjointSet


def leaders(groups: DisjointSet) -> list[int]:
    """For each of the numbers from 0 that `groups` holds, the lowest in its group."""
    lowest: dict[int, int] = {}
    return [lowest.setdefault(groups[member], member) for member in range(len(groups))]


def linked(*keys: Sequence[Hashable | None]) -> list[int]:
    """A group number for each image: those that share any key, even through others, share it."""
    groups = DisjointSet(range(len(keys[0])))
    for column in keys:
        first: dict[Hashable, int] = {}
        for index, key in enumerate(column):
            if key is not None:
                groups.merge(first.setdefault(key, index), index)
    return leaders(groups)


def members(groups: Iterable[Hashable]) -> list[list[int]]:
    """The indices in each group, in order of first appearance."""
    found = defaultdict(list)
    for index, group in enumerate(groups):
        found[group].append(index)
    return list(found.values())


def all_and_each_large(groups: Sequence[Hashable], fewest: int = 30) -> list[list[int]]:
    """All the indices, and then those of each group that is large enough to be judged apart."""
    return [list(range(len(groups))), *(rows for rows in members(groups) if len(rows) >= fewest)]
