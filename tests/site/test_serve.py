import os
import re
import signal
import socket
import subprocess
import sys
import threading
from urllib.request import urlopen

import pytest
from site_helpers import free_ports, sitegen, table_run, write

from sitegen.errors import SitegenError
from sitegen.settings import Settings
from sitegen.site.preview_server import PreviewServer
from sitegen.site.serve import Preview


def read(url):
    with urlopen(url) as response:
        return response.read()


def test_a_port_in_use_gets_advice(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = sitegen("serve", tmp_path, "--port", taken.getsockname()[1], status=1)
    assert "--port" in done.stderr


def test_a_mistyped_folder_is_not_waited_for(tmp_path):
    assert "nowhere does not exist" in sitegen("serve", tmp_path / "nowhere", status=1).stderr


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C, and makes a link")
def test_the_command_follows_the_first_run_the_settings_and_the_write_ups(tmp_path):
    (tmp_path / "runs").mkdir()
    write(tmp_path / "docs/a.md", "# One")
    (tmp_path / "docs/.#a.md").symlink_to("user@host.123")
    (port,) = free_ports(1)
    server = subprocess.Popen(
        [sys.executable, "-m", "sitegen", "serve", "runs", "--docs", "docs", "--port", str(port)],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )

    def shows(path, text):
        return any("Serving" in line and text in read(url + path) for line in server.stdout)

    stop = threading.Timer(120, server.kill)
    stop.start()
    try:
        url = re.search(r"Waiting at (\S+)", server.stdout.readline())[1]
        table_run(tmp_path / "runs/a", step=[1, 2], loss=[5, 4])
        assert shows("runs.json", b"loss")
        write(tmp_path / "sitegen.yml", "title: From the working folder")
        assert shows("", b"From the working folder")
        write(tmp_path / "runs/a/sitegen.yml", "title: From the run")
        assert shows("runs/a/", b"From the run")
        write(tmp_path / "docs/a.md", "# Edited")
        assert shows("a.html", b"Edited")
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == 0
    finally:
        stop.cancel()
        server.kill()


def test_remote_runs_are_listed_every_half_minute(tmp_path, monkeypatch):
    def refuse(settings):
        raise SitegenError("The host is away.")

    monkeypatch.setattr("sitegen.site.serve.discovering", refuse)
    with PreviewServer(0) as server:
        preview = Preview(lambda: Settings(("s3://bucket/runs",)), tmp_path, server, print)
        assert preview.update() == 30
        assert server.shown.error == "The host is away."


def test_an_open_page_gets_the_data_of_its_own_build(tmp_path):
    reports = []
    settings = Settings((str(tmp_path / "runs"),), jobs=1)
    with PreviewServer(0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        preview = Preview(lambda: settings, tmp_path, server, lambda *given: reports.append(given))
        table_run(tmp_path / "runs/a", step=[1, 2], loss=[5, 4])
        preview.update()
        preview.update()
        assert len(reports) == 1
        build = re.search(rb'data-build="(\w+)"', read(server.url))[1].decode()
        first = read(data := f"{server.url}runs/a/curves~0.js")
        table_run(tmp_path / "runs/a", step=[1, 2, 3], loss=[5, 4, 3])
        preview.update()
        assert read(f"{data}?build={build}") == first != read(data)
        server.shutdown()
