"""A run's `notes.md` as HTML that can do no harm and asks nothing of another host."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element

import markdown
import nh3
from markdown.extensions.toc import slugify_unicode
from markdown.inlinepatterns import InlineProcessor
from markdown.preprocessors import Preprocessor
from markdown.treeprocessors import Treeprocessor
from markupsafe import Markup

from sitegen.media_names import FOLDER
from sitegen.model import Attachment
from sitegen.report.pasted_text import PastedText
from sitegen.report.prose import EXTENSIONS, with_plain_maths

_TAGS = {
    *("a", "blockquote", "br", "code", "em", "h3", "h4", "h5", "h6", "hr", "li", "ol", "p"),
    *("pre", "strong", "table", "tbody", "td", "th", "thead", "tr", "ul", "img", "video"),
    *("del", "details", "div", "input", "label", "span", "summary", "sup"),
}
_ATTRIBUTES = {
    "*": {"class", "id"},
    "a": {"href", "title"},
    "details": {"open"},
    "img": {"src", "alt", "title"},
    "input": {"type", "name", "checked", "disabled"},
    "label": {"for"},
    "ol": {"start"},
    "td": {"style"},
    "th": {"style"},
    "video": {"src", "preload", "aria-label"},
}
# A box or a fence may name any class or id, and the site's scripts and styles act on some.
_CLASS = re.compile(
    r"(admonition|footnote|tabbed|task-list|highlight|language|linenos)[\w+#-]*|arithmatex"
    r"|headerlink|filename|pasted|note|abstract|info|tip|success|question|warning|failure|danger"
    r"|bug|example|quote|important|caution|[a-z][a-z\d]{0,2}"  # the last are Pygments'
)
_ID = re.compile(r"(note-|fn:|fnref\d*:|__tabbed_).*")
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


class _PlainMaths(Preprocessor):
    def run(self, lines: list[str]) -> list[str]:
        return with_plain_maths("\n".join(lines)).split("\n")


class _FitIntoPage(Treeprocessor):
    def __init__(self, attachments: Sequence[Attachment]) -> None:
        super().__init__()
        self.files = {one.link: f"{FOLDER}/{one.file}" for one in attachments}

    def run(self, root: Element) -> None:
        ids = {element.get("id") for element in root.iter()}
        for element in root.iter():
            if element.tag == "img":
                self._show(element)
            elif element.tag == "a":
                link = element.get("href", "")
                if link.startswith("#") and f"note-{link[1:]}" in ids:
                    link = f"#note-{link[1:]}"
                element.set("href", self.files.get(link, link))
                if link not in self.files and not _WORKING_LINK.match(link):
                    element.tag, element.attrib = "span", {}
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
    # The notes' headings have anchors of their own kind, so that none takes a section's.
    toc = EXTENSIONS["toc"] | {"marker": "", "slugify": _heading_anchor}
    converter = markdown.Markdown(
        extensions=list(EXTENSIONS), extension_configs=EXTENSIONS | {"toc": toc}
    )
    converter.preprocessors.deregister("html_block")
    # After the line ends have been made alike (30), and before fences are read (25).
    converter.preprocessors.register(PastedText(converter), "pasted_text", 29)
    converter.preprocessors.register(_PlainMaths(converter), "plain_maths", 28)
    converter.inlinePatterns.register(_MediaTag(_MEDIA_TAG), "html", 90)
    converter.treeprocessors.register(_FitIntoPage(attachments), "fit_into_page", 4)
    html = nh3.clean(
        converter.convert(text),
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        attribute_filter=_harmless,
        filter_style_properties={"text-align"},
        set_tag_attribute_values=_ALWAYS,
    )
    # On one line and without braces, it is left alone by the site's own Markdown and macros.
    return Markup(html.replace("\n", "&#10;").replace("{", "&#123;"))


def _heading_anchor(text: str, separator: str) -> str:
    return f"note-{slugify_unicode(text, separator)}"


def _harmless(tag: str, attribute: str, value: str) -> str | None:
    """Returns what may stay of an attribute's value."""
    if attribute == "class":
        return " ".join(filter(_CLASS.fullmatch, value.split())) or None
    return None if attribute == "id" and not _ID.fullmatch(value) else value
