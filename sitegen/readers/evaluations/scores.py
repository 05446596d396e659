"""A plain JSON or CSV file of scores that lies in a checkpoint, or is named for one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from sitegen.decode.documents import flatten, mapping, parse_json
from sitegen.decode.limits import MEGABYTE
from sitegen.decode.placeholders import fill
from sitegen.decode.table import Table, parse_table
from sitegen.decode.text import Unreadable, read_text
from sitegen.model import Benchmark
from sitegen.readers.common.logged import count, numbers_in, whole
from sitegen.readers.common.tree import File
from sitegen.readers.evaluations.saves import counted, lies_in_a_save
from sitegen.readers.evaluations.tool import (
    ERROR,
    NOTES,
    Document,
    Result,
    Tool,
    may_hold_scores,
    with_errors,
)

_MOST_SCORES = 1000  # a file with more holds a figure for each sample
_SAYS_SCORES = re.compile(r"eval|result|score|metric|bench|(?<![a-z])test", re.IGNORECASE)
_SAYS_SAMPLES = re.compile(r"pred|sample|generation|output|train_results|all_results", re.I)
_GENERAL_WORDS = re.compile(r"(?<![a-z])(?:eval(?:uation)?|result|score|metric)s?(?![a-z])", re.I)
_METRIC = re.compile(
    r"(?<![a-z])(?:acc|accuracy|top[-_]?\d|f1|em|exact|match|pass|bleu|rouge|chrf|wer|cer|loss|ppl"
    r"|perplexity|score|reward|return|success|precision|recall|auc|auroc|m?ap|m?iou|dice|psnr|ssim"
    r"|fid|mse|rmse|mae|win)(?![a-km-z])",
    re.IGNORECASE,
)
_NO_SCORE = re.compile(
    r"(?:^|[_/])(?:step|epoch|iter|iteration|checkpoint|seed|time|timestamp|runtime|seconds?|size"
    r"|lr|version)$|(?:^|[_/])(?:n|num)_|^(?:total|correct)$"
)
_SAMPLES = ("n", "samples", "n_samples", "num_samples", "total", "n_episodes", "episodes")
_SHOTS = ("shots", "n_shot", "num_fewshot")
_ERRORS = ("stderr", "sem", "se")
_TASK_COLUMNS = ("task", "benchmark", "dataset", "name", "split")
_SUMS = ("total", "sum", "average", "avg", "mean")  # rows that sum up the others
_VALUE_COLUMNS = ("value", "score", "result")


def _accepts(file: File) -> bool:
    name = file.name
    if not (counted(name.rpartition(".")[0]) or lies_in_a_save(file.folder)):
        return False
    if not may_hold_scores(name) or _SAYS_SAMPLES.search(name) or file.size() > MEGABYTE:
        return False
    says_so = bool(_SAYS_SCORES.search(f"{file.folder.up().name}/{file.folder.name}/{name}"))
    try:
        fill(file.path)
        document = _load(Path(file.path))
    except _NoScores:
        return False
    except (Unreadable, OSError):  # reading it will report that
        return bool(_SAYS_SCORES.search(name))
    return bool(document) and (says_so or any(map(_METRIC.search, document)))


class _NoScores(Unreadable):
    """The file is sound, but holds something else, such as a curve or predictions."""


def _load(path: Path) -> Document:
    """Returns the file's numbers under flat names, such as `gsm8k/acc`."""
    text = read_text(path).strip()
    notes: list[str] = []
    if path.suffix.lower() == ".json" and not text.startswith("["):
        values = flatten(mapping(parse_json(text)), separator="/")
    else:
        table = parse_table(f"{text}\n")
        values, notes = _of_table(table), table.notes
    numbers = numbers_in({k: cell for k, cell in values.items() if type(cell) in (int, float, str)})
    if len(values) > _MOST_SCORES or any(re.search(r"(?:^|/)\d+/", key) for key in numbers):
        raise _NoScores("It holds a figure for each sample, and no scores.")
    return numbers | {NOTES: notes} if numbers else {}


def _of_table(table: Table) -> Document:
    """Returns the table's numbers under flat names.

    A row is a task, a task's metric, or else the table's only one.
    """
    if table.errors:
        raise Unreadable(table.errors[0])
    texts = {name.lower(): cells for name, cells in table.texts.items()}
    tasks = next((texts[name] for name in _TASK_COLUMNS if name in texts), {})
    metrics = texts.get("metric", {})
    values: Document = {}
    for column, cells in table.columns.items():
        for row, value in zip(cells.rows.tolist(), cells.values.tolist(), strict=True):
            leaf = column
            if row in metrics and column.lower() in _VALUE_COLUMNS:
                leaf = metrics[row]
            elif row in metrics and column.lower() in _ERRORS:
                leaf = f"{metrics[row]}{ERROR}"
            key = f"{tasks[row]}/{leaf}" if row in tasks else str(leaf)
            if key in values and leaf.lower() not in (*_SAMPLES, *_SHOTS, "step", "epoch"):
                raise _NoScores(f"Several of its rows give {key}.")
            values[key] = value
    return values


def _results(document: Document, name: str) -> Iterator[Result]:
    by_task: dict[str, Document] = defaultdict(dict)
    for key, value in document.items():
        task, _, metric = key.rpartition("/")
        by_task[re.sub(r"^(?:results|metrics|scores)(?:/|$)", "", task)][metric] = value
    for task, values in (pair for pair in by_task.items() if pair[0].lower() not in _SUMS):
        facts = {key.lower(): value for key, value in values.items()}
        samples, shots, alone = (
            next((facts[key] for key in keys if key in facts), None)
            for keys in (_SAMPLES, _SHOTS, _ERRORS)
        )
        scores = [one for one in with_errors(values) if _is_score(one[0].lower())]
        for metric, value, error in scores:
            # A key that names no metric, as in `{"gsm8k": 0.4}`, names a task.
            is_task = not task and not _METRIC.search(metric)
            names = (metric, "score") if is_task else (task or _task_in(name), metric)
            benchmark = Benchmark("", *names, shots=whole(shots), samples=count(samples))
            yield Result(benchmark, value, alone if error is None and len(scores) == 1 else error)


def _is_score(key: str) -> bool:
    return key not in (*_SAMPLES, *_SHOTS, *_ERRORS) and not _NO_SCORE.search(key)


def _task_in(name: str) -> str:
    """Returns `gsm8k` for `gsm8k_results_step100.json`."""
    stem = name.rpartition(".")[0]
    if found := counted(stem):
        stem = found[0] + re.sub(r"^.*?\d+k?(?![\d])", "", found[1].name)
    return _GENERAL_WORDS.sub("", stem).strip("-_. ") or "eval"


TOOL = Tool(
    name="scores",
    title="Scores",
    reads="a JSON or CSV file of scores that lies in a checkpoint, or is named for one",
    priority=910,
    accepts=_accepts,
    results=_results,
    patterns=("*.json", "*.csv", "*.tsv", "*.JSON", "*.CSV"),
    load=_load,
)
