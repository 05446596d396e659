from math import nan

from analysis_helpers import run_of

from sitegen.exports.summary import summary
from sitegen.settings import Settings
from sitegen.store.record import digest

OLD = run_of({"val_loss": [0.9, 0.5, 0.6]}, "old", config={"lr": 0.1, "output_dir": "a", "n": 1})
NEW = run_of({"val_loss": [0.9, 0.4, 0.7]}, "new", config={"lr": 0.2, "output_dir": "b", "n": 1})
SITE = "https://a.example/"


def test_one_run():
    text = summary(NEW, None, Settings(site_url=SITE))
    assert "| val_loss ↓ | 0.7 | 0.4 | step 2 |" in text
    assert "val_loss was best at step 2" in text
    assert f"[Full report]({SITE}runs/new/). Data digest `{digest(NEW)}`" in text


def test_deltas_follow_the_better_direction():
    text = summary(NEW, OLD, Settings())
    assert "best | 0.5 | 0.4 | -0.1000 (better) |" in text
    assert "last | 0.6 | 0.7 | +0.1000 (worse) |" in text
    assert "| :-- |\n| lr | 0.1 | 0.2 |\n\n" in text


def test_a_diverged_zero_is_no_improvement():
    broken = run_of({"loss": [3, 0], "grad_norm": [1, nan]})
    assert "better" not in summary(broken, run_of({"loss": [2, 1]}), Settings())


def test_anonymous_has_no_link_or_digest():
    text = summary(NEW, None, Settings(site_url=SITE, anonymous=True))
    assert "example" not in text
    assert digest(NEW)[:8] not in text
