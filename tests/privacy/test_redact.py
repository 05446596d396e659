from dataclasses import asdict

import pytest
from analysis_helpers import series
from hypothesis import given, settings
from hypothesis import strategies as st
from privacy_helpers import masked_setting, redact_text, untagged
from store_helpers import run_of

from sitegen.model import Checkpoint, End, Labels, Problem, Revision, Run, SourceFile
from sitegen.privacy.redact import redact, redact_part
from sitegen.settings import Settings
from sitegen.store import record

DEFAULT, ANONYMOUS = Settings(), Settings(anonymous=True)
# Put together here, so that no secret scanner takes this file for a leak.
RANDOM = "q7Zk2mXv9Lp4" * 3
COMMIT = "3f2a9c1d" * 5

MASKED = {
    "No such file: '/home/jdoe/x.csv'.": "No such file: '^/x.csv'.",
    "mail jane.doe+ml@cs.example.edu.": "mail #.",
    "scp jdoe@bigbox:/tmp/x .": "scp #:^/x .",
    "https://jdoe:p@ss/w0rd@github.com/lab/x": "https://#@github.com/lab/x",
    "postgresql://u:pw@db-3.example.com:5432/x": "postgresql://#@#:5432/x",
    "http://tracker:5000": "http://#:5000",
    "https://www.example.org/x?a=1&access_token=abc123&b=2": "https://www.example.org/x?a=1&access_token=#&b=2",
    f"https://www.example.org/x?X-Amz-Signature={RANDOM}": "https://www.example.org/x?X-Amz-Signature=#",
    "train.py --hub_token abc --lr 1e-3": "train.py --hub_token # --lr 1e-3",
    "train.py --api-key=abc --password 'a b'": "train.py --api-key=# --password '#'",
    "WANDB_API_KEY=abc python x.py": "WANDB_API_KEY=# python x.py",
    '{"db": {"password": "a b", "port": 1}}': '{"db": {"password": "#", "port": 1}}',
    "['--token', 'abc']": "['--token', '#']",
    "password:\xa0hunter2": "password:\xa0#",
    f"\x1b[32mhf_{RANDOM}\x1b[0m": "\x1b[32m#\x1b[0m",
    "password: hunter2": "password: #",
    "the password is hunter2222": "the password is #",
    f"Authorization: Bearer {RANDOM}": "Authorization: Bearer #",
    f"wandb login {COMMIT}": "wandb login #",
    f"used hf_{RANDOM} here": "used # here",
    f"ghp_{RANDOM}": "#",
    f"sk-proj-{RANDOM}": "#",
    "AKIA" + "Q7ZK2MXV9LP4Q7ZK": "#",
    f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}": "#",
    f"https://hooks.slack.com/services/T0/B0/{RANDOM}": "https://hooks.slack.com/services/#",
    "-----BEGIN RSA " + "PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----": "#",
    "events.out.tfevents.1700000000.gpu-7.lab.edu.123.0": "events.out.tfevents.1700000000.#.123.0",
    "events.out.tfevents.1700000000.9fe3a1b2c3d4.7.0.v2": "events.out.tfevents.1700000000.#.7.0.v2",
    "runs/Mar04_10-11-12_Janes-MacBook.local/x": "runs/Mar04_10-11-12_#/x",
    "on gpu7.cs.example.edu today": "on # today",
    "ip-172-31-4-5.ec2.internal": "#",
    "at 10.1.2.3:29500.": "at #:29500.",
    "tcp://203.0.113.9:23456": "tcp://#:23456",
    "[2001:db8::8a2e:370:7334]:80": "[#]:80",
    "docker login -u jdoe -p hunter2 x": "docker login -u # -p # x",
    "mysql -h x -phunter2": "mysql -h x -p#",
    'os.environ["WANDB_API_KEY"] = "abc"': 'os.environ["WANDB_API_KEY"] = "#"',
    "environ.setdefault('HF_TOKEN', 'abc')": "environ.setdefault('HF_TOKEN', '#')",
    f"ENV WANDB_API_KEY {RANDOM}": "ENV WANDB_API_KEY #",
    "| password | hunter2 |": "| password | # |",
    "password:\n  hunter2\nlr: 1": "password:\n  #\nlr: 1",
    "[jdoe@login2 proj]$ ls": "[# proj]$ ls",
    "jdoe@bigbox ~ % ls": "# ~ % ls",
    "wandb: Currently logged in as: jdoe.": "wandb: Currently logged in as: #.",
    r"C:\Users\Jane Quux\x, by Dr Quux": "^/x, by Dr #",
    "mount filer:/export/a nas01:/vol": "mount #:^/a #:/vol",
    r"\\filer\share\x on filer": "^/x on #",
    "jdoe%40example.org": "#",
}
ORDINARY = [
    *("Qwen/Qwen2.5-0.5B-Instruct", "meta-llama/Llama-3.1-8B", "model@main", "sk-learn"),
    *("metrics/mAP@0.5:0.95", "pass@1", "recall@10.mean", "eval/users/count", "reward/home/mean"),
    *("2.1.0+cu121", "opencv-python==4.8.0.76", "cudnn 8.9.2.26", "layers.0.1.2.3", "x[::2]"),
    *("127.0.0.1", "0.0.0.0", "http://localhost:6006", "12:30:45", "2024:01:02"),
    *("model.encoder.net", "torch.nn.Linear", "train.local", "./data/users/a"),
    *("/usr/local/bin/python", "/dev/null", "/v1/chat/completions", "and/or/not", "1 /2"),
    *("https://github.com/lab/repo", "git@github.com:lab/repo.git", COMMIT),
    *("--eos_token </s> --max_tokens 5 --use_auth_token True", "Loss per token: 0.3"),
    *("next token: prediction", "the token is important", "forward pass: slow", "key=value"),
    *("models:/name/1", "runs:/abc/model", "s3:/bucket"),
    *("| token | count |", "Set WANDB_API_KEY first", "password:\nlr: 1", "`<!-- shown -->`"),
    "['token', 'lemma']",
]


@pytest.mark.parametrize("text", MASKED)
def test_shapes_are_masked(text):
    expected = MASKED[text].replace("#", "[redacted]")
    assert untagged(masked_setting("x", text)) == expected
    assert untagged(redact_text(text, DEFAULT)) == expected


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays(text):
    run, count = redact(Run("a", config={"x": text}, notes=text, summary={text: 1}), DEFAULT)
    assert (run.config["x"], run.notes, list(run.summary), count) == (text, text, [text], 0)


@pytest.mark.parametrize(
    "key",
    [
        *("token", "hub_token", "env.HF_TOKEN", "wandb.apiKey", "db.password", "client_secret"),
        *("AWS_SECRET_ACCESS_KEY", "aws_access_key_id", "credentials.main", "my_service_token"),
        *("hostname", "mlflow.user", "wandb.entity", "master_addr", "SLURM_JOB_NODELIST"),
        *("HF_TOKEN_WRITE", "openai_api_key_eval", "secret_value", "api_key.value", "auth.value"),
        *("secret.wandb", "tokens.wandb", "keys.openai", "db.pwd", "password_prod"),
        *("author", "created_by", "machine", "cluster.nodes", "workers"),
    ],
)
def test_keys_mask_their_values(key):
    assert masked_setting(key, "zq81-wv55") == "[redacted]"


@pytest.mark.parametrize(
    ("key", "value"),
    [
        *[("num_tokens", 5), ("eos_token", "<|im_end|>"), ("pad_token", "PADDING_0")],
        *[("hub_token", "<HUB_TOKEN>"), ("hub_token", None), ("use_auth_token", True)],
        *[("tokenizer", "bert-base"), ("eos_token_id", "2"), ("pooling_token", "cls")],
        *[("max_token", "4096"), ("image_key", "observation.images.top"), ("num_user", 943)],
        *[("cudnn", "8.9.2.26"), ("host", "localhost"), ("node", "relu"), ("forward_pass", "a")],
        *[("betas", [0.9, 0.95]), ("roles.user", "human"), ("endpoint", "gpt-4o")],
        *[("api_key_env", "OPENAI_API_KEY"), ("auth_type", "oauth2-code"), ("nodes", "128,64")],
        *[("return_nodes", ["layer1"]), ("machine", "x86_64"), ("token_mixer", "pool-3x3-avg")],
        *[("columns", ["token", "lemma", "user", "item"]), ("key_value_heads", "8")],
    ],
)
def test_ordinary_settings_stay(key, value):
    assert masked_setting(key, value) == value


@pytest.mark.parametrize(
    ("key", "value"),
    [
        *[("auth.pass", "hunter2"), ("auth.entity", "jdoe"), ("keys.pass", "abc")],
        *[("node", "9fe3a1b2c3d4"), ("server", "3090-a"), ("endpoint", "gpu7:8000")],
    ],
)
def test_short_values_and_hosts_that_begin_with_a_digit_go(key, value):
    assert masked_setting(key, value) == "[redacted]"


def test_lists_and_numbers_can_be_secret():
    assert masked_setting("args", ["--token", "abc", "--lr", "1"]) == [
        "--token",
        "[redacted]",
        "--lr",
        "1",
    ]
    assert masked_setting("callbacks", [{"api_key": "abc"}]) == [{"api_key": "[redacted]"}]
    assert masked_setting("password", 123456) == "[redacted]"


@pytest.mark.parametrize(
    "config",
    [
        {"env": [{"name": "WANDB_API_KEY", "value": "zq81"}, {"name": "LR", "value": "kept"}]},
        {"env.0.name": "DB_PASSWORD", "env.0.value": "zq81", "value": "kept"},
        {"opts": ["WANDB.API_KEY", "zq81", "MODEL.NAME", "kept"]},
        {"env": [["DB_PASSWORD", "zq81"], ["LR", "kept"]]},
    ],
)
def test_a_name_beside_a_value_is_its_key(config):
    masked = repr(redact(Run("a", config=config), DEFAULT)[0].config)
    assert masked == repr(config).replace("zq81", "[redacted]")


def test_comments_in_notes_stay_hidden():
    assert redact_text("a <!-- ask\nJane --> b <!-- c", DEFAULT) == "a  b <!-- c"


def test_links_in_notes_stay_but_servers_in_settings_go():
    link = "https://blog.example.org/post"
    assert redact_text(link, DEFAULT) == link
    assert masked_setting("tracking_uri", link) == "https://[redacted]/post"


def everywhere(word, **details):
    return Run(
        "a",
        trainer=word,
        series={f"{word}/loss": series([1])},
        summary={word: 1},
        checkpoints=[Checkpoint(f"{word}.pt", values={word: 1}, note=word)],
        config={f"{word}.x": [f"{word}_run"]},
        optimizer=[{"name": word.upper()}],
        end=End(evidence=word),
        notes=f"Ask {word.title()}.",
        labels=Labels(title=word, tags=[word], headline=f"{word}/loss", group=word),
        sources=[SourceFile(f"{word}.csv", "table")],
        problems=[Problem(word, word)],
        **details,
    )


@pytest.mark.parametrize(
    "details",
    [
        {"provenance": {"command": "/home/zq81wv/x.py"}},
        {"provenance": {"command": "x.py --password zq81wv"}},
        {"provenance": {"log": "events.out.tfevents.1.zq81wv.example.org.2.0"}},
        {"private_words": {"zq81wv"}},
    ],
)
def test_a_name_found_once_goes_from_every_field(details):
    original = everywhere("zq81wv", **details)
    run, count = redact(original, DEFAULT)
    assert "zq81wv" not in repr(asdict(run)).lower()
    assert count >= 16
    assert run.labels.headline in run.series
    assert original.trainer == "zq81wv"


def test_a_user_with_an_ordinary_name_costs_no_settings():
    config = {"out": "/home/adam/x", "optimizer": "adam", "adam_beta1": 0.9}
    masked = redact(Run("a", config=config), DEFAULT)[0].config
    assert masked | {"out": untagged(masked["out"])} == config | {"out": "^/x"}
    notes = redact_text("/home/ann/x: annealing, by Ann", DEFAULT)
    assert untagged(notes) == "^/x: annealing, by [redacted]"


def test_metrics_that_masking_makes_equal_all_stay():
    run = Run("a", series={"up/10.0.0.1": series([1]), "up/10.0.0.2": series([2])})
    values = {name: points.value[0] for name, points in redact(run, DEFAULT)[0].series.items()}
    assert values == {"up/[redacted]": 1, "up/[redacted] (2)": 2}


def test_ids():
    assert redact_part("Mar04_10-11-12_gpu-7_lr3", DEFAULT) == "Mar04_10-11-12_redacted_lr3-47ff"
    assert len({redact_part(f"Mar04_10-11-12_node{n}", DEFAULT) for n in range(8)}) == 8
    assert (
        redact_part("AcmeLab_mit_limit", Settings(redact=("acme", "MIT")))
        == "redactedLab_redacted_limit"
    )
    sources = [SourceFile("events.out.tfevents.1.gpu-7.2.0", "tensorboard")]
    run = Run("jdoe/on-gpu-7", config={"out": "/home/jdoe/x"}, sources=sources)
    assert redact(run, DEFAULT)[0].id == "jdoe/on-redacted-7434"
    assert redact(Run("on-gpu-7", config={"node": "gpu-7"}), DEFAULT)[0].id == "on-redacted-7434"
    assert redact(run, ANONYMOUS)[0].id == "redacted/on-redacted-7434"


def test_anonymous():
    run = run_of(
        config={"hub_model_id": "acmelab/tuned", "model": "Qwen/Qwen2.5", "data": "data/a.json"},
        provenance={"commit": COMMIT, "repository": "git@github.com:janed/moonshot.git"},
        notes=f"By @bobby of AcmeLab, in moonshot at {COMMIT[:7]}. See https://janed.github.io/x.",
        earlier=[Revision("d" * 64, 3)],
    )
    run.provenance["command"] = "/work/bigproject/src/train.py --dataset_name ourgroup/set"
    masked = redact(run, ANONYMOUS)[0]
    for word in (
        "acmelab",
        "janed",
        "moonshot",
        "bobby",
        COMMIT[:7],
        "dddd",
        "bigproject",
        "ourgroup",
    ):
        assert word not in repr(asdict(masked)).lower()
    assert masked.config == {
        "hub_model_id": "[redacted]",
        "model": "Qwen/Qwen2.5",
        "data": "data/a.json",
    }
    assert redact(run, DEFAULT)[0].provenance["commit"] == COMMIT


def test_undecodable_file_names_can_be_stored():
    run = redact(Run("a", sources=[SourceFile("caf\udce9.csv", "table")]), DEFAULT)[0]
    assert b"caf?.csv" in record.encode(run)["run.json"]


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from([*MASKED, *ORDINARY]), max_size=4).map(" ".join), st.booleans())
def test_masking_twice_changes_nothing(text, anonymous):
    chosen = Settings(anonymous=anonymous, redact=("dact",))
    once = redact(Run("a", config={"x": text}, notes=text), chosen)[0]
    twice, count = redact(once, chosen)
    assert (twice.config, twice.notes, count) == (once.config, once.notes, 0)


def test_a_tables_header_is_the_key_of_its_column():
    table = "| user | **Password** | role | token |\n|---|:--|---|---|\n| {} | `{}` | dev | cat |\n"
    masked = redact_text(table.format("jdoe", "hunter2"), DEFAULT)
    assert masked == table.format("[redacted]", "[redacted]")
    assert redact_text(masked, DEFAULT) == masked
