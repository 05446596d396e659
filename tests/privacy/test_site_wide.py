"""A name that one run or page gives away goes from every other."""

import json

import pytest
from privacy_helpers import found
from site_helpers import catalogue, mkdocs, table_run, write
from store_helpers import sitegen

from sitegen import pipeline
from sitegen.model import Run
from sitegen.privacy.redact import mask_run, mask_texts
from sitegen.settings import Settings

TOKEN = "hf_" + "Qx7" * 12
PAGE = f"""---
title: Zebra results
author: Ann Quux
---

The zebra-ablate run ([report](PREFIXruns/zebra-ablate/index.md)), by Quux, with {TOKEN}.
![plot](figs/zebra.svg) [code](https://github.com/okapilab/code) [log](figs/log.txt)

```sitegen
runs: zebra-*
plot: zebra/loss
```
"""
NAMES = ("zebra", "quux", "okapilab", "jdoe", "asmith", TOKEN.lower())


@pytest.fixture
def project(tmp_path):
    runs = tmp_path / "runs"
    table_run(runs / "jdoe/ppo", {"wandb_project": "zebra", "out": "/home/jdoe/x"}, **points(1))
    table_run(runs / "asmith/ppo", {"username": "asmith"}, **points(2))
    config = {"run_name": "zebra-ablate", "image": "ghcr.io/lab/zebra:latest", "cwd": "~/zebra"}
    table_run(runs / "zebra-ablate", config | {"note": "for jdoe"}, **points(3))
    write(runs / "zebra-ablate/notes.md", "Thanks to Ann Quux of OkapiLab.")
    write(tmp_path / "docs/zebra.md", PAGE.replace("PREFIX", ""))
    write(tmp_path / "docs/figs/zebra.svg", "<svg><text>zebra</text></svg>")
    write(tmp_path / "docs/figs/log.txt", f"jdoe logged in with {TOKEN}")
    return tmp_path


def points(last):
    return {"step": [1, 2], "zebra/loss": [9, last]}


def test_an_anonymous_site(project):
    options = ["--docs", project / "docs", "--title", "Zebra", "--anonymous", "--strict"]
    for _ in ("cold", "cached"):
        sitegen("build", project / "runs", "-o", project / "site", *options)
        assert found(project / "site", *NAMES) == []
    ids = ["redacted1/ppo", "redacted2/ppo", "redacted3-ablate"]
    assert list(catalogue(project / "site")) == ids
    page = (project / "site/redacted3.html").read_text()
    assert 'href="runs/redacted3-ablate/index.html"' in page
    assert 'src="figs/redacted3.svg"' in page


def test_the_other_commands_are_anonymous_too(project):
    printed = sitegen("list", project / "runs", "--json", "--anonymous")
    assert "redacted3-ablate" in printed
    assert "zebra" not in printed + sitegen("table", project / "runs", "--anonymous")


def test_a_token_in_a_write_up_goes_by_default(project):
    sitegen("build", project / "runs", "-o", project / "site", "--docs", project / "docs")
    assert found(project / "site", TOKEN.lower()) == []
    assert "by Quux, with [redacted]" in (project / "site/zebra.html").read_text()


def test_by_default_a_user_goes_from_other_runs_but_moves_no_address(project):
    def ablation(*folders):
        runs = pipeline.collect(Settings(tuple(map(str, folders)))).runs
        return next(run for run in runs if run.id == "zebra-ablate")

    alone, among_others = ablation(project / "runs/zebra-ablate"), ablation(project / "runs")
    assert alone.load().config["note"] == "for jdoe"
    assert json.loads(among_others.files()["run.json"])["config"]["note"] == "for [redacted]"
    assert alone.digest == among_others.digest


@pytest.mark.parametrize(
    ("option", "words"),
    [("anonymous: true", NAMES), ("redact: [zebra, okapilab]", ("zebra", "okapilab"))],
)
def test_the_plugin_masks_the_site_that_it_runs_in(project, option, words):
    page = PAGE.replace("PREFIX", "experiments/")
    write(project / "docs/zebra.md", page)
    write(project / "docs/index.md", "# Home\n\n[Results](zebra.md)")
    config = f"""
site_name: Zebra
site_url: https://okapilab.github.io/zebra/
repo_url: https://github.com/okapilab/zebra
site_author: Ann Quux
nav: [index.md, Zebra: zebra.md, Code: "https://github.com/okapilab/zebra"]
theme: {{name: material, font: false}}
plugins: [search, {{sitegen: {{runs: runs, {option}}}}}]
"""
    write(project / "mkdocs.yml", config)
    mkdocs("build", "--strict", cwd=project)
    assert found(project / "site", *words, TOKEN.lower()) == []
    (results,) = project.glob("site/redacted*/index.html")
    assert "figure-1" in results.read_text()


def test_many_texts_are_masked_with_the_names_of_their_run():
    names = mask_run(Run("a", config={"out": "/home/jdoe/x"}), Settings()).names
    masked = mask_texts(["Hi JDoe", f"use {TOKEN}", "2 + 2"], names, Settings())
    assert masked == ["Hi [redacted]", "use [redacted]", "2 + 2"]


def test_a_linked_repository_goes_from_values_but_renames_no_setting(tmp_path):
    table_run(tmp_path / "a", {"use_vllm": True, "engine": "vllm"}, step=[1, 2], vllm_loss=[2, 1])
    write(table_run(tmp_path / "b", step=[1], loss=[2]) / "notes.md", "github.com/someone/vllm")
    run = pipeline.collect(Settings((str(tmp_path),), anonymous=True)).load("a")
    assert run.config == {"use_vllm": True, "engine": "[redacted]"}
    assert list(run.series) == ["vllm_loss"]
