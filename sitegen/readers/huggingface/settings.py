"""A Trainer's settings and final results. `training_args.bin` is a pickle, and stays shut."""

import re
from collections.abc import Sequence
from typing import Any

from sitegen.decode.documents import flatten, plain_value, read_json_object, read_yaml
from sitegen.decode.table import number
from sitegen.decode.text import read_text
from sitegen.readers.api import Files, Part
from sitegen.same_value import same_value

_ARGUMENTS = ("args.json", "sft_args.json", "training_args.json", "training_args.yaml")
MODEL_CARD = "README.md"
SETTINGS = (MODEL_CARD, *_ARGUMENTS, "config.json", "adapter_config.json")
RESULTS = tuple(f"{kind}_results.json" for kind in ("all", "train", "eval", "test", "predict"))

_LABEL_MAPS = ("id2label.", "label2id.")
_CARD_SETTINGS = re.compile(r"hyperparameters were used during training:\n((?:- .*\n)+)")
_CARD_VERSIONS = re.compile(r"### Framework versions\s+((?:- .*\n?)+)")
_CARD_ENTRY = re.compile(r"^- ([\w-]+):? (.+)", re.MULTILINE)


def read_settings(files: Files, folder: str, part: Part | None = None) -> Part:
    """Add the settings in one folder of the run to `part`, or to a new one."""
    part = part or Part(log="settings")
    for base in SETTINGS:
        name = f"{folder}/{base}" if folder else base
        if name not in files.names:
            continue
        with files.reading(name) as path:
            if base == MODEL_CARD:
                _add_card(part, read_text(path))
                continue
            settings = flatten((read_yaml if base.endswith(".yaml") else read_json_object)(path))
            if base in _ARGUMENTS:
                add_arguments(part, settings)
            else:
                add_model(part, settings, "model." if base == "config.json" else "adapter.")
    return part


def add_arguments(part: Part, arguments: dict[str, Any]) -> None:
    part.config |= arguments
    _add_provenance(part, "model", arguments.get("model_name_or_path") or arguments.get("model"))
    _add_provenance(part, "ms-swift version", arguments.get("swift_version"))


def add_model(part: Part, settings: dict[str, Any], prefix: str = "model.") -> None:
    kept = (key for key in settings if not key.startswith(_LABEL_MAPS))
    part.config |= {prefix + key: settings[key] for key in kept}
    if "model" not in part.provenance:
        _add_provenance(part, "model", settings.get("model_type"))
    for key in ("_name_or_path", "base_model_name_or_path"):
        _add_provenance(part, "model", settings.get(key))
    for package in ("transformers", "peft", "unsloth"):
        _add_provenance(part, f"{package} version", settings.get(f"{package}_version"))


def _add_provenance(part: Part, key: str, value: Any) -> None:
    if value and isinstance(value, str):
        part.provenance[key] = value


def _add_card(part: Part, card: str) -> None:
    """The model card that the Trainer writes may be the only safe source of its settings."""
    if listed := _CARD_SETTINGS.search(card):
        part.config |= {key: plain_value(value) for key, value in _CARD_ENTRY.findall(listed[1])}
    if listed := _CARD_VERSIONS.search(card):
        for package, version in _CARD_ENTRY.findall(listed[1]):
            _add_provenance(part, f"{package.lower()} version", version.strip())


def read_results(files: Files, parts: Sequence[Part]) -> dict[str, float]:
    """A result that is not the last point of its curve was measured apart, and is named so."""
    last = {name: p.value[-1] for part in parts for name, p in part.series.items() if len(p.value)}
    results = {}
    for name in files.named(*RESULTS):
        with files.reading(name) as path:
            for key, cell in flatten(read_json_object(path)).items():
                value = number(cell)
                if value is None or key == "epoch" or (key == "total_flos" and not value):
                    continue
                if key not in last:
                    results[key] = value
                elif key.startswith("eval_") and not same_value(value, last[key]):
                    results[f"{key} (after training)"] = value
    return results
