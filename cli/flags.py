"""A command's flags and their grouped help, made from its settings."""

import argparse
import inspect
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import MISSING, Field, fields
from typing import Any

from ..commands import Flag, Settings, alternatives, choices, flag, given_type, is_flag, refuse_unknown


def parse_flags(parser: argparse.ArgumentParser, settings: type[Settings], argv: Sequence[str]) -> dict[str, Any]:
    """Return the keywords that the arguments stand for."""
    _add_flags(parser, settings)
    given, unknown = parser.parse_known_args(argv)
    if unknown:
        # The values stay out of the message, since one may be a credential.
        known = [flag(declared.name) for declared in fields(settings) if is_flag(declared)]
        refuse_unknown((word.partition("=")[0] for word in unknown if word.startswith("--")), known)
        parser.error("there are more arguments than it takes. Quote a value that holds spaces.")
    return vars(given)


def _add_flags(parser: argparse.ArgumentParser, settings: type[Settings]) -> None:
    """Add the command's own flags, and then each group's under its heading. A flag that is not given is left out."""
    flags = {declared.name: declared for declared in fields(settings) if declared.metadata["flag"]}
    for declared in flags.values():
        if not is_flag(declared):
            parser.add_argument(declared.name, **_options(declared))
    for group in settings.__mro__:
        heading = (inspect.getdoc(group) or "").partition("\n")[0].rstrip(".")
        section = parser if group is settings else parser.add_argument_group(heading)
        for name in inspect.get_annotations(group):
            if name in flags and is_flag(declared := flags.pop(name)):
                section.add_argument(flag(name), *declared.metadata["flag"].aliases, **_options(declared))


def _options(declared: Field[Any]) -> dict[str, Any]:
    shown: Flag = declared.metadata["flag"]
    kinds, required = set(alternatives(given_type(declared))) - {type(None)}, declared.default is MISSING
    has_default = not required and declared.default not in (None, (), "") and bool not in kinds
    help = shown.help + (f" (default: {declared.default})" if has_default else "")
    options: dict[str, Any] = {"help": help.replace("%", "%%"), "default": argparse.SUPPRESS}
    if kinds == {bool}:
        return options | {"action": "store_true"}
    options["metavar"] = shown.metavar or "|".join(map(str, choices(declared))) or declared.name.upper()
    if kinds <= {int, float}:
        options["type"] = _number
    if shown.positional:
        return options | {"nargs": ("+" if required else "*") if shown.repeated else (None if required else "?")}
    if bool in kinds:
        options |= {"nargs": "?", "const": True}
    return options | {"required": required, "action": "append" if shown.repeated else "store"}


def _number(text: str) -> int | float | str:
    """Return the number, or else the text, which the setting's own check then refuses in its own words."""
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text
