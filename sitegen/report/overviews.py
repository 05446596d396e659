"""The pages about many runs: the home page, folders, the compare page and redirects."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sitegen.analysis.formatting import count_phrase, percent, setting_text
from sitegen.analysis.results import Card
from sitegen.comparison.importance import IMPORTANCE_NOTE
from sitegen.comparison.results import Results
from sitegen.exports.citation import run_url
from sitegen.report.addresses import Links, breadcrumbs, to_root
from sitegen.report.studies import ShownStudy
from sitegen.report.table_html import table_html
from sitegen.report.templating import template
from sitegen.settings import Settings

_PLAIN_ROWS = 50  # of the tables for readers without JavaScript
_FEW_STUDIES = 8  # among more, a study of one run is only a row of the last table
_MOST_SECTIONS = 24
_MOST_EFFECTS = 8


@dataclass(eq=False)
class Overview:
    """The results of the whole site or of one folder, laid out in sections."""

    folder: str  # an id; empty for the home page
    results: Results
    studies: list[ShownStudy]
    links: Links

    def sections(self) -> tuple[list[ShownStudy], list[ShownStudy]]:
        """Returns the studies that get a section each, and the rest, which share a table."""
        judged = [shown for shown in self.studies if shown.study.metric]
        if len(judged) > _FEW_STUDIES:
            judged = [shown for shown in judged if len(shown.study.cards) > 1]
        own = judged[:_MOST_SECTIONS]
        return own, [shown for shown in self.studies if shown not in own]


def overview_of(
    folder: str, results: Results, settings: Settings, groups: dict[str, int]
) -> Overview:
    """Lays out a folder's results. `groups` holds the sizes of the site's seed groups."""
    studies = [ShownStudy(study, settings.normalize) for study in results.studies]
    sizes = {entry.id: groups.get(entry.id, 0) for entry in results.groups}
    return Overview(folder, results, studies, Links(to_root(folder) if folder else "", sizes))


def folders_of(cards: Sequence[Card]) -> dict[str, list[str]]:
    """Returns the run ids below each folder, unless it is a run itself and has that run's page."""
    below = defaultdict(list)
    for card in cards:
        parts = card.id.split("/")
        for depth in range(1, len(parts)):
            below["/".join(parts[:depth])].append(card.id)
    run_ids = {card.id for card in cards}
    return {name: members for name, members in below.items() if name not in run_ids}


def home_page(overview: Overview, settings: Settings, introduction: str, alone: bool) -> str:
    """Returns the home page. With `alone` it is the site's own, and has no navigation beside it."""
    return template("home").render(
        title=settings.title or "Training runs",
        url=None if settings.anonymous else settings.site_url,
        introduction=introduction,
        hide=["navigation", "toc"] if alone else ["toc"],
        **_contents(overview),
    )


def folder_page(overview: Overview, settings: Settings) -> str:
    """Returns a folder's page, under the title that a settings file gave it, if any."""
    cards, depth = overview.results.cards, overview.folder.count("/") + 1
    path = "/".join(cards[0].path.split("/")[:depth])
    titles = (card.folder_titles[card.id.count("/") - depth :][:1] for card in cards)
    title = next(filter(None, map("".join, titles)), "")
    return template("folder").render(
        title=title or path,
        name=title or posixpath.basename(path),
        url=run_url(overview.folder, settings),
        crumbs=breadcrumbs(path),
        **_contents(overview),
    )


def compare_page() -> str:
    """Returns the page that the browser fills with the runs named in its address."""
    return template("compare").render(url=None)


def moved_page(old_id: str, new_id: str) -> str:
    """Returns the page that leads from a former address to a run or folder, or else home."""
    root = to_root(old_id)
    link = Links(root).page(new_id) if new_id else f"{root}index.html"
    return template("moved").render(link=link, target=new_id or "the table of all runs")


def _contents(overview: Overview) -> dict[str, Any]:
    own, rest = overview.sections()
    cards, depth = overview.results.cards, len(overview.folder.split("/")) * bool(overview.folder)
    return {
        "overview": overview,
        "links": overview.links,
        "description": _count(cards),
        "sections": own,
        "anchors": _lasting_anchors(own),
        "rest": rest,
        "children": {
            "/".join(card.id.split("/")[: depth + 1]): card.path.split("/")[: depth + 1][-1]
            for card in cards
        },
        "plain_rows": _PLAIN_ROWS,
        "most_effects": _MOST_EFFECTS,
        "importance_note": IMPORTANCE_NOTE,
        "table_html": table_html,
        "percent": percent,
        "setting_text": setting_text,
    }


def _lasting_anchors(sections: Sequence[ShownStudy]) -> dict[str, str]:
    """The first study of each quantity also answers to that quantity's anchor."""
    first = {shown.study.anchor: shown.study.id for shown in reversed(sections)}
    ids = {shown.study.id for shown in sections}
    return {study: anchor for anchor, study in first.items() if anchor not in ids}


def _count(cards: Sequence[Card]) -> str:
    statuses = Counter(card.status for card in cards)
    known = [f"{n:,} {status}" for status, n in statuses.most_common() if status != "unknown"]
    if known and statuses["unknown"]:
        known.append(f"{statuses['unknown']:,} of unknown status")
    runs = count_phrase(len(cards), "run")
    if known and len(statuses) == 1:
        return f"{runs}, {'all ' * (len(cards) > 1)}{cards[0].status}"
    return f"{runs}: {', '.join(known)}" if known else runs
