"""Pictures from sources, and as they are sent. Their bytes are kept unless a reader could see them wrongly."""

import base64
import io
import warnings
from typing import NamedTuple

import numpy as np
import xxhash
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ..errors import RenderError
from .limits import check_limit

_JPEG_FORMATS = ("JPEG", "MPO")
_KEPT_MODES = ("1", "L", "P", "RGB", "LA", "RGBA")
_HASHED_ROWS = 256


class Prepared(NamedTuple):
    data: bytes
    size: tuple[int, int]
    digest: bytes  # of a JPEG's bytes, and of any other picture's pixels


def prepare(data: bytes) -> bytes:
    """The picture as JPEG or PNG, upright and opaque."""
    return prepared(data).data


def prepared(data: bytes) -> Prepared:
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            return _prepared(data)
    except RenderError:
        raise
    except UnidentifiedImageError as error:
        raise RenderError("A picture is not an image file. Replace it with a PNG or JPEG file.") from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise RenderError(f"A picture cannot be read ({error}). Replace the file.") from error


def _prepared(data: bytes) -> Prepared:
    image: Image.Image = Image.open(io.BytesIO(data))
    size, is_jpeg = image.size, image.format in _JPEG_FORMATS
    check_limit("pixels a picture", size[0] * size[1])
    if not is_jpeg and getattr(image, "n_frames", 1) > 1:
        raise RenderError("A picture holds several frames or pages. Save each as a picture of its own.")
    upright = image.getexif().get(ExifTags.Base.Orientation, 1) not in range(2, 9)
    if is_jpeg and upright and image.mode in _KEPT_MODES:
        # Decoding at an eighth of the size finds a damaged file, in little memory.
        image.draft("L", (1, 1))
        image.load()
        return Prepared(data, size, xxhash.xxh3_128_digest(data))
    image.load()
    if image.format == "PNG" and upright and image.mode in _KEPT_MODES and not _is_transparent(image):
        return Prepared(data, size, _pixel_digest(image))
    ImageOps.exif_transpose(image, in_place=True)
    image = _opaque(image)
    image.info.clear()
    file = io.BytesIO()
    if is_jpeg:
        image.save(file, "JPEG", quality=95, subsampling=0)
        return Prepared(file.getvalue(), image.size, xxhash.xxh3_128_digest(file.getvalue()))
    image.save(file, "PNG", compress_level=3)
    return Prepared(file.getvalue(), image.size, _pixel_digest(image))


def _is_transparent(image: Image.Image) -> bool:
    if not image.has_transparency_data:
        return False
    with_alpha = image if "A" in image.getbands() else image.convert("RGBA")
    return with_alpha.getchannel("A").getextrema() != (255, 255)


def _opaque(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):
        # `convert` would clip the values instead of scaling them.
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if not _is_transparent(image):
        return image if image.mode in ("L", "RGB") else image.convert("RGB")
    layer = image if image.mode == "RGBA" else image.convert("RGBA")
    white = Image.new("RGB", image.size, "white")
    white.paste(layer, mask=layer)
    return white


def _pixel_digest(image: Image.Image) -> bytes:
    digest = xxhash.xxh3_128()
    for top in range(0, image.height, _HASHED_ROWS):
        digest.update(image.crop((0, top, image.width, min(top + _HASHED_ROWS, image.height))).convert("RGB").tobytes())
    return digest.digest()


def data_uri(kind: str, data: bytes) -> str:
    """Return an image file as an address, for a web page or a request."""
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def stored_image_uri(image: bytes) -> str:
    return data_uri("png" if image.startswith(b"\x89PNG") else "jpeg", image)  # a release holds no other
