"""The table of results in a Trainer's model card, which on the Hub is often the only curve."""

import re

from sitegen.decode.table import table_from_rows
from sitegen.model import Plan
from sitegen.readers.api import Part, Precision, end_by_plan
from sitegen.readers.common.logged import count, last_whole
from sitegen.readers.huggingface.rows import history_part

_TABLE = re.compile(r"^### Training results\s+((?:\|.*\n?)+)", re.MULTILINE)
_PLANNED = re.compile(r"^- (num_epochs|training_steps): ([\d.]+)", re.MULTILINE)
_NAMES = {"Training Loss": "loss", "Train Loss": "loss", "Epoch": "epoch", "Step": "step"}


def has_results(head: bytes) -> bool:
    """Whether this is the beginning of a card with a table of training results."""
    is_card = head.lstrip(b"\xef\xbb\xbf").startswith(b"---")  # a project's README may quote one
    return is_card and b"### Training results" in head and b"| Epoch" in head and b" Loss" in head


def read_card_results(card: str) -> Part | None:
    """The table as the history that it was drawn from, with a row for each evaluation."""
    table = _TABLE.search(card)
    lines = table[1].strip().split("\n") if table else []
    cells = [[cell.strip() for cell in line.strip().strip("|").split("|")] for line in lines]
    if len(cells) < 3:
        return None
    names = [_metric(title) for title in cells[0]]
    rows = ({n: c for n, c in zip(names, row, strict=False) if c != "No log"} for row in cells[2:])
    part = history_part(table_from_rows(rows))
    part.log, part.precision = "card", Precision.ROUNDED
    planned = {key: count(value) for key, value in _PLANNED.findall(card)}
    every = part.series.values()
    if steps := planned.get("training_steps"):
        part.plan, reached = Plan(steps, "update"), last_whole(one.step for one in every)
    else:
        epochs, reached = planned.get("num_epochs"), last_whole(one.epoch for one in every)
        part.plan = Plan(epochs, "epoch") if epochs else None
    if part.plan and reached is not None and reached >= part.plan.steps:
        part.end = end_by_plan(reached, part.plan, part.plan.unit)  # else it may evaluate seldom
    return part


def _metric(title: str) -> str:
    """The card drops `eval_` from each name, and writes the rest as words."""
    words = title.removeprefix("Validation ").lower().replace(" ", "_")
    return _NAMES.get(title) or (words if words.startswith("train_") else f"eval_{words}")
