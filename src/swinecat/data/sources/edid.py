"""What is known about EDID, the paper's data (Rashid et al. 2024, doi:10.17632/s9bfhswzjb.1)."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from swinecat.labels.names import stem

LISTING = "https://data.mendeley.com/public-api/datasets/s9bfhswzjb/files?folder_id=root&version=1"
PAGE = "https://doi.org/10.17632/s9bfhswzjb.1"
# Its classes stand twice, in folders called "Original Dataset" and "Augmented Dataset".
COLLECTION = re.compile(r"data[\s_-]?set", re.IGNORECASE)

# The augmented set's folders and their sizes, without Pterygium: it shows the outside of the eye.
CLASSES = {
    "Central Serous Chorioretinopathy [Color Fundus]": 606,
    "Diabetic Retinopathy": 3444,
    "Disc Edema": 762,
    "Glaucoma": 2880,
    "Healthy": 2676,
    "Macular Scar": 1937,
    "Myopia": 2251,
    "Retinal Detachment": 750,
    "Retinitis Pigmentosa": 834,
}


@dataclass(frozen=True)
class Release:
    """One of EDID's two sets, as the paper uses it.

    Attributes:
        word: What tells its archive and its folder from the other set's.
        digest: See `digest`.
    """

    word: str
    images: int
    digest: str


AUGMENTED = Release(
    "augmented", 16140, "07d4646423574cad1bd35363c409e4788dff94c0f8af18c3c1a550d8a0658853"
)
ORIGINAL = Release(
    "original", 5318, "f0f3b16068827e514d85313406b685f4ff3a9dc8ccfe35d9422e4e436ad7c9b3"
)


def digest(files: Iterable[tuple[str, str]]) -> str:
    """One checksum for a whole set, from each file's class and SHA-256."""
    lines = sorted(f"{label}/{sha256}" for label, sha256 in files)
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def is_papers_set(labels: Iterable[str]) -> bool:
    """Whether some labels are the augmented set's: its classes, each within 1% of its size."""
    counts = Counter(map(stem, labels))
    expected = {stem(name): size for name, size in CLASSES.items()}
    return counts.keys() == expected.keys() and all(
        abs(counts[name] - size) <= size / 100 for name, size in expected.items()
    )
