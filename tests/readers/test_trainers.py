"""Lightning, Stable-Baselines3, Ultralytics, Ray, MMEngine and timm."""

import shutil

import pytest
from readers_helpers import (
    FIXTURES,
    curve,
    framed,
    only_run,
    read_runs,
    saves,
    scalar_event,
    write,
)

from sitegen.model import Plan

TRACEBACK = "\x1b[36mTraceback (most recent call last):\n  File 'a.py'\nValueError: no\n"


def test_lightning_as_its_loggers_write_it():
    run = only_run(FIXTURES / "lightning")
    assert (run.id, run.config, run.problems) == ("lightning_logs/version_0", {"lr": 0.1}, [])
    assert sorted(run.series) == ["test_loss", "train_loss", "val_loss"]
    assert curve(run, "val_loss") == pytest.approx({3: 0.9, 7: 0.4, 11: 0.7})
    assert run.series["val_loss"].epoch.tolist() == [0, 1, 2]
    assert run.series["val_loss"].time is not None
    assert [save.step for save in run.checkpoints] == [7, None]  # the step at which it was best
    assert run.end.status == "finished"


def test_lightning_checkpoint_names_and_plan(tmp_path):
    files = {
        "version_3/metrics.csv": "epoch,step,val_f1\n0,9,0.5\n1,19,0.6\n",
        "version_3/config.yaml": "seed_everything: 7\ntrainer: {max_epochs: 5, max_steps: -1}",
        "version_3/checkpoints/epoch=0-val_f1=0.50.ckpt": "w",
        "version_3/checkpoints/epoch=1-step=40.ckpt": "w",  # two optimizers
    }
    run = only_run(write(tmp_path, files))
    assert [save.step for save in run.checkpoints] == [9, 19]
    assert run.series["val_f1"].tracked
    assert (run.plan, run.end.status, run.end.step) == (Plan(5, "epoch"), "incomplete", 2)
    assert run.provenance == {"seed": 7}


def test_sb3_stored_five_times_is_shown_once():
    run = only_run(FIXTURES / "sb3")
    assert run.problems == []
    assert [name for name in run.series if "rew" in name] == [
        "rollout/ep_rew_mean",
        "eval/mean_reward",
        "episode reward (r)",
    ]
    assert curve(run, "eval/mean_reward") == {128: 66.8, 256: 70.8}
    assert {series.unit for series in run.series.values()} == {"environment step"}
    assert saves(run) == {
        "rl_model_128_steps.zip": (128, False),
        "rl_model_256_steps.zip": (256, False),
        "best_model.zip": (256, True),
    }


@pytest.mark.parametrize("kept", ["progress.csv", "progress.json", "events*", "evaluations.npz"])
def test_each_sb3_log_alone(tmp_path, kept):
    shutil.copy(next((FIXTURES / "sb3/ppo").glob(kept)), tmp_path)
    run = only_run(tmp_path)
    assert run.formats == ["sb3"]
    assert curve(run, "eval/mean_reward") == pytest.approx({128: 66.8, 256: 70.8})


def test_sb3_printed_tables(tmp_path):
    table = (
        "-----------\n| rollout/ |  |\n|    ep_rew_mean | {} |\n"
        "| time/   |  |\n|    total_timesteps | {} |\n-----------\n"
    )
    text = "Using cpu device\n" + table.format(21.5, 64) + table.format("1.2e+03", 128)
    run = only_run(write(tmp_path, {"slurm-1.out": text + table.format(5, 192)[:-14]}))
    assert curve(run, "rollout/ep_rew_mean") == {64: 21.5, 128: 1200}


@pytest.mark.parametrize(("planned", "status"), [(60, "finished"), (600, "incomplete")])
def test_rl_zoo_with_parallel_environments(tmp_path, planned, status):
    pairs = "!!python/object/apply:collections.OrderedDict\n- - [{}]\n  - [n_timesteps, {}]\n"
    files = {
        "Env_1/Env/args.yml": pairs.format("algo, dqn", -1),
        "Env_1/Env/config.yml": pairs.format("gamma, 0.9", f"{planned}.0"),
        "Env_1/Env/command.txt": "train.py --algo dqn\n",
        "Env_1/0.monitor.csv": '#{"t_start": 1.7e9}\nr,l,t\n1,10,1.0\n3,28,5.0\n',
        "Env_1/1.monitor.csv": '#{"t_start": 1700000001}\nr,l,t\n2,20,1.0\n',
        "Env_1/Env.zip": "w",
    }
    run = only_run(write(tmp_path, files))
    assert (run.id, run.trainer, run.config["gamma"]) == ("Env_1", "RL Zoo DQN", 0.9)
    assert curve(run, "episode reward (r)") == {10: 1, 30: 2, 58: 3}
    assert (run.plan.steps, run.end.status, run.checkpoints[0].final) == (planned, status, True)
    assert run.provenance["command"] == "train.py --algo dqn"


def yolo(scores, settings):
    header = "  epoch,  train/box_loss,  metrics/mAP50(B),  metrics/mAP50-95(B),  lr/pg0\n"
    rows = "".join(f"  {n},  1.5,  {a},  {b},  0.01\n" for n, (a, b) in enumerate(scores, 1))
    files = {"results.csv": header + rows, "args.yaml": f"mode: train\nimgsz: 64\n{settings}"}
    return files | {f"weights/{name}.pt": "w" for name in ("best", "last", "epoch0")}


def test_ultralytics_stopped_early(tmp_path):
    files = yolo([(0.2, 0.1), (0.6, 0.4), (0.5, 0.3), (0.5, 0.3)], "epochs: 9\npatience: 2")
    files["events.out.tfevents.1"] = framed(scalar_event(0, {"train/box_loss": 1.50004}))
    run = only_run(write(tmp_path, files))
    assert saves(run) == {
        "weights/epoch0.pt": (1, False),
        "weights/best.pt": (2, True),
        "weights/last.pt": (4, False),
    }
    strict = run.series["metrics/mAP50-95(B)"]
    assert (strict.tracked, strict.goal, strict.split, strict.unit) == (True, "max", "val", "epoch")
    assert (len(run.series), run.end.status) == (4, "finished")
    assert "stopped early" in run.end.evidence


def test_ultralytics_best_epoch_is_not_guessed(tmp_path):
    run = only_run(write(tmp_path, yolo([(0.9, 0.40), (0.5, 0.41)], "epochs: 9")))
    assert saves(run)["weights/best.pt"] == (None, True)
    assert (run.end.status, run.end.step) == ("incomplete", 2)


def test_yolov5_text_results(tmp_path):
    row = "  {}/1  1.2G  0.1  0.2  0  0.3  40  640  0.5  0.6  0.7  {}  0.01  0.02  0\n"
    files = {"results.txt": row.format(0, 0.25) + row.format(1, 0.5), "opt.yaml": "epochs: 2"}
    run = only_run(write(tmp_path, files))
    assert curve(run, "metrics/mAP_0.5:0.95") == {0: 0.25, 1: 0.5}
    assert (len(run.series), run.trainer, run.end.status) == (11, "YOLOv5", "finished")


def ray_row(iteration, **more):
    facts = {"pid": 7, "hostname": "node7", "timestamp": 1.7e9 + iteration, "time_this_iter_s": 1}
    return facts | {"training_iteration": iteration, "config": {"lr": 0.1}, **more}


def test_ray_trials(tmp_path):
    rows = [
        ray_row(
            n, done=n == 3, info={"loss": 1 / n}, checkpoint_dir_name=f"checkpoint_00000{n - 1}"
        )
        for n in (1, 2, 3)
    ]
    files = {
        "a/result.json": rows,
        "a/progress.csv": "info/loss,training_iteration,time_this_iter_s\n1,1,1\n",
        "a/checkpoint_000002/model.pt": "www",
        "b/result.json": "",
        "b/params.json": {"env": "<Env object at 0x7f00>"},
        "b/error.txt": TRACEBACK,
        "c/progress.csv": "score,training_iteration,time_this_iter_s,done,config/x\n"
        "5,8,1,False,1\n",
        "c/checkpoint_000008/state": "w",
    }
    a, b, c = read_runs(write(tmp_path, files)).values()
    assert (sorted(a.series), a.config) == (["info/loss", "time_this_iter_s"], {"lr": 0.1})
    assert [(save.step, save.size) for save in a.checkpoints] == [(1, None), (2, None), (3, 3)]
    assert (a.end.status, a.private_words) == ("finished", {"node7"})
    assert (b.end.status, b.config, b.problems) == ("failed", {"env": "<Env object>"}, [])
    assert "ValueError" in b.end.evidence
    assert (curve(c, "score"), len(c.series), c.end.status) == ({8: 5}, 2, "unknown")
    assert saves(c) == {"checkpoint_000008": (8, False)}


def test_mmengine_as_its_runner_writes_it():
    run = only_run(FIXTURES / "mmengine")
    top1, loss = run.series["accuracy/top1"], run.series["loss"]
    assert curve(run, "accuracy/top1") == {1: 40, 2: 70, 3: 60}
    assert (top1.unit, top1.split, top1.tracked) == ("epoch", "val", True)
    assert (loss.step.tolist(), loss.attempt.max()) == ([2, 4, 6, 8, 10, 12], 0)
    assert saves(run) == {"best_accuracy_top1_epoch_2.pth": (2, True), "epoch_3.pth": (3, False)}
    assert (run.config["optim_wrapper.optimizer.lr"], run.end.status) == (0.1, "finished")


def test_mmengine_by_iteration_with_a_resume(tmp_path):
    def launch(step):
        scores = {"coco/AP": 0.5, "coco/AP_s": -1, "step": step}
        return [{"loss": 1, "iter": step, "step": step}, scores]

    files = {f"{n}/vis_data/scalars.json": launch(n * 50) for n in (1, 2)}
    files |= {"iter_50.pth": "w", "iter_100.pth": "w", "2/vis_data/config.py": "x = exit(-1)"}
    first, second = read_runs(write(tmp_path, files)).values()
    assert (sorted(first.series), first.series["coco/AP"].unit) == (
        ["coco/AP", "loss"],
        "iteration",
    )
    assert (list(saves(first)), list(saves(second))) == (["iter_50.pth"], ["iter_100.pth"])
    assert second.config == {"x": "exit(-1)"}


def test_timm(tmp_path):
    summary = "epoch,train_loss,eval_loss,eval_top1\n0,2,0.9,10\n1,1,0.4,30\n2,1,0.7,40\n"
    files = {
        "a/summary.csv": summary,
        "a/args.yaml": "model: resnet18\nepochs: 3\neval_metric: loss",
        "b/summary_x.csv": summary,
        "b/args_x.yaml": "epochs: 9",
    }
    files |= {f"a/{name}.pth.tar": "w" for name in ("checkpoint-0", "model_best", "last")}
    runs = read_runs(write(tmp_path, files))
    a, b = runs["a"], runs["b/summary_x.csv"]
    assert list(saves(a).values()) == [(0, False), (1, True), (2, False)]
    assert (a.series["eval_loss"].tracked, a.end.status) == (True, "finished")
    assert (b.series["eval_top1"].tracked, b.end.status) == (True, "incomplete")
