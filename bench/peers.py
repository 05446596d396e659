"""The other tools' seconds on the same runs. Each gives None if it is not installed."""

import json
import re
from importlib.util import find_spec
from pathlib import Path

from timing import Timer, median, python

import sitegen

_TRAINSPOTTER = """
import sys, pathlib, trainspotter.cli
for number, state in enumerate(sys.argv[1:]):
    trainspotter.cli.main(["analyze", state, "--output", "html", "--out", f"{number}.html"])
assert len(list(pathlib.Path().glob("*.html"))) == len(sys.argv) - 1
"""
_TBPARSE = "import sys, tbparse; assert len(tbparse.SummaryReader(sys.argv[1]).scalars)"


def trainspotter(timer: Timer, runs: Path) -> float | None:
    """A page for each run's last state, all in one process."""
    if not find_spec("trainspotter"):
        return None
    states = sorted(runs.rglob("trainer_state.json"), key=lambda path: path.stat().st_size)
    last = {state.parent.parent: state for state in states}
    return timer.cold(python("-c", _TRAINSPOTTER, *last.values()))


def multiqc(timer: Timer, runs: Path) -> float | None:
    """It cannot read runs, so it is given their curves, and that is not timed."""
    if not find_spec("multiqc"):
        return None
    plots: dict[str, dict[str, object]] = {}
    loaded = sitegen.load(runs)
    for number, run in enumerate(loaded):
        for name, series in run.series.items():
            points = zip(series.step.tolist(), series.value.tolist(), strict=True)
            plots.setdefault(re.sub(r"\W", "_", name), {})[f"run{number}"] = dict(points)

    def write_curves() -> None:
        for name, data in plots.items():
            content = {"id": name, "plot_type": "linegraph", "data": data}
            (timer.scratch / f"{name}_mqc.json").write_text(json.dumps(content))

    seconds = timer.cold(
        python("-m", "multiqc", ".", "--no-version-check", "--no-ai"), write_curves
    )
    # It merges samples whose names look alike to it, and would then do less work.
    drawn = (timer.scratch / "multiqc_data/multiqc_loss.txt").read_text().splitlines()[1:]
    assert len(drawn) == len(loaded)
    return seconds


def tbparse(timer: Timer, runs: Path) -> float | None:
    return timer.cold(python("-c", _TBPARSE, runs)) if find_spec("tbparse") else None


def rust_loader(timer: Timer, runs: Path) -> float | None:
    """TensorBoard's data server, with checksums and every point, as it times itself."""
    if not find_spec("tensorboard_data_server"):
        return None
    from tensorboard_data_server import server_binary

    options = "--host 127.0.0.1 --port 0 --reload once --checksum --samples-per-plugin scalars=all"

    def measure() -> float:
        with timer.start([server_binary(), "--logdir", runs, "-v", *options.split()]) as server:
            lines = (
                re.search(r"Finished load cycle \(([\d.]+)(m?)s", line) for line in server.stdout
            )
            seconds, milli = next(filter(None, lines)).groups()
            server.kill()
        return float(seconds) / (1000 if milli else 1)

    return median(measure) if server_binary() else None
