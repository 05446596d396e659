"""The part that takes each kind of input through every interface, at two sizes."""

import json
import re
from pathlib import Path

from benchmark import Benchmark, show
from browser import PLOT, Visitor, visiting
from growth import tenfold
from timing import Cost, python, sitegen
from workloads import WIDE

_TABLE = "import sys, sitegen; assert len(sitegen.load(sys.argv[1], media={}).table())"
_CHECKED_RUNS = 50


def wide(bench: Benchmark) -> None:
    """Measures each workload at a usual size and at ten times that."""
    with visiting(bench.timer) as visitor:
        for name in bench.chosen([*WIDE, "check"]):
            with bench.going_on():
                usual = (WIDE[name].usual if name in WIDE else _CHECKED_RUNS) * bench.options.times
                small, large = (_measure(bench, visitor, name, n) for n in (usual, 10 * usual))
                for what in small:
                    show(f"  {what}", small[what])
                    show("    ten times the size", large[what], tenfold(small[what], large[what]))


def _measure(bench: Benchmark, visitor: Visitor, name: str, size: int) -> dict[str, Cost]:
    runs, timer = bench.runs(name, size), bench.timer
    if name == "check":
        check = sitegen("check", runs / "new", "--against", runs / "base")
        return {f"check, {_CHECKED_RUNS * bench.options.times} runs a side": timer.cold(check)}
    media = WIDE[name].media
    costs = {"command line": bench.build(name, size, *["--media"] * media)}
    listed = json.loads((bench.site / "runs.json").read_text())["runs"]
    page = bench.site / "runs" / listed[0]["id"] / "index.html"
    costs["browser, a run"] = visitor.until(WIDE[name].shows, page, _first_album(page))
    if len(listed) > 1:
        costs["browser, home"] = visitor.until(PLOT, bench.site / "index.html")
    plugin = python("-m", "mkdocs", "build")
    costs["plugin"] = timer.cold(plugin, lambda: bench.make_project(runs, media=media))
    costs["Python, load and table"] = timer.cold(python("-c", _TABLE.format(media), runs))
    if media:
        costs["build without --media"] = timer.cold(sitegen("build", runs))
    return costs


def _first_album(page: Path) -> str:
    """Returns the link to a page's first album, since media load when they scroll into view."""
    found = re.search(r'class="sg-album[ "][^>]*?id="([^"]+)"', page.read_text())
    return f"#{found[1]}" if found else ""
