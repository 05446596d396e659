"""Results across tasks, with intervals from a bootstrap that is stratified by task.

The statistics are those of Agarwal et al., "Deep Reinforcement Learning at the Edge of the
Statistical Precipice" (2021), and of its library rliable.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, repeat

import numpy as np
from numpy.typing import NDArray

from sitegen.analysis.formatting import count_phrase, listing
from sitegen.comparison.normalize import scales
from sitegen.comparison.results import Entry, Study
from sitegen.model import Floats, Goal

STATISTICS = ("iqm", "mean", "median")
RESAMPLES = 10_000
_PLOT_RESAMPLES = 2_000  # for profiles and pairs, which are many and are read by eye
_BLOCK = 100_000  # values resampled at once: few enough to stay in the processor's cache
_MOST_PAIRED = 12

Scores = Sequence[Floats]  # one method's runs, task by task


@dataclass(slots=True)
class Estimate:
    """A statistic with its 95% interval, which is None if no task has two seeds."""

    method: str
    statistic: str
    value: float
    low: float | None
    high: float | None


@dataclass(slots=True)
class Improvement:
    """The probability that a run of `method` beats a run of `over`, on a task picked at random."""

    method: str
    over: str
    value: float
    low: float | None
    high: float | None


@dataclass(slots=True)
class Profile:
    """For each method, the share of its runs that beat each threshold, with a 95% band."""

    thresholds: Floats
    shares: dict[str, tuple[Floats, Floats, Floats]]  # the share, and the band's low and high


@dataclass(slots=True, eq=False)
class Aggregates:
    """A study's methods, over the tasks that they all have."""

    metric: str
    goal: Goal | None
    tasks: list[str | None]
    left_out_tasks: list[str | None]
    scores: dict[str, Scores]  # normalized; by method, the best IQM first
    estimates: list[Estimate]
    is_normalized: bool
    scale_note: str  # how the scores were normalized
    caveats: list[str]  # on methods that are left out, and on lost seeds

    @property
    def notes(self) -> list[str]:
        """Sentences that say what the figures mean, and what they rest on."""
        names = [task for task in self.tasks if task]
        which = " that all these methods have" * bool(self.left_out_tasks)
        over = [f"Over {count_phrase(len(names), 'task')}{which}: {', '.join(names)}."]
        return [self.scale_note, _interval_note(self.estimates), *over * bool(names), *self.caveats]

    @property
    def methods(self) -> list[str]:
        """The methods, the best IQM first."""
        return list(self.scores)


def aggregate(study: Study, normalize: str = "minmax") -> Aggregates | None:
    """Returns the IQM, mean and median of each method, or None if the study has no scores."""
    scored = {
        ranking.task: {entry.method: entry for entry in ranking.entries}
        for ranking in study.rankings
        if any(entry.scores for entry in ranking.entries)
    }
    if len(scored) > 1:
        scored.pop(None, None)
    if not scored or study.metric is None:
        return None
    methods, tasks = _shared(scored)
    counted = {
        task: [v for e in scored[task].values() for v in e.scores.values()] for task in tasks
    }
    scale, how = scales(counted, normalize)
    worst = {task: (max if study.goal == "min" else min)(counted[task]) for task in tasks}
    scores: dict[str, Scores] = {
        method: [
            (_with_lost_seeds(scored[task][method], worst[task]) - scale[task][0]) / scale[task][1]
            for task in tasks
        ]
        for method in methods
    }
    found = _estimates(scores)
    methods.sort(key=lambda method: found[method][0].value * (1 if study.goal == "min" else -1))
    estimates = [estimate for method in methods for estimate in found[method]]
    rest = [task for task in study.tasks if task not in counted]
    caveats = []
    if dropped := sorted({*study.methods} - {*methods}):
        caveats.append(f"Left out, for sharing too few tasks: {listing(dropped, 12)}.")
    if lost := [m for m in methods if any(scored[task][m].lost for task in tasks)]:
        caveats.append(f"The seeds that {listing(lost, 6)} lost count as their task's worst score.")
    in_order, scaled = {method: scores[method] for method in methods}, normalize != "none"
    return Aggregates(
        study.metric, study.goal, tasks, rest, in_order, estimates, scaled, how, caveats
    )


def profile(found: Aggregates, points: int = 101) -> Profile:
    """Returns the performance profile, in which every task weighs the same."""
    every = np.concatenate([runs for scores in found.scores.values() for runs in scores])
    thresholds = np.linspace(every.min(), every.max(), points)
    shares = {}
    for method, scores in found.scores.items():
        runs = np.concatenate(scores)[:, None]
        beats = (runs < thresholds if found.goal == "min" else runs > thresholds) / len(scores)
        weights = np.concatenate([np.full(len(own), 1 / len(own)) for own in scores])
        resampled = np.hstack(_resampled_weights(scores, seed=0)) @ beats
        low, high = np.percentile(resampled, [2.5, 97.5], axis=0)
        shares[method] = weights @ beats, low, high
    return Profile(thresholds, shares)


def improvements(found: Aggregates) -> list[Improvement]:
    """Returns the probability of improvement for each pair of the best methods. A tie is half."""
    if found.goal is None:
        return []
    leaders = found.methods[:_MOST_PAIRED]
    weights = {m: _resampled_weights(found.scores[m], seed) for seed, m in enumerate(leaders)}
    sign = 1 if found.goal == "max" else -1
    pairs = []
    for method, over in combinations(leaders, 2):
        ours, theirs = found.scores[method], found.scores[over]
        wins = [(1 + sign * np.sign(x[:, None] - y)) / 2 for x, y in zip(ours, theirs, strict=True)]
        tasks = zip(weights[method], wins, weights[over], strict=True)
        resampled = np.mean([np.einsum("ij,ij->i", x @ won, y) for x, won, y in tasks], axis=0)
        ends = _ends(resampled) if _has_seeds([*ours, *theirs]) else (None, None)
        pairs.append(Improvement(method, over, float(np.mean([w.mean() for w in wins])), *ends))
    return pairs


def _shared(scored: dict[str | None, dict[str, Entry]]) -> tuple[list[str], list[str | None]]:
    """Returns all methods and the tasks that they share.

    If they share none, the methods with the fewest tasks are dropped, so as to keep the most cells.
    """
    tasks_of: dict[str, set[str | None]] = {}
    for task, entries in scored.items():
        for method in entries:
            tasks_of.setdefault(method, set()).add(task)
    methods = sorted(tasks_of, key=lambda method: (-len(tasks_of[method]), method))
    shared = [tasks_of[methods[0]]]
    for method in methods[1:]:
        shared.append(shared[-1] & tasks_of[method])
    count = len(methods)
    if not shared[-1]:
        count = max(range(1, count), key=lambda n: ((n - 1) * len(shared[n - 1]), -n))
    return methods[:count], [task for task in scored if task in shared[count - 1]]


def _with_lost_seeds(entry: Entry, worst: float) -> Floats:
    return np.sort([*entry.scores.values(), *[worst] * entry.lost])


def _has_seeds(scores: Scores) -> bool:
    return any(len(runs) > 1 for runs in scores)


def _estimates(scores: dict[str, Scores]) -> dict[str, list[Estimate]]:
    """Methods with equally many seeds share their draws, which no single interval can tell."""
    by_sizes: dict[tuple[int, ...], dict[str, Floats]] = defaultdict(dict)
    for method, own in scores.items():
        by_sizes[tuple(map(len, own))][method] = np.concatenate(own)
    found = {}
    for counts, runs in by_sizes.items():
        sizes, blocks = np.array(counts), defaultdict(list)
        for picks in _picks(sizes, RESAMPLES, 0) if max(counts) > 1 else ():
            for method, values in runs.items():
                blocks[method].append(_statistics(values.take(picks), sizes))
        for method, values in runs.items():
            exact = _statistics(values[None].copy(), sizes)[:, 0].tolist()
            ends = map(_ends, np.hstack(blocks[method])) if blocks else repeat((None, None))
            rows = zip(STATISTICS, exact, ends, strict=False)
            found[method] = [Estimate(method, name, value, *pair) for name, value, pair in rows]
    return found


def _statistics(samples: Floats, sizes: NDArray[np.intp]) -> Floats:
    """Returns each of `STATISTICS` for each row of runs, and leaves the rows sorted."""
    means = np.add.reduceat(samples, sizes.cumsum() - sizes, axis=1) / sizes
    means.sort()
    samples.sort()
    cut, middle = samples.shape[1] // 4, (len(sizes) - 1) // 2
    iqm = samples[:, cut : samples.shape[1] - cut].mean(axis=1)
    return np.array([iqm, means.mean(axis=1), (means[:, middle] + means[:, -1 - middle]) / 2])


def _picks(sizes: NDArray[np.intp], resamples: int, seed: int) -> Iterator[NDArray[np.intp]]:
    """Yields blocks of resamples. In a row, each run is replaced by one of its own task."""
    random = np.random.default_rng(seed)
    first = np.repeat(sizes.cumsum() - sizes, sizes)
    choices = np.repeat(sizes, sizes).astype(np.float64)
    rows = max(1, _BLOCK // len(first))
    for done in range(0, resamples, rows):
        draws = random.random((min(rows, resamples - done), len(first)))
        draws *= choices
        yield first + draws.astype(np.intp)


def _resampled_weights(scores: Scores, seed: int) -> list[Floats]:
    """Returns for each task the share of each resample that each of its runs makes up."""
    sizes = np.array([len(runs) for runs in scores])
    picks = np.vstack(list(_picks(sizes, _PLOT_RESAMPLES, seed)))
    picks += np.arange(len(picks))[:, None] * picks.shape[1]
    counts = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
    return [part / part.shape[1] for part in np.hsplit(counts, sizes.cumsum()[:-1])]


def _ends(resampled: Floats) -> tuple[float, float]:
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
    return low, high


def _interval_note(estimates: Sequence[Estimate]) -> str:
    meaning = "IQM is the mean of the middle half of all runs; mean and median are of task means."
    if all(estimate.low is None for estimate in estimates):
        return f"{meaning} With one run a task there is no interval."
    return (
        f"{meaning} [low, high] is a 95% percentile interval from {RESAMPLES:,} resamples of the "
        "seeds within each task."
    )
