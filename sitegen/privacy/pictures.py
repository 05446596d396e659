"""Removes what a picture's file says about its author, camera, place and source."""

from io import BytesIO
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from PIL.Image import Image

_ORIENTATION = 0x0112
_SAME_QUALITY: dict[str, dict[str, Any]] = {"JPEG": {"quality": "keep"}, "WEBP": {"lossless": True}}
_NEEDED_TO_DRAW = frozenset(
    """
    dpi gamma srgb chromaticity aspect interlace transparency background icc_profile jfif
    jfif_version jfif_unit jfif_density progressive progression adobe adobe_transform version
    loop duration extension timestamp default_image bbox blend disposal
    """.split()  # noqa: SIM905
)


def without_metadata(content: bytes) -> bytes:
    """Returns the same picture with no text in its file. What Pillow cannot open is unchanged."""
    from PIL import Image, UnidentifiedImageError

    try:
        picture = Image.open(BytesIO(content))
    except UnidentifiedImageError:
        return content
    return cleaned(picture, content)


def cleaned(picture: "Image", content: bytes) -> bytes:
    """Is `without_metadata` for a picture that has been opened from this content."""
    from PIL.Image import Exif

    picture.load()  # a PNG's text may follow its pixels
    if picture.info.keys() <= _NEEDED_TO_DRAW:
        return content
    exif = Exif()
    if orientation := picture.getexif().get(_ORIENTATION):
        exif[_ORIENTATION] = orientation
    picture.info = {key: picture.info[key] for key in picture.info.keys() & _NEEDED_TO_DRAW}
    quality = _SAME_QUALITY.get(picture.format or "", {})
    frames = getattr(picture, "is_animated", False)
    picture.save(saved := BytesIO(), picture.format, exif=exif, save_all=frames, **quality)
    return saved.getvalue()
