"""Reading, zooming and telling lines apart."""

import re

import pytest
from browser_helpers import drag, figure, hover, layer, ranges, ticks, tooltip, wait_for
from playwright.sync_api import expect
from site_helpers import sitegen, table_run

TUNED = "runs/tuned/index.html"
LONG = "runs/long/index.html"
DOZEN = "compare/index.html?" + "&".join(f"run=dozen/r{i:02}" for i in range(12))


@pytest.mark.parametrize("query", ["", "?smooth=0.9", "?zoom=20000,40000,step"])
def test_hovering_a_spike_reads_the_spike(page, hosted, query):
    page.goto(hosted + LONG + query)
    plot = figure(page, "plot-loss")
    for aside in (-3, 0, 3):
        assert re.match(r"step 31,337 loss .*77 spike", hover(plot, 31_337, aside=aside))
    assert "spike" not in hover(plot, 31_337, height=0.06, aside=12)


def test_hover_gives_the_logged_digits_and_the_step_on_any_axis(page, plots_site):
    page.goto(plots_site + "runs/digits/index.html")
    plot = figure(page, "plot-loss")
    assert hover(plot, 20, height=0.06) == "step 20 loss 7.654321"
    assert hover(plot, 10, height=0.93).startswith("step 10 loss 12,345.678")
    page.get_by_label("x axis").select_option("epoch")
    wait_for(plot, "plot.x_range.end < 3")
    assert hover(plot, 1.5, height=0.06).startswith("epoch 1.5, step 30 loss 0.1")


def test_log_and_zoomed_axes_have_readable_ticks(page, plots_site, hosted):
    page.goto(plots_site + "runs/digits/index.html?log=1")
    assert ticks(figure(page, "plot-kl"), "y") == ["0.1", "0.2", "0.5", "1", "2"]
    page.goto(hosted + LONG + "?zoom=31229,31251,step")
    assert ticks(figure(page, "plot-loss"), "x")[:2] == ["31,230", "31,235"]


def test_the_keyboard_reads_points_and_zooms(page, hosted):
    page.goto(hosted + TUNED)
    plot = figure(page, "plot-eval_loss")
    plot.locator(".sg-area").focus()
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowDown"):
        page.keyboard.press(key)
    assert tooltip(plot).startswith("step 40 loss 0.5 eval_loss 0.4")
    expect(plot.locator("[aria-live]")).to_contain_text("step 40, eval_loss 0.4")
    page.keyboard.press("+")
    wait_for(plot, "plot.x_range.start > 20")
    assert sum(ranges(plot)["x"]) == pytest.approx(80)
    page.keyboard.press("ArrowRight")  # past the edge, which moves along
    wait_for(plot, "plot.x_range.end > 65")
    expect(plot.locator(".sg-tooltip")).to_contain_text("step 60")
    page.keyboard.press("0")
    expect(page).to_have_url(hosted + TUNED)


def test_a_phone_zooms_by_a_drag_or_a_pinch_and_still_scrolls(browser, hosted):
    size = {"width": 390, "height": 800}
    with browser.new_page(viewport=size, has_touch=True, is_mobile=True) as page:
        page.goto(hosted + LONG)
        plot = figure(page, "plot-loss")
        session = page.context.new_cdp_session(page)

        def touch(*fingers):
            """Each finger goes from an x to an x, and by some pixels down."""
            box = plot.locator(".sg-area").bounding_box()
            for i, kind in enumerate(["touchStart", *["touchMove"] * 5]):
                points = [
                    {"id": n, "x": a + (b - a) * i / 5, "y": box["y"] + 150 + down * i / 5}
                    for n, (a, b, down) in enumerate(fingers)
                ]
                session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

        touch((150, 250, 0))
        wait_for(plot, "plot.x_range.start > 10000 && plot.x_range.end < 40000")
        start, end = ranges(plot)["x"]
        touch((180, 130, 0), (230, 280, 0))
        wait_for(plot, f"plot.x_range.end - plot.x_range.start < {(end - start) / 2.9}")
        scrolled = page.evaluate("scrollY")
        touch((200, 200, -120))
        page.wait_for_function(f"scrollY > {scrolled + 50}")
        plot.get_by_role("button", name="Reset zoom").tap()
        wait_for(plot, "plot.x_range.end > 50000")


def test_controls_show_the_focus_and_a_menu_gives_it_back(page, hosted):
    page.goto(hosted + TUNED)
    plot = figure(page, "plot-eval_loss")
    page.keyboard.press("Tab")
    for label in ("Smoothing", "Log scale", "Filter metrics"):
        page.get_by_label(label).focus()
        expect(page.get_by_label(label)).to_have_css("outline-style", "solid")
    menu = plot.locator("summary")
    for closing_key in ("Escape", "Enter"):
        menu.focus()
        for key in ("Enter", "Tab", closing_key):
            page.keyboard.press(key)
        expect(menu).to_be_focused()
        expect(plot.get_by_role("button", name="SVG")).to_be_hidden()


def test_back_restores_the_view_and_its_controls(page, hosted):
    page.goto(hosted + TUNED)
    figure(page, "plot-eval_loss")
    page.get_by_role("link", name="See grad_norm").click()
    plot = figure(page, "plot-grad_norm")
    drag(plot, 0.4, 0.7)
    page.get_by_label("Log scale").check()
    expect(page).to_have_url(re.compile(r"zoom=.*log=1#plot-grad_norm"))
    page.go_back()
    expect(page).to_have_url(hosted + TUNED)
    expect(page.get_by_label("Log scale")).not_to_be_checked()
    plot = figure(page, "plot-eval_loss")
    wait_for(plot, "plot.x_range.start < 10 && plot.y_scale.type === 'LinearScale'")
    page.go_forward()
    expect(page.get_by_label("Log scale")).to_be_checked()
    wait_for(figure(page, "plot-grad_norm"), "plot.x_range.start > 15")


def test_twelve_lines_differ_and_can_be_highlighted_and_hidden(page, plots_site):
    page.goto(plots_site + DOZEN)
    plot = figure(page, "plot-kl")
    assert len(set(layer(plot, "lines")["color"])) == 12
    entries = plot.locator(".sg-line")
    expect(entries).to_have_count(12)
    name = layer(plot, "lines")["label"][3]
    data = "plot.document.get_model_by_name('lines').data"
    entries.nth(3).hover()
    wait_for(plot, f"{data}.alpha.every((alpha, i) => (alpha === 1) === (i === 3))")
    entries.nth(3).click()
    wait_for(plot, f"{data}.label.length === 11")
    expect(entries.nth(3)).to_be_focused()
    expect(page).to_have_url(re.compile("hide="))
    page.reload()
    assert name not in layer(figure(page, "plot-loss"), "lines")["label"]
    figure(page, "plot-kl")
    expect(entries.nth(3)).to_have_attribute("aria-pressed", "false")
    entries.nth(5).click(modifiers=["Shift"])
    wait_for(plot, f"{data}.label.length === 1")
    plot.get_by_role("button", name="Show all").click()
    wait_for(plot, f"{data}.label.length === 12")


def test_a_plot_says_that_it_is_smoothed_or_not_by_time(page, plots_site):
    page.goto(plots_site + "compare/index.html?run=digits&run=dozen/r00&x=time&smooth=0.6")
    plot = figure(page, "plot-loss")
    expect(plot).to_contain_text(re.compile(r"Not by time: no time was logged for \S*r00\."))
    expect(plot).to_contain_text("Smoothed: moving average with weight 0.6.")


def test_menus_open_on_a_phone_s_screen(page, plots_site):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(plots_site + DOZEN)
    figure(page, "plot-loss")
    for menu in page.locator(".sg-menu:visible").all()[:4]:
        menu.locator("summary").click()
        box = menu.locator("> div").bounding_box()
        assert 0 <= box["x"] <= box["x"] + box["width"] <= 390
        page.keyboard.press("Escape")


def test_the_headline_is_there_before_any_script_and_stays_in_place(page, hosted):
    held = []
    page.route("**/sitegen.js", lambda route: held.append(route))
    page.goto(hosted + LONG, wait_until="commit")
    line = page.locator(".sg-preview path")
    expect(line).to_be_in_viewport()
    before = page.locator(".sg-preview").bounding_box()
    heights = [int(y) for y in re.findall(r"\d+", line.get_attribute("d"))[1::2]]
    assert sum(y < 100 for y in heights) == 1  # the spike
    held[0].continue_()
    plot = figure(page, "plot-loss")
    expect(line).to_have_count(0)
    area = plot.locator(".sg-area").bounding_box()
    assert area["y"] + 8 == pytest.approx(before["y"], abs=6)
    assert area["height"] - 48 == pytest.approx(before["height"], abs=12)


def test_a_change_in_bokeh_s_internals_is_named(browser, hosted):
    with browser.new_page() as page:
        renamed = "\nBokeh = {...Bokeh, documents: undefined};"
        page.route("**/bokeh.min.js", lambda r: r.fulfill(body=r.fetch().text() + renamed))
        page.goto(hosted + TUNED)
        expect(page.locator("#plot-loss")).to_contain_text("has no Bokeh.documents")


def test_each_attempt_and_superseded_tail_is_a_faint_line_of_its_own(page, tmp_path):
    steps = [*range(40), *range(30), *range(20), *range(10, 35)]
    table_run(tmp_path / "runs/a", step=steps, loss=[1 / (i + 1) for i in range(len(steps))])
    sitegen("build", tmp_path / "runs", "-o", tmp_path / "site")
    page.goto((tmp_path / "site/runs/a/index.html").as_uri())
    plot = figure(page, "plot-loss")
    assert layer(plot, "lines")["xs"] == [list(range(35))]
    assert [(x[0], x[-1]) for x in layer(plot, "faint")["xs"]] == [(0, 39), (0, 29), (10, 19)]
