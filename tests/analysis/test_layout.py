from analysis_helpers import analysis_of, run_of, series

from sitegen.analysis.layout import layout as arrange


def layout(run, headline):
    return arrange(run, analysis_of(run.series).every_curve, headline)


def plotted(page):
    return {section.title: [plot.metrics for plot in section.plots] for section in page.sections}


def test_every_metric_has_one_place():
    metrics = {
        "step_time": [4, 5],
        "eval_loss": [3],
        "loss": [2, 1],
        "lr": [1e-4, 1e-4],
        "test_f1": [0.5],
        "rewards/only/mean": [1, 3],
        "reward": [1, 3],
        "completions/a": [7, 8],
        "completions/b": [8, 7],
    }
    page = layout(run_of(metrics), "reward")
    assert page.headline.metrics == ["reward"]
    assert list(plotted(page).items()) == [
        ("Losses", [["loss", "eval_loss"]]),
        ("completions", [["completions/a"], ["completions/b"]]),
        ("Progress and speed", [["step_time"]]),
    ]
    assert page.constants == {"lr": 1e-4, "test_f1": 0.5}
    assert page.same_as == {"reward": ["rewards/only/mean"]}


def test_units_never_share_a_plot():
    run = run_of({"loss": series([2, 1], unit="update"), "val_loss": series([3, 2], unit="epoch")})
    assert plotted(layout(run, None)) == {"Losses": [["loss"], ["val_loss"]]}


def test_a_flat_headline_is_still_drawn():
    page = layout(run_of({"reward": [0, 0]}), "reward")
    assert (page.headline.metrics, page.constants) == (["reward"], {})


def test_equal_values_at_other_steps_are_not_the_same_series():
    assert layout(run_of({"a": [1, 2], "b": series([1, 2], [5, 6])}), None).same_as == {}


def test_of_two_identical_series_the_result_is_shown():
    page = layout(run_of({"ep_len_mean": [1, 2], "ep_rew_mean": [1, 2]}), None)
    assert page.same_as == {"ep_rew_mean": ["ep_len_mean"]}
