"""The manual builds, and its examples run as they are written."""

import json
import re
import shlex
import shutil
import sys

import pytest
from site_helpers import ROOT, mkdocs, run, sitegen

from sitegen.cli.main import main


def examples(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def test_the_manual_and_its_demo_build(tmp_path):
    mkdocs("build", "--strict", "-d", tmp_path, cwd=ROOT)
    listed = json.loads((tmp_path / "demo/runs.json").read_text())["runs"]
    examples = {folder.name for folder in (ROOT / "examples/runs").iterdir() if folder.is_dir()}
    assert {run["id"].split("/")[0] for run in listed} == examples


@pytest.mark.parametrize("page", ["index.md", "citing.md", "archiving.md", "privacy.md"])
def test_the_commands_run(tmp_path, page):
    for name in ("examples/runs", "runs"):
        shutil.copytree(ROOT / "examples/runs", tmp_path / name)
    lines = "".join(examples(page, "sh")).replace("\\\n", "").splitlines()
    commands = [shlex.split(line)[1:] for line in lines if line.startswith("sitegen ")]
    assert commands
    for arguments in commands:
        sitegen(*arguments, cwd=tmp_path)


def test_the_python_example_runs():
    (code,) = examples("settings.md", "python")
    assert "rollout/ep_rew_mean" in run(sys.executable, "-c", code, cwd=ROOT).stdout


def test_every_option_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
    for name in main.list_commands(None):
        for option in main.get_command(None, name).params:
            spellings = [word for word in option.opts + option.secondary_opts if word[0] == "-"]
            assert not spellings or any(word in manual for word in spellings), (name, spellings)
