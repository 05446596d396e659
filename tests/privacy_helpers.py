import base64
import re
import zlib
from contextlib import suppress
from io import BytesIO

import pyarrow.parquet as pq
from site_helpers import contents

from sitegen.model import Run
from sitegen.privacy.paths import TAG
from sitegen.privacy.redact import redact
from sitegen.settings import Settings


def masked_setting(key, value, settings=None):
    return redact(Run("a", config={key: value}), settings or Settings())[0].config[key]


def redact_text(text, settings):
    return redact(Run("a", notes=text), settings)[0].notes


def untagged(text):
    """The text with `^` for the tag of each path."""
    return TAG.sub("^", text)


def readable(name, content):
    """Every text in a file, with Parquet and embedded payloads decoded."""
    yield name.encode()
    yield content
    if name.endswith(".parquet"):
        yield repr(pq.read_table(BytesIO(content)).to_pydict()).encode()
    for payload in re.findall(rb'"([A-Za-z0-9+/]{24,}={0,2})"', content):
        with suppress(ValueError, zlib.error):
            yield (packed := base64.b64decode(payload))
            yield zlib.decompress(packed, wbits=47)


def found(folder, *words):
    return sorted(
        (name, word)
        for name, content in contents(folder).items()
        if not name.startswith(".git/")
        for text in map(bytes.lower, readable(name, content))
        for word in words
        if word.encode() in text
    )
