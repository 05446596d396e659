"""Whatever happens to a run between two updates, no point and no address is lost."""

import json
import random
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule
from site_helpers import write
from store_helpers import git, sitegen

from sitegen.store.transaction import stored_runs


class Life(RuleBasedStateMachine):
    """A Trainer run that logs every 10 steps and saves every 20, beside a run of another seed."""

    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.values = random.Random(0)
        self.name, self.history = "run-0", []
        self.promised = {}  # for each destination: the points, addresses and digests it has had

    def teardown(self):
        shutil.rmtree(self.root, ignore_errors=True)

    @property
    def folder(self):
        return self.root / "runs" / self.name

    def saves(self):
        return sorted(int(path.name.partition("-")[2]) for path in self.folder.iterdir())

    def log(self, history, folder, saves):
        for _ in range(2 * saves):
            step = 10 + max((row["step"] for row in history), default=0)
            loss = self.values.randrange(1001, 9999, 2) / 1000
            history.append({"step": step, "loss": loss, "learning_rate": 1 / step})
            if step % 20 == 0:
                history.append({"step": step, "eval_loss": self.values.random()})
                state = {"global_step": step, "log_history": history, "max_steps": 1000}
                write(folder / f"checkpoint-{step}/trainer_state.json", state)

    @initialize()
    def start(self):
        self.log(self.history, self.folder, 2)
        self.log([], self.root / "runs/other", 2)
        self.archive()

    @rule(saves=st.integers(1, 2))
    def grow(self, saves):
        self.log(self.history, self.folder, saves)

    @rule(choice=st.integers(0, 5), tidy=st.booleans())
    def resume(self, choice, tidy):
        step = self.saves()[choice % len(self.saves())]
        state = self.folder / f"checkpoint-{step}/trainer_state.json"
        self.history = json.loads(state.read_text())["log_history"]
        for later in self.saves() if tidy else ():
            if later > step:
                shutil.rmtree(self.folder / f"checkpoint-{later}")
        self.log(self.history, self.folder, 1)

    @precondition(lambda self: self.folder.exists() and len(self.saves()) > 1)
    @rule(newest=st.booleans())
    def rotate(self, newest):
        shutil.rmtree(self.folder / f"checkpoint-{self.saves()[-newest]}")

    @rule(number=st.integers(0, 3))
    def rename(self, number):
        # With a resume and deleted checkpoints in between, it could not be told from a fork.
        for destination in list(self.promised):
            getattr(self, destination)()
        self.folder.rename(self.folder.with_name(f"run-{number}"))
        self.name = f"run-{number}"
        for destination in list(self.promised):
            getattr(self, destination)()

    @rule()
    def archive(self):
        sitegen("archive", self.root / "runs", "-o", self.root / "archive")
        self.check("archive", self.root / "archive")
        assert "2 unchanged" in sitegen("archive", self.root / "runs", "-o", self.root / "archive")

    def check(self, destination, folder):
        records = {stored.id: stored for stored in stored_runs(folder)}
        del records["other"]
        (stored,) = records.values()
        run = stored.load()
        points = {
            (name, step, value)
            for name, series in run.series.items()
            for step, value in zip(series.step, series.value, strict=True)
        }
        addresses = {run.id, *run.labels.aliases}
        kept = points | addresses | {stored.digest, *(old.digest for old in run.earlier)}
        assert kept >= self.promised.get(destination, set()) | {self.name}
        self.promised[destination] = kept
        for series in run.series.values():
            steps = series.step[~series.superseded & (series.attempt == series.attempt.max())]
            assert len(set(steps)) == len(steps)
        return addresses


class PublishedLife(Life):
    @initialize()
    def start(self):
        git(self.root, "init", "--bare", "remote.git")
        git(self.root, "clone", "remote.git", "clone")
        super().start()
        self.publish()

    @rule()
    def publish(self):
        with chdir(self.root / "clone"):
            sitegen("publish", self.root / "runs", "--yes")
        site = self.root / "site"
        shutil.rmtree(site, ignore_errors=True)
        git(self.root, "clone", "--branch", "gh-pages", "remote.git", site)
        for address in self.check("publish", site):
            assert (site / "runs" / address / "index.html").exists()


QUICK = settings(
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=HealthCheck,
    phases=[Phase.generate],
)
TestLife = Life.TestCase
TestLife.settings = settings(QUICK, max_examples=15, stateful_step_count=12)
TestPublishedLife = PublishedLife.TestCase
TestPublishedLife.settings = settings(QUICK, max_examples=2, stateful_step_count=8)
