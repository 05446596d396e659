"""Offering the files of a tree to the formats: by name first, then by content."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache

from sitegen.decode.text import is_lfs_pointer
from sitegen.discovery.walk import Skipped
from sitegen.readers.api import Claim, Format, Refusal
from sitegen.readers.common.tree import PEEK_BYTES, File, Folder, name_matcher

_TEXT_NAME = re.compile(
    r"[^.]*|.*?\.(?:jsonl?|ndjson|csv|tsv|dat|bak"
    r"|(txt|text|log|log\.json|out|err|stdout|stderr|[oe]?\d+))",
    re.IGNORECASE | re.DOTALL,
)
_CONSOLE_PEEK_BYTES = 8 * PEEK_BYTES  # chatter or settings come before the first row
_LOG_WORD = re.compile(r"log|metric|histor|progress|result|train|loss", re.IGNORECASE)
_WILDCARD = re.compile(r"[*?]|\[.*?\]")
_SERIAL_NUMBER = re.compile(r"[a-f]*+\d[0-9a-f]*")
# Opening every file of a data set would take longer than the whole build.
_DATA_SET_MISSES = 200


def claim_by_name(
    folders: Sequence[Folder], formats: Sequence[Format], skipped: list[Skipped]
) -> Iterator[tuple[Format, Claim]]:
    """Each format sees the whole tree before the next, so that registry order decides."""
    places = _places_by_name(folders)
    matching = _matcher(places)
    for kind in formats:
        triggers = defaultdict(list)
        for name in (name for glob in kind.patterns for name in matching(glob)):
            for index in places[name]:
                triggers[index].append(name)
        for index in sorted(triggers):
            if folders[index].free.isdisjoint(triggers[index]):
                continue
            for claim in kind.claim(folders[index]):
                claim.files = take(claim.files)
                if isinstance(claim, Refusal):
                    skipped.extend(Skipped(file.path, claim.reason) for file in claim.files)
                elif claim.files:
                    yield kind, claim


def _places_by_name(folders: Sequence[Folder]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for index, folder in enumerate(folders):
        for name in folder.free:
            places[name].append(index)
    return places


def _matcher(names: Collection[str]) -> Callable[[str], list[str]]:
    """Finds the names that match a glob, without trying each of a data set's names on each glob."""
    by_extension = defaultdict(list)
    for name in names:
        by_extension[name.rpartition(".")[2]].append(name)

    @cache
    def matching(glob: str) -> list[str]:
        extension = glob.rpartition(".")[2]
        literal = max(_WILDCARD.split(glob), key=len)
        candidates = by_extension.get(extension, ()) if extension.isalnum() else names
        return list(filter(name_matcher(glob), [name for name in candidates if literal in name]))

    return matching


def take(files: Iterable[File]) -> list[File]:
    """Mark the files as claimed, and return those that were still free."""
    taken = []
    for file in files:
        if file.name in file.folder.free:
            file.folder.free.remove(file.name)
            taken.append(file)
    return taken


def claim_by_content(
    folders: Sequence[Folder], formats: Sequence[Format], skipped: list[Skipped]
) -> Iterator[tuple[Format, Claim]]:
    """Logs that were copied out of their folder and renamed."""
    tests = [(kind, kind.recognises) for kind in formats if kind.recognises]
    misses: Counter[str] = Counter()
    for folder in folders:
        for name in sorted(folder.free):
            if not (text_name := _TEXT_NAME.fullmatch(name)):
                continue
            file = File(folder, name)
            likenesses = _likenesses(file)
            if max(map(misses.__getitem__, likenesses)) >= _DATA_SET_MISSES:
                folder.free.remove(name)
                skipped.append(Skipped(file.path, "it is one of many like it, as in a data set"))
                continue
            head = file.peek(_CONSOLE_PEEK_BYTES if text_name[1] else PEEK_BYTES)
            if kind := _recognise(name, head, tests):
                yield kind, Claim(folder, take([file]), key=name)
                misses.subtract(dict.fromkeys(likenesses, 10 * _DATA_SET_MISSES))
            elif is_lfs_pointer(head):
                folder.free.remove(name)
                skipped.append(Skipped(file.path, "it is a Git LFS pointer; run `git lfs pull`"))
            else:
                misses.update(likenesses)


def _likenesses(file: File) -> list[str]:
    """The sets that a file may be one of: those named like it, and its folder's of its type."""
    shape = _SERIAL_NUMBER.sub("0", file.name)
    if _LOG_WORD.search(file.name):
        return [f"{file.folder.path}/{shape}"]
    return [shape, f"{file.folder.path}/*.{shape.rpartition('.')[2]}"]


def _recognise(
    name: str, head: bytes, tests: Iterable[tuple[Format, Callable[[str, bytes], bool]]]
) -> Format | None:
    return next((kind for kind, recognises in tests if head and recognises(name, head)), None)
