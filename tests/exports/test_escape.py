import html
import re

import pytest
from analysis_helpers import card_of
from markdown_it import MarkdownIt

from sitegen.exports.citation import bibtex
from sitegen.exports.escape import csv_cell, latex, markdown

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])
TEXTS = [
    *(
        "<b>x</b>",
        "</script>",
        "a|b",
        "a\\|b",
        "$$x$$",
        "@{x}",
        "=1+1",
        "a_b % c & d",
        "_a_",
        "**a**",
    ),
    *(
        "[a](b)",
        "![a](b)",
        "`a`",
        "@a`b|c",
        "~~a~~",
        "# a",
        "1. a",
        "- a",
        "&amp;",
        "a\\",
        "{{ x }}",
    ),
    *("---", "> a", "a|@b\\|c", "-9.370", "(1.657)."),
]


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize(("frame", "tag"), [("{}", "p"), ("| a |\n|-|\n| {} |", "td")])
def test_markdown_shows_text_literally(text, frame, tag):
    page = GITHUB.render(frame.format(markdown(text)))
    shown = re.sub("</?code>", "", re.search(f"<{tag}>(.*)</{tag}>", page)[1])
    assert "<" not in shown
    assert html.unescape(shown) == text


@pytest.mark.parametrize("word", ["@octocat", "#12", ":tada:", "$x$", "https://a.example"])
def test_what_github_would_bring_to_life_is_code(word):
    assert markdown(f"see {word}") == f"see `{word}`"


def test_latex_and_csv():
    assert latex("a_b 5% & $\\x\n--") == r"a\_b 5\% \& \$\textbackslash{}x -{}-"
    assert list(map(csv_cell, ["=1+1", " @a", "a=1"])) == ["'=1+1", "' @a", "a=1"]


def test_bibtex_invents_nothing():
    card = card_of({}, "lm/a_b")
    entry = bibtex(card, "0123456789", None, "R&D {")
    assert entry.startswith("@misc{lm-a-b-01234567,\n  title = {{lm/a\\_b}},")
    assert entry.count("{") == entry.count("}")
    assert not re.search("author|year|url", entry)
    card.started = "2025-04-03T16:34:25"
    entry = bibtex(card, "0123456789", "https://a.example/runs/a_b/", "")
    assert "year = {2025},\n  url = {https://a.example/runs/a_b/}" in entry
