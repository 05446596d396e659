"""Console output as shapes and numbers, and text in the encodings that Windows writes."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from readers_helpers import seeded

from sitegen.decode import console, limits
from sitegen.decode.console import Console
from sitegen.decode.line_pattern import check_pattern, parse_by_pattern
from sitegen.decode.numerals import numerals, split_numbers
from sitegen.decode.table import parse_table
from sitegen.decode.text import Unreadable, clean_console, decode


def test_where_numbers_begin_and_end():
    text = b"a-1 -2 2027-01 1.2.3 1e-05 3E+2 .5 -.5 x.5 1e5e3 7e     8."
    shape, values = split_numbers(text)
    assert shape == b"a-0 0 0-0 0.0 0 0 0 0 x.0 0e0 0e  0."
    assert values.tolist() == [1, -2, 2027, 1, 1.2, 3, 1e-5, 300, 0.5, -0.5, 5, 1e5, 3, 7, 8]


@seeded
@given(st.text("0159.eE+-, x", max_size=30))
def test_any_text_is_its_shape_filled_with_its_numerals(text):
    shape, values = split_numbers(text.encode())
    written = numerals(text.encode())
    assert values.tolist() == list(map(float, written))
    assert shape.decode().replace("0", "{}").format(*written) == re.sub("   +", "  ", text)


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_lines_across_blocks(monkeypatch, line_end):
    monkeypatch.setattr(console, "_BLOCK", 16)
    lines = Console.of(b"".join(b"step %d loss %d.5%s" % (n, n, line_end) for n in range(50)))
    (shape,) = lines.shapes(lambda text, times: times == 50)
    assert (shape.text, lines.text(42)) == ("step 0 loss 0", "step 42 loss 42.5")
    np.testing.assert_array_equal(lines.numbers(shape.lines, 1), np.arange(50) + 0.5)


def test_a_line_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 100)
    with pytest.raises(Unreadable, match="longer than"):
        Console.of(b"a" * 200)


def test_a_bar_that_never_closes_is_left_alone():
    assert clean_console(b"%| | 1/2 [" * 20_000) == b"%| | 1/2 [" * 20_000


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("before", [0, 50_000])
def test_encodings_give_the_same_text(encoding, before):
    text = "x\n" * before + "step,précision (µ),Größe\n1,2,3\n"
    assert decode(text.encode(encoding)) == text


def test_utf8_with_a_broken_letter_and_utf16_cut_in_half():
    assert decode("损失 ".encode() + b"\xe2" + " 损失".encode()) == "损失 \ufffd 损失"
    assert decode("step,loss\n1,2\n".encode("utf-16")[:-1]).startswith("step,loss\n1,2")


def test_a_last_row_with_all_its_cells_counts():
    assert parse_table("epoch,acc\n3,0.811\n4,0.9").columns["acc"].values.tolist() == [0.811, 0.9]


@pytest.mark.parametrize("rows", ["step,loss\n1,0.5\n", '{"step": 1, "loss": 0.5}\n'])
def test_a_table_after_much_other_output(rows):
    table = parse_table("Loading, please wait\n" * 15_000 + rows)
    assert table.columns["loss"].values.tolist() == [0.5]


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("(", "not a regular"), (r"(?P<step>\d+)", "for a metric"), ("(?P<name>a)", "`value` too")],
)
def test_a_pattern_that_could_read_nothing(pattern, cause):
    with pytest.raises(ValueError, match=cause):
        check_pattern(pattern)


def test_a_pattern_that_finds_nothing():
    with pytest.raises(Unreadable, match="finds no number"):
        parse_by_pattern("loss is high\n", r"loss is (?P<loss>\S+)")
