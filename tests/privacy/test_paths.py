import re
from dataclasses import asdict

import pytest
from analysis_helpers import series
from privacy_helpers import masked_setting, redact_text, untagged

from sitegen.model import Run
from sitegen.privacy.paths import comparable, end_of
from sitegen.privacy.redact import redact
from sitegen.settings import Settings
from sitegen.store.record import digest

USER_FOLDERS = r"""
    /home/jdoe /Users/jdoe /nethome/jdoe /n/home01/jdoe /home1/01234/jdoe /home/j/jdoe /u/jdoe
    /gpfs/fs1/home/j/jdoe /home/mila/j/jdoe /scratch/jdoe /scratch/gpfs/jdoe /pscratch/sd/j/jdoe
    /vast/jdoe /checkpoint/jdoe /checkpoints/jdoe /data/jdoe /lus/eagle/projects/ai/jdoe /jdoe
    /ocean/projects/cis1234p/jdoe /work/01234/jdoe/ls6 /mnt/c/Users/jdoe /media/jdoe/SSD ~jdoe
    /cluster/work/lab/jdoe /p/project/lab/jdoe /afs/cs/user/jdoe /tmp/pytest-of-jdoe D:\jdoe
    C:\Users\jdoe c:\\users\\jdoe E:/work/jdoe \\filer\share\jdoe //nas/share/jdoe
    file:///vast/jdoe sqlite:////vast/jdoe s3://bucket/jdoe hdfs:///user/jdoe
    ssh://login5/scratch/jdoe sftp://jdoe@files.example.org:22/vast/jdoe
""".split()  # noqa: SIM905
ENDS = ("run1", "data", "train", "train.py", "train.jsonl", "best.pt", "checkpoints/last.ckpt")
SHORTENED = {
    "/data/openwebtext": "^/openwebtext",
    "/scratch/models/wav2vec2/": "^/wav2vec2",
    "/datasets/cifar10/train": "^/cifar10/train",
    "/home/x/proj/out/sft/checkpoint-200": "^/sft/checkpoint-200",
    "/vast/jdoe/warmup/checkpoint-200/optimizer.pt": "^/optimizer.pt",
    "/vast/jdoe/warmup/checkpoint-200/model.bin": "^/warmup/checkpoint-200/model.bin",
    "/vast/jdoe/runs/exp-7/weights/best.pt": "^/exp-7/weights/best.pt",
    "/home/jdoe/proj/data/train.jsonl": "^/data/train.jsonl",
    "/mnt/store/user/cubes_50": "^/cubes_50",
    "/scratch/adam/train": "^/train",
    "/Users/jane.doe": "^",
    r"C:\Users\Jane Doe": "^",
    r"D:\Jane Doe\my runs\a": "^/a",
    "/Volumes/Jane Doe SSD/x": "^/x",
    "~/zebra/data/c4": "^/c4",
    "/a/lr=0.1,m=2/epoch=1-step=8.ckpt": "^/epoch=1-step=8.ckpt",
    "PATH=/vast/jdoe/a:/vast/jdoe/b,/vast/jdoe/c": "PATH=^/a:^/b,^/c",
    "/vast/jdoe/train.py configs/a.yaml --out=/vast/jdoe/x": "^/train.py configs/a.yaml --out=^/x",
    "cp /vast/jdoe/a b/c.": "cp ^/a b/c.",
    "open '/vast/jane doe/x' (/vast/jdoe/y)": "open '^/x' (^/y)",
    "gcc -I/vast/jdoe/include >/vast/jdoe/log": "gcc -I^/include >^/log",
    "../../home/jdoe/x": "..^/x",
    "?dir=%2Fhome%2Fjdoe%2Fx": "?dir=^/x",
    "\x1b[32m/vast/jdoe/x.py:3": "\x1b[32m^/x.py:3",
    "**/vast/jdoe/x** and */vast/jdoe/y*": "**^/x** and *^/y*",
    "/scratch/[redacted]/jdoe/run1": "^/run1",
}


@pytest.mark.parametrize("folder", USER_FOLDERS)
def test_no_layout_shows_the_user(folder):
    for end in ENDS:
        path = f"{folder}/{end}"
        run = Run("a", config={"x": path, "cmd": f"go --in {path} -v"}, notes=f"See {path}.")
        masked = redact(run, Settings())[0]
        assert "jdoe" not in repr(asdict(masked))
        assert masked.config["x"].endswith(end)


@pytest.mark.parametrize("folder", sorted({*USER_FOLDERS} - {"/jdoe", "~jdoe", "s3://bucket/jdoe"}))
def test_a_cache_in_the_users_own_folder_does_not_show_the_user(folder):
    run = Run("a", config={"cache_dir": folder, "cmd": f"go --tmp-dir {folder}/ -v"})
    assert "jdoe" not in repr(asdict(redact(run, Settings())[0]))


@pytest.mark.parametrize(
    ("key", "path", "shown"),
    [
        ("data_dir", "/scratch/jdoe", "^"),
        ("x", "/scratch/gpfs/ab1234/", "^"),
        ("x", "/pscratch/sd/j/jane.doe", "^"),
        ("output_dir", "/vast/jdoe", "^"),
        ("x", r"D:\jdoe", "^"),
        ("cache_dir", "/data/jdoe", "^"),
        ("x", "/data/openwebtext", "^/openwebtext"),
        ("x", "/scratch/datasets/openwebtext", "^/openwebtext"),
        ("x", "/scratch/jdoe/openwebtext", "^/openwebtext"),
        ("x", "/scratch/imagenet", "^/imagenet"),
        ("dataset", "/mnt/openwebtext", "^/openwebtext"),
        ("x", "go --data=/vast/fineweb --out /vast/jdoe", "go --data=^/fineweb --out ^"),
    ],
)
def test_a_last_folder_that_may_be_a_persons_is_hidden(key, path, shown):
    assert untagged(masked_setting(key, path)) == shown


@pytest.mark.parametrize("text", SHORTENED)
def test_a_path_shows_the_end_that_names_the_thing(text):
    masked = masked_setting("x", text)
    assert untagged(masked) == SHORTENED[text]
    assert masked_setting("x", masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        r"$\frac{2}{n}\sum x_i$, $F:\Omega\to\mathbb R$ and $$a \\beta\gamma$$",
        "[a post](/blog/2024/post/), ~/.bashrc, $HOME/a/b, ../a/b/c, src/*/a/b",
        "https://blog.example.org/home/page/a and x_/y",
        "ssh://git@github.com/lab/code.git",
    ],
)
def test_what_only_looks_like_a_path_stays(text):
    assert redact_text(text, Settings()) == text


def test_different_paths_stay_different():
    paths = [f"{folder}/{end}" for folder in USER_FOLDERS for end in ENDS]
    paths += [f"/vast/user{number}/data" for number in range(2000)]
    assert len({masked_setting("x", path) for path in paths}) == len(paths)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("/home/ann/data/cifar10/train", "/Users/bob/data/cifar10/train", True),
        ("/home/ann/models/llama-7b", "~/models/llama-7b", True),
        ("/home/ann/clean/c4", "/home/bob/noisy/c4", False),
        ("/home/ann/out/sft/checkpoint-2", "/home/bob/out/sft/checkpoint-2", False),
        ("/home/ann/data/train.json", "/home/bob/data/train.json", False),
        ("/data/clean/c4", "/data/noisy/c4", False),
    ],
)
def test_one_thing_in_two_homes_is_comparable(one, other, same):
    one, other = masked_setting("x", one), masked_setting("x", other)
    assert one != other
    assert (comparable(one) == comparable(other)) is same


def test_a_checkpoint_is_seen_to_lie_in_its_run():
    folder = "/home/x/proj/out/sft"
    saved = masked_setting("model", f"{folder}/checkpoint-200")
    assert saved == masked_setting("output_dir", folder) + "/checkpoint-200"
    assert end_of(saved) == "sft/checkpoint-200"


@pytest.mark.parametrize(
    "config",
    [
        {"root": "/datasets/OfficeHome/Clipart/"},
        {"root": "/datasets/places/home/clipart/a"},
        {"endpoint": "gpt-4o"},
        {"server": "gpt-4o"},
        {"user": "user_id"},
        {"user": "clipart"},
    ],
)
def test_metric_and_setting_names_survive(config):
    names = ["acc_Clipart", "win_rate/gpt-4o", "user_id", "/train/loss/total", "a//b/c/d"]
    run = Run("a", series={name: series([1]) for name in names}, config=dict.fromkeys(names, 1))
    run.config |= config
    masked = redact(run, Settings())[0]
    assert (list(masked.series), list(masked.config)) == (names, list(run.config))


def test_a_stored_run_keeps_its_digest():
    run = Run("a", series={"eval_/vast/jdoe/c4_loss": series([1])}, summary={"acc/~/a/b": 1})
    assert list(map(untagged, redact(run, Settings())[0].series)) == ["eval_^/c4_loss"]
    assert digest(redact(run, Settings(), stored=True)[0]) == digest(run)
    assert "jdoe" not in repr(asdict(redact(run, Settings(redact=("jdoe",)), stored=True)[0]))


def test_a_metric_on_one_data_set_in_two_homes_has_one_name():
    runs = (Run("a", summary={f"eval_/home/{user}/c4_loss": 1}) for user in ("ann", "bob"))
    one, other = (redact(run, Settings())[0].summary for run in runs)
    assert one == other
    assert list(map(untagged, one)) == ["eval_^/c4_loss"]


@pytest.mark.parametrize("rest", ["c4.json", "data/c4.json"])
def test_a_buckets_name_is_hidden_and_still_tells_two_addresses_apart(rest):
    def masked(value):
        return redact(Run("a", config={"train": value}, notes=f"See {value}"), Settings())[0]

    ours, theirs = masked(f"s3://acme-lab/{rest}"), masked(f"s3://other-lab/{rest}")
    assert re.fullmatch(r"s3://\[dir-\w{8}\]/c4\.json", ours.config["train"])
    assert ours.config != theirs.config and "acme" not in ours.notes
    assert masked(ours.config["train"]).config == ours.config
