"""One small search entry a run, in the form of Material's index."""

import html
import re

from sitegen.analysis.results import Card
from sitegen.report.templating import show

SEPARATOR = r"[\s_\-/=,:·()\[\]]+"
_MARKDOWN_MARKS = re.compile(r"[\s*`#>|\[\]]+")

# The browser indexes all entries when search is opened, and a 10 MB index freezes it.
_INDEX_CHARACTERS = 2_500_000
_LONGEST_ENTRY = 6000
_LONGEST_SETTING = 80


def search_entries(cards: list[Card], varying: list[str], prefix: str) -> list[dict[str, str]]:
    """Material shows an entry as HTML, so its text is escaped."""
    room = min(_LONGEST_ENTRY, _INDEX_CHARACTERS // len(cards))
    return [
        {
            "location": f"{prefix}runs/{card.id}/index.html",
            "title": html.escape(card.name, quote=False),
            "text": html.escape(_text(card, varying[:20], room), quote=False),
        }
        for card in cards
    ]


def _text(card: Card, varying: list[str], room: int) -> str:
    """The most telling words first, since a large site has room for few."""
    keys = dict.fromkeys([*(key for key in varying if key in card.config), *card.config])
    settings = [f"{key} = {show(card.config[key])}"[:_LONGEST_SETTING] for key in keys]
    telling = sum(key in card.config for key in varying)
    parts = [
        # Split here too, for a site whose own separator keeps `ppo_seed1` in one piece.
        re.sub(SEPARATOR, " ", card.path),
        *card.tags,
        card.model,
        card.trainer,
        _MARKDOWN_MARKS.sub(" ", card.notes).strip()[: room // 2],
        *settings[:telling],
        *card.last,
        *settings[telling:],
    ]
    return " · ".join(filter(None, parts))[:room]
