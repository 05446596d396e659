"""TensorBoard event files.

Events of one shape share a layout, so one of them is walked in Python and NumPy slices the
numbers out of all the others.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sitegen.decode.event_layout import Layout, Malformed, find_layout, parse_hparams
from sitegen.decode.event_media import Summaries, Summary
from sitegen.decode.text import check_metric_count, damage_at, opened
from sitegen.decode.tfrecord import HEADER_BYTES, Block, Offsets, Records, at_every_byte
from sitegen.model import Floats

Events = NDArray[np.uint8]  # one event a row, all of one length
Bits = NDArray[np.uint8]  # as long as one event

_KEPT_LAYOUT_BYTES = 2**24
_KEPT_LAYOUTS_A_LENGTH = 8


@dataclass(slots=True)
class Scalars:
    """The points of one tag, in logged order. Tags may share their steps and times."""

    step: Floats
    wall_time: Floats
    value: Floats


@dataclass(slots=True)
class SessionStart:
    step: int
    wall_time: float


@dataclass(slots=True)
class EventFile:
    scalars: dict[str, Scalars] = field(default_factory=dict)  # in order of first appearance
    texts: dict[str, str] = field(default_factory=dict)  # the last text of each tag
    summaries: list[Summary] = field(default_factory=list)  # pictures, texts and histograms
    hparams: dict[str, Any] = field(default_factory=dict)
    session_starts: list[SessionStart] = field(default_factory=list)
    started: float | None = None  # the first event's wall time
    cut: bool = False  # the last record is half-written, as in a live or killed run
    damage: str | None = None  # a sentence with the offset; all intact records are still read


def read_events(path: Path) -> EventFile:
    collector = _Collector()
    # Widening a signalling NaN raises NumPy's "invalid" flag.
    with opened(path) as file, np.errstate(invalid="ignore"):
        records = Records(file, os.fstat(file.fileno()).st_size)
        for block in records:
            collector.add_block(block)
    result = collector.finish()
    result.cut = records.cut
    result.damage = damage_at(records.damaged + collector.malformed)
    return result


class _Points(NamedTuple):
    """Some points of one tag, in logged order."""

    offset: Offsets
    step: NDArray[Any]
    wall_time: NDArray[Any]
    value: NDArray[Any]


class _Collector:
    """Gathers events by shape. Their offsets in the file restore the logged order at the end."""

    def __init__(self) -> None:
        self.malformed: list[int] = []
        self._layouts: dict[int, list[Layout]] = {}
        self._layout_bytes = 0
        self._points: dict[bytes, list[_Points]] = {}
        self._texts: dict[bytes, tuple[int, bytes]] = {}
        self._summaries = Summaries()
        self._hparams: dict[int, dict[str, Any]] = {}
        self._sessions: dict[int, SessionStart] = {}
        self._first: tuple[float, float | None] = (np.inf, None)

    def add_block(self, block: Block) -> None:
        for length, starts in _by_length(block):
            words = at_every_byte(block.data, f"V{length + -length % 8}")[starts]
            events = words.view(np.uint8).reshape(len(starts), -1)
            offsets = starts + block.offset
            while len(events):
                try:
                    layout, varying = self._layout_of(events[:1], length), _varying_bits(events)
                    if not (varying & np.frombuffer(layout.mask, np.uint8)).any():
                        self._add(layout, events, offsets, varying)
                        break
                    fits = _fits(layout, events)
                    fitting = events.compress(fits, axis=0)
                    self._add(layout, fitting, offsets[fits], _varying_bits(fitting))
                    events, offsets = events.compress(~fits, axis=0), offsets[~fits]
                except Malformed:
                    self.malformed.append(int(offsets[0]) - HEADER_BYTES)
                    events, offsets = events[1:], offsets[1:]

    def _layout_of(self, event: Events, length: int) -> Layout:
        for layout in self._layouts.get(length, ()):
            if _fits(layout, event)[0]:
                return layout
        layout = find_layout(event[0, :length].tobytes())
        if layout.scalars and self._layout_bytes < _KEPT_LAYOUT_BYTES:
            known = self._layouts.get(length, [])
            self._layouts[length] = [layout, *known[: _KEPT_LAYOUTS_A_LENGTH - 1]]
            self._layout_bytes += length
        return layout

    def _add(self, layout: Layout, events: Events, offsets: Offsets, varying: Bits) -> None:
        if layout.wall_time and offsets[0] < self._first[0]:
            self._first = offsets[0], float(layout.wall_time.read(events[:1])[0])
        for tag, content in layout.texts:
            for event, offset in zip(events, offsets.tolist(), strict=True):
                name, text = event[tag].tobytes(), (offset, event[content].tobytes())
                self._texts[name] = max(text, self._texts.get(name, text))
        for content in layout.hparams:
            for event, offset in zip(events, offsets.tolist(), strict=True):
                self._hparams[offset] = parse_hparams(event[content].tobytes())
        if not (layout.scalars or layout.starts_session or layout.media):
            return
        steps = layout.step.read(events) if layout.step else np.zeros(len(events))
        times = layout.wall_time.read(events) if layout.wall_time else np.zeros(len(events))
        for tag, form, content in layout.media:
            for event, offset, step in zip(events, offsets.tolist(), steps, strict=True):
                at = offset + content.start
                self._summaries.add(event[tag].tobytes(), form, event[content].data, at, int(step))
        if layout.starts_session:
            for offset, step, time in zip(offsets.tolist(), steps, times, strict=True):
                self._sessions[offset] = SessionStart(int(step), float(time))
        for tag, number in layout.scalars:
            points = _Points(offsets + tag.start, steps, times, number.read(events))
            for name, part in _by_tag(events[:, tag], varying[tag], points):
                self._points.setdefault(name, []).append(part)
        check_metric_count(len(self._points))

    def finish(self) -> EventFile:
        result = EventFile(started=self._first[1], summaries=self._summaries.in_logged_order())
        clocks: dict[tuple[int, float, float], Floats] = {}
        for tag in sorted(
            self._points, key=lambda tag: min(p.offset[0] for p in self._points[tag])
        ):
            step, time, value = _in_logged_order(self._points.pop(tag))
            scalars = Scalars(_shared(step, clocks), _shared(time, clocks), value)
            result.scalars[tag.decode(errors="replace")] = scalars
        for tag, (_, text) in sorted(self._texts.items()):
            result.texts[tag.decode(errors="replace")] = text.decode(errors="replace")
        for offset in sorted(self._hparams):
            result.hparams |= self._hparams[offset]
        result.session_starts = [self._sessions[offset] for offset in sorted(self._sessions)]
        return result


def _by_length(block: Block) -> Iterator[tuple[int, Offsets]]:
    if not len(block.lengths):
        return
    # NumPy sorts the narrowest integers by radix, in linear time.
    keys = block.lengths.astype(np.min_scalar_type(block.lengths.max()))
    order = np.argsort(keys, kind="stable")
    keys, starts = keys[order], block.starts[order]
    for first, end in _runs(keys[1:] != keys[:-1]):
        if keys[first]:
            yield int(keys[first]), starts[first:end]


def _runs(changes: NDArray[np.bool_] | np.bool_) -> Iterator[tuple[int, int]]:
    return pairwise([0, *(np.flatnonzero(changes) + 1).tolist(), changes.size + 1])


def _fits(layout: Layout, events: Events) -> NDArray[np.bool_]:
    mask = np.frombuffer(layout.mask, np.uint64)
    checked = mask.nonzero()[0]
    words = events.view(np.uint64).T[checked]
    words ^= np.frombuffer(layout.pattern, np.uint64)[checked, None]
    words &= mask[checked, None]
    fits: NDArray[np.bool_] = np.bitwise_or.reduce(words, axis=0) == 0
    return fits


def _varying_bits(events: Events) -> Bits:
    """Returns the bits in which any two of the events differ."""
    words = np.ascontiguousarray(events.view(np.uint64).T)
    varying = np.bitwise_or.reduce(words, axis=1) ^ np.bitwise_and.reduce(words, axis=1)
    return np.asarray(varying).view(np.uint8)


def _by_tag(tags: Events, varying: Bits, points: _Points) -> Iterator[tuple[bytes, _Points]]:
    if not varying.any():
        yield tags[0].tobytes(), points
        return
    letters = tags.T[varying != 0]
    order = np.lexsort(letters)
    letters, columns = letters.take(order, axis=1), [column.take(order) for column in points]
    for start, end in _runs((letters[:, 1:] != letters[:, :-1]).any(axis=0)):
        yield tags[order[start]].tobytes(), _Points(*(column[start:end] for column in columns))


def _in_logged_order(parts: list[_Points]) -> list[Floats]:
    """Returns the steps, the times and the values."""
    parts.sort(key=lambda part: part.offset[0])
    offsets, *columns = zip(*parts, strict=True)
    joined = [np.concatenate(column, dtype=np.float64) for column in columns]
    if any(earlier[-1] > later[0] for earlier, later in pairwise(offsets)):
        order = np.argsort(np.concatenate(offsets))
        return [column.take(order) for column in joined]
    return joined


def _shared(clock: Floats, known: dict[tuple[int, float, float], Floats]) -> Floats:
    """Returns an earlier array in place of this one, if it holds the same."""
    alike = known.setdefault((len(clock), clock[0], clock[-1]), clock)
    return alike if alike is clock or np.array_equal(alike, clock) else clock
