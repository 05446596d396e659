import re

from browser_helpers import cells, figure, layer
from playwright.sync_api import expect


def test_ticked_runs_get_overlays_deltas_and_a_diff(page, base):
    page.goto(base + "index.html?ungrouped=1")
    page.get_by_label("Tick sweep/slow/seed-1").check()
    page.get_by_label("Tick sweep/fast/seed-1").check()
    page.get_by_role("link", name="Compare 2").click()
    assert layer(figure(page, "plot-eval_reward"), "lines")["ys"] == [[0, 0.5, 1], [0, 20]]
    deltas, settings = page.locator(".sg-versus").all()
    assert ["eval_reward", "1", "20+19, better"] in cells(deltas)
    assert cells(settings) == [["lr", "0.0001", "0.003"]]


def test_two_groups_get_an_interval_for_their_difference(page, base):
    page.goto(base + "runs/sweep/index.html")
    page.get_by_role("link", name="Compare all their metrics").click()
    figure(page, "plot-eval_reward")
    # SDs 10 and 1, n = 3: 2 degrees of freedom, so 4.303 * sqrt(101 / 3).
    row = ["eval_reward", "30 ± 24.84", "2 ± 2.484-28 ± 24.97, worse"]
    assert row in cells(page.locator(".sg-versus").first)


def test_a_run_keeps_its_colour_in_every_plot(page, base):
    page.goto(base + "compare/index.html?run=resumed&run=tuned")
    together = layer(figure(page, "plot-eval_loss"), "lines")
    alone = layer(figure(page, "plot-grad_norm"), "lines")
    assert together["label"] == alone["label"] == ["tuned"]
    assert together["color"] == alone["color"] == ["#d55e00"]


def test_dashes_follow_when_the_colours_run_out(page, base):
    page.goto(base + "compare/index.html?" + "&".join(f"run=widths/w{i}" for i in range(9)))
    lines = layer(figure(page, "plot-accuracy"), "lines")
    assert len(set(lines["color"])) == 7
    assert lines["dash"] == ["solid"] * 7 + ["dashed"] * 2


def test_runs_and_metrics_are_chosen_on_the_page_and_kept_in_the_url(page, base):
    page.goto(base + "compare/index.html?run=gone")
    expect(page.get_by_text("This site has no gone.")).to_be_visible()
    page.get_by_label("Tick tuned").check()
    page.get_by_text("Metrics", exact=True).click()
    page.get_by_label("grad_norm", exact=True).check()
    expect(page).to_have_url(re.compile(r"\?run=tuned&metric=grad_norm$"))
    page.reload()
    expect(page.locator("figcaption")).to_have_text(["grad_norm"])
