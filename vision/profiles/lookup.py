"""From a family's name, a model's id or a user's file to a profile."""

import dataclasses
import functools
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...errors import UsageError
from .profile import ModelProfile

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
