import pytest
from discovery_helpers import START, live_steps, load, load_one, write_events
from site_helpers import write


def curve(tag, steps=range(3), level=0):
    return [(step, {tag: step + level}) for step in steps]


def test_launches_are_ordered_by_time_and_a_resume_is_marked(tmp_path):
    write_events(tmp_path, curve("loss", range(150)))
    later = write_events(tmp_path, curve("loss", range(100, 200), level=0.5), START + 500)
    later.rename(tmp_path / "a.tfevents")
    loss = load_one(tmp_path).series["loss"]
    assert (live_steps(loss), loss.superseded.sum()) == (list(range(200)), 50)
    assert loss.value[~loss.superseded][100] == 100.5


def test_keras_train_and_validation_are_one_run(tmp_path):
    write_events(tmp_path / "fit" / "train", curve("epoch_loss"))
    assert list(load(tmp_path)) == ["fit"]
    write_events(tmp_path / "fit" / "validation", curve("epoch_loss", level=1), START + 0.5)
    run = load(tmp_path)["fit"]
    assert run.trainer == "Keras"
    assert {name: (one.split, one.unit) for name, one in run.series.items()} == {
        "train/epoch_loss": ("train", "epoch"),
        "validation/epoch_loss": ("val", "epoch"),
    }


def test_side_by_side_logs_restart_together(tmp_path):
    write_events(tmp_path / "train", curve("loss"))
    write_events(tmp_path / "val", curve("acc"))
    write_events(tmp_path / "train", curve("loss"), START + 100)
    run = load_one(tmp_path)
    assert run.series["loss"].attempt.tolist() == [0, 0, 0, 1, 1, 1]
    assert run.series["acc"].attempt.tolist() == [0, 0, 0]


def test_a_run_named_test_and_a_folder_named_tb(tmp_path):
    for folder in ("test", "other/tb"):
        write_events(tmp_path / folder, curve("loss"))
    assert list(load(tmp_path)) == ["other", "test"]


@pytest.mark.parametrize("folder", ["data_loss_{}", "data/loss/{}"])
def test_add_scalars(tmp_path, folder):
    write_events(tmp_path / "run", [])
    for level, key in enumerate(("train", "val")):
        write_events(tmp_path / "run" / folder.format(key), curve("data/loss", level=level))
    write_events(tmp_path / "run" / "tuned", curve("data/loss"))
    runs = load(tmp_path)
    assert list(runs) == ["run", "run/tuned"]
    assert {name: (one.split, one.value[0]) for name, one in runs["run"].series.items()} == {
        "data/loss/train": ("train", 0),
        "data/loss/val": ("val", 1),
    }


def test_add_hparams_gives_settings_and_results(tmp_path):
    write_events(tmp_path, curve("loss", range(10)))
    results = [(0, {"score": 0.5, "hp_metric": -1})]
    write_events(tmp_path / "1700000020.25", results, START + 20, settings={"lr": 0.1})
    run = load_one(tmp_path)
    assert (list(run.series), run.summary, run.config) == (["loss"], {"score": 0.5}, {"lr": 0.1})


def test_add_hparams_under_an_idle_writer_is_a_sweep(tmp_path):
    write_events(tmp_path, [])
    for trial in (1, 2):
        write_events(tmp_path / f"170000002{trial}.5", [(0, {"f1": trial})], settings={"n": trial})
    assert [run.summary for run in load(tmp_path).values() if run.config] == [{"f1": 1}, {"f1": 2}]


def test_cleanrl(tmp_path):
    table = "|param|value|\n|-|-|\n|seed|3|\n|total_timesteps|500|\n|cuda|True|\n|env_id|Pong-v5|"
    texts = {"hyperparameters": table, "samples": '{"prompt": "private"}'}
    write_events(tmp_path, curve("charts/episodic_return"), texts=texts)
    run = load_one(tmp_path)
    assert run.config == {"seed": 3, "total_timesteps": 500, "cuda": True, "env_id": "Pong-v5"}
    assert (run.trainer, run.plan.steps, run.provenance) == ("CleanRL", 500, {"seed": 3})
    assert run.series["charts/episodic_return"].unit == "environment step"


def test_a_writer_that_logged_nothing_is_a_run_without_data(tmp_path):
    write_events(tmp_path, [])
    write(tmp_path / "events.out.tfevents.1.box.profile-empty", b"\0" * 40)
    run = load_one(tmp_path)
    assert (run.series, run.problems, run.started) == ({}, [], "2023-11-14T22:13:20Z")


def test_damage_is_named_and_the_rest_is_kept(tmp_path):
    path = write_events(tmp_path, curve("loss", range(1, 20)))
    content = bytearray(path.read_bytes())
    content[-6] ^= 1
    path.write_bytes(content)
    run = load_one(tmp_path)
    assert live_steps(run.series["loss"]) == list(range(1, 19))
    assert [problem.file for problem in run.problems] == [path.name]


def test_a_renamed_event_file(tmp_path):
    write_events(tmp_path, curve("loss")).rename(tmp_path / "curves")
    assert live_steps(load(tmp_path)["curves"].series["loss"]) == [0, 1, 2]
