import functools
import http.server
import os
import shutil
import threading

import pytest
from site_helpers import skip_outside_ci
from store_helpers import git


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["SITEGEN_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    # The headless shell opens a page in half the time.
    known = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    names = (os.environ.get("CHROMIUM", ""), *known)
    executable = next(filter(None, map(shutil.which, names)), None)
    if executable is None:
        skip_outside_ci("no Chromium on PATH or in $CHROMIUM")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=executable, args=quiet)


@pytest.fixture
def page(browser):
    """Fails its test on a console error, or on a request to another host, which it blocks."""
    context = browser.new_context(viewport={"width": 1400, "height": 900})
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    context.set_default_timeout(20_000)
    faults = []

    def is_foreign(url):
        return url.startswith("http") and not url.startswith("http://127.0.0.1:")

    def refuse(route):
        faults.append(f"request to {route.request.url}")
        route.abort()

    context.route(is_foreign, refuse)
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    yield page
    context.close()
    assert faults == []


@pytest.fixture(scope="session")
def host():
    """Serves a folder below /repo/, as GitHub Pages does, and returns that address."""
    servers = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def translate_path(self, path):
            inside = path.startswith("/repo/")
            return super().translate_path(path.removeprefix("/repo") if inside else "/outside")

        def log_message(self, *_):
            pass

    def serve(folder):
        handler = functools.partial(Handler, directory=folder)
        servers.append(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=servers[-1].serve_forever, daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}/repo/"

    yield serve
    for server in servers:
        server.shutdown()


@pytest.fixture(autouse=True)
def _no_git_settings_of_the_user(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture
def remote(tmp_path):
    git(tmp_path, "init", "--bare", "--initial-branch=main", "remote.git")
    return tmp_path / "remote.git"


@pytest.fixture
def clone(tmp_path, remote, monkeypatch):
    """Makes a clone whose remote looks like GitHub but is the local one, and goes into it."""

    def enter(name):
        folder = tmp_path / name
        if not folder.exists():
            git(tmp_path, "clone", remote, name)
            git(folder, "config", f"url.{remote}.insteadOf", "git@github.com:Lab/repo.git")
            git(folder, "remote", "set-url", "origin", "git@github.com:Lab/repo.git")
        monkeypatch.chdir(folder)
        return folder

    return enter
