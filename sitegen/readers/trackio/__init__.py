"""Trackio's folder: a database for each project, an inbox of JSON lines, and the media."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from sitegen.decode.documents import json_lines
from sitegen.decode.sqlite import JOURNALS, SCHEMA_BYTES
from sitegen.decode.text import is_lfs_pointer, read_console
from sitegen.model import End
from sitegen.readers.api import Claim, Files, Format, Part, Refusal
from sitegen.readers.common.crash import crash_in
from sitegen.readers.common.tree import File, Folder
from sitegen.readers.trackio.rows import launch_part
from sitegen.readers.trackio.store import (
    FRAGMENT,
    all_rows,
    console_key,
    console_logs,
    database_name,
    outline,
)
from sitegen.readers.trackio.trainings import trainings_of

_SCHEMA = re.compile(rb'CREATE TABLE "?metrics"?[^)]*run_name[^)]*\bmetrics\s+TEXT')
_FIRST_ROW_BYTES = 2**20  # it holds all the settings


def _claim(folder: Folder) -> Iterator[Claim | Refusal]:
    """A project goes by its database's name, even before the inbox has been moved into one."""
    is_writer = _project_of(folder) is not None
    root = folder.up(2) if is_writer and folder.up().name == "inbox" else folder
    inbox = root.children.get("inbox") or (root if root.name == "inbox" else None)
    projects: dict[str, list[File]] = defaultdict(list)
    for file in root.find("*.db"):
        head = file.peek(SCHEMA_BYTES)
        if file.name.startswith("registry-") and _SCHEMA.search(head):
            yield Refusal([file], "it is Trackio's registry of artifacts")
        elif _SCHEMA.search(head) or (is_lfs_pointer(head) and root.name == "trackio"):
            projects[file.name] += [file, *(File(root, file.name + end) for end in JOURNALS)]
    for writer in inbox.children.values() if inbox else [folder] * is_writer:
        if project := _project_of(writer):
            projects[project] += writer.find(FRAGMENT)
    for name, files in projects.items():
        media = root.children.get("media")
        own = media.children.get(name.removesuffix(".db")) if media else None
        yield Claim(root, files + (own.find_below("*", depth=9) if own else []), name, several=True)


def _project_of(writer: Folder) -> str | None:
    """One folder of the inbox holds what one process logged."""
    for file in writer.find(FRAGMENT)[:3]:
        head = file.lines(_FIRST_ROW_BYTES)
        for record in json_lines(head.decode(errors="replace"), []) if b'"kind"' in head else ():
            if record.keys() >= {"v", "kind", "project", "run"}:
                return database_name(str(record["project"]))
    return None


def _read(files: Files) -> Iterator[Part]:
    trainings = [
        one
        for one in trainings_of(outline(files))
        if one.key not in files.without and files.only in ("", one.key)
    ]
    rows = all_rows(files, [launch for one in trainings for launch in one.launches])
    consoles = console_logs(files.names)
    for training in trainings:
        for launch in training.launches:
            follows = launch is not training.launches[0]
            part = launch_part(launch, rows.pop(launch.id), files, follows)
            part.key = training.key
            part.title = None if files.only else training.launches[0].name
            if console := consoles.get(console_key(launch)):
                _add_ending(part, files, console)
            yield part


def _add_ending(part: Part, files: Files, console: str) -> None:
    """No table says how a run ended, but the output that Trackio captured may."""
    end = part.end or End()
    with replace(files, opened=set()).reading(console) as path:
        if end.status != "finished" and (crash := crash_in(text := read_console(path))):
            part.end = replace(crash, step=end.step, unit=end.unit)
        elif end.status != "finished" and part.trainer == "LeRobot" and "End of training" in text:
            part.end = replace(end, status="finished", evidence="Its log says `End of training`.")


FORMAT = Format(
    name="trackio",
    priority=560,
    title="Trackio",
    reads="metrics, settings and media from a project's SQLite database and the JSON-lines inbox; "
    "joined to the folder of LeRobot or the Hugging Face Trainer",
    read=_read,
    patterns=("*.db", FRAGMENT),
    claim=_claim,
)
