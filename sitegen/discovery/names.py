"""What a path says of a training, apart from the words that only say what kind of file it holds.

`tb/exp1`, `logs/exp1.out` and `exp1/eval_logs` all name `exp1`.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from sitegen.readers.common.event_logs import SPLIT_FOLDER
from sitegen.readers.common.tree import Folder

Name = tuple[str, ...]

_KINDS_OF_FOLDER = re.compile(
    r"(?:tb|tf|tensorboard|train|eval)?(?:log(?:s|dir|ging|ger)?|events)|tbx?|tensorboardx?|csv"
    r"|summar(?:y|ies)|metrics?|scalars|monitors?|history|progress|results?|stats|scores|curves?"
    r"|wandb|lightning|slurm|console|std(?:out|err)|out(?:puts?)?|err|runs|evals|evaluations"
    r"|checkpoints?|ckpts?|blobs"
)
# A file is also named for what it measures or holds. A folder so named may be an experiment.
_KINDS_OF_FILE = re.compile(
    r"loss(?:es)?|acc(?:uracy|uracies|s)?|rewards?|returns?|lr|epochs?|episodes?|steps?|per|final"
    r"|nohup|main|run|export|config|cfg|args|h?params|hyperparam(?:eter)?s|opt|settings"
)
_KINDS_OF_SAVE = re.compile(r"weights|models?|saved?|saves|snapshots|best|final|last")
_WORD = re.compile(r"[^\W_]+")
_ENDING = re.compile(r"(?:-tag-.*|\.log)?\.[A-Za-z]+$")  # TensorBoard names an export by its tag
_EXPORT_TIME = re.compile(r"(?<=wandb_export).*")
_SOURCE_CODE = (".py", ".ipynb", ".toml")


def name_of(folder: Folder, file_name: str = "") -> Name:
    """The words of the path below RUNS that may tell one training from another."""
    words = [word for part in parts_of(folder) for word in _own_words(part)]
    stem = _EXPORT_TIME.sub("", _ENDING.sub("", file_name))
    return (*words, *(word for word in _own_words(stem) if not _KINDS_OF_FILE.fullmatch(word)))


def name_of_saves(folder: Folder) -> Name:
    """As `name_of`, for a folder of weights such as `saved_models/exp1`."""
    return tuple(word for word in name_of(folder) if not _KINDS_OF_SAVE.fullmatch(word))


def parts_of(folder: Folder) -> list[str]:
    """The folder's path below RUNS."""
    parts = []
    while folder.parent:
        parts.append(folder.name)
        folder = folder.parent
    return parts[::-1]


def home_of(folder: Folder) -> Folder:
    """The nearest folder, from this one upwards, that is not just named for what it holds."""
    while folder.parent and not _own_words(folder.name):
        folder = folder.parent
    return folder


def hydra_job(folder: Folder) -> Folder | None:
    """The nearest folder, from this one upwards, in which Hydra saved a job's settings."""
    at: Folder | None = folder
    while at and ".hydra" not in at.children:
        at = at.parent
    return at


def split_word(parts: Iterable[str]) -> str:
    """The last word in these names that stands for a split, such as `val`, or else nothing."""
    words = [word for part in parts for word in _WORD.findall(part)]
    return next((word for word in words[::-1] if SPLIT_FOLDER.fullmatch(word)), "")


def in_order(path: str) -> list[str]:
    """A key that sorts names by their numbers, and a name before those that add to its stem."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path).split(".")


def is_project(folder: Folder) -> bool:
    """Whether it holds source code, so that its files need not be of any one training."""
    return "src" in folder.children or any(name.endswith(_SOURCE_CODE) for name in folder.names)


def is_within(folder: Folder | None, top: Folder) -> bool:
    """Whether the folder is `top` or lies below it."""
    while folder and folder is not top:
        folder = folder.parent
    return folder is top


@lru_cache(maxsize=4096)
def _own_words(part: str) -> Name:
    return tuple(
        word
        for word in _WORD.findall(part.lower())
        if not _KINDS_OF_FOLDER.fullmatch(word) and not SPLIT_FOLDER.fullmatch(word)
    )
