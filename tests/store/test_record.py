import hashlib
import json
import math
import struct

import numpy as np
import pyarrow.parquet as pq
import pytest
from analysis_helpers import series
from hypothesis import given, settings
from hypothesis import strategies as st
from store_helpers import run_of, write_record

from sitegen.errors import SitegenError
from sitegen.model import Checkpoint, Labels, Revision, Run, Series
from sitegen.store import points, record
from sitegen.store.strict_json import strict_json


@st.composite
def any_series(draw):
    count = draw(st.integers(1, 12))

    def column(elements, dtype=float):
        return np.array(draw(st.lists(elements, min_size=count, max_size=count)), dtype=dtype)

    def optional(elements):
        values = column(elements)
        return None if draw(st.booleans()) or np.isnan(values).all() else values

    return Series(
        value=column(st.floats()),
        step=optional(st.integers(-(2**53), 2**53)),
        epoch=optional(st.floats()),
        time=optional(st.floats()),
        attempt=column(st.integers(0, 3), np.int32),
        superseded=column(st.booleans(), bool),
        unit=draw(st.sampled_from(["step", "epoch"])),
        goal=draw(st.sampled_from(["min", None])),
    )


scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
numbers = st.dictionaries(st.text(), st.floats(), max_size=3)
any_run = st.builds(
    Run,
    id=st.just("a"),
    series=st.dictionaries(st.text(), any_series(), max_size=4),
    summary=numbers,
    config=st.dictionaries(st.text(), scalars | st.lists(scalars, max_size=3), max_size=4),
    checkpoints=st.lists(st.builds(Checkpoint, name=st.text(), values=numbers), max_size=2),
    labels=st.builds(
        Labels,
        group=st.sampled_from([None, False, "g", "false", "0"]),
        title=st.sampled_from([None, "null"]),
    ),
    notes=st.text(),
)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(any_run)
def test_records_round_trip(tmp_path_factory, run):
    back = record.read(write_record(run, tmp_path_factory.mktemp("record")))
    assert list(back.series) == list(run.series)
    for name, expected in run.series.items():
        for field in Series.__slots__:
            np.testing.assert_equal(getattr(back.series[name], field), getattr(expected, field))
    assert repr([back.summary, back.checkpoints, back.labels, back.notes]) == repr(
        [run.summary, run.checkpoints, run.labels, run.notes]
    )
    assert record.facts(back) == record.facts(run)


def test_a_metric_may_span_row_groups(tmp_path, monkeypatch):
    monkeypatch.setattr(points, "_GROUP_ROWS", 4)
    run = Run(
        "a", series={"x": series(range(10)), "y": series([1, 2], step=None), "z": series([7] * 5)}
    )
    back = record.read(write_record(run, tmp_path))
    assert pq.ParquetFile(tmp_path / "metrics.parquet").num_row_groups == 5
    assert back.series["x"].value.tolist() == list(range(10))
    assert back.series["y"].step is None
    assert back.series["z"].step.tolist() == [1, 2, 3, 4, 5]


def test_other_tools_see_nan_as_a_value_and_a_missing_step_as_null(tmp_path):
    write_record(Run("a", series={"x": series([math.nan], step=None)}), tmp_path)
    (row,) = pq.read_table(tmp_path / "metrics.parquet").to_pylist()
    assert math.isnan(row.pop("value"))
    expected = {"step": None, "epoch": None, "time": None, "attempt": 0, "superseded": False}
    assert row == {"metric": "x", **expected}


def test_json_is_strict():
    assert strict_json({"a": [math.nan, np.float32("inf"), np.array([-math.inf, 1])]}) == (
        b'{"a":["nan","inf",["-inf",1.0]]}'
    )


def test_the_digest_is_as_documented():
    def sha(data):
        return hashlib.sha256(data).hexdigest()

    columns = {
        "attempt": sha(bytes(8)),
        "epoch": None,
        "step": sha(struct.pack("<2q", 1, 2)),
        "superseded": sha(bytes(2)),
        "time": None,
        "value": sha(struct.pack("<dQ", 0.5, 0x7FF8 << 48)),
    }
    text = json.dumps({"points": {"loss": columns}, "summary": {"f1": 1.0}}, separators=(",", ":"))
    run = run_of([0.5, -math.nan], id="any", summary={"f1": 1}, notes="not part of it")
    assert record.digest(run) == sha(text.encode())


def test_line_endings_and_another_parquet_writer_are_no_damage(tmp_path):
    write_record(run_of(notes="a\nb"), tmp_path)
    facts, table = tmp_path / "run.json", tmp_path / "metrics.parquet"
    facts.write_bytes(facts.read_bytes().replace(b"\n", b"\r\n"))
    pq.write_table(pq.read_table(table), table, compression="gzip")
    assert record.read(tmp_path).notes == "a\nb"


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("run.json", lambda data: data.replace(b"0.001", b"0.002"), "run.json is damaged"),
        ("run.json", lambda data: data[:50], "run.json is damaged"),
        ("run.json", lambda data: data.replace(b'record": 1', b'record": 9'), "Upgrade sitegen"),
        ("metrics.parquet", lambda data: data[:-9], "metrics.parquet is damaged"),
        ("metrics.parquet", lambda _: record.encode(run_of([9]))["metrics.parquet"], "checksum"),
    ],
)
def test_damage_is_named(tmp_path, name, damage, message):
    file = write_record(run_of(config={"lr": 0.001}), tmp_path) / name
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(SitegenError, match=message):
        record.read(tmp_path)


def test_no_flipped_byte_gives_a_wrong_value(tmp_path):
    run = run_of([3.5, 2.25, 1.125])
    file = write_record(run, tmp_path) / "metrics.parquet"
    intact = file.read_bytes()
    for position in range(len(intact)):
        file.write_bytes(
            intact[:position] + bytes([intact[position] ^ 0x55]) + intact[position + 1 :]
        )
        try:
            assert record.digest(record.read(tmp_path)) == record.digest(run)
        except SitegenError as error:
            assert "damaged" in str(error)


def test_an_anonymous_record_is_readable_and_shares_no_hash(tmp_path):
    run = run_of(earlier=[Revision("0" * 64, 1)])
    public = record.facts(run)
    for name, content in record.encode(run, anonymous=True).items():
        (tmp_path / name).write_bytes(content)
    text = (tmp_path / "run.json").read_text()
    assert public["digest"] not in text
    assert public["checksum"] not in text
    assert record.read(tmp_path).series["loss"].value.tolist() == [3, 2, 1]
