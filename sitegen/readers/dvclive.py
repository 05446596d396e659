"""DVCLive, which writes one TSV file a metric."""

from collections.abc import Iterator

from sitegen.decode.documents import flatten
from sitegen.decode.text import check_metric_count
from sitegen.readers.api import Claim, Files, Format, Part, Points, Refusal
from sitegen.readers.common.logged import (
    load_document,
    load_settings,
    load_table,
    numbers_in,
    stated,
    table_series,
)
from sitegen.readers.common.tree import Folder

_CURVES = "plots/metrics/"


def _claim(folder: Folder) -> Iterator[Claim | Refusal]:
    for run in (folder.up(levels) for levels in range(8)):
        plots = run.children.get("plots")
        curves = plots.children.get("metrics") if plots else None
        if plots and curves and (tables := curves.find_below("*.tsv", depth=9)):
            yield Claim(run, tables + run.find("metrics.json", "params.yaml"))
            yield Refusal(plots.find_below("*.json"), "it is a DVCLive plot, not a training curve")
            return
    if folder.name == "dvclive":
        yield Claim(folder, folder.find("metrics.json", "params.yaml"))


def _read(files: Files) -> list[Part]:
    part = Part(config=load_settings(files, "params.yaml"))
    part.provenance = stated(seed=part.config.get("seed"))
    names = files.named("*.tsv")
    check_metric_count(len(names))
    for name in names:
        table = load_table(files, name)
        step, milliseconds = table.pop("step"), table.pop("timestamp")
        time = None if milliseconds is None else milliseconds / 1000
        for points in table_series(table, step, time=time).values():
            metric = name.removeprefix(_CURVES).removesuffix(".tsv")
            part.series[metric] = Points(points.value, points.step, time=points.time)
    latest = flatten(load_document(files, "metrics.json"), separator="/")
    part.summary = {name: value for name, value in numbers_in(latest).items() if name != "step"}
    return [part]


FORMAT = Format(
    name="dvclive",
    priority=580,
    title="DVCLive",
    reads="the curves in `plots/metrics/`; final values from `metrics.json`; `params.yaml`",
    read=_read,
    patterns=("*.tsv", "metrics.json"),
    claim=_claim,
)
