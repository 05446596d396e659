"""Measures sitegen beside its peers and its own release. docs/performance.md has the method."""

import argparse
import os
import platform
import sys
import tempfile
import time
from pathlib import Path

import browser
import bucket
import commands
import growth
import peers
import wide
from benchmark import RELEASE, Benchmark

PARTS = {
    "peers": peers.fast_peers,
    "aggregates": peers.aggregates,
    "cache": commands.one_after_another,
    "linear": growth.linear,
    "console": growth.console,
    "discovery": growth.discovery,
    "browser": browser.pages,
    "bucket": bucket.bucket,
    "memory": commands.memory,
    "wide": wide.wide,
    "commands": commands.each_command,
    "unusual": growth.unusual,
    "scale": growth.many_runs,
    "script": peers.plain_script,
    "slow-peers": peers.slow_peers,
}


def parse_options() -> argparse.Namespace:
    """Returns the command line's options."""
    parser = argparse.ArgumentParser(description=__doc__)
    add, work = parser.add_argument, Path(tempfile.gettempdir(), "sitegen-bench")
    add("parts", nargs="*", metavar="PART", help=f"of: {', '.join(PARTS)}; by default all")
    add("--repeats", type=int, default=5, help="the most times that one thing is measured")
    add("--cpu", action="store_true", help="give processor time, for a machine that is busy")
    add("--only", action="append", metavar="GLOB", help="the workloads of `wide` and `unusual`")
    add("--times", type=int, default=1, help="multiplies the sizes of `wide`")
    add("--work", type=Path, default=work, help="where workloads and peers are kept, 10 GB in all")
    for name, has in (("released", f"sitegen {RELEASE}"), ("peers", "the peers")):
        about = f"a Python that has {has}; by default one is installed"
        add(f"--{name}", type=lambda path: Path(path).absolute(), metavar="PYTHON", help=about)
    add("--plain-script", type=Path, default=Path(__file__).with_name("plain_script.py"))
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    return options


def main() -> None:
    """Runs the parts that were asked for, and exits with 1 if a measurement failed."""
    options = parse_options()
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    options.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=options.work.resolve()) as scratch:
        bench = Benchmark(options, Path(scratch))
        for part in options.parts or PARTS:
            print(f"\n# {part}", flush=True)
            start = time.perf_counter()
            with bench.going_on():
                PARTS[part](bench)
            print(f"({time.perf_counter() - start:.0f} s)")
    sys.exit(bench.failures > 0)


if __name__ == "__main__":
    main()
