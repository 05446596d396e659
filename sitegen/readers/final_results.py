"""A folder with a training's settings and final results, and no curve."""

import re
from collections.abc import Iterator

from sitegen.decode.documents import flatten, read_json_object
from sitegen.readers.api import Claim, Files, Format, Part
from sitegen.readers.common.logged import SETTINGS_FILES, load_settings, numbers_in, settings_beside
from sitegen.readers.common.tree import PEEK_BYTES, Folder

_RESULTS = ("*metrics*.json", "*result*.json", "*scores*.json")
_KIND_OF_FILE = re.compile(r"[-_.]?(?:metrics|results?|scores|\.json$)")
_OF_A_TRAINING = re.compile(rb"""(?i)(?:\blr|_lr|learning.?rate|epochs|n_estimators)["']?:""")
_A_RESULT = re.compile(rb'(?i)(?:loss|acc|f1|auc|mse|mae|reward|score|error)[^"]{0,40}": ?-?\d')


def claim_results(folder: Folder) -> Claim | None:
    """The folder's settings and results, if it has both. Discovery asks once all logs are known."""
    settings = [] if folder.free.isdisjoint(SETTINGS_FILES) else settings_beside(folder)
    if not any(_OF_A_TRAINING.search(file.lines()) for file in settings):
        return None
    small = (file for file in folder.find(*_RESULTS) if file.size() <= PEEK_BYTES)
    results = [file for file in small if _is_results(file.lines())]
    return Claim(folder, settings + results) if results else None


def _is_results(content: bytes) -> bool:
    return content.lstrip().startswith(b"{") and bool(_A_RESULT.search(content))


def _read(files: Files) -> Iterator[Part]:
    part = Part(config=load_settings(files, *SETTINGS_FILES))
    for name in files.named(*_RESULTS):
        words = _KIND_OF_FILE.sub("", name).strip("-_.")  # such as `test`
        with files.reading(name) as path:
            part.summary |= numbers_in(flatten(read_json_object(path), words and f"{words}/"))
    yield part


FORMAT = Format(
    name="results",
    priority=90,
    title="Final results",
    reads="a folder with no log, but a `config`, `args` or `params` file and results such as "
    "`metrics.json`, where such folders outnumber the runs with logs",
    read=_read,
)
