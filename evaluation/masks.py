"""PEAP-Fast's patch masks: which of an image's tokens hold anything. True means keep."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..errors import UsageError
from .background import Background, estimate_background

if TYPE_CHECKING:
    from PIL import Image

ImageLike: TypeAlias = "Image.Image | NDArray[Any]"
Mask: TypeAlias = NDArray[np.bool_]

# The paper's threshold applies to pixels as Qwen2-VL's processor scales them.
_CLIP_STD = 255 * np.array([0.26862954, 0.26130258, 0.27577711])
# The mean of 2 x 2 pixels halves the grain; JPEG gives a little of it back.
_BLURRED_GRAIN = 0.55


def variance_mask(image: ImageLike, patch: int = 14, merge: int = 2, *, threshold: float = 0.01) -> Mask:
    """The paper's rule: keep a cell of `merge` x `merge` patches if the variance of any of them is above `threshold`.

    The default threshold is a deviation of about 7 grey levels, so it prunes nothing on a grainy page.
    The grid starts at the top left and covers the whole image. If nothing qualifies, the first cell is kept.
    """
    pixels = _as_pixels(image)
    _check_sizes(patch, merge)
    rows, columns = (_Spans.of_size(length, patch) for length in pixels.shape[:2])
    sums = np.empty((2, len(rows.starts), *pixels.shape[1:]), np.float32 if patch <= 256 else np.float64)
    for index, band in enumerate(rows.slices()):
        values = pixels[band].astype(sums.dtype)
        values.sum(axis=0, out=sums[0, index])
        np.einsum("ijk,ijk->jk", values, values, out=sums[1, index])
    total, squares = np.add.reduceat(sums, columns.starts, axis=2, dtype=np.float64)
    count = np.outer(rows.sizes, columns.sizes)[..., None]
    # The authors take the sample variance of two frames, and a still image is its own second frame.
    variance = (squares - total**2 / count) / (count - 0.5)
    keep = (variance / _CLIP_STD**2).mean(axis=2) > threshold
    for axis in (0, 1):
        keep = np.logical_or.reduceat(keep, np.arange(0, keep.shape[axis], merge), axis=axis)
    return _never_empty(keep)


def auto_mask(image: ImageLike, patch: int = 14, merge: int = 2) -> Mask:
    """Keep each cell of `patch * merge` pixels that is more than the page's own background and noise.

    Both are estimated from the pixels, so pass the image as stored, before any resizing. A photograph is kept whole.
    The grid starts at the top left and covers the whole image. If nothing qualifies, the first cell is kept.
    """
    pixels = _as_pixels(image)
    _check_sizes(patch, merge)
    rows, columns = (_Spans.of_size(length, patch * merge) for length in pixels.shape[:2])
    return _content(pixels, estimate_background(pixels), rows, columns)


def grid_masker(image: ImageLike) -> Callable[[int, int], Mask]:
    """`auto_mask` for a model that stretches the image over a grid: a function of the grid's rows and columns."""
    pixels = _as_pixels(image)
    background = estimate_background(pixels)
    height, width = pixels.shape[:2]
    return lambda rows, columns: _content(
        pixels, background, _Spans.of_count(height, rows), _Spans.of_count(width, columns)
    )


@dataclass(frozen=True)
class _Spans:
    """The pixels that each cell covers along one axis."""

    starts: NDArray[np.intp]
    stops: NDArray[np.intp]

    @classmethod
    def of_size(cls, length: int, size: int) -> "_Spans":
        starts = np.arange(0, length, size)
        return cls(starts, np.minimum(starts + size, length))

    @classmethod
    def of_count(cls, length: int, count: int) -> "_Spans":
        """A pixel that straddles two cells belongs to both."""
        edges = np.arange(count + 1) * length
        return cls(edges[:-1] // count, -(-edges[1:] // count))

    @property
    def sizes(self) -> NDArray[np.intp]:
        return self.stops - self.starts

    def slices(self) -> list[slice]:
        return list(map(slice, self.starts.tolist(), self.stops.tolist()))

    def gather(self, bands: NDArray[Any], trim: int = 0) -> NDArray[Any]:
        """From (band, pixel, channel) to (pixel of the cell, cell, band, channel). Short cells repeat their last."""
        last = np.maximum(self.stops - 1 - trim, self.starts)
        index = np.minimum(self.starts + np.arange(self.sizes.max())[:, None], last)
        return np.ascontiguousarray(bands.transpose(1, 0, 2)).take(index, axis=0)


def _content(pixels: NDArray[np.uint8], background: Background | None, rows: _Spans, columns: _Spans) -> Mask:
    if background is None:
        return np.ones((len(rows.starts), len(columns.starts)), bool)
    bands = [pixels[band] for band in rows.slices()]
    low, high = _extremes(bands, columns)
    if background.even:
        keep = ((low != background.colour) | (high != background.colour)).any(axis=2)
        return _never_empty(keep.T)

    column_sums = np.stack([band.sum(axis=0, dtype=np.uint16 if len(band) <= 257 else np.uint32) for band in bands])
    mean = columns.gather(column_sums).mean(axis=0, dtype=np.float32) / rows.sizes[:, None]
    stands_out = np.maximum(mean - low, high - mean) > background.grain + background.slope
    # Thin or pale strokes hide in the grain pixel by pixel, but not in the mean of four.
    low, high = _extremes([_sum_2x2(band) for band in bands], columns, trim=1)
    stands_out |= np.maximum(mean - low / 4, high / 4 - mean) > _BLURRED_GRAIN * background.grain + background.slope
    return _never_empty((stands_out.any(axis=2) | ~background.matches(mean)).T)


def _extremes(bands: list[NDArray[Any]], columns: _Spans, trim: int = 0) -> tuple[NDArray[Any], NDArray[Any]]:
    """The least and greatest value of each (column, row, channel). Whole rows go first, since NumPy is quick there."""
    low = columns.gather(np.stack([band.min(axis=0) for band in bands]), trim).min(axis=0)
    high = columns.gather(np.stack([band.max(axis=0) for band in bands]), trim).max(axis=0)
    return low, high


def _sum_2x2(band: NDArray[np.uint8]) -> NDArray[np.uint16]:
    wide = band.astype(np.uint16)
    pairs = wide[:-1] + wide[1:] if len(wide) > 1 else 2 * wide
    sums = wide[: len(pairs)]
    np.add(pairs[:, :-1], pairs[:, 1:], out=sums[:, :-1])
    sums[:, -1] = 2 * pairs[:, -1]
    return sums


def _never_empty(keep: Mask) -> Mask:
    keep = np.ascontiguousarray(keep)
    keep[0, 0] |= not keep.any()
    return keep


def _check_sizes(patch: int, merge: int) -> None:
    if not all(isinstance(size, int | np.integer) and size >= 1 for size in (patch, merge)):
        raise UsageError(f"patch and merge must be whole numbers of 1 or more, not {patch!r} and {merge!r}")


def _as_pixels(image: ImageLike) -> NDArray[np.uint8]:
    """(height, width, 1 or 3) bytes. Transparency is laid over white."""
    if not isinstance(image, np.ndarray) and hasattr(image, "convert"):
        if image.mode.startswith("I;16"):
            image = (np.asarray(image) >> 8).astype(np.uint8)
        elif image.has_transparency_data:
            image = image.convert("RGBA")
        elif image.mode not in ("L", "RGB"):
            image = image.convert("RGB")
    pixels = np.asarray(image)
    if pixels.ndim == 2:
        pixels = pixels[..., None]
    if pixels.ndim != 3 or pixels.shape[2] not in (1, 3, 4) or not pixels.size or pixels.dtype.kind not in "buif":
        raise UsageError(
            "a mask needs a PIL image, or an array of shape (height, width) or (height, width, 1, 3 or 4), "
            f"not {type(image).__name__} of shape {np.shape(pixels)}"
        )
    if pixels.dtype != np.uint8:
        if not (pixels.min() >= 0 and pixels.max() <= 255):
            raise UsageError("pixel values must run from 0 to 255, or from 0.0 to 1.0: pass the image unnormalised")
        scale = 255 if pixels.dtype.kind in "bf" and pixels.max() <= 1 else 1
        pixels = np.rint(pixels * float(scale)).astype(np.uint8)
    if pixels.shape[2] == 4:
        pixels = (255 - (255 - pixels[..., :3]).astype(np.uint16) * pixels[..., 3:] // 255).astype(np.uint8)
    return pixels
