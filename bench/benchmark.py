"""What all parts of the benchmark share: the workloads, the peers' Pythons, and the printing."""

import json
import subprocess
import sys
import traceback
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path

from timing import Cost, Timer, megabytes, sitegen
from workloads import workload

ROOT = Path(__file__).resolve().parent.parent
RELEASE = "7aade15"
# rliable does not import under pandas 3, so the peers cannot share sitegen's environment.
_PEERS = ("multiqc==1.35", "rliable==1.2.0", "tbparse==0.0.9", "trainspotter==0.2.6", "pandas<3")


def show(what: str, cost: Cost, *remarks: str) -> None:
    """Prints one line of results."""
    memory = f"{cost.megabytes:,.0f} MB" if cost.megabytes else ""
    print(f"{what:48}{cost.seconds:9.3g} s{memory:>10}  {'; '.join(remarks)}".rstrip(), flush=True)


def against(ours: Cost, peer: str, theirs: Cost, target: float | None = None) -> None:
    """Prints a peer's cost, and how many times as fast sitegen is."""
    remarks = [f"sitegen is {theirs.seconds / ours.seconds:.2f} times as fast"]
    remarks += [f"target {target:g}"] if target else []
    if peer == RELEASE and ours.megabytes:
        remarks.append(f"with {ours.megabytes / theirs.megabytes:.2f} of the memory")
    show(f"  {peer}", theirs, *remarks)


class Benchmark:
    """The options of one call, and the steps that several parts take."""

    def __init__(self, options: Namespace, scratch: Path) -> None:
        self.options, self.work = options, options.work.resolve()
        self.timer = Timer(scratch, options.repeats, options.cpu)
        self.site = self.timer.scratch / "site"
        self.failures = 0

    @cached_property
    def released(self) -> Path:
        """The Python that has the released sitegen."""
        if self.options.released:
            return self.options.released
        source = self.work / f"{RELEASE}.tar.gz"
        subprocess.run(["git", "-C", ROOT, "archive", "-o", source, RELEASE], check=True)
        return self._install("released", f"{source}[figures]")

    @cached_property
    def peers(self) -> Path:
        """The Python that has the other tools."""
        return self.options.peers or self._install("peers", *_PEERS)

    def _install(self, name: str, *packages: str) -> Path:
        folder = self.work / name
        if not (folder / "installed").exists():
            subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
            subprocess.run([folder / "bin/pip", "install", "--quiet", *packages], check=True)
            (folder / "installed").touch()
        return folder / "bin/python"

    def runs(self, name: str, size: int | None = None) -> Path:
        """Returns the folder of a workload."""
        return workload(self.work, name, size)

    def chosen(self, names: Iterable[str]) -> list[str]:
        """Returns the workloads that pass `--only`."""
        globs = self.options.only or ["*"]
        return [name for name in names if any(fnmatch(name, glob) for glob in globs)]

    @contextmanager
    def going_on(self) -> Iterator[None]:
        """Prints a failure, which then costs only the measurements within."""
        try:
            yield
        except Exception:
            self.failures += 1
            traceback.print_exc(limit=-2)

    def build(self, name: str, size: int | None = None, *options: str) -> Cost:
        """Measures and prints a cold build, and leaves its site."""
        runs = self.runs(name, size)
        cost = self.timer.cold(sitegen("build", runs, "--strict", *options))
        found = len(json.loads((self.site / "runs.json").read_text())["runs"])
        sizes = f"{megabytes(runs):,.1f} MB in, {megabytes(self.site):,.1f} MB out"
        show(
            f"build {name}{f', size {size:,}' if size else ''}",
            cost,
            f"{found:,} run{'s' * (found != 1)}, {sizes}",
        )
        return cost

    def against_release(
        self, ours: Cost, *arguments: str | Path, target: float | None = None
    ) -> None:
        """Measures and prints the same cold command of the released sitegen."""
        against(ours, RELEASE, self.timer.cold(sitegen(*arguments, of=self.released)), target)

    def make_project(self, runs: Path, **settings: object) -> None:
        """Makes the scratch folder a MkDocs project with the plugin, and a git repository."""
        (self.timer.scratch / "docs").mkdir()
        plugins = ["search", {"sitegen": {"runs": str(runs), **settings}}]
        project = {"site_name": "A", "theme": "material", "plugins": plugins}
        (self.timer.scratch / "mkdocs.yml").write_text(json.dumps(project))
        identity = ("config user.name benchmark", "config user.email benchmark")
        for git in ("init", "init --bare far.git", "remote add origin far.git", *identity):
            self.timer.output(["git", *git.split()])
