"""Argument types that several commands share."""

import argparse
from pathlib import Path


def positive(value: str) -> int:
    if not value.isdecimal() or int(value) < 1:
        raise argparse.ArgumentTypeError(f"{value!r} is not a whole number of 1 or more")
    return int(value)


def comma_list(value: str) -> list[str]:
    if items := [item.strip() for item in value.split(",") if item.strip()]:
        return items
    raise argparse.ArgumentTypeError("it is empty; name at least one")


def user_path(value: str) -> Path:
    """An unset shell variable must not mean this folder, and the shell leaves the ~ of --out=~/x alone."""
    if not value:
        raise argparse.ArgumentTypeError("it is empty; give a path")
    return Path(value).expanduser()
