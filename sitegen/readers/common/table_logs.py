"""Claims and reads the tables of a writer that has no layout of its own."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations
from pathlib import PurePosixPath

from sitegen.readers.api import Claim, Files, Part
from sitegen.readers.common.logged import (
    SETTINGS_FILES,
    disagree,
    load_settings,
    load_table,
    settings_beside,
    stated,
)
from sitegen.readers.common.table_meaning import parts_of
from sitegen.readers.common.tree import File, Folder

_EXTENSIONS = ("csv", "tsv", "jsonl", "ndjson", "json", "txt", "log")
# A log with such a name describes its folder. Any other name is taken as a run's own.
_USUAL_NAME = re.compile(
    r"(?:(train|training|val|valid|validation|eval|test)[-_. ]?)?"
    r"(?:logs?|metrics|history|progress|results?|stats|loss|losses|scalars|summary)?\.\w+",
    re.IGNORECASE,
)
_NAMES_A_SPLIT = re.compile(r"train|val|eval|test", re.IGNORECASE)
_LOG_FOLDERS = ("log", "logs", "csv", "metrics")
PATTERNS = tuple(f"*.{extension}" for extension in _EXTENSIONS)


def claim_logs(folder: Folder, is_log: Callable[[str, bytes], bool]) -> Iterator[Claim]:
    """Claims the folder's tables with usual names, which describe the folder, and its settings."""
    usual = (File(folder, name) for name in sorted(filter(_USUAL_NAME.fullmatch, folder.free)))
    texts = (file for file in usual if file.name.endswith(_EXTENSIONS))
    if logs := [file for file in texts if is_log(file.name, file.rows(2**16))]:
        joins = folder.parent if folder.name in _LOG_FOLDERS else None
        yield Claim(folder, logs + settings_beside(folder), joins=joins, several=True)


def read_logs(files: Files) -> Iterator[Part]:
    """Reads each table into a part, or into one for each run that it holds."""
    settings = [] if files.key else files.named(*SETTINGS_FILES)
    config = load_settings(files, *SETTINGS_FILES) if settings else {}
    logs = [name for name in files.names if name not in settings]
    parts = []
    for name in logs:
        path = PurePosixPath(name)
        usual = _USUAL_NAME.fullmatch(path.name)
        split = usual[1] if usual and len(logs) > 1 else None
        for part in parts_of(load_table(files, name), path.stem):
            part.log, part.config = path.name, config | part.config
            part.provenance = stated(seed=part.config.get("seed"))
            if split:  # train.csv and val.csv may each have a `loss`
                part.series = {
                    metric if _NAMES_A_SPLIT.match(metric) else f"{split}/{metric}": points
                    for metric, points in part.series.items()
                }
            parts.append(part)
    by_key = defaultdict(list)
    for part in parts:
        by_key[part.key].append(part)
    pairs = (pair for own in by_key.values() for pair in combinations(own, 2))
    rivals = {one for pair in pairs if disagree(*pair) for one in pair}
    for part in rivals:  # nothing shows that one is a later attempt at the other
        part.series = {f"{part.log}/{metric}": points for metric, points in part.series.items()}
    yield from parts
