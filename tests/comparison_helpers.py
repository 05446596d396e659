"""Cards and results for the tests of conclusions about many runs."""

from analysis_helpers import card_of

from sitegen.comparison.compare import compare
from sitegen.settings import Settings


def card(id, last=1.0, config=None, metric="reward", **facts):
    return card_of({metric: [0, last]}, id, config=config or {}, **facts)


def seeds(folder, values, config=None, **facts):
    return [card(f"{folder}/seed-{n}", one, config, **facts) for n, one in enumerate(values)]


def results_of(cards, **settings):
    return compare(cards, Settings(**settings))


def study_of(cards, **settings):
    (study,) = results_of(cards, **settings).studies
    return study


def benchmark(scores, **facts):
    """`scores` maps each method to its seeds' values by task."""
    return [
        one
        for method, tasks in scores.items()
        for task, values in tasks.items()
        for one in seeds(f"{method}/{task}", values, {"algo": method, "env": task}, **facts)
    ]
