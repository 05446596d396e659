"""Makes a picture or a video fit to publish: without metadata, and a picture with a thumbnail."""

import warnings
from io import BytesIO
from typing import TYPE_CHECKING

from sitegen.decode.text import Unreadable, refuse_lfs_pointer
from sitegen.media_names import content_name
from sitegen.model import MediaItem
from sitegen.privacy.drawings import inert_svg
from sitegen.privacy.pictures import cleaned
from sitegen.privacy.videos import video_without_metadata

if TYPE_CHECKING:
    from PIL.Image import Image

Prepared = tuple[MediaItem, dict[str, bytes]]  # with the files that it names

MOST_PIXELS = 64_000_000
LONGEST_SIDE = 2048  # of a picture whose file is large
_LARGE_FILE = 1_000_000
_THUMBNAIL_SIDE = 480
_SMALL_FILE = 16_000  # it is its own thumbnail
_ENDINGS = {"PNG": "png", "JPEG": "jpg", "GIF": "gif", "WEBP": "webp"}


def prepare_video(content: bytes) -> Prepared:
    """Returns the video's item and file. Raises Unreadable if no browser could play it."""
    refuse_lfs_pointer(content)
    try:
        return _alone(*video_without_metadata(content))
    except ValueError as error:
        raise Unreadable(f"This video cannot be shown: {error}.") from error


def prepare_picture(content: bytes) -> Prepared:
    """Returns the picture's item and files. Raises Unreadable if it is damaged or huge."""
    from PIL import Image, UnidentifiedImageError

    refuse_lfs_pointer(content)
    too_large = f"This picture has more than the limit of {MOST_PIXELS // 10**6} million pixels."
    try:
        if content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
            return _alone(inert_svg(content), "svg")
        with warnings.catch_warnings(action="ignore"):
            picture = Image.open(BytesIO(content), formats=[*_ENDINGS, "BMP"])
            if picture.width * picture.height > MOST_PIXELS:
                raise Unreadable(too_large)
            return _prepare(picture, content)
    except Image.DecompressionBombError as error:
        raise Unreadable(too_large) from error
    except UnidentifiedImageError as error:
        raise Unreadable("This picture is damaged, or in a format that is not read.") from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise Unreadable(f"This picture is damaged: {error}.") from error


def _alone(content: bytes, ending: str) -> Prepared:
    name = content_name(content, ending)
    return MediaItem(name), {name: content}


def _prepare(picture: "Image", content: bytes) -> Prepared:
    from PIL import ImageOps

    ending = _ENDINGS.get(picture.format or "")
    moves = bool(ending) and getattr(picture, "is_animated", False)
    upright = ImageOps.exif_transpose(picture) or picture
    shrink = len(content) > _LARGE_FILE and max(picture.size) > LONGEST_SIDE and not moves
    if shrink:
        upright = _within(upright, LONGEST_SIDE)
    if shrink or not ending:
        item, files = _alone(_webp(upright, quality=90), "webp")
    else:
        item, files = _alone(cleaned(picture, content), ending)
    item.width, item.height, item.cut = upright.width, upright.height, shrink
    if len(files[item.file]) > _SMALL_FILE and not moves:
        small = _webp(_within(upright, _THUMBNAIL_SIDE), quality=80)
        if len(small) < len(files[item.file]) / 2:
            item.thumbnail = content_name(small, "webp")
            files[item.thumbnail] = small
    return item, files


def _within(picture: "Image", side: int) -> "Image":
    if picture.mode.startswith("I"):  # 16 bits a pixel, which converting would clip
        picture = picture.convert("I").point(lambda value: value / 256)
    smaller = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    smaller.thumbnail((side, side))
    return smaller


def _webp(picture: "Image", quality: int) -> bytes:
    picture.info = {}
    picture.save(saved := BytesIO(), "WEBP", quality=quality, method=1)
    return saved.getvalue()
