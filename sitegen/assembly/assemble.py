"""Making one run of the parts that its readers returned."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sitegen.assembly.attempts import Attempt, split_attempts
from sitegen.assembly.clocks import align_clocks, shift_times
from sitegen.assembly.main_attempt import main_attempt
from sitegen.assembly.media import join_media
from sitegen.assembly.merge import merge_logs
from sitegen.assembly.points import NO_STEP, concatenate, tidy
from sitegen.assembly.saves import list_checkpoints
from sitegen.decode.times import iso_time
from sitegen.discovery.names import split_word
from sitegen.model import End, Run, Series
from sitegen.readers.api import Part, end_by_plan
from sitegen.readers.registry import FORMATS

_RANK = {kind.name: rank for rank, kind in enumerate(FORMATS)}
_TITLES = {kind.name: kind.title for kind in FORMATS}
_YEAR_2000 = 946_684_800  # a start before it is a clock that was never set


def assemble(parts: Sequence[Part], claimed_formats: Sequence[str]) -> Run:
    """The run has no id yet."""
    parts = sorted(parts, key=_rank)
    logs: dict[tuple[str, str], list[Part]] = defaultdict(list)
    _respell_capitals(parts)
    for part in parts:
        part.series = tidy(part.series)
        logs[part.format, part.log].append(part)
    for log in (log for log in logs.values() if len(log) > 1):
        _keep_stepless_apart(log)
    clock, origin = align_clocks(list(logs.values()))
    with_points = ([part for part in log if part.series] for log in logs.values())
    attempts, ordered = merge_logs([split_attempts(log) for log in with_points if log])
    formats = {*claimed_formats, *(part.format for part in parts)} & _RANK.keys()
    run = Run("", formats=sorted(formats, key=_RANK.__getitem__), attempts_ordered=ordered)
    run.series = _number_attempts(attempts)
    shift_times(run.series.values(), -origin)
    if clock != "elapsed" and origin > _YEAR_2000:
        run.started = iso_time(origin, zone_known=clock == "utc")
    main = attempts[main_attempt(run)] if attempts else None
    counted = set(main.parts).difference(main.set_aside) if main else set()
    current = [part for part in parts if not part.series or part in counted]
    if main and len(attempts) > 1:
        _correct_ends(current, main, attempts)
    _add_facts(run, parts, current)
    run.provenance |= _other_results(attempts, main)
    others = {part for attempt in attempts if attempt is not main for part in attempt.parts}
    run.duration = _duration(main, [part for part in current if part not in others])
    run.checkpoints = list_checkpoints(parts, attempts, run)
    return run


def _rank(part: Part) -> int:
    return _RANK.get(part.format, len(_RANK))


def _respell_capitals(parts: Sequence[Part]) -> None:
    """A table whose header was put in capitals is still a copy of the run's other logs."""
    in_capitals = [part for part in parts if part.series and all(map(str.isupper, part.series))]
    if in_capitals:
        usual = {name.upper(): name for part in parts for name in part.series if not name.isupper()}
        for part in in_capitals:
            part.series = {usual.get(name, name): points for name, points in part.series.items()}


def _keep_stepless_apart(log: Sequence[Part]) -> None:
    """A series has steps for all its points or for none, even where launches differ in that."""
    stepped = {name for part in log for name, one in part.series.items() if one.step is not None}
    for part in log:
        part.series = {
            name + NO_STEP if points.step is None and name in stepped else name: points
            for name, points in part.series.items()
        }


def _number_attempts(attempts: list[Attempt]) -> dict[str, Series]:
    pieces: dict[str, list[Series]] = defaultdict(list)
    for number, attempt in enumerate(attempts):
        for name, series in attempt.series.items():
            if number:
                series = replace(series, attempt=np.full(len(series.value), number, np.int32))
            unlike = pieces[name] and (pieces[name][0].step is None) != (series.step is None)
            suffix = NO_STEP if series.step is None else " (by step)"
            pieces[name + suffix if unlike else name].append(series)
    return {name: concatenate(own) for name, own in pieces.items()}


def _correct_ends(parts: Sequence[Part], main: Attempt, attempts: list[Attempt]) -> None:
    """A reader that judges the end by the furthest step in any log may have another attempt's."""
    further = {attempt.reach for attempt in attempts if attempt.reach > main.reach}
    for part in parts:
        if not part.series and part.end and part.end.step in further:
            part.end = end_by_plan(int(main.reach), part.plan, part.end.unit)


def _add_facts(run: Run, parts: Sequence[Part], current: Sequence[Part]) -> None:
    """Results and settings of another attempt would pass for this one's, so they are left out."""
    for part in parts:
        run.problems += part.problems
        run.private_words |= part.private_words
    weakest_first = sorted(current, key=_rank, reverse=True)
    for part in weakest_first:
        run.config |= part.config
        run.provenance |= part.provenance
        run.summary |= part.summary
        run.optimizer = part.optimizer or run.optimizer
        run.plan = part.plan or run.plan
        run.labels.title = part.title or run.labels.title
        run.labels.tags += [tag for tag in part.tags if tag not in run.labels.tags]
    own = [part for part in weakest_first if [part.format] == run.formats[:1]]
    trainers = [part.trainer for part in own if part.trainer]
    run.trainer = trainers[-1] if trainers else _TITLES[run.formats[0]]
    run.summary = {name: value for name, value in run.summary.items() if name not in run.series}
    if (seed := run.config.get("seed")) is not None:
        run.provenance.setdefault("seed", seed)
    run.logged_media = join_media(weakest_first)
    run.end = _end(current)


def _other_results(attempts: list[Attempt], main: Attempt | None) -> dict[str, float]:
    """The test results of the other attempts, named so that they cannot pass for the run's."""
    return {
        f"{name} (attempt {number})": value
        for number, attempt in enumerate(attempts, 1)
        for part in attempt.parts
        if main and part not in main.parts
        for name, value in part.summary.items()
        if split_word([name.lower()]) == "test"
    }


def _end(parts: Sequence[Part]) -> End:
    """The trainer knows best whether it finished, but only a tracker may have seen it fail."""
    last_in_log = {(part.format, part.log): part.end for part in parts if part.end}
    by_format = defaultdict(list)
    for (name, _), end in last_in_log.items():
        by_format[name].append(end)
    best_first = [max(ends, key=_recency) for ends in by_format.values()]
    if not best_first:
        return End()
    own = best_first[0]
    proven = [end for end in best_first if end.status != "unknown"] or [own]
    failed = [end for end in proven if end.status == "failed"]
    chosen = failed[0] if failed and proven[0].status != "finished" else proven[0]
    return chosen if own.step is None else replace(chosen, step=own.step, unit=own.unit)


def _recency(end: End) -> tuple[float, int]:
    """Of one trainer's logs, the one that got furthest was written last."""
    certainty = ("unknown", "incomplete", "failed", "finished").index(end.status)
    return (np.inf if certainty > 1 else -1) if end.step is None else end.step, certainty


def _duration(main: Attempt | None, current: Sequence[Part]) -> float | None:
    """The time spent running, without the pauses between launches."""
    measured, reached = 0.0, -np.inf
    for start, stop in sorted(main.spans) if main else ():
        measured += max(0.0, stop - max(start, reached))
        reached = max(reached, stop)
    stated = [part.duration for part in current if part.duration and np.isfinite(part.duration)]
    return max([measured, *stated]) or None
