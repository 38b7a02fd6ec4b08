"""From maps to groups of one eye, without letting doubtful matches run away."""

from collections import defaultdict
from collections.abc import Callable
from enum import Enum, auto
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from swinecat.common.groups import leaders
from swinecat.common.parallel import ordered_map
from swinecat.common.progress import track
from swinecat.repeats.align import Match, align
from swinecat.repeats.shortlist import Index
from swinecat.repeats.vessel_maps import VesselMap

# An image's nearest neighbours may all be its own copies, so the search is repeated without them.
_ROUNDS = 3
_CHECKED_FOR_MARKS = 8  # images of each group


class Verdict(Enum):
    SURE = auto()
    LIKELY = auto()
    WEAK = auto()
    CAMERA_MARKS = auto()
    DIFFERENT = auto()


class Link(NamedTuple):
    """Two images of one eye, and the evidence."""

    first: int
    second: int
    match: Match


def judge(match: Match) -> Verdict:
    if match.is_copy or (match.likeness >= 0.75 and match.inliers >= 10):
        return Verdict.SURE
    if match.likeness < 0.2:
        return Verdict.DIFFERENT
    # Dust on the lens is all that a hazy eye shows. It stays put, where an eye moves between shots.
    # A faint match gets more room, since two fields are seldom cropped quite alike.
    if match.travel < (2.5 if match.likeness >= 0.4 else 4.5):
        return Verdict.CAMERA_MARKS
    if match.likeness >= 0.5 and match.inliers >= 15:
        return Verdict.LIKELY
    return Verdict.WEAK if match.likeness >= 0.3 and match.inliers >= 12 else Verdict.DIFFERENT


def find_links(images: int, map_of: Callable[[int], VesselMap]) -> list[Link]:
    """Just enough links to connect the images of each eye."""
    index = Index(images, lambda image: map_of(image).descriptors)
    groups = DisjointSet(range(images))
    links: list[Link] = []
    doubtful: list[Link] = []
    tried: set[tuple[int, int, bool]] = set()

    def compare(pair: tuple[int, int, bool]) -> Link:
        first, second, mirrored = pair
        return Link(first, second, align(map_of(first), map_of(second), mirrored))

    sizes = np.zeros(images, int)
    for _ in range(_ROUNDS):
        eyes, earlier = np.array(leaders(groups)), sizes
        sizes = np.bincount(eyes)[eyes]
        pairs = [pair for pair in index.pairs(eyes, sizes > earlier) if pair not in tried]
        tried.update(pairs)
        before = len(links)
        apart = (p for p in track(pairs, "Aligning", len(pairs)) if not groups.connected(*p[:2]))
        for link in ordered_map(compare, apart):
            verdict = judge(link.match)
            if verdict is Verdict.SURE and groups.merge(link.first, link.second):
                links.append(link)
            elif verdict in (Verdict.LIKELY, Verdict.WEAK):
                doubtful.append(link)
        if len(links) == before:
            break

    def share_marks(first: list[int], second: list[int]) -> bool:
        # In a rotated copy the marks have moved too, but the originals give them away.
        pairs = product(first[:_CHECKED_FOR_MARKS], second[:_CHECKED_FOR_MARKS])
        return any(judge(compare((a, b, False)).match) is Verdict.CAMERA_MARKS for a, b in pairs)

    return links + settle(doubtful, groups, share_marks)


def settle(
    doubtful: list[Link], groups: DisjointSet, share_marks: Callable[[list[int], list[int]], bool]
) -> list[Link]:
    """Join those of the doubtful links that hold up, the best first, and return them."""
    accepted = []
    for verdict in (Verdict.LIKELY, Verdict.WEAK):
        core = leaders(groups)
        cores = defaultdict(set)
        for image, leader in enumerate(core):
            cores[leader].add(image)
        links = [link for link in doubtful if judge(link.match) is verdict]
        best: dict[frozenset[int], Link] = {}
        for link in sorted(links, key=lambda link: (-link.match.likeness, link[:2])):
            best.setdefault(frozenset((core[link.first], core[link.second])), link)
        joined = {leader: {leader} for leader in cores}
        for link in best.values():
            a, b = core[link.first], core[link.second]
            if groups.connected(a, b):
                continue
            # No chains of weak links: every part of one side must match every part of the other.
            across = map(frozenset, product(joined[a], joined[b]))
            if verdict is Verdict.WEAK and not all(pair in best for pair in across):
                continue
            if not share_marks(sorted(cores[a]), sorted(cores[b])):
                groups.merge(a, b)
                accepted.append(link)
                joined.update(dict.fromkeys(both := joined[a] | joined[b], both))
    return accepted
