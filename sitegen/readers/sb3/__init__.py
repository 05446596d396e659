"""Stable-Baselines3 and RL Zoo."""

import re
from collections.abc import Iterator
from itertools import product

from sitegen.decode.text import as_utf8, opened, read_console, read_text
from sitegen.model import Checkpoint, End, Plan, Unit
from sitegen.readers.api import Claim, Files, Format, Part, end_by_plan
from sitegen.readers.common.event_logs import EVENTS, read_events
from sitegen.readers.common.logged import (
    SETTINGS_FILES,
    best_step,
    count,
    last_whole,
    load_settings,
    load_table,
    settings_beside,
    stated,
    track,
)
from sitegen.readers.common.tree import File, Folder
from sitegen.readers.common.weights import size_on_disk
from sitegen.readers.sb3.console import console_part, is_console, progress_part
from sitegen.readers.sb3.episodes import (
    EVALUATED,
    correct_late_steps,
    is_monitor,
    read_evaluations,
    read_monitors,
)

_UNIT: Unit = "environment step"
_PROGRESS = ("progress.csv", "progress.json")
_MONITORS, _EVALUATIONS, _ZOO_ARGUMENTS = "*monitor.csv", "evaluations.npz", "args.yml"
_PRINTED = "log.txt"
_TEXT_LOGS = (*_PROGRESS, _MONITORS, _PRINTED, "*.out", "*.log")
_STEP_COLUMN = re.compile(rb"time/total[_ ]timesteps", re.IGNORECASE)
_EVENT_TAG = re.compile(rb"rollout/ep_rew_mean|time/fps")
_SIDE_FOLDER = re.compile(r"(?:monitor|eval|best|model|checkpoint|result)[a-z_]*", re.IGNORECASE)
_SAVED_AT = re.compile(r"(\d{1,15})_steps")
_HEAD_BYTES = 2**17
_NEARLY = 0.9  # off-policy algorithms log every few episodes, so their last row comes early


def _is_progress(head: bytes) -> bool:
    return any(map(_STEP_COLUMN.search, head.split(b"\n", 5)[:5]))


def _is_log(name: str, head: bytes) -> bool:
    is_table = name.endswith((".csv", ".json", ".jsonl")) and _is_progress(head)
    return is_table or is_monitor(head) or is_console(head)


def _logs(folder: Folder) -> list[File]:
    texts = folder.find(*_PROGRESS, _MONITORS, _PRINTED)
    logs = [file for file in texts if _is_log(file.name, file.lines())]
    events = folder.find(EVENTS)
    if logs or any(_EVENT_TAG.search(file.peek()) for file in events[:3]):
        captured = folder.find("*.out", "*.log")
        logs += events + [file for file in captured if is_console(file.lines(_HEAD_BYTES))]
    return logs + folder.find(_EVALUATIONS)


def _claim(folder: Folder) -> Iterator[Claim]:
    zoo = [child for child in (folder, *folder.children.values()) if _is_zoo_settings(child)]
    if zoo:
        run = zoo[0].up()
        kinds = (*_TEXT_LOGS, _EVALUATIONS, EVENTS, "*.zip")
        yield Claim(run, zoo[0].find("*.yml", "command.txt") + run.find_below(*kinds))
    elif logs := _logs(folder):
        models = [file for file in folder.find("*.zip") if file.peek(34).endswith(b"data")]
        named = folder.find_below("*_steps.zip", "best_model.zip", depth=1)
        settings = settings_beside(folder)
        yield Claim(folder, logs + models + named + settings, joins=_enclosing_run(folder))


def _is_zoo_settings(folder: Folder) -> bool:
    return "config.yml" in folder.names and b"n_timesteps" in folder.peek(_ZOO_ARGUMENTS)


def _enclosing_run(folder: Folder) -> Folder | None:
    """`learn` puts its events in `<algorithm>_1`; a second such folder is a second training."""
    alone = folder.name.endswith("_1") and f"{folder.name[:-1]}2" not in folder.up().children
    return folder.parent if alone or _SIDE_FOLDER.fullmatch(folder.name) else None


def _read(files: Files) -> list[Part]:
    parts = _read_logs(files)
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


def _read_logs(files: Files) -> list[Part]:
    monitors, printed, parts = [], [], []
    for name in files.names if files.key else files.named(*_TEXT_LOGS):
        with files.reading(name) as path, opened(path) as file:
            head = as_utf8(file.read(_HEAD_BYTES))
            if is_monitor(head) or name.endswith("monitor.csv"):
                monitors.append(name)
            elif is_console(head):
                printed.append(name)
            elif name.endswith(_PROGRESS) or _is_progress(head):
                parts.append(progress_part(load_table(files, name), name.rpartition(".")[2]))
            elif files.key:  # its tables come after much other output
                printed.append(name)
    parts += read_events(files)
    for name in () if any(part.series for part in parts) else printed:  # it has fewer digits
        with files.reading(name) as path:
            parts.append(console_part(read_console(path)))
    evaluations = [read_evaluations(files, name) for name in files.named(_EVALUATIONS)]
    for logged, evaluated in product(parts, evaluations):
        correct_late_steps(logged, evaluated)
    return [*parts, *evaluations, *read_monitors(files, monitors)]


def _checkpoint(files: Files, name: str, parts: list[Part]) -> Checkpoint:
    save = Checkpoint(name, unit=_UNIT, size=size_on_disk(files, [name]))
    if name.endswith("best_model.zip"):
        tracked = [points for part in parts if (points := track(part.series, EVALUATED, "max"))]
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
    priority=740,
    title="Stable-Baselines3",
    reads="`progress.csv` or `.json`, monitor files, `evaluations.npz`, event files "
    "and printed tables; "
    "RL Zoo's settings, plan and command; saved models",
    read=_read,
    patterns=(*_PROGRESS, _MONITORS, _PRINTED, _EVALUATIONS, _ZOO_ARGUMENTS, EVENTS),
    claim=_claim,
    recognises=_is_log,
    scatters_logs=True,
)
