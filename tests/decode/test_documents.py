import argparse
import collections
import math
from pathlib import PurePosixPath

import numpy as np
import pytest
import yaml

from sitegen.decode.documents import flatten, parse_json, parse_yaml, read_yaml
from sitegen.decode.text import Unreadable, clean_console, read_bytes


def test_json_with_bare_nan():
    low, missing = parse_json("[-Infinity, NaN]")
    assert low == -math.inf
    assert math.isnan(missing)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "empty"), ('{"a": [1', "middle of"), ("{a}", "line 1"), ("[" * 100_000, "nested")],
    ids=["empty", "cut", "invalid", "deep"],
)
def test_bad_json_names_the_cause(text, cause):
    with pytest.raises(Unreadable, match=cause):
        parse_json(text)


def test_dumped_python_objects_become_plain_values():
    settings = {
        "ordered": collections.OrderedDict(b=1, a=(2, 3)),
        "args": argparse.Namespace(lr=0.1),
        "path": PurePosixPath("/data/set"),
        "number": np.float64(0.25),
        "class": collections.Counter,
        "set": {"x"},
    }
    assert parse_yaml(yaml.dump(settings)) == {
        "ordered": {"b": 1, "a": [2, 3]},
        "args": {"lr": 0.1},
        "path": "/data/set",
        "number": 0.25,
        "class": "collections.Counter",
        "set": ["x"],
    }


def test_a_python_tag_is_never_called(tmp_path):
    target = tmp_path / "made"
    assert parse_yaml(f"!!python/object/apply:os.mkdir ['{target}']") == str(target)
    assert not target.exists()


def test_scalars_mean_what_people_mean():
    text = "lr: 1e-4\nday: 2024-01-02\nat: 12:30\nid: '1e5'\n3: .inf\nnone:\n"
    expected = {"lr": 1e-4, "day": "2024-01-02", "at": "12:30", "id": "1e5", "3": math.inf}
    assert parse_yaml(text) == expected | {"none": None}


def test_aliases_merges_and_cycles():
    text = "base: &b {x: 1, y: 2, parent: *b}\nrun: {<<: *b, y: 3}"
    assert parse_yaml(text)["run"] == {"x": 1, "y": 3, "parent": None}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[" * 100_000, "nest"),
        ("".join(f"k{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200)), "nested"),
        ("".join(f"k{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)), "expands"),
        ("a: 1\nb: [", "at line"),
        ("a: \0", "control characters"),
    ],
    ids=["deep", "deep by aliases", "multiplying aliases", "cut", "binary"],
)
def test_bad_yaml_names_the_cause(text, cause):
    with pytest.raises(Unreadable, match=cause):
        parse_yaml(text)


def test_files(tmp_path):
    path = tmp_path / "a.yaml"
    with pytest.raises(Unreadable, match="cannot be read"):
        read_yaml(path)
    path.write_bytes(b"")
    assert read_yaml(path) == {}
    path.write_bytes(b"- 1")
    with pytest.raises(Unreadable, match="names with values"):
        read_yaml(path)
    with pytest.raises(Unreadable, match="larger than"):
        read_bytes(path, limit=2)


def test_flatten():
    settings = {"a": {"b": [1, 2]}, "layers": [{"width": 3}], "none": None}
    assert flatten(settings) == {"a.b": [1, 2], "layers.0.width": 3, "none": None}


def test_console_text_loses_colours_and_bars():
    text = " 5%|▌    | 5/100 [00:01<00:20, 4.7it/s]\x1b[32mINFO\x1b[0m loss:0.5\n"
    assert clean_console(text.encode()).splitlines()[-1] == b"INFO loss:0.5"
