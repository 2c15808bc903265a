"""A family's rule and numbers, and how a name or a user's file leads to them."""

import dataclasses
import functools
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from ...errors import UsageError
from .resizing import RULES, Numbers, Resized, Size

BOX_SYSTEMS = ("", "pixels", "thousandths", "thousandths_yx")
_WHOLE_NUMBERS = {
    "cell": (4, 4096),
    "extra_tokens": (0, 10**6),
    "min_cells": (1, 10**6),
    "max_cells": (1, 10**6),
    "max_side": (16, 10**6),
}
# These rules try every grid, and so need a real limit.
_MOST_TILES = {"nearest_grid": 256, "overview_and_tiles": 256, "most_tiles": 256}


@dataclass(frozen=True, kw_only=True)
class ModelProfile(Numbers):
    """How a model resizes an image and what it charges. docs/tokens.md describes the rules and their numbers."""

    name: str
    rule: str = "nearest_cells"
    boxes: str = ""  # the coordinates that the model was taught to point with, if any
    tokenizer: str = ""  # the Hub id of its text tokenizer, where that is public

    def __post_init__(self) -> None:
        for key in ("name", "rule", "boxes", "tokenizer"):
            if not isinstance(getattr(self, key), str):
                self._refuse(key, "a string")
        for key, (low, high) in _WHOLE_NUMBERS.items():
            if type(getattr(self, key)) is not int or not low <= getattr(self, key) <= high:
                self._refuse(key, f"a whole number from {low} to {high}")
        if type(self.cell_tokens) not in (int, float) or not 0 < self.cell_tokens <= 10**6:
            self._refuse("cell_tokens", "a number above 0 and at most 1000000")
        if self.rule not in RULES:
            self._refuse("rule", f"one of {', '.join(RULES)}")
        if self.boxes not in BOX_SYSTEMS:
            self._refuse("boxes", f"left out, or one of {', '.join(BOX_SYSTEMS[1:])}")
        if self.min_cells > self.max_cells:
            self._refuse("min_cells", f"at most max_cells ({self.max_cells})")
        if self.max_cells > _MOST_TILES.get(self.rule, self.max_cells):
            self._refuse("max_cells", f"the most tiles that an image is cut into, at most {_MOST_TILES[self.rule]}")
        if self.max_side < self.cell:
            self._refuse("max_side", f"at least one cell ({self.cell})")

    @property
    def tiles_only_lone_images(self) -> bool:
        """LLaVA-OneVision squeezes each of several images into one tile."""
        return self.rule == "any_resolution"

    def view(self, size: Size, alone: bool = True) -> Resized:
        """`alone` is whether the request holds no other image."""
        if self.tiles_only_lone_images and not alone:
            return Resized(self.price(1) + 1, (self.cell, self.cell))
        return RULES[self.rule](size[0], size[1], self)

    def tokens(self, sizes: Sequence[Size]) -> int:
        """What the images of one request cost together."""
        return sum(self.view(size, len(sizes) == 1).tokens for size in sizes)

    def scale(self, size: Size, alone: bool = True) -> float | None:
        """How large the model sees the image, in the direction that it shrinks most. None if that is not published."""
        seen = self.view(size, alone).size
        return seen and min(seen[0] / size[0], seen[1] / size[1])

    def box(self, box: Sequence[int], size: Size, alone: bool = True) -> list[int]:
        """A box of an image (left, top, right, bottom) as the model would write it; unchanged if it has no habit."""
        frame = (1000, 1000) if self.boxes.startswith("thousandths") else size
        if self.boxes == "pixels":
            frame = self.view(size, alone).size or size
        left, top, right, bottom = (round(edge * frame[at % 2] / size[at % 2]) for at, edge in enumerate(box))
        return [top, left, bottom, right] if self.boxes == "thousandths_yx" else [left, top, right, bottom]

    def _refuse(self, key: str, wanted: str) -> NoReturn:
        raise UsageError(f"The model profile's {key} is {getattr(self, key)!r}, but it must be {wanted}.")


Model = str | Path | Mapping[str, Any] | ModelProfile


def find_profile(model: str) -> ModelProfile | None:
    """The family of a Hub id, an API's model name or a checkpoint's folder; None if it is none that we know."""
    plain = re.sub("[_ ]", "-", model.strip().lower())
    if plain in families():
        return families()[plain]
    # A folder's own name says more than the folders that it lies in.
    for part in (plain.rstrip("/").rpartition("/")[2], plain):
        for name, table in _tables().items():
            if "ids" in table and re.search(table["ids"], part):
                return families()[name]
    return None


def load_profile(model: Model) -> ModelProfile:
    """As `find_profile`, but a profile, its values and a TOML file of them are taken too, and the unknown refused."""
    if isinstance(model, ModelProfile):
        return model
    if isinstance(model, Mapping):
        return _from_values({"name": "custom", **model}, families())
    if not isinstance(model, str | Path):
        raise UsageError(f"A model is a name such as 'qwen2.5-vl', a TOML file or a ModelProfile, not {model!r}.")
    if str(model).lower().endswith(".toml"):
        return _from_values({"name": Path(model).stem, **_read(Path(model))}, families())
    if profile := find_profile(str(model)):
        return profile
    raise UsageError(
        f"There is no profile for the model {str(model)!r}. Name one of {', '.join(sorted(families()))}; "
        "or describe the model in a TOML file, as docs/tokens.md shows, and name that."
    )


@functools.cache
def families() -> dict[str, ModelProfile]:
    found: dict[str, ModelProfile] = {}
    for name, table in _tables().items():
        found[name] = _from_values({key: table[key] for key in table if key != "ids"} | {"name": name}, found)
    return found


@functools.cache
def _tables() -> dict[str, Any]:
    return _read(Path(__file__).with_name("families.toml"))


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UsageError(f"The model profile {path} cannot be read ({error.strerror}). Check its path.") from error
    except ValueError as error:
        raise UsageError(f"The model profile {path} is not valid TOML: {error}. Mend that line.") from error


def _from_values(values: dict[str, Any], bases: Mapping[str, ModelProfile]) -> ModelProfile:
    known = ["base", *(field.name for field in dataclasses.fields(ModelProfile))]
    for key in values:
        if key not in known:
            raise UsageError(f"A model profile has no setting {key!r}. The settings are: {', '.join(known)}.")
    if (base := values.pop("base", None)) is None:
        return ModelProfile(**values)
    if base not in tuple(bases):
        raise UsageError(f"The model profile's base is {base!r}, but it must be one of {', '.join(sorted(bases))}.")
    return dataclasses.replace(bases[base], **values)
