"""The installed software that a release depends on."""

import dataclasses
import functools
import inspect
import uuid
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from ..files import file_sha256
from ..renderers.fonts.loading import font_hashes
from ..renderers.rendering import RENDERER_VERSION
from ..renderers.style import Style
from ..tasks.base import Task
from ..tasks.registry import is_built_in, row_code
from ..tasks.user_file import helpers_digest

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
_OTHERS = (
    "av",
    "dataframe-image",
    "django-static-mathjax",
    "matplotlib",
    "onnxruntime",
    "pixelworld",
    "pyarrow",
    "pygments",
    "rapidocr",
    "resvg-py",
    "xxhash",
)


def library_versions() -> dict[str, str]:
    return _versions((*_DRAWING, *_OTHERS))


def drawing_environment(style: Style) -> list[object]:
    """Return what decides the images of this style, beside the content, the seed and the style itself."""
    # A model's name may come to mean other numbers.
    shape = [dataclasses.asdict(style.profile)] if style.profile else []
    return [RENDERER_VERSION, font_hashes(), _versions((*_DRAWING, *style.libraries)), *shape]


def reading_environment(task: Task, sample: bool) -> dict[str, str]:
    """Return what decides the task's examples, beside its files: a decoder gives the frames, and OCR the text."""
    return {} if sample else {**_versions(task.extras), **task.versions}


def picture_environment() -> list[object]:
    """Return what decides the source pictures in a text config, some of which are encoded anew."""
    return [RENDERER_VERSION, _versions(["pillow"])]


def code_digest(task: Task) -> str | None:
    """Return a hash of the user's code that the digest of the task's files does not cover, if there is any."""
    if task.origin:
        return helpers_digest(task.origin)
    if is_built_in(task) or task.upstream.file:
        return None
    from datasets.fingerprint import Hasher  # which hashes a notebook's function alike in every kernel

    pieces = (*row_code(task), [list(part.header) for part in task.parts])
    # A function of a module is pickled as its name alone.
    modules = [module for piece in pieces if piece and (module := inspect.getmodule(piece))]
    files = [getattr(module, "__file__", None) for module in modules if module.__name__ != "__main__"]
    try:
        return str(Hasher.hash([pieces, [file_sha256(Path(file)) for file in files if file]]))
    except Exception:  # it may hold anything; what cannot be compared is built anew
        return uuid.uuid4().hex


def _versions(names: Iterable[str]) -> dict[str, str]:
    return {name: version for name in names if (version := _version(name))}


@functools.cache
def _version(name: str) -> str | None:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(name)
    return None
