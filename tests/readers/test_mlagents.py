import json

import pytest
from discovery_helpers import START, live_steps, load, load_one, write_events
from site_helpers import write

REWARD = "Environment/Cumulative Reward"
SETTINGS = "\ttrainer_type:\tppo\n\thyperparameters:\t\n\t  beta:\t0.005\n\tself_play:\tNone\n"


def status(*saves, **more):
    entries = [
        {"steps": step, "reward": reward, "creation_time": START + 100 + second}
        | {"file_path": f"results\\run\\Ball\\Ball-{step}.onnx", "auxillary_file_paths": []}
        for second, (step, reward) in enumerate(saves)
    ]
    return {"checkpoints": entries, "final_checkpoint": entries[-1], **more}


def write_status(run, **entries):
    metadata = {"stats_format_version": "0.3.0", "mlagents_version": "1.1.0"}
    return write(run / "run_logs" / "training_status.json", entries | {"metadata": metadata})


def launch(folder, steps, start=START, planned=300):
    texts = {"Hyperparameters": f"{SETTINGS}\tmax_steps:\t{planned}"}
    write_events(folder, [(step, {REWARD: step / 100}) for step in steps], start, texts)


@pytest.mark.parametrize("loose", [False, True])
def test_a_status_alone(tmp_path, loose):
    ball = status((100, 1.5), (200, None), (250, 2.5), (250, None), (250, None), elo=1200.0)
    path = write_status(tmp_path, Ball=ball, gravity={"lesson_num": 0})
    if loose:
        write(tmp_path / "copy.txt", f"run_logs/training_status.json\n\n{path.read_text()}")
        path.unlink()
    run = load_one(tmp_path)
    assert run.series["reward"].value.tolist() == [1.5, 2.5]
    assert (run.series["reward"].goal, run.series["reward"].unit) == ("max", "environment step")
    assert [(save.step, save.values, save.final) for save in run.checkpoints] == [
        (100, {"reward": 1.5}, False),
        (200, {}, False),
        (250, {"reward": 2.5}, True),
    ]
    assert run.checkpoints[2].note == "It was saved 3 times at this step."
    assert run.checkpoints[0].time == "2023-11-14T22:15:00Z"
    assert (run.summary, run.end.status, run.duration) == ({}, "unknown", None)


def test_a_live_run_keeps_its_id_and_finishes(tmp_path):
    folder = tmp_path / "results" / "run"
    launch(folder / "Ball", [100, 200])
    write(folder / "Ball" / "Ball-199.onnx", b"w" * 300)
    run = load(tmp_path)["results/run"]
    assert run.config == {
        "trainer_type": "ppo",
        "hyperparameters.beta": 0.005,
        "self_play": None,
        "max_steps": 300,
    }
    assert (run.end.status, [save.size for save in run.checkpoints]) == ("incomplete", [300])
    launch(folder / "Ball", [300], START + 50)
    write_status(folder, Ball=status((199, 1.0), (305, 2.0)))
    write(folder / "configuration.yaml", "env_settings:\n  seed: 4\ncheckpoint_settings: {}\n")
    timers = {"metadata": {"command_line_arguments": "mlagents-learn --resume"}, "total": 2}
    write(folder / "run_logs" / "timers.json", timers)
    run = load(tmp_path)["results/run"]
    assert (list(run.series), live_steps(run.series[REWARD])) == ([REWARD], [100, 200, 300])
    assert (run.end.status, run.end.step) == ("finished", 305)
    assert (run.provenance["seed"], run.provenance["command"]) == (4, "mlagents-learn --resume")


def test_behaviours_are_told_apart_and_the_slower_decides_the_status(tmp_path):
    launch(tmp_path / "Hider", [100, 200, 300])
    launch(tmp_path / "Seeker", [100], planned=900)
    behaviours = {"Hider": status((300, 1), elo=1200.0), "Seeker": status((150, 2), elo=1190.5)}
    write_status(tmp_path, **behaviours, walls={"lesson_num": 2})
    run = load_one(tmp_path)
    assert sorted(run.series) == [f"Hider/{REWARD}", f"Seeker/{REWARD}"]
    assert run.summary == {"Seeker/Self-play/ELO": 1190.5, "Environment/Lesson Number/walls": 2}
    assert (run.end.status, run.end.step, run.plan.steps) == ("incomplete", 150, 900)
    assert run.config["behaviors.Hider.max_steps"] == 300


def test_a_status_from_before_a_forced_restart_proves_nothing(tmp_path):
    write_status(tmp_path, Ball=status((300, 99.0)))
    launch(tmp_path / "Ball", [100, 200], START + 1000)
    run = load_one(tmp_path)
    (save,) = run.checkpoints
    assert (save.values, save.final, run.end.status) == ({}, False, "incomplete")
    assert "earlier training" in save.note


def test_event_files_that_were_copied_out_are_a_run_each(tmp_path):
    for name in ("a", "b"):
        launch(tmp_path / "logs" / name, [100])
    assert {name: run.trainer for name, run in load(tmp_path).items()} == {
        "logs/a": "Unity ML-Agents",
        "logs/b": "Unity ML-Agents",
    }


def test_a_cut_status_leaves_the_curves(tmp_path):
    launch(tmp_path / "Ball", [100])
    write(tmp_path / "run_logs" / "training_status.json", json.dumps(status((100, 1)))[:40])
    run = load_one(tmp_path)
    assert list(run.series) == [REWARD]
    assert [problem.file for problem in run.problems] == ["run_logs/training_status.json"]
