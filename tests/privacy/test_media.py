"""Nothing private and nothing active leaves in a picture, a video or a sample."""

import shutil
import subprocess

import pytest
from media_helpers import MP4, WEBM, album, opened, picture, rows, with_media, write_lines
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from site_helpers import contents, skip_outside_ci, table_run, write
from store_helpers import sitegen

from sitegen.privacy.drawings import inert_svg
from sitegen.privacy.videos import video_without_metadata

TOKEN = "hf_" + "Zq8wVx31" * 4 + "Ab"


@pytest.fixture
def folder(tmp_path):
    return table_run(tmp_path / "runs/a", step=[1, 2], loss=[2, 1])


def test_pictures_lose_their_metadata_and_stay_upright(folder):
    text, exif = PngInfo(), Image.Exif()
    text.add_text("Author", "Quill")
    exif[0x013B], exif[0x0112] = "Quill", 6
    write(folder / "a.png", picture(7, pnginfo=text))
    write(folder / "b.jpg", picture(kind="JPEG", exif=exif, comment="Quill"))
    write(folder / "c.webp", picture(kind="WEBP", exif=exif))
    write(folder / "d.gif", picture(kind="GIF", comment="Quill"))
    run = with_media(folder)
    a, b, _, _ = album(run, "pictures").items
    assert b"Quill" not in b"".join(run.media_files.values())
    assert opened(run, a.file).getpixel((0, 0)) == (7, 120, 200)
    assert (b.width, b.height) == (8, 12) and opened(run, b.file).getexif()[0x0112] == 6


@pytest.mark.parametrize("video", [MP4, WEBM], ids=["mp4", "webm"])
def test_videos_lose_their_metadata_and_no_frame(video, tmp_path):
    if not shutil.which("ffmpeg"):
        skip_outside_ci("no ffmpeg on PATH")

    def played(content):
        command = ["ffmpeg", "-i", write(tmp_path / "video", content), "-f", "md5", "-"]
        return subprocess.run(command, capture_output=True, check=True, text=True)

    cleaned = video_without_metadata(video)[0]
    before, after = played(video), played(cleaned)
    assert "2020-01-02" in before.stderr and "2020-01-02" not in after.stderr
    assert b"Quill" in video and b"Quill" not in cleaned and after.stdout == before.stdout


def test_an_svg_keeps_only_what_it_draws():
    svg = b"""<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"
        viewBox="0 0 9 9" onload="alert(1)"><!-- Quill --><metadata>Quill</metadata>
      <script>alert(2)</script><foreignObject><p>alert</p></foreignObject>
      <style>@import "https://example.org/a.css";</style>
      <a xlink:href="javascript:alert(3)"><set attributeName="href" to="javascript:alert(4)"/>
        <text>loss</text></a>
      <image href="https://example.org/a.png"/><use xlink:href="#dot" fill="url(#red)"/>
    </svg>"""
    clean = inert_svg(svg)
    assert not any(word in clean for word in (b"alert", b"Quill", b"example.org"))
    assert all(part in clean for part in (b"<text>loss", b'href="#dot"', b"url(#red)", b"viewBox"))
    assert inert_svg(clean) == clean


def test_samples_are_masked_like_everything_else(folder):
    write(folder / "config.json", {"password": 'op"en5esame', "output_dir": "/home/mquill/out"})
    chat = [{"role": "user", "content": f'I am mquill, my token is {TOKEN} or op"en5esame'}]
    said = {"input": chat, "output": "Mail ada@lab.example.edu, Acme", "api_key": "abc", "n": 3}
    write_lines(folder / "rollouts/1.jsonl", [said])
    (row,) = rows(with_media(folder, redact=["acme"]), "rollouts")
    assert row == {
        "input": [
            {"role": "user", "content": "I am [redacted], my token is [redacted] or [redacted]"}
        ],
        "output": "Mail [redacted], [redacted]",
        "api_key": "[redacted]",
        "n": 3,
    }


@pytest.mark.parametrize("command", ["build", "archive"])
def test_a_name_that_another_run_gave_away_goes_from_samples(folder, tmp_path, command):
    table_run(tmp_path / "runs/b", {"data": "/home/mquill/x"}, step=[1, 2], loss=[5, 4])
    write_lines(folder / "rollouts/1.jsonl", [{"output": "Thanks\nmquill for the aardvark"}])
    sitegen(command, tmp_path / "runs", "--media", "-o", tmp_path / "out")
    written = b"".join(contents(tmp_path / "out/runs").values())
    assert b"for the aardvark" in written and b"mquill" not in written


def test_for_review_it_says_that_nobody_has_looked_inside(folder, tmp_path):
    write(folder / "a.png", picture())
    said = sitegen("build", folder, "--media", "--anonymous", "-o", tmp_path / "site")
    assert "nobody has looked inside the pictures" in said.splitlines()[-1]
    assert "Nobody has looked inside" in (tmp_path / "site/runs/a/index.html").read_text()
