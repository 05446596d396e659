"""Offering the files of a tree to the formats: by name first, then by content."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache

from sitegen.discovery.annotations import Annotations
from sitegen.discovery.unread import is_named_like_a_log, loss_of
from sitegen.discovery.walk import Skipped
from sitegen.readers.api import Claim, Format, Refusal
from sitegen.readers.common.table_sniffing import mentions_axis
from sitegen.readers.common.tree import PEEK_BYTES, File, Folder, name_matcher
from sitegen.readers.printed.errors import errors_of

_TEXT_NAME = re.compile(
    r"[^.]*|.*?\.(?:jsonl?|ndjson|csv|tsv|dat|bak"
    r"|(txt|text|log|log\.json|out|err|stdout|stderr|[oe]?\d+))",
    re.IGNORECASE | re.DOTALL,
)
_NEVER_A_LOG = re.compile(
    r"(?:.*tokenizer|.*vocab|merges|special_tokens|added_tokens|package|requirements|LICENSE).*"
    r"|.*(?:config|\.index)\.json|Makefile|Dockerfile|CMakeLists\.txt"
)
_WINDOW = 8 * PEEK_BYTES  # chatter or settings come before the first row
_LOG_WINDOWS, _TEXT_WINDOWS = 128, 8
_TABLES = (".csv", ".tsv", ".jsonl", ".ndjson")
_MAY_BE_A_LOG = re.compile(r"train|out|job|run|exp|seed|trial", re.IGNORECASE)
_AS_SHAPE = bytes.maketrans(b"123456789,;:|\t", b"000000000.....")
_JSON_START = re.compile(rb'\{\s*"')
_JSON_MARK = re.compile(rb'": ?\[?\s*-?\d')
_JSON_KEY = re.compile(rb'"([^"]*+)"(?= ?:)')
_JSON_SIGN = re.compile(rb'"(?:lr|t_start|results|config_general|eval)"')
_OPENING_BYTES, _SHORT_TEXT = 256, 2048
_WILDCARD = re.compile(r"[*?]|\[.*?\]")
_SERIAL_NUMBER = re.compile(r"[a-f]*+\d[0-9a-f]*")
# Opening every file of a data set would take longer than the whole build.
_DATA_SET_MISSES = 200

_Tests = Sequence[tuple[Format, Callable[[str, bytes], bool]]]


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

    every_name = "/".join(names)

    @cache
    def matching(glob: str) -> list[str]:
        extension = glob.rpartition(".")[2]
        literal = max(_WILDCARD.split(glob), key=len)
        if literal not in every_name:
            return []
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


def claim_by_pattern(
    folders: Sequence[Folder], formats: Sequence[Format], annotations: Annotations
) -> Iterator[tuple[Format, Claim]]:
    """The files for which a settings file gives a line pattern are printed logs."""
    for kind in (kind for kind in formats if kind.name == "printed"):
        for file in [File(folder, name) for folder in folders for name in sorted(folder.free)]:
            if annotations.line_pattern(file) and take([file]):
                yield kind, Claim(file.folder, [file], key=file.name)


def claim_by_content(
    folders: Sequence[Folder], formats: Sequence[Format], skipped: list[Skipped]
) -> Iterator[tuple[Format, Claim]]:
    """Logs that no layout accounts for: a script's own, or one that was copied and renamed."""
    tests = [(kind, kind.recognises) for kind in formats if kind.recognises]
    misses: Counter[str] = Counter()
    for folder in folders:
        for name in sorted(folder.free):
            if not (text_name := _TEXT_NAME.fullmatch(name)) or _NEVER_A_LOG.fullmatch(name):
                continue
            file = File(folder, name)
            log_name = is_named_like_a_log(name)
            likenesses = () if log_name or _MAY_BE_A_LOG.search(name) else _likenesses(file)
            if likenesses and max(map(misses.__getitem__, likenesses)) >= _DATA_SET_MISSES:
                folder.free.remove(name)
                skipped.append(Skipped(file.path, "it is one of many like it, as in a data set"))
                continue
            is_table = name.endswith(_TABLES)
            head = file.rows() if is_table else file.lines(_WINDOW if text_name[1] else PEEK_BYTES)
            kind = _recognise(name, head, tests, log_name or is_table)
            if not kind and text_name[1] and len(head) >= _WINDOW // 2 - 1:
                found = (_recognise(name, one, tests, log_name) for one in _windows(file, log_name))
                kind = next(filter(None, found), None)
            if kind:
                errors = [File(folder, errors_of(name))] if kind.name == "printed" else []
                yield kind, Claim(folder, take([file, *errors]), key=name)
                misses.subtract(dict.fromkeys(likenesses, 10 * _DATA_SET_MISSES))
                continue
            for likeness in likenesses:
                misses[likeness] += 1
            if loss := loss_of(file, head, log_name):
                folder.free.remove(name)
                skipped.append(loss)


def _windows(file: File, log_name: bool) -> Iterator[bytes]:
    """The stretches after a console log's head: all of them, or of a huge log an even sample."""
    stride, last = _WINDOW - PEEK_BYTES, file.size() - _WINDOW  # they overlap
    if log_name:
        stride = max(stride, last // _LOG_WINDOWS)
    offsets = [*range(stride, last, stride), last] if last > 0 else []
    return (file.lines(_WINDOW, at) for at in offsets[: None if log_name else _TEXT_WINDOWS])


def _likenesses(file: File) -> tuple[str, ...]:
    """The sets that a file may be one of: those named like it, and its folder's of its type."""
    shape = _SERIAL_NUMBER.sub("0", file.name)
    return shape, f"{file.folder.path}/*.{shape.rpartition('.')[2]}"


def _recognise(name: str, head: bytes, tests: _Tests, is_likely: bool) -> Format | None:
    """The first format that knows these bytes. Prose and source code are offered to none."""
    if head and (is_likely or _may_hold_points(head)):
        for kind, recognises in tests:
            if recognises(name, head):
                return kind
    return None


def _may_hold_points(head: bytes) -> bool:
    """Whether it is binary, JSON about a training, or has several fractions, times or cells."""
    start = head[:_OPENING_BYTES]
    if b"\0" in start:
        return True
    if _JSON_START.search(start) and _JSON_MARK.search(head):
        return mentions_axis(b" ".join(_JSON_KEY.findall(head))) or bool(_JSON_SIGN.search(head))
    return head.translate(_AS_SHAPE).count(b"0.0") >= (2 if len(head) < _SHORT_TEXT else 6)
