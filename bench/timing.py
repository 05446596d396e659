"""Measures whole processes: their seconds, and the memory of each with its workers."""

import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

import psutil

Command = list[str | Path]

_ENOUGH_SECONDS = 20
_STOPWATCH = """
import sys, time
{setup}
start = time.{clock}()
{statement}
print(time.{clock}() - start)
"""


class Cost(NamedTuple):
    """What one command took."""

    seconds: float
    megabytes: float = 0


def python(*arguments: str | Path, of: str | Path = sys.executable) -> Command:
    """Returns the command that runs Python, by default this one."""
    return [of, *arguments]


def sitegen(*arguments: str | Path, of: str | Path = sys.executable) -> Command:
    """Returns the command that runs the sitegen of a Python, by default this one."""
    return python("-m", "sitegen", *arguments, of=of)


def megabytes(path: Path, pattern: str = "*") -> float:
    """Returns the size of a file, or of a folder's files."""
    return sum(one.stat().st_size for one in [path, *path.rglob(pattern)] if one.is_file()) / 1e6


@dataclass
class Timer:
    """Runs commands in `scratch`, which holds their cache and output."""

    scratch: Path
    repeats: int
    processor_time: bool  # instead of the time on the clock
    environment: dict[str, str] = field(default_factory=dict)

    def empty(self) -> None:
        """Removes the cache and all output."""
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir(parents=True)

    def median(self, measure: Callable[[], Cost]) -> Cost:
        """Repeats a measurement, fewer times if it is slow."""
        costs = [measure()]
        while len(costs) < self.repeats and sum(one.seconds for one in costs) < _ENOUGH_SECONDS:
            costs.append(measure())
        return Cost(*map(statistics.median, zip(*costs, strict=True)))

    def start(self, command: Command) -> subprocess.Popen[str]:
        """Starts a command, whose output and errors come through one pipe."""
        environment = os.environ | self.environment | {"SITEGEN_CACHE": str(self.scratch / "cache")}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # or each start compiles every library
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.scratch, env=environment, **pipes)

    def output(self, command: Command) -> str:
        """Runs a command that must succeed, and returns what it printed."""
        return _finish(self.start(command))

    def once(self, command: Command) -> Cost:
        """Measures a command with whatever cache and output the earlier ones left."""
        clock = _processor_time if self.processor_time else time.perf_counter
        start = clock()
        process, sizes = self.start(command), [0]
        threading.Thread(target=_watch_memory, args=(process, sizes), daemon=True).start()
        _finish(process)
        return Cost(clock() - start, max(sizes) / 1e6)

    def cold(self, command: Command, prepare: Callable[[], object] = lambda: None) -> Cost:
        """Measures a command with an empty cache and no earlier output."""

        def measure() -> Cost:
            self.empty()
            prepare()
            return self.once(command)

        return self.median(measure)

    def statement(
        self, setup: str, statement: str, *arguments: Path, of: str | Path = sys.executable
    ) -> Cost:
        """Measures a Python statement in a fresh process, without its setup."""
        clock = "process_time" if self.processor_time else "perf_counter"
        script = _STOPWATCH.format(setup=setup, statement=statement, clock=clock)
        command = python("-c", script, *arguments, of=of)
        self.empty()
        return self.median(lambda: Cost(float(self.output(command).split()[-1])))


def _finish(process: subprocess.Popen[str]) -> str:
    printed = process.communicate()[0]
    if process.returncode:
        raise RuntimeError(f"{process.args[:6]} failed:\n{printed[-2000:]}")
    return printed


def _processor_time() -> float:
    return os.times().children_user + os.times().children_system


def _watch_memory(process: subprocess.Popen[str], sizes: list[int]) -> None:
    family: list[psutil.Process] = []
    for sample in count():
        if process.returncode is not None:
            return
        with contextlib.suppress(psutil.Error):
            if sample % 10 == 0:  # finding the workers costs far more than measuring them
                parent = psutil.Process(process.pid)
                family = [parent, *parent.children(recursive=True)]
            sizes.append(sum(member.memory_info().rss for member in family))
        time.sleep(0.015)
