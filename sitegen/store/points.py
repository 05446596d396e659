"""metrics.parquet: every point of a run, metric after metric.

Arrays cross between NumPy and Arrow as raw buffers, because pyarrow's converters import pandas.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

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
_DTYPES = {
    "step": "i8",
    "epoch": "f8",
    "value": "f8",
    "time": "f8",
    "attempt": "i4",
    "superseded": "?",
}
_ENCODINGS = {
    "step": "DELTA_BINARY_PACKED",
    "epoch": "BYTE_STREAM_SPLIT",
    "value": "BYTE_STREAM_SPLIT",
    "time": "BYTE_STREAM_SPLIT",
    "attempt": "DELTA_BINARY_PACKED",
}
# A row group is the most that is held twice in memory.
_GROUP_ROWS = 1 << 18

_Piece = tuple[str, Series, slice]


def write_points(series: Mapping[str, Series]) -> bytes:
    sink = pa.BufferOutputStream()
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
            columns = [_metric_column(pieces), *(_column(name, pieces) for name in _DTYPES)]
            writer.write_batch(pa.RecordBatch.from_arrays(columns, schema=_SCHEMA))
    return bytes(sink.getvalue())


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
    names = [name.encode() for name, _, _ in pieces]
    offsets = np.cumsum([0, *map(len, names)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(names))]
    lengths = [rows.stop - rows.start for _, _, rows in pieces]
    indices = np.repeat(np.arange(len(names), dtype=np.int32), lengths)
    return pa.DictionaryArray.from_arrays(
        pa.Array.from_buffers(pa.int32(), len(indices), [None, pa.py_buffer(indices)]),
        pa.Array.from_buffers(pa.string(), len(names), buffers),
        safe=False,
    )


def _column(name: str, pieces: list[_Piece]) -> Any:
    field = _SCHEMA.field(name)
    values = np.concatenate(
        [
            np.full(rows.stop - rows.start, np.nan) if array is None else array[rows]
            for _, points, rows in pieces
            for array in [getattr(points, name)]
        ]
    )
    validity = None
    if field.nullable and (missing := np.isnan(values)).any():
        validity = pa.py_buffer(np.packbits(~missing, bitorder="little"))
        values[missing] = 0
    data = values.astype(_DTYPES[name], copy=False)
    if data.dtype == bool:
        data = np.packbits(data, bitorder="little")
    return pa.Array.from_buffers(field.type, len(values), [validity, pa.py_buffer(data)])


def read_points(path: Path) -> dict[str, Series]:
    """Raises ValueError or OSError if the file is not a table of points."""
    parts: dict[str, list[dict[str, Array]]] = {}
    try:
        with pq.ParquetFile(path, read_dictionary=["metric"]) as file:
            if file.schema_arrow.types != _SCHEMA.types or file.schema_arrow.names != _SCHEMA.names:
                raise ValueError("its columns are not those of a record")
            for batch in file.iter_batches(_GROUP_ROWS, use_threads=False):
                for name, columns in _split_by_metric(batch):
                    parts.setdefault(name, []).append(columns)
    except (pa.ArrowException, IndexError, KeyError) as error:
        raise ValueError(str(error)) from error
    return {name: _join(parts.pop(name)) for name in list(parts)}


def _split_by_metric(batch: Any) -> Iterator[tuple[str, dict[str, Array]]]:
    names = batch["metric"].dictionary.to_pylist()
    indices = _to_numpy(batch["metric"].indices, "i4")
    columns = {name: _to_numpy(batch[name], dtype) for name, dtype in _DTYPES.items()}
    starts = np.flatnonzero(np.diff(indices, prepend=-1)).tolist()
    for start, stop in zip(starts, [*starts[1:], len(indices)], strict=True):
        yield names[indices[start]], {name: array[start:stop] for name, array in columns.items()}


def _to_numpy(array: Any, dtype: str) -> Array:
    rows = slice(array.offset, array.offset + len(array))
    validity, data = array.buffers()
    if dtype == "?":
        return _bits(data)[rows]
    values = np.frombuffer(data, dtype, count=rows.stop)[rows]
    if array.null_count:
        return np.where(_bits(validity)[rows], values, np.nan)
    return values.astype(np.float64) if dtype == "i8" else values


def _bits(buffer: Any) -> Array:
    return np.unpackbits(np.frombuffer(buffer, np.uint8), bitorder="little").view(bool)


def _join(parts: list[dict[str, Array]]) -> Series:
    columns: dict[str, Any] = {
        name: np.concatenate([part[name] for part in parts]) for name in _DTYPES
    }
    for name in ("step", "epoch", "time"):
        if np.isnan(columns[name]).all():
            columns[name] = None
    return Series(**columns)
