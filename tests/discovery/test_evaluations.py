"""Which checkpoint a results file joins, and when it joins none."""

import pytest
from evaluation_helpers import LATER, RESULTS, analyses, harness, points, trained
from readers_helpers import read_runs, write
from site_helpers import contents
from store_helpers import sitegen as command

import sitegen

EVAL_INFO = {"overall": {"pc_success": 50.0, "n_episodes": 10}}


@pytest.fixture
def project(tmp_path):
    trained(tmp_path / "out/sft")
    trained(tmp_path / "out/dpo", (0.6, 0.5, 0.4))
    return tmp_path


@pytest.mark.parametrize(
    ("folder", "model"),
    [
        ("evals/x", "out/sft/checkpoint-20"),
        ("evals/x", "./out/sft/checkpoint-20/"),
        ("evals/x", "/scratch/jdoe/project/out/sft/checkpoint-20"),
        ("evals/x", "/cluster/saves/sft/checkpoint-20"),
        ("evals/x", "C:\\work\\out\\sft\\checkpoint-20"),
        ("out/dpo/baseline", "../sft/checkpoint-20"),
        ("out/sft/checkpoint-20", "."),
        ("out/sft/checkpoint-20/eval/lab__base", "lab/base"),
        ("out/sft/evals", "checkpoint-20"),
        ("out/sft/evals", "/old/name/checkpoint-20"),
        ("evals/step20", "out/sft"),
    ],
)
def test_it_joins_by_its_model_or_its_place(project, folder, model):
    runs = read_runs(write(project, {f"{folder}/{RESULTS}": harness(model, arc=0.5)}))
    assert sorted(runs) == ["out/dpo", "out/sft"]
    assert points(runs["out/sft"], "arc/acc") == {20: 0.5}
    assert runs["out/sft"].formats == ["huggingface", "lm-eval"]
    assert not runs["out/dpo"].benchmarks


@pytest.mark.parametrize(
    "path",
    ["evals/sft/checkpoint-20/eval_info.json", "evals/sft/000020/eval_info.json"],
)
def test_a_file_that_names_no_model_joins_by_its_path(project, path):
    runs = read_runs(write(project, {path: EVAL_INFO}))
    assert points(runs["out/sft"], "episodes/pc_success") == {20: 50}


def test_a_numbered_runs_results_are_no_evaluation(tmp_path):
    files = {"000123/log.csv": "step,loss\n1,2\n2,1\n", "000123/results.json": {"acc": 0.5}}
    (run,) = read_runs(write(tmp_path, files)).values()
    assert (run.summary, run.benchmarks) == ({"acc": 0.5}, [])


def test_a_files_name_may_give_the_run_the_task_and_the_step(project):
    files = {"evals/sft_step20.json": {"acc": 0.5}, "evals/dpo/gsm8k_step30.json": {"acc": 0.6}}
    runs = read_runs(write(project, files))
    assert points(runs["out/sft"], "eval/acc") == {20: 0.5}
    assert points(runs["out/dpo"], "gsm8k/acc") == {30: 0.6}


@pytest.mark.parametrize(
    ("folder", "model", "why"),
    [
        ("evals/x", "checkpoint-20", "It fits 2 runs alike."),
        ("evals/x", "out/grpo/checkpoint-20", "is no checkpoint of a run here"),
        ("evals/x", "lab/sft", "is no checkpoint of a run here"),
        ("evals/x", "out/sft/checkpoint-999", "never got as far as checkpoint-999"),
        ("out/sft/baseline", "lab/base", "is no checkpoint of a run here"),
        ("out/sft/checkpoint-10/e", "out/sft/checkpoint-20", "names another checkpoint"),
        ("out/sft/checkpoint-20/e", "out/dpo/checkpoint-20", "names another checkpoint"),
    ],
)
def test_one_that_fits_none_or_several_stands_alone_and_says_why(project, folder, model, why):
    runs = read_runs(write(project, {f"{folder}/{RESULTS}": harness(model, arc=0.5)}))
    assert [run.id for run in runs.values() if run.benchmarks] == [folder]
    assert why in runs[folder].problems[0].message


def test_another_seeds_checkpoint_is_not_taken_for_this_ones(tmp_path):
    trained(tmp_path / "seed1/sft")
    files = {f"evals/{RESULTS}": harness("/x/seed2/sft/checkpoint-20", arc=0.5)}
    assert not read_runs(write(tmp_path, files))["seed1/sft"].benchmarks


def test_a_relative_path_starts_in_its_own_project(tmp_path):
    for name, score in (("a", 0.1), ("b", 0.2)):
        trained(tmp_path / name / "out", (score, 0.05, 0.01))
        write(tmp_path, {f"{name}/evals/{RESULTS}": harness("out/checkpoint-20", arc=score)})
    runs = read_runs(tmp_path)
    assert {name: points(run, "arc/acc")[20] for name, run in runs.items()} == {
        "a/out": 0.1,
        "b/out": 0.2,
    }


def test_a_deleted_checkpoint_and_the_export_keep_their_scores(tmp_path):
    trained(tmp_path / "out", checkpoints=[30])
    files = {
        "out/model.safetensors": "weights",
        f"evals/a/{RESULTS}": harness("out/checkpoint-10", arc=0.1),
        f"evals/b/{RESULTS}": harness("./out", arc=0.3),
    }
    (run,) = read_runs(write(tmp_path, files)).values()
    assert points(run, "arc/acc") == {10: 0.1}
    assert [(c.name, c.size is not None, c.values.get("arc/acc")) for c in run.checkpoints] == [
        ("checkpoint-10", False, None),
        ("checkpoint-30", True, None),
        ("saved model", True, 0.3),
    ]


def test_results_without_a_log_are_one_run_a_model(tmp_path):
    files = {
        f"e/out__a__checkpoint-1/{RESULTS}": harness("out/a/checkpoint-1", arc=0.1),
        f"e/out__a__checkpoint-2/{RESULTS}": harness("out/a/checkpoint-2", arc=0.2),
        f"hub/{RESULTS}": harness("lab/small", arc=0.3),
        f"hub/{LATER}": harness("lab/large", arc=0.4),
    }
    runs = read_runs(write(tmp_path, files))
    assert sorted(runs) == ["e/out__a", "hub/large", "hub/small"]
    assert points(runs["e/out__a"], "arc/acc") == {1: 0.1, 2: 0.2}
    assert runs["hub/large"].summary["arc/acc"] == 0.4


def test_results_join_a_run_below_another_runs_argument(project):
    write(project, {f"evals/{RESULTS}": harness("out/sft/checkpoint-20", arc=0.5)})
    runs = sitegen.load(project / "out", project / "evals")
    assert [(run.id, len(run.benchmarks)) for run in runs] == [("dpo", 0), ("sft", 1)]


@pytest.mark.parametrize("left_out", ["out/sft", "evals"])
def test_exclude_leaves_out_a_runs_evaluations_and_a_folders(project, left_out):
    write(project, {f"evals/x/{RESULTS}": harness("out/sft/checkpoint-20", arc=0.5)})
    found = analyses(project, exclude=(left_out,))
    assert "out/dpo" in found
    assert not any(one.benchmarks.columns for one in found.values())


@pytest.mark.parametrize("separator", ["__", "_", "/"])
def test_no_output_has_the_folders_that_lead_to_a_model(tmp_path, separator):
    trained(tmp_path / "runs/sft")
    for end in ("sft/checkpoint-20", "sft/checkpoint-999", "other/checkpoint-1", "base"):
        model = f"/vast/jdoe/secret_lab/{end}"
        folder = model.replace("/", separator).lstrip("/")
        write(tmp_path, {f"runs/evals/{folder}/{RESULTS}": harness(model, arc=0.5)})
    assert "Built 4 runs" in command("build", tmp_path / "runs", "-o", tmp_path / "site")
    leaks = [
        name
        for name, data in contents(tmp_path / "site").items()
        if any(word in str(name).encode() + data for word in (b"jdoe", b"secret_lab", b"vast_"))
    ]
    assert leaks == []


@pytest.mark.parametrize(
    ("path", "run", "metric"),
    [
        ("results/sft_gsm8k_step20.json", "out/sft", "gsm8k/acc"),
        ("out/mytask-dpo-checkpoint-20.json", "out/dpo", "mytask/acc"),
        ("evals/sft_step20/squad.json", "out/sft", "squad/acc"),
        ("evals/2027-01-02/10-00-00_dpo_000020/scores.json", "out/dpo", "eval/acc"),
    ],
)
def test_a_name_that_fits_one_checkpoint_joins_it(project, path, run, metric):
    runs = read_runs(write(project, {path: {"acc": 0.5}}))
    assert sorted(runs) == ["out/dpo", "out/sft"]
    assert points(runs[run], metric) == {20: 0.5}


@pytest.mark.parametrize(
    "path",
    [
        "results/sft_v2_step20.json",
        "results/llama_step20.json",
        "results/gsm8k_step20.json",
        "results/sft_dpo_step20.json",
        "results/sft_gsm8k_step25.json",
        "other-project/results/sft_gsm8k_step20.json",
    ],
)
def test_a_name_that_fits_no_checkpoint_or_two_stands_alone(project, path):
    runs = read_runs(write(project, {path: {"acc": 0.5}}))
    assert len(runs) == 3 and not (runs["out/sft"].benchmarks or runs["out/dpo"].benchmarks)


def test_a_benchmarks_name_fits_the_only_run_with_that_checkpoint(tmp_path):
    trained(tmp_path / "sft")
    (run,) = read_runs(write(tmp_path, {"evals/gsm8k_step20.json": {"acc": 0.5}})).values()
    assert points(run, "gsm8k/acc") == {20: 0.5}


def test_lerobots_dated_folders_join_by_the_jobs_name(tmp_path):
    trained(tmp_path / "train/2027-01-01/12-00-00_pusht_act")
    trained(tmp_path / "train/2027-01-01/13-00-00_pusht_diffusion", (0.6, 0.5, 0.4))
    jobs = ["act_000010", "2027-01-02/10-00-00_pusht_act_000020", "aloha_act_000030"]
    runs = read_runs(write(tmp_path, {f"eval/{job}/eval_info.json": EVAL_INFO for job in jobs}))
    act = runs["train/2027-01-01/12-00-00_pusht_act"]
    assert points(act, "episodes/pc_success") == {10: 50, 20: 50}
    assert runs["eval/aloha_act_000030"].benchmarks
