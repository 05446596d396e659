"""The list of runs that `sitegen.load` returns."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from sitegen.comparison.results import Results
    from sitegen.model import Run
    from sitegen.settings import Settings

_IDS_SHOWN = 5
_ROWS_SHOWN = 20
_COLUMNS_SHOWN = ("id", "status", "task", "method", "metric", "score", "best", "last")


class Runs(list["Run"]):
    """A list of runs, with the tables and figures that the commands give for them."""

    def __init__(self, runs: Iterable[Run] = (), settings: Settings | None = None) -> None:
        super().__init__(runs)
        self._settings = settings

    def __getitem__(self, index: Any) -> Any:
        """Returns the run at a position or with an id, or `Runs` for a slice."""
        if isinstance(index, str):
            return {run.id: run for run in self}[index]
        found = super().__getitem__(index)
        return Runs(found, self._settings) if isinstance(index, slice) else found

    def __repr__(self) -> str:
        shown = [run.id for run in self[:_IDS_SHOWN]] + ["..."] * (len(self) > _IDS_SHOWN)
        return f"<Runs, {len(self):,}: {', '.join(shown)}>"

    def _repr_html_(self) -> str | None:
        if not self:
            return None
        shown = self.table()[list(_COLUMNS_SHOWN)].dropna(axis="columns", how="all")
        return str(shown.to_html(max_rows=_ROWS_SHOWN, index=False, na_rep="", border=0))

    def table(self, **settings: Any) -> pd.DataFrame:
        """Returns a row for each run. Keywords such as `score="last"` override those of `load`."""
        return self._results(self._with(settings)).run_table()

    def frame(self) -> pd.DataFrame:
        """Returns every point of every run: the columns of `Run.frame`, after an `id`."""
        import pandas as pd

        from sitegen.model import Run

        frames = [run.frame().assign(id=run.id) for run in self or [Run("")]]
        points = pd.concat(frames, ignore_index=True).astype(
            {"id": "category", "metric": "category"}
        )
        return points[["id", *points.columns[:-1]]]

    def plot(self, *metrics: str, **options: Any) -> Figure:
        """Returns what `sitegen figure` draws: these metrics, or else the headline.

        The keywords are `aggregate` (True or "profile"), `smooth`, `log`, `x`, `title`, `width`,
        `columns`, `xlabel`, `ylabel`, `xlim` and `ylim`, and the settings of `load`.
        """
        from sitegen.analysis.analyse import analyse
        from sitegen.exports.figures.draw import draw
        from sitegen.exports.figures.options import FigureOptions

        names = options.keys() & {one.name for one in fields(FigureOptions)} - {"metrics"}
        look = FigureOptions(metrics, **{name: options.pop(name) for name in names})
        chosen, by_id = self._with(options), {run.id: run for run in self}
        results = self._results(chosen)
        return draw(results, lambda run: analyse(by_id[run], chosen), look, chosen.normalize)[0]

    def _with(self, changes: dict[str, Any]) -> Settings:
        from sitegen.settings import Settings, parse_settings

        checked = parse_settings(changes)
        return replace(self._settings or Settings(), **{k: getattr(checked, k) for k in changes})

    def _results(self, settings: Settings) -> Results:
        from sitegen.analysis.analyse import analyse
        from sitegen.comparison.compare import compare

        return compare([analyse(run, settings).card for run in self], settings)
