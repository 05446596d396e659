"""What the path of a picture, a video or a file of samples says about its name and its step."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from sitegen.discovery.media import kind_of_file, lies_with
from sitegen.discovery.source import Source
from sitegen.model import LoggedMedia

_NUMBER = r"(?P<step>\d{1,15})(?!\d)"
_MLFLOW_RUN = re.compile(r".*?(?:^|/)artifacts/")
_MLFLOW_PICTURE = re.compile(rf"(?P<name>[^/]+?)[+%]step[+%]{_NUMBER}[+%]timestamp[+%]")
_GYMNASIUM = re.compile(rf"(?P<name>.*?)-(?P<unit>episode|step)-{_NUMBER}(?:-to-step-\d+)?")
_OF_ONE_STEP = re.compile(rf"(?:completions_)?{_NUMBER}")
_HARNESS = re.compile(r"samples_(?P<name>.+)_\d{4}-\d\d-\d\dT.*")
_COUNTED = re.compile(
    rf"(?:(?<![a-z])|[-_.])(?P<unit>(?:global_?)?steps?|iter(?:ation)?|epoch|checkpoints?)[-_=/]?{_NUMBER}",
    re.IGNORECASE,
)
_NUMBERED = re.compile(rf"(?:(?P<name>.*?)(?<!episode)[-_])?{_NUMBER}")
_UNITS = {"epoch": "epoch", "iter": "iteration", "iteration": "iteration"}


def media_in(source: Source, names: list[str]) -> Iterator[LoggedMedia]:
    """Describes these files of `Source.media`, and opens none."""
    folder = Path(source.folder)
    for name in names:
        media = LoggedMedia(kind_of_file(name), "", None, folder / name)
        placed = next((one for one in source.evaluations if lies_with(name, one.file)), None)
        path = name[placed.file.rfind("/") + 1 :] if placed else _MLFLOW_RUN.sub("", name, 1)
        above, stem = posixpath.split(posixpath.splitext(path)[0])
        if above.startswith("../"):  # the folder may bear the run's name, and lie elsewhere
            above = above.lstrip("./").replace(f"/{folder.name}", "")
        (_describe_samples if media.kind == "samples" else _describe)(media, above, stem)
        media.name = re.sub("/+", "/", media.name).strip("/-_ ") or f"{media.kind}s"
        if placed:
            media.step, media.unit = placed.step, "epoch" if placed.unit == "epoch" else "step"
            media.name += f" ({placed.save})" if placed.save and placed.step is None else ""
        yield media


def _describe_samples(media: LoggedMedia, above: str, stem: str) -> None:
    if match := _OF_ONE_STEP.fullmatch(stem):
        media.name, media.step = above or "completions", int(match["step"])
    elif match := _HARNESS.fullmatch(stem):
        _count(media, above)
        media.name = match["name"]
    else:
        media.name = f"{above}/{stem}"


def _describe(media: LoggedMedia, above: str, stem: str) -> None:
    if match := _MLFLOW_PICTURE.match(stem):
        media.name, media.step = re.sub("[~#]", "/", match["name"]), int(match["step"])
    elif _count(media, above):
        media.name, media.caption = _COUNTED.sub("", above), stem
    elif media.kind == "video" and (match := _GYMNASIUM.fullmatch(stem)):
        # The recorder counts its own episodes or steps, which are not the trainer's.
        media.name, media.step = f"{above}/{match['name']}", int(match["step"])
        media.unit = f"recorder {match['unit']}"
    elif match := _count(media, stem):
        media.name = f"{above}/{_COUNTED.sub('', stem[: match.start()])}"
        media.caption = _COUNTED.sub("", stem[match.end() :]).strip("-_ ")
    elif above and (match := _NUMBERED.fullmatch(stem)):
        media.name, media.step = f"{above}/{match['name'] or ''}", int(match["step"])
        media.unit = "number"
    else:
        media.name, media.caption = above, stem


def _count(media: LoggedMedia, text: str) -> re.Match[str] | None:
    """Takes the step from such a word as `epoch_3` or `checkpoint-500`, if the text has one."""
    matches = list(_COUNTED.finditer(text))
    match = next((one for one in matches if one["unit"].lower() != "epoch"), None)
    if match := match or next(iter(matches), None):
        media.step, media.unit = int(match["step"]), _UNITS.get(match["unit"].lower(), "step")
    return match
