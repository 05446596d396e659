"""Writers of small logs, for the tests of the decoders and readers."""

import json
import struct
import zlib
from pathlib import Path

from hypothesis import settings
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import masked_crc32c

from sitegen.assembly.read import read_source
from sitegen.discovery.discover import discover
from sitegen.readers.wandb.schema import HistoryItem, Record
from sitegen.settings import Settings

FIXTURES = Path(__file__).with_name("fixtures") / "writers"
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


def write(root, files):
    """Text and bytes are written as they are, a dict as JSON and a list as JSON lines."""
    for name, content in files.items():
        if isinstance(content, dict):
            content = json.dumps(content)
        elif isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def record_header(length):
    size = struct.pack("<Q", length)
    return size + struct.pack("<I", masked_crc32c(size))


def framed(*events):
    payloads = [e if isinstance(e, bytes) else e.SerializeToString() for e in events]
    return b"".join(
        record_header(len(p)) + p + struct.pack("<I", masked_crc32c(p)) for p in payloads
    )


def scalar_event(step, values, start=1.7e9):
    event = Event(wall_time=start + step, step=step)
    for tag, value in values.items():
        event.summary.value.add(tag=tag, simple_value=value)
    return event


def wandb_row(step, values):
    items = [
        HistoryItem(nested_key=[name], value_json=json.dumps(value)).SerializeToString()
        for name, value in ({"_step": step} | values).items()
    ]
    return Record(history={"items": items, "step": {"number": step}})


def wandb_file(*records):
    data = bytearray(b":W&B\xe1\xbe\x00")
    for record in records:
        rest = record if isinstance(record, bytes) else record.SerializeToString()
        first = True
        while first or rest:
            if -len(data) % 32768 < 7:
                data += bytes(-len(data) % 32768)
            room = 32768 - len(data) % 32768 - 7
            chunk, rest = rest[:room], rest[room:]
            kind = bytes([(2 if rest else 1) if first else (3 if rest else 4)])
            data += struct.pack("<IH", zlib.crc32(kind + chunk), len(chunk)) + kind + chunk
            first = False
    return bytes(data)


def cells(table):
    """A table's numbers as {column: {row: value}}, with NaN as text so that it compares equal."""
    return {
        name: {
            row: "nan" if value != value else value
            for row, value in zip(column.rows.tolist(), column.values.tolist(), strict=True)
        }
        for name, column in table.columns.items()
    }


def read_runs(root):
    """The runs below a folder by id, as read, before redaction."""
    options = Settings(runs=(str(root),))
    return {
        run.id: run
        for found in discover(options).sources
        for run in read_source(found, options).values()
    }


def only_run(root):
    (run,) = read_runs(root).values()
    return run


def curve(run, metric):
    series = run.series[metric]
    return dict(zip(series.step.tolist(), series.value.tolist(), strict=True))


def saves(run):
    return {save.name: (save.step, save.best) for save in run.checkpoints}
