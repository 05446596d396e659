"""The `eval_info.json` of `lerobot-eval`, which names neither a checkpoint nor a step."""

import math
from collections import Counter
from collections.abc import Iterator

from sitegen.decode.documents import mapping
from sitegen.decode.text import Unreadable
from sitegen.model import Benchmark
from sitegen.readers.common.logged import count, finite
from sitegen.readers.evaluations.tool import Document, Result, Tool

_SUCCESS = "pc_success"
_METRICS = (_SUCCESS, "avg_sum_reward", "avg_max_reward")
_UNNAMED_TASK = "episodes"


def _results(document: Document, name: str) -> Iterator[Result]:
    groups = mapping(document.get("per_group"))
    if not groups:
        overall = document.get("overall") or document.get("aggregated")
        if not overall:
            raise Unreadable("It has none of `per_group`, `overall` and `aggregated`.")
        episodes = len(document.get("per_episode") or ())
        groups = {_UNNAMED_TASK: {"n_episodes": episodes} | overall}
    for group, values in groups.items():
        yield from _of_task(group, values, "")
    tasks = document.get("per_task") or ()
    sizes = Counter(task["task_group"] for task in tasks)
    for task in (task for task in tasks if sizes[task["task_group"]] > 1):
        successes = mapping(task.get("metrics")).get("successes") or ()
        share = 100 * sum(successes) / len(successes) if successes else None
        values = {_SUCCESS: share, "n_episodes": len(successes)} | task
        yield from _of_task(f"{task['task_group']}_{task['task_id']}", values, task["task_group"])


def _of_task(task: str, values: Document, suite: str) -> Iterator[Result]:
    episodes = count(values.get("n_episodes"))
    for metric in _METRICS:
        if (value := finite(values.get(metric))) is not None:
            benchmark = Benchmark("", task, metric, goal="max", samples=episodes, suite=suite)
            yield Result(benchmark, value, _error(value, episodes) if metric == _SUCCESS else None)


def _error(percent: float, episodes: int | None) -> float | None:
    """Returns the standard error of a mean of successes, as the harness defines it."""
    if episodes is None or episodes < 2 or not 0 <= percent <= 100:
        return None
    return math.sqrt(percent * (100 - percent) / (episodes - 1))


TOOL = Tool(
    name="lerobot-eval",
    title="LeRobot evaluation",
    reads="`eval_info.json`",
    priority=920,
    accepts=lambda file: True,
    results=_results,
    patterns=("eval_info.json",),
)
