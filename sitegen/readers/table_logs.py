"""Any CSV, TSV or JSON-lines log with a step, iteration or epoch column."""

from sitegen.readers.api import Format
from sitegen.readers.common.table_logs import PATTERNS, claim_logs, read_logs
from sitegen.readers.common.table_sniffing import first_rows, is_training_log


def _is_log(name: str, head: bytes) -> bool:
    return is_training_log(name, first_rows(head))


FORMAT = Format(
    name="table",
    priority=280,
    title="Table log",
    reads="the numeric columns of any CSV, TSV or JSON-lines file with a step, iteration, "
    "episode or epoch column; a `config` or `args` file beside it",
    read=read_logs,
    patterns=PATTERNS,
    claim=lambda folder: claim_logs(folder, _is_log),
    recognises=_is_log,
)
