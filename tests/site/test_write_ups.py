import pytest
from site_helpers import write

from sitegen.errors import SitegenError
from sitegen.settings import Settings
from sitegen.site.write_ups import linked_files, titles, with_links_moved, write_up_sources


def test_only_pages_and_the_files_that_they_link_are_published(tmp_path):
    (tmp_path / "runs").mkdir()
    write(tmp_path / "docs/a.md", "\ufeff![A](img/a.png) and not secrets.txt by Ada")
    for name in ("img/a.png", "img/b.png", "private/a.png", "a.png", "secrets.txt", ".drafts/b.md"):
        write(tmp_path / "docs" / name, "x")
    settings = Settings((str(tmp_path / "runs"),), docs=str(tmp_path / "docs"), redact=("Ada",))
    assert write_up_sources(settings) == {
        "a.md": b"![A](img/a.png) and not secrets.txt by [redacted]",
        "img/a.png": b"x",
    }
    write(tmp_path / "docs/compare/index.md", "Mine")
    with pytest.raises(SitegenError, match="would replace a generated page"):
        write_up_sources(settings)


def test_links_are_resolved_from_their_page():
    page = """
[a](../figs/a.csv#row=2) ![b](b%20c.png "B") [![d](d(1).png)](<e f.txt>) ![g](g h.png)
<img src="./i.svg"> [out](https://example.org/x.csv) [here](#top) `[code](no.csv)`
<!-- [old](no.csv) -->

[j]: /j.txt

> ```
> [shown](no.csv)
> ```
"""
    inside = {f"notes/{name}" for name in ("b c.png", "d(1).png", "e f.txt", "g h.png", "i.svg")}
    assert linked_files("notes/a.md", page) == {"figs/a.csv", "j.txt", *inside}


def test_links_follow_a_renamed_file():
    page = "![](../figs/a.png#dark) ![](a.png)"
    moved = with_links_moved("notes/a.md", page, {"figs/a.png": "figs/a 2.png"})
    assert moved == "![](../figs/a%202.png#dark) ![](a.png)"


def test_linked_files_do_not_undo_a_removal(tmp_path):
    write(tmp_path / "a.md", "[log](acme.log) ![plot](plot.svg)")
    write(tmp_path / "acme.log", "at Acme, https://github.com/janed/x")
    write(tmp_path / "plot.svg", '<svg xmlns="http://www.w3.org/2000/svg">acme janed</svg>')
    settings = Settings(docs=str(tmp_path), anonymous=True, redact=("acme",))
    assert write_up_sources(settings) == {
        "a.md": b"[log](redacted.log) ![plot](plot.svg)",
        "redacted.log": b"at redacted, redacted",
        "plot.svg": b'<svg xmlns="http://www.w3.org/2000/svg">redacted redacted</svg>',
    }
    write(tmp_path / "b.md", "[paper](paper.pdf)")
    write(tmp_path / "paper.pdf", "%PDF")
    with pytest.raises(SitegenError, match=r"paper\.pdf is linked"):
        write_up_sources(settings)


@pytest.mark.parametrize(
    ("page", "title"),
    [
        ("Text\n\n```sh\n# install it\n```\n", "setup"),
        ("```sitegen\ntitle: Loss\n```\n<!--\n# Old\n-->\n# C# notes {#top}", "C# notes"),
        ("---\n# a comment\ntitle: 'One: two'\n---\n# Other", "One: two"),
        ("Underlined\n===\n", "Underlined"),
    ],
)
def test_a_title_never_comes_from_code(page, title):
    assert titles({"notes/setup.md": page.encode()}) == [(title, "notes/setup.md")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_are_masked_however_they_were_saved(tmp_path, encoding):
    token = "hf_" + "Qx7" * 12
    write(tmp_path / "a.md", f"# Café\r\n[a](a.log) [b](b.csv) {token}".encode(encoding))
    write(tmp_path / "a.log", f"with {token}\r\n".encode(encoding))
    write(tmp_path / "b.csv", clean := "token,count\r\ncafé,1\r\n".encode(encoding))
    assert write_up_sources(Settings(docs=str(tmp_path))) == {
        "a.md": "# Café\n[a](a.log) [b](b.csv) [redacted]".encode(),
        "a.log": b"with redacted\n",
        "b.csv": clean,
    }
