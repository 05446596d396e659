"""Unity ML-Agents."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from sitegen.decode.documents import flatten, mapping, parse_yaml, read_json_object, read_yaml
from sitegen.decode.loose import opens_with, read_titled_json
from sitegen.decode.table import number
from sitegen.decode.text import Unreadable
from sitegen.model import Plan
from sitegen.readers.api import Claim, Files, Format, Part, Refusal, end_by_plan
from sitegen.readers.common.event_logs import EVENTS, read_launches
from sitegen.readers.common.logged import count
from sitegen.readers.common.tree import File, Folder
from sitegen.readers.common.weights import is_weights
from sitegen.readers.mlagents.saves import UNIT, last_step, read_saves, reward_curve

_STATUS, _TIMERS, _CONFIGURATION = "training_status.json", "timers.json", "configuration.yaml"
_REWARD, _ELO = "Environment/Cumulative Reward", "Self-play/ELO"
_HIGHER_IS_BETTER = (_REWARD, "Environment/Group Cumulative Reward", _ELO)
_DEFAULT_ELO = 1200.0
_EVENT_MARKS = (b"\ttrainer_type:\t", b"\ttrainer:\t", _REWARD.encode())
_SAVE_NAME = re.compile(r"(.+)-\d+\.\w+")


@dataclass(slots=True)
class _Behaviour:
    """One of the policies that a run trains side by side."""

    status: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    launches: list[Part] = field(default_factory=list)
    saved: Part = field(default_factory=Part)

    @property
    def parts(self) -> list[Part]:
        return [*self.launches, self.saved]


def _recognises(name: str, head: bytes) -> bool:
    marks = (b'"stats_format_version"', b'"auxillary_file_paths"', b'"creation_time"')
    listed = marks[0] in head or (b'"checkpoints"' in head and any(m in head for m in marks[1:]))
    return listed and opens_with(b"{", head)


def _claim(folder: Folder) -> Iterator[Claim | Refusal]:
    in_logs = folder.name == "run_logs" and {_STATUS, _TIMERS} & folder.names
    configured = b"\ncheckpoint_settings:" in folder.peek(_CONFIGURATION, 262_144)
    if in_logs or configured or _recognises(_STATUS, folder.peek(_STATUS)):
        yield _claim_run(folder.up() if in_logs else folder)
    events = folder.find(EVENTS)
    if any(mark in head for head in (file.peek() for file in events) for mark in _EVENT_MARKS):
        yield _claim_run(folder.up()) if _is_behaviour(folder) else Claim(folder, events)
        yield Refusal([File(folder.up(), f"{folder.name}.csv")], "it repeats the event files")


def _is_behaviour(folder: Folder) -> bool:
    """A live run has no status yet, and event files that were copied out may be a run each."""
    run = folder.up()
    saves = folder.find(f"{folder.name}-*") or f"{folder.name}.onnx" in run.names
    return bool(saves) or "run_logs" in run.children or run.up().name == "results"


def _claim_run(run: Folder) -> Claim:
    files = run.find(_CONFIGURATION, _STATUS, _TIMERS, EVENTS, "*.onnx", "*.nn")
    for child in run.children.values():
        files += child.find(_STATUS, _TIMERS) if child.name == "run_logs" else ()
        files += child.find(EVENTS, "*.onnx", "*.nn", "*.pt")
    return Claim(run, files)


def _read(files: Files) -> Iterator[Part]:
    run = Part(log="settings")
    behaviours: dict[str, _Behaviour] = defaultdict(_Behaviour)
    _read_status(files, run, behaviours)
    _read_launches(files, behaviours)
    for name in filter(is_weights, files.names):
        if saved := _SAVE_NAME.fullmatch(name.rpartition("/")[2]):
            behaviours.setdefault(saved[1], _Behaviour())
    _read_configuration(files, run, behaviours)
    for name, behaviour in behaviours.items():
        _complete(files, name, behaviour)
    _read_timers(files, run, behaviours)
    _add_end(run, list(behaviours.values()))
    yield run
    for name, behaviour in behaviours.items():
        _tell_apart(name, behaviour, list(behaviours.values()))
        yield from behaviour.parts


def _read_status(files: Files, run: Part, behaviours: dict[str, _Behaviour]) -> None:
    loose = _recognises(files.key, files.loose_head())
    for name in files.names if loose else files.named(_STATUS):
        with files.reading(name) as path:
            status = mapping(read_titled_json(path))
            _add_versions(run, mapping(status.pop("metadata", None)))
            for key, entry in status.items():
                if lesson := number(mapping(entry).get("lesson_num")):
                    run.summary[f"Environment/Lesson Number/{key}"] = lesson
                if mapping(entry).keys() & {"checkpoints", "final_checkpoint", "elo"}:
                    behaviours[key].status = entry


def _add_versions(run: Part, metadata: dict[str, Any]) -> None:
    for package in ("mlagents", "torch", "python"):
        if version := str(metadata.get(f"{package}_version") or "").split():
            run.provenance[f"{package} version"] = version[0]


def _read_launches(files: Files, behaviours: dict[str, _Behaviour]) -> None:
    for launch in read_launches(files):
        # Event files that lie in the run's own folder do not name their behaviour.
        name = launch.folder or (next(iter(behaviours)) if len(behaviours) == 1 else "")
        behaviour = behaviours[name]
        behaviour.launches.append(launch.part)
        if launch.part.series or not any(part.series for part in behaviour.launches):
            behaviour.settings = _logged_settings(launch.texts) or behaviour.settings
        for tag, points in launch.part.series.items():
            points.unit = UNIT
            points.goal = "max" if tag in _HIGHER_IS_BETTER else None


def _logged_settings(texts: dict[str, str]) -> dict[str, Any]:
    """They are indented with tabs, and otherwise YAML."""
    text = texts.get("Hyperparameters/text_summary") or texts.get("Hyperparameters", "")
    as_yaml = re.sub(r":\tNone$", ":", text, flags=re.MULTILINE).replace(":\t", ": ")
    with contextlib.suppress(Unreadable):
        return flatten(mapping(parse_yaml(as_yaml.replace("\t", ""))))
    return {}


def _read_configuration(files: Files, run: Part, behaviours: dict[str, _Behaviour]) -> None:
    """It is written at exit, so it may be an earlier launch's; the event files are current."""
    for name in files.named(_CONFIGURATION):
        with files.reading(name) as path:
            document = read_yaml(path)
            listed = mapping(document.pop("behaviors", None))
            for key in list(behaviours or listed):
                behaviour = behaviours[key]
                behaviour.settings = flatten(mapping(listed.get(key))) | behaviour.settings
            run.config = flatten(document)
            if (number(run.config.get("env_settings.seed")) or -1) >= 0:  # -1 asks for any
                run.provenance["seed"] = run.config["env_settings.seed"]


def _complete(files: Files, name: str, behaviour: _Behaviour) -> None:
    saved = behaviour.saved = read_saves(files, name, behaviour.status, behaviour.launches)
    if not any(_REWARD in part.series for part in behaviour.launches):
        saved.series = reward_curve(saved.checkpoints)
    elo = number(behaviour.status.get("elo"))
    if elo is not None and elo != behaviour.settings.get("self_play.initial_elo", _DEFAULT_ELO):
        saved.summary[_ELO] = elo
    saved.config = behaviour.settings


def _read_timers(files: Files, run: Part, behaviours: dict[str, _Behaviour]) -> None:
    """They cover one launch, so they date the run only if nothing else does."""
    dated = any(part.started for one in behaviours.values() for part in one.launches)
    for name in files.named(_TIMERS):
        with files.reading(name) as path:
            timers = read_json_object(path)
            metadata = mapping(timers.get("metadata"))
            _add_versions(run, metadata)
            command = str(metadata.get("command_line_arguments", ""))
            if command:
                run.provenance["command"] = command
            if not dated and "--resume" not in command:
                run.started = number(metadata.get("start_time_seconds"))
                run.duration = number(timers.get("total"))


def _add_end(run: Part, behaviours: list[_Behaviour]) -> None:
    """The run has got as far as the behaviour that is furthest from its plan."""
    ends = []
    for behaviour in behaviours:
        planned = count(behaviour.settings.get("max_steps"))
        plan = Plan(planned, UNIT) if planned else None
        if (reached := last_step(behaviour.launches, behaviour.saved)) is not None:
            ends.append(
                (reached / plan.steps if plan else 1, end_by_plan(reached, plan, UNIT), plan)
            )
        run.plan = plan or run.plan
    if ends:
        _, run.end, run.plan = min(ends, key=lambda entry: entry[0])


def _tell_apart(name: str, behaviour: _Behaviour, everyone: list[_Behaviour]) -> None:
    """A behaviour's name goes in front only where another has the same kind of thing."""
    others = [part for other in everyone if other is not behaviour for part in other.parts]
    rivals = any(part.series or part.checkpoints for part in others)
    for part in behaviour.parts:
        part.log = f"{name} {part.log}".strip()
        if rivals:
            part.series = {f"{name}/{tag}": points for tag, points in part.series.items()}
            part.summary = {f"{name}/{tag}": value for tag, value in part.summary.items()}
            for save in part.checkpoints:
                save.values = {f"{name}/{tag}": value for tag, value in save.values.items()}
        if others:
            part.config = {f"behaviors.{name}.{key}": value for key, value in part.config.items()}


FORMAT = Format(
    name="mlagents",
    priority=780,
    title="Unity ML-Agents",
    reads="each behaviour's curves, checkpoints with their rewards, Elo, curriculum lessons, "
    "`configuration.yaml` and `timers.json`",
    read=_read,
    patterns=(_STATUS, _TIMERS, _CONFIGURATION, EVENTS),
    claim=_claim,
    recognises=_recognises,
)
