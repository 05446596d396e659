import json

import pytest

import sitegen
from sitegen.analysis.analyse import analyse
from sitegen.settings import Settings


def save(folder, step, resumed, save_steps):
    history = [
        {"step": at, "loss": 1000 / at + (0.5 if resumed and at > 200 else 0)}
        for at in range(10, step + 1, 10)
    ]
    state = {"global_step": step, "log_history": history, "max_steps": 900}
    (folder / f"checkpoint-{step}").mkdir()
    text = json.dumps(state | {"save_steps": save_steps}, indent=2)
    (folder / f"checkpoint-{step}" / "trainer_state.json").write_text(text)


@pytest.mark.parametrize("save_steps", [100, 50])
def test_the_branch_that_a_resume_left_is_abandoned(tmp_path, save_steps):
    save(tmp_path, 200, False, 100)
    save(tmp_path, 300, False, 100)
    save(tmp_path, 250, True, save_steps)
    (run,) = sitegen.load(tmp_path)
    analysis = analyse(run, Settings())
    assert [(row.checkpoint.step, row.current) for row in analysis.checkpoints.rows] == [
        (200, True),
        (250, True),
        (300, False),
    ]
    assert (analysis.card.progress.step, analysis.card.headline.last.value) == (250, 4.5)
