"""Pictures, videos and samples for the tests of media."""

import json
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image
from site_helpers import write

import sitegen

WRITTEN = Path(__file__).parent / "fixtures" / "media" / "runs"  # by the real writers
MP4 = next(WRITTEN.rglob("clip_0_*.mp4")).read_bytes()
WEBM = (WRITTEN / "gymnasium-run" / "tour.webm").read_bytes()


def picture(shade=0, size=(12, 8), kind="PNG", **details):
    """The file of a picture whose red is `shade`."""
    Image.new("RGB", size, (shade, 120, 200)).save(saved := BytesIO(), kind, **details)
    return saved.getvalue()


def noise(side, seed=0):
    """A PNG of about 3 x side x side bytes."""
    pixels = np.random.default_rng(seed).integers(0, 256, (side, side, 3), np.uint8)
    Image.fromarray(pixels).save(saved := BytesIO(), "PNG", compress_level=0)
    return saved.getvalue()


def write_lines(path, rows):
    return write(path, "".join(json.dumps(row) + "\n" for row in rows))


def with_media(folder, **settings):
    (run,) = sitegen.load(folder, **{"media": True} | settings)
    return run


def album(run, name):
    (found,) = (one for one in run.albums if one.name == name)
    return found


def steps(run):
    return {one.name: [item.step for item in one.items] for one in run.albums}


def opened(run, file):
    return Image.open(BytesIO(run.media_files[file]))


def shades(run, name):
    return [opened(run, item.file).getpixel((0, 0))[0] for item in album(run, name).items]


def rows(run, name, at=-1):
    table = json.loads(run.media_files[album(run, name).items[at].file])
    return [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]
