"""Tasks, methods and studies, from names and settings as trainers write them."""

import pytest
from analysis_helpers import card_of, series
from comparison_helpers import benchmark, card, results_of, seeds, study_of

from sitegen.comparison.compare import select
from sitegen.errors import SitegenError
from sitegen.model import Labels
from sitegen.settings import Settings

GYM = ("Hopper-v4", "Walker2d-v4")


@pytest.mark.parametrize(
    ("path", "config", "tasks"),
    [
        ("runs/{t}__{m}__{s}__170000000{s}", {}, GYM),
        ("{t}__{m}__{s}__170000000{s}", {"env_id": "{t}", "exp_name": "{m}"}, ("a_b", "c")),
        ("logs/{m}/{t}_{n}", {"algo": "{m}", "env": "{t}", "lr": "{t}{m}"}, GYM),
        ("data/{m}_{t}/{m}_{t}_s{s}", {"exp_name": "{m}_{t}", "gamma": "1"}, ("ant", "hopper")),
        ("logdir/{t}/{m}/{s}", {}, ("atari_pong", "dmc_walker_walk")),
        ("logdir/{m}-{t}-{s}", {"task": "{t}", "env.dmc.size": "64"}, ("crafter_a", "dmc_b")),
        ("multirun/2024-01-01/10-00-00/{i}", {"env.name": "{t}", "algo.name": "{m}"}, ("a", "b")),
        ("multirun/algo={m},env={t},seed={s}", {}, ("maze", "reach")),
        ("{m}/{t}/seed_{s}", {}, GYM),
        ("{m}_{t}_seed{s}", {}, ("cifar10", "mnist")),
        ("{m}/{t}/seed{s}", {"data_dir": "/datasets/{t}/train"}, ("birds", "cars")),
        ("run{i}", {"dataset_name": "{t}", "model": "{m}"}, ("birds", "cars")),
    ],
)
def test_a_benchmark_is_found_with_no_options(path, config, tasks):
    cards = []
    for m, t, s in ((m, t, s) for m in ("ppo", "td3") for t in tasks for s in range(3)):
        parts = {"m": m, "t": t, "s": s, "n": s + 1, "i": len(cards)}
        stated = {key: value.format(**parts) for key, value in config.items()}
        cards.append(card(path.format(**parts), config=stated and stated | {"seed": s}))
    study = study_of(cards)
    assert (study.kind, study.tasks, study.methods) == ("benchmark", [*tasks], ["ppo", "td3"])
    assert [entry.count for entry in study.entries] == ["3"] * 4


@pytest.mark.parametrize(
    ("config", "task"),
    [
        *(({key: "HCv4"}, "HCv4") for key in ("envname", "env_kwargs.id", "rl.env", "data_set")),
        ({"task": "detect", "data": "coco8.yaml"}, "coco8"),
        ({"task_name": "train", "data._target_": "src.data.mnist.MNISTData"}, "MNISTData"),
        ({"data_dir": "./data", "env": "prod", "task_type": "CAUSAL_LM"}, None),
        ({"env_fn": "<function at 0x1>", "wandb.env": "x", "num_envs": 8}, None),
    ],
)
def test_what_names_a_task(config, task):
    assert study_of([card("Model-v2", config=config)]).tasks == [task]


def test_two_settings_can_name_a_task_together():
    cards = [card(t, config={"domain_name": "walker", "task_name": t}) for t in ("run", "walk")]
    assert study_of(cards).tasks == ["walker/run", "walker/walk"]


def test_a_task_in_the_metrics_name_makes_no_other_quantity():
    study = study_of([card(f"ppo/{task}", metric=f"reward_{task}") for task in GYM])
    assert (study.metric, study.tasks) == ("reward", [*GYM])


def test_the_user_names_a_setting_or_gives_a_label():
    asked = Settings(task="world", method="trick")
    cards = [card(id, config={"world": id, "trick": 3}, settings=asked) for id in "ab"]
    cards.append(card("c", config={"world": "a"}, labels=Labels(task="a", method="SAC")))
    study = study_of(cards, task="world", method="trick")
    assert (study.tasks, study.methods) == (["a", "b"], ["3", "SAC"])
    with pytest.raises(SitegenError, match="Nearest: world"):
        results_of(cards, task="wrld")


def test_variants_of_a_method_have_one_name_on_every_task():
    cards = [
        card(f"run{at}", config={"algo": "ppo", "env": env, "clip": clip, "gamma": len(env)})
        for at, (env, clip) in enumerate((env, clip) for env in GYM for clip in (0.1, 0.2))
    ]
    assert study_of(cards).methods == ["ppo clip=0.1", "ppo clip=0.2"]


def test_a_stray_run_does_not_rename_a_method():
    cards = benchmark({"ppo": {"a": [1, 2], "b": [1, 2]}})
    study = study_of([*cards, card("debug", config={"algo": "ppo", "env": "a", "n": 1})])
    assert study.methods == ["ppo", "ppo debug"]


def test_a_trials_name_is_what_differs():
    cards = [
        card(f"ray_train_169c42a{n}_{n}_epochs=50,lr={lr:.4f}", config={"epochs": 50, "lr": lr})
        for n, lr in enumerate((0.0013641, 0.0456789, 0.5, 0.25))
    ]
    study = study_of(cards)
    assert study.kind == "sweep"
    assert study.methods == ["lr=0.00136", "lr=0.0457", "lr=0.25", "lr=0.5"]


def test_retries_keep_their_own_names():
    study = study_of([card(f"logs/version_{n}") for n in (2, 10)])
    assert study.methods == ["version_2", "version_10"]


@pytest.mark.parametrize(
    ("runs", "folders"),
    [
        ({"vision/a": {}, "vision/b": {}, "speech/c": {}, "speech/d": {}}, ["speech", "vision"]),
        ({"x/run1": {"a": 1, "b": 1}, "y/run1": {"c": 1, "d": 1}}, ["x", "y"]),
        ({"x/resnet": {"dataset": "birds"}, "y/bert": {"dataset": "news"}}, ["x", "y"]),
        ({"base/small": {}, "base/big": {}, "ours/small": {}, "ours/big": {}}, [""]),
        ({"x/sft/mistral": {}, "y/qwen": {}}, ["x/sft", "y"]),
        ({"resnet/lr1/seed-1": {}, "vit/lightning_logs/version_0": {}}, [""]),
        ({"lr1/a": {}, "lr1/b": {}, "lr2/c": {}, "lr2/d": {}}, [""]),
        ({f"out/2024-01-0{n // 2}/{name}": {} for n, name in enumerate("abcd", 2)}, ["out"]),
        ({"x/a": {"env": "e", "p": 1, "q": 1}, "y/b": {"env": "e", "r": 1, "s": 1}}, [""]),
    ],
)
def test_projects_that_log_one_metric(runs, folders):
    cards = [card(id, config=config, metric="val_loss") for id, config in runs.items()]
    assert sorted(study.folder for study in results_of(cards).studies) == folders


def test_folders_that_log_different_metrics_are_different_projects():
    one = card_of({"reward": [0, 1], "kl": [1, 2], "clipfrac": [0, 1]}, "grpo/seed-1")
    other = card_of({"reward": [0, 1], "fps": [1, 2], "entropy": [0, 1]}, "dqn/seed-1")
    assert len(results_of([one, other]).studies) == 2


def test_one_quantity_is_one_study_however_it_is_spelled():
    trainer = card_of({"eval_loss": series([2, 1], unit="update")}, "a")
    study = study_of([trainer, card_of({"val/loss": [3, 2]}, "b")])
    assert sorted(study.metrics) == ["eval_loss", "val/loss"]
    assert study.entries[1].verdict.word == "worse"


def test_losses_of_different_objectives_are_not_ranked_together():
    dpo = {"eval_loss": [0.7, 0.5], "rewards/chosen": [0, 1], "rewards/rejected": [0, -1]}
    results = results_of([card_of({"eval_loss": [0.7, 0.2]}, "sft"), card_of(dpo, "dpo")])
    assert [(e.rank, e.verdict, e.standing) for e in results.entries] == [(1, None, None)] * 2
    assert len({study.id for study in results.studies}) == 2


def test_a_selection_is_ranked_anew_and_leaves_the_whole_alone():
    whole = results_of([*seeds("a", [1, 2, 3]), *seeds("b", [7, 8, 9])])
    (part,) = select(whole, ["a/seed-0", "a/seed-2"]).entries
    assert (part.method, part.rank, part.count, part.score.mean) == ("a", 1, "2", 2)
    assert (whole.entry_of("a/seed-0").rank, whole.entry_of("a/seed-0").count) == (2, "3")


@pytest.mark.parametrize(
    ("runs", "methods"),
    [
        (
            {f"q2_{m}_Hopper-v4_13-02-2022_14-2{n}-53": {} for n, m in enumerate(["rtg", "gae"])},
            ["q2_gae", "q2_rtg"],
        ),
        (
            {f"homework_five_question_{m}_small_batch": {} for m in ("cql", "dqn")},
            ["cql", "dqn"],
        ),
        (
            {
                f"tuning_of_{m}_models/{m}_lr{r}/finetune.log": {}
                for m in ("gru", "vit")
                for r in "ab"
            },
            ["gru_lra", "gru_lrb", "vit_lra", "vit_lrb"],
        ),
        (
            {"PPO_lr=0.1": {"lr": 0.1}, "PPO_lr=0.2": {"lr": 0.2}, "DQN": {"lr": 0.1}},
            ["DQN", "PPO lr=0.1", "PPO lr=0.2"],
        ),
        ({"train": {"clip": None}, "train2": {"clip": 1}}, ["clip=1", "clip=none"]),
    ],
)
def test_names_are_what_differs(runs, methods):
    assert study_of([card(id, config=config) for id, config in runs.items()]).methods == methods


def test_an_environment_in_lower_case_is_a_task():
    cards = [card(f"{m}_{t}") for m in ("dqn", "ppo") for t in ("highway-fast-v0", "parking-v0")]
    study = study_of(cards)
    assert (study.tasks, study.methods) == (["highway-fast-v0", "parking-v0"], ["dqn", "ppo"])


@pytest.mark.parametrize(("changes", "studies"), [(2, 1), (8, 2)])
def test_two_runs_of_one_trainer_are_one_project_only_if_most_settings_agree(changes, studies):
    usual = {f"setting_{letter}": 0 for letter in "abcdefghijklmnopqrst"}
    changed = usual | dict.fromkeys(list(usual)[:changes], 1)
    cards = [
        card("speech/lightning_logs/version_0", config=usual, metric="val_loss"),
        card("vision/lightning_logs/version_3", config=changed, metric="val_loss"),
    ]
    assert len(results_of(cards).studies) == studies
