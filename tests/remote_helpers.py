"""Servers on loopback for remote RUNS: S3, SSH, a stand-in for the Hub, and a meddling proxy."""

import getpass
import hashlib
import http.client
import http.server
import json
import os
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from urllib.parse import parse_qs, unquote, urlsplit

from site_helpers import contents, free_ports, program

S3_KEY, S3_SECRET = "tester", "a-secret-of-the-test-server"


@contextmanager
def running(command, port, log):
    with log.open("wb") as output:
        server = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output)
    try:
        for _ in range(1200):
            assert server.poll() is None, log.read_text()
            try:
                socket.create_connection(("127.0.0.1", port)).close()
                break
            except OSError:
                time.sleep(0.1)
        yield
    finally:
        server.kill()
        server.wait()


@contextmanager
def s3_server(folder):
    """Starts SeaweedFS, and gives the port of its S3 interface."""
    identity = {
        "name": "tester",
        "credentials": [{"accessKey": S3_KEY, "secretKey": S3_SECRET}],
        "actions": ["Admin", "Read", "Write", "List"],
    }
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [
        f"{part}.port{kind}"
        for part in ("s3", "master", "volume", "filer")
        for kind in ("", ".grpc")
    ]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    command = [
        *(program("weed"), "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"),
        *(f"-dir={folder}", f"-s3.config={folder / 's3.json'}", "-master.telemetry=false"),
        *("-volume.max=50", "-master.volumeSizeLimitMB=1000", "-master.raftHashicorp"),
        *("-s3.port.iceberg=0", *(f"-{name}={port}" for name, port in ports.items())),
    ]
    with running(command, ports["s3.port"], folder / "log"):
        yield ports["s3.port"]


def s3_client(port):
    import s3fs

    endpoint = f"http://127.0.0.1:{port}"
    return s3fs.S3FileSystem(key=S3_KEY, secret=S3_SECRET, endpoint_url=endpoint)


def s3_environment(port):
    return {
        "AWS_ACCESS_KEY_ID": S3_KEY,
        "AWS_SECRET_ACCESS_KEY": S3_SECRET,
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }


@contextmanager
def ssh_server(home):
    """Starts OpenSSH, and makes `home` that of a user who knows it as `cluster`."""
    sshd, keys = program("sshd"), home / ".ssh"
    keys.mkdir()
    for name in ("host", "id_ed25519"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", keys / name], check=True)
    (port,) = free_ports(1)
    (keys / "known_hosts").write_text(f"[127.0.0.1]:{port} {(keys / 'host.pub').read_text()}")
    client = f"Host cluster\nHostName 127.0.0.1\nPort {port}\nUser {getpass.getuser()}\n"
    (keys / "config").write_text(client)
    (keys / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {keys / 'host'}\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {keys / 'id_ed25519.pub'}\nPasswordAuthentication no\n"
        "KbdInteractiveAuthentication no\nSubsystem sftp internal-sftp\n"
    )
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)  # sshd wants it when it runs as root
    with running([sshd, "-De", "-f", keys / "sshd_config"], port, home / "log"):
        yield port


class Server(http.server.ThreadingHTTPServer):
    """Answers with `answer`, counts what it sends, and fails the requests that `fault` picks.

    `fault(path)` gives None, a status, or "cut" to drop the connection halfway through the body.
    """

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def reset(self):
        self.requests, self.fault = [], lambda path: None

    def handle_error(self, *_):
        pass  # a client that hangs up

    def sent(self, word=""):
        return sum(size for path, size in self.requests if word in path)


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        fault = self.server.fault(self.path)
        if isinstance(fault, int):
            status, headers, body = fault, {"RateLimit": '"api";r=0;t=0'}, b""
        else:
            status, headers, body = self.server.answer(self)
        self.server.requests.append((self.path, len(body)))
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.close_connection = fault == "cut"
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


class Proxy(Server):
    """Stands before another server on loopback."""

    def __init__(self, port):
        self.behind = port
        super().__init__()

    def answer(self, request):
        connection = http.client.HTTPConnection("127.0.0.1", self.behind)
        connection.request(request.command, request.path, headers=dict(request.headers))
        with connection.getresponse() as reply:
            headers = {k: v for k, v in reply.getheaders() if k != "Transfer-Encoding"}
            answer = reply.status, headers, reply.read()
        connection.close()
        return answer


class Hub(Server):
    """The model repository lab/sweep, which needs a token, and lists five entries a page."""

    TOKEN = "hf_" + "t" * 34

    def __init__(self):
        self.commits = {}
        super().__init__()

    def commit(self, folder):
        self.head = hashlib.sha1(str(len(self.commits)).encode()).hexdigest()
        self.commits[self.head] = contents(folder)

    def answer(self, request):
        address = urlsplit(request.path)
        parts = unquote(address.path).strip("/").split("/")
        if request.headers.get("Authorization") != f"Bearer {self.TOKEN}":
            return 401, {"X-Error-Code": "RepoNotFound"}, b'{"error": "Invalid credentials"}'
        if parts[:3] == ["lab", "sweep", "resolve"]:
            content = self._files(parts[3])["/".join(parts[4:])]
            first, last = map(int, request.headers["Range"].removeprefix("bytes=").split("-"))
            return 206, {}, content[first : last + 1]
        if parts[:4] != ["api", "models", "lab", "sweep"]:
            return 404, {"X-Error-Code": "RepoNotFound"}, b"{}"
        if parts[4:5] != ["tree"]:
            commit = parts[5] if parts[5:] and parts[5] in self.commits else self.head
            return 200, {}, json.dumps({"id": "lab/sweep", "sha": commit}).encode()
        return self._page(address, parts[5], "/".join([*parts[6:], ""]))

    def _files(self, revision):
        return self.commits[self.head if revision == "main" else revision]

    def _page(self, address, revision, folder):
        entries = [
            {"type": "file", "path": name, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
            for name, data in sorted(self._files(revision).items())
            if name.startswith(folder)
        ]
        first = int(parse_qs(address.query).get("cursor", [0])[0])
        following = f'<{self.url}{address.path}?recursive=true&cursor={first + 5}>; rel="next"'
        headers = {"Link": following} if first + 5 < len(entries) else {}
        return 200, headers, json.dumps(entries[first : first + 5]).encode()
