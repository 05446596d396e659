"""The parts that show how the cost grows with the input."""

import filecmp
import shutil

from benchmark import Benchmark, show
from browser import filter_and_sort
from timing import Cost, sitegen
from workloads import UNUSUAL

_DISCOVERY = (
    "from sitegen.discovery.discover import discover; from sitegen.settings import Settings"
)
_BARE_WALK = """
for folder, _, names in os.walk(sys.argv[1]):
    for name in names:
        with open(os.path.join(folder, name), "rb") as file:
            file.read(4096)
"""


def tenfold(usual: Cost, large: Cost) -> str:
    """Says how much longer ten times the input takes."""
    return f"{large.seconds / usual.seconds:.1f} times as long for ten times the input"


def linear(bench: Benchmark) -> None:
    """Builds a CSV of many trials and a log pasted into notes, at two sizes."""
    for name, size in (("trials", 300), ("pasted-lines", 5000)):
        usual = bench.build(name, size)
        bench.against_release(usual, "build", bench.runs(name, size))
        print(f"  {tenfold(usual, bench.build(name, 10 * size))}")


def console(bench: Benchmark) -> None:
    """Builds a 95 MB log with LeRobot's reader, and one with the general reader."""
    lerobot = bench.build("lerobot-console")
    bench.against_release(lerobot, "build", bench.runs("lerobot-console"), target=3)
    general = bench.build("general-console")
    seconds, memory = (ours / other for ours, other in zip(general, lerobot, strict=True))
    print(f"  {seconds:.2f} times LeRobot's time and {memory:.2f} times its memory; target 2")


def discovery(bench: Benchmark) -> None:
    """Finds ten logs among 50,000 text files, beside a walk that reads the head of each."""
    project = bench.runs("project")
    find = "assert len(discover(Settings(runs=(sys.argv[1],))).sources) == 10"
    ours = bench.timer.statement(_DISCOVERY, find, project)
    walk = bench.timer.statement("import os", _BARE_WALK, project)
    show("discovery among 50,000 text files", ours)
    show(
        "  a bare walk",
        walk,
        f"discovery costs {ours.seconds / walk.seconds:.2f} times that",
        "target 2",
    )


def unusual(bench: Benchmark) -> None:
    """Builds one large input of each format."""
    for name in bench.chosen(UNUSUAL):
        with bench.going_on():
            bench.build(name)


def many_runs(bench: Benchmark) -> None:
    """Builds 1,000 runs, again after one has changed, and then 10,000, which it also browses."""
    runs, cold = bench.runs("many", 1000), bench.build("many", 1000)
    first = shutil.copytree(bench.site, bench.site.with_name("first"))

    def rebuild() -> Cost:
        next(runs.rglob("trainer_state.json")).touch()
        return bench.timer.once(sitegen("build", runs, "--strict"))

    warm = bench.timer.median(rebuild)
    names = [path.relative_to(first) for path in first.rglob("*") if path.is_file()]
    same = len(filecmp.cmpfiles(first, bench.site, names, shallow=False)[0]) == len(names)
    share = f"{warm.seconds / cold.seconds:.0%} of that"
    show("  again, one run changed", warm, share, f"same bytes: {same}")
    print(f"  {tenfold(cold, bench.build('many', 10_000))}")
    filter_and_sort(bench)
