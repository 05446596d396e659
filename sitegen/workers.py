"""Runs one function over many items side by side, and survives a worker's death."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from multiprocessing.context import BaseContext
from typing import TypeVar

from sitegen.errors import SitegenError

Item = TypeVar("Item")
Result = TypeVar("Result")

# Batches this small keep the workers evenly busy; batches of one would spend the time on messages.
_LARGEST_BATCH = 16


@dataclass(frozen=True, slots=True)
class Failure:
    """Stands for the result of an item that could not be finished."""

    reason: str


def worker_count(asked: int | None) -> int:
    if asked:
        return asked
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def process_context() -> BaseContext:
    """The default start method, except that a process with threads must not fork."""
    method = multiprocessing.get_start_method()
    if method == "spawn" or (method == "fork" and threading.active_count() == 1):
        return multiprocessing.get_context()
    # The server imports these once, and each later pool starts from a copy of it.
    multiprocessing.set_forkserver_preload(["sitegen.site.build", "pandas"])
    return multiprocessing.get_context("forkserver")


def would_rerun_script() -> bool:
    """Whether a worker would import the running script again, and so repeat all that it does."""
    forks = process_context().get_start_method() == "fork"
    return not forks and hasattr(sys.modules["__main__"], "__file__")


def map_items(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Iterator[Result | Failure]:
    """The results in the items' order. With one worker, the work is done in this process."""
    workers = min(workers, len(items))
    if workers <= 1:
        for item in items:
            yield from _run_batch(work, [item])
        return
    size = max(1, min(_LARGEST_BATCH, len(items) // (workers * 16)))
    done = 0
    while done < len(items):
        batches = [items[start : start + size] for start in range(done, len(items), size)]
        for results in _in_pool(work, batches, workers):
            done += len(results)
            yield from results
        # Items are left only if a worker died. Those that were under way go one by one.
        for item in items[done : done + size * workers]:
            alone = list(_in_pool(work, [[item]], 1))
            done += 1
            yield alone[0][0] if alone else Failure("its worker died, perhaps for lack of memory")


def map_in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Iterator[Result | Failure]:
    """As `map_items`, within this process."""
    pool = ThreadPoolExecutor(workers)
    try:
        for results in pool.map(lambda item: _run_batch(work, [item]), items):
            yield from results
    finally:
        pool.shutdown(cancel_futures=True)


def _in_pool(
    work: Callable[[Item], Result], batches: Sequence[Sequence[Item]], workers: int
) -> Iterator[list[Result | Failure]]:
    """Stops early if a worker dies."""
    pool = ProcessPoolExecutor(workers, process_context(), initializer=_follow_parent)
    try:
        yield from pool.map(_run_batch, [work] * len(batches), batches)
    except BrokenProcessPool:
        return
    finally:
        pool.shutdown(cancel_futures=True)


def _run_batch(work: Callable[[Item], Result], batch: Sequence[Item]) -> list[Result | Failure]:
    results: list[Result | Failure] = []
    for item in batch:
        try:
            results.append(work(item))
            # Templates leave cycles that hold a run's arrays, which count for little as objects.
            gc.collect(0)
        except (OSError, SitegenError):
            raise  # Readers report their own; this is a full disk or a wrong setting.
        except Exception as error:
            results.append(Failure(f"{type(error).__name__}: {error}"))
    return results


def _follow_parent() -> None:
    """Sets a worker up to leave Ctrl-C to the parent, and not to outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_after_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=exit_after_parent, daemon=True).start()
