"""The Markdown that people write: one syntax for write-ups and for a run's notes.

A project from `sitegen pages` builds without sitegen, so only stock extensions are used, with
options that plain YAML can hold. What they misread is spelled differently beforehand.
"""

import re
from typing import Any

from sitegen.privacy.links import FENCE, FRONT_MATTER

EXTENSIONS: dict[str, dict[str, Any]] = {
    "admonition": {},
    "footnotes": {},
    "sane_lists": {},
    "tables": {},
    # The style sheet draws the link's sign, so that it is not part of the heading's text.
    "toc": {"permalink": "", "permalink_title": "Link to this section"},
    "pymdownx.arithmatex": {"generic": True},
    "pymdownx.details": {},
    # A `math` fence is TeX with the class `language-math`, which theme/scripts/maths/ typesets.
    "pymdownx.highlight": {
        "pygments_lang_class": True,
        "extend_pygments_lang": [{"name": "math", "lang": "tex"}],
    },
    "pymdownx.quotes": {"callouts": True},
    "pymdownx.superfences": {},
    "pymdownx.tabbed": {"alternate_style": True},
    "pymdownx.tasklist": {"custom_checkbox": True},
    "pymdownx.tilde": {"subscript": False},  # "~5 min to ~10 min" is no subscript
}

# Any typesetter reads this as a large formula, and ours gives it a line of its own.
_DISPLAYED = r"\displaystyle{}"
_IN_FORMULA = r"(?:\\.|[^\\$\n]|\n(?![ \t>]*\n))"
_PARTS = (
    rf"(?s:{FRONT_MATTER.pattern})|{FENCE.pattern}|\\."
    r"|(?<!`)(?P<ticks>`{1,3})(?!`)[^\n]{1,2000}?(?<!`)(?P=ticks)(?!`)"
    r"|<(?P<tag>script|style|pre|code)\b(?s:(?!<(?P=tag)\b).)*?</(?P=tag)>"
    r"|\$`(?P<quoted>[^`\n]++)`\$"
    rf"|\$\$(?P<displayed>(?:{_IN_FORMULA}|\$(?!\$))++)\$\$"
    r"|(?P<plain>\$)(?=\d[^\\$]*+\$\d|[\w{][^\\$]*+(?<=[-/:_,(\[])\$[\w{])"
    rf"|\$(?!\s){_IN_FORMULA}++(?<!\s)\$"
)
_INDENTED = r"\n[ \t]*\n(?P<indented>(?: {4}|\t).*+(?:\n+(?: {4}|\t).*+)*+)"
_IN_PAGE = re.compile(f"{_PARTS}|{_INDENTED}", re.MULTILINE)
_IN_INDENTED = re.compile(_PARTS, re.MULTILINE)
_TAKES_INDENTED_TEXT = re.compile(r"[ \t]|[-*+] |\d+\. |!!!|\?\?\?|===|\[\^")
_LINE_END = re.compile(r"(?:(?<!\\)%.*)?\n[ \t>]*")


def with_plain_maths(markdown: str) -> str:
    """Respells the dollars that GitHub reads as meant and the maths extension would not.

    Those are `$$` beside other text, a formula in backticks, and prices or shell variables that
    are joined, as in `$5-$10` and `$HOME/$USER`.
    """
    return _IN_PAGE.sub(_respelled, markdown) if "$" in markdown else markdown


def _respelled(part: re.Match[str]) -> str:
    text, (start, end) = part.string, part.span()
    if part["plain"]:
        return "&#36;"
    if part["quoted"]:
        return rf"\({part['quoted']}\)"
    if part["displayed"]:
        alone = not text[max(0, start - 2) : start].strip("\n") + text[end : end + 2].strip("\n")
        formula = _LINE_END.sub(" ", part["displayed"]).strip()
        return part[0] if alone else rf"\({_DISPLAYED}{formula}\)"
    line_before = text.rfind("\n", 0, start) + 1 if part.lastgroup == "indented" else None
    if line_before is not None and _TAKES_INDENTED_TEXT.match(text, line_before):
        return _IN_INDENTED.sub(_respelled, part[0])  # after any other line it would be code
    return part[0]
