"""What a path says about the checkpoint that it names."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from sitegen.model import Unit
from sitegen.readers.common.tree import Folder

_COUNTED = re.compile(
    r"(?<![a-z])(?:(?:checkpoint|ckpt)[-_=]?)?"
    r"(checkpoint|ckpt|(?:global_?)?step|iter(?:ation)?|epoch)[-_= ]?(\d{1,15})(k(?![a-z]))?"
    r"(?!\d|\.\d|[a-z])",
    re.IGNORECASE,
)
_PADDED = re.compile(r"0[0-9]{4,14}|[0-9]{4}00")  # as LeRobot numbers its saves
_NAMED = re.compile(
    r"(?:(?:checkpoint|model)[-_])?(?:best|final|last|latest|merged)"
    r"(?:[-_](?:checkpoint|ckpt|model|merged))?(?:\.(?:pth?|ckpt|safetensors))?",
    re.IGNORECASE,
)
_STEM_AND_PADDED = re.compile(r"(.*[^\W_])(?<!\d{8})[-_](0[0-9]{4,5}|[0-9]{4}00)")
GENERAL_WORDS = re.compile(
    r"(?<![a-z])(?:(?:lm[-_]?)?eval(?:uation)?|result|score|metric|benchmark|output|out)s?(?![a-z])",
    re.IGNORECASE,
)
_FOLDERS_OF_SAVES = ("checkpoints", "ckpts", "weights")


class Save(NamedTuple):
    """A checkpoint, as a path names it."""

    name: str = ""  # empty for the model that lies in a run's folder itself
    step: int | None = None
    unit: Unit = "step"


def path_parts(path: str) -> list[str]:
    """Splits a path of any system."""
    return [part for part in re.split(r"[/\\]+", path) if part not in ("", ".", "..")]


def is_hub_name(model: str) -> bool:
    """Tells whether a model's name may be `owner/name`, and so no folder of that name."""
    return bool(re.fullmatch(r"\w[\w.-]*/[\w.-]+", model))


@lru_cache(maxsize=1 << 12)
def counted(name: str) -> tuple[str, Save] | None:
    """Splits `70m_step1000` into what stands before the count, and the save."""
    matches = list(_COUNTED.finditer(name))
    if not matches:
        return None
    match = next((one for one in matches[::-1] if one[1].lower() != "epoch"), matches[-1])
    step = int(match[2]) * (1000 if match[3] else 1)
    unit: Unit = "epoch" if match[1].lower() == "epoch" else "step"
    start = matches[0].start()
    return name[:start].rstrip("-_.= "), Save(name[start:], step, unit)


def named_for_save(name: str, above: Sequence[str]) -> tuple[str, Save] | None:
    """Splits a folder's name as `counted` does, and among evaluations `act_010000` too."""
    padded = _STEM_AND_PADDED.fullmatch(name) if _among_evaluations(above) else None
    return counted(name) or (padded and (padded[1], Save(padded[2], int(padded[2]))))


def _among_evaluations(above: Sequence[str]) -> bool:
    return any("eval" in name for name in above[-2:])


def names_above(folder: Folder) -> list[str]:
    """Returns the names of the two folders above this one, the nearer last."""
    return [folder.up(2).name, folder.up().name]


def split_save(parts: Sequence[str]) -> tuple[list[str], Save]:
    """Splits a model's path into the folder of its run, and its checkpoint.

    The last count is meant, since a run's own name may hold one.
    """
    for place in reversed(range(len(parts))):
        part, above, below = parts[place], list(parts[:place]), parts[place + 1 :]
        in_saves = bool(above) and above[-1] in _FOLDERS_OF_SAVES
        run = above[:-1] if in_saves else above
        if found := named_for_save(part, above):
            stem, save = found
            name = "/".join([save.name, *below])
            return [*above, stem] if stem else run, save._replace(name=name)
        if _PADDED.fullmatch(part) or (in_saves and re.fullmatch("[0-9]{1,15}", part)):
            return run, Save("/".join([part, *below]), int(part))
    for place in range(max(0, len(parts) - 2), len(parts)):
        if _NAMED.fullmatch(parts[place]):
            in_saves = place > 0 and parts[place - 1] in _FOLDERS_OF_SAVES
            return list(parts[: place - in_saves]), Save("/".join(parts[place:]))
    return list(parts), Save()


def without_lead(path: str, model: str) -> str:
    """Takes out of a file's path the folders that lead to its model, if that path is absolute.

    The tools spell them out, as in `__scratch__jdoe__sft`, where masking would not know them.
    """
    lead = split_save(path_parts(model))[0][:-1]
    if not lead or not re.match(r"[/\\~]|[A-Za-z]:", model):
        return path
    words = re.findall(r"[^\W_]+", "/".join(lead))
    return re.sub(rf"(?<![^/])[_.~]*{'[^a-zA-Z0-9]+'.join(words)}[_/]+", "", path, count=1)


def is_save(folder: Folder) -> bool:
    """Tells whether a folder is named for a checkpoint, and not for a choice, as `lr1_epoch5`."""
    above = names_above(folder)
    found = named_for_save(folder.name, above)
    if found is None:
        numbered = folder.name.isdigit() and folder.up().name in _FOLDERS_OF_SAVES
        # Elsewhere, such a number is a run's own, or a time of day.
        return numbered or (_among_evaluations(above) and bool(_PADDED.fullmatch(folder.name)))
    stem, save = found
    is_plain = not stem or save.name.lower().startswith(("check", "ckpt"))
    is_evaluated = _among_evaluations(above) and save.unit != "epoch" and not _has_log(folder)
    return save.name[-1].isdigit() and (is_plain or is_evaluated)


def _has_log(folder: Folder) -> bool:
    """Says whether a folder holds more than results, and so may be a run's own."""
    return not all(re.search(r"\.json$|result|score|sample", name) for name in folder.names)


@lru_cache(maxsize=16)  # each tool asks it of each file in a folder
def lies_in_a_save(folder: Folder) -> bool:
    """Tells whether this folder or one of the two above it is a checkpoint's."""
    return any(is_save(folder.up(levels)) for levels in range(3))
