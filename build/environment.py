"""The installed software that a release depends on."""

import functools
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata

from ..renderers.document import RENDERER_VERSION
from ..renderers.fonts.loading import font_hashes
from ..renderers.style import Style

# A new version of one of these can move a pixel, or change a byte of an image.
_DRAWING = (
    "emoji",
    "icu4py",
    "isal",
    "numpy",
    "pillow",
    "python-bidi",
    "regex",
    "simplejpeg",
    "uharfbuzz",
    "unicode-segmentation-rs",
)
_OTHERS = ("av", "dataframe-image", "matplotlib", "pixelworld", "pyarrow", "pygments", "rapidocr", "xxhash")


def library_versions() -> dict[str, str]:
    return _versions((*_DRAWING, *_OTHERS))


def drawing_environment(style: Style) -> list[object]:
    """What decides the images of this style, beside the content, the seed and the style itself."""
    by_dataframe = style.table_engine == "dataframe_image"
    optional = {"dataframe-image": by_dataframe, "matplotlib": by_dataframe or style.latex, "pygments": style.highlight}
    used = [name for name, needed in optional.items() if needed]
    return [RENDERER_VERSION, font_hashes(), _versions((*_DRAWING, *used))]


def _versions(names: Iterable[str]) -> dict[str, str]:
    return {name: version for name in names if (version := _version(name))}


@functools.cache
def _version(name: str) -> str | None:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(name)
    return None
