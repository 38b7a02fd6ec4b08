"""Joining images that must stay together."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence


class Groups:
    """A partition of the numbers below `size`, in which each starts alone."""

    def __init__(self, size: int) -> None:
        self._parents = list(range(size))

    def leader(self, member: int) -> int:
        parents = self._parents
        while parents[member] != member:
            parents[member] = parents[parents[member]]
            member = parents[member]
        return member

    def together(self, first: int, second: int) -> bool:
        return self.leader(first) == self.leader(second)

    def join(self, first: int, second: int) -> bool:
        """Join two members' groups. False if they were one already."""
        low, high = sorted((self.leader(first), self.leader(second)))
        self._parents[high] = low
        return low != high

    def leaders(self) -> list[int]:
        return [self.leader(member) for member in range(len(self._parents))]


def linked(*keys: Sequence[Hashable | None]) -> list[int]:
    """A group number for each image: those that share any key, even through others, share it."""
    groups = Groups(len(keys[0]))
    for column in keys:
        first: dict[Hashable, int] = {}
        for index, key in enumerate(column):
            if key is not None:
                groups.join(first.setdefault(key, index), index)
    return groups.leaders()


def members(groups: Iterable[Hashable]) -> list[list[int]]:
    """The indices in each group, in order of first appearance."""
    found = defaultdict(list)
    for index, group in enumerate(groups):
        found[group].append(index)
    return list(found.values())
