import html
import json
import re

import markdown
import pytest
from overview_helpers import benchmark
from site_helpers import table_run, trainer_run, write

from sitegen import pipeline
from sitegen.errors import SitegenError
from sitegen.exports.tables import results_tables
from sitegen.exports.writers import to_latex
from sitegen.settings import Settings
from sitegen.site.build import build_site
from sitegen.site.generate import write_runs
from sitegen.site.writer import Writer


def embeds_of(runs, output):
    settings = Settings(runs=(str(runs),), jobs=1)
    return write_runs(Writer(settings, output), pipeline.collect(settings)).embeds()


@pytest.fixture(scope="module")
def embeds(tmp_path_factory):
    root = tmp_path_factory.mktemp("embeds")
    trainer_run(root / "runs/007", {"loss": [3, 2, 1], "eval_loss": [4, 2, 3]})
    table_run(root / "runs/rl/ppo", epoch=[1, 2], loss=[2, 1], reward=[1, 5])
    return embeds_of(root / "runs", root / "site")


def block(*keys):
    return "```sitegen\n" + "\n".join(keys) + "\n```\n"


def numbers(page):
    return [re.sub("<[^>]*>", "", cell) for cell in re.findall(r"<td[^>]*>(.*?)</td>", page)]


def anchors(page):
    return re.findall(r' id="([^"]*)"', html.unescape(page))


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ("plot: rewrad", "no curve 'rewrad'. Nearest: reward"),
        ("plot: loss\nruns: rl/pop", "No run matches 'rl/pop'. Nearest: rl/ppo"),
        ("table: [rewrad]", "no metric or setting 'rewrad'. Nearest: reward"),
        ("plot: loss", "different steps"),
        ("plot: headline", "no headline in common"),
        ("plots: loss", "no key `plots`. Nearest: plot"),
        ("runs: rl", "either `plot"),
        ("plot: reward\nsmooth: 2", "`smooth` is from 0 to under 1"),
        ("plot: reward\nwidth: wide", "`width` is full, half"),
        ("plot: reward\nylim: 3", "`ylim` is two numbers"),
        ("plot: reward\nxlim: [2, 1]", "from low to high"),
        ("plot: reward\nid: a b", "`id` is letters"),
        ("table: headline\nscore: top", "not a score rule"),
        ("table: headline\nprofile: true", "goes with `plot: headline`"),
        ("plot: loss\nruns: */ppo", "in quotes"),
    ],
)
def test_a_wrong_block_names_its_file_line_and_fix(embeds, keys, advice):
    with pytest.raises(SitegenError, match=r"^notes/a\.md, line 3: ") as error:
        embeds.fill_in(f"# A\n\n{block(keys)}", "notes/a.md")
    assert advice in str(error.value)


@pytest.mark.parametrize(("url", "root"), [("", "../"), ("notes/a/", "../../"), ("./", "")])
def test_a_table_links_its_runs_from_where_its_page_is(embeds, url, root):
    page = embeds.fill_in("~~~sitegen\r\ntable: loss\r\nruns: 007\r\n~~~", "notes/a.md", url=url)
    assert f'href="{root}runs/007/index.html"' in html.unescape(page)
    assert numbers(page) == ["2", "3", "1"]


def test_a_block_shown_as_an_example_is_left_alone(embeds):
    page = f"````markdown\n{block('plot: nothing')}````\n"
    assert embeds.fill_in(page, "a.md") == page


@pytest.mark.parametrize(
    ("before", "first", "rest", "holder"),
    [
        ("- Item\n\n", "    ", "    ", "li"),
        ("", "- ", "  ", "li"),
        ("> Quote\n", "> ", "> ", "blockquote"),
        ("> > Quote\n", "> > ", ">> ", "blockquote"),
        ("!!! note\n", "    ", "    ", 'div class="admonition note"'),
        ('=== "Tab"\n', "    ", "    ", 'div class="tabbed-content"'),
    ],
)
def test_a_block_stays_within_what_holds_it(embeds, before, first, rest, holder):
    lines = block("table: headline", "runs:", "  - 007").splitlines()
    page = before + first + f"\n{rest}".join(lines) + "\n\nAfter."
    extensions = ["admonition", "attr_list", "pymdownx.tabbed", "pymdownx.superfences"]
    built = markdown.markdown(embeds.fill_in(page, "a.md"), extensions=extensions)
    closing = holder.split()[0]
    assert re.search(f"<{holder}>.*<table.*</table>.*</{closing}>.*<p>After", built, re.DOTALL)
    assert numbers(built) == ["2", "3"] and "<code" not in built


def test_anchors_do_not_move_and_numbered_ones_still_exist(embeds):
    plot = block("plot: reward", "runs: rl")
    (alone, _) = anchors(embeds.fill_in(plot, "a.md"))
    above = block("plot: eval_loss", "id: loss")
    page = above + plot.replace("runs", "title: New\nsmooth: 0.5\nruns") + plot
    assert anchors(embeds.fill_in(page, "a.md")) == [
        *("loss", "figure-1", alone, "figure-2", f"{alone}-2", "figure-3")
    ]
    with pytest.raises(SitegenError, match=r"line 5: Another block .* 'loss'"):
        embeds.fill_in(above * 2, "a.md")


def test_a_table_names_the_runs_that_lack_a_metric(embeds):
    assert "007 has no reward." in embeds.fill_in(block("table: reward"), "a.md")


@pytest.mark.parametrize(
    ("key", "score"), [("score: mean", "3"), ("until: 10", "4"), ("headline: loss", "1")]
)
def test_a_block_can_judge_its_runs_by_itself(embeds, key, score):
    assert numbers(embeds.fill_in(block("table: headline", "runs: 007", key), "a.md"))[0] == score


def test_a_block_gives_the_tables_of_the_command(tmp_path):
    benchmark(tmp_path / "runs")
    embeds = embeds_of(tmp_path / "runs", tmp_path / "site")
    for aggregate in (False, True):
        page = embeds.fill_in(block("table: headline", f"aggregate: {aggregate}"), "a.md")
        copied = html.unescape(re.search(r'data-latex="([^"]*)"', page)[1])
        assert copied == to_latex(results_tables(embeds.results, across_tasks=aggregate))


def test_a_pinned_block_keeps_its_runs_and_says_if_they_change(tmp_path):
    def seed(number, value):
        table_run(tmp_path / f"runs/ppo/seed-{number}", step=[0, 1], reward=[0, value])
        return embeds_of(tmp_path / "runs", tmp_path / "site")

    seed(1, 1)
    embeds = seed(2, 3)
    written = embeds.fill_in(block("table: headline", "runs: ppo", "pin: true"), "a.md")
    pinned = block("table: headline", embeds.warnings[0].partition("\n")[2])
    embeds = seed(3, 50)
    page = embeds.fill_in(pinned, "a.md")
    assert numbers(page) == numbers(written) and embeds.warnings == []
    embeds = seed(2, 4)
    assert "These runs have changed" in embeds.fill_in(pinned, "a.md")
    assert "a.md, line 1: The pinned runs have changed" in embeds.warnings[0]


@pytest.mark.parametrize("runs", ["zebra-ablate/a", "zebra-ablate", '"zebra-*"'])
def test_runs_match_once_their_names_are_masked(tmp_path, runs):
    config = {"wandb_project": "zebra"}
    table_run(tmp_path / "runs/zebra-ablate/a", config, step=[0, 1], reward=[0, 7])
    table_run(tmp_path / "runs/other", step=[0, 1], reward=[0, 1])
    write(tmp_path / "docs/a.md", block("plot: reward", f"runs: {runs}"))
    settings = Settings((str(tmp_path / "runs"),), docs=str(tmp_path / "docs"), anonymous=True)
    build_site(settings, tmp_path / "site")
    page = html.unescape(
        re.search('data-embed="([^"]*)"', (tmp_path / "site/a.html").read_text())[1]
    )
    (entry,) = json.loads(page)["studies"][0]["entries"]
    assert entry["id"].endswith("/a") and "zebra" not in page
