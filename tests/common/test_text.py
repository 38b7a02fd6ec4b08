import csv
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swinecat.common.text import defuse, printable, undo_defuse, write_rows

hostile = st.text(alphabet="=+-@';,\t\r\n \"a1", max_size=12)


@given(hostile)
def test_no_cell_starts_a_formula_whichever_separator_the_spreadsheet_expects(text):
    stream = io.StringIO(newline="")
    write_rows(stream, [[text, "x"]])
    cell, _ = next(csv.reader(io.StringIO(stream.getvalue(), newline="")))
    assert not any(
        piece.lstrip(" ").startswith(tuple("=+-@")) for piece in re.split("[;\t\n]", cell)
    )


@given(hostile)
def test_defusing_can_be_undone(text):
    assert undo_defuse(defuse(text)) == text


@pytest.mark.parametrize("text", ["eye-1.jpg", "a+b=c.png", "O'Neill", ""])
def test_ordinary_text_is_left_alone(text):
    assert defuse(text) == text


def test_control_characters_are_spelled_out():
    assert printable("a\x1b[2J\né") == "a\\x1b[2J\\né"
