from pathlib import Path

import openpyxl
import pytest
from support import SHARED, needs_shared

from swinecat.data.columns import TableOptions
from swinecat.data.dataset import read_samples
from swinecat.errors import SwinecatError

CLEAN = "image,label,patient\neyes/a.jpg,Œdème,1\neyes/b.jpg,Healthy,1\neyes/c.jpg,Healthy,\n"
EXPECTED = [("a.jpg", ("Œdème",), "1"), ("b.jpg", ("Healthy",), "1"), ("c.jpg", ("Healthy",), None)]


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


@pytest.fixture
def read(tmp_path):
    touch(tmp_path, "eyes/a.jpg", "eyes/b.jpg", "eyes/c.jpg")

    def read(content, name="labels.csv", **options):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        samples = read_samples(tmp_path / name, TableOptions(**options))
        assert all(Path(sample.path).exists() for sample in samples)
        return [(Path(sample.path).name, sample.labels, sample.patient) for sample in samples]

    return read


VARIANTS = {
    "clean": CLEAN,
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "padded": CLEAN.replace(",", " , "),
    "old mac": CLEAN.replace("\n", "\r"),
    "title and gaps": "Eye survey, 2026\nImages\n\n" + CLEAN.replace("\n", ",,\r\n,,,,\r\n"),
    "other headers": CLEAN.replace("image,label,patient", "File Name,DIAGNOSIS,Patient_ID"),
    "unknown image header": CLEAN.replace("image", "Aufnahme"),
    "header again": CLEAN + CLEAN,
    "total row": CLEAN + ",3 eyes,\nTotal,3,2\n",
    "error cell": CLEAN.replace("y,\n", "y,#DIV/0!\n"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.replace("/", "\\").encode("cp1252"),
    "bare names": CLEAN.replace("eyes/", "").replace(".jpg", ""),
    "case of names": CLEAN.replace("a.jpg", "A.JPG"),
    "float ids": CLEAN.replace("e,1", "e,1.0").replace("y,\n", "y,N/A\n"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_table_as_people_save_it(read, variant):
    assert read(VARIANTS[variant]) == EXPECTED


def test_a_workbook_with_notes_a_title_and_merged_cells(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("eyes")
    for row in [["Survey"], [], [None, "image", "label", "patient"]]:
        sheet.append(row)
    for name, labels, patient in EXPECTED:
        sheet.append([None, f"eyes/{name}", labels[0], patient and 1])
    sheet.merge_cells("D4:D5")
    book.save(tmp_path / "labels.XLSX")
    assert read(None, "labels.XLSX") == EXPECTED

    book.copy_worksheet(sheet)
    book.save(tmp_path / "labels.XLSX")
    with pytest.raises(SwinecatError, match="--sheet"):
        read(None, "labels.XLSX")
    assert read(None, "labels.XLSX", sheet="Eyes") == EXPECTED


def test_utf8_is_never_taken_for_another_encoding(read):
    assert read("image,label\na.jpg,蔡畴踌疙蔡畴踌\nb.jpg,Œdème\n")[0][1] == ("蔡畴踌疙蔡畴踌",)


def test_options_name_the_columns(read):
    table = CLEAN.replace("image,label,patient", "x,y,z")
    assert read(table, image="X", label="y", patient="z") == EXPECTED


def test_several_labels_in_a_cell_or_on_several_rows(read):
    table = "image,label\na.jpg,A|B\nb.jpg,A; B\nc.jpg,A\nc.jpg,B\n"
    assert [labels for _, labels, _ in read(table)] == [("A", "B")] * 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("image,label\n", "no rows"),
        ("image,colour\na.jpg,red\n", "--label-column"),
        ("image,class,diagnosis\na.jpg,A,B\n", "'class' or 'diagnosis'"),
        ("image,label\na.jpg,Scar, macular\n", "Row 2 .* more cells"),
        ("image,label,split\na.jpg,A,tset\n", "Row 2 .* 'tset'"),
        ("image,label,split\na.jpg,A,train\na.jpg,A,test\n", "several rows"),
        ("image,label\nz.jpg,A\n", "--images"),
        ('image,label\na.jpg,"A\nb.jpg,B\nc.jpg,B\n', "quote"),
    ],
)
def test_what_cannot_be_told_is_refused_with_the_fix(read, content, message):
    with pytest.raises(SwinecatError, match=message):
        read(content)


def test_a_missing_file_is_never_swapped_for_a_namesake(tmp_path):
    touch(tmp_path, "a.jpg", "other/b.jpg")
    (tmp_path / "labels.csv").write_text("image,label\na.jpg,A\nb.jpg,B\n")
    assert read_samples(tmp_path / "labels.csv")[1].path == str(tmp_path / "b.jpg")


def test_reused_names_keep_to_their_own_side(tmp_path):
    touch(tmp_path, "Images/Training/1.jpg", "Images/Training/2.jpg", "Images/Testing/1.jpg")
    touch(tmp_path, "Truth/testing labels.csv")
    table = tmp_path / "Truth/testing labels.csv"
    table.write_text("image,label\n1,A\n2,B\n")
    first, second = read_samples(table)
    assert first.path == str(tmp_path / "Images/Testing/1.jpg")
    assert not Path(second.path).exists()

    table = table.rename(table.with_name("labels.csv"))
    with pytest.raises(SwinecatError, match=r"could be .* --images"):
        read_samples(table)
    chosen = read_samples(table, TableOptions(image_folder=str(tmp_path / "Images/Training")))
    assert chosen[0].path == str(tmp_path / "Images/Training/1.jpg")


@needs_shared
@pytest.mark.parametrize(
    ("side", "images", "grade"), [("Training", 413, "3"), ("Testing", 103, "4")]
)
def test_idrid(side, images, grade):
    samples = read_samples(next(SHARED.glob(f"idrid/B*/2*/*{side} Labels.csv")))
    assert (len(samples), samples[0].labels) == (images, (grade,))
    assert all(f"{side} Set" in sample.path and Path(sample.path).exists() for sample in samples)


@needs_shared
def test_pooled():
    samples = read_samples(SHARED / "pooled.csv")
    assert (len(samples), len({sample.labels for sample in samples})) == (2514, 9)
    assert all((sample.patient is None) == ("jsiec" in sample.path) for sample in samples)
