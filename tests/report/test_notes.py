import html
import re

import pytest

from sitegen.report.notes import render_notes

LINE = "[12:00] \x1b[32mINFO\x1b[0m __step__ {'loss': 0.5} *a* <obj at 0x1> $PWD `x\n"


def rendered(text):
    return str(render_notes(text)).replace("&#10;", "\n")


def shown(text):
    return html.unescape(re.sub("<[^>]*>", "", rendered(text)))


@pytest.mark.parametrize(
    "text",
    [
        "```{.mermaid .sg-run #settings data-embed=x onclick=x}\ncode\n```",
        "!!! sg-overview md-content\n    text",
        "> [!sg-compare|mermaid]\n> text",
        "# Settings\n\ntext\n{: #settings .sg-run onclick=x }",
        '```py title="<img src=//example.org/x onerror=x>"\ncode\n```',
        "[a](javascript:x) <script>x</script> $<img src=x onerror=x>$",
    ],
)
def test_notes_name_no_class_id_or_handler_that_the_site_acts_on(text):
    tags = " ".join(re.findall("<[^>]*>", rendered(text)))
    assert tags
    assert not re.search(r'sg-|md-|mermaid|id="settings|onclick|onerror|data-|script|src=', tags)


def test_braces_and_a_contents_marker_stay_text():
    assert shown("Result\n{'loss': 1}\n\n[TOC]") == "Result\n{'loss': 1}\n[TOC]"


def test_a_link_finds_a_heading_of_the_notes_or_a_section_of_the_page():
    links = re.findall('href="(.*?)"', rendered("[a](#why) [b](#settings)\n\n# Why"))
    assert links == ["#note-why", "#settings", "#note-why"]


@pytest.mark.parametrize("form", ["## Log\n{}", "```python\n{}```"])
def test_a_pasted_log_is_shown_as_it_stands_between_the_prose(form):
    log = LINE * 50_000
    text = f"*Before*\n\n{form.format(log)}\n\n*After*"
    assert log in shown(text)
    assert re.findall("<em>(.*?)</em>", rendered(text)) == ["Before", "After"]


def test_of_a_log_in_many_paragraphs_no_line_is_lost():
    text = "*Before*\n\n" + "".join(f"step {i} {LINE}\n" for i in range(9000)) + "*After*"
    assert re.findall(r"step (\d+)", shown(text)) == [str(i) for i in range(9000)]
    assert rendered(text).endswith("<em>After</em></p>")
    assert rendered(text).count("<p>") < 3000


def test_a_long_table_or_list_is_still_one():
    assert rendered("a | b\n--|--\n" + "one cell | another cell\n" * 500).count("<tr>") == 501
    assert rendered("# Title\n" + "- an item of the list\n" * 500).count("<li>") == 500
