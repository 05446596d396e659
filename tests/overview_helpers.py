import json
from functools import cache

from site_helpers import table_run, trainer_run, write

from sitegen.settings import Settings
from sitegen.site.build import build_site

LEVELS = {"ppo": 10, "sac": 30, "td3": 29.5}
TASKS = {"Ant-v4": 1, "Hopper-v4": 10, "Walker2d-v4": 100}
WRITE_UP = """# Paper

这一页讨论了梯度裁剪的效果。

```sitegen
plot: headline
runs: control
id: curves
ylim: [auto, 5000]
columns: 2
```

```sitegen
plot: headline
runs: control
aggregate: true
id: intervals
xlim: [-1, auto]
```

```sitegen
table: headline
runs: control/Ant-v4__*
width: half
id: left
```

```sitegen
plot: eval_loss
runs: [lm/long, sweep/trial-001]
width: half
id: right
```

1. An item

    ```sitegen
    table: headline
    runs: lm
    id: listed
    ```

> ```sitegen
> plot: eval_loss
> runs: lm
> id: quoted
> ```

```sitegen
plot: headline
runs: control
profile: true
id: shares
```
"""


def benchmark(folder):
    """Each run ends at (its method's level + its seed) times its task's scale."""
    for task, scale in TASKS.items():
        for method, level in LEVELS.items():
            for seed in (1, 2, 3):
                config = {"env_id": task, "exp_name": method, "seed": seed}
                returns = [0, scale, (level + seed) * scale]
                run = folder / f"{task}__{method}__{seed}"
                table_run(run, config, global_step=[0, 50, 100], episodic_return=returns)


def sweep(folder):
    """The rate decides the accuracy, the optimizer shifts it a little, and nothing else counts."""
    for i in range(56):
        config = {"lr": (i // 2 + 1) / 1000, "optimizer": ["adam", "sgd"][i % 2]}
        config |= {name: i * 7 % prime for name, prime in zip("abcd", (3, 5, 11, 13), strict=True)}
        accuracy = round(0.3 + i // 2 / 50 - i % 2 * 0.101, 3)
        table_run(folder / f"trial-{i:03}", config, step=[0, 10], val_accuracy=[0.1, accuracy])


def studies_site(tmp_path_factory):
    """A site with a benchmark, a sweep and a few language models, built once."""
    return _built(tmp_path_factory.getbasetemp() / "studies")


@cache
def _built(root):
    runs = root / "runs"
    benchmark(runs / "control")
    sweep(runs / "sweep")
    write(runs / "control/sitegen.yml", "title: Control tasks")
    trainer_run(runs / "lm/short", {"eval_loss": [3, 2], "learning_rate": [0.5, 0]}, finished=False)
    trainer_run(runs / "lm/long", {"eval_loss": [4, 3, 2.5, 2, 1.5, 1.2, 1.1, 1]})
    table_run(runs / "lm/plain", step=range(10, 90, 10), val_loss=[5, 4, 3, 3, 3, 3, 2.5, 2.6])
    for name in ("short", "long"):
        write(runs / f"lm/{name}/sitegen.yml", json.dumps({"title": "GPT", "tags": ["x", name]}))
    notes = f"Unlike trial-033. {'Filler. ' * 500}这次实验使用了学习率预热策略。"
    write(runs / "lm/plain/notes.md", notes)
    write(root / "docs/paper.md", WRITE_UP)
    build_site(Settings(runs=(str(runs),), docs=str(root / "docs"), jobs=1), root / "site")
    return root / "site"


def open_page(page, tmp_path_factory, address):
    """Opens a page of `studies_site` from disk."""
    page.goto(f"{studies_site(tmp_path_factory).as_uri()}/{address}")
    return page


def names(within):
    """The full names of a leaderboard's rows."""
    within.locator(".sg-ranking").first.wait_for(state="attached")
    links = within.locator(".sg-name:visible")
    return links.evaluate_all("(all) => all.map((link) => link.ariaLabel)")


def copied(page, within, kind):
    within.get_by_label("Copy the table").click()
    within.get_by_role("button", name=kind).click()
    page.locator(".sg-toast").last.wait_for()
    return page.evaluate("navigator.clipboard.readText()")
