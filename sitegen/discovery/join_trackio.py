"""Joins each Trackio run to its trainer's folder, which may be below another RUNS argument."""

import os
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any

from sitegen.decode.documents import flatten, mapping, read_json_object
from sitegen.decode.placeholders import fill
from sitegen.decode.text import Unreadable
from sitegen.discovery.ids import matches_any, split_path
from sitegen.discovery.names import in_order
from sitegen.discovery.source import Member, Source
from sitegen.readers.api import Files
from sitegen.readers.common.logged import finite
from sitegen.readers.trackio.store import database_name, outline, readable
from sitegen.readers.trackio.trainings import (
    GLOBAL_STEP,
    Training,
    trainer_of,
    trainings_of,
)
from sitegen.settings import Settings

_TRACKIO_FOLDER = "Trackio's folder ($TRACKIO_DIR, or .cache/huggingface/trackio at home)"
_ENOUGH_LOSSES = 3  # so many equal losses prove a folder that has been renamed
_Loss = tuple[float | None, float | None]  # its step and its value


@dataclass(eq=False)
class _Tracked:
    """One training in a project."""

    source: Source
    project: Member
    training: Training
    losses: list[_Loss] = field(default_factory=list)  # of the Trainer, near its launches' ends


_Pair = tuple[tuple[int, ...], Source, _Tracked]  # with how sure it is


def join_trackio(selected: list[Source], excluded: list[Source], settings: Settings) -> list[str]:
    """Makes each run a member of its trainer's source. Returns advice on folders to add.

    A run whose folder is excluded joins it too, and so stays out of the site.
    """
    sources = selected + [one for one in excluded if matches_any(settings.exclude, *one.names)]
    tracked = [
        one
        for source in selected + excluded
        for member in source.members
        if "trackio" in member.files and not matches_any(settings.exclude, *source.names)
        for one in _trainings(source, member)
    ]
    named = {id(one): (one, said) for one in sources if (said := _lerobot_settings(one))}
    pairs = [*_by_name(list(named.values()), tracked), *_by_losses(sources, tracked)]
    hosts: set[int] = set()
    joined: set[_Tracked] = set()
    for _, host, one in sorted(pairs, key=lambda pair: pair[0], reverse=True):
        if id(host) not in hosts and one not in joined:
            hosts.add(id(host))
            joined.add(one)
            _join(host, one)
    shown = set(map(id, selected))
    lacking = [source for key, (source, _) in named.items() if key in shown and key not in hosts]
    alone = [one for one in tracked if one not in joined and id(one.source) in shown]
    return [*_ask_for_trackio(lacking), *_ask_for_folders(alone, selected + excluded)]


def _trainings(source: Source, project: Member) -> Iterator[_Tracked]:
    """Those that a trainer logged. Reading the project will say what is wrong with its files."""
    files = Files(Path(source.folder, project.folder), project.files["trackio"], project.key)
    with files.catching(project.key):
        for training in (one for one in trainings_of(outline(files)) if one.output):
            rows = (row for launch in training.launches for row in readable(launch.rows))
            yield _Tracked(source, project, training, _losses(rows, GLOBAL_STEP, "train/loss"))


def _losses(rows: Any, step: str, loss: str) -> list[_Loss]:
    pairs = ((finite(row.get(step)), finite(row.get(loss))) for row in map(mapping, rows))
    return [pair for pair in pairs if None not in pair]


def _latest(source: Source, kind: str, name: str) -> dict[str, Any]:
    """The JSON file of this name in the source's last checkpoint, or else at its top."""
    names = [one for one in source.files.get(kind, ()) if one.rpartition("/")[2] == name]
    for one in sorted(names, key=lambda one: ("/" not in one, in_order(one)), reverse=True):
        with suppress(Unreadable, OSError):
            fill(path := Path(source.folder, one))
            return read_json_object(path)
    return {}


def _lerobot_settings(source: Source) -> dict[str, Any]:
    """Its settings, if they name a Trackio run."""
    with suppress(Unreadable):
        config = flatten(_latest(source, "lerobot", "train_config.json"))
        if config.get("trackio.run_name") and config.get("trackio.enable") is not False:
            return config
    return {}


def _by_name(
    named: list[tuple[Source, dict[str, Any]]], tracked: list[_Tracked]
) -> Iterator[_Pair]:
    """A LeRobot checkpoint names its run. Of namesakes, it is the last that wrote to its folder."""
    by_name = defaultdict(list)
    for turn, one in enumerate(tracked):
        by_name[one.training.launches[0].name].append((turn, one))
    for source, config in named:
        project = database_name(str(config.get("trackio.project")))
        for turn, one in by_name[str(config["trackio.run_name"])]:
            same_folder = config.get("output_dir") == one.training.output
            if same_folder or one.project.key == project:
                yield (same_folder, one.project.key == project, turn), source, one


def _by_losses(sources: Sequence[Source], tracked: list[_Tracked]) -> Iterator[_Pair]:
    """The Trainer's folder names no run, and is often used again, so its losses decide."""
    by_sign: dict[Hashable, list[int]] = defaultdict(list)
    for turn, one in enumerate(tracked):
        if trainer_of(one.training.config) == "huggingface":
            for sign in (*one.losses, *_parts(one.training.output)[-1:]):
                by_sign[sign].append(turn)
    for source in (one for one in sources if by_sign and "huggingface" in one.files):
        history = _latest(source, "huggingface", "trainer_state.json").get("log_history")
        own = dict(_losses(history if isinstance(history, list) else [], "step", "loss"))
        signs = (*own.items(), os.path.basename(source.folder))
        for turn in {turn for sign in signs for turn in by_sign.get(sign, ())}:
            one = tracked[turn]
            equal = [own[step] == loss for step, loss in one.losses if step in own]
            ends = [_parts(path)[::-1] for path in (source.folder, one.training.output)]
            alike = sum(takewhile(bool, map(str.__eq__, *ends)))
            proven = equal and equal[-1] and (alike or sum(equal) >= _ENOUGH_LOSSES)
            if proven or (alike and not own):
                yield (bool(proven), alike, turn), source, one


def _parts(path: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", path) if part not in ("", ".", "..")]


def _join(host: Source, one: _Tracked) -> None:
    """The host watches only the database and the run's own files."""
    project, launches = one.project, one.training.launches
    homes = tuple(f"media/{project.key.removesuffix('.db')}/{each.name}/" for each in launches)
    names = [name for name in project.files["trackio"] if name.startswith((project.key, *homes))]
    names += [name for launch in launches for name in launch.fragments]
    folder = Path(one.source.folder, project.folder).as_posix().rstrip("/") + "/"
    member = Member(project.path + split_path(one.training.key), folder, project.key)
    member.files, member.only = {"trackio": sorted(set(names))}, one.training.key
    member.prefix = one.source.prefix
    host.members.append(member)
    project.without = [*project.without, one.training.key]


def _ask_for_trackio(lacking: list[Source]) -> Iterator[str]:
    advice = f"Its curves were logged to Trackio. To show them, add {_TRACKIO_FOLDER} to RUNS."
    for source in lacking:
        source.remarks[""] = advice
    if lacking:
        yield f"{_some([source.id for source in lacking])}: {advice}"


def _ask_for_folders(alone: list[_Tracked], sources: list[Source]) -> Iterator[str]:
    """A folder that is among RUNS, and did not join, has been used again by a later training."""
    present = {"", *(os.path.basename(one.folder) for one in sources if not one.run_key)}
    advice = "Its checkpoints are in the trainer's folder. To show them, add {} to RUNS."
    wanted: dict[str, list[str]] = defaultdict(list)
    for one in alone:
        folder, saves = one.training.output, one.training.config.get("save_strategy") != "no"
        if saves and "".join(_parts(folder)[-1:]) not in present:
            one.source.remarks[one.training.key] = advice.format(folder)
            wanted[folder].append(one.training.launches[0].name)
    if wanted:
        names = [name for some in wanted.values() for name in some]
        yield f"{_some(names)}: {advice.format(_some(list(wanted)))}"


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + f" and {len(names) - 3:,} more" * (len(names) > 3)
