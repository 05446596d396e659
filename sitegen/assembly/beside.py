"""Reads the settings, final results and weights that lie beside a run's logs."""

from collections.abc import Sequence
from pathlib import Path

from sitegen.decode.documents import flatten, parse_yaml, read_json_object
from sitegen.decode.limits import MEGABYTE
from sitegen.decode.text import read_text
from sitegen.discovery.names import split_word
from sitegen.discovery.source import Source
from sitegen.model import Problem, SourceFile
from sitegen.readers.api import Files, Part
from sitegen.readers.common.logged import load_settings, numbers_in
from sitegen.readers.common.safetensors import parameter_count
from sitegen.readers.common.table_sniffing import is_axis
from sitegen.readers.common.weights import read_weights
from sitegen.same_value import same_value

_OVERRIDES = ".hydra/overrides.yaml"
_MOST_RESULTS = 200  # a file with more holds a figure for each sample


def read_beside(source: Source, logged: Sequence[Part]) -> tuple[Part, list[SourceFile]]:
    """A part whose facts give way to those of every log, and the files that it was read from."""
    part = Part()
    folder = Path(source.folder)
    files = Files(folder, [name for name in source.settings if not name.endswith(_OVERRIDES)])
    part.config = load_settings(files, "*") if files.names else {}
    for name in (name for name in source.settings if name.endswith(_OVERRIDES)):
        with files.reading(name) as path:
            if isinstance(overrides := parse_yaml(read_text(path, MEGABYTE)), list) and overrides:
                part.provenance["overrides"] = " ".join(map(str, overrides))
    for name in source.results:
        if (files.size([name]) or 0) <= MEGABYTE:
            with files.reading(name) as path:
                part.summary |= _results(name, numbers_in(flatten(read_json_object(path))), logged)
    # They were taken for their names alone, so one that is something else costs nothing.
    part.problems = [Problem(one.file, one.message, "note") for one in files.problems]
    part.checkpoints = read_weights(Files(folder, source.weights)) if source.weights else []
    part.provenance |= parameter_count(Files(folder, source.file_names()))
    kinds = dict.fromkeys(source.settings, "settings") | dict.fromkeys(source.results, "results")
    return part, [SourceFile(name, kinds[name]) for name in sorted(files.opened)]


def _results(file: str, values: dict[str, float], logged: Sequence[Part]) -> dict[str, float]:
    """A result that bears a curve's name but is not its last point was measured apart."""
    last = {name: p.value[-1] for part in logged for name, p in part.series.items() if len(p.value)}
    split = split_word([file.rpartition("/")[2]])
    results = {}
    for key, value in values.items() if len(values) <= _MOST_RESULTS else ():
        name = f"{split}/{key}" if split and not split_word([key]) else key
        if is_axis(key):
            continue
        if name not in last:
            results[name] = value
        elif not same_value(value, last[name], rounded=True):
            results[f"{name} (after training)"] = value
    return results
