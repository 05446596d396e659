from sitegen.model import Run
from sitegen.privacy.paths import TAG
from sitegen.privacy.redact import redact
from sitegen.settings import Settings


def masked_setting(key, value, settings=None):
    return redact(Run("a", config={key: value}), settings or Settings())[0].config[key]


def untagged(text):
    """The text with `^` for the tag of each path."""
    return TAG.sub("^", text)
