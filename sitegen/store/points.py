"""metrics.parquet: every point of a run, metric after metric."""

import io
import math
from collections.abc import Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from sitegen.model import Series

Array = NDArray[Any]

_SCHEMA = pa.schema(
    [
        pa.field("metric", pa.dictionary(pa.int32(), pa.string()), nullable=False),
        pa.field("step", pa.int64()),
        pa.field("epoch", pa.float64()),
        pa.field("value", pa.float64(), nullable=False),
        pa.field("time", pa.float64()),
        pa.field("attempt", pa.int32(), nullable=False),
        pa.field("superseded", pa.bool_(), nullable=False),
    ]
)
COLUMNS = tuple(_SCHEMA.names[1:])  # each is an array of `Series` too
_ENCODINGS = {
    "step": "DELTA_BINARY_PACKED",
    "epoch": "BYTE_STREAM_SPLIT",
    "value": "BYTE_STREAM_SPLIT",
    "time": "BYTE_STREAM_SPLIT",
    "attempt": "DELTA_BINARY_PACKED",
}
# A row group is the most that is held twice in memory.
_GROUP_ROWS = 1 << 16

_Piece = tuple[str, Series, slice]


def load_converters() -> None:
    """Has pyarrow import what its converters need, so that forked workers need not each do so."""
    pa.array(np.zeros(1))


def write_points(series: Mapping[str, Series]) -> bytes:
    """Encode the series as the bytes of a Parquet file."""
    sink = io.BytesIO()
    with pq.ParquetWriter(
        sink,
        _SCHEMA,
        compression="zstd",
        use_dictionary=["metric"],
        column_encoding=_ENCODINGS,
        write_statistics=False,
        store_schema=False,
    ) as writer:
        for pieces in _row_groups(series):
            columns = [_metric_column(pieces), *(_column(name, pieces) for name in COLUMNS)]
            writer.write_batch(pa.RecordBatch.from_arrays(columns, schema=_SCHEMA))
    return sink.getvalue()


def _row_groups(series: Mapping[str, Series]) -> Iterator[list[_Piece]]:
    pieces: list[_Piece] = []
    room = _GROUP_ROWS
    for name, points in series.items():
        start = 0
        while start < len(points.value):
            stop = min(len(points.value), start + room)
            pieces.append((name, points, slice(start, stop)))
            room -= stop - start
            start = stop
            if not room:
                yield pieces
                pieces, room = [], _GROUP_ROWS
    if pieces:
        yield pieces


def _metric_column(pieces: list[_Piece]) -> Any:
    lengths = [rows.stop - rows.start for _, _, rows in pieces]
    indices = np.repeat(np.arange(len(pieces), dtype=np.int32), lengths)
    names = pa.array([name for name, _, _ in pieces], pa.string())
    return pa.DictionaryArray.from_arrays(indices, names, safe=False)


def _column(name: str, pieces: list[_Piece]) -> Any:
    field = _SCHEMA.field(name)
    values = np.concatenate([filled(points, name, rows) for _, points, rows in pieces])
    # `from_pandas` turns NaN into null, which only a column that may be null wants.
    return pa.array(values, field.type, from_pandas=field.nullable)


def filled(series: Series, column: str, rows: slice | Array = slice(None)) -> Array:
    """Give these rows of a column, as NaN where the series has no such column."""
    array: Array | None = getattr(series, column)
    return np.full(len(series.value[rows]), np.nan) if array is None else array[rows]


def read_points(path: Path | BinaryIO) -> dict[str, Series]:
    """Read each metric's points. Raises ValueError or OSError if the file holds none."""
    series: dict[str, dict[str, Array]] = {}
    known: dict[tuple[str, int, bytes], Array] = {}
    try:
        # Buffering ahead starts a thread, which can abort the process as Python exits.
        with pq.ParquetFile(path, read_dictionary=["metric"], pre_buffer=False) as file:
            schema = file.schema_arrow
            if schema.types != _SCHEMA.types or schema.names != _SCHEMA.names:
                raise ValueError("its columns are not those of a record")
            batches = file.iter_batches(_GROUP_ROWS, use_threads=False)
            pieces = (piece for batch in batches for piece in _split_by_metric(batch))
            for name, own in groupby(pieces, key=itemgetter(0)):
                parts = [series[name]] if name in series else []
                series[name] = _join([*parts, *(columns for _, columns in own)], known)
    except (pa.ArrowException, IndexError, KeyError) as error:
        raise ValueError(str(error)) from error
    return {name: _as_series(columns) for name, columns in series.items()}


def _split_by_metric(batch: Any) -> Iterator[tuple[str, dict[str, Array]]]:
    metric, *others = batch.columns
    names, indices = metric.dictionary.to_pylist(), metric.indices.to_numpy()
    arrays = (column.to_numpy(zero_copy_only=False) for column in others)
    columns = dict(zip(COLUMNS, arrays, strict=True))
    columns["step"] = columns["step"].astype(np.float64, copy=False)
    starts = [0, *(np.flatnonzero(indices[1:] != indices[:-1]) + 1).tolist()][: len(indices)]
    for start, stop in zip(starts, [*starts[1:], len(indices)], strict=True):
        yield names[indices[start]], {name: array[start:stop] for name, array in columns.items()}


def _join(
    parts: list[dict[str, Array]], known: dict[tuple[str, int, bytes], Array]
) -> dict[str, Array]:
    """Joins one metric's columns. Each clock is a `known` array, where one holds the same."""
    columns = {}
    for name in COLUMNS:
        own = [part[name] for part in parts]
        joined = columns[name] = np.concatenate(own) if own[1:] else own[0]
        if name != "value":
            alike = known.setdefault((name, len(joined), joined[-1:].tobytes()), joined)
            if alike is not joined and alike.tobytes() == joined.tobytes():
                columns[name] = alike
    return columns


def _as_series(columns: dict[str, Any]) -> Series:
    for name in ("step", "epoch", "time"):
        if math.isnan(columns[name][0]) and np.isnan(columns[name]).all():
            columns[name] = None
    return Series(**columns)
