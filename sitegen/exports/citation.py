"""Links to runs, and their BibTeX entries."""

import re
from urllib.parse import quote

from sitegen.analysis.results import Card
from sitegen.exports.escape import latex
from sitegen.settings import Settings


def run_url(run_id: str, settings: Settings) -> str | None:
    """The address to cite, where the site has one and it may be shown."""
    if settings.anonymous or not settings.site_url:
        return None
    return safe_url(f"{settings.site_url.rstrip('/')}/runs/{run_id}/")


def safe_url(url: str) -> str:
    """Percent-encodes what would end a Markdown link or a BibTeX field."""
    return quote(url, safe=":/%?=&#~@+,;")


def bibtex(card: Card, digest: str, url: str | None, site_title: str) -> str:
    """The files name no author, and give a year only if they say when the run started."""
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
    """BibTeX counts braces even after a backslash."""
    return latex(text).replace(r"\{", r"\textbraceleft{}").replace(r"\}", r"\textbraceright{}")
