"""A record is a run too: in an archive, a download or a published site."""

from collections.abc import Iterator
from pathlib import Path

from sitegen.discovery.source import RECORD
from sitegen.errors import SitegenError
from sitegen.model import Problem, Run
from sitegen.readers.api import Claim, Format
from sitegen.readers.common.tree import Folder

_FACTS, _POINTS = "run.json", "metrics.parquet"


def _claim(folder: Folder) -> Iterator[Claim]:
    """A damaged record is claimed too, so that it is reported and does not just vanish."""
    head = folder.peek(_FACTS)
    foreign = head.lstrip().startswith(b"{") and len(head) > len('{\n "sitegen_record"')
    if b'"sitegen_record"' in head or (_POINTS in folder.names and not foreign):
        yield Claim(folder, folder.find(_FACTS, _POINTS))


def read_record(folder: Path, fallback_id: str) -> Run:
    from sitegen.store import record  # discovery does without pyarrow

    try:
        return record.read(folder)
    except SitegenError as error:
        return Run(fallback_id, formats=[RECORD], problems=[Problem(_FACTS, str(error))])


FORMAT = Format(
    name=RECORD,
    priority=1000,
    title="sitegen record",
    reads="`run.json` and `metrics.parquet` from an archive or a built site",
    read=lambda files: (),
    patterns=(_FACTS,),
    claim=_claim,
)
