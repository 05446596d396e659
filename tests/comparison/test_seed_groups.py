from math import nan

import pytest
from analysis_helpers import card_of, run_of
from comparison_helpers import card, results_of, seeds

from sitegen.analysis.analyse import analyse
from sitegen.errors import SitegenError
from sitegen.model import End, Labels
from sitegen.privacy.redact import redact
from sitegen.settings import Settings


def members(cards, **settings):
    return sorted([one.id for one in group.cards] for group in results_of(cards, **settings).groups)


def masked(id, config):
    run, _ = redact(run_of({"reward": [0, 1]}, id, config=config), Settings())
    return analyse(run, Settings()).card


@pytest.mark.parametrize(
    ("key", "one", "other"),
    [
        ("lr", 0.003, 0.003000000026077032),
        ("lr", 0.3, 0.1 + 0.2),
        ("lr", 0.003, "3e-3"),
        ("layers", [64, 0.1], [64.0, 0.10000000149011612]),
        ("shuffle", True, "True"),
        ("clip", nan, float("nan")),
        ("env_fn", "<function make at 0x7f00000e18>", "<function make at 0x7f00010e18>"),
        ("output_dir", "out/a", "/scratch/b"),
        ("run_name", "ppo_seed1", "ppo_seed2"),
        ("start_time", 1, 2),
        ("data", "/home/ann/data/c4", "/home/bob/data/c4"),
        ("checkpoint_path", "out/seed1/last.pt", "out/seed2/last.pt"),
        ("resume_from_checkpoint", None, "out/run2/checkpoint-50"),
    ],
)
def test_what_does_not_keep_seeds_apart(key, one, other):
    cards = [masked(f"run{n}", {"seed": n, "a": 1, key: v}) for n, v in ((1, one), (2, other))]
    assert members(cards) == [["run1", "run2"]]


@pytest.mark.parametrize("folder", ["run{}", "seed-{}"])
@pytest.mark.parametrize(
    ("key", "one", "other"),
    [
        ("train_dir", "/datasets/cifar10/train", "/datasets/cifar100/train"),
        ("model", "./sft-7b/final", "./sft-70b/final"),
        ("corpus", "/data/alpaca", "/data/dolly"),
        ("path", "/data/alpaca", "/data/dolly"),
        ("name", "baseline", "ours"),
        ("name", "small-base-1", "small-ours-2"),
        ("checkpoint_path", "/ckpt/a.pt", "/ckpt/b.pt"),
        ("resume_from", "pre/a/last.pt", "pre/b/last.pt"),
        ("snapshot", "20220301.en", "20231101.en"),
        ("eps", 1e-12, 1e-15),
        ("max_steps", 1_000_000, 1_000_001),
        ("lora_rank", 8, 16),
    ],
)
def test_what_keeps_seeds_apart(key, one, other, folder):
    pair = ((1, one), (2, other))
    cards = [masked(folder.format(n), {"seed": n, "a": 1, key: v}) for n, v in pair]
    assert members(cards) == []


@pytest.mark.parametrize(
    ("titles", "groups"),
    [
        (["dainty-river-12", "misty-sun-13"], 1),
        (["big-ours-1", "big-base-2", "big-ours-3", "big-base-4"], 2),
    ],
)
def test_a_tracker_makes_names_up_and_a_person_repeats_them(titles, groups):
    cards = [
        card(f"run{n}", 1, {"lr": 1, "seed": n}, formats=["wandb"], labels=Labels(title=title))
        for n, title in enumerate(titles, 1)
    ]
    assert [len(group) for group in members(cards)] == [2] * groups


def test_an_address_in_a_key_is_no_setting():
    configs = [{"seed": n, f"logger.<Logger at 0x7f{n}0>.exp_name": "ppo"} for n in range(2)]
    results = results_of([card(f"ppo_s{n}", config=one) for n, one in enumerate(configs)])
    assert (len(results.groups), results.varying) == (1, [])


@pytest.mark.parametrize(
    "path",
    [
        "Hopper-v4__td3__{seed}__17000000{n}1",
        "td3_v4_{seed}",
        "depth_3/{seed}",
        "depth_3/2024-01-0{n}_10-00-00",
        "2024-01-01_ppo/2024-01-01_10-00-0{n}-ppo_s{seed}",
        "logs/ppo/CartPole-v1_{n}",
        "multirun/2024-01-01/10-00-00/{n}",
        "lightning_logs/version_{n}",
        "tb/PPO_{n}",
        "runs/Jan0{n}_10-00-00",
        "wandb/run-20240101_10000{n}-ab{n}defgh",
        "wandb/ab{n}defgh",
        "mlruns/1/{n}a2c6b2a08f074661b0e597d07884a79",
        "train_5f2ab_0000{n}_{n}_seed={seed}_2024-01-01_10-00-00",
        "slurm-88123{n}",
    ],
)
@pytest.mark.parametrize("first_seed", [1, 42])
def test_seeds_times_counters_and_ids_in_names(path, first_seed):
    numbers = [(n, first_seed + n - 1) for n in range(1, 6)]
    cards = [card(path.format(n=n, seed=s), config={"lr": 1, "seed": s}) for n, s in numbers]
    assert [len(group) for group in members(cards)] == [5]


@pytest.mark.parametrize(
    "names", [("baseline", "ours"), ("net_v1", "net_v2"), ("resnet_18", "resnet_50"), ("a1", "b2")]
)
def test_names_that_a_person_chose_keep_runs_apart(names):
    cards = [card(name, config={"lr": 1, "seed": n}) for n, name in enumerate(names, 1)]
    assert members(cards) == []


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("{method}/run{n}", "x"),
        ("{method}_rep{n}", "x"),
        ("{method}-{seed}", "x"),
        ("{method}_{n}", "x"),
        ("{seed}", "{method}_seed{seed}"),
    ],
)
def test_methods_that_only_names_tell_apart_are_not_averaged(path, name):
    cards = []
    for place, (method, n) in enumerate((m, n) for m in ("base", "ours") for n in (1, 2, 3)):
        parts = {"method": method, "n": n, "seed": 40 + place}
        config = {"lr": 1, "seed": 40 + place, "exp_name": name.format(**parts)}
        cards.append(card(path.format(**parts), config=config))
    ids = [one.id for one in cards]
    assert members(cards) == [ids[:3], ids[3:]]
    assert members(cards[:4]) == [ids[:3]]


@pytest.mark.parametrize(
    "configs",
    [
        [{}, {}],
        [{"lr": 1}, {"lr": 1}],
        [{"seed": 1}, {"seed": 2}],
        [{"lr": 1, "seed": 7}, {"lr": 1, "seed": 7}],
        [{"lr": 1, "seed": -1}, {"lr": 1, "seed": 3}],
    ],
)
def test_retries_and_runs_without_evidence_are_not_seeds(configs):
    assert members([card(str(n), config=config) for n, config in enumerate(configs)]) == []


def test_a_retry_counts_once_and_is_no_lost_seed():
    cards = [card(f"run{at}", config={"lr": 1, "seed": n}) for at, n in enumerate((1, 1, 2))]
    (group,) = results_of(cards).groups
    assert (group.count, group.left_out) == ("2", {"run1": "it repeats seed 1"})


def test_lost_seeds_are_named_even_without_settings():
    config = {"lr": 1}
    cards = [card("seed-1", 1, config), card("seed-2", 1, config, end=End("failed"))]
    (group,) = results_of([*cards, card("seed-3", nan, config), card_of({}, "seed-4")]).groups
    assert group.count == "1 of 4"
    assert list(group.left_out) == ["seed-2", "seed-3", "seed-4"]
    assert group.notes()[0] == "seeds leaves out seed-2: it failed."


def test_the_user_sets_or_switches_off_groups():
    pair = seeds("x", [1, 2], {"lr": 1})
    assert members(pair, groups=False) == []
    assert members([pair[0], card("x/seed-1", config={"lr": 1}, labels=Labels(group=False))]) == []
    named = [card(id, config={"lr": id}, labels=Labels(group="g")) for id in "ab"]
    assert results_of(named).groups[0].notes() == ["The seeds of g also differ in lr."]
    rates = [card(id, config={"lr": v}) for id, v in (("a", 0.003), ("b", 0.003000000026077032))]
    assert [group.name for group in results_of(rates, group_by=("lr",)).groups] == ["lr=0.003"]
    with pytest.raises(SitegenError, match="'rate'"):
        members(pair, group_by=("rate",))


def test_a_users_group_never_spans_tasks():
    cards = [card(f"{env}{n}", config={"lr": 1, "env": env}) for env in "ab" for n in "xy"]
    assert members(cards, group_by=("lr",)) == [["ax", "ay"], ["bx", "by"]]


def test_the_parent_run_of_a_sweep_is_no_seed():
    parent = card_of({}, "run0", config={"lr": 1, "seed": 0}, end=End("finished"))
    children = [card(f"run{n}", config={"lr": 1, "seed": n}) for n in (1, 2)]
    assert members([parent, *children]) == [["run1", "run2"]]


def test_a_group_answers_to_the_id_that_the_first_release_gave_it():
    (group,) = results_of([card(f"sweep/lr1e-3/seed-{n}") for n in (1, 2)]).groups
    assert (group.id, group.aliases) == ("seeds~sweep/lr1e-3/seed-1", ["seeds~eed341b1a8d4"])
