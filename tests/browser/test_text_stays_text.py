import csv
import io
import json
import re
from itertools import product

import pytest
from browser_helpers import cells, download, figure, layer
from playwright.sync_api import expect
from site_helpers import ROOT, catalogue, contents, mkdocs, sitegen, table_run, trainer_run, write

TEXT = (
    "=1+1 </script><img src=x onerror=alert(1)> *a* _b_ `c` [d](e) {{ f }} {: g } h|i $$j$$ "
    '@{x} ../k \\(l\\) &amp; "m" :smile: (c) --- 日本語'
)
FOLDERS = ["index", "compare", "_a", "a b", "a#b", "日本語", "README.md", "run.json", "a%20b"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("text")
    run = trainer_run(root / "runs/odd", {TEXT: [1, 3, 2], "loss": [3, 2, 1]})
    trainer_run(root / "runs/plain", {TEXT: [2, 4, 3], "loss": [4, 2, 1]})
    write(run / "config.json", json.dumps({"model_type": "bert", "architectures": [TEXT]}))
    write(run / "sitegen.yml", json.dumps({"title": TEXT, "tags": [TEXT], "headline": TEXT}))
    write(
        run / "notes.md", "<script>alert(1)</script> [a](javascript:alert(1)) ![b](http://x.org/b)"
    )
    for name in FOLDERS:
        trainer_run(root / "runs" / name, {"loss": [2, 1]})
    trainer_run(root / "elsewhere/.hidden", {"loss": [2, 1]})
    before = contents(root)
    sitegen(
        "build", root / "runs", root / "elsewhere/.hidden", "-o", root / "site", "--title", TEXT
    )
    outside = {name: data for name, data in contents(root).items() if not name.startswith("site/")}
    assert outside == before
    return root / "site"


def test_on_the_run_page(page, site):
    page.goto((site / "runs/odd/index.html").as_uri())
    plot = figure(page, page.locator("figure").first.get_attribute("id"))
    assert page.title() == f"{TEXT} - {TEXT}"
    for selector in ("article h1", ".sg-tag", "figcaption"):
        expect(page.locator(selector).first).to_have_text(TEXT)
    expect(page.locator('meta[property="og:title"]')).to_have_attribute("content", TEXT)
    assert [TEXT, "", "1", "2", "1", "3"] in cells(page.locator("#metrics + * table"))
    expect(page.locator(".sg-notes")).to_have_text("<script>alert(1)</script> a b")
    assert page.locator(".sg-notes a").evaluate_all("(all) => all.map((a) => a.href)") == [
        "http://x.org/b"
    ]
    plot.locator(".sg-area").hover()
    expect(plot.locator(".sg-tooltip span")).to_have_text(TEXT)
    assert (
        list(csv.reader(io.StringIO(download(plot, "CSV of every point").decode())))[1][1]
        == f"'{TEXT}"
    )
    assert b"<img" not in download(plot, "SVG")


def test_in_the_table_the_comparison_and_search(page, site):
    page.goto((site / "compare/index.html").as_uri() + "?run=odd&run=plain&metrics=script")
    plot = figure(page, page.locator("figure").first.get_attribute("id"))
    assert layer(plot, "lines")["ys"] == [[1, 3, 2], [2, 4, 3]]
    assert cells(page.locator(".sg-versus").first)[-1][0] == f"last {TEXT}"
    page.goto((site / "index.html").as_uri())
    expect(page.locator(".sg-ranking").get_by_role("link", name=TEXT)).to_be_visible()
    page.locator(".md-search__input").press_sequentially("odd")
    expect(page.locator(".md-search-result__link h1").first).to_have_text(TEXT)


def test_awkward_folder_names_each_get_a_working_page(page, site):
    runs = catalogue(site)
    assert {run["name"] for run in runs.values()} >= {"compare", "plain"}
    assert len(runs) == len(FOLDERS) + 3
    for run in runs.values():
        page.goto((site / run["url"] / "index.html").as_uri())
        page.wait_for_selector("[data-drawn]")


def test_stock_markdown_gives_the_same_pages(site, tmp_path):
    sitegen("pages", site, ROOT / "examples/runs", "-o", tmp_path / "project")
    mkdocs("build", "--strict", cwd=tmp_path / "project")
    sitegen("build", site, ROOT / "examples/runs", "-o", tmp_path / "site")
    stock, ours = (contents(tmp_path / name / "runs") for name in ("project/site", "site"))
    pages = [name for name in ours if name.endswith("/index.html")]
    assert len(pages) > 20
    for name in pages:
        article = (re.search(rb"<article.*</article>", one[name], re.S)[0] for one in (stock, ours))
        lines = [list(filter(None, html.splitlines())) for html in article]
        assert lines[0] == lines[1], name


def test_in_a_benchmark_and_its_blocks(page, tmp_path):
    for i, (task, method) in enumerate(product([TEXT, "b"], repeat=2)):
        config = {"env_id": task, "algo": method}
        table_run(tmp_path / f"runs/{i}", config, step=[0, 1], reward=[0, i])
    write(tmp_path / "docs/a.md", "- ```sitegen\n  table: headline\n  ```\n")
    options = ("--docs", tmp_path / "docs", "--method", "algo", "--task", "env_id")
    sitegen("build", tmp_path / "runs", "-o", tmp_path / "site", *options)
    for name in ("a.html", "index.html"):
        page.goto((tmp_path / "site" / name).as_uri())
        headings = page.locator(".sg-results-table").last.locator("th:visible")
        assert headings.all_text_contents().count(TEXT) == 2
    expect(page.locator(".sg-panels figcaption")).to_have_text([TEXT, "b"])
    assert TEXT in layer(figure(page, "plot-reward+on+b"), "lines")["label"]
