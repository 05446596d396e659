"""Reduces an SVG to what it draws, since a browser that opens one runs its scripts."""

import re
from collections.abc import Callable
from xml.etree import ElementTree

from sitegen.privacy.words import word_set

_SVG = "http://www.w3.org/2000/svg"
_XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
_DRAWING = word_set(
    """
    svg g defs use symbol switch a path rect circle ellipse line polyline polygon text tspan
    textpath image style clippath mask marker pattern lineargradient radialgradient stop filter
    feblend fecolormatrix fecomposite feflood fegaussianblur femerge femergenode feoffset
    """
)
_OWN_TARGET = r"#|data:image/(?:png|jpeg|gif|webp)[;,]|data:font/"
# A backslash could spell any of the others.
_REACHES_OUT = re.compile(rf"url\((?![\s'\"]*+(?:{_OWN_TARGET}))|@import|image-set|\\", re.I)


def inert_svg(content: bytes, mask: Callable[[str], str] = str) -> bytes:
    """Returns the drawing with no script, link or metadata, and with its text masked.

    Raises ValueError if it is no SVG.
    """
    try:
        root = ElementTree.fromstring(content)
        if not _draws(root) or _name(root) != "svg":
            raise ValueError("it is no SVG")
        _clean(root, mask)
        root.set("xmlns", _SVG)
        svg: bytes = ElementTree.tostring(root, "utf-8")
    except (ElementTree.ParseError, RecursionError) as error:
        raise ValueError(str(error)) from error
    return svg


def _name(element: ElementTree.Element) -> str:
    return element.tag.removeprefix(f"{{{_SVG}}}")


def _draws(element: ElementTree.Element) -> bool:
    is_style = _name(element) == "style"
    reaches_out = is_style and (len(element) or _REACHES_OUT.search(element.text or ""))
    return _name(element).lower() in _DRAWING and not reaches_out


def _clean(element: ElementTree.Element, mask: Callable[[str], str]) -> None:
    element.tag = _name(element)
    target = element.get("href") or element.get(_XLINK_HREF, "")
    element.attrib = {
        key: value
        for key, value in element.attrib.items()
        if not key.lower().startswith(("on", "{", "href", "data-", "aria-", "content"))
        and not _REACHES_OUT.search(value)
    }
    if re.match(_OWN_TARGET, target) and element.tag != "a":
        element.set("href", target)
    if element.text and element.tag != "style":
        element.text = mask(element.text)
    element[:] = filter(_draws, element)
    for child in element:
        child.tail = child.tail and mask(child.tail)
        _clean(child, mask)
