"""The parts that set sitegen beside other tools on the same runs."""

import json
import re
import sys
from pathlib import Path

from benchmark import RELEASE, Benchmark, against, show
from tensorboard_data_server import server_binary
from timing import Cost, Timer, python

import sitegen

_TRAINSPOTTER = """
import sys, pathlib, trainspotter.cli
for number, state in enumerate(sys.argv[1:]):
    trainspotter.cli.main(["analyze", state, "--output", "html", "--out", f"{number}.html"])
assert len(list(pathlib.Path().glob("*.html"))) == len(sys.argv) - 1
"""
_TBPARSE = "import sys, tbparse; assert len(tbparse.SummaryReader(sys.argv[1]).scalars)"
_STUDY = """
import json, numpy, sitegen
from sitegen.analysis.analyse import analyse
from sitegen.comparison.aggregates import aggregate
from sitegen.comparison.compare import compare
from sitegen.settings import Settings
cards = [analyse(run, Settings()).card for run in sitegen.load(sys.argv[1])]
(study,) = compare(cards, Settings()).studies
found = aggregate(study)
scores = {method: numpy.transpose(tasks).tolist() for method, tasks in found.scores.items()}
values = {m: [e.value for e in found.estimates if e.method == m] for m in scores}
open(sys.argv[2], "w").write(json.dumps([scores, values]))
"""
_RLIABLE = """
import json, numpy
from rliable import library, metrics
scores, values = json.load(open(sys.argv[1]))
scores = {method: numpy.array(runs) for method, runs in scores.items()}
kinds = metrics.aggregate_iqm, metrics.aggregate_mean, metrics.aggregate_median
def statistics(runs): return numpy.array([kind(runs) for kind in kinds])
assert all(numpy.allclose(statistics(scores[method]), values[method]) for method in scores)
"""


def fast_peers(bench: Benchmark) -> None:
    """Builds and loads beside the release, trainspotter and TensorBoard's Rust loader."""
    for name, over_release, over_trainspotter in (("small", 1, None), ("sweep", 1.45, 6)):
        runs, ours = bench.runs(name), bench.build(name)
        bench.against_release(ours, "build", runs, "--strict", target=over_release)
        against(ours, "trainspotter", _trainspotter(bench, runs), over_trainspotter)
    runs = bench.runs("long")
    ours, released = (
        bench.timer.statement("import sitegen.pipeline", "sitegen.load(sys.argv[1])", runs, of=one)
        for one in (sys.executable, bench.released)
    )
    show("sitegen.load of long, imports aside", ours)
    against(ours, RELEASE, released)
    against(ours, "TensorBoard's Rust loader", _rust_loader(bench.timer, runs), 5)
    bench.against_release(bench.build("long"), "build", runs, "--strict")


def plain_script(bench: Benchmark) -> None:
    """Builds beside what a researcher would write with Bokeh and MkDocs."""
    for name, target in (("small", None), ("sweep", 100)):
        ours = bench.build(name)
        script = python(bench.options.plain_script.resolve(), bench.runs(name), "site")
        against(ours, "plain script", bench.timer.cold(script), target)


def slow_peers(bench: Benchmark) -> None:
    """Builds beside MultiQC and tbparse."""
    for name in ("small", "sweep"):
        against(bench.build(name), "MultiQC", _multiqc(bench, bench.runs(name)))
    tbparse = python("-c", _TBPARSE, bench.runs("long"), of=bench.peers)
    against(bench.build("long"), "tbparse, loading only", bench.timer.cold(tbparse))


def aggregates(bench: Benchmark) -> None:
    """Computes IQM, mean and median with their intervals, beside rliable on the same scores."""
    scores = bench.work / "scores.json"
    ours = bench.timer.statement(_STUDY, "aggregate(study)", bench.runs("control"), scores)
    show("aggregates of 6 methods, 18 tasks and 5 seeds", ours, "10,000 resamples")
    intervals = "library.get_interval_estimates(scores, statistics, reps=10_000)"
    against(ours, "rliable", bench.timer.statement(_RLIABLE, intervals, scores, of=bench.peers), 30)


def _trainspotter(bench: Benchmark, runs: Path) -> Cost:
    """Writes a page for each run's last state, all in one process."""
    states = sorted(runs.rglob("trainer_state.json"), key=lambda path: path.stat().st_size)
    last = {state.parent.parent: state for state in states}
    return bench.timer.cold(python("-c", _TRAINSPOTTER, *last.values(), of=bench.peers))


def _multiqc(bench: Benchmark, runs: Path) -> Cost:
    """MultiQC cannot read runs, so it is given their curves, and that is not timed."""
    plots: dict[str, dict[str, object]] = {}
    loaded, scratch = sitegen.load(runs), bench.timer.scratch
    for number, run in enumerate(loaded):
        for name, series in run.series.items():
            points = zip(series.step.tolist(), series.value.tolist(), strict=True)
            plots.setdefault(re.sub(r"\W", "_", name), {})[f"run{number}"] = dict(points)

    def write_curves() -> None:
        for name, data in plots.items():
            content = {"id": name, "plot_type": "linegraph", "data": data}
            (scratch / f"{name}_mqc.json").write_text(json.dumps(content))

    command = python("-m", "multiqc", ".", "--no-version-check", "--no-ai", of=bench.peers)
    cost = bench.timer.cold(command, write_curves)
    # It merges samples whose names look alike to it, and would then do less work.
    drawn = (scratch / "multiqc_data/multiqc_loss.txt").read_text().splitlines()[1:]
    assert len(drawn) == len(loaded)
    return cost


def _rust_loader(timer: Timer, runs: Path) -> Cost:
    """TensorBoard's data server times itself by the clock. It checks and keeps every point."""
    options = "--host 127.0.0.1 --port 0 --reload once --checksum --samples-per-plugin scalars=all"

    def measure() -> Cost:
        with timer.start([server_binary(), "--logdir", runs, "-v", *options.split()]) as server:
            lines = (
                re.search(r"Finished load cycle \(([\d.]+)(m?)s", line) for line in server.stdout
            )
            seconds, milli = next(filter(None, lines)).groups()
            server.kill()
        return Cost(float(seconds) / (1000 if milli else 1))

    return timer.median(measure)
