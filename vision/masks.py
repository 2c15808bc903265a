"""PEAP-Fast's patch masks: which of an image's tokens hold anything. True means keep."""

from collections.abc import Callable, Iterable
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


def marked_cells(marks: Mask, rows: int, columns: int) -> Mask:
    """Which cells of a grid stretched over a picture of booleans hold a True."""
    bands = [marks[band, :, None] for band in _Spans.of_count(marks.shape[0], rows).slices()]
    return np.asarray(_extremes(bands, _Spans.of_count(marks.shape[1], columns))[1][0])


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

    def for_pairs(self) -> "_Spans":
        """The same cells over means of neighbouring pixels, which are one fewer."""
        starts = np.minimum(self.starts, self.stops[-1] - 2)
        return _Spans(starts, np.maximum(self.stops - 1, starts + 1))


def _content(pixels: NDArray[np.uint8], background: Background | None, rows: _Spans, columns: _Spans) -> Mask:
    if background is None:
        return np.ones((len(rows.starts), len(columns.starts)), bool)
    bands = (pixels[band] for band in rows.slices())
    if background.spread == 0:
        low, high = _extremes(bands, columns)
        colour = background.colour[:, None, None]
        return _never_empty(((low != colour) | (high != colour)).any(axis=0))
    # Thin or pale strokes hide in the grain pixel by pixel, but not in the mean of four.
    low, high = _extremes(map(_means_of_four, bands), columns.for_pairs())
    span = high - low
    return _never_empty((span.max(axis=0) > background.spread) | ~background.matches(low + span // 2))


def _extremes(bands: Iterable[NDArray[Any]], columns: _Spans) -> tuple[NDArray[Any], NDArray[Any]]:
    """The least and greatest value of each (channel, row, column), in steps along which NumPy is quick."""
    lines = np.array([(np.minimum.reduce(band), np.maximum.reduce(band)) for band in bands])
    by_pixel = np.ascontiguousarray(lines.transpose(1, 2, 3, 0))
    index = np.minimum(columns.starts + np.arange(columns.sizes.max())[:, None], columns.stops - 1)
    low, high = by_pixel[0].take(index, axis=0).min(axis=0), by_pixel[1].take(index, axis=0).max(axis=0)
    return low.transpose(1, 2, 0).copy(), high.transpose(1, 2, 0).copy()


def _means_of_four(band: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Of 2 x 2 pixels at every second row, and of 4 x 1 along the top and bottom, where a line's fringe reaches in.

    Dividing first loses a grey level or two, but stays in bytes.
    """
    quarters = band // 4
    half = len(band) // 2
    pairs = np.empty((half + 2, *band.shape[1:]), np.uint8)
    np.add(quarters[:-1:2], quarters[1::2], out=pairs[:half])
    edges = quarters[:: max(len(band) - 1, 1)]
    # Each pixel's left and right neighbours: two such pairs side by side are four in a row.
    pairs[half:] = edges
    pairs[half:, 1:-1] = edges[:, :-2]
    pairs[half:, :-1] += edges[:, 1:]
    pairs[half:, -1] *= 2
    return pairs[:, :-1] + pairs[:, 1:]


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
