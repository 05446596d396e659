"""Turns runs into the files of a MkDocs project, for `build`, `pages` and the plugin."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from sitegen.analysis.analyse import analyse
from sitegen.analysis.results import Card
from sitegen.cached_runs import CachedRun, open_cache
from sitegen.comparison.compare import compare
from sitegen.comparison.results import Results
from sitegen.model import Problem
from sitegen.pipeline import Collection
from sitegen.report.addresses import page_path
from sitegen.report.embeds import Embeds
from sitegen.report.overviews import Overview, overview_of
from sitegen.report.run_page import Report, make_report
from sitegen.site.writer import Writer
from sitegen.store.cache import Cache


@dataclass(slots=True)
class Generated:
    """What was written, for the pages about many runs and for the terminal."""

    collection: Collection
    overview: Overview  # of the whole site
    folders: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # from write-ups and from MkDocs
    # A publish sets these two, from what the branch already holds.
    former_groups: Mapping[str, Sequence[str]] = field(default_factory=dict)  # run ids, by group
    lenient_pages: Sequence[str] = ()  # write-ups whose wrong blocks stop no build

    @property
    def results(self) -> Results:
        """Every conclusion about the site's runs."""
        return self.overview.results

    @property
    def cards(self) -> list[Card]:
        """The site's runs at a glance."""
        return self.results.cards

    @property
    def problems(self) -> list[tuple[str, Problem]]:
        """What went wrong, each with its run's id."""
        return self.collection.problems

    def all_warnings(self) -> list[str]:
        """Returns a line for each thing that the user should hear of."""
        return [*self.collection.warnings(self.cards), *self.warnings]

    def embeds(self, prefix: str = "") -> Embeds:
        """Returns what fills in write-ups, for generated pages that lie below `prefix`."""
        return Embeds(
            self.results,
            self.collection.settings,
            analyse=lambda run, settings: analyse(self.collection.load(run), settings).card,
            digest=self.collection.digest,
            warnings=self.warnings,
            prefix=prefix,
            lenient_pages=self.lenient_pages,
        )


def write_runs(writer: Writer, collection: Collection) -> Generated:
    """Writes each run's page, data and record, and compares the runs."""
    cache = open_cache(writer.settings, "pages")
    cards = list(collection.map(partial(_write_run, writer, cache), "Writing pages"))
    results = compare(cards, writer.settings)
    groups = {group.id: len(group.cards) for group in results.groups}
    return Generated(collection, overview_of("", results, writer.settings, groups))


def _write_run(writer: Writer, cache: Cache, run: CachedRun) -> Card:
    settings = writer.settings

    def make() -> Report:
        return make_report(analyse(run.load_labelled(), settings), run.digest, settings)

    shown = ascii((settings.title, settings.site_url)).encode()
    report = cache.get(run.entry_name, run.key + settings.of_analysis() + shown, Report, make)
    writer.write_page(page_path(run.id), report.markdown)
    files = run.files() | report.files
    writer.write({f"runs/{run.id}/{name}": data for name, data in files.items()})
    return report.card
