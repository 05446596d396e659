"""The page templates' environment, in which every value is text unless it is marked as markup."""

import re
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote_plus

import jinja2
import yaml
from markupsafe import Markup

from sitegen.analysis import formatting

THEME = Path(str(files("sitegen.theme").joinpath("__init__.py"))).parent

# All that HTML, Markdown or one of its usual extensions could act on: emoji, maths, magic links,
# smart symbols and macros among them. An underscore inside a word is harmless and common.
_SPECIAL = re.compile(
    r"""[\x00-\x1f!-$&-+:-@\[-^`{-\x7f\x85\u2028\u2029]"""
    r"|(?<![^\W_])_|_(?![^\W_])|(?<=-)-|(?<=\.)\.|(?<=www)\.|(?<=[\dc])/(?=[\do])"
)


def escape(value: object) -> Markup:
    """Turns special characters into references, which hold in Markdown and in HTML alike."""
    if isinstance(value, Markup):
        return value
    return Markup(_SPECIAL.sub(_reference, str(value)))


def _reference(match: re.Match[str]) -> str:
    return f"&#{ord(match[0])};" if match[0] >= " " else " "


def lines(text: str) -> Markup:
    """Escapes text for a `pre` element, which must stand on one line of the Markdown."""
    return Markup("&#10;").join(map(escape, text.split("\n")))


def breakable(name: str) -> Markup:
    """Escapes a name and lets it wrap between its words, for a narrow box."""
    return Markup("<wbr>").join(map(escape, re.split(r"(?<=[^\W_][_/])(?=.)", name)))


def anchor(kind: str, name: object) -> Markup:
    """Makes an element id that depends on nothing but the name, so that links to it last."""
    return Markup(f"{kind}-{quote_plus(str(name), safe='/')}")


def show(value: Any) -> str:
    """Writes a setting as a person would type it. Numbers keep all their digits."""
    match value:
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case list():
            return f"[{', '.join(map(show, value))}]"
        case _:
            return str(value)


def moment(iso: str) -> str:
    """Writes an ISO 8601 time as people read it."""
    return iso.replace("T", " ").replace("Z", " UTC")


def spark_points(values: list[float]) -> str:
    """Gives the points of an SVG polyline through the values, in a box of 80 by 20."""
    if len(values) < 2:
        return ""
    low = min(values) / 2
    height = max(values) / 2 - low  # halved, so that the widest range does not overflow
    ys = [int(19.5 - 18 * ((value / 2 - low) / height)) if height else 10 for value in values]
    return _spark_pattern(len(values)) % tuple(ys)


@cache
def _spark_pattern(count: int) -> str:
    return " ".join(f"{1 + 78 * place / (count - 1):.0f},%d" for place in range(count))


def front_matter(**fields: Any) -> Markup:
    """Writes a page's YAML header. Material puts its values into HTML, so they are escaped."""
    plain = {k: str(escape(v)) if isinstance(v, str) else v for k, v in fields.items() if v}
    header = yaml.dump(plain, Dumper=yaml.CSafeDumper, width=2**20, allow_unicode=True)
    return Markup(f"---\n{header}---")


@cache
def environment() -> jinja2.Environment:
    """Returns the environment of the templates in `theme/pages`."""
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(THEME / "pages"),
        autoescape=True,
        finalize=escape,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    pages.globals.update(anchor=anchor, front_matter=front_matter)
    pages.filters.update(
        number=formatting.number,
        duration=formatting.duration,
        size=formatting.size,
        step_word=formatting.step_word,
        step_phrase=formatting.step_phrase,
        count_phrase=formatting.count_phrase,
        lines=lines,
        breakable=breakable,
        show=show,
        moment=moment,
        spark_points=spark_points,
    )
    return pages


def template(name: str) -> jinja2.Template:
    """Returns the page template of this name, from `theme/pages`."""
    return environment().get_template(f"{name}.md.jinja")
