"""The training script of timm (PyTorch Image Models)."""

import re
from collections.abc import Iterator

from sitegen.model import Checkpoint, Plan
from sitegen.readers.api import Claim, Files, Format, Part, end_by_plan
from sitegen.readers.common.logged import (
    best_step,
    count,
    last_whole,
    load_settings,
    load_table,
    stated,
    table_series,
    track,
)
from sitegen.readers.common.tree import File, Folder
from sitegen.readers.common.weights import size_on_disk

_HEADER = re.compile(rb"\bepoch\b.*\btrain_loss\b.*\beval_(?:top1|map)\b", re.IGNORECASE)
_SAVES = ("checkpoint-*.pth.tar", "model_best.pth.tar", "last.pth.tar")
_EPOCH = re.compile(r"checkpoint-(\d{1,9})\.")


def _is_summary(name: str, head: bytes) -> bool:
    return any(map(_HEADER.search, head[:1024].split(b"\n", 5)[:5]))


def _claim(folder: Folder) -> Iterator[Claim]:
    arguments = folder.peek("args.yaml")
    if _is_summary("", folder.peek("summary.csv")) or b"\ncheckpoint_hist:" in arguments:
        yield Claim(folder, folder.find("summary.csv", "args.yaml", *_SAVES))
    for file in folder.find("*summary*.csv"):
        if _is_summary("", file.lines()):
            settings = file.name.replace("summary", "args").removesuffix("csv") + "yaml"
            yield Claim(folder, [file, File(folder, settings)], file.name)


def _read(files: Files) -> list[Part]:
    config = load_settings(files, "*args*.yaml")
    part = Part(
        config=config, provenance=stated(model=config.get("model"), seed=config.get("seed"))
    )
    for name in {files.key, "summary.csv"} & set(files.names):
        table = load_table(files, name)
        part.series = table_series(table, table.pop("epoch"), "epoch")
    metric = config.get("eval_metric", "top1")
    tracked = track(part.series, f"eval_{metric}", "min" if metric == "loss" else "max")
    last = last_whole(points.step for points in part.series.values())
    if planned := count(config.get("epochs")):
        part.plan = Plan(planned, "epoch")
    if last is not None and part.plan:
        part.end = end_by_plan(last + 1, part.plan, "epoch")
    for name in files.named(*_SAVES):
        numbered, best = _EPOCH.match(name), name.startswith("model_best")
        epoch = int(numbered[1]) if numbered else best_step(tracked) if best else last
        part.checkpoints.append(
            Checkpoint(name, epoch, "epoch", size=size_on_disk(files, [name]), best=best)
        )
    return [part]


FORMAT = Format(
    name="timm",
    priority=700,
    title="timm",
    reads="`summary.csv`; settings, plan and tracked metric from `args.yaml`; `.pth.tar` names",
    read=_read,
    patterns=("*summary*.csv", "args.yaml"),
    claim=_claim,
    recognises=_is_summary,
)
