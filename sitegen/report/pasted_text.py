"""Takes pasted logs out of Markdown, whose time grows with the square of a paragraph's length."""

import re
from html import escape
from itertools import accumulate, compress

from markdown.preprocessors import Preprocessor

from sitegen.privacy.links import FENCE

LONGEST_PARAGRAPH = 5_000  # characters: about 800 words without a blank line
LONGEST_LISTING = 50_000  # of a fence, a table or a list, which are read line by line
MOST_MARKDOWN = 200_000  # in all; of a longer text, the beginning and the end are read
_LINES_IN_A_PIECE = 200

_BLOCK = re.compile(
    rf"{FENCE.pattern}|(?:^(?![ \t>]*+(?:```[^`\n]*$|~~~))[ \t]*+\S.*\n?)++", re.MULTILINE
)
_HEADING = re.compile(r"^#{1,6} .{0,200}\n", re.MULTILINE)
_LISTED = re.compile(r"(?:[ \t]*+(?:[-*+] |\d+\. |(?=[^\n|]*+\|)).{0,1000}+(?:\n|\Z))++")
_TABLE_OR_LIST = re.compile(r"[ \t]*+(?:[-*+] |\d+\. )|.*\n[ \t|:-]++\n")


class PastedText(Preprocessor):
    """Shows each stretch that is too long to be prose as it stands, and loses none of it."""

    def run(self, lines: list[str]) -> list[str]:
        text = "\n".join(lines)
        parts, done = [], 0
        for start, end, shown in _stretches(text):
            parts += [text[done:start], self._as_it_stands(shown)]
            done = end
        return "".join([*parts, text[done:]]).split("\n")

    def _as_it_stands(self, text: str) -> str:
        lines = escape(text.strip("\n"), quote=False).split("\n")
        pieces = "".join(
            "<span>" + "\n".join(lines[start : start + _LINES_IN_A_PIECE]) + "\n</span>"
            for start in range(0, len(lines), _LINES_IN_A_PIECE)
        )
        html = f'<pre class="pasted"><code>{pieces}</code></pre>'
        return f"\n\n{self.md.htmlStash.store(html)}\n\n"


def _stretches(text: str) -> list[tuple[int, int, str]]:
    """Returns where each pasted stretch starts and ends, with the text to show for it."""
    blocks = list(_BLOCK.finditer(text))
    pasted = [_is_too_long(block) for block in blocks]
    sizes = [0 if long else len(block[0]) for block, long in zip(blocks, pasted, strict=True)]
    sums, half = list(accumulate(sizes)), MOST_MARKDOWN // 2
    middle = [
        block for block, read in zip(blocks, sums, strict=True) if half < read < sums[-1] - half
    ]
    first, last = (middle[0].start(), middle[-1].end()) if middle else (0, 0)
    found = [(first, last, text[first:last])] if middle else []
    for block in compress(blocks, pasted):
        if not first <= block.start() < last:
            heading = _HEADING.match(text, block.start())  # it may stand right above a log
            start = heading.end() if heading else block.start()
            found.append((start, block.end(), block["body"] or text[start : block.end()]))
    return sorted(found)


def _is_too_long(block: re.Match[str]) -> bool:
    if not LONGEST_PARAGRAPH < len(block[0]) <= LONGEST_LISTING:
        return len(block[0]) > LONGEST_LISTING
    text = _HEADING.sub("", block[0], count=1)
    return not (block["fence"] or (_TABLE_OR_LIST.match(text) and _LISTED.fullmatch(text)))
