"""Writing small runs as their trainers do, and reading folders of them."""

from pathlib import Path

import numpy as np
from site_helpers import write
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.types_pb2 import DT_STRING
from tensorboard.plugins.hparams import summary_v2 as hparams
from tensorboard.summary.writer.record_writer import RecordWriter

from sitegen.assembly.read import read_source
from sitegen.discovery.discover import discover
from sitegen.discovery.ids import is_selected
from sitegen.settings import Settings

START = 1_700_000_000  # 2023-11-14T22:13:20Z


def load(*paths, **options):
    """The runs by id."""
    settings = Settings(runs=tuple(map(str, paths)), **options)
    sources = discover(settings).sources
    runs = [
        run
        for source in sources
        for path, run in read_source(source, settings).items()
        if is_selected(settings, run.id, path)
    ]
    assert len({run.id for run in runs}) == len(runs)
    return {run.id: run for run in runs}


def load_one(path):
    (run,) = load(path).values()
    return run


def write_events(folder: Path, rows, start=START, texts=None, settings=None) -> Path:
    """`rows` are pairs of a step and its values by tag, and are logged a second apart."""
    events = [Event(wall_time=start, file_version="brain.Event:2")]
    for tag, text in (texts or {}).items():
        events.append(Event(wall_time=start))
        value = events[-1].summary.value.add(tag=f"{tag}/text_summary")
        value.metadata.plugin_data.plugin_name = "text"
        value.tensor.dtype = DT_STRING
        value.tensor.string_val.append(text.encode())
    if settings:
        events.append(Event(wall_time=start))
        events[-1].summary.ParseFromString(hparams.hparams_pb(settings).SerializeToString())
    for second, (step, values) in enumerate(rows, 1):
        for tag, number in values.items():
            events.append(Event(wall_time=start + second, step=step))
            events[-1].summary.value.add(tag=tag, simple_value=number)
    path = write(folder / f"events.out.tfevents.{int(start)}.box.1.0", b"")
    with path.open("wb") as file:
        writer = RecordWriter(file)
        for event in events:
            writer.write(event.SerializeToString())
    return path


def loss_rows(steps, level=1.0):
    return [{"step": step, "epoch": step / 100, "loss": level + 1 / step} for step in steps]


def trainer_state(rows, **facts):
    reached = rows[-1]["step"] if rows else 0
    return {"global_step": reached, "log_history": rows, "max_steps": 100, **facts}


def write_trainer_run(folder: Path, level=1.0) -> Path:
    state = trainer_state(loss_rows(range(10, 101, 10), level))
    write(folder / "checkpoint-100" / "trainer_state.json", state)
    return folder


def dowel_epoch(epoch, values):
    """One epoch of a garage log, a minute after the one before."""
    stamp = f"2024-03-01 {10 + epoch // 60}:{epoch % 60:02}:30 | [trial] epoch #{epoch} | "
    cells = {key: x if isinstance(x, str) else f"{x:g}" for key, x in sorted(values.items())}
    left, right = max(map(len, cells)), max(map(len, cells.values()))
    rule = f"{'-' * left}  {'-' * right}\n"
    table = "".join(f"{key:{left}}  {cell:>{right}}\n" for key, cell in cells.items())
    return f"{stamp}Saved\n{stamp}EpochTime 60.00 s\n{rule}{table}{rule}"


def dowel_log(rows):
    opening = "2024-03-01 09:59:30 | [trial] Logging to /home/marguerite/data/local/trial\n"
    return opening + "".join(dowel_epoch(epoch, row) for epoch, row in enumerate(rows))


def lerobot_line(second, message):
    return f"INFO 2025-06-01 12:{second // 60:02}:{second % 60:02} ts/train.py:232 {message}\n"


def lerobot_log(steps, planned=4000, log_freq=200, save_freq=2000, second=0):
    """A launch that logs at `steps`. `log_freq=None` leaves out the dump of its settings."""
    dump = f"{{'batch_size': 8,\n 'log_freq': {log_freq},\n 'save_freq': {save_freq},\n 'seed': 7}}"
    messages = [dump] if log_freq else []
    messages.append(f"cfg.steps={planned} (4K)")
    for step in steps:
        label = f"{step / 1000:.0f}K" if step >= 1000 else step
        values = f"epch:{step / 1e4:.2f} loss:{1000 / step:.3f} grdn:1.500 lr:1.0e-04 data_s:0.002"
        messages.append(f"step:{label} smpl:2K ep:3 {values}")
        if step % save_freq == 0:
            messages.append(f"Checkpoint policy after step {step}")
    return "".join(lerobot_line(at, message) for at, message in enumerate(messages, second))


def live_steps(series):
    return series.step[~series.superseded].astype(int).tolist()


def attempt_lengths(series):
    return np.bincount(series.attempt).tolist()
