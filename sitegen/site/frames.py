"""Splits a generated page into a frame, which MkDocs converts, and the fills for its holes.

A generated page is Markdown headings between blocks of finished HTML. Parsing that HTML would take
most of the page's time, and without it the runs of a sweep have one frame, converted once.
"""

import json
import re
from dataclasses import dataclass, field
from typing import Any

_HEADING = re.compile(r"^(#+ .*)$", re.MULTILINE)
_TITLE = re.compile(r"^# (.+?)(?= \{ #\w+ \}$)", re.MULTILINE)
# No user's text can look like a hole, since its at signs are escaped.
_HOLE = re.compile(r"@(\d+)@")
_OWN_TO_A_PAGE = ("title", "description", "address")


@dataclass(slots=True)
class Fills:
    """What was taken out of one page."""

    texts: list[str] = field(default_factory=list)

    def without_html(self, markdown: str) -> str:
        """Returns the page's headings, with a hole for the HTML between them."""
        pieces = filter(None, (piece.strip() for piece in _HEADING.split(markdown)))
        return "\n\n".join(p if p[0] == "#" else f"<div>{self._hole(p)}</div>" for p in pieces)

    def without_names(self, markdown: str, meta: dict[str, Any]) -> str:
        """Returns the page with its front matter, and with holes for all that names its run."""
        meta = meta | {key: self._hole(meta[key]) for key in _OWN_TO_A_PAGE if key in meta}
        body = _TITLE.sub(lambda title: f"# {self._hole(title[1])}", markdown, count=1)
        return f"---\n{json.dumps(meta)}\n---\n{body}"

    def put_into(self, html: str) -> str:
        """Returns the converted frame with its holes filled."""
        pieces = _HOLE.split(html.replace("<div>@", "@").replace("@</div>", "@"))
        pieces[1::2] = (self.texts[int(number)] for number in pieces[1::2])
        return "".join(pieces)

    def _hole(self, text: str) -> str:
        self.texts.append(text)
        return f"@{len(self.texts) - 1}@"
