"""Train the example run with pictures and videos again: python examples/make_video_run.py

Needs stable-baselines3, tensorboard, imageio-ffmpeg and Pillow. Takes about a minute on one core,
and replaces cartpole-video in examples/runs.
"""

import math
import shutil
from pathlib import Path

import gymnasium
import imageio
import numpy as np
import torch
from PIL import Image, ImageDraw
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from torch.utils.tensorboard import SummaryWriter

RUN = Path(__file__).with_name("runs") / "cartpole-video"
STAGE = 2048  # environment steps between two evaluations
STAGES = 12
NOTES = """\
PPO on CartPole, logged with pictures, videos and histograms.

The `policy` pictures show what the agent does for each angle of the pole (left to right) and each
angular velocity (bottom to top): blue pushes left, orange pushes right. This is the last one:

![The final policy](policy.png)
"""
LABELS = "title: CartPole, with videos\ntags: [media]\n"


def frame(state):
    picture = Image.new("RGB", (640, 384), "white")
    draw = ImageDraw.Draw(picture)
    x, angle = 320 + 120 * state[0], state[2]
    draw.line([0, 310, 640, 310], "#59626e", 3)
    draw.rounded_rectangle([x - 50, 270, x + 50, 308], 8, "#0072b2")
    draw.line([x, 280, x + 200 * math.sin(angle), 280 - 200 * math.cos(angle)], "#d55e00", 14)
    return np.asarray(picture.reduce(2))


def record_episode(model, path):
    env = gymnasium.make("CartPole-v1", max_episode_steps=300)
    state, _ = env.reset(seed=0)
    frames, done = [], False
    while not done:
        frames.append(frame(state))
        state, _, fell, timed_out, _ = env.step(int(model.predict(state)[0]))
        done = fell or timed_out
    path.parent.mkdir(parents=True, exist_ok=True)
    imageio.mimwrite(path, frames, fps=50, quality=4)


def policy_picture(model):
    angle, velocity = np.meshgrid(np.linspace(-0.2, 0.2, 240), np.linspace(2, -2, 160))
    states = np.stack([0 * angle, 0 * angle, angle, velocity], -1).reshape(-1, 4)
    with torch.no_grad():
        chances = model.policy.get_distribution(torch.tensor(states)).distribution.probs
    right = chances[:, 1].numpy().reshape(*angle.shape).round(2)
    colours = np.array([[0, 114, 178], [255, 255, 255], [213, 94, 0]])
    channels = [np.interp(right, [0, 0.5, 1], channel) for channel in colours.T]
    return np.stack(channels, -1).astype(np.uint8)


def main():
    shutil.rmtree(RUN, ignore_errors=True)
    torch.set_num_threads(1)
    model = PPO("MlpPolicy", "CartPole-v1", n_steps=512, n_epochs=4, seed=0)
    judge = Monitor(gymnasium.make("CartPole-v1"))
    judge.reset(seed=0)
    with SummaryWriter(RUN) as writer:
        for stage in range(STAGES + 1):
            step = stage * STAGE
            if stage:
                model.learn(STAGE, reset_num_timesteps=False)
            reward, _ = evaluate_policy(model, judge, 5, deterministic=False)
            writer.add_scalar("eval/mean_reward", reward, step)
            writer.add_image("policy", policy_picture(model), step, dataformats="HWC")
            for name in ("action_net", "value_net"):
                weights = getattr(model.policy, name).weight
                writer.add_histogram(f"weights/{name}", weights, step, bins=30)
            if stage % 3 == 0:
                record_episode(model, RUN / f"videos/episode_step_{step}.mp4")
    (events,) = RUN.glob("events.*")
    events.rename(RUN / ".".join(events.name.split(".")[:4]))  # without the machine's name
    Image.fromarray(policy_picture(model)).save(RUN / "policy.png")
    (RUN / "notes.md").write_text(NOTES)
    (RUN / "sitegen.yml").write_text(LABELS)


if __name__ == "__main__":
    main()
