import pytest
from support import SHARED, needs_shared, read_samples

from swinecat.common.errors import SwinecatError


def read(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return [(sample.labels, sample.part) for sample in read_samples(root)]


@pytest.mark.parametrize(
    "names",
    [
        ["A/1.jpg", "B [x]/1.jpg"],
        ["set/set/A/1.jpg", "set/set/B [x]/1.jpg"],
        ["A/patient 1/1.jpg", "B [x]/patient 2/1.jpg"],
        ["Augmented Dataset/A/1.jpg", "Original Dataset/B [x]/1.jpg"],
    ],
)
def test_layouts_without_a_split(tmp_path, names):
    assert read(tmp_path, names) == [(("A",), None), (("B [x]",), None)]


@pytest.mark.parametrize("layout", ["{part}/{label}", "{label}/{part}", "all/{part}/{label}"])
def test_split_folders(tmp_path, layout):
    places = [("b. Testing Set", "A"), ("train", "B"), ("valid", "C")]
    names = [layout.format(part=part, label=label) + "/1.png" for part, label in places]
    assert read(tmp_path, names) == [(("A",), "test"), (("B",), "train"), (("C",), "val")]


def test_one_class_alone_keeps_its_name_and_loose_images_have_none(tmp_path):
    assert read(tmp_path, ["A/1.jpg", "loose.jpg", "no_label/1.jpg"]) == [
        (("A",), None),
        ((), None),
        ((), None),
    ]


def test_two_levels_that_could_each_be_the_classes_are_refused(tmp_path):
    with pytest.raises(SwinecatError, match="outer folders"):
        read(tmp_path, [f"{site}/{label}/1.jpg" for site in ("north", "south") for label in "AB"])


@needs_shared
@pytest.mark.parametrize(
    ("folder", "images", "classes"),
    [("jsiec", 739, 39), ("edid/Augmented Dataset", 112, 10), ("edid", 114, 10)],
)
def test_public_folders(folder, images, classes):
    samples = read_samples(SHARED / folder)
    assert (len(samples), len({sample.labels for sample in samples})) == (images, classes)
