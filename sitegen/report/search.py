"""One small search entry a run, in the form of Material's index."""

import html
import re

from sitegen.report.run_page import Entry
from sitegen.report.templating import show

SEPARATOR = r"[\s_\-/=,:·()\[\]]+"
_MARKDOWN_MARKS = re.compile(r"[\s*`#>|\[\]]+")

# The browser indexes all entries when search is opened, and a 10 MB index freezes it.
_INDEX_CHARACTERS = 2_500_000
_LONGEST_ENTRY = 6000
_LONGEST_SETTING = 80


def search_entries(entries: list[Entry], varying: list[str], prefix: str) -> list[dict[str, str]]:
    """Material shows an entry as HTML, so its text is escaped."""
    room = min(_LONGEST_ENTRY, _INDEX_CHARACTERS // len(entries))
    return [
        {
            "location": f"{prefix}runs/{entry.card.id}/index.html",
            "title": html.escape(entry.card.name, quote=False),
            "text": html.escape(_text(entry, varying[:20], room), quote=False),
        }
        for entry in entries
    ]


def _text(entry: Entry, varying: list[str], room: int) -> str:
    """The most telling words first, since a large site has room for few."""
    card = entry.card
    keys = dict.fromkeys([*(key for key in varying if key in card.config), *card.config])
    settings = [f"{key} = {show(card.config[key])}"[:_LONGEST_SETTING] for key in keys]
    telling = sum(key in card.config for key in varying)
    parts = [
        # Split here too, for a site whose own separator keeps `ppo_seed1` in one piece.
        re.sub(SEPARATOR, " ", card.path),
        *card.tags,
        entry.model,
        card.trainer,
        _MARKDOWN_MARKS.sub(" ", entry.notes).strip()[: room // 2],
        *settings[:telling],
        *entry.last,
        *settings[telling:],
    ]
    return " · ".join(filter(None, parts))[:room]
