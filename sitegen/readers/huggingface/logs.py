"""The logs that a Trainer writes as it goes, which may reach further than its last state."""

import re
from collections.abc import Iterator
from typing import Any

from sitegen.decode.documents import json_lines
from sitegen.decode.table import table_from_rows
from sitegen.decode.text import read_text
from sitegen.model import End, Plan
from sitegen.readers.api import Files, Part, Precision, end_by_plan
from sitegen.readers.common.event_logs import Launch, read_launches, settings_in
from sitegen.readers.common.logged import count, last_whole, use_epoch_metric
from sitegen.readers.huggingface.rows import close, describe, history_part
from sitegen.readers.huggingface.settings import add_arguments, add_model

_SWIFT_STEP = "global_step/max_steps"
_LINE_LOG = re.compile(rb'^[^{\n]*\{[^\n]*"(?:current_steps|global_step/max_steps)": ', re.M)
_PROGRESS_KEYS = ("percentage", "remaining_time", "total_steps", "current_steps")
_CLOCK_TIME = re.compile(r"(?:(\d+) days?, )?(\d+):(\d+):(\d+)")
_SPELLED_TIME = re.compile(r"(?:(\d+)d ?)?(?:(\d+)h ?)?(?:(\d+)m ?)?(\d+)s")
_CLOSING_TAGS = ("train_loss", "total_flos", "train_runtime")
_CLOSING_SPEEDS = re.compile(r"train_\w+_per_second")


def is_line_log(head: bytes) -> bool:
    marked = b'"current_steps"' in head or b'"global_step/max_steps"' in head
    return marked and b'"log_history": [\n' not in head and bool(_LINE_LOG.search(head))


def read_line_log(files: Files, name: str) -> Part | None:
    """LLaMA-Factory's `trainer_log.jsonl` or ms-swift's `logging.jsonl`."""
    with files.reading(name) as path:
        errors: list[str] = []
        logged = list(json_lines(read_text(path), errors))
        for message in errors:
            files.problem(name, message)
        table = table_from_rows(filter(None, map(_trainer_row, logged)))
        planned = table.pop("max_steps")
        part = history_part(table, time=table.pop("elapsed_time"))
        part.log, part.precision, part.clock = "log", Precision.ROUNDED, "elapsed"
        part.trainer = "ms-swift" if any(_SWIFT_STEP in row for row in logged) else "LLaMA-Factory"
        if steps := last_whole([planned]):
            part.plan = Plan(steps, "update")
        if (reached := last_whole([table.pop("step")])) is not None:
            part.end = _end(part, reached, part.plan)
        return part
    return None


def _trainer_row(row: dict[str, Any]) -> dict[str, Any] | None:
    """The row as the Trainer's state has it. A line with no step repeats the whole history."""
    step, _, planned = str(row.get(_SWIFT_STEP, "")).partition("/")
    if not step and "current_steps" not in row:
        return None
    metrics = {
        "learning_rate" if key == "lr" else key: value
        for key, value in row.items()
        if key not in (*_PROGRESS_KEYS, _SWIFT_STEP)
    }
    return metrics | {
        "step": step or row["current_steps"],
        "max_steps": planned or row.get("total_steps"),
        "elapsed_time": _seconds(str(row.get("elapsed_time"))),
    }


def _seconds(text: str) -> int | None:
    if not (time := _CLOCK_TIME.fullmatch(text) or _SPELLED_TIME.fullmatch(text)):
        return None
    days, hours, minutes, seconds = map(int, time.groups("0"))
    return ((days * 24 + hours) * 60 + minutes) * 60 + seconds


def _end(part: Part, reached: int, plan: Plan | None) -> End:
    closed = part.end and (part.end.step or 0) >= reached
    return part.end if part.end and closed else end_by_plan(reached, plan, "update")


def read_event_logs(files: Files, state_plan: Plan | None) -> Iterator[Part]:
    launches = read_launches(files)
    for launch in launches:
        if launch.part.series or not any(other.part.series for other in launches):
            yield _event_part(launch, state_plan)


def _event_part(launch: Launch, state_plan: Plan | None) -> Part:
    """The Trainer logs `eval_x` as `eval/x`, `test_x` as `test/x`, and all else below `train/`."""
    part = launch.part
    add_arguments(part, settings_in(launch.texts.get("args/text_summary", "")))
    add_model(part, settings_in(launch.texts.get("model_config/text_summary", "")))
    part.series = {
        re.sub(r"^(eval|test)/", r"\1_", tag.removeprefix("train/")): points
        for tag, points in part.series.items()
    }
    part.series.pop("global_step", None)
    use_epoch_metric(part.series)
    _take_closing_row(part)
    describe(part.series)
    trained = [points.step for points in part.series.values() if points.split == "train"]
    reached = int(max((step[-1] for step in trained if step is not None), default=0))
    if planned := count(part.config.get("max_steps")):
        part.plan = Plan(planned, "update")
    if reached:
        fitting = state_plan if state_plan and reached <= state_plan.steps else None
        part.end = _end(part, reached, part.plan or fitting)
    return part


def _take_closing_row(part: Part) -> None:
    flos, runtime = part.series.get("total_flos"), part.series.get("train_runtime")
    if flos is None or runtime is None or flos.step is None:
        return
    for name in list(part.series):
        if name in _CLOSING_TAGS or _CLOSING_SPEEDS.fullmatch(name):
            points = part.series[name]
            part.summary[name] = float(points.value[-1])
            part.series[name] = points.only(slice(-1))
    part.series = {name: points for name, points in part.series.items() if len(points.value)}
    close(part, flos.step[-1])
