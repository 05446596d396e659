"""Writes the folder pages, the redirects and the data that all pages share."""

from functools import partial

from sitegen.analysis.analyse import catalogue
from sitegen.comparison.groups import find_groups, varying_settings
from sitegen.model import Problem
from sitegen.report import assets
from sitegen.report.addresses import page_path
from sitegen.report.board import board_script
from sitegen.report.overviews import Folder, folder_page, folders_of, moved_page
from sitegen.site.generate import Generated
from sitegen.site.writer import Writer
from sitegen.store.strict_json import strict_json
from sitegen.workers import Failure, map_items, worker_count

_MANY_FOLDERS = 24  # fewer are done before worker processes have started


def write_overviews(writer: Writer, generated: Generated) -> None:
    """Folder pages, redirects and the shared data; not the pages in the navigation."""
    cards = generated.cards
    folders = folders_of(cards)
    workers = worker_count(writer.settings.jobs) if len(folders) >= _MANY_FOLDERS else 1
    for result in map_items(partial(_write_folder, writer), folders, workers):
        if isinstance(result, Failure):
            raise RuntimeError(result.reason)
    generated.folders = [folder.id for folder in folders]
    generated.groups = find_groups(cards, writer.settings)
    generated.varying = varying_settings(cards)
    taken = {card.id for card in cards} | set(generated.folders)
    for card in cards:
        for alias in card.aliases:
            if alias in taken:
                message = f"The alias {alias} is another page's address, and does not redirect."
                generated.problems.append((card.id, Problem("sitegen.yml", message)))
            else:
                taken.add(alias)
                writer.write_page(page_path(alias), moved_page(alias, card.id))
    writer.write(
        {
            "runs.json": strict_json(catalogue(cards)),
            assets.BOARD: board_script(cards, generated.groups, generated.varying),
            **assets.shared_files(),
        }
    )


def _write_folder(writer: Writer, folder: Folder) -> None:
    writer.write_page(page_path(folder.id), folder_page(folder, writer.settings))
