"""Counts a model's parameters from the headers of its safetensors files. No tensor is read."""

import math
import re
from collections import defaultdict
from typing import Any

import jiter

from sitegen.readers.api import Files

_LENGTH_BYTES = 8
_LONGEST_HEADER = 25_000_000  # the Hub refuses longer ones
_SHARD = re.compile(r"-\d+-of-(\d+)")
_NOT_THE_MODEL = re.compile(r"optim|sched|rng|scaler|normaliz|processor|(?<![a-z])ema(?![a-z])")
# Several values share one of these cells, so their shapes undercount.
_PACKED = re.compile(r"qweight|absmax|quant_state|weight_packed|_blocks$")


def read_header(files: Files, name: str) -> dict[str, Any]:
    """Each tensor's type and shape by its name. Empty if the file has no whole header."""
    length = int.from_bytes(files.peek(name, _LENGTH_BYTES), "little")
    if not 0 < length <= _LONGEST_HEADER:
        return {}
    try:
        header = jiter.from_json(files.peek(name, _LENGTH_BYTES + length)[_LENGTH_BYTES:])
    except ValueError:
        return {}
    return {k: v for k, v in header.items() if k != "__metadata__"} if type(header) is dict else {}


def parameter_count(files: Files) -> dict[str, int]:
    """The provenance entry for the last saved model, or nothing where a count would be wrong."""
    models = defaultdict(list)
    for name in files.names:
        if name.endswith(".safetensors") and not _NOT_THE_MODEL.search(name):
            models[_SHARD.sub("", name)].append(name)
    if not models:
        return {}
    last = max(models, key=lambda name: ("model." in name, len(name), name))
    shards = _SHARD.search(models[last][0])
    headers = [read_header(files, name) for name in models[last]]
    tensors = {name: tensor for header in headers for name, tensor in header.items()}
    missing = not all(headers) or (shards and int(shards[1]) != len(headers))
    if missing or any(map(_PACKED.search, tensors)):
        return {}
    try:
        count = sum(math.prod(map(int, tensor["shape"])) for tensor in tensors.values())
    except (TypeError, ValueError, KeyError, OverflowError):
        return {}
    return {"adapter parameters" if "adapter" in last.rpartition("/")[2] else "parameters": count}
