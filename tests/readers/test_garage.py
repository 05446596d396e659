import math
from dataclasses import asdict

import pytest
from discovery_helpers import attempt_lengths, dowel_log, load, load_one, write_events
from site_helpers import write

RETURN = "Task #0/AverageReturn"
ROWS = [
    {RETURN: math.sin(epoch) * 100, "policy/KL": epoch / 7, "TotalEnvSteps": 654_321 * (epoch + 1)}
    for epoch in range(4)
]
RETURNS, STEPS = ([row[key] for row in ROWS] for key in (RETURN, "TotalEnvSteps"))
LOG_START = 1_709_287_170  # the log's first stamp, were it in UTC


def csv(rows):
    return "".join(",".join(map(str, row)) + "\r\r\n" for row in [rows[0], *map(dict.values, rows)])


def test_three_copies_give_one_exact_series(tmp_path):
    write(tmp_path / "debug.log", dowel_log(ROWS))
    write(tmp_path / "progress.csv", csv(ROWS))
    events = [(row["TotalEnvSteps"], {"Task__0/AverageReturn": row[RETURN]}) for row in ROWS]
    write_events(tmp_path, events, LOG_START - 3600)
    write(tmp_path / "stdout.txt", dowel_log(ROWS))
    write(tmp_path / "variant.json", {"seed": 5})
    write(tmp_path / "metadata.json", {"githash": "abc123"})
    dump = {"_train_args": {"n_epochs": 4}, "_algo": {"_discount": 0.9, "$type": "garage.PPO"}}
    write(tmp_path / "experiment.json", dump)
    for name in ("itr_2.pkl", "params.pkl"):
        write(tmp_path / name, b"w" * 300)
    run = load_one(tmp_path)
    assert (list(run.series), run.problems) == ([RETURN, "policy/KL"], [])
    series = run.series[RETURN]
    assert (series.value.tolist(), series.step.tolist()) == (RETURNS, STEPS)
    assert (series.epoch.tolist(), series.time.tolist()) == ([0, 1, 2, 3], [60, 120, 180, 240])
    assert (series.unit, series.goal) == ("environment step", "max")
    assert (run.end.status, run.started, run.duration) == ("finished", "2024-03-01T08:59:30Z", 240)
    assert run.config == {"n_epochs": 4, "algo": "PPO", "algo.discount": 0.9, "seed": 5}
    assert run.provenance == {"commit": "abc123", "seed": 5}
    assert [save.step for save in run.checkpoints] == [STEPS[2], None]


@pytest.mark.parametrize(
    "save_as",
    [
        lambda text: text,
        lambda text: " ".join(text.split()),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("Saved\n", "\x1b[32mSaved\x1b[0m\n 50%|## | 1/2 [00:01<00:01]\r"),
        lambda text: text.replace("Saved\n", "Saved\n--------  ----\nWarning: a rule, no table\n"),
    ],
    ids=["clean", "no line ends", "Windows", "colours and bars", "a stray rule"],
)
def test_a_renamed_console_log(tmp_path, save_as):
    write(tmp_path / "copy.txt", save_as(dowel_log(ROWS)))
    run = load(tmp_path)["copy.txt"]
    assert list(run.series) == [RETURN, "policy/KL"]
    assert run.series[RETURN].value.tolist() == [float(f"{value:g}") for value in RETURNS]
    assert (run.checkpoints, run.started, run.duration) == ([], "2024-03-01T09:59:30", 240)
    assert (run.end.status, run.end.evidence) == (
        "unknown",
        "Its log has 4 epochs and no end marker.",
    )
    assert "marguerite" not in repr(asdict(run))


def test_text_nan_and_keys_that_come_later(tmp_path):
    rows = [{"TotalEnvSteps": 1, "a": math.nan, "name": "run 7"}, {"TotalEnvSteps": 2, "b c": 3}]
    write(tmp_path / "debug.log", dowel_log(rows))
    series = load_one(tmp_path).series
    assert {name: str(one.value.tolist()) for name, one in series.items()} == {
        "a": "[nan]",
        "b c": "[3.0]",
    }


def test_a_log_holds_every_launch_and_the_table_only_the_last(tmp_path):
    earlier = [row | {RETURN: -row[RETURN] - 1, "policy/KL": 5} for row in ROWS[:3]]
    killed_within_a_table = dowel_log(earlier)[:-60]
    write(tmp_path / "debug.log", killed_within_a_table + dowel_log(ROWS))
    write(tmp_path / "progress.csv", csv(ROWS))
    series = load_one(tmp_path).series[RETURN]
    assert (attempt_lengths(series), series.value[2:].tolist()) == ([2, 4], RETURNS)


def test_rllab_stamps_every_line(tmp_path):
    lines = ["Obtaining samples..."]
    for at in range(2):
        rule = "-------------  ---"
        lines += [rule, f"Iteration      {at}", f"AverageReturn  {at}.5", rule, "Saved"]
    stamp = "2018-08-07 16:53:21.756467 PDT | [trial] itr #0 | "
    write(tmp_path / "debug.log", "".join(f"{stamp}{line}\n" for line in lines))
    write(tmp_path / "params.json", {"algo": {"n_itr": 5}})
    run = load_one(tmp_path)
    assert (run.trainer, run.series["AverageReturn"].value.tolist()) == ("rllab", [0.5, 1.5])
    assert (run.end.status, run.end.step, run.plan.unit) == ("incomplete", 2, "iteration")


def test_rlkit(tmp_path):
    rows = [
        {"Epoch": at, "epoch": at, "eval/Average Returns": at, "expl/num steps total": 9}
        for at in range(3)
    ]
    write(tmp_path / "progress.csv", csv(rows))
    write(tmp_path / "variant.json", {"algorithm_kwargs": {"num_epochs": 3}})
    run = load_one(tmp_path)
    assert list(run.series) == ["eval/Average Returns", "expl/num steps total"]
    assert (run.trainer, run.end.status) == ("rlkit", "finished")


@pytest.mark.parametrize(
    ("raised", "status"), [("ValueError: secret", "failed"), ("KeyboardInterrupt", "incomplete")]
)
def test_a_closing_traceback(tmp_path, raised, status):
    traceback = f'Traceback (most recent call last):\n  File "a.py", line 1\n{raised}\n'
    write(tmp_path / "job.out", dowel_log(ROWS[:1]) + traceback)
    run = load_one(tmp_path)
    assert run.end.status == status and "secret" not in repr(asdict(run))


def test_a_crash_before_the_first_epoch_is_a_run_without_data(tmp_path):
    write(tmp_path / "debug.log", dowel_log([]))
    write(tmp_path / "progress.csv", "")
    run = load_one(tmp_path)
    assert (run.trainer, run.series, run.problems) == ("garage", {}, [])
