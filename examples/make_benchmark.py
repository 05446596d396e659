"""Train the example benchmark again: python examples/make_benchmark.py

Three tabular methods learn three Gymnasium tasks, with five seeds each. Needs gymnasium, takes
half a minute on one core, and replaces examples/runs/tabular-rl.
"""

import json
import random
import shutil
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import gymnasium

BENCHMARK = Path(__file__).with_name("runs") / "tabular-rl"
METHODS = ("Q-learning", "SARSA", "Dyna-Q")
STEPS = {"CliffWalking-v1": 20_000, "FrozenLake-v1": 60_000, "Taxi-v4": 80_000}
SEEDS = range(1, 6)
ROWS = 50
LEARNING_RATE, DISCOUNT, EXPLORATION = 0.2, 0.99, 0.1
PLANNING_UPDATES = 4


def train(method: str, task: str, seed: int) -> Iterator[tuple[int, float, float]]:
    """Gives the step, and the mean return and length of the last 20 episodes."""
    chance = random.Random(seed)
    world = gymnasium.make(task, max_episode_steps=200)
    actions = range(world.action_space.n)
    values = [[0.0] * len(actions) for _ in range(world.observation_space.n)]

    def choose(state: int) -> int:
        if chance.random() < EXPLORATION:
            return chance.choice(actions)
        return chance.choice([one for one in actions if values[state][one] == max(values[state])])

    def learn(state: int, action: int, reward: float, ahead: float) -> None:
        values[state][action] += LEARNING_RATE * (reward + DISCOUNT * ahead - values[state][action])

    remembered, episodes, rewards = [], deque(maxlen=20), []
    state = world.reset(seed=seed)[0]
    action = choose(state)
    for step in range(1, STEPS[task] + 1):
        reached, reward, ended, timed_out, _ = world.step(action)
        following = choose(reached)
        ahead = values[reached][following] if method == "SARSA" else max(values[reached])
        learn(state, action, reward, ahead * (not ended))
        if method == "Dyna-Q":
            remembered.append((state, action, reward, reached, ended))
            for *move, then, over in chance.choices(remembered, k=PLANNING_UPDATES):
                learn(*move, max(values[then]) * (not over))
        rewards.append(reward)
        state, action = reached, following
        if ended or timed_out:
            episodes.append((sum(rewards), len(rewards)))
            state, rewards = world.reset()[0], []
            action = choose(state)
        if step % (STEPS[task] // ROWS) == 0:
            yield step, *map(fmean, zip(*episodes, strict=True))


def write_run(method: str, task: str, seed: int) -> None:
    folder = BENCHMARK / task / method / f"seed-{seed}"
    folder.mkdir(parents=True)
    settings = {"algo": method, "env_id": task, "seed": seed, "total_timesteps": STEPS[task]}
    settings |= {"learning_rate": LEARNING_RATE, "gamma": DISCOUNT, "epsilon": EXPLORATION}
    (folder / "config.json").write_text(json.dumps(settings, indent=2) + "\n")
    rows = [f"{step},{gain:.6g},{length:.6g}\n" for step, gain, length in train(method, task, seed)]
    (folder / "metrics.csv").write_text("timesteps,episode_return,episode_length\n" + "".join(rows))


if __name__ == "__main__":
    shutil.rmtree(BENCHMARK, ignore_errors=True)
    for task in STEPS:
        for method in METHODS:
            for seed in SEEDS:
                write_run(method, task, seed)
    (BENCHMARK / "sitegen.yml").write_text("title: Three tabular methods on three tasks\n")
