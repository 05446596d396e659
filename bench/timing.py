"""Times whole processes, each with an empty cache and no earlier output."""

import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import psutil

Command = list[str | Path]

_ENOUGH_SECONDS = 20


def python(*arguments: str | Path) -> Command:
    return [sys.executable, *arguments]


def sitegen(*arguments: str | Path) -> Command:
    return python("-m", "sitegen", *arguments)


def median(measure: Callable[[], float]) -> float:
    """Of five measurements, or of fewer if they are slow."""
    times = [measure()]
    while len(times) < 5 and sum(times) < _ENOUGH_SECONDS:
        times.append(measure())
    return statistics.median(times)


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


@dataclass
class Timer:
    """Commands run in `scratch`, which holds their cache and output."""

    scratch: Path

    def empty(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir(parents=True)

    def start(self, command: Command) -> subprocess.Popen[str]:
        environment = os.environ | {"SITEGEN_CACHE": str(self.scratch / "cache")}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # or each start compiles every library
        return subprocess.Popen(
            command,
            cwd=self.scratch,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def output(self, command: Command) -> str:
        process = self.start(command)
        printed = process.communicate()[0]
        if process.returncode:
            raise RuntimeError(f"{command} failed:\n{printed}")
        return printed

    def once(self, command: Command) -> float:
        start = time.perf_counter()
        self.output(command)
        return time.perf_counter() - start

    def cold(self, command: Command, prepare: Callable[[], object] = lambda: None) -> float:
        def measure() -> float:
            self.empty()
            prepare()
            return self.once(command)

        return median(measure)

    def peak_megabytes(self, command: Command) -> float:
        """The resident memory of the process and its workers, added up. Sampling costs time."""
        self.empty()
        process, peak = self.start(command), 0
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.01)
        return peak / 1e6
