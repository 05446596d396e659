"""Where pages are. Links are relative and name `index.html`, so they work from `file://` too."""

from dataclasses import dataclass, field
from urllib.parse import quote

from sitegen.comparison.results import Entry


@dataclass(frozen=True, slots=True)
class Links:
    """Makes the links from one page to the runs and groups of the site."""

    root: str  # from the page to the site's root
    groups: dict[str, int] = field(default_factory=dict)  # the size of each of the site's groups

    def page(self, run_id: str) -> str:
        """Returns the link to a run or a folder."""
        return f"{self.root}runs/{run_id}/index.html"

    def entry(self, entry: Entry) -> str:
        """Returns the link to a lone run's page, or to the comparison of a group's seeds."""
        if not entry.is_group:
            return self.page(entry.cards[0].id)
        query = f"group={quote(entry.id)}"
        if self.groups.get(entry.id) != len(entry.cards):
            query = "&".join(f"run={quote(card.id)}" for card in entry.cards)
        return f"{self.root}compare/index.html?{query}"


def page_path(run_id: str) -> str:
    """Returns the Markdown file of a run or a folder, from the site's root."""
    return f"runs/{run_id}/index.md"


def to_root(run_id: str) -> str:
    """Returns the way from the page of a run or a folder up to the site's root."""
    return "../" * (run_id.count("/") + 2)


def breadcrumbs(path: str) -> list[tuple[str, str]]:
    """Returns the name and link of each folder above a run or a folder, from the top."""
    folders = path.split("/")[:-1]
    return [(name, "../" * (len(folders) - i) + "index.html") for i, name in enumerate(folders)]
