"""PixelWorld: benchmarks as paired text and pixels. The `datasets` builder and the public API."""

import importlib
import sys
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"

# In a checkout, the folders beside this file are the package.
__path__ = [str(Path(__file__).resolve().parent)]

if TYPE_CHECKING:
    from pixelworld.build.api import render
    from pixelworld.build.builder import PixelWorld, load
    from pixelworld.compression.conversation import compress
    from pixelworld.compression.pages import pages
    from pixelworld.convert.api import convert
    from pixelworld.errors import PixelWorldError, RenderError
    from pixelworld.evaluation.api import ModelCache, evaluate
    from pixelworld.evaluation.recall import recall
    from pixelworld.evaluation.report.api import report
    from pixelworld.evaluation.study.api import study
    from pixelworld.evaluation.sweep.api import sweep
    from pixelworld.release.redraw import word_boxes
    from pixelworld.renderers.blocks import Code, Picture, Table, Text
    from pixelworld.renderers.rendering import render_table, render_text
    from pixelworld.renderers.style import Style
    from pixelworld.scoring.grading import grade
    from pixelworld.tasks.base import Example, Part, Task, Upstream
    from pixelworld.training.export import export
    from pixelworld.training.mixture import mixture
    from pixelworld.training.transform import RenderTransform
    from pixelworld.vision.masks import auto_mask, variance_mask
    from pixelworld.vision.profiles.cost import image_tokens
    from pixelworld.vision.profiles.profile import ModelProfile

__all__ = [
    "Code",
    "Example",
    "ModelCache",
    "ModelProfile",
    "Part",
    "Picture",
    "PixelWorld",
    "PixelWorldError",
    "RenderError",
    "RenderTransform",
    "Style",
    "Table",
    "Task",
    "Text",
    "Upstream",
    "auto_mask",
    "compress",
    "convert",
    "evaluate",
    "export",
    "grade",
    "image_tokens",
    "load",
    "mixture",
    "pages",
    "recall",
    "render",
    "render_table",
    "render_text",
    "report",
    "study",
    "sweep",
    "variance_mask",
    "word_boxes",
]

# Imported on first use, so that a command or a worker does not pay for `datasets` unless it needs it.
_HOMES = {
    "build.api": ("render",),
    "build.builder": ("PixelWorld", "load"),
    "convert.api": ("convert",),
    "compression.conversation": ("compress",),
    "compression.pages": ("pages",),
    "errors": ("PixelWorldError", "RenderError"),
    "evaluation.api": ("ModelCache", "evaluate"),
    "evaluation.recall": ("recall",),
    "evaluation.report.api": ("report",),
    "evaluation.study.api": ("study",),
    "evaluation.sweep.api": ("sweep",),
    "release.redraw": ("word_boxes",),
    "renderers.rendering": ("render_table", "render_text"),
    "renderers.blocks": ("Code", "Picture", "Table", "Text"),
    "renderers.style": ("Style",),
    "scoring.grading": ("grade",),
    "tasks.base": ("Example", "Part", "Task", "Upstream"),
    "training.export": ("export",),
    "training.mixture": ("mixture",),
    "training.transform": ("RenderTransform",),
    "vision.masks": ("auto_mask", "variance_mask"),
    "vision.profiles.cost": ("image_tokens",),
    "vision.profiles.profile": ("ModelProfile",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"pixelworld.{home}"), name)
    raise AttributeError(f"module 'pixelworld' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


class _Package(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        # Importing the folder convert/ would otherwise put it in the place of the function `convert`.
        if not (name in __all__ and isinstance(value, ModuleType)):
            super().__setattr__(name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return importlib.import_module, (self.__name__,)  # a script's task may name the package, and goes to workers


if __name__ == "__main__":
    raise SystemExit(importlib.import_module("pixelworld.cli.main").main())
if __name__ == "pixelworld":
    sys.modules[__name__].__class__ = _Package
else:
    # `datasets` 3 runs a copy of this file as a loading script, and looks for the builder among its globals.
    globals()["PixelWorld"] = __getattr__("PixelWorld")
