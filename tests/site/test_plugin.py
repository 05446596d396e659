import json
import sys

import pytest
from browser_helpers import figure, layer
from playwright.sync_api import expect
from site_helpers import ROOT, contents, mkdocs, run, sitegen, trainer_run, write

CONFIG = """
site_name: Lab
site_url: {url}
theme: {{name: material, font: false, features: [navigation.instant, navigation.tabs]}}
markdown_extensions: [pymdownx.smartsymbols, pymdownx.emoji, pymdownx.magiclink, pymdownx.caret,
  pymdownx.tilde, pymdownx.mark, pymdownx.keys, pymdownx.arithmatex, smarty, md_in_html]
plugins: [search, {{sitegen: {options}}}]
"""
TITLE = "1/4 (c) :smile: www.example.org ^a^ ~b~ ==c== ++d++ $e$ -- ... 'f' +/- 1st"


@pytest.fixture
def project(tmp_path):
    trainer_run(tmp_path / "runs/ppo_seed1", {"loss": [3, 2, 1]})
    write(tmp_path / "docs/index.md", "# Our lab\n\n```sitegen\nplot: loss\n```\n")
    configure(tmp_path)
    return tmp_path


def configure(project, url="https://example.org/", options="{runs: runs}"):
    write(project / "mkdocs.yml", CONFIG.format(url=url, options=options))


def test_the_pages_join_a_site_with_instant_navigation(project, page, host):
    url = host(project / "site")
    configure(project, url)
    write(project / "runs/ppo_seed1/sitegen.yml", json.dumps({"title": TITLE}))
    with (project / "docs/index.md").open("a") as home:
        home.write("\n[The run](experiments/runs/ppo_seed1/index.md)")
    mkdocs("build", "--strict", "-f", project / "mkdocs.yml", cwd=ROOT)
    page.goto(url)
    expect(page.locator("article h1")).to_have_text("Our lab")
    assert layer(figure(page, "figure-1"), "lines")["ys"] == [[3, 2, 1]]
    page.evaluate("window.sameDocument = true")
    page.locator(".md-tabs__link").last.click()
    expect(page.locator(".sg-name")).to_have_text(TITLE)
    page.go_back()
    page.get_by_role("link", name="The run").click()
    assert layer(figure(page, "plot-loss"), "lines")["ys"] == [[3, 2, 1]]
    expect(page.locator("article h1")).to_have_text(TITLE)
    assert page.evaluate("window.sameDocument")
    page.locator(".md-search__input").press_sequentially("seed1")
    expect(page.locator(".md-search-result__link h1")).to_have_text([TITLE])


def test_an_empty_prefix_makes_the_table_the_home_page(project):
    configure(project, options="{runs: runs, prefix: ''}")
    mkdocs("build", "--strict", cwd=project)
    home = (project / "site/index.html").read_text()
    assert "Our lab" in home
    assert 'href="runs/ppo_seed1/index.html"' in home


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ("{run: runs}", "Did you mean `runs`?"),
        ("{}", "set `runs`"),
        ("{runs: nowhere}", "nowhere does not exist"),
        ("{runs: runs, prefix: ../x}", "`prefix`"),
        ("{runs: docs}", "would publish its raw files"),
    ],
)
def test_a_wrong_option_gets_advice(project, options, advice):
    configure(project, options=options)
    assert advice in mkdocs("build", cwd=project, status=1).stderr


def test_a_block_error_counts_the_front_matter(project):
    write(project / "docs/a.md", "---\ntitle: A\n---\n\n# A\n\n```sitegen\nplot: los\n```\n")
    assert "a.md, line 7" in mkdocs("build", cwd=project, status=1).stderr


def test_the_project_from_pages_builds_without_sitegen(project, page):
    sitegen("pages", "runs", "-o", "out", cwd=project)
    written = contents(project / "out")
    assert b">loss</a></td>" in written["docs/runs/ppo_seed1/index.md"]
    assert b"- sitegen" not in written["mkdocs.yml"]
    mkdocs("build", "--strict", cwd=project / "out")
    page.goto((project / "out/site/index.html").as_uri())
    page.locator(".md-search__input").press_sequentially("seed1")
    page.locator('.md-search-result__link[href*="ppo_seed1"]').first.click()
    assert layer(figure(page, "plot-loss"), "lines")["ys"] == [[3, 2, 1]]


def test_the_project_from_pages_builds_under_zensical(project, page):
    sitegen("pages", "runs", "-o", "out", cwd=project)
    run(sys.executable, "-m", "zensical", "build", cwd=project / "out")
    page.goto((project / "out/site/index.html").as_uri())
    page.locator(".sg-board").get_by_role("link", name="ppo_seed1").click()
    assert layer(figure(page, "plot-loss"), "lines")["ys"] == [[3, 2, 1]]
