import pytest
from evaluation_helpers import RESULTS, analyses, harness, trained
from readers_helpers import write
from store_helpers import sitegen


def chain(root, settings, after=0.2):
    trained(root / "out/sft")
    trained(root / "out/dpo", (0.6, 0.5, 0.4))
    files = {
        f"evals/a/{RESULTS}": harness("out/sft/checkpoint-20", arc=0.8),
        f"evals/b/{RESULTS}": harness("out/dpo/checkpoint-30", arc=after),
    }
    name = "sitegen.yml" if isinstance(settings, str) else "args.json"
    return write(root, files | {f"out/dpo/{name}": settings})


@pytest.mark.parametrize(
    "settings",
    [
        {"model_name_or_path": "out/sft/checkpoint-20"},
        {"model_name_or_path": "/scratch/jdoe/project/out/sft/checkpoint-20"},
        {"actor_rollout_ref": {"model": {"path": "out/sft/checkpoint-20"}}},
        "parent: out/sft/checkpoint-20",
    ],
)
def test_a_stage_links_both_ways_and_reports_what_it_lost(tmp_path, settings):
    found = analyses(chain(tmp_path, settings))
    earlier, later = (found[run].recorded.lineage for run in ("out/dpo", "out/sft"))
    assert [(one.id, one.checkpoint) for one in earlier.earlier] == [("out/sft", "checkpoint-20")]
    assert [one.id for one in later.later] == ["out/dpo"]
    (lost,) = found["out/dpo"].card.findings
    assert (lost.kind, lost.level, lost.metric) == ("benchmark_lost", "warning", "arc/acc")
    assert "from 0.8 to 0.2" in lost.text


@pytest.mark.parametrize(
    "settings",
    [
        {"model_name_or_path": "lab/sft"},
        {"reward_model_path": "out/sft/checkpoint-20"},
        {"resume_from_checkpoint": "out/dpo/checkpoint-10"},
    ],
)
def test_other_paths_make_no_parent(tmp_path, settings):
    assert [one.card.parent for one in analyses(chain(tmp_path, settings)).values()] == [None] * 2


@pytest.mark.parametrize(("start", "after"), [(20, 0.795), (10, 0.2)])
def test_no_loss_is_reported_within_the_error_or_from_an_unevaluated_start(tmp_path, start, after):
    found = analyses(chain(tmp_path, {"model": f"out/sft/checkpoint-{start}"}, after))["out/dpo"]
    assert (found.card.parent, found.card.findings) == ("out/sft", [])


def test_a_runs_folder_stands_for_the_save_of_its_last_step(tmp_path):
    write(tmp_path, {f"evals/c/{RESULTS}": harness("out/sft/checkpoint-30", arc=0.7)})
    (lost,) = analyses(chain(tmp_path, "parent: out/sft"))["out/dpo"].card.findings
    assert "checkpoint-30 of out/sft: arc/acc went from 0.7 to 0.2" in lost.text


def test_the_summary_of_one_stage_reports_what_it_lost(tmp_path):
    root = chain(tmp_path, {"model_name_or_path": "out/sft/checkpoint-20"})
    assert "arc/acc went from 0.8 to 0.2" in sitegen("summary", root, "--run", "out/dpo")


def test_runs_that_name_each_other_have_no_lineage(tmp_path):
    write(chain(tmp_path, "parent: out/sft"), {"out/sft/sitegen.yml": "parent: out/dpo"})
    assert [one.card.parent for one in analyses(tmp_path).values()] == [None] * 2


def test_a_cached_card_follows_its_parents_scores(tmp_path):
    chain(tmp_path, {"model": "out/sft/checkpoint-20"})
    assert "benchmark_lost" in sitegen("list", tmp_path, "--json")
    write(tmp_path, {f"evals/a/{RESULTS}": harness("out/sft/checkpoint-20", arc=0.1)})
    assert "benchmark_lost" not in sitegen("list", tmp_path, "--json")
