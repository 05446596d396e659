"""What a later training wrote into a run's folder is not that run's."""

import numpy as np
import pytest
from discovery_helpers import load, write_events
from readers_helpers import write

STEPS, RETURNS = [1000, 2000, 3000, 4000], [-81.237, 12.904, 77.315, 140.682]


@pytest.mark.parametrize("repeats", [True, False])
def test_evaluations_and_best_model_leave_only_if_they_repeat_a_run_below(tmp_path, repeats):
    logs = tmp_path / "logs"
    write_events(logs, [(s, {"rollout/ep_rew_mean": s / 7}) for s in STEPS])
    rows = [
        (s, {"rollout/ep_rew_mean": s / 9, "eval/mean_reward": value if repeats else value / 3})
        for s, value in zip(STEPS, RETURNS, strict=True)
    ]
    write_events(logs / "tuned", rows)
    results = np.array(RETURNS)[:, None]
    np.savez(logs / "evaluations.npz", timesteps=STEPS, results=results, ep_lengths=results * 0)
    write(logs, {"best_model.zip": b"PK"})
    runs = load(tmp_path)
    assert set(runs) == {"logs", "logs/tuned"}
    assert ("eval/mean_reward" in runs["logs"].series) != repeats
    assert bool(runs["logs"].checkpoints) != repeats
