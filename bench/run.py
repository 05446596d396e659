"""Measures sitegen beside the peers that are installed: python bench/run.py [PART...]

Needs `pip install '.[bench]'`, git, and Chromium for the part `browser`.
"""

import argparse
import filecmp
import os
import platform
import shutil
import socket
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import browser
import peers
from timing import Command, Timer, median, megabytes, python, sitegen
from workloads import UNUSUAL, workload

_LOAD = """
import sys, time, sitegen, sitegen.pipeline
start = time.perf_counter()
sitegen.load(sys.argv[1])
print(time.perf_counter() - start)
"""


def show(what: str, seconds: float | None, remark: str = "") -> None:
    figure = "not installed" if seconds is None else f"{seconds:.3g} s"
    print(f"{what:46}{figure:>14}  {remark}", flush=True)


def against(ours: float, peer: str, theirs: float | None) -> None:
    show(f"  {peer}", theirs, f"sitegen is {theirs / ours:.1f} times as fast" if theirs else "")


class Benchmark:
    def __init__(self, work: Path, plain_script: Path) -> None:
        self.work, self.plain_script = work, plain_script
        self.timer = Timer(work / "scratch")
        self.site = self.timer.scratch / "site"

    def build(self, name: str) -> float:
        runs = workload(self.work, name)
        memory = self.timer.peak_megabytes(sitegen("build", runs))
        seconds = self.timer.cold(sitegen("build", runs, "--strict"))
        sizes = f"{megabytes(runs):,.0f} MB in, {megabytes(self.site):,.0f} MB out"
        show(f"build {name}", seconds, f"{sizes}, {memory:,.0f} MB of memory")
        return seconds

    def peers(self) -> None:
        for name in ("small", "sweep"):
            runs, ours = workload(self.work, name), self.build(name)
            against(ours, "trainspotter", peers.trainspotter(self.timer, runs))
            against(ours, "MultiQC", peers.multiqc(self.timer, runs))
            against(ours, "plain script", self.timer.cold(python(self.plain_script, runs, "site")))
        runs = workload(self.work, "long")
        ours = median(lambda: float(self.timer.output(python("-c", _LOAD, runs))))
        show("sitegen.load of long, imports aside", ours)
        against(ours, "TensorBoard's Rust loader", peers.rust_loader(self.timer, runs))
        against(self.build("long"), "tbparse, loading only", peers.tbparse(self.timer, runs))

    def scale(self) -> None:
        few, many = self.build("many-1000"), self.build("many-10000")
        print(f"  ten times the runs take {many / few:.1f} times as long")
        runs, cold = workload(self.work, "many-2000"), self.build("many-2000")
        first = self.site.with_name("first")
        shutil.copytree(self.site, first)

        def rebuild() -> float:
            next(runs.rglob("trainer_state.json")).touch()
            return self.timer.once(sitegen("build", runs, "--strict"))

        warm = median(rebuild)
        names = (first / ".sitegen").read_text().splitlines()
        same = len(filecmp.cmpfiles(first, self.site, names, shallow=False)[0]) == len(names)
        show("  again, one run changed", warm, f"{warm / cold:.0%} of that; same bytes: {same}")

    def unusual(self) -> None:
        for name in UNUSUAL:
            self.build(name)

    def commands(self) -> None:
        show("--help", self.timer.cold(sitegen("--help")))
        for name in ("small", "sweep"):
            runs = workload(self.work, name)
            commands: dict[str, Command] = {
                "list": sitegen("list", runs),
                "pages": sitegen("pages", runs, "-o", "project"),
                "archive": sitegen("archive", runs, "-o", "archive"),
                "publish": sitegen("publish", runs, "--yes"),
                "summary": sitegen("summary", runs, "--run", "config-0000/seed-0"),
                "table": sitegen("table", runs),
                "figure": sitegen("figure", runs, "--include", "config-000?", "-o", "a.pdf"),
                "the plugin": python("-m", "mkdocs", "build"),
            }
            for title, command in commands.items():
                seconds = self.timer.cold(command, lambda runs=runs: self._make_project(runs))
                show(f"{title}, {name}", seconds)
            show(f"serve's refresh, {name}", self._refresh(runs))

    def _make_project(self, runs: Path) -> None:
        (self.timer.scratch / "docs").mkdir()
        (self.timer.scratch / "mkdocs.yml").write_text(
            f"site_name: A\ntheme: material\nplugins: [search, sitegen: {{runs: '{runs}'}}]\n"
        )
        for git in ("init", "init --bare far.git", "remote add origin far.git"):
            self.timer.output(["git", *git.split()])
        for key in ("user.name", "user.email"):
            self.timer.output(["git", "config", key, "benchmark"])

    def _refresh(self, runs: Path) -> float:
        """From a file's change to the new site, the wait between looks included."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        with self.timer.start(sitegen("serve", runs, "--port", str(port))) as server:
            served = (line for line in server.stdout if "Serving" in line)
            next(served)

            def measure() -> float:
                start = time.perf_counter()
                next(runs.rglob("trainer_state.json")).touch()
                next(served)
                return time.perf_counter() - start

            seconds = median(measure)
            server.terminate()
        return seconds

    def browser(self) -> None:
        def site_of(name: str) -> Path:
            self.timer.empty()
            self.timer.output(sitegen("build", workload(self.work, name)))
            return self.site

        with browser.chromium() as chromium:
            small = browser.first_plot(
                chromium, site_of("small") / "runs/config-0000/seed-0/index.html"
            )
            show("first plot, small", small)
            for name in ("2000-metrics", "million-steps"):
                seconds = browser.first_plot(chromium, site_of(name) / "runs/run/index.html")
                show(f"first plot, {name}", seconds, f"{seconds / small:.2f} times that")
            query = "&".join(f"run=config-{i // 5:04}/seed-{i % 5}" for i in range(50))
            page = site_of("sweep") / "compare/index.html"
            show("first plot, comparing 50 runs", browser.first_plot(chromium, page, f"?{query}"))
            site = site_of("many-10000")
            for what, selector, text in (
                ("filter by text", "[type=search]", "seed"),
                ("filter by a setting", "[type=search]", "train_batch_size>8"),
                ("sort by result", "[data-key=last]", None),
                ("sort by name", "[data-key=run]", None),
            ):
                seconds = browser.leaderboard_change(chromium, site, selector, text)
                show(f"{what}, 10,000 runs", seconds)


def main() -> None:
    known = ("peers", "scale", "unusual", "commands", "browser")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of: {', '.join(known)}")
    parser.add_argument(
        "--work",
        type=Path,
        default=Path(tempfile.gettempdir(), "sitegen-bench"),
        help="where the workloads, 2 GB in all, are kept for the next time",
    )
    parser.add_argument(
        "--plain-script", type=Path, default=Path(__file__).with_name("plain_script.py")
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(known):
        parser.error(f"there is no part {unknown.pop()}")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    benchmark = Benchmark(arguments.work.resolve(), arguments.plain_script.resolve())
    for part in arguments.parts or known:
        measure: Callable[[], None] = getattr(benchmark, part)
        measure()


if __name__ == "__main__":
    main()
