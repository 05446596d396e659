import os
import subprocess
import sys
from pathlib import Path

import pytest
from site_helpers import catalogue, contents, run, sitegen, table_run, write

from sitegen.errors import SitegenError
from sitegen.site.output import replacing

KILLED_BEFORE_NTH_CHANGE = """
import os, sys
from pathlib import Path
from sitegen.site.output import replacing

left = int(sys.argv[2])
def count_down(event, _):
    global left
    if event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir"):
        left -= 1
        if left < 0:
            os._exit(9)
sys.addaudithook(count_down)
with replacing(Path(sys.argv[1]), []) as fresh:
    (fresh / "page").write_text("new")
"""


def fill(output, text):
    with replacing(output, []) as fresh:
        write(fresh / "page", text)


@pytest.mark.parametrize("output", ["own", "runs", ".", "..", "~", "runs/a/metrics.csv"])
def test_a_folder_of_the_users_is_refused(tmp_path, output):
    home = tmp_path / "home"
    table_run(home / "project/runs/a", step=[1], loss=[1])
    write(home / "project/own/thesis.tex", "years of work")
    before = contents(tmp_path)
    done = sitegen(
        "build", "runs", "-o", output.replace("~", str(home)), cwd=home / "project", status=1
    )
    assert "-o" in done.stderr
    assert contents(tmp_path) == before


def test_what_the_user_added_to_a_site_stays(tmp_path):
    site = tmp_path / "site"
    with replacing(site, []) as fresh:
        write(fresh / "runs/gone/index.html", "old")
    added = {"CNAME": b"example.org", ".git/HEAD": b"ref", "runs/gone/mine.txt": b"mine"}
    for name, data in added.items():
        write(site / name, data.decode())
    fill(site, "new")
    assert contents(site) == added | {"page": b"new", ".sitegen": b"page\n"}
    with pytest.raises(SitegenError, match="CNAME is not sitegen's"), replacing(site, []) as fresh:
        write(fresh / "CNAME", "other")
    assert (site / "CNAME").read_text() == "example.org"


def test_a_site_is_not_rebuilt_in_place(tmp_path):
    fill(tmp_path / "site", "old")
    with pytest.raises(SitegenError, match="holds the input"):
        replacing(tmp_path / "site", [tmp_path / "site/runs"]).__enter__()


def test_a_kill_at_any_change_of_the_disk_loses_nothing(tmp_path):
    for changes in range(100):
        site = tmp_path / str(changes) / "site"
        fill(site, "old")
        write(site / "CNAME", "mine")
        killed = subprocess.run(
            [sys.executable, "-c", KILLED_BEFORE_NTH_CHANGE, site, str(changes)]
        )
        whole = site if site.exists() else site.with_name(".site.sitegen-old")
        assert (whole / "page").read_text() in ("old", "new")
        fill(site, "next")
        assert contents(site.parent) == {
            "site/page": b"next",
            "site/CNAME": b"mine",
            "site/.sitegen": b"page\n",
        }
        if killed.returncode == 0:
            break
    assert 5 < changes < 99


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_full_disk_leaves_the_previous_site(tmp_path):
    import resource

    table_run(tmp_path / "runs/a", step=[1], loss=[1])
    sitegen("build", "runs", cwd=tmp_path)
    before = contents(tmp_path)
    done = sitegen(
        *("build", "runs", "--title", "New"),
        cwd=tmp_path,
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000)),
    )
    assert "File too large" in done.stderr
    assert contents(tmp_path) == before


def test_two_builds_at_once_leave_one_whole_site(tmp_path):
    for name in "ab":
        table_run(tmp_path / name / name, step=[1], loss=[1])
    builds = [
        subprocess.Popen([sys.executable, "-m", "sitegen", "build", name], cwd=tmp_path)
        for name in "ab"
    ]
    assert [build.wait(120) for build in builds] == [0, 0]
    (winner,) = catalogue(tmp_path / "site")
    run(sys.executable, "-m", "sitegen", "build", winner, "-o", "alone", cwd=tmp_path)
    assert contents(tmp_path / "site") == contents(Path(tmp_path, "alone"))
