import io
import math
import re

import pandas as pd
import pytest
from browser_helpers import cells, clipboard, download, drag, figure, layer, ranges, wait_for
from playwright.sync_api import expect
from site_helpers import sitegen, table_run, write

TUNED = "runs/tuned/index.html"


def test_headline_plot_holds_train_eval_and_checkpoints(page, base):
    page.goto(base + TUNED)
    plot = figure(page, "plot-eval_loss")
    lines = layer(plot, "lines")
    drawn = dict(zip(lines["label"], zip(lines["xs"], lines["ys"], strict=True), strict=True))
    assert drawn == {
        "eval_loss": ([20, 40, 60], [0.9, 0.4, 0.7]),
        "loss": ([10, 20, 30, 40, 50, 60], [1.0, 0.8, 0.6, 0.5, 0.4, 0.1 + 0.2]),
    }
    marks = layer(plot, "marks")
    marked = list(zip(marks["marker"], marks["x"], strict=True))
    assert [x for marker, x in marked if marker == "triangle"] == [20, 40, 50]
    assert ("circle", 40) in marked
    plot.locator(".sg-area").hover()
    expect(plot.locator(".sg-tooltip")).to_contain_text(re.compile(r"step [34]0.*loss0\.[56]"))


def test_non_finite_values_are_gaps_and_marks(page, base):
    page.goto(base + TUNED)
    plot = figure(page, "plot-grad_norm")
    assert [math.isnan(y) for y in layer(plot, "lines")["ys"][0]] == [0, 0, 0, 1, 1, 0]
    marks = layer(plot, "marks")
    assert [x for x, m in zip(marks["x"], marks["marker"], strict=True) if m == "x"] == [40, 50]


def test_smoothing_is_debiased_and_lies_over_the_raw_line(page, base):
    page.goto(base + TUNED + "?smooth=0.9")
    plot = figure(page, "plot-grad_norm")
    assert layer(plot, "lines")["ys"][0][:3] == pytest.approx([10, 4.737, 2.989], abs=5e-4)
    assert layer(plot, "faint")["ys"][0][:3] == [10, 0, 0]


def test_the_view_goes_into_the_url_and_comes_back(page, base):
    page.goto(base + TUNED)
    other = figure(page, "plot-grad_norm")
    plot = figure(page, "plot-eval_loss")
    page.get_by_label("x axis").select_option("epoch")
    wait_for(plot, "plot.x_range.end < 2")
    drag(plot, 0.4, 0.7)
    wait_for(plot, "plot.x_range.start > 0.5")
    zoomed = ranges(plot)["x"]
    other.scroll_into_view_if_needed()
    wait_for(other, f"Math.abs(plot.x_range.start - {zoomed[0]}) < 1e-6")
    page.get_by_label("Log scale").check()
    page.get_by_label("Smoothing").fill("3")
    page.get_by_label("Filter metrics").fill("eval")
    expect(other).to_be_hidden()
    expect(page).to_have_url(re.compile(r"x=epoch&zoom=.*&log=1&smooth=0.6&metrics=eval"))
    page.reload()
    plot = figure(page, "plot-eval_loss")
    assert ranges(plot)["x"] == pytest.approx(zoomed)
    assert plot.evaluate("(figure) => figure.bokeh.y_scale.type") == "LogScale"
    expect(other).to_be_hidden()
    plot.get_by_role("button", name="Reset zoom").click()
    wait_for(plot, "plot.x_range.start < 0.25")


def test_a_resume_draws_the_later_values_and_downloads_all(page, base):
    page.goto(base + "runs/resumed/index.html")
    plot = figure(page, "plot-loss")
    lines = layer(plot, "lines")
    assert lines["xs"] == [list(range(200))]
    assert lines["ys"][0][100] == 2 - 150 / 250
    assert layer(plot, "faint")["xs"] == [list(range(100, 150))]
    assert layer(plot, "rules")["x"] == [100]
    points = pd.read_csv(io.BytesIO(download(plot, "CSV of every point")), dtype={"value": str})
    assert list(map(float, points["value"])) == [2 - i / 250 for i in range(250)]
    assert points["superseded"].sum() == 50


def test_a_thinned_curve_keeps_its_spike_and_zooms_to_every_point(page, base):
    page.goto(base + "runs/long/index.html")
    plot = figure(page, "plot-loss")
    lines = layer(plot, "lines")
    assert len(lines["xs"][0]) <= 2000
    assert lines["xs"][0][lines["ys"][0].index(77)] == 31_337
    page.goto(base + "runs/long/index.html?zoom=31300,31400,step&smooth=0.9")
    plot = figure(page, "plot-loss")
    assert layer(plot, "faint")["xs"] == [list(range(31_299, 31_402))]
    points = pd.read_csv(io.BytesIO(download(plot, "CSV of every point")))
    expected = points["value"].ewm(alpha=0.1).mean()[31_299:31_402]
    assert layer(plot, "lines")["ys"][0] == pytest.approx(list(expected))
    assert len(points) == 50_000


def test_one_small_value_is_visible_and_unlike_zero(page, base):
    page.goto(base + "runs/ppo_lr3e-4_seed1/index.html")
    plot = figure(page, "plot-reward")
    assert layer(plot, "dots")["y"] == [1e-4]
    low, high = ranges(plot)["y"]
    assert 0 < low < 1e-4 < high < 2e-4


def test_plots_follow_the_theme_switch(page, base):
    page.goto(base + TUNED)
    plot = figure(page, "plot-eval_loss")
    page.get_by_title("Switch to dark mode").click()
    wait_for(plot, "plot.document.get_model_by_name('lines').data.color[0] === '#56b4e9'")


def test_links_tables_and_citation_copy(page, hosted):
    page.goto(hosted + TUNED)
    figure(page, "plot-eval_loss")
    page.get_by_label("Copy a link to checkpoint checkpoint-40").click()
    assert clipboard(page) == "https://example.org/repo/runs/tuned/#checkpoint-40"
    page.get_by_label("Copy the table").first.click()
    page.get_by_role("button", name="LaTeX").click()
    assert r"eval\_loss" in clipboard(page)
    page.get_by_label("Copy the table").first.click()
    page.get_by_role("button", name="Markdown").click()
    assert "| checkpoint-50 | 50 | 0.4 (from step 40) |" in clipboard(page)
    page.get_by_role("button", name="Copy BibTeX").click()
    assert "url = {https://example.org/repo/runs/tuned/}" in clipboard(page)


def test_a_finding_leads_to_its_plot(page, base):
    page.goto(base + TUNED)
    page.get_by_role("link", name="See grad_norm").click()
    expect(page.locator("#plot-grad_norm")).to_be_in_viewport()


def test_an_alias_redirects_with_its_anchor(page, base):
    page.goto(base + "runs/old/name/index.html#checkpoint-40")
    expect(page).to_have_url(base + TUNED + "#checkpoint-40")


def test_the_numbers_are_there_without_javascript(browser, site):
    page = browser.new_page(java_script_enabled=False)
    page.goto((site / "index.html").as_uri())
    page.get_by_role("link", name="tuned").last.click()
    row = ["eval_loss", "", "0.9", "0.7", "0.4", "0.9"]
    assert row in cells(page.locator("#metrics + table"))
    expect(page.get_by_role("img", name="Plot of loss")).to_be_visible()
    expect(page.locator("#plot-grad_norm")).to_be_hidden()
    page.close()


def test_a_link_into_hundreds_of_plots_lands_on_its_plot(page, tmp_path):
    table_run(tmp_path / "runs/a", step=[1, 2], **{f"m{i:03}": [i, 0.5] for i in range(300)})
    sitegen("build", tmp_path / "runs", "-o", tmp_path / "site")
    page.goto((tmp_path / "site/runs/a/index.html").as_uri() + "#plot-m250")
    plot = page.locator("#plot-m250")
    expect(plot).to_have_attribute("data-drawn", "")
    expect(plot).to_be_in_viewport()
    assert layer(plot, "lines")["ys"] == [[250, 0.5]]
    assert page.locator("[data-drawn]").count() < 30
    page.get_by_label("Filter metrics").fill("m010, m290")
    first, second = (figure(page, f"plot-{name}").bounding_box() for name in ("m010", "m290"))
    assert first["y"] == second["y"]


def tiles(page):
    return [" ".join(text.split()) for text in page.locator(".sg-tiles p").all_inner_texts()]


def test_the_score_stands_beside_best_and_last(page, tmp_path):
    table_run(tmp_path / "runs/noisy", step=[0, 50, 90, 100], reward=[0, 99, 10, 20])
    table_run(
        tmp_path / "runs/nan", step=[1, 2, 3], loss=[1, "nan", "nan"], val_acc=[0.1, 0.3, 0.2]
    )
    table_run(tmp_path / "runs/lone", step=[7], val_accuracy=[0.5])
    sitegen("build", tmp_path / "runs", "-o", tmp_path / "site")
    shown = {}
    for name in ("noisy", "lone", "nan"):
        page.goto((tmp_path / f"site/runs/{name}/index.html").as_uri())
        shown[name] = [tile for tile in tiles(page) if not tile.startswith("Progress")]
    assert shown == {
        "noisy": [
            "Score of reward 15 mean of the last 10% of steps · higher is better",
            "Best reward 99 at step 50",
            "Last reward 20 at step 100",
        ],
        "lone": ["val_accuracy 0.5 at step 7 · higher is better · the score"],
        "nan": [
            "Score of val_acc none loss diverged",
            "Best val_acc 0.3 at step 2 · higher is better",
            "Last val_acc 0.2 at step 3",
        ],
    }


def test_a_lone_summary_value_has_one_tile_and_no_stray_dot(page, tmp_path):
    files = tmp_path / "runs/wandb/run-20240101_000000-abcd1234/files"
    write(files / "wandb-summary.json", {"reward": 32})
    write(files / "config.yaml", "wandb_version: 1\n")
    sitegen("build", tmp_path / "runs", "-o", tmp_path / "site")
    page.goto((tmp_path / "site/runs/wandb/abcd1234/index.html").as_uri())
    assert tiles(page) == ["reward 32 final result · higher is better · the score"]


def test_a_metric_of_another_attempt_says_whose_it_is(page, tmp_path):
    first = [f'{{"step": {i}, "loss": {9 - i}, "eval_loss": {i}}}\n' for i in range(5)]
    second = [f'{{"step": {i}, "loss": {5 - i / 2}}}\n' for i in range(8)]
    write(tmp_path / "runs/a/metrics.jsonl", "".join(first + second))
    sitegen("build", tmp_path / "runs", "-o", tmp_path / "site")
    page.goto((tmp_path / "site/runs/a/index.html").as_uri())
    assert layer(figure(page, "plot-loss"), "lines")["label"] == ["loss"]
    expect(figure(page, "plot-eval_loss")).to_contain_text("eval_loss (attempt 1 only)")
    expect(page.locator("#metrics + *")).to_contain_text("eval_loss attempt 1 only")


def test_new_data_is_drawn_in_place(page, tmp_path):
    def build(**columns):
        table_run(tmp_path / "runs/a", step=range(len(columns["loss"])), **columns)
        sitegen("build", tmp_path / "runs", "-o", tmp_path / "site")

    build(loss=[3, 2, 1], kl=[1, 2, 4])
    page.goto((tmp_path / "site/runs/a/index.html").as_uri() + "?zoom=1,9,step")
    plot = figure(page, "plot-kl")
    plot.locator(".sg-area").focus()
    build(loss=[3, 2, 1, 0.5], entropy=[4, 3, 1, 2], kl=[1, 2, 4, 8])
    page.evaluate("dispatchEvent(new Event('sitegen:data'))")
    wait_for(plot, "plot.document.get_model_by_name('lines').data.ys[0].at(-1) === 8")
    assert ranges(plot)["x"] == [1, 9]
    expect(plot.locator(".sg-area")).to_be_focused()
