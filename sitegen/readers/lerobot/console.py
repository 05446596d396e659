"""LeRobot's console output, which is the only record of its loss unless a tracker was on."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import starmap
from typing import Any

from sitegen.decode.documents import plain_value
from sitegen.decode.table import table_from_rows
from sitegen.decode.times import wall_clock
from sitegen.model import Checkpoint, End, Floats, Plan
from sitegen.readers.api import Files, Part, Points, Precision, end_by_plan
from sitegen.readers.common.crash import crash_in
from sitegen.readers.common.logged import count
from sitegen.readers.common.rows import table_points
from sitegen.readers.lerobot.steps import printed_step, printed_steps, true_steps

_MARK = re.compile(rb"\.py:\d+ (?:step:\d+[KMB]? smpl:|cfg\.(?:training\.offline_)?steps=\d)")
_OPENING = re.compile(rb"train\.py:\d+ \{'(?:accelerator|batch_size|checkpoint_path)'")
_MESSAGE = re.compile(
    r"INFO (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) +\S+ +(?:"
    r"step:(?P<label>\d{1,12}[KMB]?)(?P<pairs>(?: [^\s:]++:\S++)++)"
    r"|(?P<action>Checkpoint|Eval) policy (?:after|at) step (?P<exact>\d{1,15})(?=\s)"
    r"|step (?P<at>\d{1,15}): eval_loss=(?P<eval_loss>\S+)(?=\s)"
    r"|Suite overall aggregated: \{(?P<suite>[^\n}]*)"
    r"|cfg\.(?:training\.offline_)?steps=(?P<planned>\d{1,15})(?=\s)"
    r"|(?P<settings>\{'\w+': .*(?:\n .*)*)"
    r"|(?P<end>End of training))"
)
_SETTING = re.compile(r"^[{ ]'(\w+)': ([^\s{\[(<][^\n]*?)[,}] *$", re.MULTILINE)
_SUITE_VALUE = re.compile(r"'(\w+)': (?:np\.\w+\()?([-+\w.]+)")
_SUCCESS = ("success", "∑rwrd", "pc_success", "avg_sum_reward", "avg_max_reward")
_ROUNDED_COUNTS = ("smpl", "ep")


@dataclass(slots=True)
class _Launch:
    started: float | None
    settings: dict[str, Any] = field(default_factory=dict)
    planned: int | None = None
    labels: list[str] = field(default_factory=list)
    lines: list[tuple[float | None, str]] = field(default_factory=list)  # the time and the pairs
    evaluations: list[dict[str, Any]] = field(default_factory=list)
    anchors: dict[int, int] = field(default_factory=dict)
    saves: list[Checkpoint] = field(default_factory=list)
    evaluated_at: int | None = None
    ended: bool = False


def is_console(head: bytes) -> bool:
    return b"INFO " in head and bool(_MARK.search(head) or _OPENING.search(head))


def read_console_log(
    text: str, files: Files, name: str, settings: dict[str, Any] | None = None
) -> list[Part]:
    """One part a launch. `settings` stand in for a log whose beginning is lost."""
    launches: list[_Launch] = []
    read_to = 0
    for message in _MESSAGE.finditer(text):
        if not launches or _opens_launch(message, launches[-1]):
            launches.append(_Launch(wall_clock(message[1])))
        if message["end"] or message.end() < len(text):  # or else it may be half-written
            _add(launches[-1], message)
        read_to = message.end()
    parts = [_part(launch, files, name, settings or {}) for launch in launches]
    if parts and not launches[-1].ended and (crash := crash_in(text[read_to:])):
        reached = parts[-1].end or crash
        parts[-1].end = replace(crash, step=reached.step, unit=reached.unit)
    return parts


def _opens_launch(message: re.Match[str], current: _Launch) -> bool:
    if message["settings"] or message["planned"]:
        return bool(current.labels or current.planned)
    if not message["label"] or not current.labels or "rwrd:" in message["pairs"]:
        return False
    last, label = current.labels[-1], message["label"]
    return last != label and printed_step(label) < printed_step(last)


def _add(launch: _Launch, message: re.Match[str]) -> None:
    time = wall_clock(message[1])
    if (pairs := message["pairs"]) and (" eval_s:" in pairs or " success:" in pairs):
        launch.evaluations.append(_row(time, pairs) | {"step": launch.evaluated_at})
    elif pairs:
        launch.labels.append(message["label"])
        launch.lines.append((time, pairs))
    elif message["action"]:
        step = launch.anchors[len(launch.labels) - 1] = int(message["exact"])
        if message["action"] == "Eval":
            launch.evaluated_at = step
        else:
            saved = message[1].replace(" ", "T") if time else None
            launch.saves.append(Checkpoint(f"{step:06}", step, "update", time=saved))
    elif message["at"]:
        launch.anchors[len(launch.labels) - 1] = step = int(message["at"])
        launch.evaluations.append({"step": step, "time": time, "eval_loss": message["eval_loss"]})
    elif message["suite"]:
        values = dict(_SUITE_VALUE.findall(message["suite"]))
        launch.evaluations.append(values | {"step": launch.evaluated_at, "time": time})
    elif message["planned"]:
        launch.planned = int(message["planned"])
    elif message["settings"]:
        listed = _SETTING.findall(message["settings"])
        launch.settings = {key: plain_value(value.replace("'", '"')) for key, value in listed}
    elif message["end"]:
        launch.ended = True


def _row(time: float | None, pairs: str) -> dict[str, Any]:
    row: dict[str, Any] = {"time": time}
    for pair in pairs.replace("%", "").split():
        key, _, cell = pair.partition(":")
        if key not in _ROUNDED_COUNTS:
            try:
                row[key] = float(cell)
            except ValueError:
                row[key] = None
    return row


def _part(launch: _Launch, files: Files, name: str, fallback: dict[str, Any]) -> Part:
    part = Part(log="console", format="lerobot", precision=Precision.ROUNDED, clock="local")
    part.trainer, part.started, part.config = "LeRobot", launch.started, launch.settings
    part.checkpoints = launch.saves
    planned = launch.planned or whole_setting(launch.settings, "steps")
    part.plan = Plan(planned, "update") if planned else None
    reached = max(launch.anchors.values(), default=0)
    if launch.lines:
        settings = fallback | launch.settings
        every = [whole_setting(settings, key) for key in ("log_freq", "save_freq")]
        step = true_steps(launch.labels, launch.anchors, *every)
        if step is None:
            step = printed_steps(launch.labels)[0]
            files.problem(name, "Its steps are as it prints them, rounded to thousands.", "note")
        else:
            reached = max(reached, int(step[-1]))
        part.series = _series(starmap(_row, launch.lines), step)
    for metric, points in _series(launch.evaluations, None).items():
        points.split, points.goal = "val", "max" if metric in _SUCCESS else None
        part.series[metric] = points
    if launch.ended:
        part.end = End("finished", "Its log says `End of training`.", planned or reached, "update")
    elif reached:
        part.end = end_by_plan(reached, part.plan, "update")
    return part


def whole_setting(settings: dict[str, Any], key: str) -> int | None:
    """In 2024 the settings of the loop were below `training`, and `steps` was `offline_steps`."""
    names = (key, f"training.{key}", f"training.offline_{key}")
    return next(filter(None, (count(settings.get(name)) for name in names)), None)


def _series(rows: Iterable[dict[str, Any]], step: Floats | None) -> dict[str, Points]:
    table = table_from_rows(rows)
    own_step = table.pop("step")
    axes = table.pop("epch"), table.pop("time")
    series = table_points(table, own_step if step is None else step, "update", *axes)
    for points in series.values():
        points.split, points.row = "train", None
    return series
