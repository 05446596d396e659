"""Pages as they come out on paper, judged from the PDF."""

import re
import shutil

import numpy as np
import pytest
from browser_helpers import figure
from PIL import Image
from site_helpers import run, skip_outside_ci


@pytest.fixture
def printed(page, tmp_path):
    """Prints the page, and gives the PDF's text and its pages' pixels."""
    if not shutil.which("pdftotext"):
        skip_outside_ci("poppler-utils is not installed")

    def read():
        pdf = tmp_path / "page.pdf"
        page.pdf(path=pdf, format="A4")
        run("pdftoppm", "-r", "60", "-png", pdf, tmp_path / "sheet")
        sheets = [np.asarray(Image.open(p).convert("RGB")) for p in sorted(tmp_path.glob("*.png"))]
        return run("pdftotext", "-layout", pdf, "-").stdout, sheets

    return read


def axis_labels(text):
    return len(re.findall(r"(?<!\S )\bstep\b(?! \S)", text))


def test_a_run_prints_every_plot_whole_and_dark_on_white(page, plots_site, printed):
    page.emulate_media(color_scheme="dark")
    page.goto(plots_site + "runs/wide/index.html")
    figure(page, "plot-loss")
    page.wait_for_timeout(500)
    assert page.locator("[data-drawn]").count() < 20
    text, sheets = printed()
    assert axis_labels(text) == 33
    assert len(re.findall(r"(?<!\S)0 .* 1,000(?!\S)", text)) >= 17  # each row's axes, to the end
    assert re.search(r"layers\.15\.mlp\.up( +[\d.]+){4}", text)  # the table's last row and column
    first = sheets[0].astype(int)
    assert (first[: len(first) // 8].max(axis=2) < 90).any()  # the title is dark
    blue = (abs(first - (0x00, 0x72, 0xB2)).max(axis=2) < 110).any(axis=0).nonzero()[0]
    assert 0.85 < blue.max() / first.shape[1] < 0.93  # the line ends just inside the margin
    assert page.locator(".sg-printed").count() == 0


def test_a_comparison_prints_its_plots_legends_and_tables(page, plots_site, printed):
    runs = "&".join(f"run=dozen/r{i:02}" for i in range(12))
    page.goto(f"{plots_site}compare/index.html?{runs}&smooth=0.6")
    figure(page, "plot-loss")
    page.wait_for_timeout(500)
    text, _ = printed()
    assert text.count("Smoothed: moving average") == page.locator("figure").count() == 2
    assert text.count("width=11") >= 3  # two legends, and a table
    assert "0.6011" in text  # its last kl, in the last column


def test_the_print_button_waits_for_data_that_is_slow_to_come(page, hosted):
    held = []
    page.route("**/curves~1.js", lambda route: held.append(route))
    page.goto(hosted + "runs/long/index.html?smooth=0.9", wait_until="domcontentloaded")
    page.evaluate(
        """() => { window.print = () => {
            dispatchEvent(new Event("beforeprint"));
            window.sheet = document.querySelector(".sg-printed").textContent;
        }}"""
    )
    page.get_by_role("button", name="Print").click()
    assert page.evaluate("window.sheet") is None
    held[0].continue_()
    assert "Smoothed" in page.wait_for_function("window.sheet").json_value()
