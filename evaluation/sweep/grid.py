"""From `--vary` to the styles that a sweep draws, and from a style back to a file."""

import dataclasses
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from ...build.settings import Drawing
from ...commands import to_list
from ...errors import RenderError, UsageError
from ...release.manifest import digest
from ...renderers.fonts.faces import FONT_FILES
from ...renderers.style import Style, load_style

MAX_SETTINGS = 200
BASE = "style"  # the key that varies the base style itself

# A comma inside brackets or quotes belongs to its value, as in [radial,grain] and rgb(0,0,128).
_VALUE = re.compile(r"""((?:"[^"]*"|\[[^\]]*\]|\([^)]*\)|[^,])*)(?:,|$)""")
_EXAMPLE = "such as --vary font_size=10,14,20"


@dataclass(frozen=True)
class Variant:
    """One setting of a sweep."""

    values: dict[str, str]  # by varied key, as they were given
    style: Style

    @property
    def label(self) -> str:
        return label(self.values)


def label(values: Mapping[str, str]) -> str:
    return ", ".join(f"{key}={value}" for key, value in values.items())


def variants(axes: Mapping[str, list[str]], base: Drawing) -> list[Variant]:
    """Return every combination of the varied values, the last key changing fastest. Nothing is drawn here."""
    if (count := math.prod(map(len, axes.values()))) > MAX_SETTINGS:
        raise UsageError(f"these values make {count:,} settings, and a sweep takes {MAX_SETTINGS}. Vary fewer.")
    changes = [*base.set, *([f"table_engine={base.table_engine}"] if base.table_engine else [])]
    if twice := axes.keys() & {change.partition("=")[0].strip() for change in changes}:
        raise UsageError(f"{min(twice)} is in both --vary and --set. Leave it out of one of them.")
    found: dict[str, Variant] = {}
    for combination in product(*axes.values()):
        values = dict(zip(axes, combination, strict=True))
        varied = [f"{key}={_bare(value)}" for key, value in values.items() if key != BASE]
        try:
            style = load_style(values.get(BASE, base.style), [*changes, *varied])
            look = digest(style.to_dict() | {"name": ""})
        except RenderError as error:
            raise UsageError(f"the setting {label(values)} cannot be drawn. {error}") from error
        if look in found:
            raise UsageError(f"{found[look].label} and {label(values)} are the same style. Leave one of them out.")
        # The digest keeps a changed base style from taking over the configs, and the replies, of the old one.
        name = re.sub("[^a-z0-9]", "", label(values).lower())[:40] + "x" + look[:6]
        found[look] = Variant(values, dataclasses.replace(style, name=name))
    return list(found.values())


def style_file(style: Style, comments: Iterable[str]) -> str:
    """Return TOML that `--style` reads, from any folder."""
    lines = [f"# {' '.join(comment.split())}" for comment in comments]
    default = Style().to_dict()
    for key, value in style.to_dict().items():
        if key not in ("name", "font_files") and value != default.get(key):
            if key in ("fonts", "code_fonts"):
                value = [font if font in FONT_FILES else str(Path(font).resolve()) for font in value]
            lines.append(f"{key} = {_toml(value)}")
    return "\n".join(lines) + "\n"


def _toml(value: object) -> str:
    if isinstance(value, dict):  # the user's own profile of a model
        return "{" + ", ".join(f"{key} = {_toml(one)}" for key, one in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def to_axes(vary: object) -> dict[str, list[str]]:
    """Return the values of each varied key, which came as a dict or as KEY=A,B,C strings."""
    axes: dict[str, list[str]] = {}
    for key, values in _given(vary):
        if key == "name":
            raise UsageError(f"a style's name changes no pixel. Vary another key, {_EXAMPLE}.")
        if key in axes:
            raise UsageError(f"--vary names {key} twice. Give all its values at once, {_EXAMPLE}.")
        if not values or "" in values:
            raise UsageError(f"--vary {key} has an empty value. Give values between the commas, {_EXAMPLE}.")
        axes[key] = values
    if not axes:
        raise UsageError(f"there is nothing to vary. Name a key of the style and its values, {_EXAMPLE}.")
    return axes


def _given(vary: object) -> Iterator[tuple[str, list[str]]]:
    if isinstance(vary, Mapping):
        for key, values in vary.items():
            yield str(key), [*map(_spelt, to_list(values))]
        return
    for item in to_list(vary):
        key, equals, text = item.partition("=") if isinstance(item, str) else ("", "", "")
        if not equals or not key.strip():
            raise UsageError(f"--vary takes KEY=A,B,C, {_EXAMPLE}, not {item!r}.")
        yield key.strip(), [value.strip() for value in _VALUE.findall(text.strip())[:-1]]


def _spelt(value: object) -> str:
    """Return a Python value as it would be typed after `--vary KEY=`."""
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_spelt, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _bare(value: str) -> str:
    """`--set` takes a list of unquoted names without its brackets."""
    listed = re.fullmatch(r"""\[([^"']*)\]""", value)
    return listed[1] if listed else value
