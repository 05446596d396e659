"""Writes the stores of Trackio, Optuna and Hydra, each with many runs."""

import json
import sqlite3
from datetime import UTC, datetime
from pathlib import Path

import writers
from writers import START, curves, rows, write

_RATES = json.dumps(
    {"name": "FloatDistribution", "attributes": {"low": 1e-5, "high": 1, "log": True, "step": None}}
)


def _time(seconds: int) -> str:
    return datetime.fromtimestamp(START + seconds, UTC).isoformat()


def _database(path: Path, tables: dict[str, list[tuple]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with sqlite3.connect(path) as database:
        for table, content in tables.items():
            database.execute(f"create table {table}")
            marks = ",".join("?" * (table.count(",") + 1))
            database.executemany(f"insert into {table.split('(')[0]} values ({marks})", content)


def trackio(folder: Path, runs: int) -> None:
    """Writes a project's database, with 2,000 rows of ten metrics a run."""
    metrics = [
        (
            None,
            f"id{n}",
            _time(step),
            f"run-{n}",
            step,
            json.dumps(values).encode(),
            f"{n}-{step}",
            None,
        )
        for n in range(runs)
        for step, values in rows(curves(n, 10, 2000))
    ]
    configs = [
        (n, f"id{n}", f"run-{n}", json.dumps({"lr": n / 1e4}), _time(0)) for n in range(runs)
    ]
    columns = "run_id, timestamp, run_name, step, metrics TEXT, log_id, space_id"
    tables = {
        f"metrics(id integer primary key, {columns})": metrics,
        "configs(id, run_id, run_name, config, created_at)": configs,
    }
    _database(folder / "trackio/project.db", tables)
    with sqlite3.connect(folder / "trackio/project.db") as database:
        database.execute("create index idx_metrics_run_step on metrics(run_id, step)")


def trackio_inbox(folder: Path, runs: int) -> None:
    """Writes the same runs as Trackio does on a network file system, 100 rows a file."""
    for n in range(runs):
        run = {
            "v": 1,
            "kind": "metric",
            "project": "project",
            "run": f"run-{n}",
            "run_id": f"id{n}",
        }
        lines = [
            json.dumps(
                run
                | {
                    "metrics": values,
                    "step": step,
                    "timestamp": _time(step),
                    "log_id": f"{n}-{step}",
                }
            )
            + "\n"
            for step, values in rows(curves(n, 10, 2000))
        ]
        for first in range(0, len(lines), 100):
            write(folder / f"trackio/inbox/writer-{n}/{first:08}.jsonl", lines[first : first + 100])


def optuna(folder: Path, trials: int) -> None:
    """Writes a study's database, with five parameters and 20 values a trial."""
    logged = {n: curves(n, 7, 20) for n in range(trials)}
    tables = {
        "version_info(version_info_id, schema_version, library_version)": [(1, 12, "5.1.0")],
        "studies(study_id, study_name)": [(1, "search")],
        "study_directions(study_id, objective, direction)": [(1, 0, "MINIMIZE")],
        "trials(trial_id, number, study_id, state, datetime_start, datetime_complete)": [
            (n, n, 1, "COMPLETE", _time(n)[:19], _time(n + 1)[:19]) for n in logged
        ],
        "trial_params(trial_id, param_name, param_value, distribution_json)": [
            (n, f"rate_{i}", rate / 9, _RATES)
            for n in logged
            for i, rate in enumerate(logged[n]["kl"][:5])
        ],
        "trial_values(trial_id, objective, value, value_type)": [
            (n, 0, logged[n]["grad_norm"][-1], "FINITE") for n in logged
        ],
        "trial_intermediate_values(trial_id, step, intermediate_value, intermediate_value_type)": [
            (n, *point, "FINITE") for n in logged for point in enumerate(logged[n]["grad_norm"])
        ],
    }
    for owner in ("study_user", "study_system", "trial_user", "trial_system"):
        tables[f"{owner}_attributes({owner[:5]}_id, key, value_json)"] = []
    _database(folder / "optuna.db", tables)


def optuna_journal(folder: Path, trials: int) -> None:
    """Writes the same study as a journal."""
    entries = [{"op_code": 0, "study_name": "search", "directions": [1]}]
    for n in range(trials):
        logged, trial = curves(n, 7, 20), {"trial_id": n}
        entries.append({"op_code": 4, "study_id": 0, "datetime_start": _time(n)})
        for i, rate in enumerate(logged["kl"][:5]):
            parameter = {"param_name": f"rate_{i}", "param_value_internal": rate / 9}
            entries.append({"op_code": 5, **trial, **parameter, "distribution": _RATES})
        for step, value in enumerate(logged["grad_norm"]):
            entries.append({"op_code": 7, **trial, "step": step, "intermediate_value": value})
        end = {"state": 1, "values": logged["grad_norm"][-1:], "datetime_complete": _time(n + 1)}
        entries.append({"op_code": 6, **trial, **end})
    lines = (json.dumps({"op_code": 0, "worker_id": "w"} | one, separators=",:") for one in entries)
    write(folder / "journal.log", (line + "\n" for line in lines))


def hydra(folder: Path, jobs: int) -> None:
    """Writes a multirun, whose jobs each have 100 settings."""
    sweep = folder / "multirun/2025-01-01/00-00-00"
    write(sweep / "multirun.yaml", ["hydra:\n  mode: MULTIRUN\n"])
    shared = "".join(f"part_{n}:\n  width: {n}\n  rate: ${{lr}}\n" for n in range(50))
    for job in range(jobs):
        chosen, run = {"lr": (1 + job // 5) / 1e4, "seed": job % 5}, sweep / str(job)
        write(run / ".hydra/config.yaml", [*(f"{k}: {v}\n" for k, v in chosen.items()), shared])
        write(run / ".hydra/overrides.yaml", (f"- {k}={v}\n" for k, v in chosen.items()))
        write(run / ".hydra/hydra.yaml", [f"hydra:\n  job:\n    name: train\n    num: {job}\n"])
        writers.csv(run, curves(job, 5, 100))
