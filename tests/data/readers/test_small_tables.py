"""In a short table, one odd row is a large share, and must not hide a column of findings."""

import pytest
from support import read_samples, save

from swinecat import SwinecatError

ROWS = ["image,Healthy,Glaucoma,dr_grade", "a.png,0,1,2", "b.png,1,0,0", "c.png,0,1,1"]


def read(folder, rows):
    for name in "abc":
        save(folder / f"{name}.png")
    (folder / "labels.csv").write_text("\n".join(rows))
    return [(sample.labels, sample.grades) for sample in read_samples(folder / "labels.csv")]


def test_a_row_of_totals_changes_nothing(tmp_path):
    assert read(tmp_path, [*ROWS, "Total,1,2,3"]) == read(tmp_path, ROWS)
    assert read(tmp_path, ROWS)[0] == (("Glaucoma",), {"dr_grade": 2})


def test_a_slip_is_named(tmp_path):
    with pytest.raises(SwinecatError, match=r"Row 4.*about 1"):
        read(tmp_path, [*ROWS[:3], "c.png,0,about 1,1"])
