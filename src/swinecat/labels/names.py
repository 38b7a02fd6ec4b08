"""Telling when two names mean one class, or one grade."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

NO_FINDING = "No finding"

_SUFFIX = re.compile(r"(.+?)\s*[(\[]([^()\[\]]*)[)\]]")
_ABOUT_THE_PICTURE = re.compile(r"(colou?r)?(fundus|retinal)?(photo(graph)?s?|images?)?|cfp|n=\d+")
_HEALTHY = {"healthy", "normal", "normalfundus", "nodr", "nodisease", "nofinding", "nofindings"}
_SYNONYMS = {
    short: full
    for full, shorts in {
        "healthy": "normal normalfundus nofinding nofindings nodisease",
        "diabeticretinopathy": "dr",
        "maculardegeneration": "amd armd agerelatedmaculardegeneration",
        "myopia": "mya pathologicalmyopia pathologicmyopia",
        "centralserouschorioretinopathy": "csc cscr csr",
        "epiretinalmembrane": "erm",
        "discedema": "discoedema opticdiscedema",
        "veinocclusion": "rvo retinalveinocclusion",
        "glaucoma": "gon",
        "cataract": "cataracts",
    }.items()
    for short in shorts.split()
}


@functools.lru_cache(4096)
def spelling(name: str) -> str:
    """A name without its case and spacing."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_]+|(?<=[^\W\d])-(?=[^\W\d])", "", folded)


def stem(name: str) -> str:
    """A name's spelling, without a bracketed suffix that only abbreviates it or names the camera.

    Any other suffix, such as `(mild)` or `(ruled out)`, is part of the meaning.
    """
    if parts := _SUFFIX.fullmatch(unicodedata.normalize("NFKC", name).strip()):
        head, suffix = map(spelling, parts.groups())
        initials = "".join(word[0] for word in re.findall(r"[^\W_]+", parts[1])).casefold()
        abbreviates = (len(suffix) > 1 and suffix == initials) or _SYNONYMS.get(suffix) == head
        if abbreviates or _ABOUT_THE_PICTURE.fullmatch(suffix):
            return head
    return spelling(name)


def meaning(name: str) -> str:
    """A name's stem, with the field's usual abbreviations written out."""
    return _SYNONYMS.get(stem(name), stem(name))


def is_healthy(name: str) -> bool:
    """Whether a class's name plainly means no disease, with or without the grade 0 before it."""
    return stem(name).lstrip("0.-") in _HEALTHY


def is_known_finding(name: str) -> bool:
    return meaning(name) in _SYNONYMS.values()


def unify(names: Iterable[str]) -> dict[str, str]:
    """Map each name in one data set to the commonest way that its class is written."""
    counts = Counter(names)
    commonest: dict[str, str] = {}
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        commonest.setdefault(stem(name), name)
    return {name: commonest[stem(name)] for name in counts}


def in_order(names: Iterable[str]) -> list[str]:
    """Distinct class names, in an order that depends on neither the data's order nor its case."""
    ordered = sorted(set(names), key=spelling)
    return sorted(ordered, key=int) if all(map(str.isdecimal, ordered)) else ordered


def match(names: Iterable[str], classes: Sequence[str]) -> dict[str, int]:
    """The index in `classes` of each name that has one."""
    found = {}
    for name in set(names):
        for key in (spelling, stem, meaning):
            hits = [index for index, known in enumerate(classes) if key(known) == key(name)]
            if len(hits) == 1:
                found[name] = hits[0]
                break
    return found


def match_grade(name: str, grades: Sequence[str]) -> int | None:
    """The index in `grades` of a scale. A bare name, such as `level`, fits a sole one."""

    def subject(text: str) -> str:
        bare = re.sub(r"grade|level|severity|stage|label|diagnosis|class|adjudicated", "", text)
        return "dr" if bare in ("retinopathy", "diabeticretinopathy", "icdr", "dricdr") else bare

    for key in (spelling, lambda text: subject(spelling(text))):
        if hits := [index for index, known in enumerate(grades) if key(known) == key(name)]:
            return hits[0]
    sole = len(grades) == 1 and not all(subject(spelling(text)) for text in (name, grades[0]))
    return 0 if sole else None
