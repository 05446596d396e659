"""EleutherAI's lm-evaluation-harness, in its current layout and that of 2023."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from sitegen.decode.documents import mapping
from sitegen.model import Benchmark
from sitegen.readers.common.logged import count, stated, whole
from sitegen.readers.common.tree import File
from sitegen.readers.evaluations.tool import (
    Document,
    Result,
    Tool,
    at_revision,
    by_content,
    declared_goal,
    with_errors,
)

_OWN_NAME = re.compile(r"results_\d{4}-\d\d-\d\dT[-\d.]+\.json")
_RESULTS = re.compile(rb'"results"\s*:\s*\{\s*"[^"\n]+"\s*:\s*\{')
_SIGNS = re.compile(rb'_stderr[",]|,none"|"model_args"|"alias"')
_ARGUMENT = re.compile(r"(?:^|,)\s*(\w+)=([^,]*)")
# An adapter or a delta is what was trained; `pretrained` is then only its base.
_MODEL_KEYS = ("peft", "lora_local_path", "delta", "pretrained", "model", "path")
_NO_SCORES = ("alias", "name", "sample_len", "samples")


def _recognises(name: str, head: bytes) -> bool:
    return name.lower().endswith(".json") and bool(_RESULTS.search(head) and _SIGNS.search(head))


def _accepts(file: File) -> bool:
    """Says whether the harness wrote this file.

    A file under the harness's own name is claimed even if damaged, so that this is reported.
    """
    return bool(_OWN_NAME.fullmatch(file.name)) or by_content(_recognises)(file)


def _model(document: Document) -> str:
    config = mapping(document.get("config"))
    given = config.get("model_args")
    arguments = dict(_ARGUMENT.findall(given)) if isinstance(given, str) else mapping(given)
    names = [*map(arguments.get, _MODEL_KEYS), document.get("model_name")]
    model = next(filter(None, names), "")
    return at_revision(model, arguments.get("revision") if model == names[3] else None)


def _results(document: Document, name: str) -> Iterator[Result]:
    config, suites = mapping(document.get("config")), _suites(document)
    shots, sizes, directions = (
        mapping(document.get(key)) for key in ("n-shot", "n-samples", "higher_is_better")
    )
    limit = config.get("limit")
    for task, values in (mapping(document.get("groups")) | document["results"]).items():
        size, higher = mapping(sizes.get(task)), mapping(directions.get(task))
        used, total = count(size.get("effective")), count(size.get("original"))
        partial = used < total if used and total else bool(limit)
        samples = used or count(values.get("sample_len")) or count(limit)
        shown = whole(shots.get(task, config.get("num_fewshot")))
        for way, scores in _by_filter(values).items():
            for metric, value, error in with_errors(scores):
                goal = declared_goal(higher.get(metric))
                how = way, shown, samples, partial, suites.get(task, "")
                yield Result(Benchmark("", task, metric, "", goal, *how), value, error)


def _by_filter(values: Document) -> dict[str, Document]:
    """Sorts keys such as `exact_match,strict-match` by what follows the comma."""
    found: dict[str, Document] = defaultdict(dict)
    for key, cell in values.items():
        metric, _, way = key.partition(",")
        if metric not in _NO_SCORES:
            found["" if way == "none" else way][metric] = cell
    return found


def _suites(document: Document) -> dict[str, str]:
    """Returns the outermost group of each task that is in one."""
    groups = mapping(document.get("group_subtasks"))
    above = {task: group for group, tasks in groups.items() for task in tasks if task != group}
    for task in above:
        for _ in groups:
            if above[task] not in above:
                break
            above[task] = above[above[task]]
    return above


def _facts(document: Document) -> dict[str, Any]:
    return stated(lm_eval_version=document.get("lm_eval_version"))


TOOL = Tool(
    name="lm-eval",
    title="lm-evaluation-harness",
    reads="`results_<time>.json`, and the results files of 2023 under any name",
    priority=930,
    accepts=_accepts,
    results=_results,
    model=_model,
    facts=_facts,
    recognises=_recognises,
)
