"""Hugging Face's lighteval."""

from collections.abc import Iterator

from sitegen.decode.documents import mapping
from sitegen.model import Benchmark, Goal
from sitegen.readers.common.logged import count, whole
from sitegen.readers.evaluations.tool import (
    Document,
    Result,
    Tool,
    at_revision,
    by_content,
    declared_goal,
    with_errors,
)

_AVERAGE = ":_average"


def _recognises(name: str, head: bytes) -> bool:
    return name.lower().endswith(".json") and b'"config_general"' in head


def _model(document: Document) -> str:
    general = mapping(document.get("config_general"))
    config = mapping(general.get("model_config"))
    return at_revision(general.get("model_name"), config.get("revision"))


def _task(key: str) -> tuple[str, int | None]:
    """Returns the name and the shots in `name|shots`, which earlier had a suite in front."""
    words = [word for word in key.split("|") if not word.isdigit()]
    numbers = [word for word in key.split("|") if word.isdigit()]
    return words[-1] if words else key, whole(numbers[0]) if numbers else None


def _results(document: Document, name: str) -> Iterator[Result]:
    limit = count(mapping(document.get("config_general")).get("max_samples"))
    configs = {_task(key)[0]: one for key, one in mapping(document.get("config_tasks")).items()}
    # `all` is the mean of whichever tasks one command ran, so it differs from file to file.
    for key, values in (pair for pair in document["results"].items() if pair[0] != "all"):
        task, shots = _task(key)
        config = mapping(configs.get(task))
        used, total = (count(config.get(f"{kind}_num_docs")) for kind in ("effective", "original"))
        partial = bool(limit) and not (total and total <= (limit or 0))
        suite = task.partition(":")[0] if ":" in task and not task.endswith(_AVERAGE) else ""
        goals = _goals(config)
        for metric, value, error in with_errors(values):
            how = goals.get(metric), "", shots, used or limit, partial, suite
            yield Result(Benchmark("", task.removesuffix(_AVERAGE), metric, "", *how), value, error)


def _goals(config: Document) -> dict[str, Goal | None]:
    """Returns each metric's direction. A group of metrics states them by name."""
    goals: dict[str, Goal | None] = {}
    for metric in map(mapping, config.get("metrics") or config.get("metric") or ()):
        higher = metric.get("higher_is_better")
        by_name = higher if isinstance(higher, dict) else {str(metric.get("metric_name")): higher}
        goals |= {name: declared_goal(one) for name, one in by_name.items()}
    return goals


TOOL = Tool(
    name="lighteval",
    title="lighteval",
    reads="`results_<time>.json`",
    priority=940,
    accepts=by_content(_recognises),
    results=_results,
    model=_model,
    recognises=_recognises,
)
