"""A log that is cut or garbled gives a prefix of its points or a named problem, never a crash."""

import json

import pytest
from discovery_helpers import (
    dowel_log,
    lerobot_log,
    load,
    load_one,
    loss_rows,
    trainer_state,
    write_events,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from site_helpers import write

TABLES = dowel_log([{"TotalEnvSteps": 1000 * n, "Average Return": n / 7} for n in range(1, 6)])
ROWS = [{"current_steps": n, "total_steps": 9, "loss": n / 7} for n in range(1, 6)]
SAVES = [{"steps": n, "reward": n / 7, "creation_time": 1.7e9 + n} for n in range(1, 4)]
LOGS = {
    "debug.log": TABLES,
    "flat.log": " ".join(TABLES.split()),
    "train.log": lerobot_log(range(200, 2401, 200)),
    "trainer_log.jsonl": "".join(json.dumps(row) + "\n" for row in ROWS),
    "trainer_state.json": trainer_state(loss_rows(range(1, 6)), best_metric=0.5),
    "run_logs/training_status.json": {"Ball": {"checkpoints": SAVES, "elo": 1210.0}},
    "events": None,
}


def points(run):
    return {
        name: list(zip(one.step.tolist(), one.value.tolist(), strict=True))
        for name, one in run.series.items()
    }


@pytest.fixture(scope="module", params=LOGS)
def log(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cut")
    if LOGS[request.param] is None:
        path = write_events(folder, [(n, {"a": n / 7, "b": -n}) for n in range(5)])
    else:
        path = write(folder / request.param, LOGS[request.param])
    whole = points(load_one(folder))
    assert whole
    return folder, path, path.read_bytes(), whole


@settings(derandomize=True, max_examples=60, deadline=None)
@given(data=st.data())
def test_a_cut_log_gives_a_prefix(log, data):
    folder, path, content, whole = log
    path.write_bytes(content[: len(content) - data.draw(st.integers(0, len(content)))])
    for run in load(folder).values():
        for name, own in points(run).items():
            # A line that has all its values counts, though its last may have lost digits.
            sure = len(own) - (name == "data_s")
            assert own[:sure] == whole[name][:sure]
        assert not any("laid out" in problem.message for problem in run.problems)
        assert run.end.status != "finished"


@settings(derandomize=True, max_examples=40, deadline=None)
@given(data=st.data())
def test_a_garbled_log_gives_well_formed_runs(log, data):
    folder, path, content, _ = log
    at = data.draw(st.integers(0, len(content)))
    scraps = [b"\n", b"9" * 25, b"-", b"nan", b"e999", b"null", b"\xff", b"K", content[:300]]
    scrap, dropped = data.draw(st.sampled_from(scraps)), data.draw(st.integers(0, 20))
    path.write_bytes(content[:at] + scrap + content[at + dropped :])
    for run in load(folder).values():
        assert not any("laid out" in problem.message for problem in run.problems)
        for one in run.series.values():
            assert len(one.value) == len(one.attempt) > 0
            assert one.step is None or (one.step % 1 == 0).all()
