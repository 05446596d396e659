import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from readers_helpers import framed, record_header, scalar_event, seeded
from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.tensor_pb2 import TensorProto
from tensorboard.plugins.histogram.summary_v2 import histogram_pb
from tensorboard.plugins.hparams import summary_v2 as hparams
from tensorboard.plugins.scalar.summary_v2 import scalar_pb
from tensorboard.plugins.text.summary_v2 import text_pb
from tensorboard.util.tensor_util import make_ndarray, make_tensor_proto

from sitegen.decode import limits, tfrecord
from sitegen.decode.events import read_events
from sitegen.decode.text import Unreadable

LOG = [scalar_event(step, {"loss": step / 4}) for step in range(100, 140)]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("events") / "events.out.tfevents.1"

    def read_bytes(data):
        path.write_bytes(data)
        return read_events(path)

    read_bytes.path = path
    return read_bytes


def points(events):
    return {
        tag: list(zip(s.step.tolist(), s.wall_time.tolist(), s.value.tolist(), strict=True))
        for tag, s in events.scalars.items()
    }


def reference_points(path):
    found = {}
    for event in LegacyEventFileLoader(str(path)).Load():
        for value in event.summary.value:
            if value.HasField("simple_value"):
                number = value.simple_value
            elif value.metadata.plugin_data.plugin_name == "scalars":
                number = make_ndarray(value.tensor).item()
            else:
                continue
            found.setdefault(value.tag, []).append((event.step, event.wall_time, number))
    return found


def any_event(rng):
    step = rng.choice([0, -3, rng.randrange(300), rng.randrange(2**45)])
    tags = rng.sample(["a", "b", "loss", "gain", "損失", "x/" * 90], rng.choice([1, 1, 1, 3]))
    event = scalar_event(step, {tag: rng.gauss(0, 9) for tag in tags}, rng.random())
    match rng.randrange(12):
        case 0:
            event.summary.CopyFrom(scalar_pb(tags[0], rng.random()))
        case 1:
            event.summary.CopyFrom(histogram_pb("weights", [1, 2, rng.random()]))
        case 2:  # its bytes look like records
            image = framed(LOG[0]) + rng.randbytes(rng.randrange(200))
            event.summary.value.add(tag="image").image.encoded_image_string = image
        case 3:
            event.wall_time = 0
    return event


@pytest.mark.parametrize("block_bytes", [100, 3000, 2**21])
def test_agrees_with_tensorboard_on_mixed_events(read, monkeypatch, block_bytes):
    monkeypatch.setattr(tfrecord, "_BLOCK_BYTES", block_bytes)
    rng = random.Random(block_bytes)
    events = read(framed(*(any_event(rng) for _ in range(500))))
    assert list(points(events).items()) == list(reference_points(read.path).items())
    assert (events.cut, events.damage) == (False, None)


@pytest.mark.parametrize(
    ("tensor", "value"),
    [
        (make_tensor_proto(np.float32(0.25)), 0.25),
        (make_tensor_proto(np.float64(0.1)), 0.1),
        (make_tensor_proto(np.int32(-7)), -7),
        (make_tensor_proto(np.int64(2**40)), 2**40),
        (make_tensor_proto(np.float16(1.5)), 1.5),
        (make_tensor_proto(True), 1),
        (make_tensor_proto([2.0]), 2),
        (TensorProto(dtype=1, tensor_content=np.float32(3).tobytes()), 3),
        (TensorProto(dtype=14, half_val=[0x3FC0]), 1.5),
        (TensorProto(dtype=14, tensor_content=b"\xc0\x3f"), 1.5),
        (make_tensor_proto([1.0, 2.0]), None),
        (TensorProto(dtype=1, tensor_content=b"\0\0"), None),
    ],
)
def test_tensor_types(read, tensor, value):
    event = Event(wall_time=1, step=5)
    event.summary.value.add(tag="t", tensor=tensor)
    assert points(read(framed(event))) == ({} if value is None else {"t": [(5, 1, value)]})


def test_texts_hparams_and_session_starts(read):
    settings = {"lr": 0.1, "layers": 3, "name": "é", "amp": True, "ema": False}
    events = read(
        framed(
            Event(wall_time=5, file_version="brain.Event:2"),
            Event(wall_time=6, summary=text_pb("note", "first")),
            Event(wall_time=6, summary=text_pb("note", "later")),
            Event(wall_time=7, summary=hparams.hparams_pb(settings)),
            Event(wall_time=8, step=40, session_log=SessionLog(status=SessionLog.START)),
            Event(wall_time=9, step=50, session_log=SessionLog(status=SessionLog.STOP)),
        )
    )
    assert (events.started, events.texts, events.scalars) == (5, {"note": "later"}, {})
    assert events.hparams == settings
    assert [(start.step, start.wall_time) for start in events.session_starts] == [(40, 8)]


def test_non_finite_values_are_kept(read):
    data = framed(*(scalar_event(1, {"x": value}) for value in (np.nan, np.inf, -np.inf)))
    np.testing.assert_equal(read(data).scalars["x"].value, [np.nan, np.inf, -np.inf])


def test_large_record_between_scalars(read):
    data = framed(LOG[0], Event(wall_time=1, graph_def=bytes(70_000)), LOG[1])
    assert read(data).scalars["loss"].step.tolist() == [100, 101]


WHOLE = framed(*LOG)
ENDS = np.cumsum([len(framed(event)) for event in LOG])


@seeded
@given(st.integers(0, len(WHOLE)))
def test_a_cut_gives_exactly_the_whole_records(read, size):
    events = read(WHOLE[:size])
    expected = [(e.step, e.wall_time, e.step / 4) for e in LOG[: (size >= ENDS).sum()]]
    assert points(events).get("loss", []) == expected
    assert (events.cut, events.damage) == (size not in [0, *ENDS], None)


@seeded
@given(st.integers(0, len(WHOLE) - 1), st.integers(0, 7))
def test_a_flipped_bit_costs_one_record_and_names_its_offset(read, place, bit):
    data = bytearray(WHOLE)
    data[place] ^= 1 << bit
    hit = int((place >= ENDS).sum())
    events = read(data)
    assert events.scalars["loss"].value.tolist() == [e.step / 4 for e in LOG if e is not LOG[hit]]
    assert f"at byte {[0, *ENDS][hit]:,}." in events.damage


def test_a_hole_of_zeros_is_passed(read):
    events = read(framed(LOG[0]) + bytes(5000) + framed(LOG[1]))
    assert events.scalars["loss"].step.tolist() == [100, 101]
    assert f"at byte {ENDS[0]}." in events.damage


def test_a_length_of_gigabytes_is_never_allocated(read):
    events = read(WHOLE + record_header(2**45) + b"short")
    assert (len(events.scalars["loss"].value), events.cut) == (40, True)


def test_limits(read, monkeypatch):
    monkeypatch.setattr(limits, "METRICS", 3)
    with pytest.raises(Unreadable, match="more than 3 metrics"):
        read(framed(scalar_event(1, dict.fromkeys("abcd", 1))))
    monkeypatch.setattr(limits, "RECORD_BYTES", 1000)
    monkeypatch.setattr(tfrecord, "_BLOCK_BYTES", 100)
    with pytest.raises(Unreadable, match="record larger than"):
        read(framed(Event(graph_def=bytes(2000))))


def test_a_record_that_is_no_event_costs_only_itself(read):
    junk = b"\xff" * LOG[0].ByteSize()
    events = read(framed(junk, LOG[0], b""))
    assert events.scalars["loss"].step.tolist() == [100]
    assert "at byte 0." in events.damage


def test_lfs_pointer(read):
    with pytest.raises(Unreadable, match="git lfs pull"):
        read(b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n")
