"""Keras's CSVLogger: `epoch`, then the sorted metrics, each `val_` one with a twin."""

from sitegen.decode.header import find_header
from sitegen.decode.text import Unreadable, decode
from sitegen.readers.api import Format
from sitegen.readers.common.table_logs import PATTERNS, claim_logs, read_logs


def _is_log(name: str, head: bytes) -> bool:
    try:
        header = find_header(decode(head[:4096])) if b"val_loss" in head[:4096] else None
    except Unreadable:
        return False
    first, *metrics = header.names if header else [""]
    twinned = all(metric.removeprefix("val_") in metrics for metric in metrics)
    return first == "epoch" and "val_loss" in metrics and twinned and metrics == sorted(metrics)


FORMAT = Format(
    name="keras",
    priority=290,
    title="Keras CSVLogger",
    reads="its table, under any name and with any separator; appended fits as attempts",
    read=read_logs,
    patterns=PATTERNS,
    claim=lambda folder: claim_logs(folder, _is_log),
    recognises=_is_log,
)
