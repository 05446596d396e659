"""Stable-Baselines3 and RL Zoo."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from sitegen.model import Checkpoint, End, Plan, Unit
from sitegen.readers.checkpoint_files import size_on_disk
from sitegen.readers.core import limits
from sitegen.readers.core.contract import Claim, Files, Format, Part, Points, end_by_plan
from sitegen.readers.core.documents import mapping, parse_json
from sitegen.readers.core.logged import (
    SETTINGS_FILES,
    best_step,
    count,
    last_whole,
    load_settings,
    load_table,
    stated,
    table_series,
    track,
)
from sitegen.readers.core.table import Table, TableBuilder, number, parse_table
from sitegen.readers.core.text import Unreadable, opened, read_text
from sitegen.readers.core.tree import File, Folder
from sitegen.readers.tensorboard import EVENTS, read_events

_UNIT: Unit = "environment step"
_PROGRESS = ("progress.csv", "progress.json")
_MONITORS, _EVALUATIONS, _ZOO_ARGUMENTS = "*monitor.csv", "evaluations.npz", "args.yml"
_STEP_COLUMN = re.compile(rb"time/total[_ ]timesteps", re.IGNORECASE)
_EVENT_TAG = re.compile(rb"rollout/ep_rew_mean|time/fps")
_SIDE_FOLDER = re.compile(r"(?:monitor|eval|best|model|checkpoint)[a-z_]*", re.IGNORECASE)
_EPISODE_COLUMNS = {"r": "episode reward (r)", "l": "episode length (l)"}
_SAVED_AT = re.compile(r"(\d{1,15})_steps")
_EVALUATED = "eval/mean_reward"
_NEARLY = 0.9  # off-policy algorithms log every few episodes, so their last row comes early


def _is_log(name: str, head: bytes) -> bool:
    first_lines = b"".join(head.split(b"\n", 5)[:5])
    is_monitor = b'"t_start"' in first_lines and b"#" in first_lines
    return is_monitor or (name.endswith(("csv", "json")) and bool(_STEP_COLUMN.search(first_lines)))


def _logs(folder: Folder) -> list[File]:
    tables = [
        file for file in folder.find(*_PROGRESS, _MONITORS) if _is_log(file.name, file.peek())
    ]
    events = folder.find(EVENTS)
    has_events = bool(tables) or any(_EVENT_TAG.search(file.peek()) for file in events[:3])
    return tables + (events if has_events else []) + folder.find(_EVALUATIONS)


def _claim(folder: Folder) -> Iterator[Claim]:
    zoo = [child for child in (folder, *folder.children.values()) if _is_zoo_settings(child)]
    if zoo:
        run = zoo[0].up()
        kinds = (*_PROGRESS, _MONITORS, _EVALUATIONS, EVENTS, "*.zip")
        yield Claim(run, zoo[0].find("*.yml", "command.txt") + run.find_below(*kinds))
    elif logs := _logs(folder):
        models = [file for file in folder.find("*.zip") if file.peek(34).endswith(b"data")]
        named = folder.find_below("*_steps.zip", "best_model.zip", depth=1)
        settings = folder.find(*SETTINGS_FILES)
        yield Claim(folder, logs + models + named + settings, joins=_enclosing_run(folder))


def _is_zoo_settings(folder: Folder) -> bool:
    return "config.yml" in folder.names and b"n_timesteps" in folder.peek(_ZOO_ARGUMENTS)


def _enclosing_run(folder: Folder) -> Folder | None:
    """`learn` puts its events in `<algorithm>_1`; a second such folder is a second training."""
    alone = folder.name.endswith("_1") and f"{folder.name[:-1]}2" not in folder.up().children
    return folder.parent if alone or _SIDE_FOLDER.fullmatch(folder.name) else None


def _read(files: Files) -> list[Part]:
    tables = files.named(*_PROGRESS, _MONITORS) or (files.names if files.key else [])
    parts = _read_tables(files, [name for name in tables if "tfevents" not in name])
    parts += read_events(files) + [_evaluations(files, name) for name in files.named(_EVALUATIONS)]
    for points in (points for part in parts for points in part.series.values()):
        points.unit = _UNIT
    config = load_settings(files, "*.yml", *SETTINGS_FILES)
    facts = Part(config=config, provenance=stated(seed=config.get("seed")))
    facts.checkpoints = [_checkpoint(files, name, parts) for name in files.named("*.zip")]
    if files.named(_ZOO_ARGUMENTS):
        _add_zoo_facts(facts, files)
    elif planned := count(config.get("total_timesteps")):
        facts.plan = Plan(planned, _UNIT)
    reached = last_whole(points.step for part in parts for points in part.series.values())
    if reached is not None:
        facts.end = _end(reached, facts)
    return [*parts, facts]


def _read_tables(files: Files, names: list[str]) -> list[Part]:
    parts = []
    monitors: dict[str, list[tuple[dict[str, Any], Table]]] = defaultdict(list)
    for name in names:
        table = load_table(files, name, _parse_log)
        if "#" in table.texts:
            group = re.sub(r"monitor\.csv$|[\W\d_]", "", name.rpartition("/")[2])
            monitors[group].append((table.texts["#"][0], table))
        else:
            step = table.pop("time/total_timesteps", "time/total timesteps")
            elapsed = table.pop("time/time_elapsed")
            series = table_series(table, step, time=elapsed)
            parts.append(Part(series, log=name.rpartition(".")[2], clock="elapsed"))
    for group, tables in monitors.items():
        parts.append(_episodes(tables, f"{group}/" if group and len(monitors) > 1 else ""))
    return parts


def _parse_log(text: str) -> Table:
    """A monitor file opens with `#` and JSON, which is kept as the text of a column `#`."""
    first_line, _, rest = text.lstrip("\n").partition("\n")
    if not first_line.startswith("#{"):
        return parse_table(text)
    table = parse_table(text) if rest.strip() else Table()
    table.texts["#"] = {0: mapping(parse_json(first_line[1:].rstrip(",; \t")))}
    return table


def _episodes(monitors: list[tuple[dict[str, Any], Table]], prefix: str) -> Part:
    """Parallel environments are one stream of episodes, in the order in which they ended."""
    builder = TableBuilder()
    starts = [number(header.get("t_start")) or 0.0 for header, _ in monitors]
    for start, (_, table) in zip(starts, monitors, strict=True):
        for name, column in table.columns.items():
            values = column.values + start if name.lower() == "t" else column.values
            builder.add_numbers(name, column.rows + builder.table.length, values)
        builder.table.length += table.length
    episodes = builder.finish()
    part = Part(log=f"{prefix}monitor", started=min(starts) or None)
    if environment := monitors[0][0].get("env_id"):
        part.config["env"] = environment
    time, lengths = episodes.pop("t"), episodes.find("l")
    if time is None or lengths is None:
        return part
    order = np.argsort(time, kind="stable")
    step, time = np.nancumsum(episodes.dense(lengths)[order]), time[order]
    for name, column in episodes.columns.items():
        has = np.isin(order, column.rows)
        points = Points(episodes.dense(name)[order][has], step[has], time=time[has])
        part.series[prefix + _EPISODE_COLUMNS.get(name.lower(), name)] = points
    return part


def _evaluations(files: Files, name: str) -> Part:
    import zipfile  # slow to import, and only this file needs it
    import zlib

    part = Part(log="evaluations")
    with files.reading(name) as path, opened(path) as file:
        try:
            if sum(one.file_size for one in zipfile.ZipFile(file).infolist()) > limits.TEXT_BYTES:
                raise Unreadable("It unpacks to more than the limit for one file.")
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
                step = arrays["timesteps"].astype(float)
                for key, metric in (("results", _EVALUATED), ("ep_lengths", "eval/mean_ep_length")):
                    means = arrays[key].reshape(len(step), -1).mean(axis=1, dtype=float)
                    part.series[metric] = Points(means, step)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, MemoryError) as error:
            raise Unreadable("It is not a whole NumPy archive.") from error
    return part


def _checkpoint(files: Files, name: str, parts: list[Part]) -> Checkpoint:
    save = Checkpoint(name, unit=_UNIT, size=size_on_disk(files, [name]))
    if name.endswith("best_model.zip"):
        tracked = [points for part in parts if (points := track(part.series, _EVALUATED, "max"))]
        save.best, save.step = True, best_step(tracked[-1] if tracked else None)
    elif match := _SAVED_AT.search(name):
        save.step = int(match[1])
    else:
        save.final = "final" in name or bool(files.named(_ZOO_ARGUMENTS))
    return save


def _add_zoo_facts(facts: Part, files: Files) -> None:
    """`n_timesteps` on the command line is -1 unless it overrides the tuned value."""
    arguments = load_settings(files, _ZOO_ARGUMENTS)
    facts.trainer = f"RL Zoo {str(arguments.get('algo', '')).upper()}".strip()
    if planned := count(arguments.get("n_timesteps")) or count(facts.config.get("n_timesteps")):
        facts.plan, facts.config["n_timesteps"] = Plan(planned, _UNIT), planned
    for name in files.named("command.txt"):
        with files.reading(name) as path:
            facts.provenance |= stated(command=read_text(path).strip())


def _end(reached: int, facts: Part) -> End:
    end = end_by_plan(reached, facts.plan, _UNIT)
    if facts.plan and _NEARLY * facts.plan.steps <= reached < facts.plan.steps:
        saved = any(save.final for save in facts.checkpoints)
        end.status = "finished" if saved else "unknown"
        end.evidence = "It saved its final model." if saved else end.evidence
    return end


FORMAT = Format(
    name="sb3",
    title="Stable-Baselines3",
    reads="`progress.csv` or `.json`, monitor files, `evaluations.npz` and event files; "
    "RL Zoo's settings, plan and command; saved models",
    read=_read,
    patterns=(*_PROGRESS, _MONITORS, _EVALUATIONS, _ZOO_ARGUMENTS, EVENTS),
    claim=_claim,
    recognises=_is_log,
)
