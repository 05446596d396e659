"""The settings in which a run names the weights that it started from."""

import re
from functools import lru_cache

from sitegen.model import Run

_START = re.compile(
    r"(?:^|[._])(?:model|model_?path|model_name|model_id|name_or_path|base_model|checkpoint|ckpt"
    r"|weights|pretrain(?:ed)?|policy[._]path|(?:load|init|initialize|resume|start|finetune)_from"
    r"|init|load|resume|adapters?|sft)(?:[._](?:model|checkpoint|ckpt|weights))?"
    r"(?:[._](?:path|dir|file))?$",
    re.IGNORECASE,
)
# These name a model that helps to train this one, or a place to write to.
_ANOTHER = re.compile(
    r"(?:^|\.|(?<!rollout)_)(?:ref|reference|reward|rm|teacher|critic|judge|tokenizer|processor|vae|draft|hub"
    r"|out|output|save|best|export|embedding|encoder)(?:$|[._])|^(?:checkpoint|ckpt|model)_dir$",
    re.IGNORECASE,
)


def starts_of(run: Run) -> list[str]:
    """Returns the paths and names that may be of the checkpoint that the run started from."""
    values = [run.config[key] for key in _keys(tuple(run.config))]
    return list(dict.fromkeys(value for value in values if isinstance(value, str) and value))


@lru_cache(maxsize=256)
def _keys(keys: tuple[str, ...]) -> list[str]:
    return [key for key in keys if _START.search(key) and not _ANOTHER.search(key)]
