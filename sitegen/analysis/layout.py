"""Which metrics share a plot, and the order of plots on a run's page."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from sitegen.analysis.names import Kind, meaning, quantity, split_of
from sitegen.model import Run, Series, Unit

_TITLES: dict[Kind, str] = {
    "rating": "Ratings",
    "reward": "Rewards",
    "score": "Scores",
    "loss": "Losses",
    "optimizer": "Optimization",
    "other": "Other metrics",
    "system": "Progress and speed",
}
_KIND_ORDER = {kind: place for place, kind in enumerate(_TITLES)}
_SPLIT_ORDER = {None: 0, "train": 0, "val": 1, "test": 2}


@dataclass(slots=True)
class Plot:
    title: str
    metrics: list[str]  # train, then validation, then test
    unit: Unit


@dataclass(slots=True)
class Section:
    title: str
    plots: list[Plot]


@dataclass(slots=True)
class Layout:
    """Each series is in exactly one place: a plot, `constants`, or a list of `same_as`."""

    headline: Plot | None
    sections: list[Section]
    constants: dict[str, float]  # metrics with one value, however often it was logged
    same_as: dict[str, list[str]]  # a plotted metric: the other names of the same points


def layout(run: Run, headline: str | None) -> Layout:
    flat = {name for name, series in run.series.items() if _is_flat(series)} - {headline}
    same_as = _identical(run, [name for name in run.series if name not in flat], headline)
    repeats = {name for names in same_as.values() for name in names}
    top, plots = None, []
    constants: dict[str, float] = {}
    for plot in _plots(run, [name for name in run.series if name not in repeats]):
        if headline in plot.metrics:
            top = plot
        elif flat.issuperset(plot.metrics):
            constants |= {name: float(run.series[name].value[0]) for name in plot.metrics}
        else:
            plots.append(plot)
    return Layout(top, _sections(plots), constants, same_as)


def _is_flat(series: Series) -> bool:
    # Comparing the bits makes NaN equal to itself.
    bits = series.value.view(np.int64)
    return bool(bits[0] == bits[-1] and (bits == bits[0]).all())


def _identical(run: Run, names: list[str], headline: str | None) -> dict[str, list[str]]:
    """Train and validation stay apart even when equal, since that they are is worth seeing."""
    alike: dict[object, list[str]] = defaultdict(list)
    for name in names:
        series = run.series[name]
        ends = series.value[:: max(1, len(series.value) // 16)].tobytes()
        alike[series.unit, _SPLIT_ORDER[split_of(name, series)], ends].append(name)
    same_as: dict[str, list[str]] = {}
    for candidates in (names for names in alike.values() if len(names) > 1):
        candidates.sort(key=lambda name: (name != headline, *_plainest(name)))
        equal: dict[object, list[str]] = defaultdict(list)
        for name in candidates:
            series = run.series[name]
            steps = None if series.step is None else series.step.tobytes()
            equal[series.value.tobytes(), steps].append(name)
        same_as |= {shown: others for shown, *others in equal.values() if others}
    return same_as


def _plainest(name: str) -> tuple[object, ...]:
    return _KIND_ORDER[meaning(name).kind], name.startswith("_"), len(name), name


def _plots(run: Run, names: list[str]) -> list[Plot]:
    together: dict[object, list[str]] = defaultdict(list)
    for name in names:
        series = run.series[name]
        together[quantity(name).casefold(), series.unit, series.step is None].append(name)
    plots = []
    for metrics in together.values():
        metrics.sort(key=lambda name: (_SPLIT_ORDER[split_of(name, run.series[name])], name))
        title = metrics[0] if len(metrics) == 1 else quantity(metrics[0])
        plots.append(Plot(title, metrics, run.series[metrics[0]].unit))
    return plots


def _sections(plots: list[Plot]) -> list[Section]:
    """A folder that the user made for several metrics is a section. The rest go by kind."""
    folders = Counter(_folder(plot) for plot in plots)
    sections: dict[str, Section] = {}
    for plot in sorted(plots, key=lambda plot: (_KIND_ORDER[_kind(plot)], plot.title.casefold())):
        folder = _folder(plot)
        title = folder if folder and folders[folder] > 1 else _TITLES[_kind(plot)]
        sections.setdefault(title.casefold(), Section(title, [])).plots.append(plot)
    last = [_TITLES["other"], _TITLES["system"]]
    return sorted(
        sections.values(),
        key=lambda section: last.index(section.title) if section.title in last else -1,
    )


def _kind(plot: Plot) -> Kind:
    return meaning(plot.metrics[0]).kind


def _folder(plot: Plot) -> str:
    folder, slash, _ = quantity(plot.metrics[0]).partition("/")
    return folder if slash and _kind(plot) not in ("system", "optimizer") else ""
