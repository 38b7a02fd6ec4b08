"""The splits that formats 1 and 2 dealt. Their checkpoints hold only a fingerprint of one."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from swinecat.common.groups import linked
from swinecat.data.readers.cells import plain_number
from swinecat.data.samples import PARTS, Sample
from swinecat.data.splits.dealing import SHARES, Deck
from swinecat.data.splits.parts import Given, fold_parts, follow_groups


def splits(
    samples: Sequence[Sample], deck: Deck, eyes: Sequence[int] | None, given: Given, k: int | None
) -> list[list[str]]:
    """By the rarest label alone, and with no patients from file names.

    Args:
        eyes: A number that the images of one eye share; None for the random protocol.
    """
    sizes = Counter(label for sample in samples for label in sample.labels)
    rarest = [[min(s.labels or [""], key=lambda name: (sizes[name], name))] for s in samples]
    patients = [
        plain_number(s.patient_cell).casefold()
        or (s.patient if s.patient and s.patient.origin != "name" else None)
        for s in samples
    ]
    groups = range(len(samples)) if eyes is None else linked(patients, eyes)
    deck = Deck(rarest, groups, deck.checksums, deck.seed)
    return [_split(deck, own) for own in (fold_parts(deck, k) if k else [given])]


def _split(deck: Deck, given: Given) -> list[str]:
    parts = follow_groups(deck, given)
    allowed = np.array([[part in (name, None) for name in PARTS] for part in parts])
    loose = [group for group in deck.shuffled if parts[group[0]] is None]
    if not loose and "val" not in parts:
        loose = [group for group in deck.shuffled if all(parts[i] == "train" for i in group)]
    allowed[[index for group in loose for index in group]] = True, True, "test" not in parts
    return [PARTS[pile] for pile in deck.deal(allowed, SHARES, first_needs_all=True)]
