import pytest
from support import SHARED, needs_shared, read_samples, save

from swinecat import SwinecatError

HEADERS = [
    "ID,Left-Fundus,Right-Fundus,Left-Diagnostic Keywords,Right-Diagnostic Keywords",
    "patient,image_OS,image_OD,keywords_OS,keywords_OD",
    "age,Left eye,Right eye,LeftKeywords,RightKeywords",
]


def table(folder, header):
    for name in "abc":
        save(folder / f"{name}.jpg")
    rows = [
        "Clinic",
        header,
        "7,a.jpg,b.jpg,normal,drusen\N{FULLWIDTH COMMA}myopia",
        '8,,c.jpg,,"dust, drusen"',
    ]
    (folder / "t.csv").write_text("\n".join(rows), encoding="utf-8")
    return folder / "t.csv"


@pytest.mark.parametrize("header", HEADERS)
def test_a_row_with_both_eyes_gives_two_images_of_one_patient(tmp_path, header):
    a, b, c = samples = read_samples(table(tmp_path, header))
    assert [(s.path[-5:], s.labels, s.columns["eye"]) for s in samples] == [
        ("a.jpg", ("normal",), "left"),
        ("b.jpg", ("drusen", "myopia"), "right"),
        ("c.jpg", ("dust", "drusen"), "right"),
    ]
    assert a.patient == b.patient != c.patient


def test_one_eyes_label_is_never_given_to_the_other(tmp_path):
    with pytest.raises(SwinecatError, match="other eye"):
        read_samples(table(tmp_path, "ID,Left image,Right image,notes,Right diagnosis"))


def test_a_map_renames_merges_and_drops_labels(tmp_path):
    options = {"label_map": str(tmp_path / "map.csv")}
    (tmp_path / "map.csv").write_text("Our classes\nClass;Label\nHealthy;Normal\n;dust\nOther;*")
    samples = read_samples(table(tmp_path, HEADERS[0]), options)
    assert [sample.labels for sample in samples] == [("Healthy",), ("Other",), ("Other",)]
    (tmp_path / "map.csv").write_text("label,class\ndust,A\nDust,B")
    with pytest.raises(SwinecatError, match="two classes"):
        read_samples(tmp_path / "t.csv", options)


@needs_shared
def test_odirs_workbook_needs_no_option():
    samples = read_samples(SHARED / "odir" / "annotations.xlsx")
    assert (len(samples), len({sample.patient for sample in samples})) == (2118, 1059)
    assert samples[1].path.endswith("9_right.jpg") and samples[1].labels == (
        "vitreous degeneration",
    )
