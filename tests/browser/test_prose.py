import re
import sys

import pytest
from browser_helpers import cells, figure, layer
from playwright.sync_api import expect
from site_helpers import mkdocs, run, sitegen, table_run, write

PROSE = r"""
## Method

It costs $5 and $10, or $5-$10. Then $a*b*c$ and \(x_1 < y_1\), with ~~no~~ proof[^1] in ~5 to ~9.
So $$e^x$$ holds, and $\nosuch{x}$ is wrong.

$$
\sum_i w_i
$$

```math
\begin{aligned} a &= 1 \\ b &= 2 \end{aligned}
```

> [!WARNING]
> An alert.

!!! tip
    A box.

- [x] Done
- [ ] Open

    ```python
    import this
    ```

[^1]: A footnote.
"""
BLOCKS = """
=== "Tab"

    ```sitegen
    plot: loss
    id: in-tab
    ```

> [!NOTE]
> ```sitegen
> table: [lr]
> ```

!!! note

    ```sitegen
    table: [lr]
    ```

1. Item

    ```sitegen
    table: [lr]
    ```
"""
TEX = [
    "a*b*c",
    "x_1 < y_1",
    "e^x",
    r"\sum_i w_i",
    r"\begin{aligned} a &= 1 \\ b &= 2 \end{aligned}",
]
HOST = """
site_name: Lab
use_directory_urls: false
theme: {name: material, font: false}
markdown_extensions: [footnotes, {pymdownx.highlight: {anchor_linenums: true}}]
plugins: [{sitegen: {runs: runs, prefix: ''}}]
"""


@pytest.fixture(scope="module", params=["build", "pages", "zensical", "plugin"])
def built(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("prose")
    table_run(root / "runs/a", {"lr": 0.5}, step=[1, 2], loss=[5, 4])
    write(root / "runs/a/notes.md", PROSE)
    write(root / "docs/paper.md", f"# Paper\n{PROSE}{BLOCKS}")
    if request.param == "build":
        sitegen("build", "runs", "--docs", "docs", "-o", "site", cwd=root)
        return (root / "site").as_uri()
    if request.param == "plugin":
        write(root / "mkdocs.yml", HOST)
    else:
        sitegen("pages", "runs", "--docs", "docs", "-o", "out", cwd=root)
        root /= "out"
    if request.param == "zensical":
        run(sys.executable, "-m", "zensical", "build", cwd=root)
    else:
        mkdocs("build", "--strict", cwd=root)
    return (root / "site").as_uri()


@pytest.mark.parametrize("path", ["paper.html", "runs/a/index.html"])
def test_a_write_up_and_notes_have_maths_and_the_rest(built, page, path):
    page.goto(f"{built}/{path}")
    text = page.locator("article")
    expect(text.locator(".katex annotation")).to_have_text(TEX)
    expect(text.locator(".katex-display")).to_have_count(3)
    expect(text.locator(".sg-maths .sg-bad")).to_have_text(r"\nosuch{x}")
    page.wait_for_function(
        "[...document.fonts].some((f) => f.family.includes('KaTeX_Math') && f.status == 'loaded')"
    )
    expect(text).to_contain_text("It costs $5 and $10, or $5-$10.")
    expect(text).to_contain_text("in ~5 to ~9.")
    expect(text.locator("del")).to_have_text("no")
    expect(text.locator(".admonition.warning")).to_contain_text("An alert.")
    expect(text.locator(".admonition.tip")).to_contain_text("A box.")
    expect(text.locator(".task-list-item :checked")).to_have_count(1)
    expect(text.locator("li .highlight .kn")).to_have_text("import")
    text.locator(".footnote-ref").click()
    expect(text.locator(":target")).to_contain_text("A footnote.")
    heading = text.get_by_role("heading", name="Method")
    heading.hover()
    heading.locator(".headerlink").click()
    expect(text.locator(":target")).to_have_text("Method")


def test_blocks_work_in_tabs_alerts_boxes_and_lists(built, page):
    page.goto(f"{built}/paper.html")
    assert layer(figure(page, "in-tab"), "lines")["ys"] == [[5, 4]]
    tables = page.locator(":is(.admonition.note, li) .sg-block table")
    assert ["0.5" in cells(table)[0] for table in tables.all()] == [True] * 3
    expect(page.locator(".sg-table-tools")).to_have_count(3)
    expect(page.locator(".sg-empty")).to_have_count(0)


def test_a_papers_macros_headings_and_wide_formulas(tmp_path, page):
    table_run(tmp_path / "runs/a", step=[1, 2], loss=[5, 4])
    macros = r"$\newcommand{\R}{Q} \DeclareMathOperator*{\argmax}{top}$"
    wide = r"$$\argmax_x \R \label{a}" + " + x" * 99 + "$$"
    write(tmp_path / "docs/a.md", f"# A\n\n## On $y$\n\n{macros}\n\n{wide}\n")
    sitegen("build", "runs", "--docs", "docs", "-o", "site", cwd=tmp_path)
    page.goto((tmp_path / "site/a.html").as_uri())
    expect(page.locator("[data-more-right] .katex-html")).to_contain_text(re.compile("top.*Q"))
    expect(page.locator(".sg-bad")).to_have_count(0)
    expect(page.locator(".md-sidebar--secondary annotation")).to_have_text("y")


def test_a_page_without_maths_loads_no_typesetter(site, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto((site / "rates.html").as_uri())
    figure(page, "figure-1")
    assert [url for url in asked if "katex" in url or "live" in url] == []
