"""Failures that a user can mend. Each message names the cause and the remedy; the CLI prints it without a traceback."""

import importlib
from types import ModuleType


class PixelWorldError(Exception):
    """The work failed."""

    exit_status = 1


class UsageError(PixelWorldError, ValueError):
    """An argument or an input file is wrong."""

    exit_status = 2


class SourceError(PixelWorldError):
    """One task's upstream data is unreachable, changed or corrupt. Other tasks can still be built."""


class RenderError(PixelWorldError, ValueError):
    """The style is invalid, or the content cannot be drawn faithfully with it."""

    exit_status = 2


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import a heavy dependency, or say which extra provides it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise UsageError(
            f"{purpose} needs the '{extra}' extra ({error}). In the PixelWorld checkout, run: pip install '.[{extra}]'"
        ) from error
