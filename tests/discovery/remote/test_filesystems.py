"""Against SeaweedFS, OpenSSH and, through the real client, a stand-in for the Hub."""

import shutil
import sys

import pytest
from remote_helpers import Hub, Proxy, s3_client, s3_environment, s3_server, ssh_server
from site_helpers import contents, sitegen, table_run, write

import sitegen as package

LONG_LOG = "seed%201/metrics.csv"


@pytest.fixture(scope="module")
def s3(tmp_path_factory, project):
    with s3_server(tmp_path_factory.mktemp("s3")) as port:
        client = s3_client(port)
        client.mkdir("lab-bucket")
        client.pipe({f"lab-bucket/runs/{name}": data for name, data in contents(project).items()})
        yield client, Proxy(port)


@pytest.fixture
def bucket(s3, monkeypatch):
    """The bucket's client, and the proxy through which sitegen reaches it."""
    for name, value in s3_environment(s3[1].server_port).items():
        monkeypatch.setenv(name, value)
    s3[1].reset()
    return s3


@pytest.fixture
def impatient(monkeypatch):
    """Without the back end's waits between tries."""
    monkeypatch.setattr("s3fs.S3FileSystem.retries", 1)
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")


def once(word, fault):
    faults = [fault]
    return lambda path: faults.pop() if faults and word in path else None


@pytest.mark.xdist_group("s3")
class TestS3:
    def test_the_same_site_from_the_logs_alone_and_then_from_no_file(
        self, bucket, project, site_of
    ):
        _, proxy = bucket
        assert site_of("s3://lab-bucket/runs") == site_of(project)
        logs = sum(len(data) for name, data in contents(project).items() if ".npy" not in name)
        assert proxy.sent("/runs/") - proxy.sent("safetensors") <= logs - 3_000_000
        assert proxy.sent("safetensors") < 300_000 and not proxy.sent(".npy")
        proxy.reset()
        assert site_of("s3://lab-bucket/runs/") == site_of(project)
        assert len(proxy.requests) == 1

    def test_every_page_is_listed_and_only_a_changed_file_is_fetched_again(self, bucket, command):
        client, proxy = bucket
        client.pipe({f"lab-bucket/paged/images/{n}.jpg": b"" for n in range(1001)})
        client.pipe({f"lab-bucket/paged/{run}/log.csv": b"step,loss\n1,2\n2,1\n" for run in "az"})
        assert [run.id for run in package.load("s3://lab-bucket/paged")] == ["a", "z"]
        client.pipe("lab-bucket/paged/z/log.csv", b"step,loss\n1,2\n2,0\n")
        client.rm("lab-bucket/paged/a/log.csv")
        proxy.reset()
        (run,) = package.load("s3://lab-bucket/paged")
        assert run.series["loss"].value.tolist() == [2, 0]
        assert ["list-type" in path for path, _ in proxy.requests] == [True, True, False]
        proxy.fault = lambda path: 403 if "continuation-token" in path else None
        assert "s3://lab-bucket/paged could not be read" in command(
            "list", "s3://lab-bucket/paged", status=1
        )

    def test_a_log_that_is_rewritten_after_the_listing_is_read_whole(self, bucket):
        client, proxy = bucket
        key = "lab-bucket/live/log.csv"
        client.pipe(key, b"step,loss\n1,2\n2,1\n")

        def rewrite(path):
            if key in path:
                client.pipe(key, b"step,loss\n1,2\n2,1\n3,0.5\n")

        proxy.fault = rewrite
        (run,) = package.load("s3://lab-bucket/live")
        assert run.series["loss"].value.tolist() == [2, 1, 0.5]

    def test_a_lone_log_and_a_zip(self, bucket, project, tmp_path):
        (run,) = package.load("s3://lab-bucket/runs/lr=0.1/seed 1/metrics.csv")
        assert (run.id, len(run.series["loss"].value)) == ("metrics.csv", 20_000)
        bucket[0].put(shutil.make_archive(tmp_path / "all", "zip", project), "lab-bucket/all.zip")
        assert len(package.load("s3://lab-bucket/all.zip")) == 3

    def test_the_buckets_name_is_no_id(self, bucket):
        bucket[0].mkdir("private-name")
        bucket[0].pipe("private-name/metrics.csv", b"step,loss\n1,2\n2,1\n")
        assert [run.id for run in package.load("s3://private-name")] == ["runs"]

    @pytest.mark.parametrize("fault", [429, "cut"])
    def test_a_passing_fault_is_tried_again(self, bucket, project, site_of, fault):
        bucket[1].fault = once(LONG_LOG, fault)
        assert site_of("s3://lab-bucket/runs") == site_of(project)

    @pytest.mark.parametrize("fault", [429, "cut", 404])
    def test_a_lasting_fault_reaches_no_archive(self, bucket, impatient, command, tmp_path, fault):
        _, proxy = bucket
        # Its head arrives, so the failure meets the reader and not discovery.
        proxy.fault = lambda path: fault if LONG_LOG in path and proxy.sent(LONG_LOG) else None
        said = command("archive", "s3://lab-bucket/runs", "-o", tmp_path / "archive", status=1)
        assert "s3://lab-bucket/runs could not be read" in said
        assert not list(tmp_path.glob("archive/**/run.json"))
        proxy.reset()
        assert len(package.load("s3://lab-bucket/runs")[0].series["loss"].value) == 20_000

    def test_a_refused_login_and_a_wrong_address(self, bucket, command, monkeypatch):
        assert "s3://lab-bucket/rnus does not" in command("list", "s3://lab-bucket/rnus", status=1)
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "not-the-secret")
        said = command("list", "s3://lab-bucket/runs", status=1)
        assert "s3://lab-bucket/runs" in said and "Permission" in said
        assert "not-the-secret" not in said


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    with ssh_server(home):
        yield home


def test_ssh_gives_the_same_site_and_follows_links_as_a_disk_does(cluster, project, site_of):
    runs = shutil.copytree(project, cluster / "runs")
    (runs / "latest").symlink_to("sft")
    (runs / "up").symlink_to("..")
    (runs / "gone").symlink_to("nowhere")
    scratch = table_run(cluster / "scratch/far", step=[1, 2], loss=[5, 4])
    (runs / "far").symlink_to(scratch)
    (scratch / "again").symlink_to(scratch)
    write(runs / ".git/objects/log.csv", "step,loss\n1,2\n2,1\n")
    site = site_of(f"ssh://cluster{runs}")
    assert site == site_of(runs) and "runs/far/run.json" in site
    assert not list((cluster.parent / "cache").rglob("objects"))


@pytest.mark.parametrize(
    ("lost", "cause"), [("known_hosts", "Host key is not trusted"), ("id_ed25519", "denied")]
)
def test_ssh_refuses_an_unknown_host_and_reports_a_refused_login(cluster, command, lost, cause):
    (cluster / ".ssh" / lost).unlink()
    said = command("list", "ssh://someone:hunter2@cluster/runs", status=1)
    assert "ssh://someone@cluster/runs could not be read" in said and cause in said
    assert "hunter2" not in said


@pytest.fixture
def hub(project, tmp_path, monkeypatch):
    """The client reads its address when it is imported, so these tests start a process."""
    server = Hub()
    server.commit(project)
    settings = {"ENDPOINT": server.url, "TOKEN": Hub.TOKEN, "HOME": str(tmp_path / "hf")}
    for name, value in (settings | {"HUB_DISABLE_TELEMETRY": "1"}).items():
        monkeypatch.setenv(f"HF_{name}", value)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.setenv(name, "127.0.0.1")
    yield server
    server.shutdown()


def test_the_hub_is_read_at_one_commit_through_pages_a_429_and_a_cut(
    hub, project, site_of, tmp_path
):
    faults = [once("cursor=10", 429), once(LONG_LOG, "cut")]

    def meddle(path):
        if "/tree/" in path and len(hub.commits) == 1:
            hub.commit(table_run(tmp_path / "later/run", step=[1, 2], loss=[2, 1]).parent)
        return next(filter(None, (fault(path) for fault in faults)), None)

    hub.fault = meddle
    sitegen("build", "hf://lab/sweep", "-o", tmp_path / "remote", "--strict")
    assert contents(tmp_path / "remote") == site_of(project)
    assert hub.sent("safetensors") < 300_000 and not hub.sent(".npy")
    assert sitegen("list", "hf://lab/sweep/run").stdout.splitlines()[1].startswith("run ")


def test_the_hub_refuses_a_login(hub):
    done = sitegen("list", "hf://lab/sweep", env={"HF_TOKEN": "wrong"}, status=1)
    assert "hf://lab/sweep could not be read" in done.stderr and "token" in done.stderr


def test_a_missing_back_end_names_the_line_that_installs_it(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "gcsfs", None)
    assert "`pip install gcsfs`" in command("list", "gs://bucket/runs", status=1)
