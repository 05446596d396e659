import re
import subprocess

import pytest
from overview_helpers import copied, names
from playwright.sync_api import expect

SWEEP, CONTROL = "runs/sweep/index.html", "runs/control/index.html"


def test_copy_takes_every_row(visit):
    page = visit(SWEEP)
    assert len(names(page)) == 50
    text = copied(page, page.locator(".sg-board"), "Markdown")
    assert sum(line.startswith("| ") for line in text.splitlines()) == 2 + 56


@pytest.mark.parametrize(("kind", "sign"), [("Markdown", "±"), ("LaTeX", r"$\pm$")])
def test_a_copy_carries_the_note_on_its_spreads(visit, kind, sign):
    page = visit(CONTROL)
    for table in (".sg-board", "[id$=-tasks] + div"):
        assert f"{sign} is the standard deviation" in copied(page, page.locator(table), kind)


def test_more_rows_and_opened_groups_are_in_the_address(visit):
    page = visit(SWEEP)
    page.get_by_role("button", name="Show more").click()
    expect(page).to_have_url(re.compile("more="))
    page.reload()
    assert len(names(page)) == 56
    visit(CONTROL).get_by_role("button", name="3 seeds").first.click()
    expect(page).to_have_url(re.compile("open="))
    page.reload()
    expect(page.locator(".sg-seed .sg-name")).to_have_text(["seed 3", "seed 2", "seed 1"])


def test_ticks_can_be_cleared_and_hidden_ones_are_not_compared(visit):
    page = visit(SWEEP)
    for trial in ("054", "055"):
        page.get_by_label(f"Tick sweep/trial-{trial}").check()
    page.get_by_label("Filter runs").fill("adam")
    expect(page.get_by_text("1 tick hidden by the filter")).to_be_visible()
    link = page.get_by_role("link", name="Compare 1")
    expect(link).to_have_attribute("href", re.compile(r"\?run=sweep/trial-054$"))
    page.get_by_role("button", name="Clear ticks").click()
    expect(page.locator(".sg-ranking :checked")).to_have_count(0)
    expect(page).not_to_have_url(re.compile("run="))


def test_the_arrow_points_the_way_that_the_values_go(visit):
    page = visit(SWEEP)
    arrow = "(node) => getComputedStyle(node, '::after').content"
    assert "▾" in page.get_by_role("button", name="Score", exact=True).evaluate(arrow)
    rate = page.get_by_role("button", name="lr", exact=True)
    rate.click()
    assert names(page)[0] == "sweep/trial-000" and "▴" in rate.evaluate(arrow)


def test_on_a_phone_menus_and_names_stay_in_view(page, visit):
    page.set_viewport_size({"width": 390, "height": 800})
    visit(SWEEP).get_by_text("Columns", exact=True).click()
    menu = page.locator(".sg-menu[open] > div").bounding_box()
    assert menu["x"] >= 0 and menu["x"] + menu["width"] <= 390
    tools = page.locator(".sg-board .sg-table-tools")
    assert "Scroll" in tools.evaluate("(node) => getComputedStyle(node, '::before').content")
    page.locator(".sg-board .sg-scroll").evaluate("(box) => box.scrollTo(5000, 0)")
    expect(page.locator(".sg-board [data-more-left]:not([data-more-right])")).to_be_visible()
    assert 0 < page.locator(".sg-name").first.bounding_box()["x"] < 100
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_long_and_wide_table_prints_whole(visit, tmp_path):
    columns = "score best last status metric rank steps trainer duration started seed task"
    columns += " .lr .a .b .c .d .optimizer"
    page = visit(f"{SWEEP}?" + "&".join(f"column={name}" for name in columns.split()))
    names(page)
    page.pdf(path=tmp_path / "page.pdf", format="A4")
    command = ["pdftotext", "-layout", tmp_path / "page.pdf", "-"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert len(re.findall(r"val_accuracy.* (?:adam|sgd)$", text, re.MULTILINE)) == 56
    assert len(names(page)) == 50
