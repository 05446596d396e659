import re

import pytest
from browser_helpers import cells, figure, layer
from overview_helpers import names, open_page
from playwright.sync_api import expect


def test_a_ranking_shows_score_verdict_best_and_last(page, base):
    page.goto(base + "runs/sweep/index.html")
    assert names(page) == ["sweep/fast", "sweep/slow"]
    headings = page.locator(".sg-ranking thead th")
    assert headings.all_text_contents()[1:6] == [
        "Score",
        "Rank",
        "Against the first",
        "Best",
        "Last",
    ]
    slow = cells(page.locator(".sg-ranking"))[1]
    assert slow[2:7] == ["2 ± 1", "2", "worse", "2 ± 1", "2 ± 1"]


def test_the_filter_reads_tags_and_logged_rates_and_says_what_it_cannot(page, tmp_path_factory):
    open_page(page, tmp_path_factory, "runs/lm/index.html")
    for text, kept in [("tag=x, -status=incomplete", "long"), ("lr<1 and lr>0.1", "short")]:
        page.get_by_label("Filter runs").fill(text)
        expect(page.locator(".sg-name")).to_have_attribute("href", re.compile(f"/{kept}/"))
    page.get_by_label("Filter runs").fill("steps<many")
    expect(page.locator(".sg-filter-status")).to_contain_text("Cannot read “steps<many”")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("lr<1e-3", ["sweep/slow", "tuned"]),
        ("lr<0.000001k", ["sweep/slow", "tuned"]),
        ("lr >= 0.003 seed=2", ["sweep/fast/seed-2"]),
        ("width>64 -w8", ["widths/w7"]),
        ("TUNED", ["tuned"]),
        ("status=finished", ["tuned"]),
        ("nothing>1", []),
    ],
)
def test_filter(page, hosted, text, expected):
    page.goto(hosted)
    page.get_by_label("Filter runs").fill(text)
    assert names(page) == expected


def test_chosen_columns_sort_as_numbers_and_stay_in_the_url(page, base):
    page.goto(base + "runs/widths/index.html")
    page.get_by_text("Columns", exact=True).click()
    page.get_by_label("Trainer", exact=True).check()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="width", exact=True).click()
    ascending = [f"widths/w{i}" for i in range(9)]
    assert names(page)[:9] == ascending
    page.get_by_role("button", name="width", exact=True).click()
    expect(page).to_have_url(re.compile("sort=-.width"))
    page.reload()
    expect(page.get_by_role("button", name="Trainer")).to_be_visible()
    assert names(page)[:9] == ascending[::-1]


@pytest.mark.parametrize(("query", "found"), [("seed1", "ppo_lr3e-4_seed1"), ("aardvark", "tuned")])
def test_search_finds_a_run(page, base, query, found):
    page.goto(base + "runs/long/index.html")
    page.locator(".md-search__input").press_sequentially(query)
    page.locator(".md-search-result__link").first.click()
    expect(page.locator("article h1")).to_have_text(found)


def test_a_folder_overlays_its_groups_with_bands(page, base):
    page.goto(base + "index.html")
    page.locator("h2").get_by_role("link", name="sweep").click()
    page.wait_for_url("**/sweep/index.html")
    plot = figure(page, "plot-eval_reward")
    lines = layer(plot, "lines")
    assert lines["label"] == ["fast (n = 3)", "slow (n = 3)"]
    # The seeds end at 20, 30 and 40. None is carried past its end, and one alone has no band.
    assert (lines["xs"][0], lines["ys"][0]) == ([0, 20, 30, 40], [0, 20, 30, 40])
    assert max(layer(plot, "bands")["xs"][0]) == 30
    assert max(layer(plot, "bands")["ys"][1]) == pytest.approx(2 + 2.484, abs=1e-3)
    expect(plot).to_contain_text("95% Student")


def test_a_write_up_embeds_a_plot_and_a_table(page, base):
    page.goto(base + "index.html")
    page.get_by_role("link", name="Does the rate matter?").first.click()
    lines = layer(figure(page, "figure-1"), "lines")
    assert lines["ys"] == [[0, 20, 30, 40], [0, 0.5, 2]]
    assert len(cells(page.locator("table"))) == 6
    page.get_by_role("link", name="The tuned run").click()
    expect(page.locator("article h1")).to_have_text("tuned")
