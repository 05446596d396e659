"""Finds the pictures, videos and samples that lie with each run, by their names alone."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from sitegen.decode.limits import MEGABYTE
from sitegen.decode.placeholders import fill
from sitegen.decode.text import Unreadable, read_text
from sitegen.discovery.source import RECORD, Source
from sitegen.discovery.walk import Skipped
from sitegen.media_names import FILE_NAME, FOLDER
from sitegen.model import MediaKind
from sitegen.privacy.links import is_local, map_links, split_target
from sitegen.readers.common.tree import File, Folder

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".svg")
VIDEOS = (".mp4", ".webm", ".mov", ".m4v")

_ENDINGS = (*PICTURES, *VIDEOS, ".parquet", ".jsonl")
_ENDINGS_IN_ANY_CASE = (*_ENDINGS, *map(str.upper, _ENDINGS))
# Where a run puts what it makes. Any other folder may hold its data set.
_OUTPUT_FOLDER = re.compile(
    r"(?:^|[-_. ])(?:videos?|media|gifs?|samples?|plots?|fig(?:ure)?s?|vis|viz|visuali[sz]ations?"
    r"|renders?|recordings?|rollouts?|generat(?:ed|ions?)|pred(?:iction)?s?|reconstructions?"
    r"|eval(?:uation)?s?|artifacts|checkpoints?)(?:$|[-_. \d])",
    re.IGNORECASE,
)
_DATA_FOLDER = re.compile(r"^(?!vis|rollout|val|generation).*data(?:sets?)?$", re.IGNORECASE)
_RECORDED = re.compile(r"[-_](?:episode|step)[-_]\d+\.\w+$")  # by Gymnasium, SB3 or LeRobot
_SAMPLES = re.compile(
    r"(?:^|/)completions(?:_\d+\.parquet|\.jsonl)$"
    r"|(?:rollout|(?<![a-z])val|generation)[^/]*/(?:[^/]+/)?\d+\.jsonl$"
    r"|(?:^|/)samples_[^/]+_\d{4}-\d\d-\d\dT[^/]*\.jsonl$"
)
_MLFLOW_STORES = ("mlruns", "mlartifacts")
_DEEPEST = 6
_TEXTS = (".txt", ".csv", ".tsv", ".json", ".yaml", ".yml", ".toml", ".py", ".sh", ".tex", ".log")
_MLFLOW_THUMBNAIL = "compressed.webp"


def kind_of_file(name: str) -> MediaKind:
    """Tells what a file in `Source.media` holds."""
    name = name.lower()
    return "picture" if name.endswith(PICTURES) else "video" if name.endswith(VIDEOS) else "samples"


def attach_media(
    sources: Sequence[Source], folders: Sequence[Folder], wanted: bool
) -> Iterator[Skipped]:
    """Gives each source its media, and yields the files that are passed over since not `wanted`.

    `sources` includes those that are left out, whose media must go to no other run.
    """
    by_path = {os.path.abspath(folder.path): folder for folder in folders}
    homes = {id(source): _homes(source, by_path) for source in sources}
    runs_in = Counter(home for own in homes.values() for home in own)
    for source, folder in _named_for_runs(sources, folders):
        if folder not in runs_in:
            homes[id(source)].append(folder)
            runs_in[folder] = 1
    # All are listed before any is taken, so that no run's notes take a picture from another.
    evaluated = [list(_of_evaluations(source, by_path)) for source in sources]
    spoken_for = {file for files in evaluated for file in files}
    listed = [
        [f for f in _files_of(source, homes[id(source)], runs_in, by_path) if f not in spoken_for]
        + own
        for source, own in zip(sources, evaluated, strict=True)
    ]
    for source in sources:
        _attach_linked(source, by_path)
    for source, files in zip(sources, listed, strict=True):
        if RECORD in source.files:
            source.watched += [_take(file, source) for file in files]
            continue
        for file in files:
            if not wanted and file.name in file.folder.free:
                yield Skipped(file.path, "it is published only with --media")
            name = _take(file, source)
            if name not in source.linked.values() and not name.endswith(_MLFLOW_THUMBNAIL):
                source.media.append(name)
        if wanted:
            source.watched += source.media
            source.watched += [_take(file, source) for file in _of_wandb(source, by_path)]


def _files_of(
    source: Source, homes: list[Folder], runs_in: Counter[Folder], by_path: dict[str, Folder]
) -> list[File]:
    if RECORD in source.files:
        return [file for home in homes for file in _stored(home)]
    alone = [home for home in homes if runs_in[home] == 1 or _is_own(home, source)]
    files = [file for home in alone for file in _below(home, runs_in, "")]
    return list(dict.fromkeys([*files, *_artifacts(source, by_path)]))


def _homes(source: Source, by_path: dict[str, Folder]) -> list[Folder]:
    """The run's folder, and those of its logs that lie elsewhere, but not around it."""
    elsewhere = (one.folder for one in source.members if one.folder.strip("./") and not one.only)
    return _folders(source, ["", *elsewhere], by_path)


def _folders(source: Source, names: list[str], by_path: dict[str, Folder]) -> list[Folder]:
    paths = dict.fromkeys(os.path.normpath(os.path.join(source.folder, name)) for name in names)
    return [by_path[path] for path in paths if path in by_path]


def _is_own(folder: Folder, source: Source) -> bool:
    return not source.run_key and os.path.abspath(folder.path) == source.folder


def _named_for_runs(
    sources: Sequence[Source], folders: Sequence[Folder]
) -> Iterator[tuple[Source, Folder]]:
    """CleanRL writes `videos/NAME` beside `runs/NAME`."""
    by_name = defaultdict(list)
    for source in sources:
        by_name[os.path.basename(source.folder)].append(source)
    for folder in folders:
        if folder.name in by_name and not folder.name.isdigit() and _is_output(folder.up().name):
            above = os.path.join(os.path.abspath(folder.up(2).path), "")
            near = [one for one in by_name[folder.name] if one.folder.startswith(above)]
            if len(near) == 1 and folder.up().parent:
                yield near[0], folder


def _is_output(name: str) -> bool:
    return bool(_OUTPUT_FOLDER.search(name))


def _below(folder: Folder, runs_in: Counter[Folder], path: str) -> Iterator[File]:
    """The media in a run's folder and in those below it, up to another run's."""
    is_output = not path or _is_output(path.partition("/")[0])
    for name in sorted([one for one in folder.names if one.endswith(_ENDINGS_IN_ANY_CASE)]):
        kind = kind_of_file(name)
        if kind == "samples":
            if _SAMPLES.search(f"{folder.up().name}/{folder.name}/{name}"):
                yield File(folder, name)
        elif name in folder.free and (is_output or (kind == "video" and _RECORDED.search(name))):
            yield File(folder, name)
    for name, child in folder.children.items():
        closed = _DATA_FOLDER.search(name) or name in ("wandb", *_MLFLOW_STORES)
        if child not in runs_in and not closed and path.count("/") < _DEEPEST:
            yield from _below(child, runs_in, f"{path}{name}/")


def _artifacts(source: Source, by_path: dict[str, Folder]) -> Iterator[File]:
    """A database's runs keep their artifacts in folders that bear their ids."""
    for member in (one for one in source.members if "mlflow" in one.files and one.key):
        stores = _folders(source, [member.folder + name for name in _MLFLOW_STORES], by_path)
        for run in (folder for store in stores for folder in store.walk(depth=2)):
            is_own = "meta.yaml" not in run.names and member.only in ("", run.name)
            if is_own and "artifacts" in run.children:
                yield from _below(run.children["artifacts"], Counter(), "artifacts/")


def lies_with(name: str, results: str) -> bool:
    """Tells whether an evaluation wrote this file, given the path of its results."""
    above, _, results_name = results.rpartition("/")
    if results_name == "eval_info.json":
        return name.startswith(f"{above}/videos/".lstrip("/"))
    time = results_name.removesuffix(".json").rpartition("_")[2]
    return name.startswith(f"{above}/samples_".lstrip("/")) and name.endswith(f"_{time}.jsonl")


def _of_evaluations(source: Source, by_path: dict[str, Folder]) -> Iterator[File]:
    """An evaluation may lie anywhere, and its samples and videos lie with it."""
    for placed in source.evaluations:
        for folder in _folders(source, [f"{placed.file}/.."], by_path):
            videos = folder.children.get("videos")
            beside = [File(folder, name) for name in sorted(folder.names) if _SAMPLES.search(name)]
            for file in [*beside, *(_below(videos, Counter(), "") if videos else ())]:
                if lies_with(_relative(file, source), placed.file):
                    yield file


def _of_wandb(source: Source, by_path: dict[str, Folder]) -> Iterator[File]:
    """Its history names these files, which may arrive later than it does."""
    logs = (name for name in source.files.get("wandb", ()) if name.endswith(".wandb"))
    for media in _folders(source, [f"{name}/../files/media" for name in logs], by_path):
        yield from (File(one, name) for one in media.walk() for name in sorted(one.names))


def _stored(record: Folder) -> list[File]:
    media = record.children.get(FOLDER)
    names = sorted(filter(FILE_NAME.fullmatch, media.names)) if media else []
    return [File(media, name) for name in names if media]


def _attach_linked(source: Source, by_path: dict[str, Folder]) -> None:
    """Only a file that the walk has listed can be linked, so no link leads out of RUNS."""
    if not source.notes:
        return
    notes = Path(source.folder, source.notes)

    def attach(link: str) -> str:
        target = os.path.normpath(notes.parent / unquote(split_target(link)[0]))
        folder, name = by_path.get(os.path.dirname(target)), os.path.basename(target)
        can_be_shown = name.lower().endswith((*PICTURES, *VIDEOS, *_TEXTS))
        if folder and name in folder.names and can_be_shown and is_local(link):
            source.linked[link] = _take(File(folder, name), source)
        return link

    with suppress(Unreadable, OSError):  # reading the run will say what is wrong
        fill(notes)
        map_links(read_text(notes, 4 * MEGABYTE), attach)
    source.watched += source.linked.values()


def _take(file: File, source: Source) -> str:
    """Marks the file as claimed, and returns its path from the source's folder."""
    file.folder.free.discard(file.name)
    return _relative(file, source)


def _relative(file: File, source: Source) -> str:
    return _between(os.path.abspath(file.folder.path), source.folder) + file.name


@lru_cache(maxsize=64)
def _between(folder: str, start: str) -> str:
    path = Path(os.path.relpath(folder, start)).as_posix()
    return "" if path == "." else f"{path}/"
