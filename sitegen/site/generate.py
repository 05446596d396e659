"""Turns runs into the files of a MkDocs project, for `build`, `pages` and the plugin."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path

import sitegen
from sitegen import pipeline
from sitegen.analysis.card import catalogue, check_headline
from sitegen.analysis.results import Card, Group
from sitegen.comparison.groups import find_groups, varying_settings
from sitegen.discovery.discover import Source
from sitegen.model import Problem
from sitegen.report import assets
from sitegen.report.addresses import page_path
from sitegen.report.board import board_script
from sitegen.report.embeds import Embeds
from sitegen.report.overviews import Folder, folder_page, folders_of, moved_page
from sitegen.report.run_page import Entry, Report, make_report
from sitegen.report.search import search_entries
from sitegen.report.templating import THEME
from sitegen.settings import Settings
from sitegen.store.cache import Cache, cache_folder
from sitegen.store.strict_json import strict_json
from sitegen.workers import Failure, map_items, worker_count

Progress = Callable[[int, int], None]  # sources done, and in all
Convert = Callable[[str, str], bytes]  # a page's path and Markdown, to its HTML

_MANY_FOLDERS = 24  # fewer are done before worker processes have started


@dataclass(slots=True)
class Generated:
    entries: list[Entry]
    masked: int
    problems: list[tuple[str, Problem]]  # with their runs' ids
    groups: list[Group] = field(default_factory=list)
    varying: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # from MkDocs

    @property
    def cards(self) -> list[Card]:
        return [entry.card for entry in self.entries]

    def all_warnings(self) -> list[str]:
        errors = [pair for pair in self.problems if pair[1].level == "error"]
        typos = [
            f"{card.id}: {finding.text}"
            for card in self.cards
            for finding in card.findings
            if finding.kind == "unknown_headline"
        ]
        return [*(pipeline.describe(*pair) for pair in errors), *typos, *self.warnings]

    def embeds(self, prefix: str = "") -> Embeds:
        return Embeds(self.entries, self.groups, prefix)

    def search_entries(self, prefix: str = "") -> list[dict[str, str]]:
        return search_entries(self.entries, self.varying, prefix)


@dataclass(frozen=True, slots=True)
class Writer:
    """The jobs of the worker processes. Each depends on its argument alone."""

    settings: Settings
    cache: Cache
    root: Path | None = None  # None writes nothing
    convert: Convert | None = None  # None leaves the pages as Markdown

    def write_runs(self, source: Source) -> list[tuple[Entry, int]]:
        def make() -> list[tuple[Report, int]]:
            runs = pipeline.read_redacted(source, self.settings)
            return [(make_report(run, self.settings), masked) for run, masked in runs]

        relevant = replace(self.settings, runs=(), docs=None, strict=False, jobs=None)
        inputs = repr((source.id, relevant)).encode() + source.fingerprint()
        reports = self.cache.get(
            f"{source.id} {source.key}", inputs, list[tuple[Report, int]], make
        )
        for report, _ in reports:
            run_id = report.entry.card.id
            self.write_page(page_path(run_id), report.markdown)
            self.write({f"runs/{run_id}/{name}": data for name, data in report.files.items()})
        return [(report.entry, masked) for report, masked in reports]

    def write_folder(self, folder: Folder) -> None:
        self.write_page(page_path(folder.id), folder_page(folder, self.settings))

    def write_page(self, path: str, markdown: str) -> None:
        if self.convert is None:
            self.write({path: markdown.encode()})
            return
        convert = self.convert
        name = f"{self.settings.runs} {path}"
        inputs = repr(convert).encode() + markdown.encode()
        html = self.cache.get(name, inputs, bytes, lambda: convert(path, markdown))
        self.write({path.removesuffix(".md") + ".html": html})

    def write(self, files: dict[str, bytes]) -> None:
        if self.root is None:
            return
        for folder in {os.path.dirname(name) for name in files}:
            os.makedirs(os.path.join(self.root, folder), exist_ok=True)
        for name, data in files.items():
            with open(os.path.join(self.root, name), "wb") as file:
                file.write(data)


def open_cache(settings: Settings) -> Cache:
    if not settings.cache:
        return Cache(None)
    libraries = [version(name) for name in ("bokeh", "markdown", "mkdocs", "mkdocs-material")]
    code = sorted(_code_files(Path(sitegen.__file__).parent)) + sorted(_code_files(THEME))
    cache = Cache(cache_folder() / "work", repr((libraries, version("pyarrow"), code)).encode())
    cache.prepare()
    return cache


def _code_files(folder: Path) -> Iterator[tuple[str, int]]:
    for entry in os.scandir(folder):
        if entry.is_file():
            yield entry.path, entry.stat().st_mtime_ns
        elif entry.name != "__pycache__":
            yield from _code_files(Path(entry.path))


def write_runs(
    writer: Writer, sources: Sequence[Source], progress: Progress | None = None
) -> Generated:
    """A source that fails in a way that no reader foresaw costs only its own page."""
    settings = writer.settings
    results = map_items(writer.write_runs, sources, pipeline.workers_for(sources, settings))
    found, problems = [], []
    for done, (source, result) in enumerate(zip(sources, results, strict=True), 1):
        if isinstance(result, Failure):
            problems.append((source.id, Problem("", f"It has no page: {result.reason}")))
        else:
            found += [(entry.card.id, source, (source, entry, masked)) for entry, masked in result]
        if progress:
            progress(done, len(sources))
    kept = pipeline.one_for_each_id(found, lambda run: run[1].digest, settings)
    if len(kept) < len(found):
        # Copies of a run wrote to one folder, in no fixed order. The kept one has the last word.
        kept_ids = {id(run) for run in kept}
        copied = {run_id for run_id, _, run in found if id(run) not in kept_ids}
        for source, entry, _ in kept:
            if entry.card.id in copied:
                writer.write_runs(source)
    problems += [(entry.card.id, problem) for _, entry, _ in kept for problem in entry.problems]
    if not kept:
        pipeline.refuse_unreadable(problems, "no run could be read")
        raise pipeline.no_runs(settings)
    if settings.strict:
        pipeline.refuse_unreadable(problems)
    generated = Generated([entry for _, entry, _ in kept], sum(run[2] for run in kept), problems)
    known = (name for entry in generated.entries for name in entry.last)
    check_headline(generated.cards, settings, known)
    return generated


def write_overviews(writer: Writer, generated: Generated) -> None:
    """Folder pages, redirects and the shared data; not the pages in the navigation."""
    cards = generated.cards
    folders = folders_of(cards)
    workers = worker_count(writer.settings.jobs) if len(folders) >= _MANY_FOLDERS else 1
    for result in map_items(writer.write_folder, folders, workers):
        if isinstance(result, Failure):
            raise RuntimeError(result.reason)
    generated.folders = [folder.id for folder in folders]
    generated.groups = find_groups(cards, writer.settings)
    generated.varying = varying_settings(cards)
    taken = {card.id for card in cards} | set(generated.folders)
    for entry in generated.entries:
        for alias in entry.aliases:
            if alias in taken:
                message = f"The alias {alias} is another page's address, and does not redirect."
                generated.problems.append((entry.card.id, Problem("sitegen.yml", message)))
            else:
                taken.add(alias)
                writer.write_page(page_path(alias), moved_page(alias, entry.card.id))
    writer.write(
        {
            "runs.json": strict_json(catalogue(cards)),
            assets.BOARD: board_script(cards, generated.groups, generated.varying),
            **assets.shared_files(),
        }
    )
