"""Links to runs, and their BibTeX entries."""

import re
from urllib.parse import quote

from sitegen.analysis.results import Card
from sitegen.comparison.results import Entry
from sitegen.exports.escape import latex
from sitegen.settings import Settings


def run_url(run_id: str, settings: Settings) -> str | None:
    """Returns the address to cite, where the site has one and it may be shown."""
    if settings.anonymous or not settings.site_url:
        return None
    return safe_url(f"{settings.site_url.rstrip('/')}/runs/{run_id}/")


def entry_url(entry: Entry, settings: Settings) -> str | None:
    """Returns the address of a run's report, or of the page that compares a group's seeds."""
    url = run_url(entry.id, settings)
    if url and entry.is_group:
        return safe_url(f"{str(settings.site_url).rstrip('/')}/compare/?group={entry.id}")
    return url


def safe_url(url: str) -> str:
    """Percent-encodes what would end a Markdown link or a BibTeX field."""
    return quote(url, safe=":/%?=&#~@+,;")


def bibtex(card: Card, digest: str, url: str | None, site_title: str) -> str:
    """Returns a run's BibTeX entry. It has no author, and a year only if the files give one."""
    fields = {
        "title": f"{{{_text(card.name)}}}",
        # Styles sort and label by `key` when an entry has no author.
        "key": _text(card.name),
        "howpublished": f"Training run in {_text(site_title)}" if site_title else "Training run",
        "year": card.started and card.started[:4],
        "url": url and safe_url(url),
        "note": f"Data digest {_text(digest)}",
    }
    lines = [f"  {name} = {{{value}}}," for name, value in fields.items() if value]
    key = re.sub(r"[^A-Za-z0-9]+", "-", card.id).strip("-")
    return "\n".join([f"@misc{{{key}-{digest.rpartition(':')[2][:8]},", *lines, "}"])


def _text(text: str) -> str:
    """Escapes text for BibTeX, which counts braces even after a backslash."""
    return latex(text).replace(r"\{", r"\textbraceleft{}").replace(r"\}", r"\textbraceright{}")
