from math import nan

import numpy as np
import pytest
from analysis_helpers import card_of

from sitegen.analysis.config import varying_settings
from sitegen.comparison.groups import find_groups
from sitegen.comparison.spread import band, t95
from sitegen.errors import SitegenError
from sitegen.model import End, Labels
from sitegen.settings import Settings


def card(id, last=1.0, config=None, **facts):
    return card_of({"reward": [0, last]}, id, config=config or {}, **facts)


def members(cards, **settings):
    return [group.members for group in find_groups(cards, Settings(**settings))]


def test_finals_one_two_three():
    (group,) = find_groups([card(f"ppo/seed-{n}", n) for n in (1, 2, 3)], Settings())
    assert (group.name, group.last.n, group.last.mean) == ("ppo", 3, 2)
    assert (group.last.sd, group.last.interval) == pytest.approx((1, 2.484), abs=1e-3)


@pytest.mark.parametrize(("n", "t"), [(2, 12.7062), (3, 4.3027), (10, 2.2622), (1001, 1.9623)])
def test_students_t(n, t):
    assert t95(n) == pytest.approx(t, abs=1e-4)


def test_seeds_may_differ_in_paths_names_and_times():
    first = {"seed": 1, "output_dir": "~/a", "run_name": "x", "start_time": 1, "data": "~/d/imdb"}
    second = {"seed": 2, "output_dir": "b", "run_name": "y", "start_time": 2, "data": "/mnt/imdb"}
    assert members([card("a", config=first), card("b", config=second)]) == [["a", "b"]]


@pytest.mark.parametrize(
    "key", ["lr", "env_id", "model_name_or_path", "data_path", "lora_rank", "per_device_batch_size"]
)
def test_a_real_setting_keeps_runs_apart(key):
    cards = [card(name, config={"seed": n, key: name}) for n, name in enumerate("ab")]
    assert members(cards) == []
    assert varying_settings(cards) == [key]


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


def test_names_tell_experiments_apart_where_settings_do_not():
    ids = ["a2c_seed1", "a2c_seed2", "ppo_seed1", "ppo_seed2"]
    assert members([card(id) for id in ids]) == [ids[:2], ids[2:]]
    stated = [card(id, config={"lr": 1, "seed": int(id[-1])}) for id in ids]
    assert members(stated) == [ids[:2], ids[2:]]


def test_a_retry_counts_once():
    cards = [card(id, config={"lr": 1, "seed": n}) for id, n in (("a", 1), ("b", 1), ("c", 2))]
    (group,) = find_groups(cards, Settings())
    assert (group.last.n, group.left_out) == (2, {"b": "it repeats seed 1"})


def test_failed_seeds_are_named():
    cards = [card("seed-1"), card("seed-2", end=End("failed")), card("seed-3", nan)]
    (group,) = find_groups([*cards, card_of({}, "seed-4")], Settings())
    assert group.last.n == 1
    assert group.left_out == {
        "seed-2": "it failed",
        "seed-3": "its last value is not finite",
        "seed-4": "it has no results",
    }


def test_a_groups_id_survives_a_new_seed():
    two, three = ([card(f"x/seed-{n}") for n in range(count)] for count in (2, 3))
    assert find_groups(two, Settings())[0].id == find_groups(three, Settings())[0].id


def test_the_user_sets_or_switches_off_groups():
    seeds = [card("seed-1", config={"lr": 1}), card("seed-2", config={"lr": 2})]
    assert find_groups(seeds, Settings())[0].differing == ["lr"]
    assert members(seeds, groups=False) == []
    assert members([seeds[0], card("seed-2", labels=Labels(group=False))]) == []
    assert members([card(id, labels=Labels(group="g")) for id in "ab"]) == [["a", "b"]]
    assert members([*seeds, card("z", config={"lr": 2})], group_by=("lr",)) == [["seed-2", "z"]]
    with pytest.raises(SitegenError, match="'rate'"):
        members(seeds, group_by=("rate",))


def test_the_band_interpolates_and_never_extrapolates():
    seeds = [([0, 10, 20], [0, 10, 20]), ([5, 15], [7, 17])]
    found = band([(np.array(step, float), np.array(value, float)) for step, value in seeds])
    assert found.step.tolist() == [0, 5, 10, 15, 20]
    assert found.n.tolist() == [1, 2, 2, 2, 1]
    assert found.mean.tolist() == [0, 6, 11, 16, 20]
    assert found.high == pytest.approx([nan, 18.706, 23.706, 28.706, nan], abs=1e-3, nan_ok=True)


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("{method}/run{n}", "x"),
        ("{method}_rep{n}", "x"),
        ("{method}-{seed}", "x"),
        ("{method}/{random}", "x"),
        ("{random}", "{method}_seed{seed}"),
    ],
)
def test_methods_that_only_names_tell_apart_are_not_averaged(path, name):
    cards = []
    for place, (method, n) in enumerate((m, n) for m in ("base", "ours") for n in (1, 2, 3)):
        parts = {"method": method, "n": n, "seed": 40 + place, "random": "uvwxyz"[place]}
        config = {"lr": 1, "seed": 40 + place, "exp_name": name.format(**parts)}
        cards.append(card(path.format(**parts), config=config))
    ids = [one.id for one in cards]
    assert sorted(members(cards)) == [ids[:3], ids[3:]]
    assert members(cards[:4]) == [ids[:3]]


def test_seeds_that_are_not_alike_say_so():
    short = card_of({"reward": [0, 1, 2]}, "seed-1", config={"lr": 1})
    long = card_of({"reward": [0, 1, 2, 3]}, "seed-2", config={"lr": 2})
    assert find_groups([short, long], Settings())[0].caveats == [
        "also differ in lr",
        "end at different points, from step 3 to 4",
    ]


def test_equal_seeds_have_no_spread():
    (group,) = find_groups([card(f"seed-{n}", 0.1) for n in range(3)], Settings())
    assert (group.last.mean, group.last.sd, group.caveats) == (0.1, 0, [])


def test_the_parent_run_of_a_sweep_is_no_seed():
    parent = card_of({}, "a", config={"lr": 1, "seed": 0}, end=End("finished"))
    seeds = [card(id, config={"lr": 1, "seed": n}) for n, id in enumerate("bc", 1)]
    assert members([parent, *seeds]) == [["b", "c"]]


def test_a_groups_name_marks_what_differs_inside_it():
    cards = [
        card(f"{box}/ppo", config={"lr": 1, "seed": n}) for n, box in enumerate(("x/a", "x/b"))
    ]
    assert find_groups(cards, Settings())[0].name == "x/*/ppo"
