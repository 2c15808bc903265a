"""What pages cost a model, and how large it sees their type."""

import io
import operator
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, UnidentifiedImageError

from ...errors import UsageError
from .profile import Model, ModelProfile, load_profile
from .resizing import Size

SMALLEST_LEGIBLE = 9  # px
# Rounding a side to whole cells shrinks it a little, and does no harm.
_UNCHANGED = 0.95


def image_tokens(pages: Any, model: Model) -> int:
    """What `pages` cost `model` in one request, without the few tokens that mark where an image starts and ends.

    `pages` is a rendering, a page or a list of pages. A page is an image, an image file's path or bytes, or a width
    and a height. `model` is a family such as "qwen2.5-vl", a Hub id, a TOML file or a `ModelProfile`.
    """
    return load_profile(model).tokens(page_sizes(pages))


def marker_tokens(sizes: Iterable[Size], profile: ModelProfile) -> int:
    """Return the tokens that a chat template puts around these images. Where that is not published, it is two each."""
    if profile.rule == "long_side_tiles":  # two before each tile, a line end after each row, and one at the end
        return sum(3 * round(profile.tokens([size]) / profile.cell_tokens) + 1 for size in sizes)
    return sum(4 if profile.rule == "square" else 2 for _ in sizes)  # Gemma 3 adds a blank line on each side


def page_scales(pages: Any, model: Model) -> list[float | None]:
    """How large `model` sees each page of one request: 1 is unchanged. None where the vendor does not say."""
    profile, sizes = load_profile(model), page_sizes(pages)
    return [profile.scale(size, len(sizes) == 1) for size in sizes]


def shrunk_type(record: Mapping[str, Any], profile: ModelProfile) -> float | None:
    """The size at which the model sees a row's smallest type, if it shrinks that too far. Takes the row's record."""
    if "size" not in record:
        return None
    scales = page_scales(record["sizes"], profile)
    scale = min((each for each, drawn in zip(scales, record["drawn"], strict=True) if drawn and each), default=1)
    seen: float = record["size"] * scale
    return seen if scale < _UNCHANGED and seen < SMALLEST_LEGIBLE else None


def small_type_warning(records: Iterable[Mapping[str, Any]], profile: ModelProfile) -> str | None:
    """A warning if the model would shrink the type of any of these rows below what can be read."""
    seen = [shrunk_type(record, profile) for record in records]
    small = [size for size in seen if size is not None]
    if not small:
        return None
    return (
        f"{profile.name} shrinks the type of {len(small):,} of {len(seen):,} rows below {SMALLEST_LEGIBLE} px, at "
        f"worst to {min(small):.1f} px, which is hard to read. Render with --set model={profile.name} to get pages "
        "that it does not shrink."
    )


def page_sizes(pages: Any) -> list[Size]:
    pages = getattr(pages, "sizes", pages)
    one = isinstance(pages, str | bytes | Mapping) or (isinstance(pages, np.ndarray) and pages.dtype == np.uint8)
    if one or not isinstance(pages, Iterable):
        return [_size(pages)]
    pages = list(pages)
    return [_size(pages)] if pages and isinstance(pages[0], int | np.integer) else [_size(page) for page in pages]


def _size(page: Any) -> Size:
    if isinstance(page, Mapping):  # as `datasets` holds an image that is not decoded
        page = page.get("bytes") or page.get("path")
    if isinstance(page, Image.Image):
        return page.size
    if isinstance(page, np.ndarray) and page.ndim in (2, 3):
        return page.shape[1], page.shape[0]
    if isinstance(page, str | Path | bytes):
        name = "A page" if isinstance(page, bytes) else str(page)
        try:
            with Image.open(io.BytesIO(page) if isinstance(page, bytes) else page) as image:
                return image.size
        except UnidentifiedImageError as error:
            raise UsageError(f"{name} is not an image file. Draw text with render_text first.") from error
        except (OSError, ValueError, Image.DecompressionBombError) as error:
            raise UsageError(f"A page cannot be read ({str(error)[:200]}). Give an image or its path.") from error
    try:
        width, height = map(operator.index, page)
    except (TypeError, ValueError):
        width = height = 0
    if min(width, height) < 1:
        raise UsageError(f"A page is an image, an image file, or a width and a height above 0, not {page!r:.80}.")
    return width, height
