"""What the site's search looks through, beyond the table of runs. It loads on the first search."""

import re
from collections.abc import Sequence

from sitegen.analysis.results import Card
from sitegen.report.scripts import data_script

SEPARATOR = r"[\s_\-/=,:·()\[\]]+"  # between the words of a write-up
_MARKDOWN_MARKS = re.compile(r"[\s*`#>|]+")


def search_script(cards: Sequence[Card]) -> bytes:
    """Gives each run's model and whole notes, and the names of all its metrics and settings."""
    # Runs repeat each other's names, so a run only points into one list of lists.
    lists: dict[tuple[str, ...], int] = {}
    runs = {
        card.id: [
            _MARKDOWN_MARKS.sub(" ", f"{card.model} {card.notes}").strip(),
            lists.setdefault(tuple(card.last), len(lists)),
            lists.setdefault(tuple(card.config), len(lists)),
        ]
        for card in cards
    }
    return data_script({"runs": runs, "lists": list(lists)})
