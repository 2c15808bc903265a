"""Everything that decides how a page looks."""

import dataclasses
import difflib
import functools
import hashlib
import json
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from PIL import ImageColor

from ..errors import RenderError, UsageError
from ..vision.profiles.profile import ModelProfile, families, load_profile
from .fonts.faces import CODE_FACES, DOCUMENT_FACES, FONT_FILES, HAND_FACES, TEXT_FACES
from .fonts.loading import FONT_SUFFIXES, user_font_hash

LIGHTINGS = ("radial", "horizontal", "vertical", "multi_gaussian")
NOISES = (*LIGHTINGS, "grain")
TABLE_ENGINES = ("native", "dataframe_image")
MIN_FONT_SIZE, MAX_FONT_SIZE = 6, 200

_RANGES = {"font_size": (MIN_FONT_SIZE, MAX_FONT_SIZE), "width": (32, 8192), "padding": (0, 1024)}
_INTEGERS = {
    "height": (1, 8192),
    "max_height": (16, 8192),
    "quality": (1, 100),
    "noise_seed": (0, 2**63),
    "token_budget": (0, 10**6),
    "token_size": (4, 256),
    "min_font_size": (MIN_FONT_SIZE, MAX_FONT_SIZE),
}
_REALS = {
    "line_height": (0.8, 5),
    "scale": (0.1, 8),
    "darkening": (0, 0.9),
    "grain_sigma": (0, 100),
    "compression": (0, 100),
    "scan": (0, 4),
    "handwriting": (0, 3),
}
_CHOICES = {"format": ("jpeg", "png"), "table_engine": TABLE_ENGINES, "ansi": ("escape", "color", "strip")}
# Stored only when they are set, so that a style which uses none of them is stored as the first release stored it.
_OPTIONAL = ("locale", "ansi", "model", "compression", "dense", "markdown", "scan", "handwriting")


@dataclass(frozen=True, kw_only=True)
class Style:
    """The defaults are the `paper` style. A pair is an inclusive range; one number fixes the value."""

    name: str = "paper"
    fonts: tuple[str, ...] = TEXT_FACES
    code_fonts: tuple[str, ...] = CODE_FACES
    font_size: tuple[int, int] = (15, 25)
    width: tuple[int, int] = (512, 1024)
    height: int = 256
    # With a short side of at most 768 px, the common APIs and processors do not shrink the page.
    max_height: int = 768
    padding: tuple[int, int] = (5, 30)
    line_height: float = 1.25
    scale: float = 1.0
    text_color: str = "black"
    background: str = "white"
    noises: tuple[str, ...] = NOISES
    darkening: float = 0.3
    grain_sigma: float = 20.0
    noise_seed: int = 0
    format: str = "jpeg"
    quality: int = 85
    table_engine: str = "native"
    highlight: bool = False
    latex: bool = False
    token_budget: int = 0
    token_size: int = 28
    min_font_size: int = 8
    locale: str = ""  # a BCP 47 tag; if empty, the text decides
    ansi: str = "escape"
    model: str | ModelProfile = ""  # a family, a Hub id or a TOML file: pages are shaped for it
    compression: float = 0.0  # text tokens for each image token, in place of font_size
    dense: bool = False  # full lines, with marks for line ends and indentation
    markdown: bool = False  # headings, lists, tables, emphasis and code are drawn as such
    scan: float = 0.0  # the strength of a scanner's skew, blur, uneven light and speckle
    handwriting: float = 0.0  # how unsteady the hand is that wrote the page

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            object.__setattr__(self, field.name, _checked(field.name, getattr(self, field.name)))
        self._check_together()

    def _check_together(self) -> None:
        smallest, largest = (round(size * self.scale) for size in self.font_size)
        if smallest < MIN_FONT_SIZE or largest > MAX_FONT_SIZE:
            _refuse("scale", self.scale, f"a factor that keeps font_size from {MIN_FONT_SIZE} to {MAX_FONT_SIZE} px")
        if self.height > self.max_height:
            _refuse("height", self.height, f"at most max_height ({self.max_height}); set both")
        margins, size = 2 * self.padding[1], self.font_size[1]
        if self.width[0] < margins + 2 * size:
            _refuse("width", self.width[0], f"at least {margins + 2 * size}, to hold this padding and font_size")
        if self.max_height < (needed := margins + round(size * self.line_height)):
            _refuse("max_height", self.max_height, f"at least {needed}, to hold one line and this padding")
        if self.colors[0] == self.colors[1]:
            _refuse("text_color", self.text_color, "another colour than the background")
        if self.compression and self.token_budget:
            _refuse("token_budget", self.token_budget, "0 when compression is set, as each decides the font size")
        if self.dense and (self.latex or self.markdown):
            _refuse(
                "latex" if self.latex else "markdown",
                True,
                "false in a dense style, which shows the text exactly as typed",
            )

    @functools.cached_property
    def profile(self) -> ModelProfile | None:
        """That of the model which the pages are shaped for."""
        return load_profile(self.model) if self.model else None

    @functools.cached_property
    def colors(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The text's and the background's red, green and blue."""
        return ImageColor.getrgb(self.text_color), ImageColor.getrgb(self.background)

    @property
    def libraries(self) -> tuple[str, ...]:
        """The distributions that decide this style's pixels, beside those that decide every style's."""
        used = {
            ("dataframe-image", "pandas", "matplotlib"): self.table_engine == "dataframe_image",
            ("django-static-mathjax", "resvg-py"): self.latex,
            ("pygments",): self.highlight,
        }
        return tuple(name for names, needed in used.items() if needed for name in names)

    @property
    def variant(self) -> str:
        """The style's part of a config's name: nothing for `paper`, and a digest for unnamed changes to a preset."""
        if self.name not in PRESETS:
            return self.name
        changes = self._changes()
        for name, preset in PRESETS.items():
            if changes == preset._changes():
                return "" if name == "paper" else name
        if changes == {"table_engine": "dataframe_image"}:
            return "dfi"
        return self.name + _digest(changes)

    def _changes(self) -> dict[str, Any]:
        values = {field.name: (getattr(self, field.name), field.default) for field in dataclasses.fields(self)}
        return {key: value for key, (value, default) in values.items() if value != default and key != "name"}

    def to_dict(self) -> dict[str, Any]:
        """Return every value as JSON holds it, and the hash of each font file that the user named."""
        values = {key: list(v) if isinstance(v, tuple) else v for key, v in dataclasses.asdict(self).items()}
        values = {key: v for key, v in values.items() if key not in _OPTIONAL or v != getattr(Style, key)}
        files = [font for font in (*self.fonts, *self.code_fonts) if font not in FONT_FILES]
        return values | ({"font_files": {font: user_font_hash(font) for font in files}} if files else {})

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Style":
        return _changed(cls(), {key: value for key, value in values.items() if key != "font_files"})


def load_style(style: "str | Path | Style" = "paper", overrides: Iterable[str] = ()) -> Style:
    """Return a preset, a TOML file or a `Style`, with `KEY=VALUE` changes."""
    changes: dict[str, Any] = {}
    if isinstance(style, Style):
        if overrides == ():
            return style
        base = style
    elif not isinstance(style, str | Path):
        raise RenderError(f"A style is {', '.join(PRESETS)}, the path of a TOML file or a Style, not {style!r}.")
    elif style in PRESETS:
        base = PRESETS[str(style)]
    else:
        base, changes = _read_toml(Path(style))
    base = _changed(base, changes) if changes else base
    changes = dict(map(_parse_override, [overrides] if isinstance(overrides, str) else overrides))
    changed = _changed(base, changes) if changes else base
    if changed.name != base.name and changed.name in PRESETS:
        _refuse("name", changed.name, "no preset's name; choose a preset with --style")
    if base.name not in PRESETS and changed.name == base.name and changed != base:
        # Or each step of a sweep over one file would replace the last.
        return dataclasses.replace(changed, name=base.name + _digest(changed._changes()))
    return changed


def _digest(values: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=dataclasses.asdict).encode()).hexdigest()[:6]


def _changed(base: Style, changes: Mapping[str, Any]) -> Style:
    known = [field.name for field in dataclasses.fields(Style)]
    for key in changes:
        if key not in known:
            near = difflib.get_close_matches(key, known, 1)
            hint = f" Did you mean {near[0]}?" if near else ""
            raise RenderError(f"A style has no setting {key!r}.{hint} The settings are: {', '.join(known)}.")
    return dataclasses.replace(base, **changes)


def _read_toml(path: Path) -> tuple[Style, dict[str, Any]]:
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise RenderError(
            f"No style {str(path)!r} ({error.strerror}). Give {', '.join(PRESETS)} or a TOML file."
        ) from error
    except ValueError as error:
        raise RenderError(f"The style file {path} is not valid TOML: {error}. Mend that line.") from error
    base = values.pop("base", "paper")
    if base not in tuple(PRESETS):
        _refuse("base", base, " or ".join(PRESETS))
    values.setdefault("name", re.sub(r"[^a-z0-9]", "", path.stem.lower()) or "custom")
    for key in ("fonts", "code_fonts"):
        if key in values:
            values[key] = [font if font in FONT_FILES else str(path.parent / font) for font in _names(key, values[key])]
    if str(values.get("model")).lower().endswith(".toml"):
        values["model"] = path.parent / values["model"]
    return PRESETS[base], values


def _parse_override(override: str) -> tuple[str, Any]:
    key, equals, text = (part.strip() for part in override.partition("="))
    if not equals:
        raise RenderError(f"--set takes KEY=VALUE, such as font_size=18, not {override!r}.")
    if key in _RANGES and (pair := re.fullmatch(r"(\d+)\s*(?:,|-|\.\.)\s*(\d+)", text)):
        return key, [int(end) for end in pair.groups()]
    try:
        return key, tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return key, text


def _checked(key: str, value: Any) -> Any:
    """Return the value in its stored form."""
    value = _plain(value)
    if key in _RANGES:
        ends = tuple(map(_plain, value)) if isinstance(value, list | tuple) else (value, value)
        low, high = _RANGES[key]
        if len(ends) != 2 or any(type(end) is not int for end in ends) or not low <= ends[0] <= ends[1] <= high:
            _refuse(key, value, f"a whole number from {low} to {high}, or two of them, the smaller first")
        return ends
    if key in _INTEGERS:
        if type(value) is not int or not _INTEGERS[key][0] <= value <= _INTEGERS[key][1]:
            _refuse(key, value, "a whole number from {} to {}".format(*_INTEGERS[key]))
        return value
    if key in _REALS:
        if type(value) not in (int, float) or not _REALS[key][0] <= value <= _REALS[key][1]:
            _refuse(key, value, "a number from {} to {}".format(*_REALS[key]))
        return float(value)
    if key in _CHOICES:
        choice = str(value).lower().replace("jpg", "jpeg").replace("colour", "color")
        return choice if choice in _CHOICES[key] else _refuse(key, value, " or ".join(_CHOICES[key]))
    if key == "locale":
        if not isinstance(value, str) or not re.fullmatch(r"([A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8})*)?", value):
            _refuse(key, value, "a language tag, such as zh-Hans or ja")
        return value.replace("_", "-")
    if key == "model":
        return "" if value is None or value in ("", "none") else _stored_model(value)
    if key in ("highlight", "latex", "dense", "markdown"):
        return value if isinstance(value, bool) else _refuse(key, value, "true or false")
    if key in ("text_color", "background"):
        return value if _is_color(value) else _refuse(key, value, "an opaque colour, such as navy or #1a2b3c")
    if key == "noises":
        names = set(_names(key, value)) - {"none"}
        if not names <= set(NOISES):
            _refuse(key, value, f"none, or any of {', '.join(NOISES)}")
        return tuple(noise for noise in NOISES if noise in names)
    if key in ("fonts", "code_fonts"):
        fonts = _names(key, value)
        if not fonts or not all(font in FONT_FILES or font.lower().endswith(FONT_SUFFIXES) for font in fonts):
            _refuse(key, value, f".ttf or .otf files, or any of {', '.join((*TEXT_FACES, *CODE_FACES, *HAND_FACES))}")
        return fonts
    if not isinstance(value, str) or not re.fullmatch(r"[a-z0-9]+", value):
        _refuse(key, value, "lower-case letters and digits, as it becomes a part of config names")
    return value


def _plain(value: Any) -> Any:
    """Return a NumPy number, such as a loop over `np.arange` gives, as Python's."""
    return value.item() if isinstance(value, np.generic) else value


def _stored_model(model: Any) -> str | ModelProfile:
    """Return a family's name, or a user's profile whole, so that a release can be drawn again without its file."""
    try:
        profile = load_profile(model)
    except UsageError as error:
        raise RenderError(str(error)) from error
    return profile.name if families().get(profile.name) == profile else profile


def _names(key: str, value: Any) -> tuple[str, ...]:
    names = value.split(",") if isinstance(value, str) else value
    if not isinstance(names, list | tuple) or not all(isinstance(name, str | Path) for name in names):
        _refuse(key, value, "a list of names")
    return tuple(str(name).strip() for name in names if name)


def _is_color(value: Any) -> bool:
    try:
        channels = ImageColor.getrgb(value) if isinstance(value, str) else ()
    except ValueError:
        return False
    return len(channels) == 3 and max(channels) <= 255


def _refuse(key: str, value: Any, wanted: str) -> NoReturn:
    raise RenderError(f"The style's {key} is {value!r}, but it must be {wanted}.")


_DOCUMENT = Style(
    name="document",
    markdown=True,
    latex=True,
    fonts=DOCUMENT_FACES,
    font_size=(18, 24),
    width=(704, 1024),
    padding=(24, 48),
    line_height=1.35,
    noises=(),
    format="png",
)
PRESETS = {
    "paper": Style(),
    "clean": Style(name="clean", noises=(), format="png"),
    "dense": Style(
        name="dense",
        dense=True,
        fonts=("fira-sans",),
        font_size=(8, 8),
        line_height=1.1,
        padding=(2, 2),
        noises=(),
        format="png",
    ),
    "document": _DOCUMENT,
    "scan": dataclasses.replace(_DOCUMENT, name="scan", scan=1.0, format="jpeg"),
    "handwriting": Style(
        name="handwriting",
        handwriting=1.0,
        fonts=HAND_FACES,
        code_fonts=HAND_FACES,
        font_size=(22, 30),
        width=(704, 1024),
        padding=(16, 40),
        line_height=1.4,
        noises=(),
        format="png",
    ),
}
