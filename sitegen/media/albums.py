"""Opens as much of a run's media as its budget holds, and files it in albums."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from sitegen.decode.limits import MEGABYTE
from sitegen.decode.placeholders import fill
from sitegen.decode.text import damage_at, read_bytes, read_text
from sitegen.discovery.media import kind_of_file
from sitegen.media.budget import spend
from sitegen.media.histograms import prepare_histogram
from sitegen.media.pictures import Prepared, prepare_picture, prepare_video
from sitegen.media.sample_files import by_step, read_rows
from sitegen.media.samples import prepare_samples
from sitegen.media_names import content_name
from sitegen.model import Album, Attachment, LoggedMedia, MediaItem, Problem, Run
from sitegen.readers.api import Files

LARGEST_FILE = 50 * MEGABYTE  # git hosts warn of a larger one
_LARGEST_TABLE = 1024 * MEGABYTE
_LARGEST_TEXT = 4 * MEGABYTE
_SMALLEST_COST = 4096  # what a file takes on a disk; it bounds how many a run has
_COPIES = {"samples": 2}  # the page loads them from a script, which lies beside the record's file
_STEPS_OF_SAMPLES = 8  # one step's table takes at most this part of the budget
_FAILURES_NAMED = 5


class Filing:
    """Adds albums and attachments to a run. A file that cannot be opened becomes a problem."""

    def __init__(self, run: Run, folder: Path, megabytes: int) -> None:
        self.run = run
        self._folder = folder
        self._megabytes = megabytes
        self._budget = self._room = megabytes * 10**6
        self._full: set[str] = set()  # albums whose files unpack to more than is left
        self._damaged: dict[Path, list[int]] = defaultdict(list)  # the offsets of bad lines
        self._failures: list[Problem] = []
        self._items: dict[int, MediaItem | None] = {}  # by the id of what was opened

    def add_attachments(self, linked: dict[str, str]) -> None:
        """Adds the files that the notes link to. The user chose them, so no budget applies."""
        for link, name in linked.items():
            with self._catching(path := self._folder / name):
                if (kind := kind_of_file(name)) == "samples":
                    fill(path)
                    content = read_text(path, _LARGEST_TEXT).encode()
                    file = content_name(content, "txt")
                else:
                    item, files = self._open(LoggedMedia(kind, "", None, path))
                    file, content = item.file, files[item.file]
                self.run.media_files[file] = content
                self.run.attachments.append(Attachment(link, file))

    def add_histograms(self, logged: Sequence[LoggedMedia]) -> None:
        """Adds an album of one item for each name."""
        albums = _by_album(logged)
        for own in albums:
            with self._catching(own[0].name):
                if prepared := prepare_histogram(own, len(albums)):
                    self.run.media_files |= prepared[1]
                    self.run.albums.append(
                        Album("histogram", own[0].name, own[0].unit, [prepared[0]])
                    )

    def add_albums(
        self, logged: Sequence[LoggedMedia], best_steps: Callable[[str], Sequence[int]]
    ) -> None:
        """Adds the pictures, videos and samples. `best_steps` gives those to keep, by unit."""
        albums = _by_album([one for media in logged for one in self._split(media)])
        spend(albums, best_steps, self._take)
        for own in albums:
            items = [item for media in own if (item := self._items.get(id(media)))]
            left_out = [media.step for media in own if id(media) not in self._items]
            steps = {step for step in left_out if step is not None} - {one.step for one in items}
            if items or left_out:
                kind, name, unit = own[0].kind, own[0].name, own[0].unit
                album = Album(kind, name, unit, items, len(left_out), sorted(steps))
                album.budget = self._megabytes if left_out else None
                self.run.albums.append(album)

    def finish(self) -> Run:
        """Returns the run, with a problem for each of the first few files that failed."""
        for path, offsets in self._damaged.items():
            if message := damage_at(offsets):
                self._failures.append(Problem(self._name(path), message))
        self.run.problems += self._failures[:_FAILURES_NAMED]
        if (more := len(self._failures) - _FAILURES_NAMED) > 0:
            self.run.problems.append(Problem("", f"{more:,} more media files cannot be shown."))
        return self.run

    def _split(self, media: LoggedMedia) -> list[LoggedMedia]:
        if isinstance(media.content, Path) and media.content.name == "completions.jsonl":
            with self._catching(media.content):
                return by_step(media, media.content, self._damaged[media.content])
            return []
        return [media]

    def _take(self, media: LoggedMedia) -> int:
        """Files one item if there is room, and returns what it cost."""
        self._items[id(media)] = None  # it stays so if it fails, or is an empty table
        with self._catching(media.content if isinstance(media.content, Path) else media.name):
            if self._may_fit(media):
                item, files = self._open(media)
                new = sum(len(files[name]) for name in files if name not in self.run.media_files)
                cost = max(_SMALLEST_COST, _COPIES.get(media.kind, 1) * new)
                if media.kind == "samples" and not item.rows:
                    return 0
                if cost <= self._room:
                    self._room -= cost
                    self.run.media_files |= files
                    self._items[id(media)] = replace(item, step=media.step, caption=media.caption)
                    return cost
                self._full.add(media.name)
            del self._items[id(media)]
        return 0

    def _may_fit(self, media: LoggedMedia) -> bool:
        """Judges by its size alone, since opening a remote file downloads it."""
        if self._room < _SMALLEST_COST or media.name in self._full:
            return False
        size = os.path.getsize(media.content) if isinstance(media.content, Path) else media.size
        if media.kind == "samples":  # of which only the first rows are kept
            kept = min(size, self._table_bytes) * _COPIES["samples"]
            return size <= _LARGEST_TABLE and kept <= self._room
        return size <= min(self._room, LARGEST_FILE)

    @property
    def _table_bytes(self) -> int:
        return self._budget // (_STEPS_OF_SAMPLES * _COPIES["samples"])

    def _open(self, media: LoggedMedia) -> Prepared:
        source = media.content
        is_file = isinstance(source, Path)
        if is_file and (media.kind == "samples" or os.path.getsize(source) <= LARGEST_FILE):
            fill(source)
        if media.kind == "samples":
            rows = read_rows(source, self._damaged[source]) if is_file else source()
            return prepare_samples(rows, self._table_bytes)
        content = read_bytes(source, LARGEST_FILE) if is_file else source()
        # W&B calls a GIF a video.
        is_video = media.kind == "video" and not content.startswith(b"GIF")
        return prepare_video(content) if is_video else prepare_picture(content)

    def _catching(self, file: Path | str) -> AbstractContextManager[None]:
        return Files(self._folder, [], problems=self._failures).catching(self._name(file))

    def _name(self, file: Path | str) -> str:
        """A file's path from the run's folder, or else the name that something was logged as."""
        return (
            file if isinstance(file, str) else Path(os.path.relpath(file, self._folder)).as_posix()
        )


def _by_album(logged: Sequence[LoggedMedia]) -> list[list[LoggedMedia]]:
    albums = defaultdict(list)
    for media in logged:
        albums[media.kind, media.name, media.unit].append(media)
    return [sorted(albums[key], key=lambda media: media.step or 0) for key in sorted(albums)]
