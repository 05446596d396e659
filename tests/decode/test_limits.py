"""Input past a limit is refused under a cap on memory and processor time, at its own cost only."""

import json
import sys

import pytest
from readers_helpers import framed, record_header, scalar_event, write
from site_helpers import sitegen

LOG = "step,loss\n1,2\n2,1\n"
ALIASES = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30)
)
HOSTILE = {
    "events.out.tfevents.1": lambda: framed(scalar_event(1, {"x": 1})) + record_header(2**40),
    "config.json": lambda: '{"a":' * 200_000 + "1" + "}" * 200_000,
    "config.yaml": lambda: ALIASES,
    "args.yaml": lambda: "a: " + "[" * 200_000,
    "val.jsonl": lambda: '{"step": 1, "loss": 1}\n{"step": 2, "loss": "' + "9" * 70 * 2**20,
    "val.csv": lambda: LOG + "3," + "9" * 70 * 2**20,
    "metrics.jsonl": lambda: [
        {"step": 1, "loss": 2},
        {"step": 2} | {f"m{n}": n for n in range(60_000)},
    ],
    "notes.md": lambda: "x" * 5 * 2**20,
}


def capped():
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
@pytest.mark.parametrize("name", HOSTILE)
def test_a_file_past_a_limit_is_named(tmp_path, name):
    write(tmp_path / "runs/a", {"log.csv": LOG, name: HOSTILE[name]()})
    done = sitegen("list", tmp_path / "runs", "--json", "-j", "1", preexec_fn=capped)
    (run,) = json.loads(done.stdout)["runs"]
    assert run["headline"]["last"] == {"step": 2, "value": 1}
    # A record that reaches past the file's end is taken for one that is still being written.
    assert (f"a: {name}: " in done.stderr) == ("tfevents" not in name)
    assert "Memory" not in done.stderr
