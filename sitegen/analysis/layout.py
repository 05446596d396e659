"""Which metrics share a plot, and the order of plots on a run's page."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from sitegen.analysis.curves import Curve
from sitegen.analysis.measures import Kind
from sitegen.analysis.names import meaning
from sitegen.model import Run, Series, Unit

_TITLES: dict[Kind, str] = {
    "rating": "Ratings",
    "reward": "Rewards",
    "score": "Scores",
    "loss": "Losses",
    "optimizer": "Optimization",
    "other": "Other metrics",
    "internal": "Other metrics",
    "system": "Progress and speed",
}
_OTHER_ATTEMPTS = "Logged only by other attempts"
_LAST_SECTIONS = (_TITLES["other"], _TITLES["system"])
_KIND_ORDER = {kind: place for place, kind in enumerate(_TITLES)}
_SPLIT_ORDER = {None: 0, "train": 0, "val": 1, "test": 2}


@dataclass(slots=True)
class Plot:
    """The metrics that share one pair of axes."""

    title: str
    metrics: list[str]  # train, then validation, then test
    unit: Unit


@dataclass(slots=True)
class Section:
    """The plots under one heading."""

    title: str
    plots: list[Plot]


@dataclass(slots=True)
class Layout:
    """Each series is in exactly one place: a plot, `constants`, or a list of `same_as`."""

    headline: Plot | None
    sections: list[Section]
    constants: dict[str, float]  # metrics with one value, however often it was logged
    same_as: dict[str, list[str]]  # a plotted metric: the other names of the same points


def layout(run: Run, curves: dict[str, Curve], headline: str | None) -> Layout:
    """Arranges the run's series. What the main attempt did not log stands apart, at the end."""
    own = [name for name in run.series if curves[name].in_main_attempt]
    flat = {name for name in own if _is_flat(run.series[name])} - {headline}
    same_as = _identical(run, [curves[name] for name in own if name not in flat], headline)
    repeats = {name for names in same_as.values() for name in names}
    top, plots = None, []
    constants: dict[str, float] = {}
    for plot in _plots([curves[name] for name in own if name not in repeats]):
        lone = all(
            curves[name].step is None and len(curves[name].value) == 1 for name in plot.metrics
        )
        if headline in plot.metrics and not lone:
            top = plot
        elif lone or flat.issuperset(plot.metrics):
            constants |= {name: float(run.series[name].value[0]) for name in plot.metrics}
        else:
            plots.append(plot)
    sections = _sections(plots, curves)
    if others := [curves[name] for name in run.series if not curves[name].in_main_attempt]:
        sections.append(Section(_OTHER_ATTEMPTS, _plots(others)))
    return Layout(top, sections, constants, same_as)


def _is_flat(series: Series) -> bool:
    # Comparing the bits makes NaN equal to itself.
    bits = series.value.view(np.int64)
    return bool(bits[0] == bits[-1] and (bits == bits[0]).all())


def _identical(run: Run, curves: list[Curve], headline: str | None) -> dict[str, list[str]]:
    """Returns the other names of each metric whose points were logged more than once.

    Train and validation stay apart even when equal, since that they are is worth seeing.
    """
    alike: dict[object, list[Curve]] = defaultdict(list)
    for curve in curves:
        sample = curve.value[:: max(1, len(curve.value) // 16)].tobytes()
        alike[curve.unit, _SPLIT_ORDER[curve.split], sample].append(curve)
    same_as: dict[str, list[str]] = {}
    for candidates in (some for some in alike.values() if len(some) > 1):
        candidates.sort(key=lambda curve: (curve.name != headline, *_plainest(curve)))
        equal: dict[object, list[str]] = defaultdict(list)
        for curve in candidates:
            series = run.series[curve.name]
            steps = None if series.step is None else series.step.tobytes()
            equal[series.value.tobytes(), steps].append(curve.name)
        same_as |= {shown: others for shown, *others in equal.values() if others}
    return same_as


def _plainest(curve: Curve) -> tuple[int, bool, int, str]:
    name = curve.name
    return _KIND_ORDER[curve.meaning.kind], name.startswith("_"), len(name), name


def _plots(curves: list[Curve]) -> list[Plot]:
    """Metrics whose names differ only in the split share a plot."""
    together: dict[object, list[Curve]] = defaultdict(list)
    for curve in curves:
        together[meaning(curve.name).bare.casefold(), curve.unit, curve.step is None].append(curve)
    plots = []
    for some in together.values():
        some.sort(key=lambda curve: (_SPLIT_ORDER[curve.split], curve.name))
        title = some[0].name if len(some) == 1 else meaning(some[0].name).bare
        plots.append(Plot(title, [curve.name for curve in some], some[0].unit))
    return plots


def _sections(plots: list[Plot], curves: dict[str, Curve]) -> list[Section]:
    """Sorts plots into sections: by a folder that holds several metrics, or else by kind."""
    placed = [(plot, curves[plot.metrics[0]].meaning.kind) for plot in plots]
    placed.sort(key=lambda pair: (_KIND_ORDER[pair[1]], pair[0].title.casefold()))
    folders = [_folder(plot, kind) for plot, kind in placed]
    sizes = Counter(folders)
    sections: dict[str, Section] = {}
    for (plot, kind), folder in zip(placed, folders, strict=True):
        title = folder if folder and sizes[folder] > 1 else _TITLES[kind]
        sections.setdefault(title.casefold(), Section(title, [])).plots.append(plot)
    last = {title: place for place, title in enumerate(_LAST_SECTIONS)}
    return sorted(sections.values(), key=lambda section: last.get(section.title, -1))


def _folder(plot: Plot, kind: Kind) -> str:
    folder, slash, _ = meaning(plot.metrics[0]).bare.partition("/")
    return folder if slash and kind not in ("system", "optimizer") else ""
