"""LeRobot's console output, which is the only record of its loss unless a tracker was on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, BinaryIO

import numpy as np

from sitegen.decode.console import Console
from sitegen.decode.documents import plain_value
from sitegen.decode.table import Table, table_from_rows
from sitegen.decode.text import as_utf8
from sitegen.decode.times import wall_clock
from sitegen.model import Checkpoint, End, Floats, Plan
from sitegen.readers.api import Files, Part, Points, Precision, end_by_plan
from sitegen.readers.common.crash import crash_in
from sitegen.readers.common.logged import count
from sitegen.readers.common.rows import table_points
from sitegen.readers.lerobot.progress import Progress, is_evaluation, pairs_in, read_progress
from sitegen.readers.lerobot.steps import true_steps

_MARK = re.compile(rb"\.py:\d+ (?:step:\d+[KMB]? smpl:|cfg\.(?:training\.offline_)?steps=\d)")
_OPENING = re.compile(rb"train\.py:\d+ \{'(?:accelerator|batch_size|checkpoint_path)'")
_MESSAGE = re.compile(
    r"INFO (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) +\S+ +(?:"
    r"step:\d{1,12}[KMB]?(?P<pairs>(?: [^\s:]++:\S++)++)"
    r"|(?P<action>Checkpoint|Eval) policy (?:after|at) step (?P<exact>\d{1,15})(?!\S)"
    r"|step (?P<at>\d{1,15}): eval_loss=(?P<eval_loss>\S+)"
    r"|Suite overall aggregated: \{(?P<suite>[^\n}]*)"
    r"|cfg\.(?:training\.offline_)?steps=(?P<planned>\d{1,15})(?=\s|$)"
    r"|(?P<settings>\{'\w+': )"
    r"|(?P<end>End of training))"
)
_SETTING = re.compile(r"^[{ ]'(\w+)': ([^\s{\[(<][^\n]*?)[,}] *$", re.MULTILINE)
_SUITE_VALUE = re.compile(r"'(\w+)': (?:np\.\w+\()?([-+\w.]+)")
_SUCCESS = ("success", "∑rwrd", "pc_success", "avg_sum_reward", "avg_max_reward")

_Message = tuple[int, re.Match[str]]  # with its line


@dataclass(slots=True)
class _Launch:
    progress: Progress
    started: float | None
    settings: dict[str, Any] = field(default_factory=dict)
    planned: int | None = None
    evaluations: list[dict[str, Any]] = field(default_factory=list)
    anchors: dict[int, int] = field(default_factory=dict)
    saves: list[Checkpoint] = field(default_factory=list)
    evaluated_at: int | None = None
    ended: bool = False


def is_console(head: bytes) -> bool:
    """Whether these bytes are part of what LeRobot prints."""
    return b"INFO " in head and bool(_MARK.search(head) or _OPENING.search(head))


def read_console_log(
    output: BinaryIO, files: Files, name: str, settings: dict[str, Any] | None = None
) -> list[Part]:
    """Returns one part a launch. `settings` stand in for a log whose beginning is lost."""
    launches, crash = _read_launches(output)
    parts = [_part(launch, files, name, settings or {}) for launch in launches]
    if crash:
        reached = parts[-1].end or crash
        parts[-1].end = replace(crash, step=reached.step, unit=reached.unit)
    return parts


def _read_launches(output: BinaryIO) -> tuple[list[_Launch], End | None]:
    """Returns the launches, and the crash that ended the last one."""
    console = Console(output)
    if any(console.shapes(lambda shape, _: shape.count(b"INFO 0-0-0") > 1)):  # line ends are lost
        output.seek(0)
        console = Console.of(as_utf8(output.read()).replace(b"INFO ", b"\nINFO "))
    progress, messages = read_progress(console), _messages(console)
    if messages and messages[-1][0] == console.unsure_line and _is_cut(messages[-1][1], progress):
        messages.pop()
    lines = [line for line, _ in messages]
    launches = []
    for first, end in pairwise([*_launch_starts(progress, messages), len(console)]):
        own = messages[slice(*np.searchsorted(lines, [first, end]))]
        opening = _MESSAGE.search(console.text(first))
        launch = _Launch(progress.between(first, end), wall_clock(opening[1]) if opening else None)
        for line, message in own:
            _add(launch, message, line, console)
        launches.append(launch)
    last = max([*lines[-1:], *progress.line[-1:].tolist()], default=0)
    unfinished = launches and not launches[-1].ended
    return launches, crash_in(console.between(last, len(console))) if unfinished else None


def _messages(console: Console) -> list[_Message]:
    """The few lines that are not those of training progress."""
    shapes = console.shapes(lambda shape, _: b"INFO " in shape)
    others = (s.lines for s in shapes if " step:0" not in s.text or is_evaluation(s.text))
    lines = sorted(line for some in others for line in some.tolist())
    found = ((line, _MESSAGE.search(console.text(line))) for line in lines)
    return [(line, match) for line, match in found if match]


def _is_cut(message: re.Match[str], progress: Progress) -> bool:
    """A step that has lost a digit is far below the one that was last printed."""
    return bool(message["exact"]) and any(2 * int(message["exact"]) < progress.printed[-1:])


def _launch_starts(progress: Progress, messages: list[_Message]) -> Iterator[int]:
    """A launch opens with its settings or its plan, or else shows in a step that goes back."""
    falls = progress.line[1:][np.diff(progress.printed) < 0].tolist()
    openings = {
        line: message for line, message in messages if message["settings"] or message["planned"]
    }
    first = sorted([line for line, _ in messages[:1]] + progress.line[:1].tolist())[:1]
    begun, has_plan = -1, False
    for line in sorted({*first, *falls, *openings}):
        has_trained = np.ptp(np.searchsorted(progress.line, [begun, line])) > 0
        if begun < 0 or has_trained or (has_plan and line in openings):
            yield line
            begun, has_plan = line, False
        has_plan |= line in openings and bool(openings[line]["planned"])


def _add(launch: _Launch, message: re.Match[str], line: int, console: Console) -> None:
    time = wall_clock(message[1])
    above = int(np.searchsorted(launch.progress.line, line)) - 1
    if message["pairs"]:
        values = pairs_in(message["pairs"])
        launch.evaluations.append(values | {"step": launch.evaluated_at, "time": time})
    elif message["action"]:
        step = launch.anchors[above] = int(message["exact"])
        if message["action"] == "Eval":
            launch.evaluated_at = step
        else:
            saved = message[1].replace(" ", "T") if time else None
            launch.saves.append(Checkpoint(f"{step:06}", step, "update", time=saved))
    elif message["at"]:
        launch.anchors[above] = step = int(message["at"])
        launch.evaluations.append({"step": step, "time": time, "eval_loss": message["eval_loss"]})
    elif message["suite"]:
        values = dict(_SUITE_VALUE.findall(message["suite"]))
        launch.evaluations.append(values | {"step": launch.evaluated_at, "time": time})
    elif message["planned"]:
        launch.planned = int(message["planned"])
    elif message["settings"]:
        launch.settings = _settings(message.string[message.start("settings") :], line, console)
    elif message["end"]:
        launch.ended = True


def _settings(opening: str, line: int, console: Console) -> dict[str, Any]:
    """The plain values of a pretty-printed dict, whose further lines are indented."""
    lines = [opening]
    while line + len(lines) < len(console) and (text := console.text(line + len(lines)))[:1] == " ":
        lines.append(text)
    listed = _SETTING.findall("\n".join(lines))
    return {key: plain_value(value.replace("'", '"')) for key, value in listed}


def _part(launch: _Launch, files: Files, name: str, fallback: dict[str, Any]) -> Part:
    part = Part(log="console", format="lerobot", precision=Precision.ROUNDED, clock="local")
    part.trainer, part.started, part.config = "LeRobot", launch.started, launch.settings
    part.checkpoints = launch.saves
    planned = launch.planned or whole_setting(launch.settings, "steps")
    part.plan = Plan(planned, "update") if planned else None
    reached = max(launch.anchors.values(), default=0)
    if len((progress := launch.progress).line):
        settings = fallback | launch.settings
        every = [whole_setting(settings, key) for key in ("log_freq", "save_freq")]
        step = true_steps(progress.printed, progress.scale, launch.anchors, *every)
        if step is None:
            step = progress.printed
            files.problem(name, "Its steps are as it prints them, rounded to thousands.", "note")
        else:
            reached = max(reached, int(step[-1]))
        part.series = _series(progress.table, step)
    for metric, points in _series(table_from_rows(launch.evaluations), None).items():
        points.split, points.goal = "val", "max" if metric in _SUCCESS else None
        part.series[metric] = points
    if launch.ended:
        part.end = End("finished", "Its log says `End of training`.", planned or reached, "update")
    elif reached:
        part.end = end_by_plan(reached, part.plan, "update")
    return part


def whole_setting(settings: dict[str, Any], key: str) -> int | None:
    """A setting that counts something, under its present name or the one it had in 2024."""
    names = (key, f"training.{key}", f"training.offline_{key}")
    return next(filter(None, (count(settings.get(name)) for name in names)), None)


def _series(table: Table, step: Floats | None) -> dict[str, Points]:
    own_step = table.pop("step")
    axes = table.pop("epch"), table.pop("time")
    series = table_points(table, own_step if step is None else step, "update", *axes)
    for points in series.values():
        points.split, points.row = "train", None
    return series
