"""Writes one run in each of the trainers' own formats."""

import json
import sqlite3
import struct
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from sitegen.readers.wandb.schema import HistoryItem, Record

Curves = dict[str, list[float]]

_NAMES = ("loss", "learning_rate", "grad_norm", "entropy", "kl", "reward", "reward_std")
START = 1.7e9
_WANDB_BLOCK = 32768


def curves(seed: int, metrics: int, points: int) -> Curves:
    """Noisy decays with all 17 digits, which compress as badly as real values. The loss spikes."""
    random = np.random.default_rng(seed)
    names = [*_NAMES, *(f"rewards/part_{i}/mean" for i in range(metrics))][:metrics]
    decay = np.exp(-random.uniform(2, 6, (metrics, 1)) * np.linspace(0, 1, points))
    values = 0.3 + random.uniform(1, 3, (metrics, 1)) * decay + random.normal(0, 0.03, decay.shape)
    values[0, points // 2] = 77
    return dict(zip(names, values.tolist(), strict=True))


def rows(series: Curves) -> Iterator[tuple[int, dict[str, float]]]:
    """Yields each step, from 1, with its values."""
    for step, values in enumerate(zip(*series.values(), strict=True), 1):
        yield step, dict(zip(series, values, strict=True))


def write(path: Path, pieces: Iterable[str | bytes]) -> None:
    """Writes a file, and makes its folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(piece.encode() if isinstance(piece, str) else piece for piece in pieces)


def trainer(folder: Path, series: Curves, checkpoints: int, batch_size: int = 8) -> None:
    """Writes the states of a Hugging Face Trainer, one in each checkpoint."""
    points = len(series["loss"])
    history = []
    for row, values in rows(series):
        place = {"epoch": 3 * row / points, "step": 10 * row}
        history.append(values | place)
        if row % 25 == 0:
            history.append({"eval_loss": values["grad_norm"]} | place)
    for number in range(1, checkpoints + 1):
        step = 10 * (points * number // checkpoints)
        state = {
            "global_step": step,
            "log_history": [entry for entry in history if entry["step"] <= step],
            "max_steps": 10 * points,
            "train_batch_size": batch_size,
        }
        write(folder / f"checkpoint-{step}/trainer_state.json", [json.dumps(state, indent=2)])


def wandb(folder: Path, series: Curves) -> None:
    """Writes a `.wandb` file."""
    data = bytearray(b":W&B\xe1\xbe\x00")
    for step, values in rows(series):
        items = [
            HistoryItem(nested_key=[name], value_json=repr(value)).SerializeToString()
            for name, value in (values | {"_step": step, "_timestamp": START + step}).items()
        ]
        rest = Record(history={"items": items, "step": {"number": step}}).SerializeToString()
        first = True
        while rest:
            if -len(data) % _WANDB_BLOCK < 7:
                data += bytes(-len(data) % _WANDB_BLOCK)
            room = _WANDB_BLOCK - len(data) % _WANDB_BLOCK - 7
            chunk, rest = rest[:room], rest[room:]
            kind = bytes([[[4, 3], [1, 2]][first][bool(rest)]])
            data += struct.pack("<IH", zlib.crc32(kind + chunk), len(chunk)) + kind + chunk
            first = False
    write(folder / "wandb/run-20240101_000000-abc123/run-abc123.wandb", [bytes(data)])


def csv(folder: Path, series: Curves) -> None:
    """Writes a CSV with a step column."""
    lines = (f"{step},{','.join(map(repr, values.values()))}\n" for step, values in rows(series))
    write(folder / "metrics.csv", [f"step,{','.join(series)}\n", *lines])


def json_lines(folder: Path, series: Curves) -> None:
    """Writes a JSON object for each step."""
    lines = (json.dumps({"step": step} | values) + "\n" for step, values in rows(series))
    write(folder / "log.jsonl", lines)


def mlflow_files(folder: Path, series: Curves, number: int = 0) -> Path:
    """Writes a run of MLflow's file store, and returns its folder."""
    run = folder / f"mlruns/0/{number:a>32}"
    write(run / "meta.yaml", [f"run_id: {run.name}\nlifecycle_stage: active\nstatus: 3\n"])
    for name, values in series.items():
        lines = (f"{int(START + i) * 1000} {value} {i}\n" for i, value in enumerate(values))
        write(run / "metrics" / name, lines)
    return run


def mlflow_database(folder: Path, series: Curves, runs: int) -> None:
    """Writes MLflow's database, with the same curves in each run."""
    folder.mkdir(parents=True)
    with sqlite3.connect(folder / "mlflow.db") as database:
        database.executescript(
            """
            create table experiments (experiment_id, name, lifecycle_stage);
            create table runs (run_uuid, name, status, start_time, end_time, lifecycle_stage,
                               experiment_id, user_id);
            create table metrics (key, value, timestamp, run_uuid, step, is_nan);
            create index index_metrics_run_uuid on metrics (run_uuid);
            create table params (key, value, run_uuid);
            create table tags (key, value, run_uuid);
            insert into experiments values (0, 'Default', 'active');
            """
        )
        for run in (f"{number:032x}" for number in range(runs)):
            database.execute(
                "insert into runs values (?, 'run', 'FINISHED', 0, 0, 'active', 0, '')", [run]
            )
            database.executemany(
                "insert into metrics values (?, ?, ?, ?, ?, 0)",
                (
                    (name, value, int(START + step) * 1000, run, step)
                    for step, values in rows(series)
                    for name, value in values.items()
                ),
            )
