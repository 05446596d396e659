from math import nan

from analysis_helpers import run_of

from sitegen.analysis.analyse import analyse
from sitegen.comparison.compare import compare
from sitegen.exports import summary as writer
from sitegen.settings import Settings
from sitegen.store.record import digest

OLD = run_of({"val_loss": [0.9, 0.5, 0.6]}, "old", config={"lr": 0.1, "output_dir": "a", "n": 1})
NEW = run_of({"val_loss": [0.9, 0.4, 0.7]}, "new", config={"lr": 0.2, "output_dir": "b", "n": 1})
SITE = "https://a.example/"


def summary(run, baseline, settings):
    analyses = [analyse(one, settings) for one in (run, baseline) if one]
    results = compare([analysis.card for analysis in analyses], settings)
    this, *other = (writer.Subject.of(analysis, results) for analysis in analyses)
    return writer.summary(this, other[0] if other else None, settings)


def test_one_run():
    text = summary(NEW, None, Settings(site_url=SITE))
    assert "| val_loss ↓ | 0.7 | 0.4 | step 2 |" in text
    assert "val_loss was best at step 2" in text
    assert f"[Full report]({SITE}runs/new/). Data digest `{digest(NEW)}`" in text


def test_deltas_follow_the_better_direction():
    text = summary(NEW, OLD, Settings())
    assert "best | 0.5 | 0.4 | -0.1 (better) |" in text
    assert "last | 0.6 | 0.7 | +0.1 (worse) |" in text
    assert "| :-- |\n| lr | 0.1 | 0.2 |\n\n" in text


def test_a_diverged_zero_is_no_improvement():
    broken = run_of({"loss": [3, 0], "grad_norm": [1, nan]})
    assert "better" not in summary(broken, run_of({"loss": [2, 1]}), Settings())


def test_a_lucky_or_unlucky_episode_gives_no_second_verdict():
    old = run_of({"reward": [50] * 30}, "old")
    new = run_of({"reward": [0] * 27 + [90, 90, 30]}, "new")
    text = summary(new, old, Settings())
    assert "score | 50 | 70 | +20 (better) |" in text
    assert "best | 50 | 90 | +40 |" in text and "last | 50 | 30 | -20 |" in text


def test_a_shorter_run_is_judged_at_the_shared_step():
    short = run_of({"val_loss": [0.8, 0.7]}, "short")
    text = summary(short, run_of({"val_loss": [0.9, 0.8, 0.5, 0.4]}, "long"), Settings())
    assert "best | 0.8 | 0.7 | -0.1 (better) at step 2 |" in text
    assert "worse" not in text


def test_other_objectives_and_other_tasks_get_no_verdict():
    dpo = {"eval_loss": [0.7, 0.5], "rewards/chosen": [0, 1], "rewards/rejected": [0, -1]}
    text = summary(run_of(dpo, "dpo"), run_of({"eval_loss": [0.7, 0.2]}, "sft"), Settings())
    text += summary(
        *(run_of({"reward": [0, len(e)]}, e, config={"env": e}) for e in ("a", "bb")), Settings()
    )
    assert "different quantities" in text and "different tasks" in text
    assert "worse" not in text and "better" not in text


def test_anonymous_has_no_link_or_digest():
    text = summary(NEW, None, Settings(site_url=SITE, anonymous=True))
    assert "example" not in text
    assert digest(NEW)[:8] not in text
