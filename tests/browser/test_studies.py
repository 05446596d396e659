import re

import pytest
from browser_helpers import cells, figure, layer, ranges, wait_for
from overview_helpers import names
from playwright.sync_api import expect
from site_helpers import table_run

from sitegen.settings import Settings
from sitegen.site.build import build_site

RETURN = "plot-episodic_return"


def test_the_home_page_has_a_section_for_each_study(visit):
    page = visit("index.html")
    expect(page.locator(".sg-study h2")).to_have_text(["sweep", "Control tasks", "lm"])
    expect(page.locator(".sg-study .sg-ranking")).to_have_count(3)
    # Two trainers spell the quantity differently, and only one says what its steps are.
    expect(page.locator(".sg-study").last.locator("figure")).to_have_count(1)
    lines = layer(figure(page, "plot-eval_loss"), "lines")
    assert sorted(ys[-1] for ys in lines["ys"]) == [1, 2, 2.6]
    assert len(set(lines["label"])) == 3


@pytest.mark.parametrize("folder", ["lm-earlier-runs", "renamed"])
def test_a_link_to_a_study_outlives_a_change_of_its_folder(visit, folder):
    page = visit(f"index.html#study-val-loss--{folder}")
    expect(page.locator(".sg-study h2").last).to_be_in_viewport()


def test_a_benchmark_has_a_panel_a_task_and_a_colour_a_method(visit):
    page = visit("runs/control/index.html")
    expect(page.locator("article h1")).to_have_text("Control tasks")
    expect(page.locator(".sg-task-grid .sg-line")).to_have_text(["ppo", "sac", "td3"])
    colours = []
    for task, scale in (("Ant-v4", 1), ("Walker2d-v4", 100)):
        lines = layer(figure(page, f"{RETURN}+on+{task}"), "lines")
        assert [ys[-1] for ys in lines["ys"]] == [32 * scale, 31.5 * scale, 12 * scale]
        colours.append(lines["color"])
    assert colours[0] == colours[1] == layer(figure(page, f"{RETURN}+profile"), "lines")["color"]
    assert len(set(colours[0])) == 3


def test_the_table_of_tasks_marks_winners_and_leads_to_their_runs(visit):
    page = visit("runs/control/index.html")
    table = page.locator("[id$=-tasks] + div table")
    assert [row[2] for row in cells(table)] == ["120 ± 10", "320 ± 10", "315 ± 10†"]
    table.locator(".sg-best a").first.click()
    expect(page.locator(".sg-seed-links a")).to_have_text(
        [f"control/Ant-v4__sac__{seed}" for seed in (1, 2, 3)]
    )


def test_aggregates_have_intervals_and_probabilities(visit):
    page = visit("runs/control/index.html")
    plot = figure(page, f"{RETURN}+mean")
    means = [(level + 2 - 11) / 22 for level in (10, 29.5, 30)]  # scores run from 11 to 33
    assert layer(plot, "dots")["x"] == pytest.approx(means)
    for (low, high), mean in zip(layer(plot, "lines")["xs"], means, strict=True):
        assert mean - 1 / 22 <= low < mean < high <= mean + 1 / 22
    chances = cells(page.locator(".sg-tables table").last)
    assert [cell.split()[0] for cell in chances[0]] == ["sac", "\N{EN DASH}", "0.67", "1.00"]
    assert chances[1][1].startswith("0.33 [")


def test_plots_and_tables_follow_the_filter(visit):
    page = visit("runs/control/index.html")
    page.get_by_label("Filter runs").fill("task=Hopper-v4 -ppo")
    expect(page.locator(".sg-panels figcaption")).to_have_text(["Hopper-v4"])
    assert layer(figure(page, f"{RETURN}+on+Hopper-v4"), "lines")["label"] == [
        "sac (n = 3)",
        "td3 (n = 3)",
    ]
    shown = page.locator("[id$=-tasks] + div th:visible")
    expect(shown).to_have_text(["Method", "Hopper-v4", "sac", "td3"])


def test_a_sweep_shows_the_settings_that_mattered(visit):
    page = visit("runs/sweep/index.html")
    assert [row[0] for row in cells(page.locator(".sg-effects"))][:2] == ["lr", "optimizer"]
    expect(page.locator(".sg-ranking .sg-setting").first).to_have_text("lr")
    expect(page.locator(".sg-board")).to_contain_text("2 more settings vary.")
    dots = layer(figure(page, "plot-best+val_accuracy+against+lr"), "dots")
    assert len(dots["x"]) == 56
    assert max(zip(dots["y"], dots["x"], strict=True)) == (0.84, 0.028)


def test_parallel_coordinates_filter_the_table(visit):
    page = visit("runs/sweep/index.html")

    def drag(axis, start, end):
        handle = page.locator(f'[data-axis="{axis}"]')
        handle.hover()
        box = handle.bounding_box()
        page.mouse.move(box["x"] + 16, box["y"] + box["height"] * start)
        page.mouse.down()
        page.mouse.move(box["x"] + 16, box["y"] + box["height"] * end, steps=3)
        page.mouse.up()

    drag("lr", 0.01, 0.1)
    expect(page.get_by_label("Filter runs")).to_have_value("lr>=0.027")
    drag("optimizer", 0.8, 0.99)
    assert names(page) == ["sweep/trial-054", "sweep/trial-052"]
    expect(page).to_have_url(re.compile("optimizer%3Dadam"))
    drag("lr", 0.5, 0.5)
    expect(page.get_by_label("Filter runs")).to_have_value("optimizer=adam")


def test_blocks_give_a_grid_and_intervals_and_stand_side_by_side(visit):
    page = visit("paper.html")
    panel = figure(page, "curves+1+on+Ant-v4")
    assert ranges(panel)["y"][1] == 5000
    tops = [panel.bounding_box()["y"] for panel in page.locator("#curves figure").all()]
    assert tops[0] == tops[1] < tops[2]
    intervals = figure(page, "intervals+iqm")
    assert len(layer(intervals, "dots")["x"]) == 3 and ranges(intervals)["x"][0] == -1
    assert len(layer(figure(page, "shares+profile"), "lines")["ys"]) == 3
    expect(figure(page, "right")).to_contain_text("sweep/trial-001 has no curve of eval_loss.")
    left, right = (page.locator(f"#{name}").bounding_box() for name in ("left", "right"))
    assert left["x"] + left["width"] <= right["x"] and abs(left["y"] - right["y"]) < 20


def test_blocks_work_in_a_list_and_in_a_quote(visit):
    page = visit("paper.html#figure-6")
    expect(page.locator("blockquote #quoted[data-drawn]")).to_be_in_viewport()
    expect(page.locator("li #listed").get_by_label("Copy the table")).to_be_visible()
    page.locator("#listed").get_by_role("link", name="plain").click()
    expect(page.locator("article h1")).to_contain_text("plain")


def test_new_data_is_shown_in_place(page, tmp_path):
    def build(**rewards):
        for name, reward in rewards.items():
            table_run(tmp_path / f"runs/{name}", step=[0, 1], reward=[0, reward])
        build_site(Settings((str(tmp_path / "runs"),), jobs=1), tmp_path / "site")

    build(a=2, b=1)
    page.goto((tmp_path / "site/index.html").as_uri())
    plot = figure(page, "plot-reward")
    plot.evaluate("(figure) => (figure.isTheSame = true)")
    build(b=3)
    page.evaluate("dispatchEvent(new Event('sitegen:data'))")
    expect(page.locator(".sg-name")).to_have_text(["b", "a"])
    wait_for(plot, "plot.y_range.end > 3")
    assert plot.evaluate("(figure) => figure.isTheSame")
