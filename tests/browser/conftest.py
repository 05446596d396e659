import math

import numpy as np
import pytest
from overview_helpers import open_page
from site_helpers import sitegen, table_run, trainer_run, write

WRITE_UP = """# Does the rate matter?

Before.

```sitegen
plot: eval_reward
runs: [sweep/slow, sweep/fast]
```

Between.

```sitegen
table: [lr]
runs: sweep
groups: false
```

[The tuned run](runs/tuned/index.md)
"""


def long_loss():
    loss = np.round(1 + np.random.default_rng(0).random(50_000) / 10, 6)
    loss[31_337] = 77
    return loss


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("browser")
    runs = root / "runs"
    trainer_run(
        runs / "tuned",
        {
            "loss": [1.0, 0.8, 0.6, 0.5, 0.4, 0.1 + 0.2],
            "eval_loss": [None, 0.9, None, 0.4, None, 0.7],
            "grad_norm": [10, 0, 0, math.nan, math.inf, 2],
            "learning_rate": [1e-4] * 6,
        },
        checkpoints=[20, 40, 50],
    )
    write(runs / "tuned/notes.md", "Trained on *aardvark* data.")
    write(runs / "tuned/sitegen.yml", "aliases: [old/name]")
    steps = [*range(150), *range(100, 200)]
    table_run(runs / "resumed", step=steps, loss=[2 - i / 250 for i in range(250)])
    table_run(runs / "long", step=range(50_000), loss=long_loss())
    table_run(runs / "ppo_lr3e-4_seed1", step=[5], reward=[1e-4])
    for seed in (1, 2, 3):
        slow, fast = runs / f"sweep/slow/seed-{seed}", runs / f"sweep/fast/seed-{seed}"
        table_run(slow, {"lr": 1e-4, "seed": seed}, step=[0, 10, 20], eval_reward=[0, 0.5, seed])
        end = 10 + 10 * seed
        table_run(fast, {"lr": 3e-3, "seed": seed}, step=[0, end], eval_reward=[0, end])
    for i in range(9):
        table_run(runs / f"widths/w{i}", {"width": 2**i}, step=[0, 1], accuracy=[0, (i + 1) / 10])
    write(root / "docs/rates.md", WRITE_UP)
    url = "https://example.org/repo/"
    sitegen("build", runs, "-o", root / "site", "--docs", root / "docs", "--site-url", url)
    return root / "site"


@pytest.fixture(scope="session")
def hosted(site, host):
    return host(site)


@pytest.fixture(params=["file", "sub-path"])
def base(request, site, hosted):
    return hosted if request.param == "sub-path" else site.as_uri() + "/"


@pytest.fixture(scope="session")
def plots_site(tmp_path_factory, host):
    """The address of a site with many lines, many plots and awkward numbers."""
    root = tmp_path_factory.mktemp("plots")
    runs = root / "runs"
    clocks = {"step": [10, 20, 30], "epoch": [0.5, 1, 1.5], "elapsed_time": [1, 2, 3]}
    table_run(runs / "digits", **clocks, loss=[12345.678, 7.654321, 0.1], kl=[3, 0.5, 0.09])
    for i in range(12):
        loss, kl = [2, 1 + i / 20], [0, 0.6 + i / 10_000]
        table_run(runs / f"dozen/r{i:02}", {"width": i}, step=[0, 10], loss=loss, kl=kl)
    layers = {
        f"layers.{i}.mlp.{part}": [i, 1 + k, 0.5]
        for i in range(16)
        for k, part in enumerate(["down", "up"])
    }
    same = {"loss": [3, 2, 1], "objective": [3, 2, 1]}
    table_run(runs / "wide", step=[0, 500, 1000], **same, momentum=[0.9] * 3, **layers)
    sitegen("build", runs, "-o", root / "site")
    return host(root / "site")


@pytest.fixture
def visit(page, tmp_path_factory):
    return lambda address: open_page(page, tmp_path_factory, address)
