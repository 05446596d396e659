"""The studies in Optuna's two kinds of storage: a SQLite database, or a journal to replay."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from math import inf, nan
from typing import Any

from sitegen.decode.documents import mapping, parse_json
from sitegen.decode.sqlite import columns_of

_SPECIAL = {"INF_POS": inf, "INF_NEG": -inf, "NAN": nan}
_STATES = ("RUNNING", "COMPLETE", "PRUNED", "FAIL", "WAITING")
_DIRECTIONS = ("NOT_SET", "MINIMIZE", "MAXIMIZE")
_OPERATIONS = (
    *("new study", "delete study", "study note", "study fact", "new trial", "parameter", "state"),
    *("report", "trial note", "trial fact", "discard"),
)


@dataclass(slots=True)
class Trial:
    """One try of the objective. `user` and `system` hold its attributes."""

    number: int
    state: str
    started: str | None = None
    ended: str | None = None
    params: dict[str, Any] = field(default_factory=dict)
    values: dict[int, float] = field(default_factory=dict)  # by objective
    reports: dict[int, float] = field(default_factory=dict)  # by step
    user: dict[str, Any] = field(default_factory=dict)
    system: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class Study:
    """The trials of one search, with the direction of each of its objectives."""

    name: str
    directions: list[str] = field(default_factory=list)
    system: dict[str, Any] = field(default_factory=dict)
    trials: list[Trial] = field(default_factory=list)


def stored_studies(database: Any) -> list[Study]:
    """The studies of a SQLite storage. Each table is read once."""

    def rows(table: str, *columns: str) -> Iterator[Any]:
        present = columns_of(database, table)  # Optuna 3 added the types of values
        names = (one if one in present or "_type" not in one else "NULL" for one in columns)
        yield from (database.execute(f"SELECT {', '.join(names)} FROM {table} ORDER BY 1, 2"))

    studies = {key: Study(str(name)) for key, name in rows("studies", "study_id", "study_name")}
    for key, _, direction in rows("study_directions", "study_id", "objective", "direction"):
        if key in studies:
            studies[key].directions.append(direction)
    for key, name, json in rows("study_system_attributes", "study_id", "key", "value_json"):
        if key in studies:
            studies[key].system[name] = parse_json(json)
    trials = {}
    facts = ("number", "state", "datetime_start", "datetime_complete")
    for key, study, *own in rows("trials", "trial_id", "study_id", *facts):
        if study in studies:
            trials[key] = Trial(*own)
            studies[study].trials.append(trials[key])

    def of_trials(table: str, *columns: str) -> Iterator[Any]:
        found = rows(f"trial_{table}", "trial_id", *columns)
        return ((trials[key], *own) for key, *own in found if key in trials)

    for trial, name, *stored in of_trials(
        "params", "param_name", "param_value", "distribution_json"
    ):
        trial.params[name] = _parameter(*stored)
    for trial, objective, *stored in of_trials("values", "objective", "value", "value_type"):
        trial.values[objective] = _number(*stored)
    reported = ("step", "intermediate_value", "intermediate_value_type")
    for trial, step, *stored in of_trials("intermediate_values", *reported):
        trial.reports[step] = _number(*stored)
    for kind in ("user", "system"):
        for trial, name, json in of_trials(f"{kind}_attributes", "key", "value_json"):
            getattr(trial, kind)[name] = parse_json(json)
    return list(studies.values())


def replayed_studies(entries: Iterable[dict[str, Any]]) -> list[Study]:
    """The studies that a journal's entries leave. Ids count the entries that made them."""
    made: list[Study] = []
    by_name: dict[str, Study] = {}
    trials: list[Trial] = []
    for entry in entries:
        operation = _OPERATIONS[entry["op_code"]]
        if operation == "new study" and entry["study_name"] not in by_name:
            made.append(Study(entry["study_name"], [_DIRECTIONS[n] for n in entry["directions"]]))
            by_name[made[-1].name] = made[-1]
        elif "trial_id" in entry:
            _update(trials[entry["trial_id"]], operation, entry)
        elif "study_id" in entry:
            study = made[entry["study_id"]]
            if study not in by_name.values():  # it has been deleted
                continue
            if operation == "delete study":
                del by_name[study.name]
            elif operation == "new trial":
                trials.append(_new_trial(len(study.trials), entry))
                study.trials.append(trials[-1])
            study.system |= entry.get("system_attr", {})
    return list(by_name.values())


def _new_trial(number: int, entry: dict[str, Any]) -> Trial:
    """A trial that was added by hand or copied comes with all its facts."""
    times = entry.get("datetime_start"), entry.get("datetime_complete")
    trial = Trial(number, _STATES[entry.get("state", 0)], *times)
    for name, value in entry.get("params", {}).items():
        trial.params[name] = _parameter(value, entry["distributions"][name])
    values = entry.get("values") or [entry.get("value")]
    trial.values = {at: value for at, value in enumerate(values) if value is not None}
    trial.reports = {int(at): value for at, value in entry.get("intermediate_values", {}).items()}
    trial.user, trial.system = entry.get("user_attrs", {}), entry.get("system_attrs", {})
    return trial


def _update(trial: Trial, operation: str, entry: dict[str, Any]) -> None:
    if trial.state not in ("RUNNING", "WAITING"):
        return
    if operation == "parameter":
        value = _parameter(entry["param_value_internal"], entry["distribution"])
        trial.params[entry["param_name"]] = value
    elif operation == "state":
        trial.state = _STATES[entry["state"]]
        trial.started = trial.started or entry.get("datetime_start")
        trial.ended = entry.get("datetime_complete")
        trial.values = dict(enumerate(entry["values"] or ()))
    elif operation == "report":
        trial.reports[entry["step"]] = entry["intermediate_value"]
    trial.user |= entry.get("user_attr", {})
    trial.system |= entry.get("system_attr", {})


def _number(value: float | None, kind: str | None) -> float:
    return _SPECIAL.get(kind or "", nan if value is None else value)


@lru_cache(maxsize=1024)
def _distribution(json: str) -> dict[str, Any]:
    return mapping(parse_json(json))


def _parameter(value: float, distribution: str) -> Any:
    """Optuna stores every parameter as a float: of a choice, its place among the choices."""
    known = _distribution(distribution)
    if choices := mapping(known.get("attributes")).get("choices"):
        return choices[int(value)]
    return int(value) if str(known.get("name")).startswith("Int") else value
