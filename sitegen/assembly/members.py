"""Reads the logs of one source into parts, each log in its own place."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from posixpath import normpath

from sitegen.discovery.names import in_order, split_word
from sitegen.discovery.source import Member, Source
from sitegen.model import Problem, SourceFile
from sitegen.readers.api import Files, Part
from sitegen.readers.common.event_logs import split_of_folder
from sitegen.readers.common.logged import disagree
from sitegen.readers.registry import FORMATS


@dataclass(slots=True)
class Reading:
    """What a source's files gave. File names are relative to the source's folder."""

    parts: list[Part] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    sources: list[SourceFile] = field(default_factory=list)


def read_members(source: Source) -> Reading:
    """The parts of all the source's logs, named so that assembly can put them together."""
    reading = Reading()
    own = [(member, _read(source, member, reading)) for member in source.members]
    if len(own) > 1:
        _tell_splits_apart(own)
        _line_up(own)
        _tell_rivals_apart(own)
        _share_unit(own)
    in_lines = sorted((one for one in own if one[0].line), key=lambda one: _turn(one[0]))
    for _, parts in [*in_lines, *(one for one in own if not one[0].line)]:
        reading.parts += parts
    for part in (part for part in reading.parts if part.key in source.remarks):
        part.problems.append(Problem("", source.remarks[part.key], "note"))
    return reading


_Read = list[tuple[Member, list[Part]]]


def _read(source: Source, member: Member, reading: Reading) -> list[Part]:
    folder = Path(normpath(Path(source.folder, member.folder).as_posix()))
    patterns = {k.removeprefix(member.folder): v for k, v in source.line_patterns.items()}
    parts: list[Part] = []
    problems: list[Problem] = []
    place = member.folder if member.prefix is None else ""  # an absolute path is private
    for kind in FORMATS:
        if names := member.files.get(kind.name):
            files = Files(folder, names, member.key, problems, patterns)
            files.only, files.without = member.only, frozenset(member.without)
            with files.catching(names[0]):
                for part in kind.read(files):
                    part.format = part.format or kind.name
                    parts.append(part)
            opened = (normpath(place + name) for name in sorted(files.opened))
            reading.sources += [SourceFile(name, kind.name) for name in opened]
    reading.problems += [replace(one, file=normpath(place + one.file)) for one in problems]
    if member.only:
        return [replace(part, key="") for part in parts if part.key == member.only]
    return [part for part in parts if part.key not in member.without]


def _turn(member: Member) -> tuple[int, list[str]]:
    return member.turn, in_order("/".join(member.path))


def _label(member: Member) -> str:
    return member.line or (member.path[-1] if member.path else "")


def _tell_splits_apart(own: _Read) -> None:
    """`train/log.csv` and `val/log.csv` may each have a `loss`.

    A log whose metrics name their splits, as `train.log` often has, is left as it is.
    """
    logs = [(member.split, part) for member, parts in own for part in parts]
    logs = [(word, part) for word, part in logs if not split_word(part.series)]
    splits_with = defaultdict(set)
    for word, part in logs:
        for name in part.series:
            splits_with[name].add(split_of_folder(word) or "train")
    for word, part in (log for log in logs if log[0]):
        if (split := split_of_folder(word)) != "train":
            for points in part.series.values():
                points.split = points.split or split
        part.series = {
            f"{word}/{name}" if len(splits_with[name]) > 1 else name: points
            for name, points in part.series.items()
        }


def _line_up(own: _Read) -> None:
    """The launches of one line become one log. All other logs run side by side."""
    for at, (member, parts) in enumerate(own):
        for part in parts:
            part.joined = at > 0
            by_file = member.key and part.log == member.key
            if member.line:
                part.log = member.line if by_file else f"{member.line}/{part.log}"
            elif at and not by_file:
                part.log = f"{_label(member)}/{part.log}".rstrip("/")


def _tell_rivals_apart(own: _Read) -> None:
    """Two tables with other values of one metric are not attempts, so each keeps its own."""
    tables = [
        (member, part)
        for member, parts in own
        for part in parts
        if member.key and not member.line and part.format == "table" and not part.key
    ]
    rivals = {
        part: member.key.rpartition(".")[0]
        for pair in combinations(tables, 2)
        if disagree(pair[0][1], pair[1][1])
        for member, part in pair
    }
    for part, stem in rivals.items():
        part.series = {f"{stem}/{name}": points for name, points in part.series.items()}


def _share_unit(own: _Read) -> None:
    """A side log's plain steps are those of the trainer, if it counts in only one way."""
    every = [points for _, parts in own for part in parts for points in part.series.values()]
    units = {points.unit for points in every if points.step is not None} - {"step", "epoch"}
    if len(units) == 1:
        unit = units.pop()
        for member, parts in own:
            for part in parts if member.split and member.key else ():
                for points in part.series.values():
                    points.unit = unit if points.unit == "step" else points.unit
