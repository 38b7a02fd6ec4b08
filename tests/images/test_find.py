import io
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from support import photograph, save

import swinecat
from swinecat.images import archives
from swinecat.images.find import find_images
from swinecat.images.sides import id_and_eye


def test_images_are_found_in_order_and_clutter_is_not(tmp_path):
    images = ["a [1]/x..JPG", "a [1]/глаз.Png", "b.tiff"]
    clutter = [".DS_Store", "Thumbs.db", "__MACOSX/b.tiff", "._b.tiff", ".cache/c.jpg", "a.csv"]
    for name in images + clutter:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a [1]" / "loop").symlink_to(tmp_path)
    assert [Path(path) for path in find_images(str(tmp_path))] == [tmp_path / n for n in images]


def zipped(files):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_a_link_that_loops_hides_no_other_file(tmp_path):
    save(tmp_path / "A" / "a.png")
    (tmp_path / "A" / "self").symlink_to("self")
    (tmp_path / "A" / "root").symlink_to(tmp_path.anchor)
    passed_over = []
    assert list(find_images(str(tmp_path), passed_over)) == [str(tmp_path / "A" / "a.png")]
    assert [Path(name).name for name, _ in passed_over] == ["root", "self"]


def test_archives_are_folders_within_their_limits(tiny_model, tmp_path):
    eye = save(tmp_path / "eye.png", photograph("Myopia")).read_bytes()
    inner = zipped({"b.png": eye, "deeper.zip": zipped({"c.png": eye})})
    (tmp_path / "in").mkdir()
    (tmp_path / "in/v.ZIP").write_bytes(
        zipped({"../../a.png": eye, "x/inner.zip": inner, "__MACOSX/._a.png": b""})
    )
    (tmp_path / "in/bomb.zip").write_bytes(zipped({"a.png": bytes(archives.MAX_BYTES + 1)}))
    (tmp_path / "in/cut.zip").write_bytes(inner[:100])
    before = set(tmp_path.rglob("*"))
    answers = swinecat.load(tiny_model).predict(tmp_path / "in")
    found = {
        Path(a.image).relative_to(tmp_path / "in").as_posix(): a.label or a.reason for a in answers
    }
    assert (found.pop("v.ZIP/a.png"), found.pop("v.ZIP/x/inner.zip/b.png")) == ("Myopia", "Myopia")
    assert list(found) == ["bomb.zip", "cut.zip", "v.ZIP/x/inner.zip/deeper.zip"]
    for reason, words in zip(
        found.values(), ("times its size", "no whole ZIP", "deep"), strict=True
    ):
        assert words in reason
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("10_left.jpeg", ("10", "left")),
        ("RET002OD.jpg", ("RET002", "right")),
        ("a/P7-L-2.png", ("P7", "left")),
        ("0042 Right eye (1).tif", ("0042", "right")),
        ("left.jpg", ("", "left")),
        ("photos.jpg", None),
        ("good.png", None),
        ("cleft.png", None),
        ("IDRiD_001.jpg", None),
    ],
)
def test_a_name_gives_the_patient_and_the_eye(name, found):
    assert id_and_eye(name) == found
