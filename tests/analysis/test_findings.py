from math import inf, nan

import numpy as np
import pytest
from analysis_helpers import analysis_of, card_of, series
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sitegen.analysis.results import Point
from sitegen.model import Checkpoint, End, Labels, Plan

FALLING = 0.3 + 2 * np.exp(-np.linspace(0, 4, 100))
U_SHAPED = 0.5 + (np.linspace(0, 1, 100) - 0.4) ** 2


def only(metrics, **facts):
    (finding,) = card_of(metrics, **facts).findings
    return finding


def brief(finding):
    return finding.kind, finding.level, finding.metric, finding.step


@pytest.mark.parametrize("count", [8, 30, 200, 5000])
@pytest.mark.parametrize("jitter", [0, 0.03, 0.3])
def test_healthy_curves_get_no_warning(count, jitter):
    fall = np.exp(-np.linspace(0, 6, count))
    for seed in range(20):
        rng = np.random.default_rng(seed)
        supervised = {
            "loss": (0.3 + 2 * fall) * rng.lognormal(0, 2 * jitter, count),
            "val_loss": (0.4 + 2 * fall) * rng.lognormal(0, jitter / 5, count),
        }
        rl = {
            "reward": 100 * (1 - fall + rng.normal(0, jitter, count)),
            "loss": rng.normal(0, 1, count),
            "kl": rng.lognormal(-3, 1, count),
            "policy/Entropy": np.linspace(1, -1, count),
        }
        for metrics in (supervised, rl):
            assert [f.text for f in card_of(metrics).findings if f.level == "warning"] == []


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(
    st.dictionaries(
        st.sampled_from(
            ["loss", "val_loss", "reward", "kl", "grad_norm", "completions/clipped_ratio"]
        ),
        arrays(np.float64, st.integers(1, 60)),
    )
)
def test_any_numbers_give_a_card_whose_best_is_finite(metrics):
    card = card_of(metrics, checkpoints=[Checkpoint("a", 1), Checkpoint("b", 9)])
    assert not (card.headline and card.headline.best) or np.isfinite(card.headline.best.value)
    assert all(finding.metric in metrics for finding in card.findings)


def test_a_zero_loss_beside_nan_gradients_is_divergence():
    card = card_of({"loss": [3, 2, 0, 0], "grad_norm": [1, 1, nan, nan]})
    assert list(map(brief, card.findings)) == [("diverged", "warning", "loss", 3)]
    assert (card.headline.best, card.headline.diverged) == (Point(2, 2), True)
    assert card_of({"loss": [3, 2, 0, 0], "grad_norm": [1, 1, 0, 0]}).findings == []


@pytest.mark.parametrize("tail", [[inf] + [nan] * 19, [1e12] * 20, [2.5] * 20])
def test_a_loss_that_never_comes_back_diverged(tail):
    assert brief(only({"loss": [*FALLING, *tail]})) == ("diverged", "warning", "loss", 101)


def test_scattered_non_finite_values_make_one_finding():
    finding = only({"loss": [3, nan, 2, 1], "grad_norm": [1, inf, 1, 1]})
    assert brief(finding) == ("non_finite", "warning", "loss", 2)
    assert "grad_norm" in finding.text
    assert only({"loss": [3, 2, 1], "grad_norm": [1, inf, 1]}).level == "note"


def test_a_spike_in_several_metrics_is_one_finding():
    kl, loss = np.full(20, 0.05), np.full(20, 0.005)
    kl[15], loss[15] = 24.155, 3.848
    finding = only({"reward": np.linspace(0, 1, 20), "kl": kl, "loss": loss})
    assert brief(finding) == ("spike", "warning", "kl", 16)
    assert finding.text == (
        "kl spiked to 24.2 at step 16, against about 0.05 around it. So did loss (3.85)."
    )


def test_a_spike_below_the_starting_loss_is_found():
    loss = FALLING.copy()
    loss[80] = 1.8
    assert brief(only({"loss": loss})) == ("spike", "warning", "loss", 81)


def test_overfitting_names_the_checkpoint_to_use():
    metrics = {"loss": FALLING, "val_loss": U_SHAPED}
    last = Checkpoint("last", 100, size=1)
    finding = only(metrics, checkpoints=[Checkpoint("early", 41, size=1), last])
    assert brief(finding) == ("overfit", "warning", "val_loss", 41)
    assert finding.text.endswith("The checkpoint to use is early.")
    assert "not on disk" in only(metrics, checkpoints=[Checkpoint("early", 41), last]).text
    assert "No checkpoint from step 41 was kept" in only(metrics, checkpoints=[last]).text


def test_overfitting_is_a_note_while_the_score_improves():
    finding = only({"loss": FALLING, "val_loss": U_SHAPED, "val_acc": np.linspace(0, 1, 100)})
    assert (finding.kind, finding.level) == ("overfit", "note")


def test_best_not_last():
    finding = only({"val_loss": [0.9, 0.4, 0.7]})
    assert (finding.kind, finding.step) == ("best_not_last", 2)
    assert card_of({"val_loss": [0.9, 0.4, 0.401]}).findings == []
    collapse = only({"reward": [*range(100), *[10] * 50]})
    assert brief(collapse) == ("best_not_last", "warning", "reward", 100)


def test_stopping_short_of_the_plan():
    finding = only({"loss": FALLING}, plan=Plan(400), end=End("incomplete"))
    assert finding.text == "The files stop at step 100 of 400 planned (25%)."
    assert card_of({"loss": FALLING}, plan=Plan(101)).findings == []
    assert brief(only({}, end=End("failed"))) == ("stopped_early", "warning", None, None)


def test_a_restart_is_a_note():
    loss = series([4, 3, 2, 3, 2], [1, 2, 3, 2, 3], superseded=[0, 1, 1, 0, 0])
    assert brief(only({"loss": loss})) == ("restarted", "note", "loss", 2)


def test_truncated_completions():
    finding = only({"reward": [1, 2, 3], "completions/clipped_ratio": [0.867, 0.9953, 0.99]})
    assert finding.text.startswith("87-99.5% of completions were cut")
    assert card_of({"reward": [1, 2], "completions/clipped_ratio": [0.9, 0.1]}).findings == []


@pytest.mark.parametrize(
    "metrics",
    [
        {"reward": [0] * 10},
        {"reward": range(10), "frac_reward_zero_std": [0.95] * 10},
        {"reward": range(10), "reward_std": [0] * 10},
    ],
)
def test_no_reward_signal(metrics):
    assert only(metrics).kind == "no_reward_signal"


def test_a_mistyped_headline_is_reported():
    assert "Nearest: loss." in only({"loss": [2, 1]}, labels=Labels(headline="los")).text


def test_the_losses_of_classic_rl_may_jump():
    loss = series([0.1] * 30 + [50] + [0.1] * 30, unit="environment step")
    assert card_of({"ep_rew_mean": range(61), "train/loss": loss}).findings == []


def test_a_crash_after_divergence_is_the_same_event():
    finding = only({"loss": [3, 2, nan]}, end=End("failed", "Exit code 1."))
    assert finding.text.endswith("The run failed at step 3. Exit code 1.")


def test_advice_follows_the_headline_where_the_trainer_tracked_another_metric():
    saved = [Checkpoint("two", 2, size=1), Checkpoint("three", 3, size=1, best=True)]
    finding = only({"val_acc": [0.1, 0.9, 0.8]}, checkpoints=saved)
    assert finding.text.endswith("The checkpoint to use is two.")
    unnumbered = [Checkpoint("last.pt", size=1)]
    assert "checkpoint" not in only({"val_acc": [0.1, 0.9, 0.8]}, checkpoints=unnumbered).text


def test_a_loss_of_zero_throughout_has_learned_nothing():
    saved = [Checkpoint("a", 5, best=True), Checkpoint("b", 10)]
    analysis = analysis_of({"loss": [0] * 10, "grad_norm": [0] * 10}, checkpoints=saved)
    assert list(map(brief, analysis.card.findings)) == [("nothing_learned", "warning", "loss", 1)]
    assert analysis.card.headline.best is analysis.card.headline.score.value is None
    assert not any(row.best for row in analysis.checkpoints.rows)
    assert card_of({"loss": [0] * 9, "reward": range(9)}).findings == []


def test_overfitting_shows_through_a_jumpy_validation_loss():
    jumpy = np.random.default_rng(1).uniform(2.6, 6, 20)
    finding = only({"loss": FALLING[::4], "val_loss": [2.3, 2.2, 2.1, 2, 1.9, *jumpy]})
    assert brief(finding) == ("overfit", "warning", "val_loss", 5)


def test_a_few_failed_episodes_are_no_decline():
    returns = np.full(150, 1000.0)
    returns[[40, 70, 100, 141, 146]] = 100
    assert card_of({"return": returns}).findings == []


def test_a_constant_positive_return_may_be_the_maximum():
    assert only({"return": [500] * 10}).level == "note"
    assert only({"return": [-200] * 10}).level == "warning"


def test_a_resume_at_the_last_step_and_one_that_was_given_up():
    steps = [*range(11), *range(10, 41), 10, 11]
    superseded = [place in (10, 42, 43) for place in range(44)]
    assert only({"return": series(steps, steps, superseded=superseded)}).text == (
        "Training resumed at step 10. A resume at step 10 was given up, and does not count."
    )
