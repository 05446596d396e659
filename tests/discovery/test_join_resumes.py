"""A training that goes on in a new file or folder is one run. A stage or a branch is not."""

import pytest
from discovery_helpers import START, load, load_one, write_events
from readers_helpers import write


def columns(epochs):
    rows = (f"  {e}/{epochs[-1]}   0G   {9 / (e + 1):.3f}   {5 / (e + 2):.3f}\n" for e in epochs)
    return "  Epoch   gpu_mem   box_loss   cls_loss\n" + "".join(rows)


def table(folder, steps):
    write(folder, {"log.csv": "step,loss\n" + "".join(f"{s},{9 / s:.5f}\n" for s in steps)})


def events(folder, steps):
    write_events(folder, [(s, {"loss": 9 / s}) for s in steps], START + steps[0] * 10)


def printed(folder, steps):
    write(folder, {"train.log": "".join(f"step {s}: loss {9 / s:.5f}\n" for s in steps)})


def launch(root, name, log, first, last, start=None):
    log(root / "runs" / name, range(first, last + 1, 10))
    settings = f"resume: /mnt/me/runs/{start}/weights/last.pt\n" if start else "resume: null\n"
    write(root / "runs" / name, {"config.yaml": settings})


def counted(run, name):
    series = run.series[name]
    assert not series.attempt.any()
    return series.step[~series.superseded].tolist()


def test_a_numbered_file_continues_the_one_with_no_number(tmp_path):
    files = {"train.out": columns(range(30)), "train_1.out": columns(range(22, 50))}
    run = load_one(write(tmp_path, files))
    assert (run.id, counted(run, "box_loss")) == ("train.out", list(range(50)))


@pytest.mark.parametrize(
    "epochs",
    [
        {"train.out": range(30), "train_1.out": range(50)},
        {"seed_0.out": range(30), "seed_1.out": range(22, 50)},
        {"a.out": range(30), "a_1.out": range(30, 50), "a_2.out": range(30, 51)},
    ],
)
def test_numbered_repeats_seeds_and_branches_stay_apart(tmp_path, epochs):
    write(tmp_path, {name: columns(own) for name, own in epochs.items()})
    assert set(load(tmp_path)) == set(epochs)


@pytest.mark.parametrize("log", [table, events, printed])
def test_resumes_into_new_folders_are_one_run_whatever_their_names(tmp_path, log):
    launch(tmp_path, "zebra", log, 10, 200)
    launch(tmp_path, "more", log, 180, 400, "zebra")
    launch(tmp_path, "again", log, 410, 600, "more")
    run = load_one(tmp_path)
    assert run.id.startswith("runs/zebra")
    assert counted(run, "loss") == list(range(10, 601, 10))
    assert len(run.labels.aliases) == 2


@pytest.mark.parametrize("log", [table, events])
@pytest.mark.parametrize(
    "later",
    [
        [(10, 400, "base")],
        [(210, 400, None)],
        [(110, 150, "base")],
        [(210, 400, "base"), (210, 410, "base")],
    ],
    ids=["fine-tuning", "no proof", "side branch", "two branches"],
)
def test_stages_and_branches_are_runs_of_their_own(tmp_path, log, later):
    launch(tmp_path, "base", log, 10, 200)
    for name, facts in zip(("cats", "dogs"), later, strict=False):
        launch(tmp_path, name, log, *facts)
    assert len(load(tmp_path)) == 1 + len(later)
