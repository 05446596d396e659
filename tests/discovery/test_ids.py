import unicodedata

import pytest
from discovery_helpers import load, trainer_state, write_trainer_run
from hypothesis import given, settings
from hypothesis import strategies as st
from site_helpers import write

from sitegen.discovery.ids import safe_part
from sitegen.errors import SitegenError

# Published links depend on these. The digits are those of `printf %s PART | sha256sum`.
VECTORS = {
    "a b": "a-b-c8687a08",
    "a#b": "a-b-8187fc8f",
    ".hidden": "hidden-16924190",
    "_a": "a-34fb7160",
    "..": "run-5ec1f7e7",
    "index": "index-1bc04b52",
    "Index.HTML": "index-html-88a9214c",
    "README.md": "readme-md-b3356305",
    "run.json": "run-json-2dfe744f",
    "metrics.parquet": "metrics-parquet-4a6729c9",
    "NUL": "nul-ae6de182",
    "com1.txt": "com1-txt-b707e3c6",
    "v1.": "v1-d146c29a",
    "lr=0.1,bs=32": "lr-0-1-bs-32-f7e60a74",
    "café": "cafe-850f7dc4",
    "実験": "run-8d2062ae",
    "x" * 81: "x" * 71 + "-4d1f7bb8",
}


@pytest.mark.parametrize("part", ["a", "PPO_lr3e-4.seed1", "compare", "0", "x" * 80, "console"])
def test_a_plain_part_stays(part):
    assert safe_part(part) == part


@pytest.mark.parametrize(("part", "expected"), VECTORS.items())
def test_vectors(part, expected):
    assert safe_part(part) == expected


def test_both_unicode_forms_of_a_name_give_one_id():
    assert safe_part(unicodedata.normalize("NFD", "café")) == VECTORS["café"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(st.characters(), min_size=1, max_size=200))
def test_an_id_is_its_own_id(part):
    safe = safe_part(part)
    assert safe_part(safe) == safe
    assert safe.isascii() and len(safe) <= 80 and "/" not in safe


def test_an_id_is_the_path_below_runs(tmp_path):
    write_trainer_run(tmp_path / "sweep" / "seed 1")
    assert list(load(tmp_path)) == ["sweep/" + safe_part("seed 1")]
    assert list(load(f"paper/v2={tmp_path / 'sweep'}")) == ["paper/v2/" + safe_part("seed 1")]


def test_runs_that_is_a_run_or_a_file_takes_its_name(tmp_path, monkeypatch):
    run = write_trainer_run(tmp_path / "bert")
    loose = write(tmp_path / "notes" / "grpo.txt", trainer_state([]))
    assert list(load(run)) == ["bert"]
    assert list(load(loose)) == ["grpo.txt"]
    assert list(load(tmp_path)) == ["bert", "notes/grpo.txt"]
    monkeypatch.chdir(run)
    assert list(load(".")) == ["bert"]


def test_a_path_with_an_equals_sign_is_a_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_trainer_run(tmp_path / "lr=0.1" / "a")
    assert list(load("lr=0.1")) == ["a"]
    assert list(load("slow=lr=0.1")) == ["slow/a"]


def test_a_part_is_redacted_before_it_is_hashed(tmp_path):
    write_trainer_run(tmp_path / "one" / "run of zebedee")
    write_trainer_run(tmp_path / "two" / "run of quentin")
    first, second = (
        load(tmp_path / name, redact=("zebedee", "quentin")) for name in ("one", "two")
    )
    assert list(first) == list(second)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(SitegenError, match="rnus does not exist"):
        load(tmp_path / "rnus")
