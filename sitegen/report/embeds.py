"""Fenced `sitegen` blocks in a write-up become plots and tables of the runs that they name."""

import hashlib
import json
import posixpath
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace

from markupsafe import Markup

from sitegen.analysis.formatting import nearest
from sitegen.analysis.results import Card
from sitegen.comparison.compare import compare, select
from sitegen.comparison.results import Results
from sitegen.discovery.ids import matches_any
from sitegen.errors import SitegenError
from sitegen.report.addresses import Links
from sitegen.report.block_contents import block_plot, block_tables
from sitegen.report.blocks import Block, find_fences, listed, parse_block
from sitegen.report.table_html import table_html
from sitegen.report.templating import escape, template
from sitegen.settings import Settings
from sitegen.store.strict_json import strict_json

_PIN_DIGITS = 12
_ASKS_FOR_PIN = ("true", "yes", "")


@dataclass(frozen=True, slots=True)
class Embeds:
    """Fills in the blocks of a site's write-ups."""

    results: Results
    settings: Settings
    analyse: Callable[[str, Settings], Card]  # a run by its id, under a block's own settings
    digest: Callable[[str], str]
    warnings: list[str]  # is added to
    prefix: str = ""  # of the generated pages
    lenient_pages: Collection[str] = ()  # here a wrong block becomes a note, and stops no build

    def fill_in(self, markdown: str, path: str, lines_before: int = 0, url: str = "") -> str:
        """Replaces the page's blocks. `path` is its file in the docs, and `url` its address."""
        lines = markdown.replace("\r\n", "\n").split("\n")
        root = "../" * (url or path).removeprefix("./").count("/") + self.prefix
        links = Links(root, {group.id: len(group.cards) for group in self.results.groups})
        anchors: Counter[str] = Counter()
        rendered = []
        for number, fence in enumerate(find_fences(lines), 1):
            place = f"{path}, line {lines_before + fence.start + 1}"
            try:
                block = parse_block(fence.body)
                html = self._render(block, _anchors(block, anchors, number), links, place)
            except SitegenError as error:
                if path not in self.lenient_pages:
                    raise SitegenError(f"{place}: {error}") from error
                self.warnings.append(f"{place}: {error}")
                html = f'<p class="sg-empty">This can no longer be shown. {escape(error)}</p>'
            rendered.append((fence, html))
        for fence, html in reversed(rendered):
            # Blank lines keep it from joining its neighbours, within the quote or list it is in.
            blank = "".join(mark if mark == ">" else " " for mark in fence.lead).rstrip()
            opens_item = bool(fence.lead.strip(" \t>"))
            lines[fence.start : fence.end] = [*[blank] * (not opens_item), fence.lead + html, blank]
        return "\n".join(lines) if rendered else markdown

    def _render(self, block: Block, anchors: tuple[str, str], links: Links, place: str) -> str:
        cards = self._choose(block)
        results = self._results(block, cards)
        normalize = block.normalize or self.settings.normalize
        warning = self._check_pin(block, cards, place)
        parts = {"block": block, "anchors": anchors, "warning": warning}
        if block.plot is None:
            tables = block_tables(block, results, normalize)
            alone = block.title if len(tables) == 1 else None
            html = [table_html(table, links, alone or table.title) for table in tables]
            parts |= {"title": None if alone else block.title, "tables": Markup().join(html)}
            return template("embedded-table").render(parts).replace("\n", "")
        plot = block_plot(block, results, normalize)
        title = block.title or ", ".join(plot["metrics"])
        parts |= {"title": title, "plot": plot, "embed": strict_json(plot).decode()}
        return template("embedded-plot").render(parts).replace("\n", "")

    def _choose(self, block: Block) -> list[Card]:
        """A run answers to its id, its path and its former ids. A pinned block takes no glob."""
        names = {card.id: (card.id, card.path, *card.aliases) for card in self.results.cards}
        pinned = block.pin not in (None, *_ASKS_FOR_PIN)
        chosen = set(names)
        for globs in filter(None, [listed(block.runs), listed(block.include)]):
            chosen &= {run for glob in globs for run in _matching(glob, names, pinned)}
        chosen -= {run for glob in listed(block.exclude) for run in _matching(glob, names, False)}
        if not chosen:
            raise SitegenError("`include` and `exclude` leave none of these runs.")
        return [card for card in self.results.cards if card.id in chosen]

    def _results(self, block: Block, cards: list[Card]) -> Results:
        """The site's results, unless the block judges, groups or pins its runs by itself."""
        if not (block.judging or block.group_by or block.pin) and block.groups:
            return select(self.results, (card.id for card in cards))
        if block.judging:
            settings = replace(self.settings, **block.judging)
            cards = [self.analyse(card.id, settings) for card in cards]
        # The cards carry the site's other choices, which these few runs need not all answer to.
        stated = {key for card in cards for key in card.config}
        group_by = listed(block.group_by) or [k for k in self.settings.group_by if k in stated]
        groups = block.groups and self.settings.groups
        return compare(cards, Settings(groups=groups, group_by=tuple(group_by), **block.judging))

    def _check_pin(self, block: Block, cards: list[Card], place: str) -> str:
        """Returns what the page must say if the pinned runs' numbers have changed."""
        if block.pin is None:
            return ""
        digests = sorted(self.digest(card.id) for card in cards)
        pin = hashlib.sha256(" ".join(digests).encode()).hexdigest()[:_PIN_DIGITS]
        if block.pin in _ASKS_FOR_PIN:
            keys = f"runs: {json.dumps([card.id for card in cards])}\npin: {pin}"
            self.warnings.append(f"{place}: To pin this block, write in it:\n{keys}")
        elif block.pin != pin:
            self.warnings.append(f"{place}: The pinned runs have changed. Their pin is now {pin}.")
            return "These runs have changed since this was written, so the text may not agree."
        return ""


def _matching(glob: str, names: Mapping[str, tuple[str, ...]], exactly: bool) -> list[str]:
    if exactly and glob in names:
        return [glob]
    # Masking puts brackets in a path, which are no choice of letters.
    pattern = glob.replace("[redacted]", "[[]redacted]")
    found = [
        run
        for run, own in names.items()
        if glob in own or (not exactly and matches_any([pattern], *own))
    ]
    if not found:
        known = [*names, *filter(None, map(posixpath.dirname, names))]
        hint = "A pinned block names each of its runs." if exactly else nearest(glob, known)
        raise SitegenError(f"No run matches {glob!r}. {hint}")
    return found


def _anchors(block: Block, seen: Counter[str], number: int) -> tuple[str, str]:
    """Returns a block's own anchor, and the one that counts the page's blocks."""
    anchor = block.anchor()
    seen[anchor] += 1
    if block.id and seen[anchor] > 1:
        raise SitegenError(f"Another block of this page has the id {anchor!r}.")
    return anchor + f"-{seen[anchor]}" * (seen[anchor] > 1), f"figure-{number}"
