"""The parts that measure the commands other than a first build."""

import socket
import sys
import time
from pathlib import Path

from benchmark import RELEASE, Benchmark, against, show
from timing import Command, Cost, megabytes, python, sitegen

_FIRST = "config-0000/seed-0"


def each_command(bench: Benchmark) -> None:
    """Runs each command with an empty cache."""
    show("--help", bench.timer.cold(sitegen("--help")))
    for name in ("small", "sweep"):
        runs = bench.runs(name)
        commands: dict[str, Command] = {
            "list": sitegen("list", runs),
            "pages": sitegen("pages", runs, "-o", "project"),
            "archive": sitegen("archive", runs, "-o", "archive"),
            "publish": sitegen("publish", runs, "--yes"),
            "summary": sitegen("summary", runs, "--run", _FIRST),
            "table": sitegen("table", runs),
            "figure": sitegen("figure", runs, "--include", "config-000?", "-o", "a.pdf"),
            "the plugin": python("-m", "mkdocs", "build"),
        }
        for title, command in commands.items():
            cost = bench.timer.cold(command, lambda runs=runs: bench.make_project(runs))
            show(f"{title}, {name}", cost)
        show(f"serve's refresh, {name}", _refresh(bench, runs))


def one_after_another(bench: Benchmark) -> None:
    """Runs commands and changes settings over one cache, and counts the runs that are read."""
    runs, timer = bench.runs("sweep"), bench.timer
    lines = ("list", "table", "archive -o archive", "build", "build --title Other")
    lines += ("build --headline loss", "build --group-by train_batch_size")
    timer.empty()
    released = {line: timer.once(sitegen(*line.split(), runs, of=bench.released)) for line in lines}
    timer.empty()
    for line in (*lines, "build --score last"):
        before = _records(bench)
        ours = timer.once(sitegen(*line.split(), runs))
        show(
            f"{line}, sweep", ours, f"{len(_records(bench) - before)} records written to the cache"
        )
        if line in released:
            against(ours, RELEASE, released[line])


def memory(bench: Benchmark) -> None:
    """Runs commands over one cache on 20 and on 100 runs of a million points."""
    every = bench.runs("million-points")
    rounds = (
        (RELEASE, bench.released, 20),
        ("now", sys.executable, 20),
        ("now", sys.executable, 100),
    )
    for version, interpreter, count in rounds:
        runs, first = (every, "part-0/run-0") if count == 100 else (every / "part-0", "run-0")
        bench.timer.empty()
        lines = (f"summary --run {first}", "list", "table", "figure -o a.pdf", "archive -o archive")
        for line in (*lines, "build"):
            cost = bench.timer.once(sitegen(*line.split(), runs, of=interpreter))
            site = f"a site of {megabytes(bench.site):,.0f} MB"
            show(f"{line.split()[0]}, {count} runs, {version}", cost, *[site] * (line == "build"))
    print("  targets: under 500 MB of memory and flat; a site of 100 runs under 1,000 MB")


def _records(bench: Benchmark) -> set[tuple[int, str]]:
    """Reading a run writes its record, which then is a new file."""
    cached = (bench.timer.scratch / "cache/records").rglob("*")
    return {(path.stat().st_ino, path.name) for path in cached if path.is_file()}


def _refresh(bench: Benchmark, runs: Path) -> Cost:
    """Measures from a file's change to the new site, the wait between looks included."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with bench.timer.start(sitegen("serve", runs, "--port", str(port))) as server:
        served = (line for line in server.stdout if "Serving" in line)

        def measure() -> Cost:
            start = time.perf_counter()
            next(runs.rglob("trainer_state.json")).touch()
            next(served)
            return Cost(time.perf_counter() - start)

        try:
            next(served)
            return bench.timer.median(measure)
        finally:
            server.terminate()
