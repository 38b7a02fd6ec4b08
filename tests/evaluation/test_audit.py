import csv
from collections import Counter

import numpy as np
import pytest
from support import SHARED, class_folders, eye, needs_shared, read_samples, save

import swinecat
from swinecat.data.samples import Sample
from swinecat.evaluation.auditing.audit import label_conflicts
from swinecat.evaluation.auditing.shortcuts import find_shortcuts
from swinecat.repeats.search import find_repeats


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
    (found,) = find_shortcuts([Sample("", own) for own in labels], (), traits, range(420))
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
    eyes = dict(zip(paths, find_repeats(paths).eyes(), strict=True))
    with (SHARED / "edid/same_eye_pairs.csv").open() as file:
        sure = [row for row in csv.DictReader(file) if int(row["inliers"]) >= 20]
    found = [len({eyes[str(SHARED / "edid" / row[end])] for end in "ab"}) == 1 for row in sure]
    assert np.mean(found) >= 0.9


@needs_shared
def test_a_patients_other_eye_and_a_dusty_lens_are_no_match():
    # The patients from 2100 on have cataracts: little shows but the camera's own marks.
    paths = [str(path) for path in sorted(SHARED.glob("odir/images/2[12]??_*.jpg"))]
    assert len(paths) > 40
    assert max(Counter(find_repeats(paths).eyes()).values()) == 1


@needs_shared
def test_idrids_identical_pairs_and_the_one_across_its_split():
    groups = swinecat.audit(SHARED / "idrid/B. Disease Grading").groups
    identical = [group for group in groups if group["kind"] == "identical"]
    (crossing,) = [group["images"] for group in identical if group["crosses_split"]]
    assert len(identical) == 6
    assert [path[-26:] for path in crossing] == [
        "Training Set/IDRiD_118.jpg",
        " Testing Set/IDRiD_064.jpg",
    ]


def test_flipped_labels_head_the_list_of_suspects(tiny_model, tmp_path):
    class_folders(tmp_path, seed=11)
    flipped = {
        str(file.rename(tmp_path / "Healthy" / file.name))
        for file in sorted(tmp_path.glob("Myopia/*"))[:3]
    }
    result = swinecat.audit(tmp_path, model=tiny_model, report=tmp_path / "audit.html")
    assert {suspect["image"] for suspect in result.suspect_labels[:3]} == flipped
    assert result.suspect_labels[0]["suggested"] == ["Myopia"]
    assert "Labels that may be wrong" in (tmp_path / "audit.html").read_text()


def test_a_blank_conflicts_with_nothing_and_missing_labels_are_pointed_out(tmp_path):
    for name, seed in zip("abcdef", (0, 0, 1, 1, 2, 2), strict=True):
        save(tmp_path / f"{name}.png", eye(seed).transpose(0) if name == "f" else eye(seed))
    rows = "image,DR,AMD\na.png,1,\nb.png,1,1\nc.png,1,0\nd.png,0,0\ne.png,0,0\nf.png,0,0"
    (tmp_path / "t.csv").write_text(rows)
    groups = swinecat.audit(tmp_path / "t.csv").groups
    assert [(g["conflicting"], g["mirrored"][1]) for g in groups] == [
        (False, False),
        (True, False),
        (False, True),
    ]
    (tmp_path / "t.csv").write_text("image,colour\na.png,red")
    assert "No labels were found" in repr(swinecat.audit(tmp_path / "t.csv"))
