"""The pages about many runs: the home page, folders, the compare page and redirects."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from sitegen.analysis.results import Card
from sitegen.exports.citation import run_url
from sitegen.report.addresses import breadcrumbs, to_root
from sitegen.report.templating import template
from sitegen.settings import Settings

# Markdown tables convert slowly, and this one is only for readers without JavaScript.
_STATIC_ROWS = 50


@dataclass(slots=True)
class Folder:
    id: str
    cards: list[Card]  # of all the runs below it

    @property
    def path(self) -> str:
        return "/".join(self.cards[0].path.split("/")[: self.id.count("/") + 1])


def folders_of(cards: list[Card]) -> list[Folder]:
    """Every folder above a run, unless it is a run itself and has that run's page."""
    below = defaultdict(list)
    for card in cards:
        parts = card.id.split("/")
        for depth in range(1, len(parts)):
            below["/".join(parts[:depth])].append(card)
    run_ids = {card.id for card in cards}
    return [Folder(name, members) for name, members in below.items() if name not in run_ids]


def home_page(cards: list[Card], settings: Settings, introduction: str, alone: bool) -> str:
    """`alone`: the page is the site's home, and needs no navigation beside it."""
    return template("home").render(
        title=settings.title or "Training runs",
        description=_count(cards),
        url=None if settings.anonymous else settings.site_url,
        introduction=introduction,
        hide=["navigation", "toc"] if alone else ["toc"],
        cards=cards,
        rows=_STATIC_ROWS,
        top_level=_children(cards, 0),
    )


def folder_page(folder: Folder, settings: Settings) -> str:
    return template("folder").render(
        folder=folder,
        description=_count(folder.cards),
        url=run_url(folder.id, settings),
        root=to_root(folder.id),
        crumbs=breadcrumbs(folder.path),
        cards=folder.cards,
        rows=_STATIC_ROWS,
        top_level=_children(folder.cards, folder.id.count("/") + 1),
    )


def compare_page() -> str:
    return template("compare").render(url=None)


def moved_page(alias: str, run_id: str) -> str:
    return template("moved").render(root=to_root(alias), target=run_id)


def _children(cards: list[Card], depth: int) -> dict[str, str]:
    """Each part of an id at this depth, and its spelling."""
    return {card.id.split("/")[depth]: card.path.split("/")[depth] for card in cards}


def _count(cards: list[Card]) -> str:
    statuses = Counter(card.status for card in cards)
    known = [f"{n:,} {status}" for status, n in statuses.most_common() if status != "unknown"]
    if known and statuses["unknown"]:
        known.append(f"{statuses['unknown']:,} of unknown status")
    runs = f"{len(cards):,} run{'s' * (len(cards) != 1)}"
    if known and len(statuses) == 1:
        return f"{runs}, {'all ' * (len(cards) > 1)}{cards[0].status}"
    return f"{runs}: {', '.join(known)}" if known else runs
