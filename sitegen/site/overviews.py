"""Writes the folder pages, the redirects and the data that all pages share."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from sitegen.analysis.results import Card
from sitegen.comparison.compare import catalogue, select
from sitegen.model import Problem
from sitegen.report import assets
from sitegen.report.addresses import page_path
from sitegen.report.board import board_script
from sitegen.report.overviews import Overview, folder_page, folders_of, moved_page, overview_of
from sitegen.report.scripts import data_script
from sitegen.report.search import search_script
from sitegen.site import mkdocs_internals
from sitegen.site.generate import Generated
from sitegen.site.writer import Writer
from sitegen.store.strict_json import strict_json
from sitegen.workers import Failure, map_items, worker_count

_MANY_FOLDERS = 150  # fewer are done before worker processes have started


def write_overviews(writer: Writer, generated: Generated) -> None:
    """Writes folder pages, redirects and the shared data, but not the pages in the navigation."""
    results, home = generated.results, generated.overview
    writer.write(
        {
            "runs.json": strict_json(catalogue(results)),
            assets.BOARD: board_script(results, home.studies, generated.former_groups),
            f"{assets.FOLDER}/search.js": search_script(results.cards),
            assets.SEARCH_WORKER: mkdocs_internals.search_script(),
            **assets.shared_files(),
        }
    )
    folders = folders_of(results.cards)
    overviews = [
        overview_of(folder, select(results, run_ids), writer.settings, home.links.groups)
        for folder, run_ids in folders.items()
    ]
    workers = worker_count(writer.settings.jobs) if len(folders) >= _MANY_FOLDERS else 1
    for result in map_items(partial(_write_folder, writer), overviews, workers):
        if isinstance(result, Failure):
            raise RuntimeError(result.reason)
    generated.folders = list(folders)
    for old, new in redirects(results.cards, generated.folders).items():
        writer.write_page(page_path(old), moved_page(old, new))
    run_ids = {card.id for card in results.cards}
    for card in results.cards:
        for alias in run_ids.intersection(card.aliases) - {card.id}:
            message = f"The alias {alias} is another run's address, and does not redirect."
            generated.problems.append((card.id, Problem("sitegen.yml", message)))


def redirects(cards: Sequence[Card], folders: Sequence[str]) -> dict[str, str]:
    """Returns where each former address of a run or a folder now leads. Home is the empty id."""
    pages = {*(card.id for card in cards), *folders}
    moved: dict[str, str] = {}
    heirs = defaultdict(list)
    for card in cards:
        for alias in card.aliases:
            moved.setdefault(alias, card.id)
            while alias := posixpath.dirname(alias):
                heirs[alias].append(posixpath.dirname(card.id))
    of_folders = {old: posixpath.commonpath(new) for old, new in heirs.items()}
    return {old: new for old, new in (of_folders | moved).items() if old not in pages}


def _write_folder(writer: Writer, overview: Overview) -> None:
    writer.write_page(page_path(overview.folder), folder_page(overview, writer.settings))
    studies = data_script([study.data() for study in overview.studies])
    writer.write({f"runs/{overview.folder}/studies~.js": studies})
