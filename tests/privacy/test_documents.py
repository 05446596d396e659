import ast
import json
from io import BytesIO
from xml.etree import ElementTree

import pytest
import yaml
from PIL import Image, PngImagePlugin
from privacy_helpers import untagged

from sitegen.privacy.documents import mask_document
from sitegen.privacy.pictures import without_metadata
from sitegen.privacy.site_wide import SiteMask
from sitegen.settings import Settings

DEFAULT, REVIEW = SiteMask(Settings()), SiteMask(Settings(anonymous=True), {"zebra"})
TOKEN = "hf_" + "Qx7" * 12
SCRIPT = rf'''#!/usr/bin/env python
"""Trains zebra. Don't ask ann@example.org."""
import zebra.models as zebra_models
__author__ = "Ann Quux"

@dataclass
class Net:
    def forward(self, q, k, user):  # see /vast/jdoe/notes.txt
        token = self.tokens[0]
        login(token="{TOKEN}", password='hunter22')
        path = f"/vast/jdoe/{{user}}/a.pt", "C:\\Users\\jdoe\\"
        return q@k.transpose(0, 1), f"https://github.com/okapilab/{{user}}"
'''
PRIVATE = ("zebra", "quux", "jdoe", "okapilab", "hunter22", "example.org", TOKEN.lower())


def leaks(text):
    return [word for word in PRIVATE if word in text.lower()]


@pytest.mark.parametrize("site", [DEFAULT, REVIEW])
@pytest.mark.parametrize(
    "page",
    [
        r"$\frac{2}{n}\sum x_i$ and \(a/b/c\)",
        "[paper](https://arxiv.org/abs/1707.06347), <https://doi.org/10.1145/3292500.3330701>",
        "https://github.com/huggingface/trl and [a post](/blog/2024/a/) [@smith20]",
        "```python\n@dataclass\nclass A: ...\ntoken = tokenizer(text)\nlogin(token=hf_token)\n```",
        "```sh\ncurl -H 'Authorization: Bearer $TOKEN'\n```\n\nOur project: making it fast.",
        "---\ntitle: A  # short\n---\n\n```sitegen\nruns:   007\nplot: loss\n```\n",
    ],
)
def test_content_survives(page, site):
    assert mask_document("a.md", page, site) == page


def test_by_default_only_slips_go():
    kept = "By ann@example.org. Put it in /data/c4 or /home/user/c4.\n\nauthor: Ann\ntoken: cat"
    assert mask_document("a.md", kept, DEFAULT) == kept
    masked = mask_document("a.md", "/home/jdoe/x.py --password hunter22; so hunter22", DEFAULT)
    assert untagged(masked) == "^/x.py --password [redacted]; so [redacted]"
    rows = '{"token": "cat", "user": "ann"}\n'
    assert mask_document("a.jsonl", rows, DEFAULT) == rows


def test_front_matter_stays_yaml():
    page = "---\nauthor: Ann Lee\nauthors: [Bo Quux]\ntitle: zebra wins\n---\nBy Lee and Quux."
    _, front, text = mask_document("a.md", page, REVIEW).split("---\n")
    assert yaml.safe_load(front) == {
        "author": "[redacted]",
        "authors": ["[redacted]"],
        "title": "[redacted] wins",
    }
    assert text == "By [redacted] and [redacted]."


def test_a_masked_link_becomes_its_text():
    page = "See [our code](https://github.com/okapilab/x)."
    assert mask_document("a.md", page, REVIEW) == "See our code."


def test_python_still_parses():
    masked = mask_document("a.py", SCRIPT, REVIEW)
    ast.parse(masked)
    assert leaks(masked) == []
    for code in ("@dataclass", "q@k.transpose(0, 1)", "token = self.tokens[0]", "/usr/bin/env"):
        assert code in masked
    by_default = mask_document("a.py", SCRIPT, DEFAULT)
    assert "login(token=\"[redacted]\", password='[redacted]')" in by_default
    assert "Ann Quux" in by_default


def test_a_notebook_still_opens():
    picture = "iVBOR/zebra+" + "A" * 20
    outputs = [
        {"output_type": "stream", "text": ["Saved to\n", "/vast/jdoe/out\n"]},
        {"output_type": "display_data", "data": {"image/png": picture, "text/plain": "zebra"}},
        {"output_type": "error", "traceback": ["\x1b[0;32m/vast/jdoe/a.py:1\x1b[0m"]},
    ]
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": "# Zebra, by Quux"},
        {"cell_type": "code", "source": SCRIPT.splitlines(keepends=True), "outputs": outputs},
        {"cell_type": "code", "source": ["%cd /vast/jdoe/src"], "outputs": []},
    ]
    metadata = {"authors": [{"name": "Ann Quux"}], "colab": {"displayName": "Bo Jdoe"}}
    text = json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4})
    masked = mask_document("a.ipynb", text, REVIEW)
    ast.parse("".join(json.loads(masked)["cells"][1]["source"]))
    assert picture in masked
    assert leaks(masked.replace(picture, "")) == []


def test_an_svg_keeps_its_drawing_only():
    drawing = '<path d="M1.5.5.3 0"/><image href="data:image/png;base64,ab/zebra+cd"/>'
    svg = f"""<svg xmlns="http://www.w3.org/2000/svg" xmlns:i="http://www.inkscape.org/ns"
    i:export-filename="/vast/jdoe/a.png"><metadata><creator>Ann Quux</creator></metadata>
    {drawing}<text>zebra</text></svg>"""
    masked = mask_document("a.svg", svg, REVIEW)
    assert ElementTree.fromstring(masked).tag == "{http://www.w3.org/2000/svg}svg"
    assert drawing in masked
    assert leaks(masked.replace(drawing, "")) == []


def test_yaml_still_parses():
    masked = mask_document("a.yaml", "project: okapilab\nout: /vast/jdoe/a\nlr: 0.1\n", REVIEW)
    assert (leaks(masked), yaml.safe_load(masked)["lr"]) == ([], 0.1)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP"])
def test_a_picture_loses_its_author(kind):
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif.update({0x013B: "Ann Quux", 0x0112: 6})
    text.add_text("Author", "Ann Quux")
    Image.new("RGB", (8, 8), "white").save(file := BytesIO(), kind, exif=exif, pnginfo=text)
    assert b"Quux" in file.getvalue()
    clean = without_metadata(file.getvalue())
    assert b"Quux" not in clean
    picture = Image.open(BytesIO(clean))
    assert (picture.getpixel((0, 0)), picture.getexif()[0x0112]) == ((255, 255, 255), 6)


def test_a_block_that_opens_an_item_of_a_list_is_masked_key_by_key():
    block = "- ```sitegen\n  plot: loss\n  exclude: zebra/*\n  xlabel: zebra\n  pin: PIN\n  ```\n"
    masked = mask_document("a.md", block.replace("PIN", "ab12" * 16), REVIEW)
    assert masked.startswith("- ```sitegen\n  plot") and yaml.safe_load(masked[13:-6]) == {
        "plot": "loss",
        "exclude": "redacted/*",
        "xlabel": "[redacted]",
        "pin": "ab12" * 16,
    }
