import numpy as np
import pytest
from discovery_helpers import START, attempt_lengths, live_steps
from hypothesis import given, settings
from hypothesis import strategies as st

from sitegen.assembly.assemble import assemble
from sitegen.model import Checkpoint, End, Plan
from sitegen.readers.api import Part, Points, Precision


def points(steps, values=None, **more):
    step = np.array(list(steps), float)
    value = np.sin(step) if values is None else np.array(values, float)
    arrays = {key: np.array(x, float) for key, x in more.items() if key in ("row", "time", "epoch")}
    return Points(value, step, **(more | arrays))


def part(series, format="tensorboard", **facts):
    return Part(series, format=format, **facts)


def run_of(*parts):
    return assemble(parts, [])


def loss_of(*launches):
    return run_of(*(part({"loss": points(steps)}) for steps in launches)).series["loss"]


@pytest.mark.parametrize("in_one_file", [True, False])
def test_a_resume_supersedes_the_overlap(in_one_file):
    launches = [[*range(150), *range(100, 200)]] if in_one_file else [range(150), range(100, 200)]
    loss = loss_of(*launches)
    assert live_steps(loss) == list(range(200))
    assert np.flatnonzero(loss.superseded).tolist() == list(range(100, 150))
    assert attempt_lengths(loss) == [250]


def test_a_resume_abandons_points_that_it_has_not_reached_again():
    first = {"loss": points(range(10, 160, 10)), "val_loss": points([50, 100, 150])}
    first["epoch_time"] = points([1, 2, 3])
    run = run_of(part(first), part({"loss": points([110, 120])}))
    assert live_steps(run.series["loss"]) == list(range(10, 130, 10))
    assert live_steps(run.series["val_loss"]) == [50, 100]
    assert live_steps(run.series["epoch_time"]) == [1, 2, 3]


@pytest.mark.parametrize(
    ("launches", "lengths"),
    [
        ([[0, 1, 2, 0, 1, 0, 1, 0, 1]], [3, 2, 2, 2]),
        ([range(10, 500, 10), [10]], [49, 1]),
        ([[10], range(10, 500, 10)], [1, 49]),
        ([[12, 40, 900, 5000], [25, 31, 70]], [4, 3]),
        ([range(10, 500, 10), [50, 100]], [49, 2]),
    ],
)
def test_a_start_from_the_beginning_opens_an_attempt(launches, lengths):
    loss = loss_of(*launches)
    assert attempt_lengths(loss) == lengths
    assert not loss.superseded.any()


def test_sparse_metrics_are_cut_where_the_dense_one_restarts():
    loss = points([1, 2, 3, 1, 2, 3, 4], row=[0, 1, 2, 4, 5, 6, 7])
    run = run_of(part({"loss": loss, "val_loss": points([3], row=[3]), "f1": points([4], row=[8])}))
    assert [run.series[name].attempt.tolist() for name in ("val_loss", "f1")] == [[0], [1]]


HEALTHY = {
    "repeated steps": [{"loss": points([1, 2, 2, 3, 3])}],
    "every point at step 0": [{"loss": points([0, 0])}, {"loss": points([0, 0])}],
    "one stray point": [{"loss": points([10, 20, 30, 25, 40])}],
    "a counter for each episode": [{"loss": points(list(range(5)) * 30)}],
    "workers out of turn": [
        {"loss": points([x + d for x in range(50, 900, 9) for d in (5, 1, 2)])}
    ],
    "steps within an epoch": [{"loss": points([0, 1, 0, 1], epoch=[0, 0, 1, 1])}],
    "steps within an epoch, beside a metric by epoch": [
        {"loss": points([0, 1, 0, 1], row=[0, 1, 3, 4]), "val_loss": points([0, 1], row=[2, 5])}
    ],
    "a test of the best checkpoint after the fit": [
        {name: points(range(0, 500, 100)) for name in ("loss", "val_loss", "epoch")},
        {name: points([300]) for name in ("test_loss", "val_loss", "epoch")},
    ],
    "one counter that restarts with each launch": [
        {"loss": points(steps), "kl": points(steps), "episode_time": points([0, 1, 2])}
        for steps in ([10, 20], [30, 40])
    ],
}


@pytest.mark.parametrize("case", HEALTHY)
def test_steps_that_go_back_in_a_healthy_log_are_no_restart(case):
    run = run_of(*map(part, HEALTHY[case]))
    assert not any(one.attempt.any() or one.superseded.any() for one in run.series.values())


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 9)), min_size=1)))
def test_no_point_is_lost_or_moved(launches):
    parts, logged = [], {}
    for rows in launches:
        parts.append(part({}))
        for name in {name for name, _ in rows}:
            at = [row for row, (own, _) in enumerate(rows) if own == name]
            parts[-1].series[name] = points([rows[row][1] for row in at], row=at)
            logged.setdefault(name, []).extend(rows[row][1] for row in at)
    run = assemble(parts, ["tensorboard"])
    assert {name: series.step.tolist() for name, series in run.series.items()} == logged
    assert all((np.diff(series.attempt) >= 0).all() for series in run.series.values())


def test_one_series_from_two_logs_is_exact_and_goes_as_far_as_either():
    exact = part({"loss": points(range(5))}, format="huggingface")
    values = np.sin(np.arange(8)).astype(np.float32)
    timed = points(range(8), values, time=START + np.arange(8))
    run = run_of(exact, part({"train/loss": timed}, precision=Precision.FLOAT32))
    assert list(run.series) == ["loss"]
    assert run.series["loss"].value.tolist() == [*np.sin(np.arange(5)), *values[5:]]
    assert run.series["loss"].time.tolist() == list(range(8))
    assert (run.started, run.duration) == ("2023-11-14T22:13:20Z", 7)


def test_logs_with_different_intervals_are_interleaved():
    run = run_of(part({"x": points([2, 4, 6, 8])}), part({"x": points([1, 4, 7])}, log="other"))
    assert live_steps(run.series["x"]) == [1, 2, 4, 6, 7, 8]


def test_another_tools_metric_of_the_same_name_is_kept_apart():
    own = part({"loss": points(range(5))}, format="huggingface")
    run = run_of(own, part({"loss": points(range(5), range(5, 10))}, log="events"))
    assert {name: attempt_lengths(one) for name, one in run.series.items()} == {
        "loss": [5],
        "events/loss": [5],
    }


def test_a_copy_joins_the_attempt_whose_values_it_has():
    launches = [part({"x": points(range(4), [level, 1, level, level])}) for level in (5, 6, 7)]
    copy = part({"x": points(range(4), [6, 1, 6, 6]), "y": points(range(4))}, log="table")
    run = run_of(copy, *launches)
    assert run.series["x"].value[::4].tolist() == [5, 6, 7]
    assert run.series["y"].attempt.tolist() == [1] * 4
    assert run.attempts_ordered


def test_facts_come_from_the_latest_attempt_that_was_no_false_start():
    def launch(steps, rate, status):
        saves = [Checkpoint("last", steps[-1])]
        facts = {"config": {"lr": rate}, "summary": {"test": rate}, "end": End(status)}
        return part({"loss": points(steps)}, checkpoints=saves, **facts)

    run = run_of(launch(range(100), 0.1, "finished"), launch(range(3), 0.2, "failed"))
    assert (run.config, run.summary, run.end.status) == ({"lr": 0.1}, {"test": 0.1}, "finished")
    assert [(save.step, save.attempt) for save in run.checkpoints] == [(99, 0), (2, 1)]
    run = run_of(launch(range(100), 0.1, "finished"), launch(range(50), 0.2, "failed"))
    assert (run.config, run.end.status) == ({"lr": 0.2}, "failed")


def test_duration_leaves_out_the_pause_between_launches():
    run = run_of(
        part({"loss": points([1, 2], time=[START + 10, START + 20])}, started=START),
        part({"loss": points([3, 4], time=[START + 9000, START + 9010])}),
    )
    assert run.duration == 30
    assert run.series["loss"].time.tolist() == [10, 20, 9000, 9010]


def test_a_local_clock_is_put_on_utc_and_an_elapsed_one_runs_on():
    run = run_of(
        part({"a": points([1, 2], time=[START, START + 5])}),
        part({"b": points([1], time=[START + 19_800 + 3])}, log="console", clock="local"),
        part({"c": points([1, 2, 3], time=[2, 4, 1])}, log="table", clock="elapsed"),
    )
    assert [run.series[name].time.tolist() for name in "abc"] == [[0, 5], [3], [2, 4, 5]]


def test_steps_are_never_invented():
    run = run_of(
        part({"a": points([1, np.nan, 3], [7, 8, 9]), "b": points([0.5, 1], unit="epoch")})
    )
    assert run.series["a"].value.tolist() == [7, 9]
    assert (run.series["a (no step)"].value.tolist(), run.series["a (no step)"].step) == ([8], None)
    assert (run.series["b"].step, run.series["b"].epoch.tolist()) == (None, [0.5, 1])


@pytest.mark.parametrize(
    ("own", "tracker", "expected"),
    [
        ("incomplete", "failed", "failed"),
        ("finished", "failed", "finished"),
        ("unknown", "finished", "finished"),
    ],
)
def test_the_end_is_the_trainers_unless_another_log_knows_more(own, tracker, expected):
    run = run_of(part({}, format="huggingface", end=End(own, step=5)), part({}, end=End(tracker)))
    assert (run.end.status, run.end.step) == (expected, 5)


def test_an_earlier_attempt_lends_no_progress():
    launches = [part({"loss": points(range(count))}, begins="fresh") for count in (101, 51)]
    run = run_of(*launches, part({}, plan=Plan(100), end=End("finished", "", 100)))
    assert (run.end.status, run.end.step) == ("incomplete", 50)
