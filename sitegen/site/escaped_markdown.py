"""A Markdown extension for generated pages, whose text is all escaped.

They hold no emphasis, links or code spans, and searching for those took a third of a page's time.
"""

import re
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.treeprocessors import Treeprocessor

_MARKUP = re.compile(r"[<&].*[>;]", re.DOTALL)  # from the first tag or reference to the last


class EscapedText(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        md.treeprocessors.register(_KeepMarkup(md), "inline", 20)


class _KeepMarkup(Treeprocessor):
    def run(self, root: Element) -> None:
        for element in root.iter():
            if element.text:
                element.text = _MARKUP.sub(self._stash, element.text)

    def _stash(self, markup: re.Match[str]) -> str:
        return self.md.htmlStash.store(markup[0])
