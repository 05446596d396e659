"""Saved weights beside any run, known by their names alone. None is ever loaded."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from sitegen.decode.text import is_lfs_pointer
from sitegen.model import Checkpoint, Unit
from sitegen.readers.api import Files

_MAY_BE_DATA = (".zip", ".h5", ".hdf5", ".bin", ".pkl", ".msgpack")
_EXTENSIONS = (
    *(".pt", ".pth", ".pth.tar", ".ckpt", ".safetensors", ".onnx", ".nn", ".keras"),
    *(".pdparams", ".gguf", ".distcp", *_MAY_BE_DATA),
)
_POINTER_BYTES = 200
_MOST_UNNAMED_MODELS = 50  # more tensors in one folder are a data set, unless their names say not
_SAYS_MODEL = re.compile(
    r"model|weight|check|ckpt|chkp|best|last|latest|final|epoch|step|iter|policy|agent|actor"
    r"|critic|snapshot|params|net(?![a-z])|adapter|save",
    re.IGNORECASE,
)
_NOT_MODEL = re.compile(
    r"(?:^|[\W_])(?:data|datasets?|cache|features|embeddings|replay|buffer|vecnormalize|tokenizer"
    r"|training_args|predictions|preds)(?:$|[\W_])",
    re.IGNORECASE,
)
_STATE_BESIDE = re.compile(r"optim|sched|rng_|random_states|scaler", re.IGNORECASE)
_SAVE_FOLDER = re.compile(
    r"(?:checkpoint|ckpt|(?:global_)?step|epoch|iter|save)s?[-_=]?\d+|\d+|checkpoint_[-_.\d]+",
    re.IGNORECASE,
)
_DATED = re.compile(r"checkpoint_(\d{4}-\d\d-\d\d)_(\d\d)-(\d\d)-(\d\d)")  # as Ray Train saves
_SHARD = re.compile(r"-\d+-of-\d+")
_WHOLE = r"(\d{1,15})(?!\d|\.\d|[kKM]\b)"
_BEFORE_A_COUNT = r"(?:^|/|(?:checkpoint|ckpt)[-_]?|(?:model|milestone|snapshot)[-_])"
_COUNTS: tuple[tuple[re.Pattern[str], Unit], ...] = (
    (re.compile(rf"(?:step|iter|iteration|itr)s?[-_=]?{_WHOLE}", re.IGNORECASE), "step"),
    (re.compile(r"(?<![\d.])(\d{1,15})[-_]?steps", re.IGNORECASE), "step"),
    (re.compile(rf"(?:epoch|(?<![a-z])ep)s?[-_=]?{_WHOLE}", re.IGNORECASE), "epoch"),
    (
        re.compile(rf"{_BEFORE_A_COUNT}{_WHOLE}(?:/|\.[a-z.]+$|$)"),
        "step",
    ),
)
_BEST = re.compile(r"(?<![a-z])best", re.IGNORECASE)
_FINAL = re.compile(r"(?<![a-z])final", re.IGNORECASE)


def is_weights(name: str) -> bool:
    """Whether a file of this name may hold a model's weights."""
    return name.endswith(_EXTENSIONS)


def is_save_folder(name: str) -> bool:
    """Whether a folder is named for one save, by its number or its time."""
    return bool(_SAVE_FOLDER.fullmatch(name))


def save_time(name: str) -> str | None:
    """The time in a save's name, as `Checkpoint.time` has it."""
    dated = _DATED.search(name)
    return "{}T{}:{}:{}".format(*dated.groups()) if dated else None


def size_on_disk(files: Files, names: Sequence[str]) -> int | None:
    """The bytes of one save's files, or None unless the model's weights are among them."""
    for name in filter(is_weights, names):
        base = name.rpartition("/")[2]
        if not _STATE_BESIDE.match(base) and not _NOT_MODEL.search(base):
            size = files.size([name])
            if size is not None and (
                size >= _POINTER_BYTES or not is_lfs_pointer(files.peek(name))
            ):
                return files.size(names)
    return None


def read_weights(files: Files) -> list[Checkpoint]:
    """The files of a numbered folder are one save, and so are the shards of one model."""
    saves = defaultdict(list)
    for name in files.names:
        folders = name.split("/")[:-1]
        depth = next((i + 1 for i, one in enumerate(folders) if _SAVE_FOLDER.fullmatch(one)), 0)
        numbered_too = _count(name.rpartition("/")[2])[0] is not None
        if depth and not numbered_too:
            saves["/".join(folders[:depth])].append(name)
        elif not _STATE_BESIDE.match(name.rpartition("/")[2]):
            saves[_SHARD.sub("", name)].append(name)
    return [_checkpoint(name, size_on_disk(files, members)) for name, members in saves.items()]


def models_among(folder: str, names: Iterable[str]) -> list[str]:
    """The files of a folder, given by its path in the run, that are models and not data."""
    weights = [] if _NOT_MODEL.search(folder) else sorted(filter(is_weights, names))
    crowded = len(weights) > _MOST_UNNAMED_MODELS
    return [
        name
        for name in weights
        if not _NOT_MODEL.search(name)
        and (not (crowded or name.endswith(_MAY_BE_DATA)) or _SAYS_MODEL.search(f"{folder}/{name}"))
    ]


def _count(name: str) -> tuple[int | None, Unit]:
    for pattern, unit in _COUNTS:
        if numbers := pattern.findall(name):
            return int(numbers[-1]), unit
    return None, "step"


def _checkpoint(name: str, size: int | None) -> Checkpoint:
    step, unit = _count(name)
    best, final = bool(_BEST.search(name)), bool(_FINAL.search(name))
    name = re.sub(r"^(?:\.\./)+", "", name)
    return Checkpoint(name, step, unit, time=save_time(name), size=size, best=best, final=final)
