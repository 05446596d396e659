import re

from browser_helpers import cells, figure, layer
from overview_helpers import copied, open_page, studies_site
from playwright.sync_api import expect
from site_helpers import table_run

from sitegen.settings import Settings
from sitegen.site.build import build_site


def score_row(page):
    return cells(page.locator(".sg-results"))[0][1:]


def test_ticked_runs_get_overlays_differences_and_a_diff(page, base):
    page.goto(base + "index.html?ungrouped=1")
    page.get_by_label("Tick sweep/slow/seed-1").check()
    page.get_by_label("Tick sweep/fast/seed-1").check()
    page.get_by_role("link", name="Compare 2").click()
    assert layer(figure(page, "plot-eval_reward"), "lines")["ys"] == [[0, 0.5, 1], [0, 20]]
    assert score_row(page) == ["1", "20+19 (better)"]
    assert ["lr", "0.0001", "0.003"] in cells(page.locator(".sg-versus").last)


def test_groups_and_the_goal_give_the_verdict_of_the_leaderboard(page, tmp_path):
    for name, values in {"a": (0.80, 0.81, 0.82), "b": (0.826, 0.837, 0.848)}.items():
        for seed, value in enumerate(values):
            table_run(tmp_path / f"runs/{name}/seed-{seed}", step=[0, 1], error_margin=[0, value])
    settings = Settings((str(tmp_path / "runs"),), headline="error_margin", goal="max", jobs=1)
    build_site(settings, tmp_path / "site")
    page.goto((tmp_path / "site/index.html").as_uri())
    assert cells(page.locator(".sg-ranking"))[1][2:5] == ["0.8100 ± 0.010", "2", "worse"]
    page.get_by_role("link", name="Compare all their metrics").click()
    assert score_row(page)[1] == "0.8100 ± 0.010-0.027 [-0.05092, -0.003085] (worse)"
    assert cells(page.locator(".sg-results"))[1][1:] == ["1 of 2", "2 of 2"]
    assert "± is the standard deviation" in copied(
        page, page.locator(".sg-scroll:has(.sg-results) + div"), "Markdown"
    )


def test_namesakes_are_told_apart_and_compared_at_a_shared_step(page, tmp_path_factory):
    open_page(page, tmp_path_factory, "compare/index.html?run=lm/long&run=lm/short&run=lm/plain")
    lines = layer(figure(page, "plot-eval_loss"), "lines")
    assert len(set(lines["label"])) == 3
    assert score_row(page) == ["1", "2-1 (better) at step 20", "2.5+1.5 (worse)"]


def test_a_run_that_fails_to_load_leaves_the_others(page, host, tmp_path_factory):
    page.route("**/lm/short/curves*", lambda route: route.fulfill(body=""))
    page.goto(host(studies_site(tmp_path_factory)) + "compare/?run=lm/short&run=lm/long")
    assert len(layer(figure(page, "plot-eval_loss"), "lines")["ys"]) == 1
    expect(page.get_by_text("could not be loaded")).to_be_visible()


def test_a_run_keeps_its_colour_in_every_plot(page, base):
    page.goto(base + "compare/index.html?run=resumed&run=tuned")
    together = layer(figure(page, "plot-eval_loss"), "lines")
    alone = layer(figure(page, "plot-grad_norm"), "lines")
    assert together["label"] == alone["label"] == ["tuned"]
    assert together["color"] == alone["color"] == ["#d55e00"]


def test_runs_and_metrics_are_chosen_on_the_page_and_kept_in_the_url(page, base):
    page.goto(base + "compare/index.html?run=gone")
    expect(page.get_by_text("This site has no gone.")).to_be_visible()
    page.get_by_label("Tick tuned").check()
    page.get_by_text("Metrics", exact=True).click()
    page.get_by_label("grad_norm", exact=True).check()
    expect(page).to_have_url(re.compile(r"\?run=tuned&metric=grad_norm$"))
    page.reload()
    expect(page.locator("figcaption")).to_have_text(["grad_norm"])
