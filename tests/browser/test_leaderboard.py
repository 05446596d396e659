import re

import pytest
from browser_helpers import cells, figure, layer
from playwright.sync_api import expect


def names(page):
    page.wait_for_selector(".sg-table")
    links = page.locator(".sg-name")
    return links.evaluate_all("(all) => all.map((link) => link.ariaLabel)")


def test_runs_are_ranked_only_within_a_headline(page, base):
    page.goto(base + "index.html")
    widths = [f"widths/w{i}" for i in reversed(range(9))]
    rest = ["long", "resumed", "ppo_lr3e-4_seed1", "tuned"]
    assert names(page) == [*widths, "sweep/fast", "sweep/slow", *rest]
    assert "2 ± 2.484" in cells(page.locator(".sg-table"))[10]
    page.get_by_role("button", name="3 seeds").last.click()
    expect(page.locator(".sg-seed th")).to_have_text([f"seed-{i}" for i in (3, 2, 1)])


def test_the_table_loads_no_curves(page, hosted):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(hosted)
    assert len(names(page)) == 15
    assert [url for url in asked if "curves" in url or "bokeh" in url] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("lr<1e-3", ["sweep/slow"]),
        ("lr<0.000001k", ["sweep/slow"]),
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


def test_chosen_columns_sort_as_numbers_with_missing_last_and_stay_in_the_url(page, base):
    page.goto(base + "index.html")
    page.get_by_text("Columns").click()
    page.get_by_label("lr", exact=True).check()
    page.get_by_label("width", exact=True).check()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="width").click()
    ascending = [f"widths/w{i}" for i in range(9)]
    assert names(page)[:9] == ascending
    page.get_by_role("button", name="width").click()
    expect(page).to_have_url(re.compile("sort=-.width"))
    page.reload()
    expect(page.get_by_role("button", name="lr")).to_be_visible()
    assert names(page)[:9] == ascending[::-1]


@pytest.mark.parametrize(("query", "found"), [("seed1", "ppo_lr3e-4_seed1"), ("aardvark", "tuned")])
def test_search_finds_a_run(page, base, query, found):
    page.goto(base + "runs/long/index.html")
    page.locator(".md-search__input").press_sequentially(query)
    page.locator(".md-search-result__link").first.click()
    expect(page.locator("article h1")).to_have_text(found)


def test_a_folder_overlays_its_groups_with_bands(page, base):
    page.goto(base + "index.html")
    page.get_by_role("link", name="sweep/", exact=True).first.click()
    plot = figure(page, "plot-eval_reward")
    lines = layer(plot, "lines")
    assert lines["label"] == ["fast (n = 3)", "slow (n = 3)"]
    # The seeds end at 20, 30 and 40. None is carried past its end, and one alone has no band.
    assert (lines["xs"][0], lines["ys"][0]) == ([0, 20, 30, 40], [0, 20, 30, 40])
    assert max(layer(plot, "bands")["xs"][0]) == 30
    assert max(layer(plot, "bands")["ys"][1]) == pytest.approx(2 + 2.484, abs=1e-3)
    expect(plot).to_contain_text("95% Student")


def test_a_sweep_plots_the_headline_against_its_settings(page, base):
    page.goto(base + "runs/widths/index.html")
    dots = layer(figure(page, "plot-best+accuracy+against+width"), "dots")
    assert sorted(zip(dots["x"], dots["y"], strict=True)) == [
        (2**i, (i + 1) / 10) for i in range(9)
    ]


def test_a_write_up_embeds_a_plot_and_a_table(page, base):
    page.goto(base + "index.html")
    page.get_by_role("link", name="Does the rate matter?").first.click()
    lines = layer(figure(page, "figure-1"), "lines")
    assert lines["ys"] == [[0, 20, 30, 40], [0, 0.5, 2]]
    assert cells(page.locator("table"))[0] == ["sweep/fast/seed-3", "unknown", "0.003", "40", "40"]
    page.get_by_role("link", name="The tuned run").click()
    expect(page.locator("article h1")).to_have_text("tuned")
