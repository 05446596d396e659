"""A run's `notes.md` as HTML that can do no harm and asks nothing of another host."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element

import markdown
import nh3
from markdown.inlinepatterns import InlineProcessor
from markdown.treeprocessors import Treeprocessor
from markupsafe import Markup

from sitegen.media_names import FOLDER
from sitegen.model import Attachment

_TAGS = {
    *("a", "blockquote", "br", "code", "em", "h3", "h4", "h5", "h6", "hr", "li", "ol", "p"),
    *("pre", "strong", "table", "tbody", "td", "th", "thead", "tr", "ul", "img", "video"),
}
_ATTRIBUTES = {
    "a": {"href"},
    "img": {"src", "alt", "title"},
    "video": {"src", "preload", "aria-label"},
}
_ALWAYS = {"img": {"loading": "lazy"}, "video": {"controls": ""}}
# Of the run's own files only the attachments are published, so other links into it cannot work.
_WORKING_LINK = re.compile(r"https?://|\.\./|#")
# Markdown has no way to size a picture or to show a video, so people write these as HTML.
_MEDIA_TAG = (
    r"""<(?:img|video)\b(?:[^<>]|>\s*<source\b)*?\bsrc=["']([^"']+)["'][^<>]*>(?:\s*</video>)?"""
)


class _MediaTag(InlineProcessor):
    def handleMatch(self, m: re.Match[str], data: str) -> tuple[Element, int, int]:  # type: ignore[override]
        alt = re.search(r"""\balt=["']([^"']*)""", m[0])
        return Element("img", src=m[1], alt=alt[1] if alt else ""), m.start(), m.end()


class _FitIntoPage(Treeprocessor):
    def __init__(self, attachments: Sequence[Attachment]) -> None:
        super().__init__()
        self.files = {one.link: f"{FOLDER}/{one.file}" for one in attachments}

    def run(self, root: Element) -> None:
        for element in root.iter():
            if element.tag == "img":
                self._show(element)
            elif element.tag == "a":
                link = element.get("href", "")
                element.set("href", self.files.get(link, link))
                if link not in self.files and not _WORKING_LINK.match(link):
                    element.tag = "span"
            elif re.fullmatch("h[1-6]", element.tag):
                element.tag = f"h{min(6, int(element.tag[1]) + 2)}"

    def _show(self, element: Element) -> None:
        source, alt = element.get("src", ""), element.get("alt", "")
        if (file := self.files.get(source)) and not file.endswith(".txt"):
            element.set("src", file)
            if file.endswith((".mp4", ".webm")):
                element.tag = "video"
                element.attrib = {"src": file, "preload": "none", "aria-label": alt or source}
        elif source.startswith(("http://", "https://")):  # a reader may choose to go there
            element.tag, element.text, element.attrib = "a", alt or source, {"href": source}
        else:
            element.tag, element.text = "em", f"{alt or 'A picture'} (its file is not published)"


def render_notes(text: str, attachments: Sequence[Attachment] = ()) -> Markup:
    """Returns the notes as HTML, in which the attached pictures and videos are shown."""
    if not text.strip():
        return Markup()
    converter = markdown.Markdown(extensions=["tables", "fenced_code", "sane_lists"])
    converter.preprocessors.deregister("html_block")
    converter.inlinePatterns.register(_MediaTag(_MEDIA_TAG), "html", 90)
    converter.treeprocessors.register(_FitIntoPage(attachments), "fit_into_page", 5)
    html = nh3.clean(
        converter.convert(text),
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        set_tag_attribute_values=_ALWAYS,
    )
    # On one line and without braces, it is left alone by the site's own Markdown and macros.
    return Markup(html.replace("\n", "&#10;").replace("{", "&#123;"))
