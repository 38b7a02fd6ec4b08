import json
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from support import SHARED, needs_shared, read_samples

from swinecat.common.errors import SwinecatError
from swinecat.data.encoding import encode
from swinecat.data.readers.dataset import read_data
from swinecat.data.tasks import task_of
from swinecat.labels.records import Grade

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
        samples = read_samples(tmp_path / name, dict(**options))
        assert all(Path(sample.path).exists() for sample in samples)
        return [
            (Path(sample.path).name, sample.labels, sample.patient and sample.patient.id)
            for sample in samples
        ]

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
    "another machine": CLEAN.replace("eyes/", "D:\\study\\eyes\\"),
    "labelling tool": CLEAN.replace("eyes/", "/data/upload/3/0a1b2c3d-").replace("label", "choice"),
    "lists": CLEAN.replace("Œdème", "['Œdème']").replace(
        "Healthy", '"{""choices"": [""Healthy""]}"'
    ),
    "placeholder": CLEAN.replace("y,\n", "y,000000\n"),
    "json lines": "\n".join(
        json.dumps({"file_name": name, "label": [*labels], "patient": patient})
        for name, labels, patient in EXPECTED
    ),
    "float ids": CLEAN.replace("e,1", "e,1.0").replace("y,\n", "y,N/A\n"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_table_as_people_save_it(read, variant):
    assert read(VARIANTS[variant]) == EXPECTED


def test_a_workbook_with_notes_a_title_and_merged_cells(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("eyes")
    for row in [["Repeats"], [], [None, "image", "label", "patient"]]:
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
    assert read(table, image_column="X", label_column="y", patient_column="z") == EXPECTED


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
        ("image,DR,AMD\n" + "b.jpg,0,1\n" * 12 + "a.jpg,l,0\n", "Row 14 .* 1, 0 or empty"),
        ("image,DR,AMD\na.jpg,0,1\na.jpg,1,1\n", "several rows"),
        ("image,left_grade,right_grade\na.jpg,0,1\n", "both eyes"),
        ("image,label\nx/a.jpg,A\ny/a.jpg,B\n", "different folders"),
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
    chosen = read_samples(table, {"images": str(tmp_path / "Images/Training")})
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


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("shift_jis", ("正常", "糖尿病網膜症")),
        ("gbk", ("正常", "糖尿病视网膜病变")),
        ("cp1251", ("Норма", "Глаукома")),
    ],
)
def test_other_scripts_keep_their_letters(read, encoding, names):
    table = "image,label\na.jpg,{}\nb.jpg,{}\n".format(*names)
    assert [labels for _, labels, _ in read(table.encode(encoding))] == [(name,) for name in names]


@pytest.mark.parametrize(
    "table", ["a.jpg,0\nb.jpg,2\n", "a.jpg 0\nb.jpg 2\n", "Our list\n\na.jpg;0\nb.jpg;2"]
)
def test_a_table_with_no_header_loses_no_row(read, table):
    assert read(table, "train.txt") == [("a.jpg", ("0",), None), ("b.jpg", ("2",), None)]


def test_ids_that_a_spreadsheet_made_numbers(read, tmp_path):
    touch(tmp_path, "eyes/0001.jpg", "eyes/0020.jpg")
    assert [name for name, *_ in read("ID,label\n1.0,A\n20,B")] == ["0001.jpg", "0020.jpg"]


@pytest.mark.parametrize(
    ("header", "options", "findings", "grades", "labels"),
    [
        ("image,DR,AMD,dr_grade", {}, ("DR", "AMD"), ("dr_grade",), ("DR",)),
        ("image,DR,smoker,level", {}, ("DR",), ("level",), ("DR",)),
        ("image,x,y,stage", {"findings": "y", "grade": "stage"}, ("y",), ("stage",), ()),
        ("image,label,flagged,dr_grade", {}, (), ("dr_grade",), ("1",)),
        ("image,smoker,night,dr_grade", {}, (), (), ("3",)),
        ("image,smoker,sex,dr_grade", {"grade": "DR grade"}, (), ("dr_grade",), ()),
    ],
)
def test_which_columns_are_findings_and_grades(
    read, tmp_path, header, options, findings, grades, labels
):
    (tmp_path / "t.csv").write_text(f"{header}\na.jpg,1,,3\nb.jpg,0,1.0,0\nc.jpg,no,0,\n")
    data = read_data(tmp_path / "t.csv", options)
    assert (data.findings, data.grades, data.samples[0].labels) == (findings, grades, labels)
    assert data.samples[0].absent == () and data.samples[2].absent == findings
    assert [sample.grades for sample in data.samples] == [
        dict.fromkeys(grades, 3),
        dict.fromkeys(grades, 0),
        {},
    ]


def test_a_grade_column_for_each_eye(read, tmp_path):
    (tmp_path / "t.csv").write_text(
        "image,left_eye_DR_Level,right_eye_DR_Level,patient_DR_Level\na.jpg,0,,2\nb.jpg,,2,2"
    )
    assert [(s.labels, s.eye) for s in read_samples(tmp_path / "t.csv")] == [
        (("0",), "left"),
        (("2",), "right"),
    ]


def test_a_list_that_runs_on_to_a_second_sheet_and_a_stray_cell(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["image", "label"]), book.active.append(["a.jpg", "A"])
    book.active["AZ3000"] = "near enough"
    book.save(tmp_path / "t.xlsx")
    assert read(None, "t.xlsx") == [("a.jpg", ("A",), None)]
    book.create_sheet("February").append(["b.jpg", "B"])
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(SwinecatError, match="February"):
        read(None, "t.xlsx")
    book.active["XFD1048576"] = "too far"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(SwinecatError, match="XFD1048576"):
        read(None, "t.xlsx")


@needs_shared
def test_the_corpus():
    data = read_data(SHARED / "corpus.csv")
    task = task_of(data)
    assert (len(data.findings), task.grades) == (
        15,
        (Grade("dr_grade", 0, 4, "Diabetic Retinopathy"),),
    )
    glaucoma = encode(data, task).labels.present[:, task.classes.index("Glaucoma")]
    assert ((glaucoma == 1).sum(), np.isnan(glaucoma).sum()) == (655, 874 + 434)
