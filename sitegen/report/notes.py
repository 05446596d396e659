"""A run's `notes.md` as HTML that can do no harm and asks nothing of another host."""

import re
from xml.etree.ElementTree import Element

import markdown
import nh3
from markdown.treeprocessors import Treeprocessor
from markupsafe import Markup

_TAGS = {
    *("a", "blockquote", "br", "code", "em", "h3", "h4", "h5", "h6", "hr", "li", "ol", "p"),
    *("pre", "strong", "table", "tbody", "td", "th", "thead", "tr", "ul"),
}
# The run's own files are not published, so only links that lead out of its folder can work.
_WORKING_LINK = re.compile(r"https?://|\.\./|#")


class _FitIntoPage(Treeprocessor):
    def run(self, root: Element) -> None:
        for element in root.iter():
            if element.tag == "img":
                source = element.get("src", "")
                element.tag, element.text = "a", element.get("alt") or source
                element.attrib = {"href": source}
            elif re.fullmatch("h[1-6]", element.tag):
                element.tag = f"h{min(6, int(element.tag[1]) + 2)}"
            if element.tag == "a" and not _WORKING_LINK.match(element.get("href", "")):
                element.tag = "span"


def render_notes(text: str) -> Markup:
    if not text.strip():
        return Markup()
    converter = markdown.Markdown(extensions=["tables", "fenced_code", "sane_lists"])
    converter.preprocessors.deregister("html_block")
    converter.inlinePatterns.deregister("html")
    converter.treeprocessors.register(_FitIntoPage(converter), "fit_into_page", 5)
    html = nh3.clean(converter.convert(text), tags=_TAGS, attributes={"a": {"href"}})
    # On one line and without braces, it is left alone by the site's own Markdown and macros.
    return Markup(html.replace("\n", "&#10;").replace("{", "&#123;"))
