"""A table's columns as the series of a part."""

from sitegen.decode.table import Table
from sitegen.model import Floats, Unit
from sitegen.readers.api import Points


def table_points(
    table: Table,
    step: Floats | None,
    unit: Unit = "step",
    epoch: Floats | None = None,
    time: Floats | None = None,
) -> dict[str, Points]:
    """The axes have one value a row. Columns filled in the same rows share their axes."""
    axes: dict[bytes, list[Floats | None]] = {}
    series = {}
    for name, column in table.columns.items():
        if not len(column.rows):
            continue
        filled = b"" if len(column.rows) == table.length else column.rows.tobytes()
        if filled not in axes:
            own = [None if axis is None else axis[column.rows] for axis in (step, epoch, time)]
            axes[filled] = [*own, column.rows.astype(float)]
        own_step, own_epoch, own_time, row = axes[filled]
        series[name] = Points(column.values, own_step, own_epoch, own_time, row, unit)
    return series
