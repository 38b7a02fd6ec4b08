"""Telling when two names mean one class."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

_SUFFIX = re.compile(r"(?<=.)(\[[^\[\]]*\]|\([^()]*\))$")
_HEALTHY = {"healthy", "normal", "normalfundus", "nodr", "nodisease", "nofinding", "nofindings"}


def spelling(name: str) -> str:
    """A name without its case and spacing."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_]+|(?<=[^\W\d])-(?=[^\W\d])", "", folded)


def stem(name: str) -> str:
    """A name without its case, spacing and bracketed suffix."""
    return _SUFFIX.sub("", spelling(name))


def is_healthy(name: str) -> bool:
    """Whether a class's name plainly means no disease, with or without the grade 0 before it."""
    return stem(name).lstrip("0.-") in _HEALTHY


def unify(names: Iterable[str]) -> dict[str, str]:
    """Map each name in one data set to the commonest way that its class is written.

    Where only suffixes tell classes apart, as in `DR (mild)` and `DR (severe)`, they count.
    """
    counts = Counter(names)
    suffixed = defaultdict(set)
    for name in counts:
        if spelling(name) != stem(name):
            suffixed[stem(name)].add(spelling(name))
    keys = {
        name: spelling(name) if len(suffixed[stem(name)]) > 1 else stem(name) for name in counts
    }
    commonest: dict[str, str] = {}
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        commonest.setdefault(keys[name], name)
    return {name: commonest[key] for name, key in keys.items()}


def in_order(names: Iterable[str]) -> list[str]:
    """Distinct class names, in an order that depends on neither the data's order nor its case."""
    return sorted(set(names), key=spelling)


def match(names: Iterable[str], classes: Sequence[str]) -> dict[str, int]:
    """The index in `classes` of each name that has one."""
    found = {}
    for name in set(names):
        for key in (spelling, stem):
            hits = [index for index, known in enumerate(classes) if key(known) == key(name)]
            if len(hits) == 1:
                found[name] = hits[0]
                break
    return found
