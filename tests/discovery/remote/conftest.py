import json
import struct

import pytest
from click.testing import CliRunner
from discovery_helpers import write_events
from site_helpers import contents, table_run, trainer_run, write

from sitegen.cli.main import main

WEIGHTS_BYTES = 3_000_000


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SITEGEN_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """Runs of several formats, with settings, notes, weights and a data set."""
    runs = tmp_path_factory.mktemp("project") / "runs"
    sft = trainer_run(runs / "sft", {"loss": [3, 2, 1], "eval_loss": [4, 3, 2]}, checkpoints=[20])
    header = json.dumps({"w": {"dtype": "U8", "shape": [10], "data_offsets": [0, 10]}}).encode()
    weights = (struct.pack("<Q", len(header)) + header).ljust(WEIGHTS_BYTES, b"\1")
    write(sft / "checkpoint-20/model.safetensors", weights)
    write(sft / "notes.md", "Why it was run.")
    write(runs / "sitegen.yml", "tags: [paper]")
    steps = range(20_000)
    table_run(runs / "lr=0.1/seed 1", {"lr": 0.1}, step=steps, loss=[1 / (1 + s) for s in steps])
    write_events(runs / "ppo", [(step, {"reward": step / 2}) for step in range(50)])
    for number in range(30):
        write(runs / f"data/{number}.npy", b"\2" * 10_000)
    return runs


@pytest.fixture
def command():
    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run


@pytest.fixture
def site_of(command, tmp_path):
    """The files of the site that is built from a place."""

    def build(place):
        command("build", place, "-o", tmp_path / "site", "--strict", "-j", 1)
        return contents(tmp_path / "site")

    return build
