"""Turns runs into the files of a MkDocs project, for `build`, `pages` and the plugin."""

from dataclasses import dataclass, field
from functools import partial

from sitegen.analysis.analyse import analyse, check_headline
from sitegen.analysis.results import Card, Group
from sitegen.cached_runs import CachedRun
from sitegen.model import Problem
from sitegen.pipeline import Collection
from sitegen.report.addresses import page_path
from sitegen.report.embeds import Embeds
from sitegen.report.run_page import Report, make_report
from sitegen.report.search import search_entries
from sitegen.site.writer import Writer


@dataclass(slots=True)
class Generated:
    """What was written, for the pages about many runs and for the terminal."""

    collection: Collection
    cards: list[Card]
    groups: list[Group] = field(default_factory=list)
    varying: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # from MkDocs

    @property
    def problems(self) -> list[tuple[str, Problem]]:
        return self.collection.problems

    @problems.setter
    def problems(self, problems: list[tuple[str, Problem]]) -> None:
        self.collection.problems = problems

    def all_warnings(self) -> list[str]:
        return [*self.collection.warnings(self.cards), *self.warnings]

    def embeds(self, prefix: str = "") -> Embeds:
        return Embeds(self.cards, self.groups, prefix)

    def search_entries(self, prefix: str = "") -> list[dict[str, str]]:
        return search_entries(self.cards, self.varying, prefix)


def write_runs(writer: Writer, collection: Collection) -> Generated:
    """Writes each run's page, data and record."""
    cards = list(collection.map(partial(_write_run, writer), "Writing pages"))
    check_headline(cards, writer.settings)
    return Generated(collection, cards)


def _write_run(writer: Writer, run: CachedRun) -> Card:
    settings = writer.settings

    def make() -> Report:
        return make_report(analyse(run.load_labelled(), settings), run.digest, settings)

    shown = ascii((settings.title, settings.site_url)).encode()
    report = writer.cache.get(
        run.entry_name, run.key + settings.of_analysis() + shown, Report, make
    )
    writer.write_page(page_path(run.id), report.markdown)
    files = run.files() | report.files
    writer.write({f"runs/{run.id}/{name}": data for name, data in files.items()})
    return report.card
