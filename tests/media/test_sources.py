"""Each source's media arrive under the right name, at the right step."""

import json
import shutil

import numpy as np
import pytest
from media_helpers import (
    MP4,
    WRITTEN,
    album,
    picture,
    rows,
    shades,
    steps,
    with_media,
    write_lines,
)
from pyarrow import parquet
from site_helpers import table_run, trainer_run, write
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter
from tensorboard.util.tensor_util import make_tensor_proto

import sitegen

SHARES = np.array([0, 0.05, 0.25, 0.5, 0.75, 0.95, 1])


def quantiles(run, name):
    return {row.pop("step"): list(row.values()) for row in rows(run, name)}


def test_pytorchs_event_files():
    run = with_media(WRITTEN / "tensorboard-run")
    assert shades(run, "val/sample") == steps(run)["val/sample"] == [10, 20, 30]
    assert rows(run, "story", 0) == [{"text": "Once upon a **10**"}]
    assert "hyperparameters" not in steps(run) and run.config == {"lr": 0.1}
    for step in (10, 20, 30):
        assert quantiles(run, "weights")[step] == pytest.approx(SHARES * step, abs=0.03)


def write_tensors(folder, *values):
    folder.mkdir(parents=True)
    with (folder / "events.out.tfevents.1.host").open("wb") as file:
        for step, tag, plugin, tensor in [(1, "loss", "scalars", 0.5), *values]:
            value = Summary.Value(tag=tag, tensor=make_tensor_proto(tensor))
            if plugin:
                value.metadata.plugin_data.plugin_name = plugin
            event = Event(wall_time=1.7e9 + step, step=step, summary=Summary(value=[value]))
            RecordWriter(file).write(event.SerializeToString())


def test_tensorflows_event_files_with_the_plugin_named_only_once(tmp_path):
    buckets = np.array([[0.0, 1, 10], [1, 2, 0], [2, 4, 10]])
    write_tensors(
        tmp_path / "run",
        (1, "digits", "images", [b"12", b"8", picture(1), picture(2)]),
        (2, "digits", "", [b"12", b"8", picture(3)]),
        (1, "kernel", "histograms", buckets),
        (2, "kernel", "", buckets + [1, 1, 0]),  # noqa: RUF005
        (2, "pairs", "text", [["a", "b"], ["c", "d"]]),
        (2, "pr", "pr_curves", np.ones((6, 3))),
    )
    run = with_media(tmp_path / "run")
    assert steps(run) == {"kernel": [None], "digits": [1, 1, 2], "pairs": [2]}
    assert shades(run, "digits") == [1, 2, 3]
    assert quantiles(run, "kernel") == {
        1: [0, 0.1, 0.5, 1, 3, 3.8, 4],
        2: [1, 1.1, 1.5, 2, 4, 4.8, 5],
    }
    assert rows(run, "pairs") == [{"text 1": "a", "text 2": "b"}, {"text 1": "c", "text 2": "d"}]


def test_splits_that_log_under_one_name_keep_their_own(tmp_path):
    for split, shade in [("train", 1), ("validation", 2)]:
        write_tensors(tmp_path / split, (1, "x", "images", [b"12", b"8", picture(shade)]))
    run = with_media(tmp_path)
    assert (shades(run, "train/x"), shades(run, "validation/x")) == ([1], [2])


def test_wandb_takes_the_step_from_the_history_and_not_from_the_name():
    run = with_media(WRITTEN / "wandb-run")
    assert shades(run, "img") == steps(run)["img"] == steps(run)["clip"] == [10, 20]
    assert shades(run, "pair") == [11, 12, 21, 22]
    assert [item.caption for item in album(run, "pair").items] == ["n1", "n2", "n1", "n2"]
    chat = [{"role": "user", "content": "Count to 20"}]
    assert rows(run, "answers") == [{"prompt": chat, "reward": 10}]
    assert rows(run, "page") == [{"text": "<script>alert(1)</script>"}]
    assert quantiles(run, "h")[20] == pytest.approx(SHARES * 20, abs=0.03)
    assert list(run.series) == ["loss"] and not run.problems


@pytest.mark.filterwarnings("ignore:.*cannot be read")
def test_a_wandb_file_that_has_not_arrived_costs_only_itself(tmp_path):
    shutil.copytree(WRITTEN / "wandb-run", tmp_path / "run")
    next(tmp_path.rglob("img_0_*")).unlink()
    run = with_media(tmp_path / "run")
    assert steps(run)["img"] == [20] and "/img_0_" in run.problems[0].file


def test_mlflows_folders():
    run = with_media(WRITTEN / "mlflow-run")
    assert steps(run) == {"plots": [None], "val/sample": [3, 6]}
    assert shades(run, "val/sample") == [3, 6]


def test_mlflows_database_gives_each_run_its_own_artifacts():
    runs = sitegen.load(WRITTEN / "database-run", media=True)
    found = [(run.series["loss"].step.tolist(), steps(run)["x"], shades(run, "x")) for run in runs]
    assert sorted(found) == [([4], [4], [4]), ([8], [8], [8])]


def test_trls_completions():
    run = with_media(WRITTEN / "grpo-run")
    assert steps(run) == {"completions": [2, 4, 6]}
    written = parquet.read_table(WRITTEN / "grpo-run/completions/completions_00004.parquet")
    assert rows(run, "completions", 1) == written.to_pylist()


def test_the_harnesss_samples_belong_to_the_checkpoint_that_they_lie_in():
    run = with_media(WRITTEN / "harness-run")
    assert steps(run) == {"pick": [20], "sums": [20]}
    first = rows(run, "sums")[0]
    assert [first[key] for key in ("prompt", "completion", "target")] == ["2+2=", "lol", "4"]
    assert first["exact_match"] == 0 and "doc_hash" not in first
    choices = rows(run, "pick")[0]["log-likelihoods"].split("\n")
    assert [line.split()[1] for line in choices] == ["3", "4"]


def test_samples_and_videos_go_with_their_evaluation_to_its_checkpoint(tmp_path):
    for name, loss in [("a", 1), ("b", 2)]:
        trainer_run(tmp_path / name, {"loss": [3, loss]}, checkpoints=[10, 20])
    for second, (name, step) in enumerate([("a", 10), ("a", 20), ("b", 20)]):
        time = f"2027-01-02T03-04-0{second}.5"
        results = {"results": {"sums": {"acc,none": 0.5}}, "versions": {}, "n-shot": {"sums": 0}}
        results |= {"model_name": f"{name}/checkpoint-{step}", "config": {"model": "hf"}}
        write(tmp_path / f"evals/results_{time}.json", results)
        write_lines(tmp_path / f"evals/samples_sums_{time}.jsonl", [{"by": f"{name} {step}"}])
    played = tmp_path / "b/checkpoint-10/tested"
    write(
        played / "eval_info.json", {"per_task": [], "overall": {"pc_success": 50, "n_episodes": 2}}
    )
    write(played / "videos/pusht_0/eval_episode_0.mp4", MP4)
    a, b = sitegen.load(tmp_path, media=True)
    assert (steps(a), steps(b)) == ({"sums": [10, 20]}, {"sums": [20], "videos/pusht_0": [10]})
    assert rows(a, "sums", 0) + rows(b, "sums") == [{"by": "a 10"}, {"by": "b 20"}]


def test_verls_and_swifts_rollouts_are_samples_and_no_runs(tmp_path):
    folder = trainer_run(tmp_path / "run", {"loss": [3, 2, 1]})
    for step in (10, 20):
        said = [{"input": "q", "output": f"a{n}", "score": n / 9, "step": step} for n in range(9)]
        write_lines(folder / f"rollout_data/{step}.jsonl", said)
    batches = [
        {"step": [str(step)] * 2, "prompt": ["p", "q"], "completion": ["a", "b"], "acc": [0, step]}
        for step in (10, 20, 20, 30)
    ]
    file = write_lines(folder / "completions.jsonl", batches)
    write(file, file.read_text() + json.dumps(batches[0])[:30])
    run = with_media(tmp_path)
    assert steps(run) == {"completions": [10, 20, 30], "rollout_data": [10, 20]}
    assert [row["acc"] for row in rows(run, "completions", 1)] == [0, 20, 0, 20]
    assert rows(run, "rollout_data")[8]["output"] == "a8"
    assert list(run.series) == ["loss"] and not run.problems


def test_gymnasiums_count_is_not_the_trainers_step():
    videos = album(with_media(WRITTEN / "gymnasium-run"), "videos/rl-video")
    assert (videos.unit, [item.step for item in videos.items]) == ("recorder episode", [0, 1])


@pytest.mark.parametrize(
    ("path", "name", "step", "unit", "caption"),
    [
        ("eval/videos_step_000200/pusht_0/ep_1.mp4", "eval/videos/pusht_0", 200, "step", "ep_1"),
        ("videos/pusht_0/eval_episode_1.mp4", "videos/pusht_0", None, "step", "eval_episode_1"),
        ("clips/agent-step-9-to-step-99.mp4", "clips/agent", 9, "recorder step", ""),
        ("artifacts/a#b%step%7%timestamp%1%u.png", "a/b", 7, "step", ""),
        ("val_batch0_pred.jpg", "pictures", None, "step", "val_batch0_pred"),
        ("confusion_matrix.png", "pictures", None, "step", "confusion_matrix"),
        ("samples/fake_epoch_003.png", "samples/fake", 3, "epoch", ""),
        ("samples/epoch=2-step=50.PNG", "samples", 50, "step", ""),
        ("samples/000400.png", "samples", 400, "number", ""),
        ("checkpoint-30/grid.png", "pictures", 30, "step", "grid"),
    ],
)  # fmt: skip
def test_what_a_path_says(tmp_path, path, name, step, unit, caption):
    table_run(tmp_path, step=[1, 2], loss=[2, 1])
    write(tmp_path / path, MP4 if path.endswith("mp4") else picture())
    (found,) = with_media(tmp_path).albums
    (item,) = found.items
    assert (found.name, item.step, found.unit, item.caption) == (name, step, unit, caption)


def test_data_sets_and_other_runs_pictures_are_not_a_runs_own(tmp_path):
    for name in (".", "plots/inner", "secret"):
        table_run(tmp_path / name, step=[1, 2], loss=[2, len(name) / 20])
    for shade, path in enumerate(["a", "plots/inner/b", "secret/c", "images/d", "eval/data/e"]):
        write(tmp_path / f"{path}.png", picture(shade))
    runs = sitegen.load(tmp_path, media=True, exclude=["secret"])
    assert sorted(shades(run, "pictures") for run in runs) == [[0], [1]]
    assert [len(run.albums) for run in runs] == [1, 1]


def test_cleanrls_videos_lie_beside_the_runs(tmp_path):
    for seed in (1, 2):
        table_run(tmp_path / f"runs/ppo__{seed}", step=[1, 2], reward=[0, seed])
        write(tmp_path / f"videos/ppo__{seed}/rl-video-episode-{seed}.mp4", MP4)
    found = [steps(run) for run in sitegen.load(tmp_path, media=True)]
    assert found == [{"videos/rl-video": [1]}, {"videos/rl-video": [2]}]
