import io
import shutil
import tarfile
import zipfile

import pytest
from site_helpers import contents, write

import sitegen
from sitegen.discovery.remote import packed

LOG = b"step,loss\n1,2\n2,1\n"


def tar_of(path, *members):
    """Each member is a name with its bytes, or with the text of a link."""
    with tarfile.open(path, "w:gz" if path.suffix == ".gz" else "w") as archive:
        for name, content in members:
            info = tarfile.TarInfo(name)
            if isinstance(content, str):
                info.type, info.linkname, content = tarfile.SYMTYPE, content, b""
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return path


def zip_of(path, *members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members:
            info = zipfile.ZipInfo(name)
            info.external_attr = (0o120777 if isinstance(content, str) else 0o100644) << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return path


@pytest.fixture(params=["runs.zip", "runs.tar.gz"])
def pack(request, tmp_path):
    writer = zip_of if request.param.endswith("zip") else tar_of
    return lambda *members: writer(tmp_path / request.param, *members)


def ids(place):
    return [run.id for run in sitegen.load(place)]


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_the_site_is_that_of_the_folder_and_the_weights_stay_packed(
    project, site_of, tmp_path, kind
):
    archive = shutil.make_archive(tmp_path / "backup", kind, project.parent, project.name)
    assert site_of(archive) == site_of(archive) == site_of(project)
    (weights,) = (tmp_path / "cache").rglob("model.safetensors")
    assert weights.read_bytes().count(b"\1") < 300_000 < weights.stat().st_size


@pytest.mark.parametrize("top", ["", "./", "other/", "/content/drive/runs/"])
def test_ids_start_from_the_folder_that_was_packed(pack, top):
    extras = [("__MACOSX/a/._metrics.csv", LOG), (".DS_Store", b"x")]
    archive = pack((f"{top}a/metrics.csv", LOG), (f"{top}b/metrics.csv", LOG + b"3,0\n"), *extras)
    assert ids(archive) == ["a", "b"]
    assert ids(f"colab={archive}") == ["colab/a", "colab/b"]


def test_an_archive_that_is_one_run_gives_it_its_name(pack):
    assert ids(pack(("metrics.csv", LOG))) == ["runs"]


def test_a_hard_link_is_a_second_name_of_its_content(tmp_path):
    first = write(tmp_path / "runs/a/metrics.csv", LOG)
    write(tmp_path / "runs/a/notes.md", "Shared.")
    write(tmp_path / "runs/b/metrics.csv", LOG + b"3,0\n")
    (tmp_path / "runs/b/notes.md").hardlink_to(first.with_name("notes.md"))
    archive = shutil.make_archive(tmp_path / "runs", "gztar", tmp_path, "runs")
    again = f"{tmp_path}/./runs.tar.gz"
    assert [run.notes for run in sitegen.load(archive, again)] == ["Shared.", "Shared."]


def test_a_changed_archive_is_read_again(pack):
    assert ids(pack(("a/metrics.csv", LOG), ("b/metrics.csv", LOG + b"3,0\n"))) == ["a", "b"]
    a, c = sitegen.load(pack(("a/metrics.csv", LOG + b"3,7\n"), ("c/metrics.csv", LOG)))
    assert (a.series["loss"].value[-1], c.id) == (7, "c")


@pytest.mark.parametrize("name", ["../../../../../out.csv", "a\\..\\..\\..\\..\\..\\..\\out.csv"])
def test_a_name_that_leads_out_is_refused(pack, tmp_path, name):
    with pytest.raises(sitegen.SitegenError, match=r"runs\..*leads out of its folder"):
        sitegen.load(pack(("a/metrics.csv", LOG), (name, LOG)))
    assert not list(tmp_path.rglob("out.csv"))


def test_links_neither_read_nor_write_outside(pack, tmp_path):
    outside = write(tmp_path / "outside/metrics.csv", LOG + b"3,5\n").parent
    archive = pack(
        ("door", str(outside)),
        ("door/planted.bin", b"x"),
        ("window", "../../../../../outside"),
        ("latest", "a"),
        ("a/metrics.csv", LOG),
        ("b/metrics.csv", "../.blobs/1f"),
        (".blobs/1f", LOG + b"3,0\n"),
    )
    assert ids(archive) == ["a", "b"]
    assert list(contents(outside)) == ["metrics.csv"]


def test_limits(pack, monkeypatch):
    monkeypatch.setattr(packed, "ALWAYS_UNPACKED_BYTES", 10**6)
    assert ids(pack(("metrics.csv", LOG), ("model.pt", bytes(5 * 10**6)))) == ["runs"]
    with pytest.raises(sitegen.SitegenError, match="unpacks to more than its limit of 1 MB"):
        sitegen.load(pack(("metrics.csv", LOG), ("train.log", bytes(5 * 10**6))))
    monkeypatch.setattr(packed, "MOST_MEMBERS", 2)
    with pytest.raises(sitegen.SitegenError, match="limit of 2 files"):
        sitegen.load(pack(*((f"{name}.csv", LOG) for name in "abc")))


@pytest.mark.parametrize("name", ["runs.zip", "runs.tar.gz", "runs.tar"])
def test_a_cut_or_damaged_archive_never_passes_as_fewer_points(tmp_path, name):
    members = [(f"{run}/metrics.csv", LOG + b"3,%d\n" % ord(run)) for run in "abc"]
    path = (zip_of if name.endswith("zip") else tar_of)(tmp_path / name, *members)
    whole = path.read_bytes()[:3584]  # the rest of a plain tar is padding
    damaged = [whole[:end] for end in range(0, len(whole), len(whole) // 14)]
    if name != "runs.tar":  # its content has no checksum
        damaged += [whole[:at] + b"\xa5" + whole[at + 1 :] for at in range(0, len(whole), 11)]
    refused = 0
    for content in damaged:
        path.write_bytes(content)
        try:
            last = [run.series["loss"].value[-1] for run in sitegen.load(path)]
        except sitegen.SitegenError as error:
            assert name in str(error)
            refused += 1
        else:
            assert last == [97, 98, 99]
    assert refused >= 14
