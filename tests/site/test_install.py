import shutil
import sys

from site_helpers import ROOT, catalogue, run
from store_helpers import git


def test_a_wheel_from_a_git_url_builds_a_site_outside_the_checkout(tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    for name in ("sitegen", "theme"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    for command in ("init", "add .", "commit -m Source"):
        git(source, *command.split())
    pip, offline = (sys.executable, "-m", "pip"), ("--no-deps", "--no-index")
    run(*pip, "wheel", *offline, "--no-build-isolation", f"git+{source.as_uri()}", cwd=tmp_path)
    run(*pip, "install", *offline, "--target", installed, *tmp_path.glob("*.whl"))

    def files(folder):
        found = (path for path in folder.rglob("*.*") if "__pycache__" not in path.parts)
        return {path.relative_to(folder) for path in found}

    assert files(installed / "sitegen/theme") == files(source / "theme")
    assert files(installed / "sitegen") > files(source / "sitegen")
    there = {"cwd": tmp_path, "env": {"PYTHONPATH": str(installed)}}
    where = run(sys.executable, "-c", "import sitegen.theme as t; print(t.__file__)", **there)
    assert where.stdout.startswith(str(installed))
    run(sys.executable, "-m", "sitegen", "build", ROOT / "examples/runs/cartpole", **there)
    assert len(catalogue(tmp_path / "site")) == 6
