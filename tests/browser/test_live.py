"""An open page of `sitegen serve` follows its runs in place."""

import threading
from itertools import product

import pytest
from browser_helpers import drag, figure, layer, ranges
from playwright.sync_api import expect
from site_helpers import table_run, write

from sitegen.settings_file import project_settings
from sitegen.site.preview_server import PreviewServer
from sitegen.site.serve import Preview

BLOCKS = """# Paper

```sitegen
plot: loss
runs: a
id: curve
```

```sitegen
table: headline
runs: a
```
"""


@pytest.fixture
def preview(tmp_path, monkeypatch):
    """A server, whose `update` looks at the files once."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()
    (tmp_path / "docs").mkdir()
    with PreviewServer(0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        given = {"runs": ("runs",), "docs": "docs", "jobs": 1}
        server.update = Preview(
            lambda: project_settings(given), tmp_path / "built", server, lambda *_: None
        ).update
        yield server
        server.shutdown()


def train(folder, steps, lr=1, **more):
    columns = {"loss": [100 - step for step in range(steps)], **more}
    columns |= {f"m{i}": [(step * (i + 2)) % 11 for step in range(steps)] for i in range(12)}
    table_run(folder, {"lr": lr}, step=range(steps), **columns)


def open_page(page, preview, path):
    preview.update()
    page.goto(preview.url + path)
    page.evaluate("window.sameDocument = true")


def zoomed(plot):
    drag(plot, 0.3, 0.6)
    expect(plot.get_by_role("button", name="Reset zoom")).to_be_visible()
    return ranges(plot)["x"]


def wait_for_end(page, anchor, value):
    """Waits until a line of the figure ends at this value."""
    page.wait_for_function(
        """([id, value]) => document.getElementById(id)?.bokeh?.document
            .get_model_by_name("lines").data.ys?.some((ys) => ys.at(-1) === value)""",
        arg=[anchor, value],
    )


def test_a_runs_page_keeps_zoom_scroll_and_focus(preview, page, tmp_path):
    train(tmp_path / "runs/a", 20)
    open_page(page, preview, "runs/a/")
    plot = figure(page, "plot-loss")
    zoom = zoomed(plot)
    plot.evaluate("(figure) => figure.bokeh.same = true")
    box = page.get_by_label("Filter metrics")
    box.focus()
    page.evaluate("scrollTo(0, 150)")
    top = plot.bounding_box()["y"]

    def is_in_place():
        expect(box).to_be_focused()
        expect(plot).to_have_attribute("data-drawn", "")
        assert ranges(plot)["x"] == zoom
        assert plot.bounding_box()["y"] == pytest.approx(top, abs=2)
        assert page.evaluate("window.sameDocument")

    train(tmp_path / "runs/a", 30)
    preview.update()
    expect(page.locator(".sg-tiles p", has_text="Last loss").locator("b")).to_have_text("71")
    expect(page.locator("#metrics + * tr", has_text="loss")).to_contain_text("71")
    is_in_place()
    assert plot.evaluate("(figure) => figure.bokeh.same")

    train(tmp_path / "runs/a", 40, entropy=[step % 7 for step in range(40)])
    write(tmp_path / "runs/a/notes.md", "It is $x^2$.")
    preview.update()
    expect(page.locator(".sg-notes .katex")).to_have_count(1)
    is_in_place()
    plot.get_by_role("button", name="Reset zoom").click()
    wait_for_end(page, "plot-loss", 61)
    assert len(layer(figure(page, "plot-entropy"), "lines")["ys"][0]) == 40
    expect(page.locator(".sg-toolbar")).to_have_count(1)


def test_a_write_up_follows_its_runs_and_its_text(preview, page, tmp_path):
    train(tmp_path / "runs/a", 20)
    write(tmp_path / "docs/paper.md", BLOCKS)
    open_page(page, preview, "paper.html")
    plot = figure(page, "curve")
    zoom = zoomed(plot)
    train(tmp_path / "runs/a", 30)
    write(tmp_path / "docs/paper.md", BLOCKS.replace("# Paper", "# Paper\n\nNew.\n\n## More"))
    preview.update()
    expect(page.locator(".sg-block table")).to_contain_text("71")
    expect(page.locator("article > :is(p, h2)")).to_have_text(["New.", "More"])
    expect(plot.locator(".sg-area")).to_be_focused()
    write(tmp_path / "docs/paper.md", BLOCKS + "\n$x$")
    preview.update()
    expect(page.locator(".katex")).to_have_count(1)
    assert ranges(figure(page, "curve"))["x"] == zoom
    plot.get_by_role("button", name="Reset zoom").click()
    wait_for_end(page, "curve", 71)

    write(tmp_path / "docs/paper.md", BLOCKS.replace("plot: loss", "plot: los"))
    preview.update()
    expect(page.locator(".sg-toast")).to_contain_text("paper.md, line 3")
    assert page.evaluate("window.sameDocument")


def test_the_home_page_takes_new_scores_and_a_new_study(preview, page, tmp_path):
    train(tmp_path / "runs/one/a", 20, lr=1)
    train(tmp_path / "runs/one/b", 10, lr=2)
    open_page(page, preview, "")
    figure(page, "plot-loss")
    box = page.locator(".sg-overview [type=search]")
    box.fill("lr>0")
    train(tmp_path / "runs/one/b", 30, lr=2)
    preview.update()
    expect(page.locator(".sg-board tbody tr").first).to_contain_text("71")
    wait_for_end(page, "plot-loss", 71)
    for rate in (1, 2):
        table_run(tmp_path / f"runs/two/{rate}", {"lr": rate}, step=[0, 1], accuracy=[0, rate / 4])
    write(tmp_path / "sitegen.yml", "title: Renamed")
    preview.update()
    expect(page.locator(".sg-study")).to_have_count(2)
    expect(page.locator(".md-header__topic").first).to_have_text("Renamed")
    expect(box).to_be_focused()
    expect(box).to_have_value("lr>0")
    figure(page, "plot-accuracy")
    assert page.evaluate("window.sameDocument")


def test_a_benchmarks_table_and_grid_change_in_place(preview, page, tmp_path):
    def run(task, method, *rewards):
        config = {"env_id": task, "algo": method}
        steps = range(len(rewards))
        table_run(tmp_path / f"runs/{task}-{method}", config, step=steps, reward=rewards)

    for i, (task, method) in enumerate(product(["Ant-v4", "Hopper-v4"], ["ppo", "sac"])):
        run(task, method, 0, i + 1)
    write(tmp_path / "sitegen.yml", "{task: env_id, method: algo, score: last}")
    open_page(page, preview, "")
    scores = page.locator(".sg-results-table", has_text="Hopper-v4").last.locator("table")
    scores.evaluate("(table) => table.same = true")
    run("Hopper-v4", "sac", 0, 4, 777)
    preview.update()
    expect(scores).to_contain_text("777")
    assert scores.evaluate("(table) => table.same && table.dataset.latex.includes('777')")
    panel = page.locator('[data-part="grid"] figure', has_text="Hopper-v4")
    panel.scroll_into_view_if_needed()
    wait_for_end(page, panel.get_attribute("id"), 777)


def test_compare_follows_its_runs(preview, page, tmp_path):
    train(tmp_path / "runs/a", 20, lr=1)
    train(tmp_path / "runs/b", 10, lr=2)
    open_page(page, preview, "compare/?run=a&run=b")
    figure(page, "plot-loss").locator(".sg-area").focus()
    train(tmp_path / "runs/b", 30, lr=2)
    preview.update()
    wait_for_end(page, "plot-loss", 71)
    expect(page.locator("#results ~ * table").first).to_contain_text("71")
    expect(page.locator("#plot-loss .sg-area")).to_be_focused()


def test_an_empty_folder_waits_for_its_first_run(preview, page, tmp_path):
    open_page(page, preview, "")
    expect(page.locator("h1")).to_have_text("Waiting for runs")
    train(tmp_path / "runs/first", 20)
    preview.update()
    expect(page.locator(".sg-board")).to_contain_text("first")
