import os
import re
import signal
import socket
import subprocess
import sys

import pytest
from playwright.sync_api import expect
from site_helpers import sitegen, table_run


def test_a_port_in_use_gets_advice(tmp_path):
    table_run(tmp_path / "a", step=[1], loss=[1])
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = sitegen("serve", tmp_path, "--port", taken.getsockname()[1], status=1)
    assert "--port" in done.stderr


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C")
def test_an_open_page_follows_a_run_that_is_still_training(tmp_path, page):
    table_run(tmp_path / "a", step=[1, 2], loss=[5, 4])
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = subprocess.Popen(
        [sys.executable, "-m", "sitegen", "serve", tmp_path, "--port", str(port)],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    try:
        page.goto(re.search(r"http://127\.0\.0\.1\S+", server.stdout.readline())[0] + "runs/a/")
        expect(page.locator(".sg-lead b")).to_have_text("4")
        page.wait_for_selector("[data-drawn]")
        table_run(tmp_path / "a", step=[1, 2, 3], loss=[5, 4, 3])
        expect(page.locator(".sg-lead b")).to_have_text("3", timeout=60_000)
        page.wait_for_selector("[data-drawn]")
        page.goto("about:blank")
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == 0
    finally:
        server.kill()
