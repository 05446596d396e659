"""Masks write-ups and the files that they link to, so that each still parses and its links work.

Users write these for the site, so by default only secrets and home folders go. With `anonymous`
or `redact` they are masked as a run is.
"""

import json
import re
import textwrap
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote, unquote

import yaml

from sitegen.privacy import links
from sitegen.privacy.paths import TAG
from sitegen.privacy.rewrite import map_dict
from sitegen.privacy.scan import Scan, without_comments
from sitegen.privacy.site_wide import SiteMask
from sitegen.privacy.words import ID_MASK, MASK, Words

_HELD = re.compile("\ue000(\\d+)\ue001")
_EMBEDDED = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]+(?:\s[A-Za-z0-9+/=]{40,})*|<!-- more -->")
_DEAD_LINK = re.compile(r"!?\[([^\[\]\n]*)\]\(<?\[redacted\]>?(?: \"[^\"\n]*\")?\)")
_PYTHON = re.compile(
    r"(?P<comment>#.*|^[ \t]*[!%][\w%].*)|(?P<quote>\"\"\"|'''|\"|')"
    r"(?P<string>(?:\\(?s:.)|(?!(?P=quote))(?:[^\\\n]|(?<!\A)\n))*+)(?P=quote)|(?P<code>[^#\"'\n]+)",
    re.MULTILINE,
)
_KEY_BEFORE = re.compile(r"([\w.-]+)[\"'\]]*(?:: *str)? *[=:] *[rbf]?$|([A-Z_]+)[\"'], *$")
_SVG_GEOMETRY = re.compile(r"(?<=\s)(?:xmlns[\w:]*|d|points|transform)=\"[^\"]*\"|<!DOCTYPE[^>]*>")
_SVG_METADATA = re.compile(r"<metadata\b(?:[^>]*/>|.*?(?:</metadata>|\Z))", re.DOTALL)


def mask_document(name: str, text: str, site: SiteMask) -> str:
    """Masks the text of a file, in the way that the ending of its name calls for."""
    document = _Document(site)
    masked = document.mask(name, text)
    found = document.scan.found
    learned = found.words(site.settings) if site.removes else Words()
    document.learned = Words(learned.names - site.words.names, found.unmistakable_secrets())
    return document.mask(name, text) if document.learned.within(masked) else masked


def names_in(name: str, text: str, site: SiteMask) -> frozenset[str]:
    """Returns the identifying names that a file gives away."""
    document = _Document(site)
    document.mask(name, text)
    return document.scan.found.names()


def names_in_address(url: str | None) -> frozenset[str]:
    """Returns the account and the project in the address of the site or of its repository."""
    scan = Scan(for_review=True)
    scan.setting("repository", url)
    return scan.found.names()


class _Document:
    def __init__(self, site: SiteMask) -> None:
        self.site = site
        self.scan = Scan(site.settings.anonymous, slips_only=not site.removes)
        self.learned = Words()
        self.held: list[str] = []

    def mask(self, name: str, text: str) -> str:
        by_suffix: dict[str, Callable[[str], str]] = {
            ".md": self.markdown,
            ".py": self.python,
            ".ipynb": lambda text: self.json(text, self.notebook),
            ".json": self.json,
            ".jsonl": lambda text: "\n".join(map(self.json, text.split("\n"))),
            ".svg": self.svg,
        }
        # Pieces that no rule may touch are put aside, and a number stands in for each.
        text = _EMBEDDED.sub(self.hold_match, _HELD.sub(self.hold_match, text))
        return self.restore(by_suffix.get(PurePosixPath(name).suffix.lower(), self.plain)(text))

    def hold(self, piece: str) -> str:
        self.held.append(piece)
        return f"\ue000{len(self.held) - 1}\ue001"

    def hold_match(self, match: re.Match[str]) -> str:
        return self.hold(match[0])

    def restore(self, text: str, before: int | None = None) -> str:
        def piece(match: re.Match[str]) -> str:
            number = int(match[1])
            known = number < (len(self.held) if before is None else before)
            return self.restore(self.held[number], number) if known else match[0]

        return _HELD.sub(piece, text)

    def words(self, text: str) -> str:
        return self.learned.mask(self.site.without_names(text) if self.site.removes else text)

    def prose(self, text: str) -> str:
        return self.words(self.scan.text(text, "prose"))

    def plain(self, text: str) -> str:
        """Brackets mean something in YAML, TeX and most code, so the masks have none."""
        masked = self.prose(text)
        return text if masked == text else _bare(masked)

    def value(self, key: str, value: Any) -> Any:
        return _map_texts(self.scan.setting(key, value), self.words)

    def markdown(self, text: str) -> str:
        head = ""
        if front := links.FRONT_MATTER.match(text):
            masked = self.yaml(front["yaml"], yaml.SafeLoader, lambda data: self.value("", data))
            head = front[0] if masked == front["yaml"] else f"---\n{masked}---\n"
            text = text[front.end() :]
        if not self.site.removes:
            return head + self.prose(text)
        text = links.map_links(links.FENCE.sub(self.fence, without_comments(text)), self.link)
        return head + _DEAD_LINK.sub(r"\1", self.prose(text))

    def link(self, target: str) -> str:
        """A link within the site changes as the id or the file's name that it leads to does."""
        if not links.is_local(target) or target.startswith(("/", "~")):
            return target
        path, rest = links.split_target(target)
        masked = self.site.id(unquote(path))
        path = path if masked == unquote(path) else quote(masked)
        return self.hold(path + self.plain(rest))

    def fence(self, fence: re.Match[str]) -> str:
        if fence["language"].strip() != "sitegen":
            return fence[0]

        def mask(block: dict[str, Any]) -> dict[str, Any]:
            ways: dict[str, Callable[[str], str]] = {
                **dict.fromkeys(("runs", "include", "exclude", "id"), self.site.id),
                **dict.fromkeys(("title", "xlabel", "ylabel"), self.prose),
                "pin": str,
            }
            return {key: _map_texts(block[key], ways.get(key, self.site.metric)) for key in block}

        indent = re.sub(r"[^\t>]", " ", fence["indent"])  # a list's mark is on the first line only
        body = re.sub(f"(?m)^{re.escape(indent)}", "", fence["body"])
        masked = self.yaml(body, yaml.BaseLoader, mask)
        masked = fence["body"] if masked == body else textwrap.indent(masked, indent)
        return self.hold(fence[0].replace(fence["body"], masked, 1))

    def yaml(self, text: str, loader: Any, mask: Callable[[dict[str, Any]], Any]) -> str:
        try:
            data = yaml.load(text, loader)
        except (yaml.YAMLError, ValueError):
            data = None
        if not isinstance(data, dict):
            return self.plain(text)
        if (masked := mask(data)) == data and self.plain(text) == text:
            return text
        return yaml.safe_dump(masked, sort_keys=False, allow_unicode=True, width=10**6)

    def json(self, text: str, mask: Callable[[Any], Any] | None = None) -> str:
        try:
            data = json.loads(text)
        except (ValueError, RecursionError):
            return self.plain(text)
        if (masked := mask(data) if mask else self.value("", data)) == data:
            return text
        indent = 1 if "\n" in text.strip() else None
        return json.dumps(masked, indent=indent, ensure_ascii=False) + text[len(text.rstrip()) :]

    def notebook(self, part: Any, key: str = "") -> Any:
        if key == "metadata":
            return self.value("", part)
        if isinstance(part, dict):
            masked = {name: self.notebook(item, name) for name, item in part.items()}
            if "source" in part:
                mask = self.python if part.get("cell_type") == "code" else self.markdown
                masked["source"] = _map_lines(part["source"], mask)
            return masked
        if key in ("source", "id", "image/png", "image/jpeg", "image/gif", "application/pdf"):
            return part
        if key.startswith(("text", "image/svg")):
            return _map_lines(part, self.svg if "svg" in key else self.prose)
        if isinstance(part, list):
            return [self.notebook(item) for item in part]
        return self.prose(part) if isinstance(part, str) else part

    def python(self, text: str) -> str:
        """Only strings and comments are judged by shape: `q @k.T` and `self.net.local` are code."""

        def replace(piece: re.Match[str]) -> str:
            if piece["comment"]:
                return self.prose(piece[0])
            if piece["code"]:
                return _bare(masked) if (masked := self.words(piece[0])) != piece[0] else piece[0]
            before = _KEY_BEFORE.search(text, max(0, piece.start() - 100), piece.start())
            string = self.value(before[1] or before[2] if before else "", piece["string"])
            return f"{piece['quote']}{string}{piece['quote']}"

        return _PYTHON.sub(replace, text)

    def svg(self, text: str) -> str:
        if self.site.settings.anonymous:
            text = _SVG_METADATA.sub("", text)
        return self.plain(_SVG_GEOMETRY.sub(self.hold_match, text))


def _bare(text: str) -> str:
    return TAG.sub(lambda tag: tag[0][1:-1], text.replace(MASK, ID_MASK))


def _map_lines(lines: Any, mask: Callable[[str], str]) -> Any:
    """A notebook holds a text whole or as a list of its lines."""
    text = "".join(map(str, lines)) if isinstance(lines, list) else str(lines)
    if (masked := mask(text)) == text:
        return lines
    return masked.splitlines(keepends=True) if isinstance(lines, list) else masked


def _map_texts(value: Any, mask: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return map_dict(value, mask, lambda _, item: _map_texts(item, mask))
    if isinstance(value, list):
        return [_map_texts(item, mask) for item in value]
    return mask(value) if isinstance(value, str) else value
