import csv
from collections import Counter

import numpy as np
import pytest
from support import SHARED, needs_shared

from swinecat.data.audit import Audit, label_conflicts
from swinecat.data.dataset import read_samples
from swinecat.data.shortcuts import find_shortcuts
from swinecat.data.survey import survey


def test_the_ceiling_is_each_groups_commonest_label():
    labels = [("A",), ("A",), ("B",), ("A", "B"), ("B", "A"), (), ("C",)]
    assert label_conflicts([0, 0, 0, 1, 1, 1, 2], labels) == (1, 5 / 6)


def test_a_class_from_its_own_camera_is_flagged_and_chance_is_not():
    random = np.random.default_rng(0)
    labels = [("rare",)] * 20 + [(label,) for label in random.choice(list("ABCDEFGH"), 400)]
    traits = [
        {"camera": "new" if index < 60 else "old", "image size": str(random.integers(200))}
        for index in range(420)
    ]
    (found,) = find_shortcuts(labels, traits, range(420))
    assert (found["class"], found["trait"], found["usual"]) == ("rare", "camera", "new")
    assert found["auroc"] == pytest.approx(1 - 40 / 400 / 2, abs=0.02)


@needs_shared
@pytest.mark.parametrize(
    ("top", "groups", "ceiling"), [("Augmented", 841, 0.945), ("Original", 464, 0.910)]
)
def test_edids_checksums(top, groups, ceiling):
    with (SHARED / "edid/files.csv").open() as file:
        rows = [(*row["path"].split("/")[:2], row["sha256"]) for row in csv.DictReader(file)]
    kept = [(sha, (label,)) for where, label, sha in rows if top in where and label != "Pterygium"]
    assert label_conflicts(*zip(*kept, strict=True)) == (groups, pytest.approx(ceiling, abs=5e-4))


@needs_shared
def test_edids_sure_pairs():
    paths = [sample.path for sample in read_samples(SHARED / "edid")]
    eyes = dict(zip(paths, survey(paths).eyes(), strict=True))
    with (SHARED / "edid/same_eye_pairs.csv").open() as file:
        sure = [row for row in csv.DictReader(file) if int(row["inliers"]) >= 20]
    found = [len({eyes[str(SHARED / "edid" / row[end])] for end in "ab"}) == 1 for row in sure]
    assert np.mean(found) >= 0.9


@needs_shared
def test_a_patients_other_eye_and_a_dusty_lens_are_no_match():
    # The patients from 2100 on have cataracts: little shows but the camera's own marks.
    paths = [str(path) for path in sorted(SHARED.glob("odir/images/2[12]??_*.jpg"))]
    assert len(paths) > 40
    assert max(Counter(survey(paths).eyes()).values()) == 1


@needs_shared
def test_idrids_identical_pairs_and_the_one_across_its_split():
    samples = read_samples(SHARED / "idrid/B. Disease Grading", need_labels=False)
    groups = Audit(samples, survey([sample.path for sample in samples])).findings()["groups"]
    identical = [group for group in groups if group["kind"] == "identical"]
    (crossing,) = [group["images"] for group in identical if group["crosses_split"]]
    assert len(identical) == 6
    assert [path[-26:] for path in crossing] == [
        "Training Set/IDRiD_118.jpg",
        " Testing Set/IDRiD_064.jpg",
    ]
