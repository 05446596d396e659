"""Joins the logs that one training wrote through two tools, or that were exported one by one."""

import re
import struct
from collections import defaultdict
from itertools import pairwise

from sitegen.discovery.finds import Find
from sitegen.discovery.names import home_of, is_within
from sitegen.discovery.repeats import CurveIndex
from sitegen.readers.common.tree import Folder

_EXPORT = re.compile(rb'\W*Wall time"?,"?Step"?,"?Value"?\s+(\d+\.?\d*),(\d+),')
_EXPORTED_ROW = re.compile(rb"\n(\d+\.\d{4,}),(\d+),")  # a rounder time may be equal by chance
_EVENT_TIME = re.compile(rb"\x09(.{7}\x41)[\x10\x2a]", re.DOTALL)
_RUN_DEPTH = 3  # mlruns/<experiment>/<run>
_TAIL = 2**17
_ONE_MOMENT = 0.05  # seconds


def join_stores(finds: list[Find]) -> None:
    """A run in MLflow's file store joins the log elsewhere that has one of its curves whole."""
    standing = [find for find in finds if not find.host and not find.is_printed]
    stored = [find for find in standing if find.kind.name == "mlflow"]
    hosts = [find for find in standing if find.kind.name != "mlflow"]
    if not stored or not hosts:
        return
    index, taken = CurveIndex([host.glimpse for host in hosts]), set()
    for find in stored:
        held = index.with_opening(find.glimpse) & index.with_ending(find.glimpse)
        # A seeded training that was repeated has equal curves, and is still two runs.
        free = (hosts[at] for at, _ in held.most_common() if hosts[at] not in taken)
        if host := next((one for one in free if _is_twin(one, find)), None):
            host.join(find)
            taken.add(host)


def _is_twin(host: Find, stored: Find) -> bool:
    """Whether it lies in the store's project, and its curve also ends where the stored one does."""
    project = home_of(stored.folder.up(_RUN_DEPTH))
    ends_alike = CurveIndex([stored.glimpse]).with_ending(host.glimpse)
    return is_within(host.folder, project) and bool(ends_alike)


def join_exports(finds: list[Find]) -> None:
    """TensorBoard exports a file for each curve, with the very times of the events."""
    tables = (f for f in finds if f.is_loose and not f.host and f.key.endswith(".csv"))
    firsts = {f: row for f in tables if (row := _EXPORT.match(f.folder.peek(f.key, 100)))}
    if not firsts:
        return
    _join_to_events(list(firsts), finds)
    by_folder: dict[Folder, list[tuple[int, float, Find]]] = defaultdict(list)
    for find, row in firsts.items():
        if not find.host:
            by_folder[find.folder].append((int(row[2]), float(row[1]), find))
    for rows in by_folder.values():
        rows.sort(key=lambda row: row[:2])
        for (step, time, one), (next_step, next_time, other) in pairwise(rows):
            if step == next_step and next_time - time < _ONE_MOMENT:
                one.lineage()[-1].join(other)


def _join_to_events(exports: list[Find], finds: list[Find]) -> None:
    """An export always has its curve's last point, so that point's time is among the last."""
    by_time = defaultdict(list)
    for find in exports:
        file = find.files[0]
        for time, _ in _EXPORTED_ROW.findall(file.peek(200, max(0, file.size() - 200)))[-1:]:
            by_time[struct.pack("<d", float(time))].append(find)
    for host in finds:
        for file, size in ((f, size) for f, size in host.logs.items() if "tfevents" in f.name):
            times = _EVENT_TIME.findall(file.peek(_TAIL, max(0, size - _TAIL)))
            for find in (find for time in by_time.keys() & times for find in by_time.pop(time)):
                host.join(find)
                find.is_copy = find.host is host and not find.guests
