"""Opens as much of a run's media as its budget holds, and files it in albums."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from sitegen.decode.limits import MEGABYTE
from sitegen.decode.placeholders import fill
from sitegen.decode.text import read_bytes
from sitegen.discovery.media import kind_of_file
from sitegen.media.budget import spend
from sitegen.media.histograms import prepare_histogram
from sitegen.media.pictures import Prepared, prepare_picture, prepare_video
from sitegen.media.sample_files import by_step, read_rows
from sitegen.media.samples import prepare_samples
from sitegen.model import Album, Attachment, LoggedMedia, MediaItem, Problem, Run
from sitegen.readers.api import Files

LARGEST_FILE = 50 * MEGABYTE  # git hosts warn of a larger one
_SMALLEST_COST = 4096  # what a file takes on a disk; it bounds how many a run has
_COPIES = {"samples": 2}  # the page loads them from a script, which lies beside the record's file
_STEPS_OF_SAMPLES = 8  # one step's table takes at most this part of the budget
_FAILURES_NAMED = 5


class Filing:
    """Adds albums and attachments to a run. A file that cannot be opened becomes a problem."""

    def __init__(self, run: Run, folder: Path, budget: int) -> None:
        self.run = run
        self._folder = folder
        self._budget = self._room = budget
        self._failures: list[Problem] = []
        self._items: dict[int, MediaItem | None] = {}  # by the id of what was opened

    def add_attachments(self, linked: dict[str, str]) -> None:
        """Adds the files that the notes link to. The user chose them, so no budget applies."""
        for link, name in linked.items():
            with self._catching(self._folder / name):
                item, files = self._open(
                    LoggedMedia(kind_of_file(name), "", None, self._folder / name)
                )
                self.run.media_files[item.file] = files[item.file]
                self.run.attachments.append(Attachment(link, item.file))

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
                self.run.albums.append(Album(kind, name, unit, items, len(left_out), sorted(steps)))

    def finish(self) -> Run:
        """Returns the run, with a problem for each of the first few files that failed."""
        self.run.problems += self._failures[:_FAILURES_NAMED]
        if (more := len(self._failures) - _FAILURES_NAMED) > 0:
            self.run.problems.append(Problem("", f"{more:,} more media files cannot be shown."))
        return self.run

    def _split(self, media: LoggedMedia) -> list[LoggedMedia]:
        if isinstance(media.content, Path) and media.content.name == "completions.jsonl":
            with self._catching(media.content):
                return by_step(media, media.content)
            return []
        return [media]

    def _take(self, media: LoggedMedia) -> int:
        """Files one item if there is room, judging by its size before anything is opened."""
        copies = _COPIES.get(media.kind, 1)
        if self._room < _SMALLEST_COST:
            return 0
        is_file = isinstance(media.content, Path)
        with self._catching(media.content if isinstance(media.content, Path) else media.name):
            self._items[id(media)] = None
            size = os.path.getsize(str(media.content)) if is_file else media.size
            if media.kind == "samples" and size <= max(self._budget, LARGEST_FILE):
                size = min(size, self._table_bytes)
            if size * copies > self._room or size > LARGEST_FILE:
                del self._items[id(media)]
                return 0
            item, files = self._open(media)
            new = [content for name, content in files.items() if name not in self.run.media_files]
            cost = max(_SMALLEST_COST, copies * sum(map(len, new)))
            if cost > self._room:
                # Its file is smaller than what it unpacks to, and so will the next ones be.
                self._room = 0 if media.kind == "samples" else self._room
                del self._items[id(media)]
            elif item.rows or media.kind != "samples":
                self._room -= cost
                self.run.media_files |= files
                self._items[id(media)] = replace(item, step=media.step, caption=media.caption)
                return cost
        return 0

    @property
    def _table_bytes(self) -> int:
        return self._budget // (_STEPS_OF_SAMPLES * _COPIES["samples"])

    def _open(self, media: LoggedMedia) -> Prepared:
        if isinstance(path := media.content, Path):
            if media.kind == "samples" or os.path.getsize(path) <= LARGEST_FILE:
                fill(path)
            content = read_rows(path) if media.kind == "samples" else read_bytes(path, LARGEST_FILE)
        else:
            content = path()
        if not isinstance(content, bytes):
            return prepare_samples(content, self._table_bytes)
        # W&B calls a GIF a video.
        is_video = media.kind == "video" and not content.startswith(b"GIF")
        return prepare_video(content) if is_video else prepare_picture(content)

    def _catching(self, file: Path | str) -> AbstractContextManager[None]:
        name = Path(os.path.relpath(file, self._folder)) if isinstance(file, Path) else file
        return Files(self._folder, [], problems=self._failures).catching(
            str(name).replace("\\", "/")
        )


def _by_album(logged: Sequence[LoggedMedia]) -> list[list[LoggedMedia]]:
    albums = defaultdict(list)
    for media in logged:
        albums[media.kind, media.name, media.unit].append(media)
    return [sorted(albums[key], key=lambda media: media.step or 0) for key in sorted(albums)]
