import pytest
from site_helpers import table_run, trainer_run, write

from sitegen import pipeline
from sitegen.errors import SitegenError
from sitegen.settings import Settings
from sitegen.site.generate import Writer, write_runs
from sitegen.site.write_ups import write_up_sources
from sitegen.store.cache import Cache


@pytest.fixture(scope="module")
def embeds(tmp_path_factory):
    runs = tmp_path_factory.mktemp("runs")
    trainer_run(runs / "007", {"loss": [3, 2, 1], "eval_loss": [4, 3, 2]})
    table_run(runs / "rl/ppo", epoch=[1, 2], loss=[2, 1], reward=[1, 5])
    settings = Settings(runs=(str(runs),))
    return write_runs(Writer(settings, Cache(None)), pipeline.find_sources(settings)).embeds()


@pytest.mark.parametrize(
    ("block", "advice"),
    [
        ("plot: rewrad", "no curve 'rewrad'. Nearest: reward"),
        ("plot: loss\nruns: rl/pop", "No run matches 'rl/pop'. Nearest: rl/ppo"),
        ("table: [rewrad]", "no metric or setting 'rewrad'. Nearest: reward"),
        ("plot: loss", "different steps"),
        ("plot: headline", "no headline in common"),
        ("plots: loss", "A block takes: runs, plot"),
        ("runs: rl", "either `plot"),
        ("plot: reward\nsmooth: 2", "smooth"),
        ("plot: loss\nruns: */ppo", "in quotes"),
    ],
)
def test_a_wrong_block_names_its_file_line_and_fix(embeds, block, advice):
    with pytest.raises(SitegenError, match=r"^notes/a\.md, line 3: ") as error:
        embeds.fill_in(f"# A\n\n```sitegen\n{block}\n```\n", "notes/a.md")
    assert advice in str(error.value)


def test_a_table_links_its_runs(embeds):
    page = embeds.fill_in("~~~sitegen\ntable: loss\nruns: 007\n~~~", "notes/a.md")
    assert "| [007](../runs/007/index.md) | finished | 2 | 2 | 1 |" in page


def test_a_block_shown_as_an_example_is_left_alone(embeds):
    page = "````markdown\n```sitegen\nplot: nothing\n```\n````\n"
    assert embeds.fill_in(page, "a.md") == page


def test_only_pages_and_the_files_that_they_link_are_published(tmp_path):
    (tmp_path / "runs").mkdir()
    write(tmp_path / "docs/a.md", "\ufeff![A](img/a.png) and not secrets.txt by Ada")
    for name in ("img/a.png", "img/b.png", "secrets.txt", ".drafts/b.md"):
        write(tmp_path / "docs" / name, "x")
    settings = Settings((str(tmp_path / "runs"),), docs=str(tmp_path / "docs"), redact=("Ada",))
    assert write_up_sources(settings) == {
        "a.md": b"![A](img/a.png) and not secrets.txt by [redacted]",
        "img/a.png": b"x",
    }
    write(tmp_path / "docs/compare/index.md", "Mine")
    with pytest.raises(SitegenError, match="would replace a generated page"):
        write_up_sources(settings)


def test_linked_files_do_not_undo_a_removal(tmp_path):
    write(tmp_path / "a.md", "[log](acme.log) ![plot](plot.svg)")
    write(tmp_path / "acme.log", "at Acme, https://github.com/janed/x")
    write(tmp_path / "plot.svg", '<svg xmlns="http://www.w3.org/2000/svg">acme</svg>')
    settings = Settings(docs=str(tmp_path), anonymous=True, redact=("acme",))
    assert write_up_sources(settings) == {
        "a.md": b"[log]([redacted].log) ![plot](plot.svg)",
        "[redacted].log": b"at [redacted], [redacted]",
        "plot.svg": b'<svg xmlns="http://www.w3.org/2000/svg">[redacted]</svg>',
    }
    write(tmp_path / "b.md", "[paper](paper.pdf)")
    write(tmp_path / "paper.pdf", "%PDF")
    with pytest.raises(SitegenError, match=r"paper\.pdf is linked"):
        write_up_sources(settings)
