"""One visit in each of the other two engines. All other browser tests use Chromium.

Playwright drives only its own builds of these, so each is spoken to in its own protocol.
"""

import http.client
import json
import os
import socket
import subprocess
import time
from contextlib import closing, contextmanager, suppress

import pytest
from site_helpers import free_ports, program, write

# Waits for the zoomed plot, counts its coloured pixels, and then searches.
VISIT = """(async () => {
  const until = async (find) => {
    for (let tries = 0; tries < 600; tries++) {
      if (find()) return find();
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    throw new Error(`Never true: ${find}`);
  };
  const canvases = (root) => [...root.querySelectorAll("*")].flatMap(
    (node) => node.matches("canvas") ? [node] : node.shadowRoot ? canvases(node.shadowRoot) : []);
  const hasBlue = (canvas) => canvas.width > 0 && canvas.getContext("2d")
    .getImageData(0, 0, canvas.width, canvas.height).data
    .some((red, i, data) => i % 4 === 0 && red < 90 && data[i + 2] > red + 120);
  const figure = await until(() => document.querySelector("#plot-loss[data-drawn]"));
  await until(() => canvases(figure).some(hasBlue));
  const values = figure.bokeh.document.get_model_by_name("lines").data.ys[0];
  const box = document.querySelector(".md-search__input");
  document.querySelector("#__search").checked = true;
  box.focus();
  box.value = "aardvark";
  const hit = await until(() => {
    box.dispatchEvent(new Event("input"));
    box.dispatchEvent(new KeyboardEvent("keyup"));
    return document.querySelector(".md-search-result__link");
  });
  return { points: values.length, highest: Math.max(...values), found: hit.pathname };
})().catch(String).then(arguments[0])"""
TIMEOUTS = {"timeouts": {"script": 80_000}}


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def connect(port):
    for _ in range(600):
        with suppress(ConnectionRefusedError):
            return socket.create_connection(("127.0.0.1", port), timeout=90)
        time.sleep(0.1)
    raise TimeoutError("The browser did not start.")


def visit_in_firefox(url, profile):
    firefox, port = program("firefox-esr", "firefox"), free_ports(1)[0]
    write(profile / "user.js", f'user_pref("marionette.port", {port});')
    with (
        running(firefox, "--headless", "--marionette", "--no-remote", "--profile", profile),
        connect(port) as connection,
        connection.makefile("rb") as replies,
    ):

        def receive():
            length = b"".join(iter(lambda: replies.read(1) or b":", b":"))
            return json.loads(replies.read(int(length)))

        def call(command, **parameters):
            message = json.dumps([0, 0, f"WebDriver:{command}", parameters])
            connection.sendall(f"{len(message)}:{message}".encode())
            *_, error, result = receive()
            assert error is None
            return result

        receive()
        call("NewSession", **TIMEOUTS)
        call("Navigate", url=url)
        return call("ExecuteAsyncScript", script=VISIT, args=[])["value"]


def visit_in_webkit(url, profile):
    driver, xvfb, port = program("WebKitWebDriver"), program("Xvfb"), free_ports(1)[0]

    def call(method, path, **body):
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=90)) as connection:
            connection.request(method, path, json.dumps(body))
            return json.load(connection.getresponse())["value"]

    size = ["-screen", "0", "1400x1000x24", "-nolisten", "tcp"]
    with running(xvfb, "-displayfd", "1", *size, stdout=subprocess.PIPE, text=True) as screen:
        display = ":" + screen.stdout.readline().strip()
        environment = os.environ | {"DISPLAY": display, "HOME": str(profile)}
        with running(driver, f"--port={port}", env=environment):
            connect(port).close()
            started = call("POST", "/session", capabilities={"alwaysMatch": TIMEOUTS})
            session = f"/session/{started['sessionId']}"
            try:
                call("POST", f"{session}/url", url=url)
                return call("POST", f"{session}/execute/async", script=VISIT, args=[])
            finally:
                call("DELETE", session)


@pytest.mark.parametrize("visit", [visit_in_firefox, visit_in_webkit])
def test_a_plot_is_drawn_and_search_finds_a_run(visit, hosted, tmp_path):
    seen = visit(hosted + "runs/long/index.html?zoom=31300,31400,step", tmp_path)
    assert seen == {"points": 103, "highest": 77, "found": "/repo/runs/tuned/index.html"}
