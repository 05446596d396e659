import pytest
from discovery_helpers import load, load_one, trainer_state, write_trainer_run
from site_helpers import write

from sitegen.model import Labels


def labelled(tmp_path, text):
    write(write_trainer_run(tmp_path / "run") / "sitegen.yml", text)
    return load_one(tmp_path)


def test_every_key(tmp_path):
    text = "title: Best try\ntags: [paper, 2024]\nheadline: loss\ngoal: max\nid: paper/main\n"
    run = labelled(tmp_path, text + "aliases: [run, /old/name/]\ngroup: false\n")
    assert (run.id, run.problems) == ("paper/main", [])
    tags, aliases = ["paper", "2024"], ["run", "old/name"]
    assert run.labels == Labels("Best try", None, tags, "loss", "max", False, aliases)
    assert list(load(tmp_path, include=("paper/*",))) == ["paper/main"]
    assert not load(tmp_path, exclude=("run",))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("titel: x", "`titel` is not a setting; did you mean `title`?"),
        ("zzz: x", "group, parent, id, aliases, runs, logs."),
        ("goal: up", "`goal` is `up`; write `min` or `max`."),
        ("id: 007", "`id` must be text; put it in quotes."),
        ("title: {a: b}", "`title` must be text; put it in quotes."),
    ],
)
def test_a_faulty_entry_costs_only_itself(tmp_path, line, message):
    run = labelled(tmp_path, f"{line}\ntags: a, b\n")
    (problem,) = run.problems
    assert problem.file == "sitegen.yml" and problem.message.endswith(message)
    assert (run.id, run.labels.tags) == ("run", ["a", "b"])


def test_broken_yaml_leaves_the_run_whole(tmp_path):
    run = labelled(tmp_path, "title: [")
    assert [problem.file for problem in run.problems] == ["sitegen.yml"]
    assert len(run.series["loss"].value) == 10


def test_notes_go_to_their_own_run(tmp_path):
    write(write_trainer_run(tmp_path / "run") / "notes.md", b"\xef\xbb\xbf# Why\r\n")
    for name in ("a", "b"):
        write(tmp_path / "copies" / f"{name}.json", trainer_state([]))
    write(tmp_path / "copies" / "notes.md", "for the folder")
    write(tmp_path / "copies" / "b.notes.md", "for b")
    notes = {name: run.notes for name, run in load(tmp_path).items()}
    assert notes == {"copies/a.json": "for the folder", "copies/b.json": "for b", "run": "# Why\n"}
