"""What the columns of a table from an unknown writer mean: axes, labels and metrics."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from sitegen.decode.table import Column, Table, TableBuilder
from sitegen.decode.text import check_metric_count
from sitegen.decode.times import seconds_of
from sitegen.model import Floats, Unit
from sitegen.readers.api import Clock, Part
from sitegen.readers.common.logged import Metrics, table_series, without_placeholder
from sitegen.readers.common.table_runs import (
    FEWEST_ROWS_A_RUN,
    pop_runs,
    series_by_columns,
    series_by_rows,
)
from sitegen.readers.common.table_sniffing import (
    column_named,
    epoch_column,
    is_axis,
    letters,
    step_columns,
    tally_column,
)

_SPLIT_COLUMNS = ("split", "phase", "mode", "stage", "set", "subset")
_NAME_COLUMNS = ("metric", "metricname", "tag", "key", "name", "variable")
_TIME_COLUMNS = ("timestamp", "walltime", "unixtime", "datetime", "time", "date")
_ELAPSED_COLUMNS = ("elapsed", "elapsedtime", "timeelapsed", "elapseds", "elapsedsec", "runtime")
_BATCH_COLUMNS = ("batch", "batchidx", "batchindex", "batchnum", "minibatch")
_COCO = ("AP", "AP50", "AP75", "APs", "APm", "APl", "AR1", "AR10", "AR100", "ARs", "ARm", "ARl")
_GAME_SCORE = re.compile(r"(?:avg|average|mean|total)?scores?")
_YEAR_2001 = 1e9
_WRAPPER = "data/"


def parts_of(table: Table, stem: str) -> Iterator[Part]:
    """One part, or one for each run where a column such as `seed` tells several apart."""
    _put_in_order(table)
    _expand_coco(table)
    _unwrap(table)
    has_axis = any(map(is_axis, table.columns))
    epoch = table.pop(epoch_column(table.columns) or "")
    step, unit = _pop_step(table, epoch)
    if not has_axis and (tally := tally_column(table.columns)):
        step, unit = table.pop(tally), "episode"
    elif not has_axis:  # a saved history has a row for each epoch
        epoch = np.arange(1.0, table.length + 1)
    progress = _pop_inner_counter(table, epoch) if step is None and epoch is not None else None
    time, clock = _pop_time(table)
    runs = pop_runs(table, epoch if step is None else step)
    if value := column_named(table.columns, ["value"]):
        _split_by_label(table, _NAME_COLUMNS, [value], "{label}")
    _split_by_label(table, _SPLIT_COLUMNS, list(table.columns), "{label}/{name}")
    series = table_series(table, step, unit, epoch, time)
    for name, points in series.items():
        if _never_moves(points.step) and points.epoch is not None and np.ptp(points.epoch) > 0:
            points.step, points.unit = points.epoch, "epoch"  # it counts the validation batches
        if unit == "episode" and _GAME_SCORE.fullmatch(letters(name)):
            points.goal = "max"
        if "coco_eval" in name or "_mAP_" in name:
            series[name] = without_placeholder(points)
    if progress is not None:
        _place_within_epochs(series, progress)
    if list(series) == [value]:  # as TensorBoard exports one curve
        series = {stem.rpartition("-tag-")[2]: series.popitem()[1]}
    for name, own in (exported := series_by_columns(series)).items():
        yield Part(own, clock=clock, key=name.replace("/", "-"), title=name)
    if not runs and not exported:
        yield _with_lone_values(Part(series, clock=clock))
    by_rows = series_by_rows(series, list(runs.values())) if runs else []
    for settings, own in zip(runs, by_rows, strict=True):
        key = ",".join(f"{name}={value}" for name, value in settings).replace("/", "-")
        yield Part(own, clock=clock, key=key, config=dict(settings))


def _unwrap(table: Table) -> None:
    """verl puts all of a row's metrics under one key, which is no part of their names."""
    if all(name.startswith(_WRAPPER) or is_axis(name) for name in table.columns):
        table.columns = {name.removeprefix(_WRAPPER): one for name, one in table.columns.items()}


def _pop_inner_counter(table: Table, epoch: Floats) -> Floats | None:
    """How far through the training each row is, in epochs, by a counter that restarts in each.

    The files do not give an epoch's length, so its last logged row is taken as its end.
    """
    names = [name for name, _ in step_columns(table.columns)]
    name = column_named(table.columns, [*map(letters, names), *_BATCH_COLUMNS])
    if name is None or not np.array_equal(epoch, epoch.round(), equal_nan=True):
        return None
    inner = table.dense(name)
    if not (np.diff(inner)[np.diff(epoch) == 0] > 0).any():
        return None
    if not _restarts_within(table.columns[name], epoch, by_episode=False):
        return None
    del table.columns[name]
    from_zero = bool(np.nanmin(inner) == 0)
    share = (inner + from_zero) / (np.nanmax(inner) + from_zero)
    first = np.nanmin(epoch)
    return np.asarray(epoch + share - int(first == 1 or (first > 1 and not from_zero)))


def _place_within_epochs(series: Metrics, progress: Floats) -> None:
    """A metric with several points an epoch gets fractional epochs. The others keep whole ones."""
    for points in series.values():
        if points.epoch is not None and (np.diff(points.epoch) == 0).any():
            own = progress[np.asarray(points.row, np.intp)]
            if not np.isnan(own).any():
                points.step, points.epoch = None, own


def _with_lone_values(part: Part) -> Part:
    """A number on a row with no step is a setting if that row is the first, or else a result."""
    for name, points in list(part.series.items()):
        if points.step is not None and len(points.step) == 1 and np.isnan(points.step[0]):
            is_first = not np.any(np.asarray(points.row))
            value = float(points.value[0])
            value = int(value) if is_first and value.is_integer() else value
            (part.config if is_first else part.summary)[name] = value
            del part.series[name]
    return part


def _put_in_order(table: Table) -> None:
    """A spreadsheet or an export may have the latest row first."""
    axes = [name for name, _ in step_columns(table.columns)] + [epoch_column(table.columns) or ""]
    axis = table.columns.get(axes[0])
    if axis and len(axis.values) > 2 and (axis.values[1:] < axis.values[:-1]).all():
        last = table.length - 1
        for name, column in table.columns.items():
            table.columns[name] = Column(last - column.rows[::-1], column.values[::-1].copy())
        for name, cells in table.texts.items():
            table.texts[name] = {last - row: cells[row] for row in reversed(cells)}


def _expand_coco(table: Table) -> None:
    """DETR and its descendants log COCO's twelve figures as one list."""
    builder = TableBuilder()
    for name, cells in table.texts.items():
        if "coco_eval" in name:
            lists = ((row, cell) for row, cell in cells.items() if isinstance(cell, list))
            twelve = ((row, cell) for row, cell in lists if len(cell) >= len(_COCO))
            named = ((row, dict(zip(_COCO, cell, strict=False))) for row, cell in twelve)
            builder.add_rows(named, f"{name}/")
    table.columns |= builder.finish().columns


def _pop_step(table: Table, epoch: Floats | None) -> tuple[Floats | None, Unit]:
    """The first column that counts through the whole run, not within each epoch or episode."""
    candidates = step_columns(table.columns)
    episodes = [table.dense(name) for name, unit in candidates if unit == "episode"]
    outer = next(iter(episodes), None) if epoch is None else epoch
    for name, unit in candidates:
        column = table.columns[name]
        if (
            outer is not None
            and unit != "episode"
            and _restarts_within(column, outer, epoch is None)
        ):
            continue
        if _never_moves(column.values) and outer is not None:
            continue  # a constant, such as the steps of one epoch
        return table.pop(name), unit
    return None, "step"


def _never_moves(axis: Floats | None) -> bool:
    return axis is not None and len(axis) > 1 and bool((axis == axis[0]).all())


def _restarts_within(column: Column, outer: Floats, by_episode: bool) -> bool:
    moves_on = outer[column.rows][1:] > outer[column.rows][:-1]
    if by_episode and moves_on.all():  # the lengths of episodes grow too, but not every time
        return bool((column.values[1:] <= column.values[:-1]).any())
    goes_back = column.values[1:] < column.values[:-1]
    return bool(np.count_nonzero(goes_back & moves_on) > 0.25 * np.count_nonzero(moves_on))


def _pop_time(table: Table) -> tuple[Floats | None, Clock]:
    if name := column_named(table.columns, _TIME_COLUMNS):
        first = table.columns[name].values[0]
        for per_second in (1, 1000):
            if _YEAR_2001 < first / per_second < 4 * _YEAR_2001:
                time = table.dense(name) / per_second
                del table.columns[name]
                return time, "utc"
    if name := column_named(table.texts, _TIME_COLUMNS):
        stamps, time = table.texts[name], np.full(table.length, np.nan)
        with suppress(ValueError, TypeError):
            time[list(stamps)] = [seconds_of(stamp) for stamp in stamps.values()]
            zone = next(iter(stamps.values()))[10:]
            return time, "utc" if any(mark in zone for mark in "Z+-") else "local"
    name = column_named(table.columns, _ELAPSED_COLUMNS)
    if name and (np.diff(table.columns[name].values) >= 0).all():
        return table.pop(name), "elapsed"
    return None, "elapsed"


def _split_by_label(table: Table, wanted: tuple[str, ...], names: list[str], form: str) -> None:
    """Where a text column says which split or metric a row is of, each gets its own columns."""
    cells = table.texts.get(column_named(table.texts, wanted) or "", {})
    codes = {label: code for code, label in enumerate(dict.fromkeys(map(str, cells.values())))}
    if not codes or len(codes) * FEWEST_ROWS_A_RUN > table.length + 1:
        return
    labels, code_of_row = list(codes), np.full(table.length, -1)
    code_of_row[list(cells)] = [codes[str(cell)] for cell in cells.values()]
    for name in names:
        column = table.columns.pop(name)
        own = code_of_row[column.rows]
        order = np.argsort(own, kind="stable")
        for at in np.split(order, np.flatnonzero(np.diff(own[order])) + 1):
            label = labels[own[at[0]]] if own[at[0]] >= 0 else None
            told = label is None or name.lower().startswith(label.lower())
            new_name = name if told else form.format(label=label, name=name)
            table.columns[new_name] = Column(column.rows[at], column.values[at])
        check_metric_count(len(table.columns))
