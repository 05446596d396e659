import pytest
from hypothesis import given
from hypothesis import strategies as st
from readers_helpers import cells, seeded, wandb_file, wandb_row

from sitegen.decode.text import Unreadable
from sitegen.readers.wandb.log import read_wandb
from sitegen.readers.wandb.schema import HistoryItem, Record

# The padding makes rows straddle blocks, and one row longer than two blocks.
ROWS = [wandb_row(n, {"loss": n / 8, "pad": "x" * (70_000 if n == 9 else 3000)}) for n in range(30)]
WHOLE = wandb_file(*ROWS)
ENDS = [len(wandb_file(*ROWS[: n + 1])) for n in range(30)]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("wandb") / "run-a.wandb"

    def read_bytes(data):
        path.write_bytes(data)
        return read_wandb(path)

    return read_bytes


@seeded
@given(st.integers(0, len(WHOLE)) | st.integers(0, 20) | st.sampled_from(ENDS))
def test_a_cut_gives_exactly_the_whole_rows(read, size):
    log = read(WHOLE[:size])
    whole_rows = sum(end <= size for end in ENDS)
    assert cells(log.history).get("loss", {}) == {n: n / 8 for n in range(whole_rows)}
    assert log.damage is None


@seeded
@given(st.integers(7, 3 * 32768))
def test_damage_is_named_and_later_blocks_are_read(read, place):
    data = bytearray(WHOLE)
    data[place] ^= 0x10
    log = read(data)
    steps, losses = log.history.dense("_step"), log.history.dense("loss")
    assert (losses == steps / 8).all()
    assert steps[-1] == 29
    assert "damaged at byte" in log.damage


def test_only_numbers_become_columns(read):
    media = {"_type": "image-file", "width": 28}
    first = {"a": float("nan"), "b": {"c": 2}, "ok": True, "text": "x", "img": media, "list": [1]}
    log = read(wandb_file(wandb_row(0, first), wandb_row(4, {"a": None, "b": {"c": "Infinity"}})))
    assert cells(log.history) == {
        "_step": {0: 0, 1: 4},
        "a": {0: "nan"},
        "b.c": {0: 2, 1: float("inf")},
    }


def test_typed_values(read):
    items = [HistoryItem(key="i", integer=-3), HistoryItem(key="zero", number=0.0)]
    row = Record(history={"items": [item.SerializeToString() for item in items]})
    assert cells(read(wandb_file(row, row)).history) == {"i": {0: -3, 1: -3}, "zero": {0: 0, 1: 0}}


def test_a_name_whose_length_looks_like_the_value_field(read):
    names = ["a" * 130, "b" * 130]
    rows = [wandb_row(n, dict(zip(names, (n, -n), strict=True))) for n in (1, 2)]
    found = cells(read(wandb_file(*rows)).history)
    assert [found[name] for name in names] == [{0: 1, 1: 2}, {0: -1, 1: -2}]


def test_a_record_that_is_not_protobuf_costs_only_itself(read):
    log = read(wandb_file(b"\xff\xff", ROWS[0]))
    assert (log.history.length, log.damage[:24]) == (1, "It is damaged at byte 7.")


def test_another_kind_of_file(read):
    with pytest.raises(Unreadable, match="W&B log"):
        read(b"step,loss\n")
