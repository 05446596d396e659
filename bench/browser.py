"""Seconds as a reader meets them, in a fresh headless Chromium page on file://."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright
from timing import median

_WATCH_FOR_A_PLOT = """
window.drawn = new Promise((resolve) =>
  new MutationObserver(() => resolve(performance.now()))
    .observe(document, { subtree: true, attributeFilter: ["data-drawn"] }));
"""
# Until the frame after the change has been painted.
_TIME_A_CHANGE = """async ([selector, text]) => {
  const control = document.querySelector(selector);
  const start = performance.now();
  if (text === null) control.click();
  else Object.assign(control, { value: text }).dispatchEvent(new Event("input"));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - start;
}"""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


def first_plot(browser: Browser, page_file: Path, query: str = "") -> float:
    def measure() -> float:
        with browser.new_page(viewport={"width": 1400, "height": 900}) as page:
            page.add_init_script(_WATCH_FOR_A_PLOT)
            page.goto(page_file.as_uri() + query, wait_until="commit")
            return page.evaluate("window.drawn") / 1000

    return median(measure)


def leaderboard_change(browser: Browser, site: Path, selector: str, text: str | None) -> float:
    """Type `text` into the control, or click it. Seeds are ungrouped, so every run is a row."""

    def measure() -> float:
        with browser.new_page(viewport={"width": 1400, "height": 900}) as page:
            page.goto((site / "index.html").as_uri() + "?ungrouped=1")
            page.wait_for_selector(".sg-board tbody tr")
            page.wait_for_timeout(500)
            return page.evaluate(_TIME_A_CHANGE, [f".sg-board {selector}", text]) / 1000

    return median(measure)
