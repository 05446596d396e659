"""The parts of a Markdown page that masking and publishing must tell from its prose."""

import re
from collections.abc import Callable

FRONT_MATTER = re.compile(r"\A---[ \t]*\r?\n(?P<yaml>.*?\n)(?:---|\.\.\.)[ \t]*\r?\n", re.DOTALL)
# A fence may stand in a list or a quote. One that is not closed runs to the end of the page.
FENCE = re.compile(
    r"^(?P<indent>(?:[ \t>]|[-*+:] |\d+[.)] )*+)(?P<fence>`{3,}+|~{3,}+) *(?P<language>[^\n`]*)\n"
    r"(?P<body>(?s:.*?))(?:^[ \t>]*+(?P=fence)[`~]*[ \r]*$|\Z)",
    re.MULTILINE,
)
_LINK = re.compile(
    rf"{FENCE.pattern}|`[^`\n]+`|<!--(?s:(?!<!--).)*?-->"
    r"|\]\([ \t]*+(?:<(?P<angled>[^<>\n]+)>"
    r"|(?P<inline>(?:[^\s()]|\([^\s()]{0,200}\)| (?![\"' ])){1,2000}+)(?=\s*[\"')]))"
    r"|^[ >]*+\[(?!\^)[^\]\n]{1,200}\]:[ \t]*+(?:<(?P<angled_defined>[^<>\n]+)>|(?P<defined>\S+))"
    r"|\b(?:src|href|poster|data|srcset)=(?P<quote>[\"'])(?P<attribute>[^\"'\n]+)(?P=quote)",
    re.MULTILINE,
)
_TARGETS = ("angled", "inline", "angled_defined", "defined", "attribute")
_ELSEWHERE = re.compile(r"[A-Za-z][\w+.-]*:|//")


def map_links(markdown: str, change: Callable[[str], str]) -> str:
    """Passes the target of each link and picture outside code through `change`."""

    def replace(match: re.Match[str]) -> str:
        for group in filter(match.group, _TARGETS):
            start, end = (place - match.start() for place in match.span(group))
            return match[0][:start] + change(match[group]) + match[0][end:]
        return match[0]

    return _LINK.sub(replace, markdown)


def split_target(target: str) -> tuple[str, str]:
    """Splits a link's target into its path and its query or anchor."""
    path = re.split(r"[#?]", target, maxsplit=1)[0]
    return path, target[len(path) :]


def is_local(target: str) -> bool:
    """Tells whether a link leads to a file of the same site."""
    return not _ELSEWHERE.match(target)
