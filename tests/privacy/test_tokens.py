import pytest
from privacy_helpers import masked_setting, redact_text

from sitegen.privacy.documents import mask_document
from sitegen.privacy.site_wide import SiteMask
from sitegen.settings import Settings

# Tokens are put together here, so that no secret scanner takes this file for a leak.
MIXED, HEX, UPPER, BASE64 = ("q7Zk2mXv9Lp4" * 30, "3f2a9c1d" * 30, "Q7ZK2MXV" * 30, "q7Z/k+2m" * 40)
TOKENS = [
    *(
        ("hf_", MIXED, 34),
        ("github_pat_", MIXED, 82),
        ("glrt-t1_", MIXED, 30),
        ("glc_", BASE64, 40),
    ),
    *(("sk-admin-", MIXED, 124), ("sk-ant-api03-", MIXED, 95), ("pplx-", MIXED, 48)),
    *(("xapp-1-", UPPER, 30), ("xoxe.xoxb-1-", UPPER, 163), ("dop_v1_", HEX, 64), ("SK", HEX, 32)),
    *(("ABIA", UPPER, 16), ("ABSK", BASE64, 120), ("LTAI", MIXED, 20), ("AKCp", MIXED, 69)),
    *(("hvs.", MIXED, 95), ("pnu_", MIXED, 36), ("dp.pt.", MIXED, 43), ("sha256~", MIXED, 43)),
    *(("AGE-SECRET-KEY-1", UPPER, 58), ("ops_eyJ", BASE64, 250), ("sntryu_", HEX, 64)),
    *((f"SG.{MIXED[:22]}.", MIXED, 43), ("abc8Q~", MIXED, 34), (f"pat{MIXED[:14]}.", HEX, 64)),
    *((f"{MIXED[:14]}.atlasv1.", MIXED, 67), (f"glpat-{MIXED[:30]}.", HEX, 9)),
]


@pytest.mark.parametrize(("prefix", "alphabet", "length"), TOKENS, ids=range(len(TOKENS)))
def test_a_token_goes_whole(prefix, alphabet, length):
    text = f"Use `{prefix}{alphabet[:length]}`."
    assert masked_setting("x", text) == "Use `[redacted]`."
    assert mask_document("a.md", text, SiteMask(Settings())) == "Use `[redacted]`."


@pytest.mark.parametrize(
    "text",
    [
        *("sk-learn-random-forest-baseline", "hf_hub_download_timeout_seconds", "ASIAN_LANGUAGES"),
        *("glc_loss_weight_for_the_second_stage_of_training", "4b1d" + HEX[:38], HEX[:40]),
        *("tk-us-english-tokenizer-large-v2", "export API_KEY=YOUR_KEY", "--secrets-file a.env"),
        *('api_key="{key}"', "pscale_tkn_", "xoxo-hugs"),
    ],
)
def test_look_alikes_stay(text):
    assert masked_setting("x", text) == text


FORTY = "9c1f" * 10


@pytest.mark.parametrize(
    "text", ["My W&B one is {}.", "wandb: using {}", "wandb.login('{}')", "the key, local-{}"]
)
def test_forty_digits_after_a_word_for_a_key_go(text):
    assert FORTY[:8] not in redact_text(text.format(FORTY), Settings())


@pytest.mark.parametrize(
    "text", ["Trained at {}.", "The wandb fix is commit {}", "key: https://github.com/a/b/tree/{}"]
)
def test_a_commit_in_notes_stays(text):
    assert redact_text(text.format(FORTY), Settings()) == text.format(FORTY)


def test_forty_digits_in_a_setting_stay_whole_only_as_a_hash():
    assert masked_setting("model_revision", FORTY) == FORTY
    command = masked_setting("command", f"run.sh {'ab12' * 10} --commit {FORTY}")
    assert command == f"run.sh ab12ab12[redacted] --commit {FORTY}"
