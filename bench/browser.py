"""The part that measures what a reader waits for, in a fresh headless Chromium page on file://."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmark import RELEASE, Benchmark, against, show
from playwright.sync_api import Browser, sync_playwright
from timing import Cost, Timer, sitegen

PLOT = "[data-drawn]"
_VIEWPORT = {"width": 1400, "height": 900}
# A frame is painted between its animation callbacks and the next task.
_WATCH = """(selector) => window.shown = new Promise((resolve) => {
  const look = () => document.querySelector(selector)
    ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look);
  requestAnimationFrame(look);
  setTimeout(() => resolve(null), 30000);
})"""
_FIRST_PAINT = """() => new Promise((resolve) =>
  new PerformanceObserver((list) => list.getEntriesByName("first-contentful-paint")
    .forEach((entry) => resolve(entry.startTime))).observe({ type: "paint", buffered: true }))"""
_TIME_A_CHANGE = """async ([selector, text]) => {
  const control = document.querySelector(selector);
  const start = performance.now();
  if (text === null) control.click();
  else Object.assign(control, { value: text }).dispatchEvent(new Event("input"));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - start;
}"""


@dataclass
class Visitor:
    """Opens pages and times them by the page's own clock."""

    browser: Browser
    timer: Timer

    def until(self, selector: str, file: Path, rest: str = "", first_paint: bool = False) -> Cost:
        """Measures until the frame that shows `selector`, or until the page's first paint."""

        def measure() -> Cost:
            with self.browser.new_page(viewport=_VIEWPORT) as page:
                page.add_init_script(f"({_WATCH})({selector!r})")
                page.goto(file.as_uri() + rest, wait_until="commit")
                shown = page.evaluate("window.shown")
                assert shown, f"{file} never shows {selector}"
                return Cost((page.evaluate(_FIRST_PAINT) if first_paint else shown) / 1000)

        return self.timer.median(measure)

    def change(self, site: Path, selector: str, text: str | None) -> Cost:
        """Types `text` into a control of the home page, or clicks it. Every run is a row."""

        def measure() -> Cost:
            with self.browser.new_page(viewport=_VIEWPORT) as page:
                page.goto((site / "index.html").as_uri() + "?ungrouped=1")
                page.wait_for_selector(".sg-ranking tbody tr")
                page.wait_for_selector(PLOT)
                page.wait_for_timeout(500)
                return Cost(page.evaluate(_TIME_A_CHANGE, [selector, text]) / 1000)

        return self.timer.median(measure)


@contextmanager
def visiting(timer: Timer) -> Iterator[Visitor]:
    """Starts Chromium."""
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        browser.new_page().goto("data:text/html,The first page starts the browser's processes.")
        yield Visitor(browser, timer)


def pages(bench: Benchmark) -> None:
    """Opens run pages and a comparison."""

    def site_of(name: str, interpreter: str | Path = sys.executable) -> Path:
        bench.timer.empty()
        bench.timer.output(sitegen("build", bench.runs(name), of=interpreter))
        return bench.site

    with visiting(bench.timer) as visitor:
        page = site_of("small") / "runs/config-0000/seed-0/index.html"
        show("first paint of a run's page", visitor.until(PLOT, page, first_paint=True))
        show("its headline on screen", visitor.until(".sg-preview path", page))
        show("its headline interactive", ours := visitor.until(PLOT, page))
        site_of("small", bench.released)
        against(ours, RELEASE, visitor.until(PLOT, page), 1)
        for name in ("2000-metrics", "million-steps"):
            show(f"first plot, {name}", visitor.until(PLOT, site_of(name) / "runs/run/index.html"))
        site = site_of("sweep")
        show("first plot, the sweep's home page", visitor.until(PLOT, site / "index.html"))
        query = "?" + "&".join(f"run=config-{i // 5:04}/seed-{i % 5}" for i in range(50))
        show(
            "first plot, comparing 50 runs", visitor.until(PLOT, site / "compare/index.html", query)
        )


def filter_and_sort(bench: Benchmark) -> None:
    """Filters and sorts the runs of the site that was built last."""
    with visiting(bench.timer) as visitor:
        for what, selector, text in (
            ("filter by text", ".sg-overview [type=search]", "seed"),
            ("filter by a setting", ".sg-overview [type=search]", "train_batch_size>8"),
            ("sort by score", ".sg-sort[data-key=score]", None),
            ("sort by name", ".sg-sort[data-key=run]", None),
        ):
            show(f"  {what}", visitor.change(bench.site, selector, text))
