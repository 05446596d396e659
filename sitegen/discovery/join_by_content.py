"""Joins the logs whose content shows one training: copies and repeated curves."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from sitegen.discovery.finds import Find
from sitegen.discovery.names import home_of, is_project, is_within, name_of, parts_of
from sitegen.discovery.repeats import CurveIndex, measured, shares_ending
from sitegen.readers.common.tree import File, Folder

_DIGITS = re.compile(r"\d+")
_LINK_NAME = re.compile(r"(?:latest|last|current)(?:[-_]run)?")  # a link, until it was copied
_KEPT = re.compile(r"(?<![a-z])(?:best|final|backup|bak|copy)(?![a-z])", re.IGNORECASE)
_JOB_OUTPUT = re.compile(r"slurm|\.(?:out|err|[oe]\d+)$")
_SMALLEST_COPY = 100  # bytes; smaller logs may be equal by chance
_COMPARED_BYTES = 4096
_MOST_NEIGHBOURS = 50
_MOST_PRINTED_HOSTS = 200
_DEEPEST = 1_000


def join_copies(finds: list[Find]) -> None:
    """A loose file, or a folder that stands for the latest run, may be a log that lies near it."""
    guests = [find for find in finds if find.is_loose or _LINK_NAME.fullmatch(find.folder.name)]
    _join_kept_copies([find for find in finds if find.is_trainers])
    holders: dict[tuple[int, bytes] | str, list[tuple[Find, File]]] = defaultdict(list)
    sizes = Counter(size for find in finds for size in find.logs.values()) if guests else Counter()
    guests = [find for find in guests if not find.is_loose or sizes[sum(find.logs.values())] > 1]
    may_be_copies = set(guests)
    wanted = {size for find in guests for size in find.logs.values()}
    for find in sorted(finds, key=_originality) if guests else ():
        marks = {file: _mark(file, size) for file, size in find.logs.items() if size in wanted}
        marks |= {file: file.name for file in find.logs if file.name.endswith(".wandb")}
        if find in may_be_copies and (host := _original(find, marks, holders)):
            host.join(find)
            find.is_copy = find.host is host
        else:
            for file, mark in marks.items():
                holders[mark].append((find, file))


def _join_kept_copies(outputs: list[Find]) -> None:
    """A trainer's folder or checkpoint is often copied to keep it, or as the next one's start."""
    folders = {find.folder for find in outputs}
    kept = {
        find
        for find in outputs
        if _KEPT.search(find.folder.name) or (find.folder.parent and find.folder.up() in folders)
    }
    holders: dict[tuple[str, int], list[tuple[Find, File]]] = defaultdict(list)
    for find in (find for find in outputs if kept and find not in kept):
        for file, size in find.logs.items():
            holders[file.name, size].append((find, file))
    for find in (find for find in outputs if find in kept and find.logs):
        file, size = next(iter(find.logs.items()))
        for host, twin in holders[file.name, size][:_MOST_NEIGHBOURS]:
            if size >= _SMALLEST_COPY and _mark(twin, size) == _mark(file, size):
                host.join(find)
                find.is_copy = find.host is not None


def _originality(find: Find) -> tuple[bool, bool, int]:
    return bool(_LINK_NAME.fullmatch(find.folder.name)), find.is_loose, len(find.key)


def _mark(file: File, size: int) -> tuple[int, bytes] | str:
    tail = file.peek(_COMPARED_BYTES, max(0, size - _COMPARED_BYTES))
    return size, file.peek(_COMPARED_BYTES) + tail


def _original(
    copy: Find,
    marks: dict[File, tuple[int, bytes] | str],
    holders: dict[tuple[int, bytes] | str, list[tuple[Find, File]]],
) -> Find | None:
    """A W&B log is known by the run id in its name, since its copy may be of an earlier moment."""
    file = next((file for file in copy.logs if file.name.endswith(".wandb")), None)
    file = file or next(iter(copy.logs), None)
    if file is None or copy.logs[file] < (_SMALLEST_COPY if copy.is_loose else 1):
        return None
    near = home_of(copy.folder.up() if _LINK_NAME.fullmatch(copy.folder.name) else copy.folder)
    for find, twin in holders.get(marks[file], ())[:_MOST_NEIGHBOURS]:
        # Seeds whose results are equal are a finding, not a copy.
        siblings = _DIGITS.sub("", twin.path) == _DIGITS.sub("", file.path)
        if is_within(find.folder, near) and not siblings and twin.size() >= copy.logs[file]:
            return find
    return None


def join_repeats(finds: list[Find]) -> Iterator[tuple[Find, list[Find]]]:
    """Joins each printed log, tracker's run or loose table to the run whose curve it repeats.

    Yields the printed logs that repeat several runs, each with those runs.
    """
    standing = [find for find in finds if not find.host]
    by_folder: dict[Folder, list[Find]] = defaultdict(list)
    for find in standing:
        by_folder[home_of(find.folder)].append(find)
    below: dict[Folder, list[Find]] = defaultdict(list)
    for find in standing:
        for levels in range(len(parts_of(find.folder)) + 1):
            below[find.folder.up(levels)].append(find)

    with_untracked = {
        top for top, own in below.items() if not all(f.is_tracked or f.is_printed for f in own)
    }

    @cache
    def hosts_for(top: Folder, job_in: Folder | None = None) -> tuple[list[Find], CurveIndex]:
        """A job's output may also repeat the log that its script printed to a file near it."""
        hosts = [one for one in below[top] if not one.is_printed]
        if job_in:
            printed = [one for one in below[job_in] if one.is_printed and not _is_job(one)]
            hosts += printed if len(printed) <= _MOST_PRINTED_HOSTS else []
        return hosts, CurveIndex([host.glimpse for host in hosts])

    @cache
    def hosts_below(home: Folder) -> tuple[list[Find], CurveIndex]:
        """A console's copy may lie above the folder in which the script keeps its own."""
        printed = [one for one in below[home] if one.is_printed and home_of(one.folder) is not home]
        if len(printed) != 1:
            return hosts_for(home)
        hosts = hosts_for(home)[0] + printed
        return hosts, CurveIndex([host.glimpse for host in hosts])

    for home, neighbours in by_folder.items():
        _join_second_files([find for find in neighbours if not find.is_printed])
        for find in (find for find in neighbours if not find.host):
            if _is_written_over(find, home):
                if any(one.kinds_of_log.isdisjoint(find.kinds_of_log) for one in below[home]):
                    _join_its_last_run(find, *hosts_for(home))
            elif find.is_printed or (find.is_tracked and home in with_untracked):
                is_job = _is_job(find)
                if not is_job and _join_its_tee(find, neighbours):
                    continue
                hosts, index = hosts_for(home.up(_DEEPEST), home) if is_job else hosts_below(home)
                repeated = _repeated(find, hosts, index) if hosts else []
                if len(repeated) == 1:
                    repeated[0].join(find)
                elif repeated and find.is_printed:
                    yield find, repeated


def _join_its_tee(find: Find, neighbours: list[Find]) -> bool:
    """A console log with no name of its own, as `train.log`, may be a named log's second copy."""
    nameless = name_of(find.folder)
    if not find.is_printed or name_of(find.folder, find.key) != nameless:
        return False
    named = [
        one
        for one in neighbours[:_MOST_NEIGHBOURS]
        if one.is_printed and not _is_job(one) and name_of(one.folder, one.key) != nameless
    ]
    if named:
        _join_its_last_run(find, named, CurveIndex([one.glimpse for one in named]))
    return find.host is not None


def _is_job(find: Find) -> bool:
    return find.is_printed and bool(_JOB_OUTPUT.search(find.key))


def _is_written_over(find: Find, home: Folder) -> bool:
    """Whether it is in a project's nameless folder, such as `logs/`, that every launch writes."""
    is_output = find.is_trainers and not find.kind.scatters_logs
    return not (find.key or is_output or find.folder is home) and is_project(home)


def _join_its_last_run(find: Find, hosts: list[Find], index: CurveIndex) -> None:
    for at, _ in (index.with_opening(find.glimpse) & index.with_ending(find.glimpse)).most_common():
        if find.is_printed or hosts[at].kinds_of_log.isdisjoint(find.kinds_of_log):
            hosts[at].join(find)


def _repeated(find: Find, hosts: list[Find], index: CurveIndex) -> list[Find]:
    """The run that holds its ending or else its opening, or both if they are two runs."""
    opened, ended = index.with_opening(find.glimpse), index.with_ending(find.glimpse)

    def best(counts: Counter[int]) -> list[Find]:
        ranked = sorted(counts, key=lambda at: (-ended[at] - opened[at], len(hosts[at].guests)))
        others = (hosts[at] for at in ranked if find not in hosts[at].lineage())
        return [host for host in others if not (host.is_tracked and find.is_tracked)]

    by_opening, by_ending = best(opened), best(ended)
    if by_ending:
        runs = {host.lineage()[-1] for host in by_ending}
        if not by_opening or any(host.lineage()[-1] in runs for host in by_opening):
            return by_ending[:1]
        return [by_opening[0], by_ending[0]]
    # It went on after the run's last save, unless it is another training with the same seed.
    for host in by_opening:
        if shares_ending(find.glimpse, host.glimpse):
            return [host]
    unseen = [host for host in by_opening if not (host.glimpse.whole and find.glimpse.whole)]
    return unseen if len(by_opening) == 1 and not by_opening[0].is_printed else []


def _join_second_files(neighbours: list[Find]) -> None:
    """A loose table joins a neighbour with other columns that has the whole of one of its curves.

    Tables with the same columns are runs of one script, and may share a baseline's curve.
    """
    if not 1 < len(neighbours) <= _MOST_NEIGHBOURS:
        return
    kinds = {find: (find.kind.name, _first_words(find)) for find in neighbours}
    if len(set(kinds.values())) < 2 or not any(find.is_loose for find in neighbours):
        return
    index = CurveIndex([find.glimpse for find in neighbours])
    for find in (find for find in neighbours if find.is_loose):
        held = index.with_opening(find.glimpse) & index.with_ending(find.glimpse)
        enough = len(measured(find.glimpse)) / 2
        hosts = [neighbours[at] for at, count in held.most_common() if count >= enough]
        for host in (host for host in hosts if kinds[host] != kinds[find]):
            if not find.host and _weight(host) > _weight(find):
                host.join(find)


def _first_words(find: Find) -> bytes:
    line = find.files[0].peek(1024).lstrip().partition(b"\n")[0] if find.is_loose else b""
    return re.sub(rb"[^A-Za-df-z]", b"", line)  # without numbers, and their exponents


def _weight(find: Find) -> tuple[bool, int, str]:
    return not find.is_loose, len(find.glimpse.curves), find.key
